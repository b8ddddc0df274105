"""Profile-likelihood limits of the rates, which are ratios of linear functions of the weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from replicast.literature.models.zcurve.problem import Counts, Problem
from replicast.numerics.arrays import Floats
from replicast.numerics.simplex import fit_weights
from replicast.numerics.tails import critical_z, p_from_z

_RUNGS = 16
_HIGHEST_PRICE = 1000
_STEPS_BETWEEN_PRICES = 5
_ROUNDS = 3
_TYPICAL_ROOT = np.array(2.0)
_SINGLE_POWER_DF = 2.5
_ERR_REACH, _STRICT_REACH, _OTHER_READINGS = 0.98, 1.2, 0.6
_REACH = {50: 0.8, 300: 0.9, 3000: 1.15, 30_000: 1.25}
"""For EDR, by the number of results."""
_UPWARD = {0.7: 0.82, 0.85: 1.25}
"""A further factor for EDR's upper limit, by ERR. Strong literatures lie closest to the edge."""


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
    likelihood: Floats, counts: Floats, best: Floats, slopes: Floats, usual: int
) -> list[Path]:
    """For each of `slopes`, a path on which `slope @ weights` falls.

    A price on it, rising from slight to overwhelming for the first `usual` components, gives
    points of the profile. The problems are convex, and all are solved in one batch.
    """
    total = counts.sum()
    slopes = slopes - slopes.min(axis=1, keepdims=True)
    slopes /= np.maximum(slopes[:, :usual].max(axis=1, keepdims=True), 1e-12)
    prices = np.geomspace(0.3 / total, _HIGHEST_PRICE, _RUNGS)
    cost = (1 + prices[:, None] * slopes[:, None, :]).reshape(-1, len(best))
    batch = np.broadcast_to(counts, (len(cost), len(counts)))
    solved = fit_weights(likelihood, batch, cost=cost, tolerance=max(1e-3 / total, 1e-8)).weights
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


class Region:
    """The weights that a likelihood-ratio test does not reject, under any treatment of bounds.

    Its ways are down and up for each of the components' rates in turn.
    """

    def __init__(self, problem: Problem, variance_ratios: list[float] | None = None) -> None:
        self.problem, self._rates = problem, list(problem.components.rates)
        self._paths = [self._trace(reading) for reading in problem.readings.values()]
        self.variance_ratios = variance_ratios or [
            problem.variance_ratio(path.at(_TYPICAL_ROOT), path.weights[0])
            for path in self._paths[0]
        ]

    def _trace(self, reading: Counts) -> list[Path]:
        components, best = self.problem.components, reading.maximum.weights
        top, bottom = np.repeat(np.swapaxes(list(components.rates.values()), 0, 1), 2, axis=1)
        way, aims = np.resize([1, -1], (len(top), 1)), best
        # Behind a strict filter a ratio is far from linear, so each round aims at the last limit.
        for _ in range(_ROUNDS if components.is_strict else 1):
            ratio = (aims * top).sum(axis=1) / (aims * bottom).sum(axis=1)
            slopes = way * (top - ratio[:, None] * bottom)
            paths = trace(
                reading.likelihood, reading.counts, best, slopes, len(components.means) + 1
            )
            aims = np.array([path.at(_TYPICAL_ROOT) for path in paths])
        return paths

    def limits(self, way: int, roots: Floats) -> Floats:
        """(candidates, roots, components): the furthest weights one way, at normal quantiles.

        A literature with a single power is a corner of the possible ones, where one degree of
        freedom is too few. It is tested with more.
        """
        scale = self.variance_ratios[way]
        reach, (main, *others) = roots * self._reach(way) * scale**0.5, self._paths
        # EDR's noise dwarfs what the reading of bounds does to it, so the two need not add in full.
        shorter = reach * (_OTHER_READINGS if way > 1 else 1)
        found = [main[way].at(reach), *(ways[way].at(shorter) for ways in others)]
        if way in (1, 3):
            places, deviances = self._singles
            accepted = (
                deviances <= scale * special.chdtri(_SINGLE_POWER_DF, p_from_z(roots))[:, None]
            )
            strongest = places[-1 - accepted[:, ::-1].argmax(axis=1), None]
            weights = np.maximum(1 - np.abs(strongest - np.arange(found[0].shape[1])), 0)
            found.append(np.where(accepted.any(axis=1, keepdims=True), weights, found[0]))
        return np.array(found)

    def _reach(self, way: int) -> float:
        """What multiplies the normal quantile, as set by simulation.

        A true mixture lies on the edge of the possible ones, where the deviance is not χ². It runs
        lower in small sets, which cannot tell components apart, and higher in large ones.
        """
        if self.problem.components.window == 0:
            return 1.0
        if self._rates[way // 2] == "err":
            return _ERR_REACH
        if self.problem.components.is_strict:
            return _STRICT_REACH
        results = self.problem.readings["habits"].counts.sum() / self.variance_ratios[way]
        reach = float(np.interp(np.log(results), np.log(list(_REACH)), list(_REACH.values())))
        err = self.problem.components.rate("err", self._paths[0][way].weights[0])
        return (
            reach * float(np.interp(err, list(_UPWARD), list(_UPWARD.values())))
            if way == 3
            else reach
        )

    def at_level(self, level: float) -> dict[str, Floats]:
        """For each rate, (sets, components): the weights at its two limits."""
        root = np.array([critical_z(1 - level)])
        return {
            name: np.vstack([self.limits(2 * place + up, root)[:, 0] for up in (0, 1)])
            for place, name in enumerate(self._rates)
        }

    @cached_property
    def _singles(self) -> tuple[Floats, Floats]:
        components = self.problem.components
        alone = np.eye(len(components.means), len(components.repeats))
        each = [
            components.single_powers(deviance(r.likelihood, r.counts, r.maximum.weights, alone))
            for r in self.problem.readings.values()
        ]
        return each[0][0], np.min([deviances for _, deviances in each], axis=0)
