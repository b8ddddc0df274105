"""A batch of records as the columns of `Findings`."""

from collections.abc import Sequence

import numpy as np

from replicast.core.findings import NOT_A_DISCOVERY_CLAIM, Reading
from replicast.documents.statistics import readings
from replicast.documents.statistics.consistency import check, overlap
from replicast.documents.statistics.declared import ONE_SIDED
from replicast.documents.statistics.readings import Fields, choose, read_p, width
from replicast.documents.statistics.records import Estimate, Found, PValue, Statistic
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Column, Floats


def tabulate(found: Sequence[Found]) -> tuple[Reading, dict[str, Column]]:
    """The reading of each record, and its columns. Every batch has the same columns."""
    p = _fields([record.p for record in found], PValue())
    statistic = _fields([record.statistic for record in found], Statistic())
    following = np.array([record.n for record in found], dtype=float)
    statistic["n"] = np.where(np.isnan(statistic["n"]), following, statistic["n"])
    # The size of a study says too little of any one test to check it.
    has_own_n = ~np.isnan(statistic["n"])
    studies = [record.study for record in found]
    estimate = _fields([record.estimate for record in found], Estimate())
    flags = {name: np.zeros(len(found), bool) for name in ("one_tailed", *NOT_A_DISCOVERY_CLAIM)}
    for row, record in enumerate(found):
        for name in record.labels:
            flags[name][row] = True
    reading, checks = _read_and_check(found, p, statistic, estimate, flags)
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
        "n": np.where(has_own_n, statistic["n"], [study.n for study in studies]),
        "n_source": np.where(has_own_n, "", np.array([s.n_source for s in studies], dtype=object)),
        "study": np.array([study.name for study in studies], dtype=object),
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
    rows = np.flatnonzero(np.fromiter(map(bool, parts), bool, len(parts)))
    present = zip(absent, *filter(None, parts), strict=True)
    fields = {}
    for name, values in zip(absent._fields, present, strict=True):
        column = np.fromiter(values, object if values[0] == "" else float, len(values))
        fields[name] = np.repeat(column[:1], len(parts))
        fields[name][rows] = column[1:]
    return fields


def _read_and_check(
    found: Sequence[Found], p: Fields, statistic: Fields, estimate: Fields, flags: dict[str, Bools]
) -> tuple[Reading, dict[str, Column]]:
    one_tailed = flags["one_tailed"]
    by_p = read_p(p, one_tailed)
    by_test, by_estimate = readings.read_statistic(statistic), readings.read_estimate(estimate)
    has_test = ~np.isnan(by_test.low)
    computed = choose(has_test, by_test, by_estimate)
    # The p of a trend or an interaction tests something other than the estimate beside it.
    same_test = ~(flags["adjusted"] | flags["noninferiority"] | (flags["trend"] & ~has_test))
    checks = check(found, p, statistic, by_p, computed, has_test, same_test, one_tailed)
    if (halved := checks["explained_by"] == ONE_SIDED).any():
        one_tailed |= halved
        by_p = readings.read_p(p, one_tailed)

    agree = overlap(by_p, computed) & same_test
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
        **checks,
        "p_computed": tails.p_from_z(computed.z) / np.where(one_tailed, 2, 1),
    }


def _sign(statistic: Fields, estimate: Fields) -> Floats:
    signed = np.isin(statistic["test"], ("t", "z", "tau", *readings.CORRELATIONS))
    direction = np.where(signed, statistic["value"], readings.effect(estimate))
    return np.where(direction == 0, np.nan, np.sign(direction))
