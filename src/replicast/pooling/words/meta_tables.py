"""The tables of a meta-analysis."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate
from replicast.pooling.meta import MetaResult
from replicast.pooling.pool import Pool
from replicast.pooling.shown import Display
from replicast.render.likelihood import never_certain
from replicast.render.phrases import (
    MISSING,
    interval_name,
    number,
    p_of_test,
    percent,
    with_interval,
)
from replicast.render.summary import TextTable

KIND_NAMES = {
    "none": "No bias",
    "selection": "Selection by p-value",
    "pet": "Bias in proportion to the se",
    "peese": "Bias in proportion to its square",
}
Rows = Iterator[list[str]]


def form_of(pool: Pool) -> Callable[[float], str]:
    """Decimals by the other rows' interval, where a wild one has blown the pool's up."""
    return pool.display.form(pool.suspects.mean_without if pool.suspects else pool.face_value)


def tables(result: MetaResult) -> Iterator[TextTable]:
    pool, pools, level = result.pools[0], result.pools, result.level
    display, intervals = pool.display, f"with {interval_name(level)}s"
    average, unit = f"Average {display.effect}", display.unit.capitalize()

    def each(
        title: str, header: list[str], rows: Callable[[Pool], Rows], count: int = 0
    ) -> TextTable:
        """One table for all groups. With a `count` it is long, and made as it is read."""
        found = ([p.name] * bool(result.by) + row for p in pools for row in rows(p))
        header = [result.by, *header] if result.by else header
        return TextTable(title, header, found if count else list(found), count, folded=bool(count))

    slopes = [
        "Moderator",
        "Ratio of ratios" if display.scale == "log" else f"Change{display.on_scale}",
    ]
    found = [each(f"Moderators at face value, {intervals}", slopes, _moderators)]
    if result.by:
        header = [display.units.capitalize(), "At face value" if pool.adjusted else average]
        header += ["Adjusted"] * bool(pool.adjusted) + [display.at_new.capitalize()]
        spread = [f"τ{display.on_scale}", "I²", "REML", "Next one succeeds", "Sample needed"]
        found.insert(0, each(f"Pooled, {intervals}", header, _group))
        found.append(each("Spread, and the next study", spread, _group_spread))
        compared = ["Original", "Expected at its precision", "p", "Its power"]
        found.append(each("The originals", compared, _original))
    else:
        header = [
            "",
            *["Adjusted"] * bool(pool.adjusted),
            "Bayesian" + ", face value" * bool(pool.adjusted),
        ]
        header.append("REML, CR2" if pool.three_level else "REML, Knapp-Hartung")
        found.append(each(f"Pooled, {intervals}", header, _pooled))
    own = [unit, display.effect.capitalize(), f"SE{display.on_scale}", "In the light of the others"]
    found += [
        each(display.units.capitalize(), own, _sites, sum(len(p.sites) for p in pools)),
        each("Kinds of bias", ["Kind", "Chance", f"{average}, if there is an effect"], _kinds),
        each(
            "The step model", ["One-sided p", "Studies", "Relative chance of publication"], _steps
        ),
        each(
            "Small-study effects", ["Egger's p", "PET", "PEESE"], lambda p: _small_study(p, level)
        ),
    ]
    if left_out := sum(len(p.leave_one_out.site) for p in pools if p.leave_one_out):
        found.append(each("Leaving one out (REML)", ["Without", average], _left_out, left_out))
    return (table for table in found if table.total)


def _pooled(pool: Pool) -> Rows:
    display, reml, form = pool.display, pool.reml, form_of(pool)
    fits = [fit for fit in (pool.adjusted, pool.bayes) if fit]
    tau = Estimate(*map(math.sqrt, (reml.tau2, reml.tau2_low, reml.tau2_high)))
    spread = Display().form(pool.bayes.tau)
    taus = [with_interval(e, spread) for e in (*(fit.tau for fit in fits), tau)]
    yield ["Average", *(with_interval(fit.mean, form) for fit in (*fits, reml))]
    yield [
        f"Spread, τ{display.on_scale}",
        *taus[:-1],
        spread(tau.value) if pool.three_level else taus[-1],
    ]
    yield [
        display.at_new.capitalize(),
        *(with_interval(fit.prediction, form) for fit in (*fits, reml)),
    ]


def _group(pool: Pool) -> Rows:
    form, means = form_of(pool), [pool.face_value, *[pool.mean] * bool(pool.adjusted)]
    new = " to ".join(map(form, pool.prediction[1:]))
    yield [f"{len(pool.sites):,}", *(with_interval(mean, form) for mean in means), new]


def _group_spread(pool: Pool) -> Rows:
    multiple = pool.design.required_multiple
    yield [
        number(pool.bayes.tau.value, 2),
        percent(pool.reml.i2),
        with_interval(pool.reml.mean, form_of(pool)),
        never_certain(pool.design.replicates),
        f"{number(multiple, 2)} × typical" if math.isfinite(multiple) else "none is enough",
    ]


def _original(pool: Pool) -> Rows:
    if first := pool.original:
        expected = with_interval(first.expected, form := form_of(pool))
        yield [form(first.estimate), expected, p_of_test(first.p), percent(first.power)]


def slope_form(pool: Pool, slope: Estimate) -> Callable[[float], str]:
    """A difference of logs is a ratio of ratios, but one of Fisher z is no correlation."""
    return Display("log" if pool.display.scale == "log" else "linear").form(slope)


def _moderators(pool: Pool) -> Rows:
    reference = pool.meta_regression.reference if pool.meta_regression else {}
    for name, slope in pool.moderators.items():
        bases = (f"against {base}" for h, base in reference.items() if name.startswith(f"{h}["))
        yield [f"{name}, {next(bases, 'per unit')}", with_interval(slope, slope_form(pool, slope))]


def _sites(pool: Pool) -> Rows:
    sites, form = pool.sites, form_of(pool)
    for row, name in enumerate(sites.name):
        shrunken = with_interval(pool.bayes.shrunken[row], form)
        yield [name, form(sites.estimate[row]), number(sites.se[row]), shrunken]


def _kinds(pool: Pool) -> Rows:
    for kind, found in pool.adjusted.kinds.items() if pool.adjusted else ():
        yield [
            KIND_NAMES[kind],
            never_certain(found.prob),
            with_interval(found.mean, form_of(pool)),
        ]


def _steps(pool: Pool) -> Rows:
    if selection := pool.selection:
        weights = ["1", *map(with_interval, selection.fit.weights)] if selection.fit else []
        for step, (low, high) in enumerate(pairwise((0, *selection.steps, 1))):
            weight = weights[step] if weights else MISSING
            yield [f"{low:g} to {high:g}", f"{selection.counts[step]:,}", weight]
        if fit := selection.fit:
            test = f"p {p_of_test(fit.p, '= ')} against no selection"
            yield ["Corrected average", with_interval(fit.mean, form_of(pool)), test]


def _small_study(pool: Pool, level: float) -> Rows:
    found = pool.small_study
    if not math.isnan(found.egger_p):
        reach = special.stdtrit(found.df, (1 + level) / 2) * np.array([0, -1, 1])
        fits = found.pet + reach * found.pet_se, found.peese + reach * found.peese_se
        yield [
            p_of_test(found.egger_p),
            *(with_interval(Estimate(*e), form_of(pool)) for e in fits),
        ]


def _left_out(pool: Pool) -> Rows:
    """Those that move the average most come first."""
    if each := pool.leave_one_out:
        form = form_of(pool)
        for row in np.argsort(-each.shift, kind="stable"):
            yield [each.site[row], with_interval(each.mean[row], form)]
