"""The scale of an effect: that under which the whole row agrees."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from replicast.core.options import Scale
from replicast.errors import InputError
from replicast.numerics.arrays import Floats
from replicast.spelling import spelled
from replicast.tables.rows.estimates import RATIOS, SPREADS, Effect, Estimates, Form, Seen
from replicast.tables.rows.printed import (
    FEWEST_CONFLICTS,
    is_mostly,
    typical,
)
from replicast.tables.vocabulary import simplify

_SELECTED_Z, _PRECISE_Z, _IMPLAUSIBLE_Z = 1.64, 4, 10
_SMALLEST_RATIO = 0.03
_FITS, FITS_CLOSELY = 0.5, 0.1


class Scales:
    """Everything is settled on the sample."""

    def __init__(self, estimates: Estimates) -> None:
        self.estimates = estimates
        self.columns, self.statistics = estimates.columns, estimates.statistics

    def forms(self, effect: Effect) -> list[Effect]:
        """The readings that the header and the rows leave open, the likeliest first."""
        columns = self.columns
        scale = columns.table.layout.scale or effect.estimate.says.scale
        printed = columns.seen(effect.estimate)
        ratios = RATIOS if effect.has_se else RATIOS[:1]
        if any(
            re.match("log|ln", c.says.of or simplify(c.header)[2:]) for c in effect.spreads.values()
        ):
            ratios = RATIOS[:1]
        forms: Sequence[Form] = ["difference"]
        if scale in ("", "coefficient"):
            lowest = np.fmin(printed, columns.seen(effect.spreads.get("ci_low")))
            forms = [*forms, *(() if (lowest < 0).any() else ratios)]
            if effect.has_interval and not effect.has_se and not (np.abs(printed) >= 1).any():
                forms.append("r")
        elif scale == "ratio":
            forms = ratios
        elif scale in (*RATIOS, "r"):
            forms = [scale]
        if effect.has_interval and effect.has_se and self.lies_outside(effect):
            # The interval is another column's, as that of Exp(B) beside B.
            effect = replace(
                effect, spreads={r: c for r, c in effect.spreads.items() if r[:2] != "ci"}
            )
        options = [replace(effect, form=form, scale=scale) for form in forms]
        has_evidence = effect.has_interval or self.statistics.is_tested
        if len(options) == 1 or not has_evidence:
            return options
        misfits = list(map(self.estimates.misfit, options))
        kept = [
            (option, misfit)
            for option, misfit in zip(options, misfits, strict=True)
            if option.form == forms[0]
            or forms[0] != "difference"
            or self._may_overrule(option, misfit)
        ]
        unbeaten = [o for o, mine in kept if not any(beats(other, mine) for _, other in kept)]
        if unbeaten == options[:1] and forms[0] == "difference" and not self.statistics.is_tested:
            # The delta method gives ratios symmetric intervals.
            seen = self.estimates.seen(options[0])
            if _is_about_one(seen) and _is_huge(seen):
                return [option for option in options if option.form != "r"]
        return unbeaten or options[:1]

    def _may_overrule(self, option: Effect, misfit: Floats) -> bool:
        """A bootstrap's interval is skewed too, so a ratio must fit, not merely fit better."""
        if option.form == "ratio-own-se" and not self.statistics.is_tested:
            # One or two rows with few digits may fit by chance.
            seen = self.estimates.seen(option)
            is_few = np.count_nonzero(misfit >= 0) < FEWEST_CONFLICTS
            if is_few and typical(seen.value_error / seen.se) > 0.8 * FITS_CLOSELY:
                return False
        if option.form == "r":
            misfit = self.estimates.seen(option).interval_misfit
        is_likely = option.is_ratio and (self.statistics.is_tested or not option.scale)
        return not typical(misfit) > (_FITS if is_likely else FITS_CLOSELY / 5)

    def lies_outside(self, effect: Effect) -> bool:
        printed = self.columns.seen(effect.estimate)
        low, high = (self.columns.seen(effect.spreads[role]) for role in SPREADS[2:])
        return bool(
            np.sum((printed < low) | (printed > high)) > np.sum(printed + low + high < np.inf) / 2
        )

    def settled(self, options: list[Effect], presumed: Scale | None) -> Effect:
        """One of the readings that are still open, or a question."""
        first, columns = options[0], self.columns
        ratios = [option for option in options if option.is_ratio]
        if presumed and not presumed.startswith("ratio"):
            ratios = []
        if ratios and not first.is_ratio and self._looks_like_ratios(first, presumed):
            if presumed is None:
                raise self._question(first, "could be a ratio", can_be_difference=True)
            options = [e for e in ratios if e.form == presumed] or ratios
        elif not first.is_ratio:
            self._check_width(first)
            if ratios and not first.scale and self._may_be_ratios(first):
                columns.table.note(
                    f"{columns.name(first.estimate)!r} was tested against 0. If it holds ratios, "
                    f"give {spelled('scale', 'ratio')}."
                )
            return first
        first = options[0]
        if options[1:] and presumed in RATIOS:
            first = next(option for option in options if option.form == presumed)
        elif options[1:] and first.has_interval:
            first = replace(first, spreads={r: first.spreads[r] for r in SPREADS[2:]})
        elif options[1:] and self.statistics.is_tested:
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
        seen = self.estimates.seen(effect)
        middle = typical(seen.value)
        if effect.has_interval and not effect.scale:
            return 0.5 < middle < 2 or (_is_huge(seen) and 0.1 < middle < 10)
        if presumed:
            return _is_about_one(seen) or 0.8 < middle < 1.25
        if effect.has_interval or self.statistics.is_tested or "se" not in effect.spreads:
            is_telling = len(seen.value) >= FEWEST_CONFLICTS or effect.has_interval
            return is_telling and _is_about_one(seen) and _is_huge(seen)
        # The se of a Fisher z is 1/√n, and that of a d about twice that.
        per_n = seen.se * np.sqrt(self.statistics.sizes(self.columns.seen))
        is_standardised = np.mean((np.abs(per_n - 1.05) < 0.1) | (np.abs(per_n - 2.15) < 0.2)) > 0.8
        if is_standardised or self.columns.table.holds_options:
            return False
        return _are_unlike_differences(seen)

    def _may_be_ratios(self, effect: Effect) -> bool:
        """Too unlikely for a question, but nothing in the rows rules it out."""
        seen = self.estimates.seen(effect)
        is_clear = not (seen.value < 2 * seen.se).any() and 0.5 < typical(seen.value) < 3
        return is_clear and not self.columns.table.holds_options

    def bare(self, effect: Effect, for_pooling: bool) -> Effect:
        """An estimate without its precision still gives a sign, and with a test, an se."""
        scale = self.columns.table.layout.scale or effect.estimate.says.scale
        printed = self.columns.seen(effect.estimate)
        if not scale and not (printed <= 0).any():
            signs = next(
                (s.value for s in self.statistics.seen if s.kind in "zt"), np.array(np.nan)
            )
            could_be_ratio = not (signs * (printed - 1) < 0).any()
            if could_be_ratio and (signs < 0).any():
                scale = "ratio"
            elif (
                could_be_ratio
                and for_pooling
                and self.statistics.is_tested
                and 0.5 < typical(printed) < 2
            ):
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
        if self.columns.table.holds_options:
            return InputError(f"is needed: the {name} {doubt}. Give {advice}.", option="scale")
        return InputError(f"{self.columns.table.source}: {name!r} {doubt}. Give {advice}.")

    def _check_width(self, effect: Effect) -> None:
        """A column named `se` may hold standard deviations."""
        columns = self.columns
        role = "se" if "se" in effect.spreads else "variance"
        if not (effect.has_interval and effect.has_se) or columns.is_chosen(role):
            return
        seen = self.estimates.seen(effect)
        conflicts = (seen.width < 0.6) | (seen.width > 2.3)
        se, low = (columns.name(effect.spreads[name]) for name in (role, "ci_low"))
        if (slips := conflicts | (seen.interval_misfit > 2)).any():
            row = columns.sample.rows[slips.argmax()]
            columns.table.note(
                f"Where the interval contradicts its row, first in row {row}, {se!r} was read."
            )
        if is_mostly(conflicts, seen.width > 0):
            raise InputError(
                f"{columns.table.source}: {se!r} and the interval from {low!r} contradict each "
                f"other in most rows. Give {columns.naming(role, None)} to read the interval, or "
                f"{columns.naming(role, effect.spreads[role])} to read {se!r}."
            )


def _is_about_one(seen: Seen) -> bool:
    is_on_both_sides = (seen.value - 2 * seen.se < 1).any() and (seen.value + 2 * seen.se > 1).any()
    return bool(is_on_both_sides) and 0.5 < typical(seen.value) < 2


def _are_unlike_differences(seen: Seen) -> bool:
    """Of estimates that are all positive, and have nothing but an se to tell their scale.

    Published differences can be so too, but are seldom both this large and this precise.
    """
    is_read = seen.value / seen.se >= 0
    value, se = seen.value[is_read], seen.se[is_read]
    if len(value) < FEWEST_CONFLICTS:
        return _is_about_one(seen) and _is_huge(seen)
    middle = typical(value)
    reaches_one = bool((value - 2 * se < 1).any() and (value + 2 * se > 1).any())
    if _is_huge(seen):
        is_near_one = 1 / 3 < middle < (3 if reaches_one else 5 / 3)
    elif typical(value / se) < _SELECTED_Z:
        # Nothing kept these above zero, and differences with such errors would reach lower.
        chance = float(special.ndtr((middle - value.min()) / se).prod())
        is_near_one = 1 / 3 < middle < 3 and chance < 0.02
    else:
        is_near_one = reaches_one and 0.7 < middle < 3 and typical(value / se) > _PRECISE_Z
    return bool(is_near_one and value.min() > _SMALLEST_RATIO)


def _is_huge(seen: Seen) -> bool:
    return typical(seen.value / seen.se) > _IMPLAUSIBLE_Z


def beats(one: Floats, other: Floats) -> bool:
    """By a vote of the rows, so that no slip decides."""
    wins, losses = np.sum(other > 2 * one + 0.002), np.sum(one > 2 * other + 0.002)
    return bool(wins > 2 * losses)
