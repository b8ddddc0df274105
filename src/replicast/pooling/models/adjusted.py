"""The pooled effect with the filter allowed for: an average over 36 models (Bartoš et al. 2023).

A model has an effect or none, heterogeneity or none, and one of nine accounts of bias.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate
from replicast.numerics.arrays import Floats, Ints
from replicast.numerics.model_average import sample_models
from replicast.numerics.normal_mixture import NormalMixture
from replicast.numerics.posterior import Diagnostics
from replicast.numerics.priors import HalfCauchy, HalfNormal, Normal, Prior
from replicast.numerics.weighted import normalise, resample
from replicast.pooling.models.sites import Sites, se_nodes

_SLOPES = ("pet", "peese")
KINDS = ("none", "selection", *_SLOPES)
_DRAWS = 12_000
_KEPT_DRAWS = 2000
# A study that is more precise than this, against the typical one, adds nothing but rounding error.
_FINEST_SE = 1e-3


class _Bias(NamedTuple):
    kind: str
    prior: float
    steps: tuple[float, ...] = ()
    """The one-sided p-values at which the chance of publication falls."""
    two_sided: bool = False


_BIASES = (
    _Bias("none", 1 / 2),
    *(_Bias("selection", 1 / 24, steps, two_sided=True) for steps in ((0.025,), (0.025, 0.05))),
    *(
        _Bias("selection", 1 / 24, steps)
        for steps in ((0.05,), (0.025, 0.05), (0.05, 0.5), (0.025, 0.05, 0.5))
    ),
    _Bias("pet", 1 / 8),
    _Bias("peese", 1 / 8),
)
_BIAS, _VARIES, _HAS_EFFECT = np.indices((len(_BIASES), 2, 2)).reshape(3, -1)
_KIND = np.array([KINDS.index(bias.kind) for bias in _BIASES])[_BIAS]
_LOG_PRIOR = np.log([bias.prior for bias in _BIASES])[_BIAS]


@dataclass(frozen=True)
class InverseExponential(Prior):
    """The inverse gamma of shape 1, which leaves values near zero to the models without τ."""

    name = "inverse-exponential"
    scale: float

    def value(self, u: Floats) -> Floats:
        found: Floats = -self.scale / special.log_ndtr(u)
        return found

    def log_density(self, value: Floats) -> Floats:
        density: Floats = -2 * np.log(value) - self.scale / value
        return density

    @property
    def support(self) -> tuple[float, float]:
        return 0, np.inf

    @property
    def is_proper(self) -> bool:
        return self.scale > 0


class AveragePriors(NamedTuple):
    """Each holds in the models that have its parameter. The last two are slopes on se and se²."""

    mean: Normal
    tau: Prior
    pet: Prior
    peese: Prior

    @classmethod
    def following(cls, sites: Sites) -> Self:
        """In the data's own units. For a typical literature of Cohen's d they are near RoBMA's."""
        size = float(np.hypot(sites.estimate, sites.se).mean())
        tau = InverseExponential(0.4 * sites.robust_spread)
        return cls(Normal(0, 2 * size), tau, HalfNormal(1.5), HalfNormal(1.5 / sites.typical_se))


ROBMA_PRIORS = AveragePriors(Normal(0, 1), InverseExponential(0.15), HalfCauchy(1), HalfCauchy(5))


class Explanation(NamedTuple):
    """One of `KINDS` of bias."""

    prob: float
    mean: Estimate
    """If this kind is the right one, and there is an effect that varies."""


@dataclass(frozen=True, eq=False)
class Adjusted:
    """Values are posterior means. Each interval also spans that of every kind of bias."""

    mean: Estimate
    tau: Estimate
    prediction: Estimate
    """The true effect in a new study."""
    prob_effect: float
    prob_bias: float
    prob_heterogeneity: float
    favoured: str
    kinds: dict[str, Explanation]
    diagnostics: Diagnostics
    priors: AveragePriors
    prediction_posterior: NormalMixture

    def answer(self) -> dict[str, Any]:
        found = {name: part for name, part in vars(self).items() if name != "prediction_posterior"}
        return found | {"priors": {name: str(p) for name, p in self.priors._asdict().items()}}


class _Density:
    """A point is the mean (in `unit`s from `centre`), then standard normals for τ and the bias.

    Positive results are favoured.
    The studies enter through sums at a few standard errors, so a point's cost ignores their number.
    """

    def __init__(self, sites: Sites, priors: AveragePriors) -> None:
        self.priors, self.unit = priors, sites.robust_spread
        self.centre = float(np.median(sites.estimate))
        se = np.maximum(sites.se, _FINEST_SE * sites.typical_se)
        nodes, to_nodes = se_nodes(se, per_unit=4 + int(np.log10(len(se))))
        self.se = nodes[:, None] / self.unit
        # The effects of one cluster share the weight of one study.
        weights = 1 / np.bincount(sites.codes)[sites.codes]
        offsets = (sites.estimate - self.centre) / self.unit
        self.sums = ((weights * offsets ** np.arange(3)[:, None]) @ to_nodes)[..., None]
        z = sites.estimate / sites.se
        self.cuts = [-special.ndtri(np.array(bias.steps)) for bias in _BIASES]
        self.counts = [
            np.bincount(((abs(z) if bias.two_sided else z) < cuts[:, None]).sum(axis=0), weights, 4)
            for bias, cuts in zip(_BIASES, self.cuts, strict=True)
        ]

    def values(self, model: Ints, points: Floats) -> tuple[Floats, Floats]:
        """The mean and τ."""
        tau = np.where(_VARIES[model], np.abs(self.priors.tau.value(points[1])), 0)
        offset = points[0].copy()
        # The first coordinate includes the average bias. Left out, it would form a thin ridge.
        for kind in _SLOPES:
            own = _KIND[model] == KINDS.index(kind)
            weights = self.sums[0] / (np.square(self.se) + np.square(tau[own] / self.unit))
            offset[own] -= (weights * self._bias(kind, points[2, own])).sum(0) / weights.sum(0)
        return np.where(_HAS_EFFECT[model], self.centre + self.unit * offset, 0), tau

    def _bias(self, kind: str, u: Floats) -> Floats:
        """What PET or PEESE adds at each standard error."""
        slope: Floats = getattr(self.priors, kind).value(u)
        return slope * self.se if kind == "pet" else slope * self.unit * np.square(self.se)

    def __call__(self, model: Ints, points: Floats) -> Floats:
        mean, tau = self.values(model, points)
        of_mean = self.priors.mean.log_density(mean) + np.log(self.unit / self.priors.mean.sd)
        total: Floats = _LOG_PRIOR[model] - 0.5 * np.square(points[1:]).sum(axis=0)
        total += np.where(_HAS_EFFECT[model], of_mean, -0.5 * np.square(points[0]))
        edges = np.searchsorted(_BIAS[model], np.arange(len(_BIASES) + 1))
        for at, (start, stop) in enumerate(pairwise(edges)):
            if start < stop:
                own = slice(start, stop)
                total[own] += self._log_likelihood(at, mean[own], tau[own], points[2:, own])
        return total

    def _log_likelihood(self, at: int, mean: Floats, tau: Floats, of_bias: Floats) -> Floats:
        bias, (count, first, second) = _BIASES[at], self.sums
        variance = np.square(self.se) + np.square(tau / self.unit)
        expected = (mean - self.centre) / self.unit
        if bias.kind in _SLOPES:
            expected = expected + self._bias(bias.kind, of_bias[0])
        misfit = (second + expected * (count * expected - 2 * first)) / variance
        total: Floats = -0.5 * (misfit + count * np.log(variance)).sum(axis=0)
        if not (steps := len(bias.steps)):
            return total
        # Cumulative sums of a flat Dirichlet are sorted uniforms, drawn here from the largest.
        logs = (special.log_ndtr(of_bias[:steps]) / np.arange(steps, 0, -1)[:, None]).cumsum(axis=0)
        weights, sd, centre = np.exp(logs), np.sqrt(variance), mean / self.unit
        published = weights[-1]
        for cut, drop in zip(self.cuts[at], -np.diff(weights, axis=0, prepend=1), strict=True):
            for side in (centre, -centre)[: 1 + bias.two_sided]:
                published = published + drop * special.ndtr((side - cut * self.se) / sd)
        total += self.counts[at][1 : steps + 1] @ logs - count[:, 0] @ np.log(published)
        return total


def _mixtures(log_evidence: Floats) -> Floats:
    """Rows of weights on the models: the average, then each kind of bias with mean and τ free."""
    members = (np.arange(len(KINDS))[:, None] == _KIND) & (_HAS_EFFECT * _VARIES == 1)
    return normalise(np.vstack([log_evidence, np.where(members, log_evidence, -np.inf)]))


def fit_adjusted(
    sites: Sites, priors: AveragePriors, favoured: str, level: float, seed: int
) -> Adjusted:
    sign = 1 if favoured == "positive" else -1
    turned = priors._replace(mean=Normal(sign * priors.mean.mean, priors.mean.sd))
    density = _Density(replace(sites, estimate=sign * sites.estimate), turned)
    emphasis = np.array([4, 1, 1, 1, 1]) / 8
    found = sample_models(
        density, np.zeros((len(_BIAS), 5)), lambda logs: emphasis @ _mixtures(logs), seed, _DRAWS
    )
    mixtures = _mixtures(found.log_evidence)
    weights, chances = mixtures[:, found.model] * found.within, mixtures[0]
    mean, tau = density.values(found.model, found.points)
    mean = sign * mean
    new = mean + sign * tau * np.random.default_rng([seed, 1]).standard_normal(len(mean))
    means, taus, news = (_summaries(draws, weights, level) for draws in (mean, tau, new))
    kept = resample(weights[0], _KEPT_DRAWS)
    of_kinds = np.bincount(_KIND, chances).tolist()
    return Adjusted(
        mean=_spanning(means),
        tau=_spanning(taus),
        prediction=_spanning(news)._replace(value=means[0].value),
        prob_effect=min(float(chances @ _HAS_EFFECT), 1.0),
        prob_bias=max(1 - of_kinds[0], 0.0),
        prob_heterogeneity=min(float(chances @ _VARIES), 1.0),
        favoured=favoured,
        kinds=dict(zip(KINDS, map(Explanation, of_kinds, means[1:]), strict=True)),
        diagnostics=found.diagnostics,
        priors=priors,
        prediction_posterior=NormalMixture(
            np.full(len(kept), 1 / len(kept)), mean[kept], tau[kept]
        ),
    )


def _summaries(draws: Floats, weights: Floats, level: float) -> list[Estimate]:
    """The mean and central interval under each row of weights."""
    order, tails = np.argsort(draws), np.array([1 - level, 1 + level]) / 2
    return [
        Estimate(
            float(row @ draws), *draws[order[np.searchsorted(below, tails * below[-1])]].tolist()
        )
        for row, below in zip(weights, weights[:, order].cumsum(axis=1), strict=True)
    ]


def _spanning(estimates: list[Estimate]) -> Estimate:
    """The data tell kinds of bias apart only if one of them is exactly true, which none is."""
    values, lows, highs = zip(*estimates, strict=True)
    return Estimate(values[0], min(values[0], *lows) + 0.0, max(values[0], *highs) + 0.0)
