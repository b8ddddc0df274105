"""A table's estimates, with their precision from an se, a variance or an interval."""

from dataclasses import replace

import numpy as np

from replicast.errors import InputError
from replicast.numerics import tails
from replicast.numerics.arrays import Column, Floats
from replicast.tables.roles import simplify
from replicast.tables.table import Table

RATIOS = ("or", "rr", "hr", "irr", "oddsratio", "riskratio", "relativerisk", "hazardratio")
_ROWS_FOR_SCALE = 10_000
_IMPLAUSIBLE_Z = 8


def standard_errors(table: Table, suffix: str = "") -> Floats:
    """From `se`, else `variance`, else the interval; NaN where a row has none of them."""
    se = np.full(len(table), np.nan)
    roles = ("estimate" + suffix, "se" + suffix)
    if table.has(*roles) and table.is_in_percent(roles[0]) != table.is_in_percent(roles[1]):
        raise InputError(
            f"{table.source}: only one of the columns {table.header(roles[0])!r} and "
            f"{table.header(roles[1])!r} has percent signs. Write both in the same way."
        )
    for role, power in (("se" + suffix, 1), ("variance" + suffix, 0.5)):
        if table.has(role) and np.isnan(se).any():
            spread = np.where(np.isnan(se), table.numbers(role), np.nan)
            table.refuse(spread <= 0, role, "must be above zero. Correct it, or empty the cell.")
            se = np.where(np.isnan(se), spread**power, se)
    if table.has("ci_low" + suffix, "ci_high" + suffix) and np.isnan(se).any():
        low, high = table.numbers("ci_low" + suffix), table.numbers("ci_high" + suffix)
        table.refuse(np.isnan(se) & (high <= low), "ci_high" + suffix, "must exceed ci_low.")
        level = np.nan_to_num(table.numbers("ci_level" + suffix), nan=0.95)
        level = np.where(level > 1, level / 100, level)
        table.refuse((level <= 0) | (level >= 1), "ci_level" + suffix, "is no level. Write 0.95.")
        se = np.where(np.isnan(se), tails.se_from_interval(low, high, level), se)
    return se


def estimates_as_z(
    table: Table, suffix: str, columns: dict[str, Column], has_other: bool
) -> Floats:
    """Signed, and NaN where there is none. `has_other`: the table has another statistic too."""
    role, nothing = "estimate" + suffix, np.full(len(table), np.nan)
    has_se = table.has("se" + suffix) or table.has("variance" + suffix)
    has_interval = table.has("ci_low" + suffix, "ci_high" + suffix)
    is_ratio = simplify(table.header(role)) in RATIOS
    if not (has_se or has_interval or table.holds_numbers(role) or role in table.layout.column):
        return nothing  # Such as a column "effect" that names each effect.
    if is_ratio and not has_interval:
        if has_se and not has_other:
            raise ratio_without_interval(table)
        return nothing
    estimate, se = table.numbers(role), standard_errors(table, suffix)
    columns |= {"estimate": estimate, "se": se}
    if not has_interval:
        return estimate / se
    if has_se:
        is_ratio = is_ratio or _se_is_of_logs(table.head(_ROWS_FOR_SCALE), suffix)
    else:
        is_ratio = is_ratio or intervals_are_ratios(
            estimate, *interval_limits(table, estimate, suffix)
        )
    if is_ratio:
        table.note("The estimates and their intervals were read as ratios, whose null is 1.")
        log_ratio, log_se = log_ratios(table, estimate, suffix)
        return log_ratio / log_se
    if not has_se:
        _refuse_possible_ratios(table, role, estimate, se)
    return estimate / se


def _se_is_of_logs(table: Table, suffix: str) -> bool:
    """Regression output prints an odds ratio and its interval beside the se of its log."""
    try:
        estimate, se = table.numbers("estimate" + suffix), standard_errors(table, suffix)
        low, high = interval_limits(table, estimate, suffix)
        if not intervals_are_ratios(estimate, low, high):
            return False
        of_log = log_ratios(table, estimate, suffix)[1]
    except InputError:
        return False
    return bool(np.nansum(np.abs(se - of_log)) < np.nansum(np.abs(se - of_log * estimate)))


def _refuse_possible_ratios(table: Table, role: str, estimate: Floats, se: Floats) -> None:
    """A narrow interval near 1 is symmetric on both scales, and its z is huge on the wrong one."""
    near_one = (estimate > 0.5) & (estimate < 2) & (estimate / se > _IMPLAUSIBLE_Z)
    if (near_one | np.isnan(estimate + se)).all():
        remedy = "Name the column OR, RR or HR if it is, and add a column se if it is not."
        table.refuse(near_one, role, f"could be a ratio. {remedy}")


def log_ratios(table: Table, ratio: Floats, suffix: str = "") -> tuple[Floats, Floats]:
    """With their se. A column `se` may be a ratio's own or its log's, so the interval gives it."""
    low, high = interval_limits(table, ratio, suffix)
    for role, values in (("ci_low" + suffix, low), ("estimate" + suffix, ratio)):
        table.refuse(values <= 0, role, "cannot belong to a ratio. It must be above zero.")
    spreads = ("se" + suffix, "variance" + suffix)
    places = {role: at for role, at in table.places.items() if role not in spreads}
    se = standard_errors(replace(table, places=places), suffix)
    return np.log(ratio), se * np.log(high / low) / (high - low)


def ratio_without_interval(table: Table) -> InputError:
    return InputError(
        f"{table.source}: {table.header('estimate')!r} is a ratio, and its standard error could be "
        "the log's or its own. Give ci_low and ci_high, or the log as estimate with the log's se."
    )


def interval_limits(table: Table, estimate: Floats, suffix: str = "") -> tuple[Floats, Floats]:
    low, high = table.numbers("ci_low" + suffix), table.numbers("ci_high" + suffix)
    outside = (estimate < low) | (estimate > high)
    table.refuse(outside, "estimate" + suffix, "lies outside its own interval. Correct the row.")
    return low, high


def intervals_are_ratios(estimate: Floats, low: Floats, high: Floats) -> bool:
    """An interval that is symmetric in logs belongs to a ratio, whose null is 1."""
    whole = ~np.isnan(estimate + low + high) & (high > low)
    estimate, low, high = estimate[whole], low[whole], high[whole]
    if not (whole.any() and (low > 0).all()):
        return False
    from_mean = np.abs(estimate - (low + high) / 2) / (high - low)
    from_geometric_mean = np.abs(estimate - np.sqrt(low * high)) / (high - low)
    return bool(from_geometric_mean.sum() < from_mean.sum() / 2)
