"""Does the printed p agree with the statistic or the interval beside it?

Each side is a range of |z|. They agree when some unrounded pair of values would.
"""

from typing import NamedTuple

import numpy as np

from replicast.core.findings import Reading
from replicast.documents.statistics.readings import Fields, read_p
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Floats, Labels

ALPHA = 0.05
# An interval and its p often come from different methods (Wald, t, score, exact, log-rank).
_METHOD_FACTOR = 1.25
_METHOD_MARGIN = 0.2
_FLOAT_NOISE = 1e-9


class Verdict(NamedTuple):
    """1, 0, or NaN where there is nothing to compare."""

    consistent: Floats
    decision_error: Floats


def overlap(one: Reading, other: Reading) -> Bools:
    return (one.low <= other.high + _FLOAT_NOISE) & (other.low <= one.high + _FLOAT_NOISE)


def allowing_for_method(reading: Reading) -> Reading:
    low = np.maximum(reading.low / _METHOD_FACTOR - _METHOD_MARGIN, 0)
    return Reading(reading.z, low, reading.high * _METHOD_FACTOR + _METHOD_MARGIN)


def check(
    reported: Reading, computed: Reading, allowed: Reading, one_tailed: Bools, checkable: Bools
) -> Verdict:
    """Compare `reported` with `allowed`, the range around `computed` that counts as agreement.

    A decision error is a disagreement that puts the two on opposite sides of .05, however the
    statistic was rounded. `p = .05` counts as a claim of significance.
    """
    checkable = checkable & ~np.isnan(reported.low + computed.low)
    consistent = overlap(reported, allowed)
    critical = np.where(one_tailed, tails.critical_z(2 * ALPHA), tails.critical_z(ALPHA))
    claimed = np.where(np.isnan(reported.z), reported.low, reported.z) >= critical - _FLOAT_NOISE
    denied = np.where(np.isnan(reported.z), reported.high <= critical + _FLOAT_NOISE, ~claimed)
    flips = (claimed & (computed.high < critical)) | (denied & (computed.low > critical))
    return Verdict(
        np.where(checkable, consistent, np.nan), np.where(checkable, flips & ~consistent, np.nan)
    )


def explain(verdict: Verdict, p: Fields, by_test: Reading, one_tailed: Bools) -> Labels:
    """The harmless habit, if any, under which an inconsistent p would agree with its statistic."""
    habits = np.full(len(one_tailed), "", dtype=object)
    rows = verdict.consistent == 0
    if not rows.any():
        return habits
    halved = read_p(p, np.ones_like(one_tailed))
    habits[rows & ~one_tailed & overlap(halved, by_test)] = "agrees if p is one-tailed"
    with np.errstate(invalid="ignore"):
        log_p_before_cut = np.logaddexp(p["log_p"], -tails.LOG_2 - p["decimals"] * np.log(10))
    uncut = read_p({**p, "log_p": log_p_before_cut}, one_tailed)
    is_cut = rows & (p["relation"] == "=") & overlap(uncut, by_test)
    habits[is_cut] = "agrees if p was cut off, not rounded"
    return habits
