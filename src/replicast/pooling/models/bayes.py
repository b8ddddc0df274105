"""The Bayesian random-effects model. The mean integrates out, and τ is left to quadrature."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from replicast.core.estimates import Estimate, Estimates
from replicast.errors import InputError
from replicast.numerics.arrays import Floats, blocks
from replicast.numerics.normal_mixture import NormalMixture
from replicast.numerics.priors import HalfCauchy, HalfNormal, Normal, Prior
from replicast.numerics.quadrature import ScalePosterior, integrate_scale
from replicast.numerics.tails import critical_z
from replicast.pooling.models.sites import GivenTau, Sites

# Under a flat prior τ's posterior falls as τ^(1 − sites), so its moments need this many sites.
_FEWEST_FOR_FLAT_MEAN = 4
_FEWEST_FOR_FLAT_SD = 5
_FARTHEST_TAU = 1e9


class Priors(NamedTuple):
    """None is flat."""

    mean: Normal | None
    tau: Prior | None


def weak_priors(sites: Sites) -> Priors:
    """Wide against the data's own scale, so that a change of units changes nothing else."""
    reach = float(np.abs(sites.estimate).max()) + sites.spread
    return Priors(Normal(0, 10 * reach), HalfNormal(2 * sites.spread))


@dataclass(frozen=True, eq=False)
class Bayes:
    priors: Priors
    mean: Estimate
    mean_sd: float
    tau: Estimate
    tau_median: float
    prediction: Estimate
    """The true effect at a new site."""
    prob_positive: float
    shrunken: Estimates
    """Each site's true effect."""
    mean_posterior: NormalMixture
    tau_posterior: ScalePosterior
    prediction_posterior: NormalMixture
    """Like the two above, it has `pdf(x)` and `quantile(shares)`."""

    @property
    def likelier_sign(self) -> str:
        return "positive" if self.prob_positive >= 0.5 else "negative"

    @property
    def certainty(self) -> float:
        """The chance that the mean has its `likelier_sign`."""
        return max(self.prob_positive, 1 - self.prob_positive)

    def answer(self) -> dict[str, Any]:
        names = ("mean", "mean_sd", "tau", "tau_median", "prediction", "prob_positive")
        return {
            **{name: getattr(self, name) for name in names},
            "priors": {name: str(prior or "flat") for name, prior in self.priors._asdict().items()},
        }


def fit_bayes(sites: Sites, priors: Priors, level: float, within: float = 0.0) -> Bayes:
    """`within` is the variance inside clusters, taken as known. τ's prior is for the rest."""
    units = sites.by_cluster(within)
    posterior = _tau_posterior(units, priors)
    taus, weights = posterior.nodes, posterior.weights
    given, whole = _given(units, priors.mean, taus), np.hypot(taus, within**0.5)
    mean = NormalMixture(weights, given.mean, np.sqrt(given.variance))
    prediction = mean.plus_noise(whole)
    tails = np.array([1 - level, 1 + level]) / 2
    limits = np.hypot(posterior.quantile(np.append(tails, 0.5)), within**0.5)
    tau_low, tau_high, tau_median = limits.tolist()
    shrunken = _shrunken(units, taus, mean, tails)
    return Bayes(
        priors=priors,
        mean=Estimate(float(mean.mean), *mean.quantile(tails).tolist()),
        mean_sd=float(mean.sd) if _has_finite_sd(units, priors) else np.inf,
        tau=Estimate(float(whole @ weights), tau_low, tau_high),
        tau_median=tau_median,
        prediction=Estimate(float(mean.mean), *prediction.quantile(tails).tolist()),
        prob_positive=min(float(mean.sf(0)), 1.0),
        shrunken=_within_clusters(sites, shrunken, within, level)
        if sites.is_clustered
        else shrunken,
        mean_posterior=mean,
        tau_posterior=posterior,
        prediction_posterior=prediction,
    )


def _has_finite_sd(sites: Sites, priors: Priors) -> bool:
    if priors.mean is None and isinstance(priors.tau, HalfCauchy):
        # Its tail falls as τ⁻², which is worth two sites.
        return len(sites) + 2 >= _FEWEST_FOR_FLAT_SD
    return priors != (None, None) or len(sites) >= _FEWEST_FOR_FLAT_SD


def _tau_posterior(sites: Sites, priors: Priors) -> ScalePosterior:
    if priors.tau is None and len(sites) < _FEWEST_FOR_FLAT_MEAN:
        raise InputError(
            f"is flat for τ, which needs at least {_FEWEST_FOR_FLAT_MEAN} sites, and there are "
            f"{len(sites)}. Leave it out, or give 'tau=half-normal(SD)'.",
            option="prior",
        )

    def log_density(taus: Floats) -> Floats:
        likelihood = _given(sites, priors.mean, taus).log_likelihood
        return likelihood + priors.tau.log_density(taus) if priors.tau else likelihood

    low, high = priors.tau.support if priors.tau else (0, np.inf)
    low = max(low, 0)
    farthest = _FARTHEST_TAU * (low + sites.spread + np.abs(sites.estimate).max())
    return integrate_scale(log_density, float(sites.se.min()), low, min(high, farthest))


def _given(sites: Sites, prior: Normal | None, taus: Floats) -> GivenTau:
    flat = sites.given(taus)
    if prior is None:
        return flat
    spread, gap = np.hypot(np.sqrt(flat.variance), prior.sd), flat.mean - prior.mean
    kept = np.square(prior.sd / spread)
    return GivenTau(
        flat.mean - gap * (flat.variance / spread / spread),
        flat.variance * kept,
        flat.log_likelihood - np.log(spread) - 0.5 * np.square(gap / spread),
    )


def _shrunken(sites: Sites, taus: Floats, mean: NormalMixture, tails: Floats) -> Estimates:
    matters = mean.weights > 1e-13
    weights = mean.weights[matters] / mean.weights[matters].sum()
    tau2, centre, sd = np.square(taus[matters]), mean.means[matters], mean.sds[matters]
    found = np.empty((3, len(sites)))
    for rows in blocks(len(sites), 2 * len(weights)):
        estimate, variance = sites.estimate[rows, None], np.square(sites.se[rows, None])
        pull = variance / (variance + tau2)
        sds = np.sqrt(pull * tau2 + np.square(pull * sd))
        effects = NormalMixture(weights, estimate + pull * (centre - estimate), sds)
        found[:, rows] = effects.mean, *effects.quantile(tails)
    return Estimates(*found)


def _within_clusters(
    sites: Sites, of_clusters: Estimates, within: float, level: float
) -> Estimates:
    """Each site drawn towards its cluster, whose doubt on either side is added to its own."""
    value, low, high = (part[sites.codes] for part in vars(of_clusters).values())
    pull = np.square(sites.se) / (np.square(sites.se) + within)
    centre = sites.estimate + pull * (value - sites.estimate)
    own = critical_z(1 - level) * np.sqrt(pull * within)
    below, above = np.hypot(own, pull * (value - low)), np.hypot(own, pull * (high - value))
    return Estimates(centre, centre - below, centre + above)
