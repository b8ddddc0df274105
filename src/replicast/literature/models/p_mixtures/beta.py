"""Uniform nulls and beta-distributed real effects, by maximum likelihood.

Jager and Leek (2014) fit the significant p-values; Pounds and Morris (2003) fit all of them.
"""

from dataclasses import dataclass

import numpy as np

from replicast.core.findings import Findings
from replicast.core.rounding import fitting_window
from replicast.literature.models.p_mixtures.cells import FEWEST, all_cells, significant_cells
from replicast.literature.models.p_mixtures.fit import MixtureFit, draw
from replicast.literature.models.p_mixtures.mixture import Classes, Mixture, Profile
from replicast.numerics.arrays import Floats
from replicast.numerics.posterior import Draws
from replicast.numerics.tails import critical_z, log_p_from_z, p_from_z

_RANGE_OF_A = (0.001, 1.0)


@dataclass(frozen=True)
class TruncatedBeta(Mixture):
    """p is uniform or Beta(a, b), each truncated to p below `alpha`."""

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
    """p is uniform or Beta(a, 1)."""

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
