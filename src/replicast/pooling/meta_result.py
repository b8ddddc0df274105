"""Every analysis of one set of sites, and the result that holds one such pool for each group."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from replicast.core.estimates import Columns, Estimates, Records
from replicast.numerics.arrays import Column
from replicast.numerics.tails import with_limits
from replicast.pooling.models.bayes import Bayes, fit_bayes, weak_priors
from replicast.pooling.models.next_study import NextStudy, Original, compare_original, next_study
from replicast.pooling.models.reml import Reml, fit_reml
from replicast.pooling.models.selection import Selection, fit_selection
from replicast.pooling.models.sites import Sites
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary


@dataclass(frozen=True, kw_only=True)
class Settings:
    level: float = 0.95
    alpha: float = 0.05
    power: float = 0.8
    priors: Mapping[str, Any] = field(default_factory=dict)
    """Replacements for the weak priors on "mean" and "tau". None is flat."""
    steps: tuple[float, ...] = ()
    """Of the selection model, which is fitted only where there are some."""
    favoured: str | None = None
    """By default, the sign of the pooled effect."""


class Failure(NamedTuple):
    """A site whose trials gave no estimate."""

    group: str
    site: str
    reason: str


@dataclass(frozen=True, eq=False)
class Pool:
    name: str
    """The group's label, or "" without groups."""
    sites: Sites
    reported: Estimates
    """Each site's own estimate, with its normal interval."""
    bayes: Bayes
    reml: Reml
    design: NextStudy
    original: Original | None
    selection: Selection | None

    def answer(self) -> dict[str, Any]:
        return {
            "sites": Records({**self.site_columns(), "shrunken": self.bayes.shrunken}),
            "bayes": self.bayes.answer(),
            "reml": self.reml,
            "design": self.design,
            "original": self.original,
            "selection": self.selection,
        }

    def site_columns(self) -> dict[str, Column]:
        sites = self.sites
        weights = 1 / (np.square(sites.se) + self.reml.tau2)
        columns: dict[str, Column] = {"site": sites.name, "estimate": sites.estimate}
        return columns | {"se": sites.se, "n": sites.n, "weight": weights / weights.sum()}


def pool_sites(
    name: str, sites: Sites, settings: Settings, original: tuple[str, float, float] | None = None
) -> Pool:
    """`original` is a name, an estimate and a standard error that are not among `sites`."""
    level, alpha = settings.level, settings.alpha
    bayes = fit_bayes(sites, weak_priors(sites)._replace(**settings.priors), level)
    reml, selection = fit_reml(sites, level), None
    if settings.steps:
        favoured = settings.favoured or ("positive" if reml.mean.value >= 0 else "negative")
        selection = fit_selection(sites, settings.steps, favoured, reml.tau2, level)
    return Pool(
        name=name,
        sites=sites,
        reported=Estimates(*with_limits(sites.estimate, sites.se, level)),
        bayes=bayes,
        reml=reml,
        design=next_study(sites, bayes, alpha, settings.power),
        original=compare_original(*original, bayes, alpha, level) if original else None,
        selection=selection,
    )


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class MetaResult(Result):
    pools: tuple[Pool, ...]
    """One, or with `by` one for each group."""
    by: str | None
    alpha: float
    effect_name: str
    """What was pooled: a column, a transformation of one, or a term of the formula."""
    formula: str | None
    failed: tuple[Failure, ...]

    def _answer(self) -> Mapping[str, Any]:
        pools = [self._pool_answer(pool) for pool in self.pools]
        named = {pool.name: answer for pool, answer in zip(self.pools, pools, strict=True)}
        return {
            **({"by": self.by, "groups": named} if self.by else pools[0]),
            "effect_name": self.effect_name,
            "formula": self.formula,
            "failed": self.failed,
            "alpha": self.alpha,
        }

    def _table(self) -> Columns:
        """A row for each site. With groups, each row also carries its group's pooled effect."""
        parts = [self._pool_table(pool) for pool in self.pools]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _pool_answer(self, pool: Pool) -> dict[str, Any]:
        answer = pool.answer()
        if self.formula:
            answer["sites"] = Records({**answer["sites"].columns, "singular": pool.sites.singular})
        return answer

    def _pool_table(self, pool: Pool) -> dict[str, Column]:
        columns, count = (
            pool.site_columns() | pool.bayes.shrunken.columns("shrunken"),
            len(pool.sites),
        )
        if self.formula:
            columns["singular"] = pool.sites.singular
        if not self.by:
            return columns
        names = ("pooled", "pooled_low", "pooled_high", "tau")
        values = (*pool.bayes.mean, pool.bayes.tau.value)
        pooled = {name: np.full(count, value) for name, value in zip(names, values, strict=True)}
        return {"group": np.full(count, pool.name, dtype=object), **columns, **pooled}

    def _summary(self) -> Summary:
        from replicast.pooling.words.meta import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.pooling.figures.meta import figures

        return figures(self)
