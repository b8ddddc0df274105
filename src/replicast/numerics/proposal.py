"""The Student-t proposal of the posterior engine, and the search for the modes that seed it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from replicast.numerics.arrays import Floats

LogDensity = Callable[[Floats], Floats]
"""From (dimensions, points) to (points,)."""

FEW_PARAMETERS = 9
# Differences of log density.
_DEEP_VALLEY, _NEGLIGIBLE = 3, 6
_STARTS = 4
_APART = 1.0
_CLUSTERS = 16
_STEP = 1e-4


def _df(dimensions: int) -> int:
    """In many dimensions, heavy tails would put most draws at the wrong distance."""
    return max(8, dimensions // 2 * 2)


@dataclass(frozen=True)
class StudentT:
    centre: Floats
    root: Floats
    """The Cholesky factor of the scale matrix."""

    @classmethod
    def matching(cls, points: Floats, weights: Floats) -> Self:
        """Take the covariance as the scale, which leaves the proposal a little wide."""
        centre = points @ weights
        offsets = points - centre[:, None]
        covariance = (offsets * weights) @ offsets.T
        ridge = np.diag(1e-9 * np.diag(covariance) + 1e-18)
        return cls(centre, np.linalg.cholesky(covariance + ridge).astype(np.float64))

    def towards(self, points: Floats, weights: Floats) -> Self:
        """Move to the moments of weighted points, as far as their covariance is more than noise."""
        found, size = self.matching(points, weights), len(self.centre)
        relative = np.linalg.solve(self.root, found.root)
        change = np.square(relative @ relative.T - np.eye(size)).sum()
        share = max(0.0, 1 - size * size * (weights @ weights) / change)
        covariance = share * found.root @ found.root.T + (1 - share) * self.root @ self.root.T
        return type(self)(found.centre, np.linalg.cholesky(covariance).astype(np.float64))

    def place(self, standard: Floats) -> Floats:
        return self.centre[:, None] + self.root @ standard

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        normal = rng.standard_normal((len(self.centre), count))
        df = _df(len(self.centre))
        return self.place(normal * np.sqrt(df / rng.chisquare(df, count)))

    def squared_distance(self, points: Floats) -> Floats:
        standard = np.linalg.inv(self.root) @ (points - self.centre[:, None])
        distance: Floats = np.square(standard).sum(axis=0)
        return distance

    def log_density(self, points: Floats) -> Floats:
        df = _df(len(self.centre))
        half = (df + len(self.centre)) / 2
        constant = special.gammaln(half) - special.gammaln(df / 2)
        constant -= len(self.centre) / 2 * np.log(df * np.pi) + self.log_volume
        density: Floats = constant - half * np.log1p(self.squared_distance(points) / df)
        return density

    @property
    def log_volume(self) -> float:
        return float(np.log(np.diag(self.root)).sum())


@dataclass(frozen=True)
class TMixture:
    """Equally weighted Student-t components."""

    parts: Sequence[StudentT]

    @classmethod
    def covering(cls, points: Floats, rng: np.random.Generator) -> Self:
        """One component for all points and one for each k-means cluster of them.

        A sparse cluster counts as much as a dense one, which sends proposals into the tails.
        """
        size, count = points.shape
        whole = StudentT.matching(points, np.full(count, 1 / count))
        white = np.linalg.solve(whole.root, points).T
        centres = white[rng.choice(count, max(1, min(_CLUSTERS, count // (30 * size))))]
        for _ in range(10):
            nearest = (np.square(centres).sum(axis=1) - 2 * white @ centres.T).argmin(axis=1)
            members = [nearest == cluster for cluster in np.unique(nearest)]
            centres = np.array([white[rows].mean(axis=0) for rows in members])
        large = (rows / rows.sum() for rows in members if rows.sum() > 5 * size)
        return cls([whole, *(StudentT.matching(points, weights) for weights in large)])

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        counts = rng.multinomial(count, np.full(len(self.parts), 1 / len(self.parts)))
        points = np.hstack([part.draw(rng, n) for part, n in zip(self.parts, counts, strict=True)])
        return points[:, rng.permutation(count)]

    def log_density(self, points: Floats) -> Floats:
        total: Floats = np.logaddexp.reduce([part.log_density(points) for part in self.parts])
        return total - math.log(len(self.parts))


def sobol_t(dimensions: int, count: int, rng: np.random.Generator) -> Floats:
    """Scrambled Sobol points of a standard multivariate t, as (dimensions, count)."""
    from scipy.stats import qmc

    exponentials = _df(dimensions) // 2
    uniform = qmc.Sobol(dimensions + exponentials, rng=rng).random(count).T + 2.0**-31
    # A chi-square as a sum of exponentials: its quantile function is 50 times slower.
    chi_square = -2 * np.log(uniform[dimensions:].prod(axis=0))
    points: Floats = special.ndtri(uniform[:dimensions], order="C") * np.sqrt(
        2 * exponentials / chi_square
    )
    return points


def find_modes(
    log_density: LogDensity, starts: Floats, root: Floats | None = None
) -> list[StudentT]:
    """A proposal at each mode that holds real mass behind a deep valley, the heaviest first.

    `root` is that of a similar posterior's proposal, which shortens the search.
    """
    if starts.shape[1] > FEW_PARAMETERS:
        root = np.eye(starts.shape[1]) if root is None else root
        ends = sorted(
            (_approach(log_density, start, root) for start in starts), key=lambda end: end[0]
        )
        best = ends[0][1]
        starts = np.array([best, *(x for _, x in ends if np.abs(x - best).max() > _APART)])
    peaks, heights, curvatures = climb(log_density, starts)
    found = [
        StudentT(peak, np.linalg.cholesky(np.linalg.inv(curvature)).astype(np.float64))
        for peak, curvature in zip(peaks, curvatures, strict=True)
    ]
    masses = heights + [mode.log_volume for mode in found]
    modes: list[StudentT] = []
    for index in np.argsort(-masses):
        paths = (np.linspace(mode.centre, peaks[index], 9).T for mode in modes)
        is_apart = (log_density(path).min() < heights[index] - _DEEP_VALLEY for path in paths)
        if masses[index] >= masses.max() - _NEGLIGIBLE and all(is_apart):
            modes.append(found[index])
    return modes


def _approach(log_density: LogDensity, start: Floats, root: Floats) -> tuple[float, Floats]:
    """Most of the way to a mode by slopes alone, since curvatures cost far more."""
    from scipy.optimize import minimize

    stencil = _STEP / 100 * np.eye(len(start), len(start) + 1, k=1)

    def depth_and_slope(point: Floats) -> tuple[float, Floats]:
        depths = np.minimum(-log_density(start[:, None] + root @ (point[:, None] + stencil)), 1e100)
        return depths[0], (depths[1:] - depths[0]) / stencil[0, 1]

    options = {
        "maxcor": 40,
        "maxiter": 150,
        "ftol": 0.002 / (1 + abs(log_density(start[:, None])[0])),
    }
    end = minimize(depth_and_slope, 0 * start, jac=True, method="L-BFGS-B", options=options)  # type: ignore[call-overload]
    return end.fun, start + root @ end.x


def spread_starts(log_density: LogDensity, candidates: Floats) -> Floats:
    """The best candidate, then good ones far from those already taken, as (starts, dimensions)."""
    good = candidates[:, np.argsort(-log_density(candidates))[: candidates.shape[1] // 8]].T
    starts = good[:1]
    while len(starts) < (_STARTS if len(candidates) <= FEW_PARAMETERS else 2):
        gaps = np.square(good[:, None] - starts).sum(axis=2).min(axis=1)
        starts = np.vstack([starts, good[gaps.argmax()]])
    return starts


def climb(log_density: LogDensity, points: Floats) -> tuple[Floats, Floats, Floats]:
    """Newton's method from every start at once, on finite differences taken in one batch."""
    size = points.shape[1]
    eye, (rows, columns) = np.eye(size), np.triu_indices(size, 1)
    stencil = _STEP * np.vstack([np.zeros(size), eye, -eye, eye[rows] + eye[columns]])
    strides = 2.0 ** np.arange(1, -9, -1)
    points, heights = points.copy(), np.full(len(points), -np.inf)
    curvatures = np.tile(eye, (len(points), 1, 1))
    moving = np.arange(len(points))

    def evaluate(batch: Floats) -> Floats:
        values = log_density(np.ascontiguousarray(batch.reshape(-1, size).T))
        return np.maximum(values, -1e100).reshape(batch.shape[:2])

    for _ in range(50):
        values = evaluate(points[moving, None] + stencil)
        here, up, down, both = np.split(values, [1, 1 + size, 1 + 2 * size], axis=1)
        hessian = (up + down - 2 * here)[:, :, None] * eye
        hessian[:, columns, rows] = both - up[:, rows] - up[:, columns] + here
        bends, axes = np.linalg.eigh(-hessian / _STEP**2)
        # A saddle or a flat direction gets the curvature of a wide prior.
        bends = np.clip(np.abs(bends), 0.25, 1e12)
        curvatures[moving] = (axes * bends[:, None, :]) @ axes.mT
        steps = np.linalg.solve(curvatures[moving], ((up - down) / (2 * _STEP))[:, :, None])
        trials = points[moving, None] + strides[:, None] * steps.mT
        reached = evaluate(trials)
        gains = reached.max(axis=1) - here[:, 0]
        best = trials[np.arange(len(moving)), reached.argmax(axis=1)]
        points[moving[gains > 0]] = best[gains > 0]
        heights[moving] = here[:, 0] + np.maximum(gains, 0)
        # A start that has come within a standard deviation of a higher one is on the same hill.
        apart = points[moving, None] - points
        near = np.einsum("mpi,pij,mpj->mp", apart, curvatures, apart) < 1
        moving = moving[(gains > 0.01) & ~(near & (heights > heights[moving, None])).any(axis=1)]
        if not len(moving):
            break
    return points, heights, curvatures
