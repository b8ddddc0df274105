"""A row's estimate and its precision, read in a given way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from replicast.errors import InputError
from replicast.numerics.arrays import Bools, Floats
from replicast.spelling import spelled
from replicast.tables.rows.candidates import Candidate, Candidates
from replicast.tables.rows.printed import Span, gap, half_unit, misfit_to_p, typical
from replicast.tables.rows.statistics import Read, Statistics, z_of_t

Form = Literal["difference", "ratio-log-se", "ratio-own-se", "r"]
"""How an estimate and its se become a value that is normal, and zero without an effect."""

RATIOS: tuple[Form, ...] = ("ratio-log-se", "ratio-own-se")
SPREADS = ("se", "variance", "ci_low", "ci_high")


class Numbers(NamedTuple):
    """On the scale of the analysis."""

    value: Floats
    se: Floats


@dataclass(frozen=True)
class Effect:
    """A column of estimates, the columns of their precision, and one way to read them."""

    estimate: Candidate
    spreads: dict[str, Candidate]
    form: Form = "difference"
    scale: str = ""

    @property
    def is_ratio(self) -> bool:
        return self.form in RATIOS

    @property
    def has_interval(self) -> bool:
        return "ci_low" in self.spreads

    @property
    def has_se(self) -> bool:
        return "se" in self.spreads or "variance" in self.spreads

    @property
    def printed_scale(self) -> str:
        """As `Findings` names it; "" if the units are unknown."""
        if self.form != "difference":
            return "ratio" if self.is_ratio else "correlation"
        return "" if self.scale == "coefficient" else self.scale

    def transformed(self, printed: Floats) -> Floats:
        if self.form == "difference":
            return printed
        return np.log(printed) if self.is_ratio else np.arctanh(printed)

    def slope(self, printed: Floats) -> Floats | float:
        """Of `transformed`, which carries a rounding error or an se across."""
        if self.form == "difference":
            return 1.0
        return 1 / printed if self.is_ratio else 1 / (1 - printed * printed)


class Seen(NamedTuple):
    """An effect in the sample. Errors are those of rounding."""

    value: Floats
    se: Floats
    value_error: Floats
    se_error: Floats
    interval_misfit: Floats
    """How far the estimate is from the middle of its interval, in standard errors."""
    width: Floats
    """Of the interval, over the width that the printed se implies; 1 if within rounding."""
    df: Floats

    @property
    def lacks_df(self) -> Bools:
        return ~(self.df > 0)

    def z(self, *, loosely: bool = False) -> Span:
        """`loosely`: a skewed interval, as from an exact test, gives only a rough se."""
        low, high = self.size
        if loosely:
            doubt = 3 * np.minimum(np.nan_to_num(self.interval_misfit), 0.2)
            low, high = np.maximum(low - doubt, 0), high + doubt
        if self.lacks_df.all():
            return Span(low, high)
        return Span(*(np.where(self.lacks_df, end, z_of_t(end, self.df)) for end in (low, high)))

    @property
    def size(self) -> Span:
        """Of estimate over se."""
        least = np.maximum(np.abs(self.value) - self.value_error, 0) / (self.se + self.se_error)
        most = (np.abs(self.value) + self.value_error) / np.maximum(self.se - self.se_error, 0)
        return Span(least, most)


class Estimates:
    """Reads an effect: in the sample, to see how it fits its rows, or in the whole table."""

    def __init__(self, columns: Candidates, statistics: Statistics) -> None:
        self.columns, self.statistics = columns, statistics
        self._level = columns.one("ci_level")

    def read(self, effect: Effect) -> tuple[Numbers, Floats, Bools]:
        """For the whole table: its numbers, the estimates as printed, and where there are none."""
        columns, spreads = self.columns, effect.spreads
        printed = columns.numbers(effect.estimate, "estimate")
        se = nothing = columns.numbers(None)
        empty = np.zeros(len(printed), dtype=bool)
        for role, power in (("se", 1), ("variance", 0.5)):
            if role in spreads and np.isnan(se).any():
                self._check_percent(effect.estimate, spreads[role])
                spread = columns.numbers(spreads[role], role)
                spread = spread / _reach(spreads[role]) if spreads[role].says.is_margin else spread
                spread = spread if se is nothing else np.where(np.isnan(se), spread, np.nan)
                if (bad := spread <= 0).any():
                    empty |= (spread == 0) & _is_placeholder(printed, effect)
                    problem = "must be above zero. Correct it, or empty the cell."
                    columns.refuse(bad & ~empty, spreads[role], problem)
                se = spread**power if se is nothing else np.fmax(se, spread**power)
        if effect.form in ("ratio-own-se", "r"):
            se = se * effect.slope(printed)
        if effect.has_interval and (effect.form != "difference" or np.isnan(se).any()):
            low, high = (columns.numbers(spreads[role], role) for role in SPREADS[2:])
            empty |= (low == high) & _is_placeholder(printed, effect) & ~(se > 0)
            self._check_interval(effect, printed, low, high, np.isnan(se) & ~empty)
            from_limits = self._se_of_interval(effect, printed, low, high, columns.numbers)
            se = np.where(np.isnan(se), from_limits, se)
        if effect.is_ratio:
            problem = "cannot be a ratio, which is above zero. Correct it"
            logs = f", or give {spelled('scale', 'log-ratio')} for logs." * bool(
                (printed < 0).any()
            )
            columns.refuse((printed < 0) & ~empty, effect.estimate, problem + (logs or "."))
            empty |= printed == 0
        elif effect.form == "r":
            problem = "is no r, which lies between -1 and 1. Correct it."
            columns.refuse(np.abs(printed) >= 1, effect.estimate, problem)
        if empty.any():
            printed, se = np.where(empty, np.nan, printed), np.where(empty, np.nan, se)
        return Numbers(effect.transformed(printed), se), printed, empty

    def seen(self, effect: Effect) -> Seen:
        columns, spreads = self.columns, effect.spreads
        printed = columns.seen(effect.estimate)
        limits = [columns.seen(spreads[role]) for role in SPREADS[2:] if effect.has_interval]
        # An estimate and its limits are printed alike, whatever zeros each has lost.
        halves = half_unit(np.concatenate([printed, *limits])).reshape(-1, len(printed))
        value, error = effect.transformed(printed), halves[0] * effect.slope(printed)
        se = se_error = off_centre = width = columns.seen(None)
        for role, power in (("variance", 0.5), ("se", 1)):
            if role in spreads:
                spread = columns.seen(spreads[role])
                scale = 1 if effect.form == "ratio-log-se" else effect.slope(printed)
                own = np.where(spread > 0, spread, np.nan) ** power * scale / _reach(spreads[role])
                se = np.where(np.isnan(own), se, own)
                se_error = np.where(
                    np.isnan(own), se_error, own * power * half_unit(spread) / spread
                )
        if effect.has_interval:
            low, high = map(effect.transformed, limits)
            slack = (halves[1] * effect.slope(limits[0]) + halves[2] * effect.slope(limits[1])) / 2
            from_limits = self._se_of_interval(effect, printed, limits[0], limits[1], columns.seen)
            limits_error = 2 * slack * from_limits / (high - low)
            off_centre = (
                np.maximum(np.abs(value - (low + high) / 2) - error - slack, 0) / from_limits
            )
            is_within = (
                np.abs(from_limits - se) <= limits_error + se_error + se * error * effect.is_ratio
            )
            width = np.where(is_within, 1, from_limits / se)
            se_error = np.where(np.isnan(se), limits_error, se_error)
            se = np.where(np.isnan(se), from_limits, se)
        return Seen(value, se, error, se_error, off_centre, width, self.df(effect, columns.seen))

    def df(self, effect: Effect, read: Read) -> Floats:
        """Fisher's z is normal, whatever the df of the correlation's test."""
        return read(None) if effect.form == "r" else self.statistics.df_of_estimates(read)

    def misfit_to_tests(self, seen: Seen) -> Floats:
        """For each row, to its statistic and its p; NaN where it has neither."""
        z = seen.z()
        misfits = [misfit_to_p(z, self.statistics.seen_p, seen.lacks_df)]
        misfits += [gap(z, found.z_span()) for found in self.statistics.seen if found.kind != "r"]
        return _total(misfits)

    def misfit(self, effect: Effect) -> Floats:
        seen = self.seen(effect)
        # An interval from a t is wider than its se implies.
        of_width = np.abs(np.log(seen.width)) * np.where(
            (seen.width > 1) & (seen.width < 2.2), 1, 3
        )
        return _total([seen.interval_misfit, of_width, self.misfit_to_tests(seen)])

    def _se_of_interval(
        self, effect: Effect, printed: Floats, low: Floats, high: Floats, read: Read
    ) -> Floats:
        stated = effect.spreads["ci_low"].says.level, effect.spreads["ci_high"].says.level
        level: Floats | float = next((level for level in stated if level > 0), 0.95)
        if self._level:
            level = np.where(np.isnan(read(self._level)), level, read(self._level))
            level = np.where(level > 1, level / 100, level)
            if read == self.columns.numbers:
                self.columns.refuse(
                    (level <= 0) | (level >= 1), self._level, "is no level. Write 0.95."
                )
        reach, df = special.ndtri((1 + level) / 2), self.df(effect, read)
        if (df > 0).any():
            reach = np.where(df > 0, special.stdtrit(df, (1 + level) / 2), reach)
        value, lowest, highest = map(effect.transformed, (printed, low, high))
        half = (highest - lowest) / 2
        if effect.is_ratio:
            # A lower limit such as 0.01 or 0.00 has lost its digits.
            is_coarse = low < 20 * typical(half_unit(self.columns.seen(effect.spreads["ci_low"])))
            half = np.where(is_coarse & (printed > 5 * low), highest - value, half)
        return np.where(np.isfinite(half) & (half > 0), half / reach, np.nan)

    def _check_interval(
        self, effect: Effect, printed: Floats, low: Floats, high: Floats, wanted: Bools
    ) -> None:
        refuse, spreads = self.columns.refuse, effect.spreads
        is_reversed = wanted & (high <= low)
        refuse(is_reversed, spreads["ci_high"], "must exceed the lower limit. Correct the row.")
        outside = wanted & ~is_reversed & ((printed < low) | (printed > high))
        refuse(outside, effect.estimate, "lies outside its own interval. Correct the row.")
        if effect.is_ratio:
            below = wanted & (low < 0) & (printed > 0)
            refuse(below, spreads["ci_low"], "cannot be a ratio's limit, which is above zero.")

    def _check_percent(self, estimate: Candidate, spread: Candidate) -> None:
        columns = self.columns
        if (
            spread.says.role == "se"
            and len({columns.is_in_percent(c) for c in (estimate, spread)}) > 1
        ):
            raise InputError(
                f"{columns.table.source}: only one of the columns {columns.name(estimate)!r} and "
                f"{columns.name(spread)!r} has percent signs. Write both in the same way."
            )


def _reach(spread: Candidate) -> float:
    """How many standard errors the column holds."""
    level = np.nan_to_num(spread.says.level, nan=0.95)
    return float(special.ndtri((1 + level) / 2)) if spread.says.is_margin else 1.0


def _is_placeholder(printed: Floats, effect: Effect) -> Bools:
    """Programs print a reference level, or a study without events, as no effect with no error."""
    return np.isin(printed, (0, 1) if effect.is_ratio else 0)


def _total(misfits: Sequence[Floats]) -> Floats:
    return np.where(np.isnan(misfits).all(axis=0), np.nan, np.nansum(misfits, axis=0))
