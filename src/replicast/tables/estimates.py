"""A row's estimate and its precision, on the scale under which the whole row agrees."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from replicast.core.options import Scale
from replicast.errors import InputError
from replicast.numerics.arrays import Bools, Floats
from replicast.spelling import spelled
from replicast.tables.candidates import Candidate, Candidates
from replicast.tables.printed import Span, gap, half_unit, misfit_to_p, typical
from replicast.tables.statistics import Read, Statistics, z_of_t
from replicast.tables.table import Table
from replicast.tables.vocabulary import ESTIMATE_ROLES, simplify, stems

Form = Literal["difference", "ratio-log-se", "ratio-own-se", "r"]
"""How an estimate and its se become a value that is normal, and zero without an effect."""

_RATIOS: tuple[Form, ...] = ("ratio-log-se", "ratio-own-se")
_SPREADS = ("se", "variance", "ci_low", "ci_high")
_IMPLAUSIBLE_Z = 8
_FITS, _FITS_CLOSELY = 0.5, 0.1
_FEWEST_CONFLICTS = 3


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
        return self.form in _RATIOS

    @property
    def has_interval(self) -> bool:
        return "ci_low" in self.spreads

    @property
    def has_se(self) -> bool:
        return "se" in self.spreads or "variance" in self.spreads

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
    """Settles, on the sample, which column is the effect and on what scale."""

    def __init__(self, columns: Candidates, statistics: Statistics) -> None:
        self.columns, self.statistics = columns, statistics
        self._level = columns.one("ci_level")

    def choose(self, *, for_pooling: bool, presumed: Scale | None) -> Effect | None:
        columns = self.columns
        unnamed = self.statistics.unnamed
        known = [c for c in columns.of("estimate") if not unnamed or c.at != unnamed.at]
        if any(simplify(c.header).endswith("b") for c in known):
            # A regression prints the se of b, and not of the standardised beta beside it.
            known = [c for c in known if not simplify(c.header).endswith(("beta", "β"))]
        sure = [c for c in known if c.says.rank < 2]
        if not (known or self.statistics.n):
            sure = [c.under("r", scale="r") for c in columns.of("r")]
        if not known and columns.table.layout.scale == "fisher-z":
            sure += columns.of("z")
            self.statistics.named = [named for named in self.statistics.named if named[0] != "z"]
        effects = [Effect(c, self._spreads(c, or_plain=True)) for c in sure]
        found = [effect for effect in effects if effect.spreads]
        if not found and not columns.is_chosen("estimate") and not columns.is_chosen("r"):
            found = self._suspects([c for c in known if c not in sure])
        if not found:
            bare = [effect for effect in effects if effect.estimate.says.role != "r"]
            if for_pooling and bare[1:] and bare[0].estimate.says.rank:
                raise columns.two_for_one("estimate", [effect.estimate for effect in bare])
            return self._bare(bare[0], for_pooling) if bare else None
        effect, *others = self._best([self._forms(effect) for effect in found], for_pooling)
        return self._settled([effect, *others], presumed)

    def read(self, effect: Effect) -> tuple[Numbers, Floats, Bools]:
        """For the whole table: its numbers, the estimates as printed, and where there are none."""
        columns, spreads = self.columns, effect.spreads
        printed = columns.numbers(effect.estimate, "estimate")
        se, empty = columns.numbers(None), np.zeros(len(printed), dtype=bool)
        for role, power in (("se", 1), ("variance", 0.5)):
            if role in spreads and np.isnan(se).any():
                self._check_percent(effect.estimate, spreads[role])
                spread = np.where(np.isnan(se), columns.numbers(spreads[role], role), np.nan)
                if (bad := spread <= 0).any():
                    empty |= (spread == 0) & _is_placeholder(printed, effect)
                    problem = "must be above zero. Correct it, or empty the cell."
                    columns.refuse(bad & ~empty, spreads[role], problem)
                se = np.where(np.isnan(se), spread if power == 1 else spread**power, se)
        if effect.form in ("ratio-own-se", "r"):
            se = se * effect.slope(printed)
        if effect.has_interval and (effect.form != "difference" or np.isnan(se).any()):
            low, high = (columns.numbers(spreads[role], role) for role in _SPREADS[2:])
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
        value, error = effect.transformed(printed), half_unit(printed) * effect.slope(printed)
        se = se_error = off_centre = width = columns.seen(None)
        for role, power in (("variance", 0.5), ("se", 1)):
            if role in spreads:
                spread = columns.seen(spreads[role])
                scale = 1 if effect.form == "ratio-log-se" else effect.slope(printed)
                own = np.where(spread > 0, spread, np.nan) ** power * scale
                se = np.where(np.isnan(own), se, own)
                se_error = np.where(
                    np.isnan(own), se_error, own * power * half_unit(spread) / spread
                )
        if effect.has_interval:
            limits = [columns.seen(spreads[role]) for role in _SPREADS[2:]]
            low, high = map(effect.transformed, limits)
            slack = sum(half_unit(limit) * effect.slope(limit) for limit in limits) / 2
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

    def _misfit(self, effect: Effect) -> Floats:
        seen = self.seen(effect)
        # An interval from a t is wider than its se implies.
        of_width = np.abs(np.log(seen.width)) * np.where(
            (seen.width > 1) & (seen.width < 2.2), 1, 3
        )
        return _total([seen.interval_misfit, of_width, self.misfit_to_tests(seen)])

    def _spreads(self, estimate: Candidate, *, or_plain: bool) -> dict[str, Candidate]:
        """The columns of its precision: its own, or else those that name no estimate."""
        columns, names = self.columns, stems(estimate.header)
        names |= {log + name for name in names for log in ("log", "ln")} | {estimate.says.of} - {""}
        own, plain = {}, {}
        for role in _SPREADS:
            joined = {
                both
                for word in map(simplify, (role, *ESTIMATE_ROLES[role]))
                for name in names
                if or_plain or len(name) > 1
                for both in (word + name, name + word)
            }
            found = columns.of(role)
            own[role] = [
                c
                for c in found
                if c.says.of in names
                or (c.says.of[3:] and any(n.endswith(c.says.of) for n in names))
            ]
            if not (columns.is_chosen(role) or columns.role(role) in columns.table.off):
                unknown = (
                    c for c in columns.all if not c.says.role and simplify(c.header) in joined
                )
                own[role] += [c.under(role) for c in unknown]
            plain[role] = [c for c in found if or_plain and c.says.of in ("", "estimate")]
        spreads = {}
        for roles in (_SPREADS[:2], _SPREADS[2:]):
            source = own if any(own[role] for role in roles) else plain
            if any(map(columns.is_chosen, roles)) and or_plain:
                source = {
                    role: columns.of(role) if role[:2] == "ci" or columns.is_chosen(role) else []
                    for role in roles
                }
            for role in roles:
                if column := columns.one(role, among=_distinct_levels(source[role])):
                    spreads[role] = column
        if not all(role in spreads for role in _SPREADS[2:]):
            return {role: spreads[role] for role in _SPREADS[:2] if role in spreads}
        return spreads

    def _suspects(self, weak: Sequence[Candidate]) -> list[Effect]:
        """Columns such as `gain` beside `gain_se`, unless the row's own test says otherwise."""
        columns = self.columns
        if not any(c.says.role in _SPREADS or not c.says.role for c in columns.all):
            return []
        headers = [simplify(c.header) for c in columns.all]
        unknown = [
            c.under("estimate", rank=2)
            for c in (columns.all if len(headers) <= 500 else ())
            if not c.says.role and any(s in h and s != h for s in stems(c.header) for h in headers)
        ]
        effects = [Effect(c, self._spreads(c, or_plain=c in weak)) for c in (*weak, *unknown)]
        effects = [e for e in effects if e.spreads and columns.holds_numbers(e.estimate)]
        if not (self.statistics.p or self.statistics.named):
            return effects
        return [
            effect
            for effect in effects
            if any(
                typical(self.misfit_to_tests(self.seen(e))) < _FITS_CLOSELY
                for e in self._forms(effect)
            )
        ]

    def _forms(self, effect: Effect) -> list[Effect]:
        """The readings that the header and the rows leave open, the likeliest first."""
        columns = self.columns
        scale = columns.table.layout.scale or effect.estimate.says.scale
        printed = columns.seen(effect.estimate)
        ratios = _RATIOS if effect.has_se else _RATIOS[:1]
        if any(
            re.match("log|ln", c.says.of or simplify(c.header)[2:]) for c in effect.spreads.values()
        ):
            ratios = _RATIOS[:1]
        forms: Sequence[Form] = ["difference"]
        if scale in ("", "coefficient"):
            lowest = np.fmin(printed, columns.seen(effect.spreads.get("ci_low")))
            forms = [*forms, *(() if (lowest < 0).any() else ratios)]
            if effect.has_interval and not effect.has_se and not (np.abs(printed) >= 1).any():
                forms.append("r")
        elif scale == "ratio":
            forms = ratios
        elif scale in (*_RATIOS, "r"):
            forms = [scale]
        if effect.has_interval and effect.has_se and self._lies_outside(effect):
            # The interval is another column's, as that of Exp(B) beside B.
            effect = replace(
                effect, spreads={r: c for r, c in effect.spreads.items() if r[:2] != "ci"}
            )
        options = [replace(effect, form=form, scale=scale) for form in forms]
        has_evidence = effect.has_interval or self.statistics.p or self.statistics.named
        if len(options) == 1 or not has_evidence:
            return options
        misfits = list(map(self._misfit, options))
        kept = [
            (option, misfit)
            for option, misfit in zip(options, misfits, strict=True)
            if option.form == forms[0]
            or forms[0] != "difference"
            or self._may_overrule(option, misfit)
        ]
        unbeaten = [o for o, mine in kept if not any(_beats(other, mine) for _, other in kept)]
        return unbeaten or options[:1]

    def _may_overrule(self, option: Effect, misfit: Floats) -> bool:
        """A bootstrap's interval is skewed too, so a ratio must fit, not merely fit better."""
        is_tested = bool(self.statistics.p or self.statistics.named)
        is_few = np.count_nonzero(misfit >= 0) < _FEWEST_CONFLICTS
        if option.form == "ratio-own-se" and is_few and not is_tested:
            return False
        if option.form == "r":
            misfit = self.seen(option).interval_misfit
        is_likely = option.is_ratio and (is_tested or not option.scale)
        return not typical(misfit) > (_FITS if is_likely else _FITS_CLOSELY / 5)

    def _lies_outside(self, effect: Effect) -> bool:
        printed = self.columns.seen(effect.estimate)
        low, high = (self.columns.seen(effect.spreads[role]) for role in _SPREADS[2:])
        return bool(
            np.sum((printed < low) | (printed > high)) > np.sum(printed + low + high < np.inf) / 2
        )

    def _best(self, effects: list[list[Effect]], for_pooling: bool) -> list[Effect]:
        """Of several columns, the one that the row bears out. One effect may be printed twice."""
        if len(effects) == 1:
            return effects[0]
        inside = [e for e in effects if not (e[0].has_interval and self._lies_outside(e[0]))]
        effects = inside or effects
        misfits = [self._misfit(forms[0]) for forms in effects]
        effects = [
            forms
            for forms, mine in zip(effects, misfits, strict=True)
            if not any(_beats(other + _FITS_CLOSELY / 2, mine) for other in misfits)
        ] or effects
        first, *others = effects
        seen = self.seen(first[0])
        rivals = [forms for forms in others if not self._is_same(seen, forms[0], for_pooling)]
        if rivals and first[0].estimate.says.rank == rivals[0][0].estimate.says.rank:
            raise self.columns.two_for_one("estimate", [e[0].estimate for e in (first, *rivals)])
        twins = [forms for forms in effects if forms not in rivals]
        ratio = next((forms for forms in twins if all(e.is_ratio for e in forms)), None)
        if ratio and first is not ratio and self._is_same(seen, ratio[0], True):
            # The logs have the more digits, and the ratio tells their scale.
            logs = first[0].estimate.under("estimate", measure=ratio[0].estimate.says.measure)
            return [replace(first[0], estimate=logs, form="difference", scale="log-ratio")]
        return first

    def _is_same(self, seen: Seen, other: Effect, for_pooling: bool) -> bool:
        theirs = self.seen(other)
        if not for_pooling:
            return typical(gap(seen.size, theirs.size)) < _FITS_CLOSELY
        apart = np.abs(seen.value - theirs.value) - seen.value_error - theirs.value_error
        return typical(apart / seen.se) < 1e-3

    def _settled(self, options: list[Effect], presumed: Scale | None) -> Effect:
        """One of the readings that are still open, or a question."""
        first, columns = options[0], self.columns
        ratios = [option for option in options if option.is_ratio]
        if ratios and not first.is_ratio and self._looks_like_ratios(first, presumed):
            if presumed is None:
                raise self._question(first, "could be a ratio", can_be_difference=True)
            options = [e for e in ratios if e.form == presumed] or ratios
        elif not first.is_ratio:
            self._check_width(first)
            return first
        first = options[0]
        if options[1:] and presumed in _RATIOS:
            first = next(option for option in options if option.form == presumed)
        elif options[1:] and first.has_interval:
            first = replace(first, spreads={r: first.spreads[r] for r in _SPREADS[2:]})
        elif options[1:] and (self.statistics.p or self.statistics.named):
            first = replace(first, spreads={})
        elif options[1:]:
            raise self._question(first, "is a ratio, and its se could be its log's or its own")
        self._check_width(first)
        if not first.scale.startswith("ratio"):
            columns.table.note(f"{columns.name(first.estimate)!r} was read as a ratio.")
        return first

    def _looks_like_ratios(self, effect: Effect, presumed: Scale | None) -> bool:
        """Ratios near 1 have symmetric intervals too, and are hugely significant against zero."""
        if effect.scale == "coefficient" and not effect.has_interval:
            return False
        seen = self.seen(effect)
        middle, is_huge = typical(seen.value), typical(seen.value / seen.se) > _IMPLAUSIBLE_Z
        if effect.has_interval and not effect.scale:
            return 0.5 < middle < 2 or (is_huge and 0.1 < middle < 10)
        known = ~np.isnan(seen.value + seen.se)
        value, se = seen.value[known], seen.se[known]
        is_about_one = 0.5 < middle < 2 and (value - 2 * se).min() < 1 < (value + 2 * se).max()
        if presumed:
            return is_about_one or 0.8 < middle < 1.25
        return is_about_one and is_huge and (len(value) >= _FEWEST_CONFLICTS or effect.has_interval)

    def _bare(self, effect: Effect, for_pooling: bool) -> Effect:
        """An estimate without its precision still gives a sign, and with a test, an se."""
        scale = self.columns.table.layout.scale or effect.estimate.says.scale
        printed = self.columns.seen(effect.estimate)
        if not scale and not (printed <= 0).any():
            signs = next(
                (s.value for s in self.statistics.seen if s.kind in "zt"), printed * np.nan
            )
            if (signs < 0).any() and not (signs * (printed - 1) < 0).any():
                scale = "ratio"
            elif (
                for_pooling and not (signs * (printed - 1) < 0).any() and 0.5 < typical(printed) < 2
            ) and (self.statistics.p or self.statistics.named):
                raise self._question(effect, "could be a ratio", can_be_difference=True)
        form: Form = "ratio-log-se" if scale.startswith("ratio") else "difference"
        return replace(effect, form="r" if scale == "r" else form, scale=scale)

    def _question(self, effect: Effect, doubt: str, can_be_difference: bool = False) -> InputError:
        answers = {"ratio": "it is a ratio"}
        if effect.has_se and not effect.has_interval:
            answers = {
                "ratio-log-se": "it is a ratio with the se of its log, as R prints it",
                "ratio-own-se": "it is a ratio with its own se, as Stata prints it",
            }
        if can_be_difference:
            answers["difference"] = "no effect would be 0"
        advice = ", or ".join(
            f"{spelled('scale', scale)} if {case}" for scale, case in answers.items()
        )
        name = self.columns.name(effect.estimate)
        return InputError(f"{self.columns.table.source}: {name!r} {doubt}. Give {advice}.")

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

    def _check_width(self, effect: Effect) -> None:
        """A column named `se` may hold standard deviations."""
        columns = self.columns
        role = "se" if "se" in effect.spreads else "variance"
        if not (effect.has_interval and effect.has_se) or columns.is_chosen(role):
            return
        seen = self.seen(effect)
        conflicts = np.count_nonzero((seen.width < 0.6) | (seen.width > 2.3))
        if conflicts >= _FEWEST_CONFLICTS and 2 * conflicts > np.count_nonzero(seen.width > 0):
            se, low = (columns.name(effect.spreads[name]) for name in (role, "ci_low"))
            raise InputError(
                f"{columns.table.source}: {se!r} and the interval from {low!r} contradict each "
                f"other in most rows. Give {columns.naming(role, None)} to read the interval, or "
                f"{columns.naming(role, effect.spreads[role])} to read {se!r}."
            )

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


def _distinct_levels(limits: list[Candidate]) -> list[Candidate]:
    """Of a 90% and a 95% interval, either will do."""
    levels = {c.says.level for c in limits if c.says.level > 0}
    return [c for c in limits if c.says.level == max(levels)] if len(levels) > 1 else limits


def _is_placeholder(printed: Floats, effect: Effect) -> Bools:
    """Programs print a reference level, or a study without events, as no effect with no error."""
    return np.isin(printed, (0, 1) if effect.is_ratio else 0)


def _total(misfits: Sequence[Floats]) -> Floats:
    return np.where(np.isnan(misfits).all(axis=0), np.nan, np.nansum(misfits, axis=0))


def _beats(one: Floats, other: Floats) -> bool:
    """By a vote of the rows, so that no slip decides."""
    wins, losses = np.sum(other > 2 * one + 0.002), np.sum(one > 2 * other + 0.002)
    return bool(wins > 2 * losses)


def standard_errors(table: Table) -> Floats:
    from replicast.tables.rows import read_rows

    return read_rows(replace(table, layout=replace(table.layout, scale="difference"))).se
