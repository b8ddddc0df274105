"""The columns that could fill each role of a statistic, and the choice among them."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from replicast.errors import InputError
from replicast.numerics.arrays import Column, Floats
from replicast.spelling import spelled
from replicast.tables import values
from replicast.tables.table import Table
from replicast.tables.vocabulary import (
    STATISTIC_ROLES,
    Meaning,
    in_arm,
    meaning,
    simplify,
    without_arm,
)

SAMPLE_ROWS = 10_000
"""The rows, evenly spread, on which a table's columns are compared with each other."""
_WORDS = ("test_type", "statistic_relation", "truncated", "p_relation", "one_tailed")
_CELLS_SEEN = 200
_LIMITS = ("ci_low", "ci_high")
_COUNTS = ("n", "n1", "n2")


class Candidate(NamedTuple):
    at: int
    header: str
    """Without its arm."""
    says: Meaning

    def under(self, role: str, **changes: Any) -> "Candidate":
        return self._replace(says=self.says._replace(role=role, **changes))


class Candidates:
    """One arm of a table. A cell that holds several numbers has become several columns."""

    def __init__(self, table: Table, arm: str) -> None:
        self.arm, self.chosen = arm, table.layout.column
        self._headers = list(table.grid.headers)
        self._width = len(self._headers)
        self._origins: dict[int, int] = {}
        self._parts: dict[int, Callable[[], Column]] = {}
        load = cache(lambda at: self._parts[at]() if at in self._parts else table.grid.column(at))
        self.table = replace(table, grid=replace(table.grid, headers=self._headers, column=load))
        self.step = math.ceil(len(table) / SAMPLE_ROWS)
        self.sample = self.table.sample(self.step)
        self._read_once: dict[tuple[int, str, bool], Floats] = {}
        self.in_words: list[Candidate] = []
        self.all = [part for found in self._named() for part in self._split(found)]

    def role(self, role: str) -> str:
        return in_arm(role, self.arm)

    def is_chosen(self, role: str) -> bool:
        return self.role(role) in self.chosen

    def name(self, candidate: Candidate) -> str:
        return self._headers[candidate.at]

    def naming(self, role: str, candidate: Candidate | None) -> str:
        """The option that gives `role` to this column, or to none."""
        return spelled("column", {self.role(role): self.name(candidate) if candidate else "none"})

    def of(self, role: str) -> list[Candidate]:
        """The most telling first. A column of words is none of them."""
        found = sorted(self._by_role.get(role, ()), key=lambda c: (c.says.rank, c.header != role))
        if role in _WORDS or self.is_chosen(role):
            return found
        numeric = [c for c in found if self.holds_numbers(c)]
        self.in_words += [c for c in found if c not in numeric and c not in self.in_words]
        return [c for c in numeric if self._cells(c.at)] or numeric[:1] if numeric[1:] else numeric

    @cached_property
    def _by_role(self) -> dict[str, list[Candidate]]:
        roles: dict[str, list[Candidate]] = {}
        for candidate in self.all:
            roles.setdefault(candidate.says.role, []).append(candidate)
        return roles

    def one(
        self,
        role: str,
        misfit: Callable[[Candidate], float] | None = None,
        among: Sequence[Candidate] | None = None,
    ) -> Candidate | None:
        """Settled by the data (the least `misfit`) or by the headers. Otherwise it asks."""
        if not (found := list(self.of(role) if among is None else among)):
            return None
        first = found[0]
        if not (rivals := [c for c in found[1:] if not self._are_alike(first, c)]):
            return first
        found = [first, *rivals]
        if misfit:
            misfits = np.nan_to_num([misfit(c) for c in found], nan=np.inf)
            found = [c for c, m in zip(found, misfits, strict=True) if m <= min(misfits) + 0.02]
        if found[1:] and found[0].says.rank == found[1].says.rank and not _is_exact(role, found):
            raise self.two_for_one(role, found)
        passed = next(c for c in (first, *rivals) if c != found[0])
        self.table.note(f"{self.name(found[0])!r} was read as {role}, not {self.name(passed)!r}.")
        return found[0]

    def next_to(self, estimate: Candidate, found: list[Candidate]) -> list[Candidate]:
        """Of columns that are headed alike, as `95% CI` after each of two ratios, this one's."""
        if len(found) < 2 or len({(c.says.of, c.says.rank) for c in found}) > 1:
            return found
        place = self._origins.get(estimate.at, estimate.at)
        bare = (without_arm(header, self.arm) or "" for header in self._headers[: self._width])
        starts = [at for at, header in enumerate(bare) if meaning(header).role == "estimate"]
        end = min((at for at in starts if at > place), default=self._width)
        return [c for c in found if place <= self._origins.get(c.at, c.at) < end] or found

    def two_for_one(self, role: str, found: Sequence[Candidate]) -> InputError:
        source = self.table.source
        if len({self.name(c) for c in found}) < len(found):
            name = self.name(found[0])
            return InputError(f"{source} has more than one column named {name!r}. Rename one.")
        choices = " or ".join(self.naming(role, c) for c in found)
        what = "effect" if role == "estimate" else f"column that could be {role}"
        return InputError(f"{source} holds more than one {what}. Choose with {choices}.")

    def bound(self, role: str, candidate: Candidate, *, in_sample: bool = False) -> Table:
        """The table, in which `self.role(role)` is this column."""
        table = self.sample if in_sample else self.table
        return replace(table, places={self.role(role): [candidate.at]})

    def numbers(self, candidate: Candidate | None, role: str = "") -> Floats:
        """The whole column, which then counts as used. NaN for None."""
        if candidate is None:
            return np.broadcast_to(np.nan, len(self.table))
        return self._read(candidate, role or candidate.says.role, False)

    def seen(self, candidate: Candidate | None) -> Floats:
        """Its sample, with NaN for a bad cell."""
        if candidate is None:
            return np.broadcast_to(np.nan, len(self.sample))
        return self._read(candidate, candidate.says.role, True)

    def refuse(self, bad: Column, candidate: Candidate | None, problem: str) -> None:
        if candidate and bad.any():
            role = candidate.says.role
            self.bound(role, candidate).refuse(bad, self.role(role), problem)

    def holds_numbers(self, candidate: Candidate) -> bool:
        """By its first cells, so that a slip among numbers is an error. An empty column does."""
        if self.sample.grid.column(candidate.at).dtype != object:
            return bool(self.sample.grid.column(candidate.at).dtype != bool)
        cells = self._cells(candidate.at)
        return 4 * sum(map(values.opens_with_number, cells)) >= len(cells)

    def is_in_percent(self, candidate: Candidate) -> bool:
        return any("%" in cell for cell in self._cells(candidate.at))

    def _read(self, candidate: Candidate, role: str, in_sample: bool) -> Floats:
        if (key := (candidate.at, role, in_sample)) not in self._read_once:
            table = self.bound(role, candidate, in_sample=in_sample)
            infinite = role in ("z", "ci_low", "ci_high", "df", "df2", "p_decimals")
            numbers = table.numbers(self.role(role), counts=role in _COUNTS, infinite=infinite)
            self._read_once[key] = numbers
        return self._read_once[key]

    def _cells(self, at: int) -> list[str]:
        column = self.sample.grid.column(at)
        if column.dtype.kind == "f":
            column = column[~np.isnan(column)][:1]
        return values.first_filled(column.tolist(), _CELLS_SEEN)

    def _are_alike(self, first: Candidate, second: Candidate) -> bool:
        one, other = (self.sample.grid.column(c.at) for c in (first, second))
        return bool(np.array_equal(one.astype(str), other.astype(str)))

    def _named(self) -> list[Candidate]:
        """Every column of this arm: under the user's role, the vocabulary's, or the caller's."""
        table, roles = self.table, {self.role(role): role for role in STATISTIC_ROLES}
        order = [*roles, *self.chosen, *(role for role in self.chosen if role in roles)]
        given = {at: role for role in order for at in table.places.get(role, ())}
        for role in order[len(roles) :] if len(self.chosen) > 1 else ():
            if role in roles and given[table.places[role][0]] != role:
                raise table.one_column_for(role, given[table.places[role][0]])
        found = []
        for at, header in enumerate(table.grid.headers):
            bare, role = without_arm(header, self.arm), given.get(at, "")
            says = meaning(bare or "")
            if role in self.chosen and role not in roles:
                continue
            if role in self.chosen:
                says = says._replace(role=roles[role], rank=0, of="")
                if meaning(bare or "").role == "r" and says.role == "estimate":
                    says = says._replace(scale="r")
            elif self.role(says.role) in (*self.chosen, *table.off):
                continue
            elif role and not says.role:
                says = Meaning(roles[role], int(roles[role] != "estimate"))
            elif bare is None:
                continue
            found.append(Candidate(at, bare or header, says))
        return found

    def _split(self, whole: Candidate) -> list[Candidate]:
        """`0.41 (0.13 to 1.26)` is three columns, and the `1, 78` of an F test two."""
        role, at = whole.says.role, whole.at
        if role not in ("estimate", "r", "ci", "df", "se"):
            return [whole]
        spans_two = role == "ci" and [simplify(h) for h in self._headers[at + 1 : at + 2]] in (
            [""],
            ["interval"],
        )
        if spans_two and not self._mostly(at, values.LIMITS):
            # Stata's header stands over both limits.
            self._headers[at + 1] = self._headers[at + 1] or self._headers[at]
            return [whole.under("ci_low"), whole._replace(at=at + 1).under("ci_high")]
        if self.sample.grid.column(at).dtype != object:
            return [whole]
        if role == "df":
            is_pair = self._holds_two_df(at)
            return self._parts_of(whole, values.TWO_DF, ("df1", "df2")) if is_pair else [whole]
        has_se = role != "se" and re.search(r"\bs\.?e\b", whole.header, re.IGNORECASE)
        for applies, pattern, parts in (
            (role == "se", values.IN_BRACKETS, ("se",)),
            (role != "se", values.WITH_LIMITS, (role.replace("ci", "estimate"), *_LIMITS)),
            (has_se, values.WITH_SE, (role, "se")),
            (role == "ci", values.LIMITS, _LIMITS),
        ):
            if applies and self._mostly(at, pattern):
                return self._parts_of(whole, pattern, parts)
        return [whole]

    def _parts_of(self, whole: Candidate, pattern: str, roles: Sequence[str]) -> list[Candidate]:
        return [self._part(whole, pattern, roles, role) for role in roles]

    def _holds_two_df(self, at: int) -> bool:
        """Beside a t, `38,5` is one number."""
        pairs = [cell for cell in self._cells(at) if values.split(cell, values.TWO_DF)]
        if self.table.has(self.role("t")):
            pairs = [cell for cell in pairs if not re.fullmatch(r"\d+,\d+", cell)]
        return bool(pairs) and any(self.table.has(self.role(r)) for r in ("f", "statistic"))

    def _mostly(self, at: int, pattern: str) -> bool:
        cells = self._cells(at)
        return 0 < len(cells) <= 2 * sum(bool(values.split(cell, pattern)) for cell in cells)

    def _part(self, whole: Candidate, pattern: str, roles: Sequence[str], role: str) -> Candidate:
        position = roles.index(role)

        def load() -> Column:
            return values.part_of(self.table.grid.column(whole.at), pattern, position)

        self._parts[len(self._headers)], self._origins[len(self._headers)] = load, whole.at
        self._headers.append(self._headers[whole.at])
        says = whole.says._replace(role=role)
        if math.isnan(says.level):
            says = says._replace(level=values.level_in(self._cells(whole.at)))
        if position and roles[0] in ("estimate", "r"):
            says = says._replace(of=f"column {whole.at}")
        elif roles[0] in ("estimate", "r"):
            says = says._replace(of=f"column {whole.at}", rank=min(says.rank, 1))
        return Candidate(len(self._headers) - 1, whole.header, says)


def _is_exact(role: str, found: Sequence[Candidate]) -> bool:
    """Of `n` and `N`, the first is the role's own name."""
    return found[0].header == role != found[1].header
