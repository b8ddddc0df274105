"""Which column is the effect, and on what scale: that under which the whole row agrees."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from replicast.core.options import Scale
from replicast.errors import InputError
from replicast.numerics.arrays import Bools, Floats, group
from replicast.spelling import spelled
from replicast.tables import values
from replicast.tables.effects import arm_columns
from replicast.tables.rows.candidates import Candidate
from replicast.tables.rows.estimates import RATIOS, SPREADS, Effect, Estimates, Form, Seen
from replicast.tables.rows.printed import (
    FEWEST_CONFLICTS,
    gap,
    is_mostly,
    typical,
)
from replicast.tables.vocabulary import ESTIMATE_ROLES, meaning, simplify, stems

_IMPLAUSIBLE_Z = 10
_LARGEST_D = 5
_MOST_SUSPECTS = 200
_FITS, _FITS_CLOSELY, _FITS_EXACTLY = 0.5, 0.1, 0.01
_MEASURE_HEADERS = re.compile(r"(effect(size)?|es|estimate)?(measure|type|kind|metric|scale)")


class Scales:
    """Everything is settled on the sample."""

    def __init__(self, estimates: Estimates) -> None:
        self.estimates = estimates
        self.columns, self.statistics = estimates.columns, estimates.statistics

    def choose(self, *, for_pooling: bool, presumed: Scale | None) -> Effect | None:
        if found := [effect for effect in self._effects if effect.spreads]:
            return self._settled(self._best(list(map(self._forms, found)), for_pooling), presumed)
        bare = [e for e in self._effects if e.estimate.says.role != "r" and not self._is_no_d(e)]
        if bare[1:] and arm_columns(self.columns.table.grid.headers):
            return None  # The cells a, b, c and d.
        if for_pooling and bare[1:] and bare[0].estimate.says.rank:
            raise self.columns.two_for_one("estimate", [effect.estimate for effect in bare])
        return self._bare(bare[0], for_pooling) if bare else None

    def ratios_among_differences(self) -> Bools | None:
        """Where a column holds both: which rows are ratios, by their label or by their numbers."""
        columns, effects = self.columns, self._effects
        if len(effects) != 1 or effects[0].estimate.says.scale or columns.table.layout.scale:
            return None
        effect, printed = effects[0], columns.seen(effects[0].estimate)
        if (labelled := self._labelled_as_ratios(printed)) is not None:
            return labelled
        if len(printed) < 2 or not (
            effect.has_interval or (self.statistics.is_tested and effect.has_se)
        ):
            return None
        plain = self.estimates.misfit(effect)
        misfits = [self.estimates.misfit(replace(effect, form=form)) for form in RATIOS]
        is_positive = ~(np.fmin(printed, columns.seen(effect.spreads.get("ci_low"))) <= 0)
        as_ratio = np.where(is_positive, np.fmin(*misfits), np.inf)
        fits, fits_as_ratio = plain < _FITS_EXACTLY, as_ratio < _FITS_EXACTLY
        is_ratio = fits_as_ratio & (plain > _FITS_CLOSELY)
        is_difference = fits & (as_ratio > _FITS_CLOSELY)
        # Among a bootstrap's skewed intervals, some fit a ratio by chance.
        neither = np.sum(~(fits | fits_as_ratio) & (plain >= 0))
        if is_ratio.sum() <= neither + (not effect.has_interval) or is_difference.sum() <= neither:
            return None
        is_open = (np.maximum(plain, as_ratio) < _FITS_CLOSELY) & (printed > 0.1) & (printed < 10)
        if columns.step > 1:
            is_open = is_ratio
        problem = (
            "could be a ratio, as other rows are. Add a column measure, with OR, MD and so on."
        )
        refused = np.zeros(len(columns.table), dtype=bool)
        refused[:: columns.step] = is_open
        columns.refuse(refused, effect.estimate, problem)
        return None if columns.step > 1 else (as_ratio < plain) & ~fits

    def _labelled_as_ratios(self, printed: Floats) -> Bools | None:
        """A table may list what each paper reported, beside estimates that were converted."""
        columns = self.columns
        for column in (c for c in columns.all if _MEASURE_HEADERS.fullmatch(simplify(c.header))):
            codes, labels = group(columns.table.grid.column(column.at))
            names = np.array(list(map(values.label, labels)), dtype=object)
            is_ratio = np.array([meaning(name).scale == "ratio" for name in names])[codes]
            is_whole = np.isnan(printed[(names == "")[codes[:: columns.step]]]).all()
            if is_whole and is_ratio.any() and not (printed[is_ratio[:: columns.step]] < 0).any():
                columns.bound("measure", column).count_as_used(columns.role("measure"))
                return is_ratio
        return None

    @cached_property
    def _effects(self) -> list[Effect]:
        """Each column that could be the estimate, with the columns of its precision."""
        columns, statistics = self.columns, self.statistics
        taken = statistics.unnamed and statistics.unnamed.at
        known = [c for c in columns.of("estimate") if c.at != taken]
        if any(simplify(c.header).endswith("b") for c in known):
            # A regression prints the se of b, and not of the standardised beta beside it.
            known = [c for c in known if not simplify(c.header).endswith(("beta", "β"))]
        sure = [c for c in known if c.says.rank < 2]
        if not (known or statistics.n):
            sure = [c.under("r", scale="r") for c in columns.of("r")]
        if not known and columns.table.layout.scale == "fisher-z":
            sure += columns.of("z")
            statistics.named = [named for named in statistics.named if named[0] != "z"]
        effects = [Effect(c, self._spreads(c, or_plain=True)) for c in sure]
        if any(e.spreads for e in effects) or any(map(columns.is_chosen, ("estimate", "r"))):
            return effects
        return self._suspects([c for c in known if c not in sure]) or effects

    def _spreads(self, estimate: Candidate, *, or_plain: bool) -> dict[str, Candidate]:
        """The columns of its precision: its own, or else those that name no estimate."""
        columns, names = self.columns, stems(estimate.header)
        names |= {log + name for name in names for log in ("log", "ln")} | {estimate.says.of} - {""}
        own, plain = {}, {}
        for role in SPREADS:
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
        for roles in (SPREADS[:2], SPREADS[2:]):
            source = own if any(own[role] for role in roles) else plain
            if any(map(columns.is_chosen, roles)) and or_plain:
                source = {
                    role: columns.of(role) if role[:2] == "ci" or columns.is_chosen(role) else []
                    for role in roles
                }
            for role in roles:
                near = columns.next_to(estimate, _distinct_levels(source[role]))
                if column := columns.one(role, among=near):
                    spreads[role] = column
        if not all(role in spreads for role in SPREADS[2:]):
            return {role: spreads[role] for role in SPREADS[:2] if role in spreads}
        return spreads

    def _suspects(self, weak: Sequence[Candidate]) -> list[Effect]:
        """Columns such as `gain` beside `gain_se`, unless the row's own test says otherwise."""
        columns = self.columns
        headers = [simplify(c.header) for c in columns.all]
        unknown = [
            c.under("estimate", rank=2)
            for c in (columns.all if len(headers) <= _MOST_SUSPECTS else ())
            if not c.says.role and any(s in h and s != h for s in stems(c.header) for h in headers)
        ]
        effects = [Effect(c, self._spreads(c, or_plain=c in weak)) for c in (*weak, *unknown)]
        effects = [e for e in effects if e.spreads and columns.holds_numbers(e.estimate)]
        if not self.statistics.is_tested:
            return effects
        return [
            effect
            for effect in effects
            if any(
                typical(self.estimates.misfit_to_tests(self.estimates.seen(e))) < _FITS_CLOSELY
                for e in self._forms(effect)
            )
        ]

    def _forms(self, effect: Effect) -> list[Effect]:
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
        if effect.has_interval and effect.has_se and self._lies_outside(effect):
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
        unbeaten = [o for o, mine in kept if not any(_beats(other, mine) for _, other in kept)]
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
            if is_few and typical(seen.value_error / seen.se) > 0.8 * _FITS_CLOSELY:
                return False
        if option.form == "r":
            misfit = self.estimates.seen(option).interval_misfit
        is_likely = option.is_ratio and (self.statistics.is_tested or not option.scale)
        return not typical(misfit) > (_FITS if is_likely else _FITS_CLOSELY / 5)

    def _lies_outside(self, effect: Effect) -> bool:
        printed = self.columns.seen(effect.estimate)
        low, high = (self.columns.seen(effect.spreads[role]) for role in SPREADS[2:])
        return bool(
            np.sum((printed < low) | (printed > high)) > np.sum(printed + low + high < np.inf) / 2
        )

    def _best(self, effects: list[list[Effect]], for_pooling: bool) -> list[Effect]:
        """Of several columns, the one that the row bears out. One effect may be printed twice."""
        if len(effects) == 1:
            return effects[0]
        inside = [e for e in effects if not (e[0].has_interval and self._lies_outside(e[0]))]
        effects = inside or effects
        misfits = [self.estimates.misfit(forms[0]) for forms in effects]
        # Where each effect has its own p, one p says nothing against the others.
        is_judged = len(self.columns.of("p")) < 2
        effects = [
            forms
            for forms, mine in zip(effects, misfits, strict=True)
            if is_judged and not any(_beats(other + _FITS_CLOSELY / 2, mine) for other in misfits)
        ] or effects
        first, *others = effects
        seen = self.estimates.seen(first[0])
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
        theirs = self.estimates.seen(other)
        if not for_pooling:
            return typical(gap(seen.size, theirs.size)) < _FITS_CLOSELY
        apart = np.abs(seen.value - theirs.value) - seen.value_error - theirs.value_error
        return typical(apart / seen.se) < 1e-3

    def _settled(self, options: list[Effect], presumed: Scale | None) -> Effect:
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
        is_telling = len(seen.value) >= FEWEST_CONFLICTS or effect.has_interval
        return is_telling and _is_about_one(seen) and _is_huge(seen)

    def _may_be_ratios(self, effect: Effect) -> bool:
        """Too unlikely for a question, but nothing in the rows rules it out."""
        seen = self.estimates.seen(effect)
        is_clear = not (seen.value < 2 * seen.se).any() and 0.5 < typical(seen.value) < 3
        return is_clear and not self.columns.table.holds_options

    def _is_no_d(self, effect: Effect) -> bool:
        """`d` may be days, and `g` grams."""
        size = typical(np.abs(self.columns.seen(effect.estimate)))
        return (
            len(effect.estimate.header) == 1
            and effect.estimate.says.scale == "d"
            and size > _LARGEST_D
            and not self.columns.is_chosen("estimate")
        )

    def _bare(self, effect: Effect, for_pooling: bool) -> Effect:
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


def _is_huge(seen: Seen) -> bool:
    return typical(seen.value / seen.se) > _IMPLAUSIBLE_Z


def _distinct_levels(limits: list[Candidate]) -> list[Candidate]:
    """Of a 90% and a 95% interval, either will do."""
    levels = {c.says.level for c in limits if c.says.level > 0}
    return [c for c in limits if c.says.level == max(levels)] if len(levels) > 1 else limits


def _beats(one: Floats, other: Floats) -> bool:
    """By a vote of the rows, so that no slip decides."""
    wins, losses = np.sum(other > 2 * one + 0.002), np.sum(one > 2 * other + 0.002)
    return bool(wins > 2 * losses)
