"""How coarsely results are printed: dropped zeros, significance, and the |z| left to fit."""

from dataclasses import replace

import numpy as np

from replicast.core.findings import Findings
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Floats

SLACK = 1e-7
"""Two values of z that differ by less are the same edge."""
_TELLING_SHARE = 0.01
_SAMPLE = 100_000
_DOUBLE_DECIMALS = 16
_EXACT_BEYOND = 6
_FEWEST_P_DECIMALS = 2
_FEWEST_TO_JUDGE = 20


def as_reported(findings: Findings) -> Findings:
    """The |z| that every model of a literature fits: rounded as printed, and by its own rule."""
    return _by_own_rule(_with_rounded_statistics(findings))


def _with_rounded_statistics(findings: Findings) -> Findings:
    """Give a column of z or t that is printed to two decimals or fewer its rounding."""
    exact = (findings.z_low == findings.z_high) & (findings.z > 0) & np.isfinite(findings.z)
    statistic = findings.numbers("statistic")
    printed = np.abs(np.where(np.isnan(statistic), findings.z, statistic))
    sample = printed[exact][:_SAMPLE]
    for decimals in (1, 2):
        if len(sample) and (np.round(sample, decimals) == sample).all():
            half = np.zeros(len(findings))
            half[exact] = 0.5 / 10**decimals * findings.z[exact] / printed[exact]
            return replace(findings, z_low=findings.z_low - half, z_high=findings.z_high + half)
    return findings


def p_decimals(p: Floats, printed: Floats, is_equality: Bools) -> Floats:
    """The decimals that each p was rounded to: as `printed`, or else the fewest that hold it.

    Spreadsheets drop trailing zeros, so 0.1 and 0 count as two decimals, and as three in a column
    of three where such short values are the one in ten that chance makes. Long values are exact.
    A zero has the coarsest rounding of the other values.
    """
    fewest = np.full(len(p), np.inf)
    for decimals in range(_EXACT_BEYOND, _FEWEST_P_DECIMALS - 1, -1):
        fewest[np.round(p, decimals) == p] = decimals
    if not (printed > fewest).any():
        judged = fewest[is_equality & (p > 0)]
        for decimals in range(_FEWEST_P_DECIMALS, _EXACT_BEYOND):
            short, count = (judged <= decimals).sum(), (judged <= decimals + 1).sum()
            if count >= _FEWEST_TO_JUDGE and short <= count / 10 + 0.6 * np.sqrt(count):
                fewest[fewest == decimals] += 1
    is_long = (printed > _EXACT_BEYOND) & (p > 0)
    decimals_of = np.where(is_long, np.inf, np.where(printed > fewest, printed, fewest))
    if (bare_zero := is_equality & (p == 0) & (decimals_of == _FEWEST_P_DECIMALS)).any():
        decimals_of[bare_zero] = _coarsest_in_use(decimals_of[is_equality & (p > 0.01)])
    return decimals_of


def _coarsest_in_use(decimals: Floats) -> int:
    """The coarsest rounding in use. By chance, a tenth of all values lose a last zero."""
    for places in range(2, _DOUBLE_DECIMALS):
        short, either = (np.count_nonzero(decimals <= most) for most in (places, places + 1))
        if short > 0.1 * either + 3 * np.sqrt(0.09 * either) or short == len(decimals):
            return places
    return _DOUBLE_DECIMALS


def last_trusted(findings: Findings, zero: Bools) -> float:
    """Where the cells must end, if the zeros of two kinds of rounding have become alike.

    Rounded values then go on past the zeros' bound, without any bound of their own.
    """
    zero = zero & findings.is_bound
    if zero.mean() < _TELLING_SHARE:
        return np.inf
    floor = float(findings.z_low[zero].min())
    past = findings.z_low > floor + SLACK
    rounded = (findings.z_low < findings.z_high)[past]
    alike = past.any() and rounded.mean() > 0.5 and not findings.is_bound[past].any()
    return floor if alike else np.inf


def _by_own_rule(findings: Findings) -> Findings:
    """Give each one-tailed result the |z| of its own p, so that one threshold serves all.

    The flag `z_of_one_tail` then marks them.
    """
    rows = findings.flags("one_tailed")
    if not rows.any():
        return findings
    reading = np.array([findings.z, findings.z_low, findings.z_high])
    log_p = tails.log_p_from_z(reading[:, rows]) - tails.LOG_2
    opposite = ((findings.numbers("p") > 0.5) & ~findings.is_bound)[rows]
    log_p[:, opposite] = np.log1p(-np.exp(log_p[[0, 2, 1]][:, opposite]))
    reading[:, rows] = tails.z_from_log_p(log_p)
    columns = {**findings.columns, "one_tailed": np.zeros_like(rows), "z_of_one_tail": rows}
    return replace(findings, z=reading[0], z_low=reading[1], z_high=reading[2], columns=columns)


def is_significant(findings: Findings, alpha: float) -> Bools:
    """As reported: `p = .05` counts, although it may have been .054, and so does a one-tailed p."""
    findings = _by_own_rule(findings)
    z, threshold = np.fmax(findings.z_low, findings.z), tails.critical_z(alpha)
    return (z >= threshold) | ((z >= threshold - SLACK) & (findings.z_low < findings.z_high))


def may_be_either(findings: Findings, alpha: float) -> Bools:
    """Reports such as `p = .05` and `p < .10`, whose range lies on both sides of the threshold."""
    findings, threshold = _by_own_rule(findings), tails.critical_z(alpha)
    return (findings.z_low < threshold - SLACK) & (findings.z_high > threshold + SLACK)


def splits_no_report(findings: Findings, z: float) -> bool:
    """Whether hardly any of the values around this |z| are rounded to a range that spans it."""
    near = np.abs(findings.z[:_SAMPLE] - z) < 0.3
    low, high = findings.z_low[:_SAMPLE][near], findings.z_high[:_SAMPLE][near]
    return bool(((low < z - 0.01) & (high > z + 0.01)).sum() <= _TELLING_SHARE * len(low))


def fitting_window(findings: Findings, alpha: float) -> float:
    """The |z| from which no rounded report leaves its significance in doubt.

    With two decimals that is p = .045: a `p = .05` may or may not be significant, and may or may
    not have been published, so the results just below .05 cannot be counted. That holds for every
    row, since authors choose their precision by the value.
    """
    threshold = tails.critical_z(alpha)
    near = np.flatnonzero((findings.z >= threshold - SLACK) & (findings.z < threshold + 0.6))
    near = near[:: 1 + len(near) // _SAMPLE]
    widths = tails.p_from_z(findings.z_low[near]) - tails.p_from_z(findings.z_high[near])
    first = int(np.ceil(-np.log10(alpha) - SLACK))
    for decimals in (first, first + 1):
        if (widths > 0.7 * 10.0**-decimals).sum() > _TELLING_SHARE * len(near):
            cells = np.floor(alpha * 10**decimals + 0.5 + SLACK) - 0.5
            return tails.critical_z(cells / 10**decimals)
    return threshold
