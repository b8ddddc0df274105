"""Evaluating a costly smooth function at many points, by way of a few."""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from replicast.numerics.arrays import Floats, blocks

_CHECKED_POINTS = 24


def interpolation(points: Floats, count: int) -> tuple[Floats, Floats]:
    """Up to `count` nodes, and the (points, nodes) matrix that takes values there to `points`."""
    distinct, codes = np.unique(points, return_inverse=True)
    if len(distinct) <= count:
        return distinct, np.eye(len(distinct))[codes]
    middle, half = (distinct[-1] + distinct[0]) / 2, (distinct[-1] - distinct[0]) / 2
    nodes = chebpts1(count)
    matrix = chebvander((points - middle) / half, count - 1) @ np.linalg.inv(
        chebvander(nodes, count - 1)
    )
    return middle + half * nodes, matrix


def evaluate_smooth(
    function: Callable[[Floats], Floats],
    points: Floats,
    nodes_per_unit: Sequence[float],
    tolerance: float,
) -> Floats:
    """`function`, from (coordinates, points) to (outputs, points), to within about `tolerance`.

    Few points are computed directly. Many are interpolated from a grid; where direct values at
    the extremes and some other points disagree with that, the region is halved.
    """
    count = points.shape[1]
    spans = np.ptp(points, axis=1) * nodes_per_unit
    wanted = [
        min(int(span) + 4, len(np.unique(axis))) for span, axis in zip(spans, points, strict=True)
    ]
    if count <= 2 * (np.prod(wanted) + _CHECKED_POINTS):
        return function(points)
    nodes, matrices = zip(*map(interpolation, points, wanted), strict=True)
    grid = np.array([axis.ravel() for axis in np.meshgrid(*nodes, indexing="ij")])
    table = function(grid)
    values = np.empty((len(table), count))
    for rows in blocks(count, grid.shape[1], 500_000):
        values[:, rows] = table @ reduce(_row_products, (matrix[rows] for matrix in matrices)).T
    spread = np.linspace(0, count - 1, _CHECKED_POINTS).astype(int)
    checked = np.concatenate([spread, points.argmin(axis=1), points.argmax(axis=1)])
    if np.abs(function(points[:, checked]) - values[:, checked]).max() > tolerance and spans.any():
        widest = points[spans.argmax()]
        is_lower = widest <= (widest.min() + widest.max()) / 2
        for half in (is_lower, ~is_lower):
            values[:, half] = evaluate_smooth(function, points[:, half], nodes_per_unit, tolerance)
    return values


def _row_products(left: Floats, right: Floats) -> Floats:
    return (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)
