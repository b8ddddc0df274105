"""What the two-class models share: the likelihood, two ways of fitting it, and the fit."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from typing import Any, Literal

import numpy as np
from scipy import optimize

from replicast.core.account import Account
from replicast.core.estimates import Estimate
from replicast.errors import ConvergenceError
from replicast.literature.models.p_mixtures.reports import PooledReports
from replicast.numerics.arrays import Floats, Ints, blocks
from replicast.numerics.posterior import Draws, Posterior, sample_posterior
from replicast.numerics.priors import Prior
from replicast.numerics.tails import critical_z, z_from_p

Classes = tuple[Floats, Floats]
"""The nulls' part and the real effects' part, in logs, each with its share multiplied in."""

_STEP = 1e-5
_FIRST_PROBE = 0.03


class Mixture(ABC):
    """Parameters arrive as (draws, 1) columns, the share of nulls first."""

    @abstractmethod
    def log_density(self, at: Draws, z: Floats) -> Classes:
        """On any scale that does not depend on the parameters."""

    @abstractmethod
    def log_tail(self, at: Draws, z: Floats) -> Classes:
        """The mass above each z."""

    def log_mass(self, at: Draws, low: Floats, high: Floats) -> Classes:
        edges, places = np.unique(np.array([low, high]), return_inverse=True)
        return self._between(at, edges, places)

    def _between(self, at: Draws, edges: Floats, places: Ints) -> Classes:
        """`places` is (2, intervals): where each interval's two ends are in `edges`."""
        with np.errstate(divide="ignore", invalid="ignore"):
            ends = ((tail[:, places[0]], tail[:, places[1]]) for tail in self.log_tail(at, edges))
            null, real = (big + np.log(-np.expm1(np.fmin(small - big, 0))) for big, small in ends)
        return null, real

    def log_likelihoods(self, draws: Draws, cells: PooledReports) -> Floats:
        """As (draws, cells)."""
        at = {name: values[:, None] for name, values in draws.items()}
        is_point = cells.low == cells.high
        masses = np.logaddexp(*self._between(at, *cells.intervals))
        each = np.empty((len(masses), len(is_point)))
        each[:, is_point] = np.logaddexp(*self.log_density(at, cells.low[is_point]))
        each[:, ~is_point] = masses[:, :-1]
        each -= masses[:, -1:]
        return each


def design_effect(model: Mixture, cells: PooledReports, at: Mapping[str, float]) -> float:
    """How many times the variance of the share grows because one paper's results are alike."""
    if cells.paper_of_row is None:
        return 1.0
    centre = np.array(list(at.values()))
    # Stepping towards a half keeps every share, and every positive parameter, inside its range.
    steps = np.where(centre < 0.5, _STEP, -_STEP)
    points = np.vstack([centre, centre + np.diag(steps)])
    each = model.log_likelihoods(dict(zip(at, points.T, strict=True)), cells)
    scores = (each[1:] - each[0]) / steps[:, None]
    scores -= np.average(scores, axis=1, weights=cells.count, keepdims=True)
    influence = np.linalg.pinv((scores * cells.count) @ scores.T, hermitian=True)[0] @ scores
    alone = np.square(influence) @ cells.count
    together = np.square(np.bincount(cells.paper_of_row, influence[cells.cell_of_row])).sum()
    return max(1.0, float(together / alone)) if alone > 0 else 1.0


def fit_posterior(
    model: Mixture, cells: PooledReports, priors: Mapping[str, Prior], seed: int
) -> tuple[Posterior, float]:
    """The posterior with every count divided by the design effect, and that effect."""

    def sample(count: Floats) -> Posterior:
        def log_likelihood(draws: Draws) -> Floats:
            size = len(next(iter(draws.values())))
            parts = ({k: v[rows] for k, v in draws.items()} for rows in blocks(size, len(count)))
            return np.concatenate([model.log_likelihoods(part, cells) @ count for part in parts])

        return sample_posterior(priors, log_likelihood, seed=seed)

    posterior = sample(cells.count)
    means = {name: float(draws @ posterior.weights) for name, draws in posterior.draws.items()}
    effect = design_effect(model, cells, means)
    return (posterior if effect == 1 else sample(cells.count / effect)), effect


class Profile:
    """The maximum of the likelihood, and the profile of the share over the shape parameters.

    The search runs on the share and the logs of the shapes.
    """

    def __init__(
        self, model: Mixture, cells: PooledReports, shapes: Mapping[str, tuple[float, float]]
    ) -> None:
        self._model, self._cells, self._names = model, cells, ["share", *shapes]
        self._limits = np.array([(0.0, 1.0), *np.log(list(shapes.values()))])
        # The likelihood can have more than one hill, so every climb starts from a coarse grid.
        axes = (np.linspace(least, most, 6) for least, most in self._limits[1:])
        self._grid = np.array(list(product(*axes)))
        climbs = (self._climb(self._best_start(share), self._limits) for share in (0.2, 0.9))
        self._top, self._height = max(climbs, key=lambda climb: climb[1])
        # On pure noise the real effects' shape turns uniform too, and any share fits. Unless it
        # beats nulls alone by Akaike's margin, all are taken as null.
        all_null = np.append(1.0, self._top[1:])
        if (self._height - self._heights(all_null[None])[0]) * cells.count.sum() < len(all_null):
            self._top = all_null
        self.at = {name: float(v[0]) for name, v in self._values(self._top[None]).items()}
        self.log_likelihood = self._height * float(cells.count.sum())

    @cached_property
    def design_effect(self) -> float:
        return design_effect(self._model, self._cells, self.at)

    def share(self, level: float) -> Estimate:
        """With the shares that a likelihood-ratio test, adjusted for papers, does not reject."""
        best, wanted = float(self._top[0]), critical_z(1 - level)
        scale = 2 * self._cells.count.sum() / self.design_effect
        visited = [self._top[1:]]

        @cache
        def excess(share: float) -> float:
            if share == best:
                return -wanted
            limits = np.vstack([(share, share), self._limits[1:]])
            top, height = self._climb(self._best_start(share, *visited), limits)
            visited.append(top[1:])
            return float(np.sqrt(max(self._height - height, 0) * scale)) - wanted

        def limit(end: float) -> float:
            """The root of the deviance is nearly straight, so aim just past where it is due."""
            inside, probe = best, min(max(end, best - _FIRST_PROBE), best + _FIRST_PROBE)
            while excess(probe) <= 0:
                if probe == end:
                    return end
                reach = 1.05 * wanted / max(excess(probe) + wanted, 0.1 * wanted)
                inside, probe = probe, min(max(best + reach * (probe - best), 0.0), 1.0)
            return float(optimize.brentq(excess, inside, probe, xtol=2e-4))

        return Estimate(best, limit(0.0), limit(1.0))

    def _values(self, points: Floats) -> Draws:
        share = np.clip(points[:, 0], 1e-12, 1 - 1e-12)
        return dict(zip(self._names, [share, *np.exp(points[:, 1:].T)], strict=True))

    def _heights(self, points: Floats) -> Floats:
        each = self._model.log_likelihoods(self._values(points), self._cells)
        heights: Floats = each @ self._cells.count / self._cells.count.sum()
        return heights

    def _best_start(self, share: float, *known: Floats) -> Floats:
        starts = np.insert(np.vstack([self._grid, *known]), 0, share, axis=1)
        start: Floats = starts[self._heights(starts).argmax()]
        return start

    def _climb(self, start: Floats, limits: Floats) -> tuple[Floats, float]:
        size, (least, most) = len(start), self._limits.T

        def cost(point: Floats) -> tuple[float, Floats]:
            around = np.clip(point + _STEP * np.vstack([np.eye(size), -np.eye(size)]), least, most)
            heights = self._heights(np.vstack([around, point]))
            widths = np.diag(around[:size] - around[size:])
            return -heights[-1], (heights[size:-1] - heights[:size]) / widths

        found = optimize.minimize(
            cost,
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=optimize.Bounds(*limits.T),
            options={"ftol": 1e-12, "gtol": 3e-7, "maxiter": 500},
        )
        # A line search also gives up at the top, where rounding hides any further gain.
        slope = np.abs(np.clip(found.x - found.jac, *limits.T) - found.x).max()
        if not (found.success or slope < 1e-4):
            raise ConvergenceError("The mixture's likelihood has no maximum that could be found.")
        return found.x, -float(found.fun)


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
    """A two-class model's fit. Each of its `estimates`, such as `null_share`, is an attribute."""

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

    def __getattr__(self, name: str) -> Estimate:
        if name not in vars(self).get("estimates", ()):
            raise AttributeError(f"This fit has no {name!r}.")
        return self.estimates[name]

    def answer(self) -> dict[str, Any]:
        counts = self.account.to_dict()["counts"]
        return {**self.estimates, **self.details, "counts": counts, "diagnostics": self.diagnostics}


def draw(
    model: Mixture, cells: PooledReports, values: Mapping[str, float], axis: Axis, edges: Floats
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
    model: Mixture, cells: PooledReports, priors: Mapping[str, Prior], level: float, seed: int
) -> tuple[Posterior, dict[str, Estimate], dict[str, Any]]:
    """The posterior, an estimate of each parameter, and the diagnostics."""
    posterior, effect = fit_posterior(model, cells, priors, seed)
    estimates = {
        name: Estimate.from_draws(draws, level, posterior.weights)
        for name, draws in posterior.draws.items()
    }
    return posterior, estimates, {**posterior.diagnostics._asdict(), "design_effect": effect}
