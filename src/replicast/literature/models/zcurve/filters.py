"""What did these results have to pass? A filter shows as a gap or a step in |z|, and chasing
significance as a heap just past it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from replicast.core.findings import Findings
from replicast.core.rounding import SLACK
from replicast.literature.models.papers import Papers
from replicast.literature.models.zcurve.components import Components
from replicast.literature.models.zcurve.problem import Counts, Problem
from replicast.numerics.arrays import Bools, Floats
from replicast.numerics.tails import critical_z, z_from_p

_USUAL_LEVELS = (0.01, 0.005, 0.001)
_RARE_LEVELS = (1e-4, 1e-5, 1e-6, 5e-7, 5e-8, 1e-8, 5e-9)
_ROUND_LEVELS = [float(f"{m}e-{e}") for e in range(1, 13) for m in (5, 4, 3, 2.5, 2, 1)]
_NEIGHBOURHOOD = 0.35
_CLEAR, _POSSIBLE = 9.0, 4.0
"""The deviance from which a filter is reported, and from which the intervals allow for it."""
_MISFIT = 0.001
"""The deviance for each result that the habits of reporting cause in real literatures."""
_LOOSE_LEVELS = (0.45, 0.1)
_HEAP_WIDTH = 0.28
"""In z: from p = .05 to .025."""


class Filters(NamedTuple):
    """Levels of p stricter than α, the most evident first."""

    clear: tuple[float, ...] = ()
    possible: tuple[float, ...] = ()
    for_all: float | None = None
    """The strictest of the clear ones that every result passed."""

    @property
    def far(self) -> list[float]:
        """The clear ones beyond the usual levels, behind which nearly all tests are hidden."""
        return [level for level in self.clear if level < min(_USUAL_LEVELS)]


NO_FILTERS = Filters()


class Excess(NamedTuple):
    share: float
    """Of the fitted results, those that a heap just above the threshold accounts for."""
    p_value: float


def find_filters(
    findings: Findings,
    significant: Bools,
    papers: Papers,
    alpha: float,
    known: Filters = NO_FILTERS,
) -> tuple[Problem, Filters]:
    """The pooled significant results, and the stricter filters that they call for.

    A group inherits the filters `known` from the whole, which it may be too small to show.
    """
    z, low, weights = (part[significant] for part in (findings.z, findings.z_low, papers.weights))
    weakest = np.fmax(low, z).min() + SLACK
    passed = [_ROUND_LEVELS[i] for i in np.flatnonzero(z_from_p(_ROUND_LEVELS) < weakest)[-1:]]
    steps = [
        level for level in (*_USUAL_LEVELS, *_RARE_LEVELS) if _may_be_a_step(z, low, weights, level)
    ]
    levels = sorted(
        (level for level in {*steps, *passed, *known.clear} if level < alpha), reverse=True
    )
    far = [level for level in levels if level < min(_USUAL_LEVELS)]
    problem = Problem.of(findings, significant, papers, alpha, min([alpha, *far]))
    if not (problem.cells.fitted and levels):
        return problem, NO_FILTERS
    gains = _add_in_turn(problem, levels)
    clear = [level for level, gain in gains.items() if gain >= _CLEAR]
    clear += [known.for_all] if known.for_all and known.for_all not in clear else []
    possible = sorted({*known.clear, *gains.keys() & steps} - {*clear})
    for_all = min((level for level in clear if critical_z(level) < weakest), default=None)
    return problem, Filters(tuple(clear), tuple(possible), for_all)


def _may_be_a_step(z: Floats, low: Floats, weights: Floats, level: float) -> bool:
    if level > min(_USUAL_LEVELS):
        return True
    edge = critical_z(level)
    beyond = low > edge - SLACK
    # Where most write p < .001, the others' p = .001 and p = .0001 often stand for less.
    if np.isnan(z[beyond]).sum() >= beyond.sum() / 2:
        return False
    above = weights[beyond & (z < edge + _NEIGHBOURHOOD)].sum()
    below = weights[~beyond & (z > edge - _NEIGHBOURHOOD)].sum()
    return level in _USUAL_LEVELS or bool(above - below > 2 * np.sqrt(above + below))


def _add_in_turn(problem: Problem, levels: Sequence[float]) -> dict[float, float]:
    """Each filter that gains enough deviance, however the bounds are read, with that gain."""
    wide = problem.behind(1, *levels)
    families = np.repeat([1, *levels], len(wide.components.means) + 1)
    main, *others = wide.readings.values()

    def fit(reading: Counts, *filters: float) -> tuple[float, Floats]:
        used, weights = np.isin(families, [1, *filters]), np.zeros(len(families))
        best = reading.best_of(used)
        weights[used] = best.weights
        return float(best.log_likelihood), weights

    found: dict[float, float] = {}
    height, weights = fit(main)
    while fits := {level: fit(main, *found, level) for level in levels if level not in found}:
        best = max(fits, key=lambda level: fits[level][0])
        ratio = wide.variance_ratio(fits[best][1], weights)
        gain = 2 * (fits[best][0] - height)
        for reading in others if gain > _POSSIBLE * ratio else ():
            gain = min(gain, 2 * (fit(reading, *found, best)[0] - fit(reading, *found)[0]))
        gain = (gain - _MISFIT * main.counts.sum()) / ratio
        if gain < _POSSIBLE:
            break
        found[best], (height, weights) = gain, fits[best]
    return found


def sign_of_missing(whole: Problem) -> float:
    """The deviance against the curve running on through the non-significant results."""
    wide = whole.behind(1, *_LOOSE_LEVELS, whole.components.alpha)
    unfiltered = wide.components.floors == 0
    reading, weights = wide.readings["habits"], np.zeros(len(unfiltered))
    plain, filtered = reading.best_of(unfiltered), reading.best_of(np.ones_like(unfiltered))
    weights[unfiltered] = plain.weights
    gain = 2 * float(filtered.log_likelihood - plain.log_likelihood)
    return gain / wide.variance_ratio(filtered.weights, weights)


def excess_near_threshold(components: Components, reading: Counts, variance_ratio: float) -> Excess:
    """A likelihood-ratio test of one more component, spread evenly over the heap."""
    low, high = reading.ranges
    threshold = max(components.threshold, components.filters[0])
    start = max(threshold, components.window)
    end = max(threshold + _HEAP_WIDTH, start + _HEAP_WIDTH / 2)
    heap = np.maximum(np.minimum(high, end) - np.maximum(low, start), 0) / (end - start)
    wider = Counts(np.column_stack([reading.likelihood, heap]), reading.counts, reading.ranges)
    gain = float(wider.maximum.log_likelihood - reading.maximum.log_likelihood)
    # Halving p, as is usual for one weight at zero, fails where others are at zero too.
    p_value = float(special.chdtrc(1, max(2 * gain, 0) / variance_ratio))
    return Excess(round(float(wider.maximum.weights[-1]), 4), p_value)
