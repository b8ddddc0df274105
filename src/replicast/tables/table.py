"""A table whose columns have been matched to roles, and read as numbers, labels or flags."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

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
from replicast.tables.summaries import without_labelled_summaries
from replicast.tables.vocabulary import role_of

Parsed = TypeVar("Parsed")

NO_COLUMN = "none"
"""Chosen as a role's column, it leaves the role empty whatever the headers."""
_CELLS_FOR_EVIDENCE = 2000
_CELLS_NAMED = 15


class _BadCells(NamedTuple):
    at: int
    """The column."""
    header: str
    rows: Ints
    cells: list[str]
    """The first few."""
    problem: str


@dataclass
class _Log:
    """What has been read of a table so far."""

    used: dict[str, str] = field(default_factory=dict)
    labels: set[str] = field(default_factory=set)
    numbers: dict[int, str] = field(default_factory=dict)
    """The role that the user chose for each column that was read as numbers."""
    notes: list[str] = field(default_factory=list)
    bad: list[_BadCells] = field(default_factory=list)
    checks: int = 0
    """How many `checking` blocks are open."""


@dataclass(frozen=True)
class Table:
    """Reading a role marks its column as used, so ask for `account` last."""

    grid: Grid
    places: Mapping[str, list[int]]
    layout: Layout
    off: tuple[str, ...] = ()
    """The roles that the user switched off."""
    holds_options: bool = False
    """Whether its columns were typed as options, each under its own name."""
    _log: _Log = field(default_factory=_Log)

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
        used = self._log.used
        ignored = tuple(h for h in self.grid.headers if h and h not in used.values())
        labels = [used[role] for role in used if role in self._log.labels - {"text"}]
        # The rows of stored findings know their places in the papers, not in this table.
        tables = () if "z_low" in used else (input_table(self.grid, labels, ignored),)
        account = replace(self.grid.account, columns=dict(used), ignored=ignored, tables=tables)
        return account.note(*self.notes)

    @property
    def notes(self) -> list[str]:
        return self._log.notes

    def note(self, sentence: str) -> None:
        self._log.notes.append(sentence)

    def count_as_used(self, role: str) -> None:
        if header := self.header(role):
            self._log.used[role] = header

    def count_as_unused(self, *roles: str) -> None:
        for role in roles:
            self._log.used.pop(role, None)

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

    def sample(self, step: int) -> "Table":
        """Every so many rows, to look at: nothing counts as used, and a bad cell is missing."""
        return replace(self, grid=self.grid.take(slice(None, None, step)), _log=_Log(checks=1))

    def lacks(self, wanted: str) -> InputError:
        """The error for a table without the columns described by `wanted`."""
        headers = [header[:40] for header in self.grid.headers if header]
        return InputError(
            f"{self.source} needs {wanted}, but its columns are {', '.join(headers[:20])}"
            f"{', …' if len(headers) > 20 else ''}. Rename them, or use "
            f"{spelled('column', {'ROLE': 'NAME'})}."
        )

    def one_column_for(self, role: str, other: str) -> InputError:
        both = f"names {self.header(role)!r} for both {role} and {other}."
        return InputError(f"{both} Give each a column of its own.", option="column")

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Go on past bad cells, and name them all in one error at the end."""
        self._log.checks += 1
        try:
            with np.errstate(all="ignore"):
                yield
        except InputError:
            # A bad cell may be the cause of this error, so it comes first.
            if not self._log.bad or self._log.checks > 1:
                raise
        finally:
            self._log.checks -= 1
        if self._log.bad and not self._log.checks:
            raise self._bad_cells()

    def refuse(self, bad: Bools, role: str, problem: str) -> None:
        """Stop if there are `bad` rows. `problem` follows a cell's value and gives the remedy."""
        if not bad.any():
            return
        at, rows = self.places[role][0], self.rows[bad]
        for earlier in self._log.bad:
            rows = np.setdiff1d(rows, earlier.rows) if earlier.header == self.header(role) else rows
        first = self.grid.column(at)[np.searchsorted(self.rows, rows[:_CELLS_NAMED])]
        cells = [values.label(cell)[:60] for cell in first.tolist()]
        self._log.bad.append(_BadCells(at, self.header(role), rows, cells, problem))
        if not self._log.checks:
            raise self._bad_cells()

    def _bad_cells(self) -> InputError:
        found, self._log.bad = self._log.bad, []
        if self.holds_options:
            problem = found[0].problem.replace(", or empty the cell", "")
            return InputError(f"is {found[0].cells[0]}, which {problem}", option=found[0].header)
        # Every kind of problem is named before any is named twice.
        named = sorted(
            (nth, int(row), bad.at, f"row {row}, column {bad.header!r}: {cell!r}", bad.problem)
            for bad in found
            for nth, (row, cell) in enumerate(zip(bad.rows, bad.cells, strict=False))
        )[:_CELLS_NAMED]
        lines, said = [], set()
        for *_, place, problem in sorted(named, key=lambda cell: cell[1:3]):
            without_remedy = problem.split(". ")[0].rstrip(".") + "."
            lines.append(f"{place} {without_remedy if problem in said else problem}")
            said.add(problem)
        count = sum(len(bad.rows) for bad in found)
        if count == 1:
            return InputError(f"{self.source}, {lines[0]}")
        lines += [f"and {count - len(lines):,} more."] * (count > len(lines))
        return InputError("\n  ".join([f"{self.source} has {count:,} cells to correct:", *lines]))

    def numbers(self, role: str, *, counts: bool = False, infinite: bool = False) -> Floats:
        """NaN where a cell, or the whole column, is missing. With `counts`, 1,204 is whole."""
        if not self.has(role):
            return np.broadcast_to(np.nan, len(self))
        raw = self._raw(role, as_numbers=True)
        numbers = self._typed_numbers(role, raw, counts) if raw.dtype == object else raw
        numbers = numbers.astype(np.float64, copy=False)
        if not infinite:
            self.refuse(np.isinf(numbers), role, "is not finite. Correct it, or empty the cell.")
        return numbers

    def labels(
        self,
        role: str,
        *,
        merge_case: bool = False,
        identifies: bool = True,
        unify: Callable[[str], str] | None = None,
    ) -> Labels:
        """Text, "" where missing. With `merge_case`, `Social` and `social` are one label."""
        if not self.has(role):
            return np.broadcast_to(np.array("", dtype=object), len(self))
        self._log.labels.update([role] * identifies)
        # Findings point into a text, so it keeps its spacing.
        parse = values.as_text if role in ("text", "sentence") else values.label
        raw = self._raw(role)
        codes, names = self._parse(role, raw, str if raw.dtype.kind in "iu" else parse, "", "")
        if unify and raw.dtype == object:
            names = list(map(unify, names))
        if merge_case:
            spelling: dict[str, str] = {}
            for code, _ in Counter(codes.tolist()).most_common():
                names[code] = spelling.setdefault(loosely(names[code]), names[code])
        return np.array(names, dtype=object)[codes]

    def flags(self, role: str) -> Bools:
        """False where missing."""
        if not self.has(role):
            return np.broadcast_to(False, len(self))
        codes, parsed = self._parse(
            role, self._raw(role), values.flag, "yes or no. Write 1 or 0.", False
        )
        return np.array(parsed, dtype=bool)[codes]

    def p_values(self, role: str) -> tuple[Floats, Labels, Floats]:
        """Each p, its relation ("" where missing) and its decimals (infinity where exact)."""
        raw = self._raw(role, as_numbers=True)
        if raw.dtype == object:
            remedy = "a p-value. Write it like .03, <.001 or ns."
            codes, parsed = self._parse(role, raw, values.p_value, remedy, values.p_value(""))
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

    def _raw(self, role: str, *, as_numbers: bool = False) -> Column:
        at = self.places[role][0]
        is_chosen = as_numbers and role in self.layout.column
        if is_chosen and (other := self._log.numbers.setdefault(at, role)) != role:
            raise self.one_column_for(other, role)
        first, *twins = (self.grid.column(index) for index in self.places[role])
        if not all(np.array_equal(first.astype(str), twin.astype(str)) for twin in twins):
            raise InputError(
                f"{self.source} has more than one column named {self.header(role)!r}. Rename one."
            )
        self.count_as_used(role)
        return first

    def _parse(
        self, role: str, raw: Column, parse: Callable[[Any], Parsed], wanted: str, missing: Parsed
    ) -> tuple[Ints, list[Parsed]]:
        """Parse each distinct cell once."""
        codes, distinct = group(raw)
        parsed = []
        failures: dict[bool, list[int]] = {}
        for code, cell in enumerate(distinct):
            try:
                parsed.append(parse(cell))
            except ValueError as error:
                parsed.append(missing)
                failures.setdefault(isinstance(error, values.Ambiguous), []).append(code)
        for is_ambiguous, failed in failures.items():
            marks = " or ".join(spelled("decimal", mark) for mark in ",.")
            both_ways = f"can be read two ways. Give {marks} to settle it."
            self.refuse(
                np.isin(codes, failed), role, both_ways if is_ambiguous else f"is not {wanted}"
            )
        return codes, parsed

    def _typed_numbers(self, role: str, raw: Column, counts: bool) -> Floats:
        mark = self._decimal_mark(raw, counts)
        if mark == ".":
            with suppress(ValueError, TypeError):
                return raw.astype(np.float64)
        wanted = "a number. Correct it, or empty the cell."
        codes, parsed = self._parse(
            role, raw, lambda cell: values.number(cell, mark), wanted, np.nan
        )
        return np.array(parsed, dtype=np.float64)[codes]

    def _decimal_mark(self, raw: Column, counts: bool) -> str | None:
        """How to read 1,234 and 1.234: by the option, the column, the table, or convention."""
        sample = raw[:: max(1, len(raw) // _CELLS_FOR_EVIDENCE)].tolist()
        if mark := self.layout.decimal or values.decimal_mark(sample[:50]):
            return mark
        with suppress(TypeError):
            if "," not in (whole := "".join(raw.tolist())) and "." not in whole:
                return "."
        marked = (c for c in raw.tolist() if isinstance(c, str) and ("," in c or "." in c))
        doubtful = next(filter(values.could_be_either, marked), None)
        if mark := "." if doubtful is None else values.decimal_mark(sample):
            return mark
        used, other = ",." if "," in str(doubtful) else ".,"
        if counts and any(values.tidy(cell).isdigit() for cell in sample):
            return other
        known = (at for at, header in enumerate(self.grid.headers) if role_of(header))
        columns = map(self.grid.column, {*known, *(at[0] for at in self.places.values())})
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
    if not places.keys() & {"text", "z_low"}:
        grid = without_labelled_summaries(
            grid, places["site"] if "site" in chosen and "site" in places else []
        )
    off = tuple(layout.column.keys() - chosen.keys())
    table = Table(grid, places, replace(layout, column=chosen), off)
    for role, name in chosen.items():
        if not table.has(role):
            raise table.lacks(f"the column {name!r}")
    if not len(table):
        raise InputError(f"{table.source} has no rows of data. Add them below a header.")
    return table
