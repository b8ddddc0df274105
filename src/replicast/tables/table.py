"""A table whose columns have been matched to roles, and read as numbers, labels or flags."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from replicast.core.account import Account
from replicast.core.options import Layout, Source
from replicast.core.rounding import p_decimals
from replicast.errors import InputError
from replicast.numerics.arrays import Bools, Column, Floats, Ints, Labels, group, loosely
from replicast.spelling import spelled
from replicast.tables import values
from replicast.tables.grid import Grid, read_grid
from replicast.tables.identifiers import input_table
from replicast.tables.roles import Roles, check_chosen_roles, header_score, match_roles

Parsed = TypeVar("Parsed")

NO_COLUMN = "none"
"""Chosen as a role's column, it leaves the role empty whatever the headers."""
_CELLS_FOR_EVIDENCE = 2000


@dataclass(frozen=True)
class Table:
    """Reading a role marks its column as used, so ask for `account` last."""

    grid: Grid
    places: Mapping[str, list[int]]
    layout: Layout
    _used: dict[str, str] = field(default_factory=dict)
    _labelled: set[str] = field(default_factory=set)
    _notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.grid.rows)

    @property
    def source(self) -> str:
        return self.grid.account.source

    @property
    def rows(self) -> Ints:
        return self.grid.rows

    @property
    def account(self) -> Account:
        ignored = tuple(h for h in self.grid.headers if h and h not in self._used.values())
        labels = [name for role, name in self._used.items() if role in self._labelled - {"text"}]
        # The rows of stored findings know their places in the papers, not in this table.
        tables = () if "z_low" in self._used else (input_table(self.grid, labels, ignored),)
        account = replace(self.grid.account, columns=dict(self._used), ignored=ignored)
        return replace(account, tables=tables).note(*self._notes)

    def note(self, sentence: str) -> None:
        self._notes.append(sentence)

    def has(self, *roles: str) -> bool:
        return all(role in self.places for role in roles)

    def header(self, role: str) -> str:
        return self.grid.headers[self.places[role][0]]

    def holds_numbers(self, role: str) -> bool:
        raw = self.grid.column(self.places[role][0])
        return values.are_numbers(raw) if raw.dtype == object else raw.dtype != bool

    def is_in_percent(self, role: str) -> bool:
        first = self.grid.column(self.places[role][0])[:_CELLS_FOR_EVIDENCE]
        return first.dtype == object and any("%" in str(cell) for cell in first)

    def head(self, count: int) -> "Table":
        """The first rows, to look at without marking any column as used."""
        load = self.grid.column
        grid = replace(self.grid, column=lambda at: load(at)[:count], rows=self.rows[:count])
        return Table(grid, self.places, self.layout)

    def lacks(self, wanted: str) -> InputError:
        """The error for a table without the columns described by `wanted`."""
        headers = [header[:40] for header in self.grid.headers if header]
        return InputError(
            f"{self.source} needs {wanted}, but its columns are {', '.join(headers[:20])}"
            f"{', …' if len(headers) > 20 else ''}. Rename them, or use "
            f"{spelled('column', {'ROLE': 'NAME'})}."
        )

    def refuse(self, bad: Bools, role: str, problem: str) -> None:
        """Stop at the first `bad` row. `problem` follows its value and gives the remedy."""
        if bad.any():
            first, others = int(bad.argmax()), int(bad.sum()) - 1
            cell = values.label(self._raw(role)[first : first + 1].tolist()[0])
            raise InputError(
                f"{self.source}, row {self.rows[first]}, column {self.header(role)!r}: "
                f"{cell[:60]!r} {problem}" + (f" Rows like it: {others:,} more." if others else "")
            )

    def numbers(self, role: str, *, counts: bool = False, infinite: bool = False) -> Floats:
        """NaN where a cell, or the whole column, is missing. With `counts`, 1,204 is whole."""
        if not self.has(role):
            return np.broadcast_to(np.nan, len(self))
        raw = self._raw(role)
        numbers = self._typed_numbers(role, raw, counts) if raw.dtype == object else raw
        numbers = numbers.astype(np.float64, copy=False)
        if not infinite:
            self.refuse(np.isinf(numbers), role, "is not finite. Correct it, or empty the cell.")
        return numbers

    def labels(self, role: str, *, merge_case: bool = False) -> Labels:
        """Text, "" where missing. With `merge_case`, `Social` and `social` are one label."""
        if not self.has(role):
            return np.broadcast_to(np.array("", dtype=object), len(self))
        self._labelled.add(role)
        codes, names = self._parse(role, self._raw(role), values.label, "")
        if merge_case:
            spelling: dict[str, str] = {}
            for code, _ in Counter(codes.tolist()).most_common():
                names[code] = spelling.setdefault(loosely(names[code]), names[code])
        return np.array(names, dtype=object)[codes]

    def flags(self, role: str) -> Bools:
        """False where missing."""
        if not self.has(role):
            return np.broadcast_to(False, len(self))
        codes, parsed = self._parse(role, self._raw(role), values.flag, "yes or no. Write 1 or 0.")
        return np.array(parsed, dtype=bool)[codes]

    def p_values(self, role: str) -> tuple[Floats, Labels, Floats]:
        """Each p, its relation ("" where missing) and its decimals (infinity where exact)."""
        raw = self._raw(role)
        if raw.dtype == object:
            remedy = "a p-value. Write it like .03, <.001 or ns."
            codes, parsed = self._parse(role, raw, values.p_value, remedy)
            numbers, relations, decimals = zip(*parsed, strict=True)
            p, printed = np.array(numbers, float)[codes], np.array(decimals, float)[codes]
            relation = np.array(relations, dtype=object)[codes]
        else:
            p, printed = raw.astype(np.float64), np.broadcast_to(np.nan, len(raw))
            if raw.dtype == np.float32:
                # Single precision, as from Stata, turns .03 into .029999999.
                p = np.where(p.round(6).astype(np.float32) == raw, p.round(6), p)
            relation = np.array(["=", ""], dtype=object)[np.isnan(p).astype(np.intp)]
        return p, relation, p_decimals(p, printed, relation == "=")

    def _raw(self, role: str) -> Column:
        first, *twins = (self.grid.column(index) for index in self.places[role])
        if not all(np.array_equal(first.astype(str), twin.astype(str)) for twin in twins):
            raise InputError(
                f"{self.source} has more than one column named {self.header(role)!r}. Rename one."
            )
        self._used[role] = self.header(role)
        return first

    def _parse(
        self, role: str, raw: Column, parse: Callable[[Any], Parsed], wanted: str
    ) -> tuple[Ints, list[Parsed]]:
        """Parse each distinct cell once."""
        codes, distinct = group(raw)
        parsed = []
        for code, cell in enumerate(distinct):
            try:
                parsed.append(parse(cell))
            except values.Ambiguous:
                marks = " or ".join(spelled("decimal", mark) for mark in ",.")
                problem = f"can be read two ways. Give {marks} to settle it."
                self.refuse(codes == code, role, problem)
            except ValueError:
                self.refuse(codes == code, role, f"is not {wanted}")
        return codes, parsed

    def _typed_numbers(self, role: str, raw: Column, counts: bool) -> Floats:
        mark = self._decimal_mark(raw, counts)
        if mark == ".":
            with suppress(ValueError, TypeError):
                return raw.astype(np.float64)
        wanted = "a number. Correct it, or empty the cell."
        codes, parsed = self._parse(role, raw, lambda cell: values.number(cell, mark), wanted)
        return np.array(parsed, dtype=np.float64)[codes]

    def _decimal_mark(self, raw: Column, counts: bool) -> str | None:
        """How to read 1,234 and 1.234: by the option, the column, the table, or convention."""
        sample = raw[:: max(1, len(raw) // _CELLS_FOR_EVIDENCE)].tolist()
        if mark := self.layout.decimal or values.decimal_mark(sample[:50]):
            return mark
        marked = (c for c in raw.tolist() if isinstance(c, str) and ("," in c or "." in c))
        doubtful = next(filter(values.could_be_either, marked), None)
        if mark := "." if doubtful is None else values.decimal_mark(sample):
            return mark
        used, other = ",." if "," in str(doubtful) else ".,"
        if counts and any(values.tidy(cell).isdigit() for cell in sample):
            return other
        columns = (self.grid.column(indices[0]) for indices in self.places.values())
        mark = values.decimal_mark(
            chain.from_iterable(
                islice(c, _CELLS_FOR_EVIDENCE) for c in columns if c.dtype == object
            )
        )
        if mark == used:
            return mark
        has_decimal_commas = self.grid.separator == ";"
        could_be_padding = all(str(cell).endswith(".000") for cell in sample)
        if counts and (mark or has_decimal_commas or not could_be_padding):
            return other
        if mark is None and not counts and (used == "." or has_decimal_commas):
            return used
        return None


def read_table(source: Source, roles: Roles, layout: Layout | None = None) -> Table:
    """Read CSV, TSV, Excel, Parquet or a frame, and find the columns that fill `roles`."""
    layout = layout or Layout()
    check_chosen_roles(roles, layout.column)
    grid = read_grid(source, layout, header_score(roles, layout.column))
    places = match_roles(grid.headers, roles, layout.column)
    chosen = {role: name for role, name in layout.column.items() if name != NO_COLUMN}
    table = Table(grid, places, replace(layout, column=chosen))
    for role, name in chosen.items():
        if not table.has(role):
            raise table.lacks(f"the column {name!r}")
    if not len(table):
        raise InputError(f"{table.source} has no rows of data. Add them below a header.")
    return table
