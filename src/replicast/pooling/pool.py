"""Every analysis of one group of sites."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from replicast.core.estimates import Estimate
from replicast.errors import InputError
from replicast.numerics.arrays import Column, Floats
from replicast.numerics.normal_mixture import NormalMixture
from replicast.pooling.models import checks
from replicast.pooling.models.adjusted import ROBMA_PRIORS, Adjusted, AveragePriors, fit_adjusted
from replicast.pooling.models.bayes import Bayes, fit_bayes, weak_priors
from replicast.pooling.models.next_study import NextStudy, Original, compare_original, next_study
from replicast.pooling.models.regression import Regression, fit_regression
from replicast.pooling.models.reml import Reml, fit_reml
from replicast.pooling.models.selection import Selection, fit_selection
from replicast.pooling.models.sites import Sites
from replicast.pooling.shown import Display, Shown
from replicast.pooling.trials import as_factor
from replicast.spelling import spelled

LARGEST_CLUSTER = 2000
MOST_COEFFICIENTS = 50


@dataclass(frozen=True, kw_only=True)
class PoolOptions:
    level: float = 0.95
    alpha: float = 0.05
    power: float = 0.8
    seed: int = 0
    complete: bool = False
    display: Display = field(default_factory=Display)
    priors: Mapping[str, Any] = field(default_factory=dict)
    """Replacements for the default priors on "mean" and "tau". None is flat."""
    as_robma: bool = False
    steps: tuple[float, ...] = ()
    """Of the selection model, which is fitted only where there are some."""
    favoured: str | None = None
    """By default, the sign of the pooled effect."""


class Clusters(NamedTuple):
    """The three-level model: variances of true effects between and within clusters."""

    clusters: int
    between: float
    within: float
    cr2_se: float
    cr2_df: float


class MetaRegression(NamedTuple):
    intercept: Estimate
    """Where every numeric moderator is zero, and every other is at its `reference` level."""
    reference: dict[str, str]
    se: dict[str, float]
    df: dict[str, float]
    tau2: float
    """What the moderators leave unexplained."""
    p: float
    """That they explain nothing."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Pool:
    """One group's analyses, as in `MetaResult`. Without groups its `name` is ""."""

    name: str
    sites: Sites
    bayes: Bayes
    reml: Reml
    adjusted: Adjusted | None
    design: NextStudy
    original: Original | None
    selection: Selection | None
    three_level: Clusters | None
    small_study: checks.SmallStudy
    leave_one_out: checks.LeaveOneOut | None
    suspects: checks.Suspects | None
    moderators: dict[str, Estimate]
    meta_regression: MetaRegression | None
    display: Display

    @property
    def shown(self) -> Shown:
        estimates = map(self.display.estimate, (self.mean, self.prediction, self.face_value))
        return Shown._make([*estimates, self.display.effect])

    @property
    def face_value(self) -> Estimate:
        """The mean with no allowance for bias. Only CR2 is safe from a cluster's shared errors."""
        return self.reml.mean if self.three_level else self.bayes.mean

    @property
    def mean(self) -> Estimate:
        """The answer: adjusted, unless the table is complete."""
        return self.adjusted.mean if self.adjusted else self.face_value

    @property
    def prediction(self) -> Estimate:
        return (self.adjusted or self.bayes).prediction

    @property
    def weights(self) -> Floats:
        """Each site's share in the REML mean."""
        codes, nested = self.sites.codes, self.three_level
        weights = 1 / (np.square(self.sites.se) + (nested.within if nested else self.reml.tau2))
        weights /= 1 + (nested.between if nested else 0) * np.bincount(codes, weights)[codes]
        shares: Floats = weights / weights.sum()
        return shares


def pool_sites(
    name: str,
    sites: Sites,
    options: PoolOptions,
    original: tuple[str, float, float] | None = None,
    moderators: Mapping[str, Column] | None = None,
) -> Pool:
    """`original` is a name, an estimate and a standard error that are not among `sites`."""
    level, nested = options.level, _three_levels(sites)
    slopes, regression = _regress(sites, moderators, level) if moderators else ({}, None)
    within = nested.within if nested else 0.0
    units, reml = sites.by_cluster(within), fit_reml(sites, level, nested)
    bayes = fit_bayes(sites, weak_priors(units)._replace(**options.priors), level, within)
    favoured = options.favoured or ("positive" if reml.mean.value >= 0 else "negative")
    adjusted = selection = three_level = None
    if not options.complete:
        priors = ROBMA_PRIORS if options.as_robma else AveragePriors.following(sites)
        proper = {name: prior for name, prior in options.priors.items() if prior}
        adjusted = fit_adjusted(sites, priors._replace(**proper), favoured, level, options.seed)
    if options.steps:
        selection = fit_selection(sites, options.steps, favoured, reml.tau2, level)
    if nested:
        errors = float(nested.se[0]), float(nested.df[0])
        three_level = Clusters(len(units), nested.between, within, *errors)
    each = checks.leave_one_out(units, reml.mean.value, level)
    belief = _belief(bayes, adjusted, selection)
    return Pool(
        name=name,
        sites=sites,
        bayes=bayes,
        reml=reml,
        adjusted=adjusted,
        design=next_study(sites, *belief, options.alpha, options.power),
        original=compare_original(*original, bayes, options.alpha, level) if original else None,
        selection=selection,
        three_level=three_level,
        small_study=checks.small_study(sites),
        leave_one_out=each,
        suspects=checks.find_suspects(sites, reml, each, level),
        moderators=slopes,
        meta_regression=regression,
        display=options.display,
    )


def _three_levels(sites: Sites) -> Regression | None:
    if not sites.is_clustered:
        return None
    if (largest := np.bincount(sites.codes).max()) > LARGEST_CLUSTER:
        raise InputError(
            f"A cluster has {largest:,} rows, and the most is {LARGEST_CLUSTER:,}. Give a finer "
            f"{spelled('cluster')}, or {spelled('cluster', 'none')} if the rows are independent."
        )
    return fit_regression(sites, np.ones((len(sites), 1)))


def _belief(
    bayes: Bayes, adjusted: Adjusted | None, selection: Selection | None
) -> tuple[float, float, NormalMixture]:
    """What the next study is planned on: an effect, a spread, and a new site's true effect."""
    if not adjusted:
        return bayes.mean.value, 0.0, bayes.prediction_posterior
    if selection and (fit := selection.fit):
        new = np.array([[1], [fit.mean.value], [np.sqrt(fit.tau2 + fit.se**2)]])
        return fit.mean.value, fit.tau2**0.5, NormalMixture(*new)
    return adjusted.mean.value, adjusted.tau.value, adjusted.prediction_posterior


def _regress(
    sites: Sites, moderators: Mapping[str, Column], level: float
) -> tuple[dict[str, Estimate], MetaRegression]:
    columns, reference = {"": np.ones(len(sites))}, {}
    for header, values in moderators.items():
        if (values == values[0]).all():
            raise InputError(
                f"is {header!r}, which never varies. Leave it out.", option="moderator"
            )
        if values.dtype != object:
            columns[header] = values
            continue
        codes, (reference[header], *levels) = as_factor(values)
        for code, label in enumerate(levels[:MOST_COEFFICIENTS], 1):
            columns[f"{header}[{label}]"] = (codes == code).astype(float)
    x, most = np.column_stack(list(columns.values())), min(sites.independent - 1, MOST_COEFFICIENTS)
    if x.shape[1] > most:
        problem = f"needs too many coefficients: at most {most - 1} can be fitted here."
        raise InputError(f"{problem} Give fewer, or merge levels.", option="moderator")
    if np.linalg.matrix_rank(x / np.abs(x).max(axis=0), rtol=1e-10) < x.shape[1]:
        raise InputError("has one column that the others determine. Drop one.", option="moderator")
    fit, names = fit_regression(sites, x), list(columns)[1:]
    intercept, *slopes = fit.estimates(level)
    se, df = (dict(zip(names, part[1:].tolist(), strict=True)) for part in (fit.se, fit.df))
    whole = MetaRegression(intercept, reference, se, df, fit.between + fit.within, fit.p)
    return dict(zip(names, slopes, strict=True)), whole
