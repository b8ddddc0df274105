"""What do these studies show together?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Unpack

import numpy as np

from replicast.core.datasets import resolve
from replicast.core.estimates import Columns, Estimates, Records
from replicast.core.options import (
    CommonWithEstimates,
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
from replicast.numerics.tails import with_limits
from replicast.pooling.design import check_power
from replicast.pooling.groups import Failure, pool_groups, sites_from_table, sites_from_trials
from replicast.pooling.original import Given
from replicast.pooling.pool import Pool, PoolOptions
from replicast.pooling.site_table import read_site_table
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.spelling import spelled
from replicast.tables.effects import Measure
from replicast.verbs.analysis import analysis

_USUAL_STEP = 0.025
_MOST_STEPS = 12
_AS_THEY_ARE = (
    *("reml", "design", "original", "selection", "three_level", "small_study", "suspects"),
    *("shown", "moderators", "meta_regression"),
)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class MetaResult(Result):
    """The pooled effect. All but `shown` is on the `scale` of the analysis: logs, or Fisher z.

    Attributes
    ----------
    adjusted
        With the filter allowed for: `mean`, `tau`, `prediction`, `prob_effect` and `prob_bias`.
        None for a complete table.
    bayes, reml
        The two fits at face value, each with its `mean` and `prediction`.
    shown
        The opening's `mean`, `prediction` and `face_value`, as ratios or correlations.
    sites, design, original, selection, three_level
        What was pooled, the next study, and where they apply the original, the step model and
        the clusters' variances.
    small_study, leave_one_out, suspects
        Egger's test with PET and PEESE, the mean without each study, and any rows to check.
    moderators, meta_regression
        Each coefficient by name, and the rest of their fit.
    pools, groups
        With `by`, the attributes above belong to each group: in a tuple, and by label.
    scale, effect_name, cluster, failed
        The scale, what was pooled, the clusters' column, and sites whose trials gave no estimate.
    """

    pools: tuple[Pool, ...]
    by: str | None
    alpha: float
    scale: str
    effect_name: str
    cluster: str | None
    formula: str | None
    failed: tuple[Failure, ...]

    @property
    def groups(self) -> dict[str, Pool]:
        return {pool.name: pool for pool in self.pools}

    def __getattr__(self, name: str) -> Any:
        if name not in (*Pool.__annotations__, "shown"):
            return super().__getattribute__(name)
        if self.by:
            raise AttributeError(f"Each group has its own: use .groups[label].{name}.")
        return getattr(self.pools[0], name)

    def _answer(self) -> Mapping[str, Any]:
        named = {pool.name: self._pool_answer(pool) for pool in self.pools}
        names = ("scale", "effect_name", "cluster", "formula", "failed", "alpha")
        shared = {name: getattr(self, name) for name in names}
        return ({"by": self.by, "groups": named} if self.by else named[""]) | shared

    def _pool_answer(self, pool: Pool) -> dict[str, Any]:
        each = pool.leave_one_out
        return {
            "sites": Records({**self._site_columns(pool), "shrunken": pool.bayes.shrunken}),
            "adjusted": pool.adjusted and pool.adjusted.answer(),
            "bayes": pool.bayes.answer(),
            "leave_one_out": each and Records({"site": each.site, "mean": each.mean}),
            **{name: getattr(pool, name) for name in _AS_THEY_ARE},
        }

    def _site_columns(self, pool: Pool) -> dict[str, Column]:
        sites = pool.sites
        columns: dict[str, Column] = {"site": sites.name, "estimate": sites.estimate}
        columns |= {"se": sites.se, "n": sites.n, "weight": pool.weights}
        columns |= {"cluster": sites.cluster} if self.cluster else {}
        return columns | ({"singular": sites.singular} if self.formula else {"row": sites.rows})

    def _table(self) -> Columns:
        """A row for each site. With groups, each row also carries its group's pooled effect."""
        parts = [self._pool_table(pool) for pool in self.pools]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _pool_table(self, pool: Pool) -> dict[str, Column]:
        sites, shown = pool.sites, pool.display.columns
        suffix = "" if self.scale == "linear" else "_" + self.scale.replace("-", "_")
        columns = {
            name + suffix * (name in ("estimate", "se")): column
            for name, column in self._site_columns(pool).items()
        }
        if suffix:
            columns |= shown("", Estimates(*with_limits(sites.estimate, sites.se, self.level)))
        columns |= shown("shrunken", pool.bayes.shrunken)
        if not self.by:
            return columns
        whole = {"pooled": pool.face_value, "adjusted": pool.mean, "prediction": pool.prediction}
        for name, estimate in whole.items():
            if pool.adjusted or name != "adjusted":
                columns |= shown(name, Estimates(*np.outer(estimate, np.ones(len(sites)))))
        columns["tau" + suffix] = np.full(len(sites), pool.bayes.tau.value)
        return {"group": np.full(len(sites), pool.name, dtype=object), **columns}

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
    complete: bool = False,
    measure: Measure | None = None,
    cluster: str | None = None,
    moderator: str | Sequence[str] = (),
    by: str | None = None,
    original: Given = None,
    site: str | None = None,
    formula: str | None = None,
    term: str | None = None,
    prior: Settings = (),
    selection: bool = False,
    steps: Sequence[float] = (),
    favoured: Literal["positive", "negative"] | None = None,
    alpha: float = 0.05,
    power: float = 0.8,
    **common: Unpack[CommonWithEstimates],
) -> MetaResult:
    """What do these studies show together?

    Pools them at face value and with selective publication allowed for, and sizes the next study.

    Example: replicast meta simulated-labs --complete --original 0.62,0.25

    Parameters
    ----------
    source
        A table with a row for each study: an estimate with its se or interval, two arms' counts
        or means, or a correlation. With a formula, a row for each trial.
    complete
        Every study that was run is in the table, so there is no filter to allow for.
    measure
        What to compute from two arms. rr: risk ratio, the default for counts. or: odds ratio. rd:
        risk difference. g: Hedges' g, the default for means. difference: of the means. smd: the
        same as g. md: the same as difference.
    cluster
        The column whose labels mark dependent effects, or "none". By default a repeated study,
        paper or article.
    moderator
        A column of numbers or categories that may explain why effects differ.
    by
        A column whose groups are each pooled apart.
    original
        The original study, to compare with the pool and keep out of it: its name, or ESTIMATE,SE;
        RATIO,LOW,HIGH; or R,N. A row named "original" is taken as such unless this is "none".
    site
        The column that names the studies or sites. "none" makes every row one of its own.
    formula
        An lme4-style model to fit at each site, like "y ~ scale(x) + (1|subject) + (x||item)".
    term
        The coefficient of the formula to pool; by default the first slope.
    prior
        "mean=normal(0, 1)" or "tau=half-normal(0.5)", in place of the defaults; "flat" for the fit
        at face value; "robma" for RoBMA's priors in the adjusted one.
    selection
        Also fit a single step-function selection model, and size the next study from it.
    steps
        The one-sided p-values at which that model's chance of publication changes; by default .025.
    favoured
        The sign that journals preferred (negative for ratios below 1); by default the pooled one.
    alpha
        Level of the next study's two-sided test.
    power
        The power that the next study should reach.

    Returns
    -------
    MetaResult

    Examples
    --------
    >>> result = replicast.meta("simulated-labs")
    >>> f"{result.bayes.mean:.2f}", result.adjusted.mean.value < result.bayes.mean.value
    ('0.12', True)
    """
    options = Options(**common)
    check_power(power, alpha)
    complete = complete or formula is not None
    priors, as_robma = _priors(prior)
    if as_robma and complete:
        raise InputError("is robma, but a complete table is not adjusted.", option="prior")
    cuts = _steps(steps) if selection or len(steps) or (favoured and complete) else ()
    moderators = [moderator] if isinstance(moderator, str) else list(dict.fromkeys(moderator))
    if formula is not None:
        idle = {"measure": measure, "cluster": cluster, "moderator": moderators}
        refuse_given(f"with {spelled('formula')}", **idle, scale=options.layout.scale)
        found = sites_from_trials(resolve(source), formula, term, site, by, options)
    else:
        refuse_given(f"without {spelled('formula')}", term=term)
        table = read_site_table(
            resolve(source),
            options.layout,
            site,
            by,
            measure=measure,
            cluster=cluster,
            moderators=moderators,
        )
        found = sites_from_table(table)
    settings = PoolOptions(
        level=options.level,
        alpha=alpha,
        power=power,
        seed=options.seed,
        complete=complete,
        priors=priors,
        as_robma=as_robma,
        display=found.display,
        steps=cuts,
        favoured=favoured,
    )
    pools, account = pool_groups(found, settings, original, options.progress)
    return MetaResult(
        account=account,
        level=options.level,
        pools=tuple(pools),
        by=account.columns.get("by"),
        alpha=alpha,
        scale=found.display.scale,
        effect_name=found.effect_name,
        cluster=found.cluster,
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


def _priors(given: Settings) -> tuple[dict[str, Prior | None], bool]:
    """Replacements by name, and whether RoBMA's are wanted."""
    texts: dict[str, str] = {}
    words: Sequence[str] = ()
    if not isinstance(given, Mapping):
        words = [given] if isinstance(given, str) else given
        texts = dict.fromkeys(("mean", "tau"), "flat") if "flat" in words else {}
        given = [word for word in words if word not in ("flat", "weak", "robma")]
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
    return priors, "robma" in words
