"""The quadrature engine: the posterior of one scale."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike

from replicast.errors import ConvergenceError
from replicast.numerics.arrays import Floats
from replicast.numerics.roots import find_root

_ORDER = 12
_NODES, _WEIGHTS = legendre.leggauss(_ORDER)
_TO_SERIES = legendre.legvander(_NODES, _ORDER - 1) * _WEIGHTS[:, None] * (np.arange(_ORDER) + 0.5)
_SCAN_POINTS = 48
_NEGLIGIBLE_LOG = 40
_PANEL_COUNTS = (8, 16, 32, 64, 128, 256)
_TOLERANCE = 1e-6
_MOST_STEPS = 200


@dataclass(frozen=True, eq=False)
class ScalePosterior:
    """Gauss-Legendre panels in u, where the scale is `unit` × sinh(u): linear, then logarithmic."""

    nodes: Floats
    weights: Floats
    """The probability at each node."""
    unit: float
    edges: Floats
    """Of the panels, in u."""
    series: Floats
    """(panels, order): the density on each panel as Legendre coefficients, over -1 to 1."""

    @property
    def error(self) -> float:
        """The size of the last terms of the series, which bounds the error of any probability."""
        return float(np.abs(self.series[:, -2:]).sum())

    def quantile(self, shares: Floats) -> Floats:
        mass = 2 * self.series[:, 0]
        panel = np.minimum(np.searchsorted(np.cumsum(mass), shares), len(mass) - 1)
        wanted = shares - (np.cumsum(mass) - mass)[panel]
        density = self.series[panel].T
        area = legendre.legint(density, lbnd=-1)

        def excess(x: Floats) -> tuple[Floats, ArrayLike]:
            below = legendre.legval(x, area, tensor=False)
            return below - wanted, legendre.legval(x, density, tensor=False)

        x = find_root(excess, -1, 1, np.clip(2 * wanted / mass[panel] - 1, -1, 1), 1e-9)
        half = (self.edges[1] - self.edges[0]) / 2
        u: Floats = self.edges[panel] + (x + 1) * half
        return self.unit * np.sinh(u)

    def pdf(self, scale: Floats) -> Floats:
        width = self.edges[1] - self.edges[0]
        place = (np.arcsinh(scale / self.unit) - self.edges[0]) / width
        panel = np.clip(place.astype(np.intp), 0, len(self.series) - 1)
        inside = (place >= 0) & (place <= len(self.series))
        x = np.clip(2 * (place - panel) - 1, -1, 1)
        density = np.maximum(legendre.legval(x, self.series[panel].T, tensor=False), 0)
        return np.where(inside, density * 2 / width / np.hypot(self.unit, scale), 0.0)


def integrate_scale(
    log_density: Callable[[Floats], Floats], unit: float, low: float, high: float
) -> ScalePosterior:
    """Normalise a density of a scale between `low` and `high`, which may be far too wide.

    `unit` is a scale below which the density has no structure of its own.
    """

    def in_u(u: Floats) -> Floats:
        return log_density(np.clip(unit * np.sinh(u), low, high)) + np.log(np.cosh(u))

    start, stop = _where_it_lives(in_u, np.arcsinh(low / unit), np.arcsinh(high / unit))
    for panels in _PANEL_COUNTS:
        edges = np.linspace(start, stop, panels + 1)
        u = (edges[:-1, None] + (_NODES + 1) * (stop - start) / (2 * panels)).ravel()
        logs = in_u(u)
        density = np.exp(logs - logs.max()).reshape(panels, _ORDER)
        density /= (density @ _WEIGHTS).sum()
        weights = (density * _WEIGHTS).ravel()
        posterior = ScalePosterior(unit * np.sinh(u), weights, unit, edges, density @ _TO_SERIES)
        if posterior.error < _TOLERANCE:
            return posterior
    raise ConvergenceError("The posterior could not be integrated. Try wider priors.")


def _where_it_lives(
    log_density: Callable[[Floats], Floats], start: float, stop: float
) -> tuple[float, float]:
    """Zoom in until the density fills most of the range."""
    for _ in range(_MOST_STEPS):
        points = np.linspace(start, stop, _SCAN_POINTS)
        logs = log_density(points)
        alive = np.flatnonzero(logs >= logs.max() - _NEGLIGIBLE_LOG)
        first, last = max(alive[0] - 1, 0), min(alive[-1] + 1, _SCAN_POINTS - 1)
        start, stop = points[first], points[last]
        if last - first > _SCAN_POINTS / 3:
            break
    return start, stop
