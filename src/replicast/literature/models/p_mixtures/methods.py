"""The five models, each with the function that fits it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from replicast.core.estimates import Estimate
from replicast.core.findings import Findings
from replicast.core.rounding import fitting_window
from replicast.literature.models.p_mixtures.mixture import (
    Classes,
    Mixture,
    MixtureFit,
    Profile,
    draw,
    summarise_posterior,
)
from replicast.literature.models.p_mixtures.reports import FEWEST, all_cells, significant_cells
from replicast.numerics.arrays import Floats
from replicast.numerics.posterior import Draws
from replicast.numerics.priors import HalfNormal, Uniform
from replicast.numerics.tails import critical_z, log_p_from_z, p_from_z

_RANGE_OF_A = (0.001, 1.0)


@dataclass(frozen=True)
class TruncatedBeta(Mixture):
    """Jager and Leek (2014): p is uniform or Beta(a, b), each truncated to p below `alpha`."""

    alpha: float

    def log_density(self, at: Draws, z: Floats) -> Classes:
        log_p = log_p_from_z(z)
        real = (at["a"] - 1) * log_p + (at["b"] - 1) * np.log1p(-np.exp(log_p))
        return self._with_shares(at, np.zeros_like(log_p), real)

    def log_tail(self, at: Draws, z: Floats) -> Classes:
        log_p = log_p_from_z(z)
        return self._with_shares(at, log_p, self._log_area(at, log_p))

    def _with_shares(self, at: Draws, null: Floats, real: Floats) -> Classes:
        inside = self._log_area(at, np.log([self.alpha]))
        return null + np.log(at["share"] / self.alpha), real + (np.log1p(-at["share"]) - inside)

    def _log_area(self, at: Draws, log_p: Floats) -> Floats:
        """The incomplete beta function, up to `alpha`, by its series of positive terms.

        As one matrix product it is ten times quicker than `betainc`, and it cannot underflow.
        """
        a, b = at["a"], at["b"]
        largest = float(b.max()) * self.alpha
        k = np.arange((largest + 8 * np.sqrt(largest) + 25) / (1 - self.alpha))
        factors = np.cumprod(self.alpha * (a + b + k) / (a + 1 + k), axis=1)
        powers = np.vander(np.exp(log_p) / self.alpha, len(k) + 1, increasing=True)[:, 1:]
        series = np.log1p(factors @ powers.T)
        area: Floats = a * log_p + b * np.log1p(-np.exp(log_p)) + series - np.log(a)
        return area


class BetaUniform(Mixture):
    """Pounds and Morris (2003): p is uniform or Beta(a, 1)."""

    def log_density(self, at: Draws, z: Floats) -> Classes:
        real = np.log((1 - at["share"]) * at["a"]) + (at["a"] - 1) * log_p_from_z(z)
        return np.broadcast_to(np.log(at["share"]), real.shape), real

    def log_tail(self, at: Draws, z: Floats) -> Classes:
        log_p = log_p_from_z(z)
        return np.log(at["share"]) + log_p, np.log1p(-at["share"]) + at["a"] * log_p


def jager_leek(findings: Findings, *, alpha: float, level: float, seed: int) -> MixtureFit:
    """The authors' window ends at `alpha`, although `p = .05` is left out of it.

    Where that matters, a second estimate ends the window at the last whole rounding cell.
    """
    model, critical = TruncatedBeta(alpha), critical_z(alpha)
    cells = significant_cells(findings, alpha, critical)
    # The authors allow b up to 500 for a window that ends at .05.
    shapes = {"a": _RANGE_OF_A, "b": (1.0, 25 / alpha)}
    profile = Profile(model, cells, shapes)
    details = {"a": profile.at["a"], "b": profile.at["b"]}
    edge = fitting_window(findings, alpha)
    if edge > critical and np.count_nonzero(findings.z_low > edge) >= FEWEST:
        whole = Profile(model, significant_cells(findings, alpha, edge), shapes)
        details |= {"whole_cells_end": float(p_from_z(edge)), "whole_cells_rate": whole.at["share"]}
    return MixtureFit(
        method="jager-leek",
        alpha=alpha,
        level=level,
        estimates={"false_discovery_rate": profile.share(level)},
        details=details,
        account=cells.account,
        diagnostics=_diagnostics(profile),
        picture=draw(model, cells, profile.at, "p", np.linspace(0, alpha, 11)),
    )


def bum(findings: Findings, *, alpha: float, level: float, seed: int) -> MixtureFit:
    model, cells = BetaUniform(), all_cells(findings, alpha)
    profile = Profile(model, cells, {"a": _RANGE_OF_A})
    share, a = profile.at["share"], profile.at["a"]
    return MixtureFit(
        method="bum",
        alpha=alpha,
        level=level,
        estimates={"null_share": profile.share(level)},
        # The beta's own floor, its density at p = 1, could be nulls as well.
        details={"a": a, "null_share_ceiling": share + (1 - share) * a},
        account=cells.account,
        diagnostics=_diagnostics(profile),
        picture=draw(model, cells, profile.at, "p", np.linspace(0, 1, 21)),
    )


def _diagnostics(profile: Profile) -> dict[str, float]:
    return {"log_likelihood": profile.log_likelihood, "design_effect": profile.design_effect}


@dataclass(frozen=True)
class ProbitNormals(Mixture):
    """Gronau et al. (2017): Φ⁻¹(p) is N(0, 1) or N(-depth, sd²), truncated to p below `alpha`."""

    alpha: float

    def log_density(self, at: Draws, z: Floats) -> Classes:
        q = special.ndtri_exp(log_p_from_z(z))
        real = -0.5 * np.square((q + at["depth"]) / at["sd"]) - np.log(at["sd"])
        return self._with_shares(at, -0.5 * np.square(q), real)

    def log_tail(self, at: Draws, z: Floats) -> Classes:
        log_p = log_p_from_z(z)
        real = special.log_ndtr((special.ndtri_exp(log_p) + at["depth"]) / at["sd"])
        return self._with_shares(at, log_p, real)

    def _with_shares(self, at: Draws, null: Floats, real: Floats) -> Classes:
        inside = special.log_ndtr((special.ndtri(self.alpha) + at["depth"]) / at["sd"])
        return null + np.log(at["share"] / self.alpha), real + (np.log1p(-at["share"]) - inside)


def bmm(findings: Findings, *, alpha: float, level: float, seed: int) -> MixtureFit:
    """As published: real effects may spread no more widely than nulls."""
    return _fit_probit("bmm", 1.0, findings, alpha, level, seed)


def alt_bmm(findings: Findings, *, alpha: float, level: float, seed: int) -> MixtureFit:
    """Schimmack and Brunner's version, in which that spread is free."""
    return _fit_probit("alt-bmm", 6.0, findings, alpha, level, seed)


def _fit_probit(
    method: str, widest: float, findings: Findings, alpha: float, level: float, seed: int
) -> MixtureFit:
    model = ProbitNormals(alpha)
    cells = significant_cells(findings, alpha, fitting_window(findings, alpha))
    priors = {"share": Uniform(0, 1), "depth": HalfNormal(1), "sd": Uniform(0, widest)}
    _, found, diagnostics = summarise_posterior(model, cells, priors, level, seed)
    depth, means = found["depth"], {name: estimate.value for name, estimate in found.items()}
    return MixtureFit(
        method=method,
        alpha=alpha,
        level=level,
        estimates={
            "false_discovery_rate": found["share"],
            "mean": Estimate(-depth.value, -depth.high, -depth.low),
            "sd": found["sd"],
        },
        details={"sd_limit": widest},
        account=cells.account,
        diagnostics=diagnostics,
        picture=draw(model, cells, means, "z", cells.edge + np.linspace(0, 6, 31)),
    )


_FILTER_PRIORS = {
    "null_share": Uniform(0, 1),
    "effect_sd": HalfNormal(5),
    "publication_weight": Uniform(0, 1),
}


class Chances(NamedTuple):
    """For one finding: that it is real, and that an exact repeat is significant."""

    real: Floats
    significant_again: Floats
    """In either direction."""
    replicates: Floats
    """In the same direction."""


@dataclass(frozen=True)
class FilteredNormals(Mixture):
    """z is N(0, 1) or N(0, 1 + effect_sd²), and is published less often below `critical`."""

    critical: float

    def log_density(self, at: Draws, z: Floats) -> Classes:
        log_weight = np.log(at["publication_weight"]) * (z <= self.critical)
        null, real = _log_classes(z, at["null_share"], at["effect_sd"])
        return null + log_weight, real + log_weight

    def log_tail(self, at: Draws, z: Floats) -> Classes:
        weight = at["publication_weight"]

        def published(sd: Floats) -> Floats:
            significant = log_p_from_z(np.maximum(z, self.critical) / sd)
            mixed: Floats = np.logaddexp(
                np.log(weight) + log_p_from_z(z / sd), np.log1p(-weight) + significant
            )
            return mixed

        return (
            np.log(at["null_share"]) + published(np.ones(1)),
            np.log1p(-at["null_share"]) + published(np.hypot(1, at["effect_sd"])),
        )


def _log_classes(z: ArrayLike, null_share: Floats, effect_sd: Floats) -> Classes:
    variance, half_square = 1 + np.square(effect_sd), np.square(z) / 2
    real = np.log1p(-null_share) - np.log(variance) / 2 - half_square / variance
    return np.log(null_share) - half_square, real


def chances(z: float, null_share: Floats, effect_sd: Floats, alpha: float) -> Chances:
    """The filter cancels here: it changes what is learned, not the reading of one finding."""
    null, real = _log_classes(z, null_share, effect_sd)
    is_real, kept = special.expit(real - null), 1 - 1 / (1 + np.square(effect_sd))
    same, opposite = (
        is_real * special.ndtr((side * kept * abs(z) - critical_z(alpha)) / np.sqrt(1 + kept))
        + (1 - is_real) * alpha / 2
        for side in (1, -1)
    )
    return Chances(is_real, same + opposite, same)


def publication_filter(findings: Findings, *, alpha: float, level: float, seed: int) -> MixtureFit:
    critical = critical_z(alpha)
    model, cells = FilteredNormals(critical), all_cells(findings, alpha)
    posterior, estimates, diagnostics = summarise_posterior(
        model, cells, _FILTER_PRIORS, level, seed
    )
    means = {name: estimate.value for name, estimate in estimates.items()}
    barely = chances(critical, posterior.draws["null_share"], posterior.draws["effect_sd"], alpha)
    for name, draws in barely._asdict().items():
        estimates[f"{name}_at_threshold"] = Estimate.from_draws(draws, level, posterior.weights)
    return MixtureFit(
        method="filter",
        alpha=alpha,
        level=level,
        estimates=estimates,
        account=cells.account,
        diagnostics=diagnostics,
        picture=draw(model, cells, means, "z", np.linspace(0, 4 * critical, 41)),
    )


METHODS: Mapping[str, Callable[..., MixtureFit]] = {
    "jager-leek": jager_leek,
    "bmm": bmm,
    "alt-bmm": alt_bmm,
    "bum": bum,
    "filter": publication_filter,
}
"""Each is called as `method(findings, alpha=, level=, seed=)`."""
