"""Profile-likelihood limits for a ratio of two linear functions of mixture weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from replicast.numerics.arrays import Floats
from replicast.numerics.simplex import fit_weights

_RUNGS = 20
_HIGHEST_PRICE = 1000
_STEPS_BETWEEN_PRICES = 5


@dataclass(frozen=True, eq=False)
class Path:
    """The likeliest weights as a ratio is pushed ever further from its estimate, one way."""

    weights: Floats
    """(steps, components), starting at the maximum."""
    roots: Floats
    """The square root of each step's deviance."""

    def at(self, roots: Floats) -> Floats:
        """The weights at which the deviance reaches each root, or the ratio its extreme."""
        place = np.interp(roots, self.roots, np.arange(len(self.roots)))
        before = np.minimum(place.astype(int), len(self.roots) - 2)
        part = (place - before)[..., None]
        weights: Floats = self.weights[before] * (1 - part) + self.weights[before + 1] * part
        return weights


def trace(
    likelihood: Floats, counts: Floats, best: Floats, ratios: Sequence[tuple[Floats, Floats]]
) -> list[Path]:
    """A downward and an upward path for each (numerator, denominator).

    A price on the ratio, rising from slight to overwhelming, gives points of its profile. The
    problems are convex, and all are solved in one batch.
    """
    total = counts.sum()
    slopes = np.array([top - bottom * (best @ top) / (best @ bottom) for top, bottom in ratios])
    slopes = np.stack([slopes, -slopes], axis=1).reshape(-1, len(best))
    slopes -= slopes.min(axis=1, keepdims=True)
    slopes /= slopes.max(axis=1, keepdims=True)
    prices = np.geomspace(0.3 / total, _HIGHEST_PRICE, _RUNGS)
    cost = (1 + prices[:, None] * slopes[:, None, :]).reshape(-1, len(best))
    batch = np.broadcast_to(counts, (len(cost), len(counts)))
    solved = fit_weights(likelihood, batch, cost=cost, tolerance=max(1e-3 / total, 1e-10)).weights
    paths = []
    for slope, found in zip(slopes, solved.reshape(len(slopes), _RUNGS, -1), strict=True):
        corners = np.vstack([best, found, np.eye(len(best))[slope.argmin()]])
        weights = _fill_in(corners)
        roots = np.sqrt(deviance(likelihood, counts, best, weights))
        paths.append(Path(weights, np.maximum.accumulate(roots)))
    return paths


def deviance(likelihood: Floats, counts: Floats, best: Floats, weights: Floats) -> Floats:
    fitted = np.maximum(weights @ likelihood.T, 1e-300)
    loss: Floats = np.log(likelihood @ best / fitted) @ counts
    return 2 * np.maximum(loss, 0)


def _fill_in(corners: Floats) -> Floats:
    parts = np.linspace(0, 1, _STEPS_BETWEEN_PRICES + 1)[1:, None]
    between = corners[:-1, None] + parts * np.diff(corners, axis=0)[:, None]
    return np.vstack([corners[0], between.reshape(-1, corners.shape[1])])
