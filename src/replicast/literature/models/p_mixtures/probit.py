"""Gronau et al.'s (2017) Bayesian mixture of significant p-values on the probit scale."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate
from replicast.core.findings import Findings
from replicast.core.rounding import fitting_window
from replicast.literature.models.p_mixtures.cells import significant_cells
from replicast.literature.models.p_mixtures.fit import MixtureFit, draw, summarise_posterior
from replicast.literature.models.p_mixtures.mixture import Classes, Mixture
from replicast.numerics.arrays import Floats
from replicast.numerics.posterior import Draws
from replicast.numerics.priors import HalfNormal, Uniform
from replicast.numerics.tails import log_p_from_z


@dataclass(frozen=True)
class ProbitNormals(Mixture):
    """Φ⁻¹(p) is N(0, 1) or N(-depth, sd²), each truncated to p below `alpha`."""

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
    return _fit("bmm", 1.0, findings, alpha, level, seed)


def alt_bmm(findings: Findings, *, alpha: float, level: float, seed: int) -> MixtureFit:
    """Schimmack and Brunner's version, in which that spread is free."""
    return _fit("alt-bmm", 6.0, findings, alpha, level, seed)


def _fit(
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
