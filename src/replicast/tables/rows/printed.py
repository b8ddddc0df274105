"""Numbers as ranges, since they were rounded, and how far two such ranges lie apart."""

from typing import NamedTuple

import numpy as np

from replicast.core.findings import Reading
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Floats

FEWEST_CONFLICTS = 3
_POWERS = 10.0 ** np.arange(1, 9)
_FEWEST_DF = 2
_SOME_DF = np.geomspace(_FEWEST_DF, 1000, 40).round()
_ROWS_FOR_DF = 100
_TYPED_FLOORS = (0.001, 0.0001)
_EXCUSED = 0.1
"""What is left of a misfit that has an ordinary explanation."""


class Span(NamedTuple):
    low: Floats
    high: Floats


def half_unit(numbers: Floats) -> Floats:
    """Half of each number's last decimal place. A column's usual length restores dropped zeros."""
    scaled = numbers[:, None] * _POWERS
    is_longer = np.abs(scaled - np.rint(scaled)) > 1e-7 + 1e-13 * np.abs(scaled)
    decimals = 1 + is_longer.sum(axis=1)
    usual = np.sort(decimals[np.isfinite(numbers)])
    decimals = np.maximum(decimals, usual[3 * len(usual) // 4] if len(usual) else 0)
    return np.asarray(0.5 / 10.0**decimals)


def span(numbers: Floats) -> Span:
    """Of their sizes."""
    half = half_unit(numbers)
    return Span(np.maximum(np.abs(numbers) - half, 0), np.abs(numbers) + half)


def typical(numbers: Floats) -> float:
    """The median of those that are there, or NaN."""
    known = np.sort(numbers[~np.isnan(numbers)])
    return float(known[len(known) // 2]) if len(known) else np.nan


def gap(one: Span, other: Span) -> Floats:
    """Between two ranges of z, shrinking beyond 3, where any approximation shows."""
    apart = np.maximum(np.maximum(one.low - other.high, other.low - one.high), 0)
    return apart / np.maximum(np.minimum(one.high, other.high) / 3, 1)


def span_of_p(reading: Reading, p: Floats) -> Span:
    """People type .001 for anything smaller."""
    return Span(reading.low, np.where(np.isin(p, _TYPED_FLOORS), np.inf, reading.high))


def could_be_t(size: Span, p: Span) -> Bools:
    """Whether p is larger than this statistic's as a z, but is its p as a t with few df."""
    return (size.low > p.high + 0.002) & (tails.z_from_t(size.low, _FEWEST_DF) <= p.high)


def likeliest_df(size: Span, p: Span) -> float:
    """The df with which statistics that lack them come nearest to their p."""
    rows = np.flatnonzero((size.low > 1) & (p.low > 0) & (p.high < np.inf))[:_ROWS_FOR_DF]
    as_t = Span(*(tails.z_from_t(end[rows], _SOME_DF[:, None]) for end in size))
    misfit = gap(as_t, Span(p.low[rows], p.high[rows])).sum(axis=1)
    return typical(_SOME_DF[misfit <= misfit.min()]) if len(rows) else np.inf


def misfit_to_p(z: Span, p: Span, lacks_df: Bools | bool = False) -> Floats:
    """Small where one tail explains it, or df that the row does not print."""
    one_tail = Span(*(tails.z_from_log_p(tails.log_p_from_z(end) + tails.LOG_2) for end in p))
    is_excused = (gap(z, one_tail) < 0.02) | (lacks_df & could_be_t(z, p))
    return gap(z, p) * np.where(is_excused, _EXCUSED, 1)


def plainly_contradict(z: Span, p: Span) -> Bools:
    """With room for one tail, few degrees of freedom, and tests that differ in their details."""
    is_above = (z.low > 1.2 * p.high + 0.5) & (p.high < tails.critical_z(0.001))
    return (z.high < 0.8 * p.low - 0.6) | is_above


def is_mostly(conflicts: Bools, compared: Bools) -> bool:
    return bool(conflicts.sum() >= FEWEST_CONFLICTS and 2 * conflicts.sum() > compared.sum())
