"""Forecasts from a calibration, for any number of findings."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.special import betainc

from replicast.core.estimates import Estimates
from replicast.numerics.arrays import Bools, Floats, Ints, blocks
from replicast.numerics.chebyshev import evaluate_smooth
from replicast.numerics.normal_mixture import NormalMixture
from replicast.numerics.tails import critical_z, p_from_z, z_from_p
from replicast.numerics.weighted import normalise
from replicast.replication.models.belief import Belief, Repeat
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.model import Studies
from replicast.replication.models.outcomes import Outcome

_NODES_A_BOUND = 32
# Smaller than the Monte Carlo error of an interval's limits.
_TOLERANCE = 0.004
_NODES_PER_UNIT = (10, 10, 1.5, 2)
_EXACT, _BETWEEN, _ABOVE, _AS_USED = range(4)


class Predictors(NamedTuple):
    """Findings to forecast. A z that is known has `z_low == z_high`."""

    z_low: Floats
    z_high: Floats
    se: Floats
    se_r: Floats
    field: Ints
    secondary_data: Bools
    original_authors: Bools


class Predictions(NamedTuple):
    real: Estimates
    replicates: Estimates
    replicates_exact: Estimates
    right_sign: Estimates
    effect: Estimates
    """What the repeat will measure, as Fisher z in the finding's direction, with the range that
    it will fall in."""


class AfterRepeat(NamedTuple):
    real_before: Estimates
    real_after: Estimates
    below: Floats
    """The chance, beforehand, of a repeat's estimate no larger than the one found."""


class _Kind(NamedTuple):
    """What the findings on one smooth surface share."""

    reading: int
    bound_ratios: tuple[float, ...]
    field: int
    secondary_data: bool
    original_authors: bool


class _Block(NamedTuple):
    """Findings with each z that they may have. Arrays are (findings × nodes, draws)."""

    rows: slice
    studies: Studies
    belief: Belief
    weights: Floats
    """Of the nodes, as (findings, nodes, draws)."""

    def spread(self, values: Floats) -> Floats:
        return np.repeat(values[self.rows], self.weights.shape[1])[:, None]

    def average(self, values: Floats, weights: Floats | None = None) -> Floats:
        weights = self.weights if weights is None else weights
        averages: Floats = (values.reshape(*weights.shape[:2], -1) * weights).sum(axis=1)
        return averages


def predict(
    calibration: Calibration, predictors: Predictors, outcome: Outcome, level: float
) -> Predictions:
    """Findings of one kind lie on one smooth surface, which a large table interpolates."""
    points = _points(predictors)
    answers = np.empty((3 * len(Predictions._fields), points.shape[1]))
    for rows, kind in _kinds(calibration, predictors):
        exactly = partial(_answers, calibration, outcome, level, kind)
        some, places = points[:, rows], np.arange(len(rows))
        if kind.reading != _EXACT:
            # Bounds are slow, and many are the same.
            some, places = np.unique(some, axis=1, return_inverse=True)
        found = evaluate_smooth(exactly, some, _NODES_PER_UNIT, _TOLERANCE)
        answers[:, rows] = found[:, places.ravel()]
    chances = answers[:-3].clip(0, 1).reshape(-1, 3, points.shape[1])
    effect = np.sinh(answers[-3:]) * _yardstick(points)
    return Predictions(*(Estimates(*three) for three in (*chances, effect)))


def after_repeat(
    calibration: Calibration, predictors: Predictors, estimate_r: Floats, level: float
) -> AfterRepeat:
    """`estimate_r` is Fisher z in the original's direction."""
    points, summary = _points(predictors), _summary_weights(calibration.size, level)
    real, below = np.empty((2, 3, len(estimate_r))), np.empty(len(estimate_r))
    for rows, kind in _kinds(calibration, predictors):
        found, se_r = estimate_r[rows], predictors.se_r[rows]
        for block in _blocks(calibration, kind, points[:, rows]):
            belief, repeat = block.belief, Repeat(block.spread(found), block.spread(se_r))
            # The repeat also tells where within a bound the original lay.
            directed = belief.unreversed(repeat)
            fit = directed.log_density_with(repeat) - belief.log_density()
            fit = fit.reshape(*block.weights.shape[:2], -1)
            weights = normalise((fit + np.log(block.weights + 1e-300)).mT).mT
            before = block.average(belief.real)
            # So it tells about the parameters, a new project's effect above all.
            top = fit.max(axis=(1, 2), keepdims=True)
            evidence = (np.exp(fit - top) * block.weights).sum(axis=1)
            after = block.average(directed.real_given(repeat), weights)
            real[0][:, rows[block.rows]] = summary @ np.sort(before).T
            real[1][:, rows[block.rows]] = _weighted_summary(after, evidence, level)
            exceeds = block.average(belief.repeat_exceeds(repeat.estimate, repeat.se))
            below[rows[block.rows]] = 1 - exceeds.mean(axis=1)
    before, after = real.clip(0, 1)
    return AfterRepeat(Estimates(*before), Estimates(*after), below.clip(0, 1))


def repeat_effects(calibration: Calibration, predictors: Predictors) -> tuple[NormalMixture, Bools]:
    """The true effect that each finding's repeat will estimate, and which components are real."""
    points, found = _points(predictors), []
    for rows, kind in _kinds(calibration, predictors):
        for block in _blocks(calibration, kind, points[:, rows]):
            found.append((rows[block.rows], _normal_parts(block)))
    nodes = max(parts.shape[2] for _, parts in found)
    whole = np.zeros((3, points.shape[1], nodes, len(block.belief.explanations)))
    for rows, parts in found:
        whole[:, rows, : parts.shape[2]] = parts
    is_real = np.tile(np.arange(whole.shape[3]) < block.belief.reals, nodes)
    return _mixture(whole), is_real


def _points(predictors: Predictors) -> Floats:
    """Coordinates in which forecasts are smooth."""
    low, high, se, se_r = predictors[:4]
    width = np.where(np.isfinite(high), high - low, 0)
    return np.array([np.log1p(low), np.log1p(width), np.log(se), np.log(se_r / se)])


def _kinds(calibration: Calibration, predictors: Predictors) -> Iterator[tuple[Ints, _Kind]]:
    low, high, _, _, field, secondary, authors = predictors
    readings = np.select([high == low, np.isfinite(high)], [_EXACT, _BETWEEN], _ABOVE)
    usages = sorted(calibration.bound_ratios.items())
    for index, (least, _) in enumerate(usages):
        # The margin keeps a bound that is itself one of these on the strict side.
        is_looser = (readings >= _ABOVE) & (low < critical_z(least) - 1e-6)
        readings[is_looser] = _AS_USED + index
    surfaces = ((field * (_AS_USED + len(usages)) + readings) * 2 + secondary) * 2 + authors
    for surface in np.unique(surfaces):
        rows = np.flatnonzero(surfaces == surface)
        first, reading = rows[0], int(readings[rows[0]])
        ratios = usages[reading - _AS_USED][1] if reading >= _AS_USED else ()
        yield rows, _Kind(reading, ratios, field[first], secondary[first], authors[first])


def _blocks(calibration: Calibration, kind: _Kind, points: Floats) -> Iterator[_Block]:
    model, draws, se = calibration.model, calibration.prepared, np.exp(points[2])
    z, log_widths = _nodes(kind, np.expm1(points[0]), np.expm1(points[1]), se)
    field, nodes, count = np.array([kind.field]), z.shape[1], calibration.size
    flags = np.array([[kind.secondary_data], [kind.original_authors]])
    alike = (field, model.new_projects(field), *flags)
    for rows in blocks(len(z), nodes * count):
        each_se = np.repeat(se[rows], nodes)[:, None]
        studies = Studies(z[rows].reshape(-1, 1) * each_se, each_se, *alike)
        belief, weights = model.belief(draws, studies), np.full((*z[rows].shape, 1), 1 / nodes)
        if log_widths is not None:
            # Within a range, each z counts as often as the model expects to see it.
            log_mass = belief.log_density().reshape(-1, nodes, count).mT
            weights = normalise(log_mass + log_widths[rows, None]).mT
        yield _Block(rows, studies, belief, weights)


def _yardstick(points: Floats) -> Floats:
    """Puts effects on the scale of probabilities, so that one tolerance serves both."""
    yardstick: Floats = np.exp(points[2]) * (np.exp(points[0]) + np.exp(points[3]))
    return yardstick


def _answers(
    calibration: Calibration, outcome: Outcome, level: float, kind: _Kind, points: Floats
) -> Floats:
    summary, se_r = _summary_weights(calibration.size, level), np.exp(points[2] + points[3])
    chances, components = [], []
    for block in _blocks(calibration, kind, points):
        belief, each_se_r = block.belief, block.spread(se_r)
        each = (
            belief.real,
            outcome.chance(belief, block.studies, each_se_r),
            outcome.chance(belief.exact(), block.studies, each_se_r),
            belief.right_sign(),
        )
        chances.append((summary @ np.sort(list(map(block.average, each))).mT).reshape(12, -1))
        components.append(_normal_parts(block))
    repeat = _mixture(np.concatenate(components, axis=1)).plus_noise(se_r[:, None])
    effect = np.array([repeat.mean, *repeat.interval(level)]) / _yardstick(points)
    return np.vstack([np.hstack(chances), np.arcsinh(effect)])


def _weighted_summary(values: Floats, weights: Floats, level: float) -> Floats:
    """Each row's mean and limits."""
    order, weights = np.argsort(values), weights / weights.sum(axis=1, keepdims=True)
    below = np.cumsum(np.take_along_axis(weights, order, axis=1), axis=1)
    places = np.transpose(
        [(below[:, :-1] < tail).sum(axis=1) for tail in (0.5 - level / 2, 0.5 + level / 2)]
    )
    limits = np.take_along_axis(values, np.take_along_axis(order, places, axis=1), axis=1)
    return np.vstack([np.vecdot(values, weights), limits.T])


@lru_cache
def _summary_weights(count: int, level: float) -> Floats:
    """Turn sorted draws into their mean and Harrell-Davis limits.

    Unlike a single order statistic, those limits change smoothly from finding to finding.
    """
    tails = np.array([[1 - level], [1 + level]]) / 2
    below = betainc(tails * (count + 1), (1 - tails) * (count + 1), np.linspace(0, 1, count + 1))
    return np.vstack([np.full(count, 1 / count), np.diff(below)])


def _nodes(kind: _Kind, low: Floats, width: Floats, se: Floats) -> tuple[Floats, Floats | None]:
    """The z to average over, as (findings, nodes), and the log of the width that each covers.

    Without widths they count equally. With them, nodes crowd just above a bound, where nulls
    are, and thin out towards the largest effects.
    """
    if kind.reading == _EXACT:
        return low[:, None], None
    if kind.bound_ratios:
        return z_from_p(p_from_z(low)[:, None] / kind.bound_ratios), None
    places, weights = leggauss(_NODES_A_BOUND)
    reach = np.log1p(4 * (width if kind.reading == _BETWEEN else 40 + 10 / se))
    stretched = reach[:, None] * (places + 1) / 2
    return low[:, None] + np.expm1(stretched) / 4, stretched + np.log(weights)


def _normal_parts(block: _Block) -> Floats:
    """The share, mean and variance of the repeat's true effect over all draws, as (3, findings,
    nodes, explanations)."""
    belief, parts = block.belief, []
    for chance, way in zip(belief.chances, belief.explanations, strict=True):
        mass = chance * block.weights.reshape(len(chance), -1)
        share = mass.mean(axis=1) + 1e-300
        mean = (mass * way.mean).mean(axis=1) / share
        square = (mass * (way.mean * way.mean + way.variance)).mean(axis=1) / share
        parts.append([share, mean, np.maximum(square - mean * mean, 0)])
    return np.stack(parts, axis=2).reshape(3, *block.weights.shape[:2], -1)


def _mixture(parts: Floats) -> NormalMixture:
    shares, means, variances = parts.reshape(3, parts.shape[1], -1)
    return NormalMixture(shares, means, np.sqrt(variances))
