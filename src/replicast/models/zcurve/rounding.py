"""How coarsely a literature is printed, and which range of |z| that leaves to fit."""

from dataclasses import replace

import numpy as np

from replicast.findings import Findings
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Floats

SLACK = 1e-7
"""Two values of z that differ by less are the same edge."""
_TELLING_SHARE = 0.01
_SAMPLE = 100_000
_DOUBLE_DECIMALS = 16


def with_rounded_statistics(findings: Findings) -> Findings:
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


def with_full_zeros(findings: Findings) -> Findings:
    """A spreadsheet saves .000 as 0. Give such zeros the decimals of the other p-values."""
    p, decimals = findings.numbers("p"), findings.numbers("p_decimals")
    zero = (p == 0) & (decimals == 2) & findings.is_bound & (findings.labels("text") == "")
    if not zero.any():
        return findings
    usual = _fewest_decimals(decimals[(p > 0.01) & ~findings.is_bound])
    if usual == 2:
        return findings
    floor = 0.5 / 10**usual
    low = np.where(zero, tails.z_from_p(floor), findings.z_low)
    return replace(findings, z_low=low).note(
        f"A p of 0 was read as p < {floor:.1g}, from the decimals of the other p-values."
    )


def _fewest_decimals(decimals: Floats) -> int:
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


def choose_window(findings: Findings, alpha: float) -> float:
    """The |z| from which no rounded report leaves its significance in doubt.

    With two decimals that is p = .045: a `p = .05` may or may not be significant, and may or may
    not have been published, so the results just below .05 cannot be counted.
    """
    threshold = tails.critical_z(alpha)
    near = np.flatnonzero((findings.z >= threshold - SLACK) & (findings.z < threshold + 0.6))
    near = near[:: 1 + len(near) // _SAMPLE]
    widths = tails.p_from_z(findings.z_low[near]) - tails.p_from_z(findings.z_high[near])
    first = int(np.ceil(-np.log10(alpha) - SLACK))
    for decimals in (first, first + 1):
        if (widths > 0.7 * 10.0**-decimals).sum() > _TELLING_SHARE * len(near):
            return tails.whole_cell_z(alpha, decimals)
    return threshold
