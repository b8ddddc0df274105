"""A batch of records as the columns of `Findings`, with each p checked against its statistic.

Each side of the check is a range of |z|. They agree when some unrounded pair of values would.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from replicast.core.findings import NOT_A_DISCOVERY_CLAIM, Reading
from replicast.documents.statistics import readings
from replicast.documents.statistics.readings import Fields, choose, read_p, width
from replicast.documents.statistics.records import Estimate, Found, PValue, Statistic
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Column, Floats, Labels

ALPHA = 0.05
# An interval and its p often come from different methods (Wald, t, score, exact, log-rank).
_METHOD_FACTOR = 1.25
_METHOD_MARGIN = 0.2
_FLOAT_NOISE = 1e-9


class _Verdict(NamedTuple):
    """1, 0, or NaN where there is nothing to compare."""

    consistent: Floats
    decision_error: Floats


def tabulate(found: Sequence[Found]) -> tuple[Reading, dict[str, Column]]:
    """The reading of each record, and its columns. Every batch has the same columns."""
    p = _fields([record.p for record in found], PValue())
    statistic = _fields([record.statistic for record in found], Statistic())
    following = np.array([record.n for record in found], dtype=float)
    statistic["n"] = np.where(np.isnan(statistic["n"]), following, statistic["n"])
    estimate = _fields([record.estimate for record in found], Estimate())
    flags = {
        name: np.array([name in record.labels for record in found], dtype=bool)
        for name in ("one_tailed", *NOT_A_DISCOVERY_CLAIM)
    }
    reading, checks = _read_and_check(p, statistic, estimate, flags)
    return reading, {
        "p": p["p"],
        "p_relation": p["relation"],
        "p_decimals": p["decimals"],
        "test": statistic["test"],
        "statistic": statistic["value"],
        "statistic_relation": statistic["relation"],
        "df1": statistic["df1"],
        "df2": statistic["df2"],
        "estimate": estimate["value"],
        "estimate_scale": estimate["scale"],
        "se": estimate["se"],
        "ci_low": estimate["low"],
        "ci_high": estimate["high"],
        "ci_level": estimate["level"],
        "sign": _sign(statistic, estimate),
        "n": statistic["n"],
        **flags,
        **checks,
        "start": np.array([record.start for record in found], dtype=float),
        "end": np.array([record.end for record in found], dtype=float),
        "text": np.array([record.text for record in found], dtype=object),
        "sentence": np.array([record.sentence for record in found], dtype=object),
        "paper": np.array([record.paper for record in found], dtype=object),
    }


def _fields(
    parts: Sequence[tuple[object, ...] | None], absent: PValue | Statistic | Estimate
) -> dict[str, Column]:
    rows = [row for row, part in enumerate(parts) if part]
    present = zip(absent, *filter(None, parts), strict=True)
    fields = {}
    for name, (missing, *values) in zip(absent._fields, present, strict=True):
        fields[name] = np.full(len(parts), missing, dtype=object if missing == "" else float)
        fields[name][rows] = values
    return fields


def _read_and_check(
    p: Fields, statistic: Fields, estimate: Fields, flags: dict[str, Bools]
) -> tuple[Reading, dict[str, Column]]:
    one_tailed = flags["one_tailed"]
    by_p = read_p(p, one_tailed)
    by_test, by_estimate = readings.read_statistic(statistic), readings.read_estimate(estimate)
    has_test = ~np.isnan(by_test.low)
    computed = choose(has_test, by_test, by_estimate)
    allowed = choose(has_test, by_test, _allowing_for_method(by_estimate))
    # The p of a trend or an interaction tests something other than the estimate beside it.
    same_test = ~(flags["adjusted"] | flags["noninferiority"] | (flags["trend"] & ~has_test))
    verdict = _check(by_p, computed, allowed, one_tailed, same_test)

    agree = _overlap(by_p, computed) & same_test
    p_is_sharper = agree & (width(by_p) < width(computed) / np.where(has_test, 2, 1))
    # An interval only approximates its test, so it may sharpen a p but never overrule it.
    low, high = np.maximum(computed.low, by_p.low), np.minimum(computed.high, by_p.high)
    within_p = Reading(np.clip(computed.z, low, high), low, high)
    p_rules = ~has_test & ~np.isnan(by_p.low) & ~agree
    reading = choose(agree & ~has_test, within_p, computed)
    reading = choose(p_is_sharper | p_rules, by_p, reading)
    if (unread := np.isnan(reading.low)).any():
        reading = choose(unread, readings.read_t_as_z(statistic), reading)
    return reading, {
        **verdict._asdict(),
        "discrepancy": _explain(verdict, p, by_test, one_tailed),
        "p_computed": tails.p_from_z(computed.z) / np.where(one_tailed, 2, 1),
    }


def _sign(statistic: Fields, estimate: Fields) -> Floats:
    signed = np.isin(statistic["test"], ("t", "z", "tau", *readings.CORRELATIONS))
    direction = np.where(signed, statistic["value"], readings.effect(estimate))
    return np.where(direction == 0, np.nan, np.sign(direction))


def _overlap(one: Reading, other: Reading) -> Bools:
    return (one.low <= other.high + _FLOAT_NOISE) & (other.low <= one.high + _FLOAT_NOISE)


def _allowing_for_method(reading: Reading) -> Reading:
    low = np.maximum(reading.low / _METHOD_FACTOR - _METHOD_MARGIN, 0)
    return Reading(reading.z, low, reading.high * _METHOD_FACTOR + _METHOD_MARGIN)


def _check(
    reported: Reading, computed: Reading, allowed: Reading, one_tailed: Bools, checkable: Bools
) -> _Verdict:
    """Compare `reported` with `allowed`, the range around `computed` that counts as agreement.

    A decision error is a disagreement that puts the two on opposite sides of .05, however the
    statistic was rounded. `p = .05` counts as a claim of significance.
    """
    checkable = checkable & ~np.isnan(reported.low + computed.low)
    consistent = _overlap(reported, allowed)
    critical = np.where(one_tailed, tails.critical_z(2 * ALPHA), tails.critical_z(ALPHA))
    claimed = np.where(np.isnan(reported.z), reported.low, reported.z) >= critical - _FLOAT_NOISE
    denied = np.where(np.isnan(reported.z), reported.high <= critical + _FLOAT_NOISE, ~claimed)
    flips = (claimed & (computed.high < critical)) | (denied & (computed.low > critical))
    return _Verdict(
        np.where(checkable, consistent, np.nan), np.where(checkable, flips & ~consistent, np.nan)
    )


def _explain(verdict: _Verdict, p: Fields, by_test: Reading, one_tailed: Bools) -> Labels:
    """The harmless habit, if any, under which an inconsistent p would agree with its statistic."""
    habits = np.full(len(one_tailed), "", dtype=object)
    rows = verdict.consistent == 0
    if not rows.any():
        return habits
    halved = read_p(p, np.ones_like(one_tailed))
    habits[rows & ~one_tailed & _overlap(halved, by_test)] = "agrees if p is one-tailed"
    with np.errstate(invalid="ignore"):
        log_p_before_cut = np.logaddexp(p["log_p"], -tails.LOG_2 - p["decimals"] * np.log(10))
    uncut = read_p({**p, "log_p": log_p_before_cut}, one_tailed)
    is_cut = rows & (p["relation"] == "=") & _overlap(uncut, by_test)
    habits[is_cut] = "agrees if p was cut off, not rounded"
    return habits
