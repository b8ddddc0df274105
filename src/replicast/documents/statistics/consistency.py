"""Does the printed p agree with the statistic or the interval beside it?

Each side is a range of |z|. They agree when some unrounded pair of values would. A mismatch
accuses an author, so it stands only if no method that the document declares accounts for it.
"""

from collections.abc import Sequence

import numpy as np

from replicast.core.findings import Reading
from replicast.documents.statistics.declared import ONE_SIDED, Gap, explanation, is_own_test
from replicast.documents.statistics.readings import (
    CORRELATIONS,
    Fields,
    choose,
    read_p,
    read_statistic,
)
from replicast.documents.statistics.records import Found
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Column, Floats, Labels

ALPHA = 0.05
# An interval and its p often come from different methods (Wald, t, score, exact, log-rank).
_METHOD_FACTOR = 1.25
_METHOD_MARGIN = 0.2
_SMALLEST_IN_R = 2.2e-16
_FAR_OUT = 3.3
_FLOAT_NOISE = 1e-9


def overlap(one: Reading, other: Reading) -> Bools:
    return (one.low <= other.high + _FLOAT_NOISE) & (other.low <= one.high + _FLOAT_NOISE)


def check(
    found: Sequence[Found],
    p: Fields,
    statistic: Fields,
    reported: Reading,
    computed: Reading,
    has_test: Bools,
    same_test: Bools,
    one_tailed: Bools,
) -> dict[str, Column]:
    """The verdicts are 1, 0, or NaN where there is nothing to compare.

    `same_test` is false where a label beside the p says that it need not agree.
    """
    comparable = ~np.isnan(reported.low + computed.low)
    agree = overlap(reported, choose(has_test, computed, _allowing_for_method(computed)))
    columns: dict[str, Column] = {
        "consistent": np.where(comparable & same_test, 1.0, np.nan),
        "decision_error": np.where(comparable & same_test, 0.0, np.nan),
        "explained_by": np.full(len(found), "", dtype=object),
        "discrepancy": np.full(len(found), "", dtype=object),
    }
    if (rows := np.flatnonzero(comparable & ~agree)).size:
        verdicts = _judge(
            [found[row] for row in rows.tolist()],
            {name: column[rows] for name, column in p.items()},
            {name: column[rows] for name, column in statistic.items()},
            Reading(*np.array(reported)[:, rows]),
            Reading(*np.array(computed)[:, rows]),
            has_test[rows],
            one_tailed[rows],
        )
        for column, values in zip(columns.values(), verdicts, strict=True):
            column[rows] = values
    return columns


def _judge(
    found: Sequence[Found],
    p: Fields,
    statistic: Fields,
    reported: Reading,
    computed: Reading,
    has_test: Bools,
    one_tailed: Bools,
) -> tuple[Floats, Floats, Labels, Labels]:
    """The columns of `check`, for findings whose p disagrees on its face."""
    computed = choose(has_test, _allowing_for_df(statistic), computed)
    is_floor = np.isclose(p["p"], _SMALLEST_IN_R, rtol=0.1, atol=0) & (reported.high < computed.low)
    agree = overlap(reported, computed) | is_floor
    flips = _changes_significance(reported, computed, one_tailed)
    is_larger = reported.high < computed.low
    halved = overlap(read_p(p, np.ones_like(one_tailed)), computed) & ~one_tailed
    halved &= ~(np.isin(statistic["test"], ("F", "chi2", "Q", "H")) & (statistic["df1"] > 1))
    gaps = zip(
        has_test,
        flips,
        halved,
        np.exp(
            np.minimum(tails.log_p_from_z(reported.high) - tails.log_p_from_z(computed.low), 99)
        ),
        overlap(reported, _allowing_for_method(computed)),
        is_larger & (reported.high >= _without_sphericity(statistic).low),
        strict=True,
    )
    methods = np.array([*map(explanation, found, map(Gap._make, gaps))], dtype=object)
    # A test that is called one-sided may print its two-sided p, or that of the other tail.
    methods[one_tailed & _fits_either_tail(p, computed)] = ONE_SIDED
    methods[agree] = ""
    # A p that claims no more than its interval does is most often that of another test.
    overstates = flips | (~is_larger & _claims(reported, one_tailed))
    # Far out in the tail, methods differ by powers of ten.
    overstates &= flips | (computed.z < _FAR_OUT)
    is_own = (has_test | overstates) & np.array([*map(is_own_test, found, has_test)])
    consistent = np.select(
        [agree | (methods == ONE_SIDED), (methods == "") & is_own], [1, 0], np.nan
    )
    habits = _habits(p, computed, halved & has_test, one_tailed)
    habits[~has_test] = ""
    habits[~is_own] = "p may be that of another test"
    habits[agree | (methods != "")] = ""
    return consistent, (1 - consistent) * flips, methods, habits


def _fits_either_tail(p: Fields, computed: Reading) -> Bools:
    with np.errstate(divide="ignore", invalid="ignore"):
        other_tail = read_p({**p, "log_p": np.log1p(-p["p"])}, np.ones(len(p["p"]), dtype=bool))
    two_sided = read_p(p, np.zeros(len(p["p"]), dtype=bool))
    is_other = (p["relation"] == "=") & (p["p"] > 0.5) & overlap(other_tail, computed)
    fits: Bools = is_other | overlap(two_sided, computed)
    return fits


def _allowing_for_method(reading: Reading) -> Reading:
    low = np.maximum(reading.low / _METHOD_FACTOR - _METHOD_MARGIN, 0)
    return Reading(reading.z, low, reading.high * _METHOD_FACTOR + _METHOD_MARGIN)


def _allowing_for_df(statistic: Fields) -> Reading:
    """Corrected degrees of freedom, as in F(1.8, 86.7), are rounded too.

    Many write r(25) for 25 people, who give 23.
    """
    dfs = np.stack([statistic["df1"], statistic["df2"]])
    half_unit = np.select([dfs == dfs.round(), dfs == dfs.round(1)], [0, 0.05], 0.005)
    is_count = np.isin(statistic["test"], CORRELATIONS) & (dfs > 2)
    fewer, more = (
        read_statistic({**statistic, "df1": df1, "df2": df2})
        for df1, df2 in (dfs - half_unit - 2 * is_count, dfs + half_unit)
    )
    return Reading(fewer.z, np.minimum(fewer.low, more.low), np.maximum(fewer.high, more.high))


def _without_sphericity(statistic: Fields) -> Reading:
    """An F test under the most severe correction, which leaves it one degree of freedom."""
    df1 = np.where((statistic["test"] == "F") & (statistic["df1"] > 1), statistic["df1"], np.nan)
    return read_statistic({**statistic, "df1": df1 / df1, "df2": statistic["df2"] / df1})


def _critical(one_tailed: Bools) -> Floats:
    return np.where(one_tailed, tails.critical_z(2 * ALPHA), tails.critical_z(ALPHA))


def _claims(reported: Reading, one_tailed: Bools) -> Bools:
    """`p = .05` counts as a claim of significance."""
    least = np.where(np.isnan(reported.z), reported.low, reported.z)
    return least >= _critical(one_tailed) - _FLOAT_NOISE


def _changes_significance(reported: Reading, computed: Reading, one_tailed: Bools) -> Bools:
    """Whether the two lie on opposite sides of .05, however the statistic was rounded."""
    critical, claimed = _critical(one_tailed), _claims(reported, one_tailed)
    denied = np.where(np.isnan(reported.z), reported.high <= critical + _FLOAT_NOISE, ~claimed)
    return (claimed & (computed.high < critical)) | (denied & (computed.low > critical))


def _habits(p: Fields, computed: Reading, halved: Bools, one_tailed: Bools) -> Labels:
    """The harmless habit, if any, under which each p would agree with its statistic."""
    with np.errstate(invalid="ignore"):
        log_p_before_cut = np.logaddexp(p["log_p"], -tails.LOG_2 - p["decimals"] * np.log(10))
    uncut = read_p({**p, "log_p": log_p_before_cut}, one_tailed)
    is_exact = p["relation"] == "="
    is_floor = is_exact & np.isclose(p["p"], 10.0 ** -p["decimals"], atol=0)
    as_exact = read_p({**p, "relation": np.full(len(is_exact), "=", dtype=object)}, one_tailed)
    habits = {
        "agrees if < stands for =": (p["relation"] == "<") & overlap(as_exact, computed),
        "agrees if p was cut off, not rounded": is_exact & overlap(uncut, computed),
        "agrees if p is one-tailed": halved,
        "agrees if p is an upper bound": is_floor & (computed.low > tails.z_from_p(p["p"])),
    }
    return np.select(list(habits.values()), list(habits), "").astype(object)
