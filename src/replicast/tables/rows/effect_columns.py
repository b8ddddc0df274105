"""Which column is the effect, and which columns hold its precision."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from replicast.core.options import Scale
from replicast.tables.effects import arm_columns
from replicast.tables.rows.candidates import Candidate
from replicast.tables.rows.estimates import SPREADS, Effect, Estimates, Seen
from replicast.tables.rows.printed import (
    gap,
    typical,
)
from replicast.tables.rows.scales import FITS_CLOSELY, Scales, beats
from replicast.tables.vocabulary import ESTIMATE_ROLES, meaning, simplify, stems

_LARGEST_D = 5
_MOST_SUSPECTS = 200


class EffectColumns:
    """Everything is settled on the sample."""

    def __init__(self, estimates: Estimates) -> None:
        self.estimates, self.scales = estimates, Scales(estimates)
        self.columns, self.statistics = estimates.columns, estimates.statistics

    def choose(self, *, for_pooling: bool, presumed: Scale | None) -> Effect | None:
        if found := [effect for effect in self.effects if effect.spreads]:
            return self.scales.settled(
                self._best(list(map(self.scales.forms, found)), for_pooling), presumed
            )
        bare = [e for e in self.effects if e.estimate.says.role != "r" and not self._is_no_d(e)]
        if bare[1:] and arm_columns(self.columns.table.grid.headers):
            return None  # The cells a, b, c and d.
        if for_pooling and bare[1:] and bare[0].estimate.says.rank:
            raise self.columns.two_for_one("estimate", [effect.estimate for effect in bare])
        return self.scales.bare(bare[0], for_pooling) if bare else None

    @cached_property
    def effects(self) -> list[Effect]:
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
            own[role] = [c for c in found if c.says.of in names] or [
                c for c in found if _is_short_for(c.says.of, estimate, names)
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
                typical(self.estimates.misfit_to_tests(self.estimates.seen(e))) < FITS_CLOSELY
                for e in self.scales.forms(effect)
            )
        ]

    def _best(self, effects: list[list[Effect]], for_pooling: bool) -> list[Effect]:
        """Of several columns, the one that the row bears out. One effect may be printed twice."""
        if len(effects) == 1:
            return effects[0]
        inside = [e for e in effects if not (e[0].has_interval and self.scales.lies_outside(e[0]))]
        effects = inside or effects
        misfits = [self.estimates.misfit(forms[0]) for forms in effects]
        # Where each effect has its own p, one p says nothing against the others.
        is_judged = len(self.columns.of("p")) < 2
        effects = [
            forms
            for forms, mine in zip(effects, misfits, strict=True)
            if is_judged and not any(beats(other + FITS_CLOSELY / 2, mine) for other in misfits)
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
            return typical(gap(seen.size, theirs.size)) < FITS_CLOSELY
        apart = np.abs(seen.value - theirs.value) - seen.value_error - theirs.value_error
        return typical(apart / seen.se) < 1e-3

    def _is_no_d(self, effect: Effect) -> bool:
        """`d` may be days, and `g` grams."""
        size = typical(np.abs(self.columns.seen(effect.estimate)))
        return (
            len(effect.estimate.header) == 1
            and effect.estimate.says.scale == "d"
            and size > _LARGEST_D
            and not self.columns.is_chosen("estimate")
        )


def _is_short_for(of: str, estimate: Candidate, names: set[str]) -> bool:
    """As `Var(g)` is beside `Hedges' g`."""
    is_same_measure = meaning(of).measure == estimate.says.measure != ""
    return (is_same_measure and len(of) == 1) or (
        len(of) > 3 and any(n.endswith(of) for n in names)
    )


def _distinct_levels(limits: list[Candidate]) -> list[Candidate]:
    """Of a 90% and a 95% interval, either will do."""
    levels = {c.says.level for c in limits if c.says.level > 0}
    return [c for c in limits if c.says.level == max(levels)] if len(levels) > 1 else limits
