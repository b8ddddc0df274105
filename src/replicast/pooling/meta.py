"""What do these labs show together?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Unpack

import numpy as np

from replicast.core.datasets import resolve
from replicast.core.estimates import Columns, Records
from replicast.core.options import (
    CommonWithFiles,
    Options,
    Settings,
    Source,
    check_share,
    parse_settings,
    refuse_given,
)
from replicast.errors import InputError
from replicast.numerics.arrays import Column
from replicast.numerics.priors import Beta, Normal, Prior, parse_prior
from replicast.pooling.design import check_power
from replicast.pooling.pools import (
    Failure,
    Pool,
    PoolOptions,
    pool_groups,
    sites_from_table,
    sites_from_trials,
)
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.spelling import spelled
from replicast.verbs.analysis import analysis

_USUAL_STEP = 0.025
_MOST_STEPS = 12


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class MetaResult(Result):
    """The pooled effect, and what it means for the next study.

    Attributes
    ----------
    bayes, reml
        The two fits, each with its `mean` and `prediction`. `bayes.shrunken` holds each site's.
    sites, design, original, selection
        What was pooled, the next study, and the original and the selection model (or None).
    pools, groups
        With `by`, the attributes above belong to each group: in a tuple, and by label.
    effect_name, failed
        The column or term that was pooled, and the sites whose trials gave no estimate.
    """

    pools: tuple[Pool, ...]
    by: str | None
    alpha: float
    effect_name: str
    formula: str | None
    failed: tuple[Failure, ...]

    @property
    def groups(self) -> dict[str, Pool]:
        return {pool.name: pool for pool in self.pools}

    def __getattr__(self, name: str) -> Any:
        if name not in Pool.__annotations__:
            return super().__getattribute__(name)
        if self.by:
            raise AttributeError(f"Each group has its own: use .groups[label].{name}.")
        return getattr(self.pools[0], name)

    def _answer(self) -> Mapping[str, Any]:
        named = {pool.name: self._pool_answer(pool) for pool in self.pools}
        shared = {n: getattr(self, n) for n in ("effect_name", "formula", "failed", "alpha")}
        return ({"by": self.by, "groups": named} if self.by else named[""]) | shared

    def _pool_answer(self, pool: Pool) -> dict[str, Any]:
        sites = Records({**self._site_columns(pool), "shrunken": pool.bayes.shrunken})
        fits = {name: getattr(pool, name) for name in ("reml", "design", "original", "selection")}
        return {"sites": sites, "bayes": pool.bayes.answer(), **fits}

    def _site_columns(self, pool: Pool) -> dict[str, Column]:
        sites = pool.sites
        weights = 1 / (np.square(sites.se) + pool.reml.tau2)
        columns: dict[str, Column] = {"site": sites.name, "estimate": sites.estimate}
        columns |= {"se": sites.se, "n": sites.n, "weight": weights / weights.sum()}
        return columns | ({"singular": sites.singular} if self.formula else {"row": sites.rows})

    def _table(self) -> Columns:
        """A row for each site. With groups, each row also carries its group's pooled effect."""
        parts = [self._pool_table(pool) for pool in self.pools]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _pool_table(self, pool: Pool) -> dict[str, Column]:
        columns = self._site_columns(pool) | pool.bayes.shrunken.columns("shrunken")
        if not self.by:
            return columns
        names, count = ("pooled", "pooled_low", "pooled_high", "tau"), len(pool.sites)
        values = (*pool.bayes.mean, pool.bayes.tau.value)
        pooled = {name: np.full(count, value) for name, value in zip(names, values, strict=True)}
        return {"group": np.full(count, pool.name, dtype=object), **columns, **pooled}

    def _summary(self) -> Summary:
        from replicast.pooling.words.meta import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.pooling.figures.meta import figures

        return figures(self)


@analysis
def meta(
    source: Source,
    /,
    *,
    formula: str | None = None,
    site: str | None = None,
    term: str | None = None,
    by: str | None = None,
    original: str | tuple[float, float] | None = None,
    prior: Settings = (),
    selection: bool = False,
    steps: Sequence[float] = (),
    favoured: Literal["positive", "negative"] | None = None,
    alpha: float = 0.05,
    power: float = 0.8,
    **common: Unpack[CommonWithFiles],
) -> MetaResult:
    """What do these labs show together?

    Pools their estimates with a random-effects model, and sizes the next study.

    Example: replicast meta simulated-labs --original 0.62,0.25

    Parameters
    ----------
    source
        A table with a row for each site (estimate and se), or with a formula for each trial.
    formula
        An lme4-style model to fit at each site, like "y ~ scale(x) + (1|subject) + (x||item)".
    site
        The column that names the sites. "none" makes every row a site of its own.
    term
        The coefficient of the formula to pool; by default the first slope.
    by
        A column whose groups are each pooled apart.
    original
        The site that is the original study, or its ESTIMATE,SE. It is compared with the pool,
        not added to it. A site named "original" is taken as such unless this is "none".
    prior
        "flat", or "mean=normal(0, 1)" or "tau=half-normal(0.5)", in place of the weak defaults.
    selection
        Also fit a step-function selection model. Giving steps or a favoured sign implies it.
    steps
        The one-sided p-values at which the chance of publication changes; by default .025.
    favoured
        The sign that journals preferred; by default the pooled effect's.
    alpha
        Level of the next study's two-sided test.
    power
        The power that the next study should reach.

    Returns
    -------
    MetaResult

    Examples
    --------
    >>> f"{replicast.meta('simulated-labs').bayes.mean:.2f}"
    '0.12'
    """
    options = Options(**common)
    check_power(power, alpha)
    cuts = _steps(steps) if selection or len(steps) or favoured else ()
    settings = PoolOptions(options.level, alpha, power, _priors(prior), cuts, favoured)
    if formula is not None:
        found = sites_from_trials(resolve(source), formula, term, site, by, options)
    else:
        refuse_given(f"without {spelled('formula')}", term=term)
        found = sites_from_table(resolve(source), site, by, options)
    pools, account = pool_groups(found, settings, original)
    return MetaResult(
        account=account,
        level=options.level,
        pools=tuple(pools),
        by=account.columns.get("by"),
        alpha=alpha,
        effect_name=found.effect_name,
        formula=formula,
        failed=tuple(found.failed),
    )


def _steps(steps: Sequence[float]) -> tuple[float, ...]:
    cuts = sorted({float(step) for step in steps} - {1.0}) or [_USUAL_STEP]
    for cut in cuts:
        check_share("steps", cut, example=_USUAL_STEP)
    if len(cuts) > _MOST_STEPS:
        raise InputError(f"has {len(cuts)} values. Give at most {_MOST_STEPS}.", option="steps")
    return tuple(cuts)


def _priors(given: Settings) -> dict[str, Prior | None]:
    texts: dict[str, str] = {}
    if not isinstance(given, Mapping):
        words = [given] if isinstance(given, str) else given
        texts = dict.fromkeys(("mean", "tau"), "flat") if "flat" in words else {}
        given = [word for word in words if word not in ("flat", "weak")]
        if bare := [word for word in given if "=" not in word]:
            raise InputError(
                f"is {bare[0]!r}. Give flat, or name the parameter: "
                "'mean=normal(0, 1)' or 'tau=half-normal(0.5)'.",
                option="prior",
            )
    for name, text in parse_settings("prior", given).items():
        if name not in ("mean", "mu", "tau"):
            raise InputError(f"has no parameter {name!r}. Use mean or tau.", option="prior")
        texts["tau" if name == "tau" else "mean"] = str(text)
    priors = {name: None if text == "flat" else parse_prior(text) for name, text in texts.items()}
    if not isinstance(priors.get("mean"), Normal | None):
        raise InputError("of the mean must be normal(mean, sd) or flat.", option="prior")
    if (tau := priors.get("tau")) and (isinstance(tau, Beta) or tau.support[1] <= 0):
        raise InputError("of tau must be half-normal, half-cauchy or uniform.", option="prior")
    return priors
