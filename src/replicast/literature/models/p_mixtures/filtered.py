"""Nulls and normal effects behind a publication filter, fitted to significant and other results."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from replicast.core.estimates import Estimate
from replicast.core.findings import Findings
from replicast.literature.models.p_mixtures.cells import all_cells
from replicast.literature.models.p_mixtures.fit import MixtureFit, draw, summarise_posterior
from replicast.literature.models.p_mixtures.mixture import Classes, Mixture
from replicast.numerics.arrays import Floats
from replicast.numerics.posterior import Draws
from replicast.numerics.priors import HalfNormal, Uniform
from replicast.numerics.tails import critical_z, log_p_from_z

PRIORS = {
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
    posterior, estimates, diagnostics = summarise_posterior(model, cells, PRIORS, level, seed)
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
