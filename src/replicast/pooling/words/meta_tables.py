"""The tables of a meta-analysis."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from replicast.core.estimates import Estimate
from replicast.pooling.meta_result import MetaResult, Pool
from replicast.pooling.models.selection import Selection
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


def effect_form(pool: Pool) -> Callable[[float], str]:
    """With enough digits to tell the ends of the pooled interval apart, as in 100.12 to 100.31."""
    value, low, high = pool.bayes.mean
    widths = abs(value) / (high - low) if high > low else 0
    return partial(number, digits=min(math.ceil(math.log10(max(widths, 10))) + 2, 15))


def tables_of(result: MetaResult) -> list[TextTable]:
    if result.by:
        return [*_group_tables(result), _sites(result)]
    pool = result.pools[0]
    tables = [_pooled(pool, result.level), _sites(result)]
    return [*tables, _steps(pool.selection)] if pool.selection else tables


def _pooled(pool: Pool, level: float) -> TextTable:
    bayes, reml, form = pool.bayes, pool.reml, effect_form(pool)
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
            form = effect_form(pool)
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
                with_interval(pool.bayes.mean, effect_form(pool)),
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
