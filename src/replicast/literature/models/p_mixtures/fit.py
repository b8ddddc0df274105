"""A fitted two-class model: its estimates, its account, and what a figure of it needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from replicast.core.account import Account
from replicast.core.estimates import Estimate
from replicast.literature.models.p_mixtures.cells import Cells
from replicast.literature.models.p_mixtures.mixture import Mixture, fit_posterior
from replicast.numerics.arrays import Floats
from replicast.numerics.posterior import Posterior
from replicast.numerics.priors import Prior
from replicast.numerics.tails import z_from_p

Axis = Literal["p", "z"]
_POINTS_IN_A_BIN = 8


@dataclass(frozen=True, eq=False)
class Picture:
    """A histogram and the fitted curves, all as densities along `axis`."""

    axis: Axis
    edges: Floats
    observed: Floats
    """One a bin. A report that spans several bins is shared among them as the fit expects."""
    located: Floats
    """The part of `observed` from reports that lie within one bin."""
    x: Floats
    null: Floats
    real: Floats
    """The two classes' curves at `x`. Their sum is the fit."""


@dataclass(frozen=True, eq=False, kw_only=True)
class MixtureFit:
    method: str
    alpha: float
    level: float
    estimates: Mapping[str, Estimate]
    account: Account
    """The findings' account, with this method's own exclusions added."""
    diagnostics: Mapping[str, Any]
    picture: Picture
    details: Mapping[str, float] = field(default_factory=dict)
    """Further numbers, without intervals."""

    def answer(self) -> dict[str, Any]:
        counts = self.account.to_dict()["counts"]
        return {**self.estimates, **self.details, "counts": counts, "diagnostics": self.diagnostics}


def draw(
    model: Mixture, cells: Cells, values: Mapping[str, float], axis: Axis, edges: Floats
) -> Picture:
    at = {name: np.array([[value]]) for name, value in values.items()}
    window = np.logaddexp(*model.log_tail(at, np.array([cells.edge])))

    def bins(ends: Floats) -> tuple[Floats, Floats]:
        z = z_from_p(ends) if axis == "p" else ends
        return np.minimum(z[:-1], z[1:]), np.maximum(z[:-1], z[1:])

    low, high = bins(edges)
    is_point = cells.low == cells.high
    located = cells.count[is_point] @ (
        (low <= cells.low[is_point, None]) & (cells.low[is_point, None] < high)
    )
    starts, ends = cells.low[~is_point, None], cells.high[~is_point, None]
    # The first column is the whole report, and the others are its parts in each bin.
    starts, ends = (np.hstack([z, np.clip(z, low, high)]) for z in (starts, ends))
    masses = np.logaddexp(*model.log_mass(at, starts.ravel(), ends.ravel())).reshape(starts.shape)
    parts = np.exp(masses[:, 1:] - masses[:, :1])
    observed = located + cells.count[~is_point] @ parts
    located += cells.count[~is_point] @ np.where(parts > 0.999, parts, 0)
    area = np.diff(edges) * cells.count.sum()

    fine = np.linspace(edges[0], edges[-1], (len(edges) - 1) * _POINTS_IN_A_BIN + 1)
    null, real = (np.exp(m - window)[0] / np.diff(fine) for m in model.log_mass(at, *bins(fine)))
    x = (fine[:-1] + fine[1:]) / 2
    return Picture(axis, edges, observed / area, located / area, x, null, real)


def summarise_posterior(
    model: Mixture, cells: Cells, priors: Mapping[str, Prior], level: float, seed: int
) -> tuple[Posterior, dict[str, Estimate], dict[str, Any]]:
    """The posterior, an estimate of each parameter, and the diagnostics."""
    posterior, effect = fit_posterior(model, cells, priors, seed)
    estimates = {
        name: Estimate.from_draws(draws, level, posterior.weights)
        for name, draws in posterior.draws.items()
    }
    return posterior, estimates, {**posterior.diagnostics._asdict(), "design_effect": effect}
