"""A meta-analysis in words."""

import math
from collections.abc import Callable, Iterator
from dataclasses import astuple
from functools import partial
from itertools import pairwise

from replicast.core.estimates import Estimate
from replicast.numerics.priors import Prior
from replicast.pooling.meta import MetaResult
from replicast.pooling.models.selection import Selection
from replicast.pooling.pools import Pool
from replicast.pooling.words.design import errors_in_words, whole
from replicast.render.likelihood import in_words, never_certain
from replicast.render.phrases import (
    MISSING,
    counted,
    in_100,
    interval_name,
    listed,
    number,
    p_of_test,
    percent,
    span,
    with_interval,
)
from replicast.render.summary import Confidence, Summary, TextTable
from replicast.spelling import spelled

_CLEAR = 0.975
_FEW_SITES = 5
_ENOUGH_SITES = 10
_FEW_IN_A_STEP = 3


def describe(result: MetaResult) -> Summary:
    pool = result.pools[0]
    direction = f"The average effect is {pool.bayes.likelier_sign}"
    notes = _group_notes(result) if result.by else _pool_notes(result, pool)
    return Summary(
        chances=[] if result.by else [(direction, pool.bayes.certainty)],
        title="What do these sites show together?",
        answer=_group_answer(result) if result.by else _pool_answer(result, pool),
        tables=_tables(result),
        notes=[*_fit_notes(result), *notes, *_caveats(result)],
        confidence=_confidence(result),
        diagnostics=_diagnostics(result),
        methods=_methods(result),
    )


def _pool_answer(result: MetaResult, pool: Pool) -> list[str]:
    bayes, form = pool.bayes, _form(pool)
    doubt = "" if bayes.certainty >= _CLEAR else ", which does not settle it"
    verdict = f"It is {in_words(bayes.certainty)} to be {bayes.likelier_sign}{doubt}."
    answer = [
        f"Together, {len(pool.sites):,} sites put the average effect at "
        f"{form(bayes.mean.value)} ({interval_name(result.level)} {span(bayes.mean, form)}).",
        verdict,
        f"At a new site, expect a true effect from {span(bayes.prediction, form)}.",
    ]
    if original := pool.original:
        fits = "is within" if original.agrees else "is outside"
        answer.append(
            f"The original's {form(original.estimate)} {fits} what these repeats would lead "
            "one to expect from a study of its precision."
        )
    if pool.selection and (fit := pool.selection.fit):
        answer.append(
            f"Allowing for selective publication, the average is {with_interval(fit.mean, form)}."
        )
    return answer


def _group_answer(result: MetaResult) -> list[str]:
    positive = sum(pool.bayes.prob_positive >= _CLEAR for pool in result.pools)
    negative = sum(pool.bayes.prob_positive <= 1 - _CLEAR for pool in result.pools)
    answer = [
        f"Pooled {counted(len(result.pools), 'group')} by {result.by}. The average effect is "
        f"clearly positive in {positive:,}, clearly negative in {negative:,}, and unsettled in "
        f"{len(result.pools) - positive - negative:,}."
    ]
    if agreements := [pool.original.agrees for pool in result.pools if pool.original]:
        answer.append(
            f"The original is within what the repeats would lead one to expect in "
            f"{sum(agreements):,} of {len(agreements):,}."
        )
    return answer


def _pool_notes(result: MetaResult, pool: Pool) -> Iterator[str]:
    design = pool.design
    needs = f"No sample reaches {percent(design.target_power)} power."
    if math.isfinite(design.required_multiple):
        unit = " trials" if result.formula else f" as {result.account.columns.get('n')!r} counts it"
        size = f", or {whole(design.required_n)}{unit}" if math.isfinite(design.required_n) else ""
        needs = (
            f"For {percent(design.target_power)} power it needs a standard error of "
            f"{number(design.required_se)}: about {number(design.required_multiple, 2)} times the "
            f"typical sample{size}."
        )
    if pool.bayes.certainty < _CLEAR:
        needs += " The pooled effect may itself be zero, and then no sample would do."
    yield (
        f"The next study: at the pooled effect, a typical site (standard error "
        f"{number(design.se)}) reaches significance {in_100(design.power)} times in 100. "
        f"{errors_in_words(design.type_s, design.type_m)} {needs}"
    )
    if original := pool.original:
        filtered = ""
        if not original.agrees and original.p_given_significant >= 0.05:
            filtered = " Its size is ordinary among results that were picked for significance."
        yield (
            f"The original: a new site as precise as it (standard error {number(original.se)}) "
            f"would report {span(original.expected)}, so its {number(original.estimate)} has "
            f"p {p_of_test(original.p, '= ')}. At the pooled effect its power was "
            f"{percent(original.power)}.{filtered}"
        )
    if selection := pool.selection:
        if not selection.fit:
            yield f"These data cannot identify the selection model: {selection.problem}."
        elif min(selection.counts) < _FEW_IN_A_STEP:
            yield "A step of the selection model holds very few studies, so its fit is fragile."


def _group_notes(result: MetaResult) -> Iterator[str]:
    lost = [pool for pool in result.pools if pool.selection and not pool.selection.fit]
    if named := [f"{pool.name} ({pool.selection.problem})" for pool in lost if pool.selection]:
        yield f"The data cannot identify the selection model for {listed(named, most=5)}."


def _fit_notes(result: MetaResult) -> Iterator[str]:
    def place(group: str, site: str) -> str:
        return f"{site} in {group}" if group else site

    if result.failed:
        lost = [f"{place(f.group, f.site)} ({f.reason})" for f in result.failed]
        yield f"Left out, because no model could be fitted: {listed(lost)}."
    singular = [place(p.name, s) for p in result.pools for s in p.sites.name[p.sites.singular]]
    if singular:
        yield (
            f"Singular fit at {listed(singular)}: a variance is zero, or a correlation is one. "
            "The estimates were kept."
        )


def _caveats(result: MetaResult) -> Iterator[str]:
    if not result.formula and not result.pools[0].selection:
        yield (
            "This assumes that every study that was run is in the table. For studies taken from "
            f"journals, add {spelled('selection', True)}."
        )


def _confidence(result: MetaResult) -> Confidence:
    fewest = min(len(pool.sites) for pool in result.pools)
    where = " in the smallest group" if result.by else ""
    fits = [p.selection.fit for p in result.pools if p.selection and p.selection.fit]
    if fewest < _FEW_SITES:
        return Confidence(
            "low", f"With {fewest} sites{where}, how much sites differ is mostly an assumption."
        )
    if any(fit.p < 0.05 / len(fits) for fit in fits):
        return Confidence(
            "low", "The studies seem picked for their results, which biases the average."
        )
    if result.failed:
        return Confidence("medium", "Sites that could not be fitted are missing from the pool.")
    if result.pools[0].selection and len(fits) < len(result.pools):
        return Confidence("medium", "Selective publication could not be measured or ruled out.")
    if fewest < _ENOUGH_SITES:
        return Confidence(
            "medium", f"With {fewest} sites{where}, how much sites differ is only roughly known."
        )
    if split := [p for p in result.pools if (p.bayes.certainty >= _CLEAR) != (p.reml.p <= 0.05)]:
        among = f" for {listed([pool.name for pool in split], most=3)}" if result.by else ""
        return Confidence(
            "medium", f"Two standard methods disagree on whether the direction is settled{among}."
        )
    return Confidence(
        "high", "There are enough sites to measure their differences, and two methods agree."
    )


def _prior(prior: Prior | None) -> str:
    if prior is None:
        return "flat"
    return f"{prior.name}({', '.join(f'{value:.3g}' for value in astuple(prior))})"


def _priors(result: MetaResult) -> str:
    means, taus = zip(*(map(_prior, pool.bayes.priors) for pool in result.pools), strict=True)
    mean = means[0] if len(set(means)) == 1 else "wide normal"
    tau = taus[0] if len(set(taus)) == 1 else "half-normal, at each group's own scale"
    return f"mean {mean}; τ {tau}"


def _diagnostics(result: MetaResult) -> list[str]:
    error = max(pool.bayes.tau_posterior.error for pool in result.pools)
    lines = [
        f"Pooled {result.effect_name}. Priors: {_priors(result)}. "
        f"Quadrature error below {max(error, 1e-12):.0e}."
    ]
    if not result.by:
        reml = result.pools[0].reml
        lines.append(
            f"I² = {percent(reml.i2)}; Q({reml.q_df:,}) = {number(reml.q)}, "
            f"p {p_of_test(reml.q_p, '= ')}."
        )
    return lines


def _methods(result: MetaResult) -> str:
    sentences = []
    if result.formula:
        sentences.append(
            f"The model {result.formula} was fitted to each site by REML, and the coefficient of "
            f"{result.effect_name} was carried forward with its standard error."
        )
    groups = f", separately for each {result.by}," if result.by else ""
    sentences.append(
        f"Estimates were pooled{groups} in a Bayesian normal random-effects model (priors: "
        f"{_priors(result)}), computed by quadrature. We report posterior means with central "
        f"{interval_name(result.level)}s, and beside them REML with Knapp-Hartung intervals, I² "
        "and Cochran's Q. Power and Type S and M errors (Gelman and Carlin 2014) are for the "
        f"median standard error at the pooled effect, with two-sided α = {result.alpha:g}."
    )
    if any(pool.original for pool in result.pools):
        sentences.append(
            "The original study was left out of the pool and compared with the posterior "
            "predictive distribution of a new estimate with its standard error."
        )
    if selection := result.pools[0].selection:
        sentences.append(
            "A step-function selection model (Vevea and Hedges 1995) with steps at one-sided p = "
            f"{listed([f'{step:g}' for step in selection.steps])} was fitted by maximum likelihood."
        )
    return " ".join(sentences)


def _form(pool: Pool) -> Callable[[float], str]:
    """With enough digits to tell the ends of the pooled interval apart, as in 100.12 to 100.31."""
    value, low, high = pool.bayes.mean
    widths = abs(value) / (high - low) if high > low else 0
    return partial(number, digits=min(math.ceil(math.log10(max(widths, 10))) + 2, 15))


def _tables(result: MetaResult) -> list[TextTable]:
    if result.by:
        return [*_group_tables(result), _sites(result)]
    pool = result.pools[0]
    tables = [_pooled(pool, result.level), _sites(result)]
    return [*tables, _steps(pool.selection)] if pool.selection else tables


def _pooled(pool: Pool, level: float) -> TextTable:
    bayes, reml, form = pool.bayes, pool.reml, _form(pool)
    tau = Estimate(*map(math.sqrt, (reml.tau2, reml.tau2_low, reml.tau2_high)))
    rows = {
        "Average effect": (bayes.mean, reml.mean),
        "Spread between sites (τ)": (bayes.tau, tau),
        "True effect at a new site": (bayes.prediction, reml.prediction),
    }
    return TextTable(
        f"Pooled, with {interval_name(level)}s",
        ["", "Bayesian", "REML, Knapp-Hartung"],
        [[name, *(with_interval(e, form) for e in pair)] for name, pair in rows.items()],
    )


def _sites(result: MetaResult) -> TextTable:
    def rows() -> Iterator[list[str]]:
        for pool in result.pools:
            sites, group = pool.sites, [pool.name] if result.by else []
            form = _form(pool)
            for row, name in enumerate(sites.name):
                own = form(sites.estimate[row]), number(sites.se[row])
                yield [*group, name, *own, with_interval(pool.bayes.shrunken[row], form)]

    header = ["Site", "Estimate", "SE", "In the light of the others"]
    count = sum(len(pool.sites) for pool in result.pools)
    if result.by:
        return TextTable("Sites", [result.by, *header], rows(), count, detail=True)
    return TextTable("Sites", header, rows(), count)


def _steps(selection: Selection) -> TextTable:
    title, weights = f"Selection in favour of {selection.favoured} results", []
    if fit := selection.fit:
        title += f" (against none, p {p_of_test(fit.p, '= ')})"
        weights = ["1", *map(with_interval, fit.weights)]
    edges = pairwise((0, *selection.steps, 1))
    rows = [
        [f"{low:g} to {high:g}", f"{count:,}", weights[step] if weights else MISSING]
        for step, ((low, high), count) in enumerate(zip(edges, selection.counts, strict=True))
    ]
    return TextTable(title, ["One-sided p", "Studies", "Relative chance of publication"], rows)


def _group_tables(result: MetaResult) -> Iterator[TextTable]:
    by, pools = result.by or "", result.pools
    target = percent(pools[0].design.target_power)
    yield TextTable(
        f"Pooled, with {interval_name(result.level)}s",
        [by, "Sites", "Average effect", "P(> 0)", "τ", "I²", "Power", f"Sample for {target}"],
        [
            [
                pool.name,
                f"{len(pool.sites):,}",
                with_interval(pool.bayes.mean, _form(pool)),
                never_certain(pool.bayes.prob_positive),
                number(pool.bayes.tau.value, 2),
                percent(pool.reml.i2),
                never_certain(pool.design.power),
                f"{number(pool.design.required_multiple, 2)} × typical",
            ]
            for pool in pools
        ],
    )
    yield TextTable(
        "REML, Knapp-Hartung",
        [by, "Average effect", "τ²", "Q", "p of Q"],
        [
            [name, with_interval(reml.mean), number(reml.tau2), number(reml.q), p_of_test(reml.q_p)]
            for name, reml in ((pool.name, pool.reml) for pool in pools)
        ],
        detail=True,
    )
    if originals := {pool.name: pool.original for pool in pools if pool.original}:
        yield TextTable(
            "The originals",
            [by, "Original", "Expected at its precision", "p", "Its power"],
            [
                [
                    name,
                    number(o.estimate),
                    with_interval(o.expected),
                    p_of_test(o.p),
                    percent(o.power),
                ]
                for name, o in originals.items()
            ],
        )
    if fits := {p.name: p.selection.fit for p in pools if p.selection and p.selection.fit}:
        yield TextTable(
            "Allowing for selective publication",
            [by, "Average effect", "p against no selection"],
            [[name, with_interval(fit.mean), p_of_test(fit.p)] for name, fit in fits.items()],
        )
