"""Forecasts from a calibration, for any number of findings."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.special import betainc

from replicast.core.estimates import Estimates
from replicast.numerics.arrays import Bools, Floats, Ints, blocks
from replicast.numerics.chebyshev import evaluate_smooth
from replicast.numerics.normal_mixture import NormalMixture
from replicast.numerics.weighted import normalise
from replicast.replication.models.belief import Belief
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.model import Studies
from replicast.replication.models.outcomes import Outcome

_NODES_A_BOUND = 32
# Smaller than the Monte Carlo error of an interval's limits.
_TOLERANCE = 0.004
_NODES_PER_UNIT = (10, 10, 1.5, 2)
_EXACT, _BETWEEN, _ABOVE = range(3)


class Predictors(NamedTuple):
    """Findings to forecast. A z that is known has `z_low == z_high`."""

    z_low: Floats
    z_high: Floats
    se: Floats
    se_r: Floats
    field: Ints
    secondary_data: Bools


class Predictions(NamedTuple):
    real: Estimates
    replicates: Estimates
    replicates_exact: Estimates
    right_sign: Estimates
    effect: Estimates
    """What the repeat will measure, as Fisher z in the finding's direction, with the range that
    it will fall in."""


def predict(
    calibration: Calibration, predictors: Predictors, outcome: Outcome, level: float
) -> Predictions:
    """Findings of one kind, field and sort of data lie on one smooth surface, which a large
    table interpolates."""
    low, high, se, se_r, field, secondary = predictors
    kind = np.select([high == low, np.isfinite(high)], [_EXACT, _BETWEEN], _ABOVE)
    width = np.where(kind == _BETWEEN, high - low, 0)
    points = np.array([np.log1p(low), np.log1p(width), np.log(se), np.log(se_r / se)])
    answers = np.empty((3 * len(Predictions._fields), len(low)))
    surfaces = (field * 3 + kind) * 2 + secondary
    for surface in np.unique(surfaces):
        rows = np.flatnonzero(surfaces == surface)
        alike = (int(kind[rows[0]]), int(field[rows[0]]), bool(secondary[rows[0]]))
        exactly = partial(_answers, calibration, outcome, level, *alike)
        answers[:, rows] = evaluate_smooth(exactly, points[:, rows], _NODES_PER_UNIT, _TOLERANCE)
    chances = answers[:-3].clip(0, 1).reshape(-1, 3, len(low))
    effect = np.sinh(answers[-3:]) * _yardstick(low, se, se_r)
    return Predictions(*(Estimates(*three) for three in (*chances, effect)))


def _yardstick(z: Floats, se: Floats, se_r: Floats) -> Floats:
    """Puts effects on the scale of probabilities, so that one tolerance serves both."""
    return (1 + z) * se + se_r


def _answers(
    calibration: Calibration,
    outcome: Outcome,
    level: float,
    kind: int,
    field: int,
    secondary: bool,
    points: Floats,
) -> Floats:
    low, se, se_r = np.expm1(points[0]), np.exp(points[2]), np.exp(points[2] + points[3])
    z, log_widths = _nodes(kind, low, np.expm1(points[1]), se)
    draws, nodes = calibration.prepared, z.shape[1]
    summary = _summary_weights(draws["band_weights"].shape[1], level)
    chances, components = [], []
    for rows in blocks(len(z), nodes * draws["band_weights"].shape[1]):
        each_se, each_se_r = (np.repeat(values[rows], nodes)[:, None] for values in (se, se_r))
        estimates = z[rows].reshape(-1, 1) * each_se
        studies = Studies(estimates, each_se, np.array([field]), np.array([secondary]))
        belief = calibration.model.belief(draws, studies)
        each = np.array(
            [
                belief.chances[0],
                outcome.chance(belief, studies, each_se_r),
                outcome.chance(belief.exact(), studies, each_se_r),
                belief.right_sign(),
            ]
        )
        weights = np.ones((1, 1))
        if nodes > 1:
            # Within a bound, each z counts as often as the model expects to see it.
            log_mass = belief.log_density().reshape(-1, nodes, each.shape[2]).mT
            weights = normalise(log_mass + log_widths[rows, None]).mT.reshape(each.shape[1:])
            each = (each * weights).reshape(4, -1, nodes, each.shape[2]).sum(axis=2)
        chances.append((summary @ np.sort(each).mT).reshape(12, -1))
        components.append(np.stack(list(_normal_parts(belief, weights)), axis=2))
    shares, means, variances = np.concatenate(components, axis=1).reshape(3, len(z), -1)
    repeat = NormalMixture(shares, means, np.sqrt(variances)).plus_noise(se_r[:, None])
    effect = np.array([repeat.mean, *repeat.interval(level)]) / _yardstick(low, se, se_r)
    return np.vstack([np.hstack(chances), np.arcsinh(effect)])


def _summary_weights(count: int, level: float) -> Floats:
    """Turn sorted draws into their mean and Harrell-Davis limits.

    Unlike a single order statistic, those limits change smoothly from finding to finding.
    """
    tails = np.array([[1 - level], [1 + level]]) / 2
    below = betainc(tails * (count + 1), (1 - tails) * (count + 1), np.linspace(0, 1, count + 1))
    return np.vstack([np.full(count, 1 / count), np.diff(below)])


def _nodes(kind: int, low: Floats, width: Floats, se: Floats) -> tuple[Floats, Floats]:
    """The z to average over, as (findings, nodes), and the log of the width that each covers.

    Nodes crowd just above a bound, where nulls are, and thin out towards the largest effects.
    """
    if kind == _EXACT:
        return low[:, None], np.zeros((len(low), 1))
    places, weights = leggauss(_NODES_A_BOUND)
    reach = np.log1p(4 * (width if kind == _BETWEEN else 40 + 10 / se))
    stretched = reach[:, None] * (places + 1) / 2
    return low[:, None] + np.expm1(stretched) / 4, stretched + np.log(weights)


def _normal_parts(belief: Belief, weights: Floats) -> Iterator[Floats]:
    """Each explanation's share, mean and variance of the repeat's true effect, over all draws."""
    for chance, way in zip(belief.chances, belief.explanations, strict=True):
        mass = chance * weights
        share = mass.mean(axis=1) + 1e-300
        mean = (mass * way.mean).mean(axis=1) / share
        square = (mass * (way.mean * way.mean + way.variance)).mean(axis=1) / share
        yield np.array([share, mean, np.maximum(square - mean * mean, 0)])
