"""What `p < .05` and `p < .01` stand for.

Some authors give the nearest of a ladder of ceilings, so that their `p < .05` is above .01. Others
give values down to a floor, so that their `p < .01` may be tiny. The reports do not say which.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal

import numpy as np

from replicast.core.rounding import SLACK
from replicast.literature.models.zcurve.cells import Bounds, Cells
from replicast.literature.models.zcurve.components import Components
from replicast.numerics.arrays import Floats
from replicast.numerics.tails import z_from_p

Treatment = Literal["habits", "open", "nearest"]
"""`habits`: as many bounds are on a ladder as the use of its other rungs bears out.
`open`: a bound says only what it says. `nearest`: every bound is the nearest ceiling."""

Beyond = Callable[[Floats], Floats]
"""The relative number of results above each z, from an earlier fit."""

RUNGS = z_from_p([0.05, 0.01, 0.001])
SAME_RUNG = 1e-3


def curve_of(components: Components, weights: Floats) -> Beyond:
    # A little is left between any two edges, so that every report stays possible.
    return lambda z: components.beyond(z) @ weights + 1e-12 / (1 + z)


def treatments(cells: Cells) -> tuple[Treatment, ...]:
    """The treatments that these reports leave open, the most plausible first."""
    rungs = _rungs(cells)
    if len(rungs) > 1 and _at_rung(cells.bounds, rungs[0]).any():
        return ("habits", "open", "nearest")
    return ("habits",)


def interpret(cells: Cells, treatment: Treatment, beyond: Beyond) -> tuple[Floats, Bounds]:
    """The cells' counts and the ranges that the bounds stand for, all inside the window."""
    left = cells.bounds.counts.copy()
    ranges = _climb_ladders(cells, left, treatment, beyond)
    closed = np.isfinite(cells.bounds.high)
    ranges += zip(cells.bounds.low[closed], cells.bounds.high[closed], left[closed], strict=True)
    counts = cells.counts.copy()
    left[closed] = 0
    ranges += _widen_floors(cells, left, counts[-1], beyond)
    low, high, weight = np.array(ranges).reshape(-1, 3).T
    inside = np.maximum(low, cells.edges[0])
    weight = weight * np.maximum(beyond(inside) - beyond(high), 0) / (beyond(low) - beyond(high))
    return counts, Bounds(inside[weight > 0], high[weight > 0], weight[weight > 0])


def ladder_shares(cells: Cells, beyond: Beyond) -> Floats:
    """The share of `p < .05`, and of `p < .01`, that the habits put above the next rung."""
    used = np.array([_at_rung(cells.bounds, rung) @ cells.bounds.counts for rung in RUNGS[:-1]])
    ranges = _climb_ladders(cells, cells.bounds.counts.copy(), "habits", beyond)
    taken = [sum(n for low, high, n in ranges if (low, high) == step) for step in pairwise(RUNGS)]
    shares: Floats = np.array(taken) / np.maximum(used, 1e-300)
    return shares


def _rungs(cells: Cells) -> Floats:
    """The rungs that are significant."""
    return RUNGS[np.searchsorted(RUNGS, cells.threshold - SAME_RUNG) :]


def _at_rung(bounds: Bounds, rung: float) -> Floats:
    return ((np.abs(bounds.low - rung) < SAME_RUNG) & np.isinf(bounds.high)).astype(np.float64)


def _climb_ladders(
    cells: Cells, left: Floats, treatment: Treatment, beyond: Beyond
) -> list[tuple[float, float, float]]:
    """Take from `left` the bounds that are the nearest ceiling, and give them their ranges."""
    ranges: list[tuple[float, float, float]] = []
    rungs = _rungs(cells)
    if treatment == "open":
        return ranges
    for length in range(len(rungs), 1, -1):
        steps = np.append(rungs[:length], np.inf)
        members = np.array([_at_rung(cells.bounds, rung) for rung in rungs[:length]])
        used, expected = members @ left, -np.diff(beyond(steps))
        taken = expected * (used / expected).min()
        if treatment == "nearest":
            taken[:-1] = used[:-1]
        left *= 1 - np.divide(taken, used, out=np.zeros(length), where=used > 0) @ members
        ranges += [(*step, count) for step, count in zip(pairwise(steps), taken, strict=True)]
    return ranges


def _round_first(cells: Cells, beyond: Beyond) -> bool:
    """Whether `p = .01` is so common that it must hold .007 too, and `p < .01` only hide 0.00."""
    second, upper, lower = -np.diff(beyond(z_from_p([0.025, 0.015, 0.01, 0.005])))
    return bool(
        cells.hundredths[0] * second > cells.hundredths[1] * np.sqrt(upper * (upper + lower))
    )


def _widen_floors(
    cells: Cells, left: Floats, counts: Floats, beyond: Beyond
) -> list[tuple[float, float, float]]:
    """Move each floor out to the edge of its cell, with its authors' values in that cell.

    An author who writes `p < .001` means something narrower by `p = .001` than one who does not.
    Both reports together mean p < .0015, whether the author rounded first or compared first.
    """
    ranges: list[tuple[float, float, float]] = []
    edges = np.append(cells.edges, np.inf)
    stricter = 0.0
    for index in np.flatnonzero(left > 1e-9)[::-1]:
        floor, count = cells.bounds.low[index], left[index]
        cell = int(np.searchsorted(edges, floor + SLACK)) - 1
        if cell < 0:
            continue
        if floor - edges[cell] > SLACK and cell < len(counts) - 1:
            start, at_floor, end = beyond(np.array([edges[cell], floor, edges[cell + 1]]))
            if abs(floor - RUNGS[1]) < SAME_RUNG and _round_first(cells, beyond):
                at_floor = end
            theirs = count * end / at_floor * (start - at_floor) / (start - end)
            moved = counts[cell] * theirs / (theirs + counts[cell + 1 :].sum() + stricter)
            counts[cell] -= moved
            count += moved
        stricter += count
        ranges.append((edges[cell], np.inf, count))
    return ranges
