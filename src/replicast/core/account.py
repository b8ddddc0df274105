"""The account of an input: what was read, used and excluded, and why."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from replicast.numerics.arrays import Column, Ints, group

_PLACES_KEPT = 20
_LISTED_AT_ONCE = 10_000


class Places(NamedTuple):
    """Where some units of an input are. Each part has a value for every unit."""

    row: Column
    """NaN for what is no row of a table."""
    name: Column
    """Of its document or record, or ""."""
    file: Column
    """Empty where there is one input."""

    @classmethod
    def of(cls, places: "Places | Column | Sequence[int | str]") -> "Places":
        """From row numbers or from names."""
        if isinstance(places, Places):
            return places
        blank = np.broadcast_to(np.array("", dtype=object), len(places))
        if len(places) and isinstance(places[0], str):
            return cls(np.broadcast_to(np.nan, len(places)), np.array(places, dtype=object), blank)
        return cls(np.asarray(places), blank, blank)

    def first(self, count: int) -> Iterator[int | str]:
        for row, name, file in zip(*(part[:count].tolist() for part in self), strict=True):
            place = name or ("" if math.isnan(row) else int(row))
            yield f"{file}:{place}" if file and isinstance(place, int) else place or file


@dataclass(frozen=True, eq=False)
class InputTable:
    """What a result's table takes over from one that was read, so that the two can be joined."""

    name: str
    rows: Ints
    labels: Callable[[], Mapping[str, Column]]
    """Loads its identifying columns."""
    index: Any = None
    """That of a pandas frame."""

    def loaded(self) -> Self:
        return replace(self, labels=dict(self.labels()).copy)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self.loaded())


@dataclass(frozen=True)
class Account:
    """What was read, used and excluded. Each unit is either used or counted under a reason.

    Attributes
    ----------
    source
        The name of the input.
    read, used, unit
        How many rows, findings or files were read and used, and which of these they are.
    excluded
        The count for each reason.
    places
        For each reason, where its first few exclusions are: row numbers or names.
    columns, ignored
        The header that filled each role, and the other headers.
    notes
        Whatever was assumed or reinterpreted, in sentences.
    sha256
        The input's checksum.
    """

    source: str
    read: int
    unit: str = "rows"
    excluded: Mapping[str, int] = field(default_factory=dict)
    places: Mapping[str, tuple[int | str, ...]] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    sha256: str = ""
    listing: Mapping[str, tuple[Places, ...]] = field(
        default_factory=dict, repr=False, compare=False
    )
    """All of the places of which `places` has the first."""
    tables: tuple[InputTable, ...] = field(default=(), repr=False, compare=False)

    @property
    def used(self) -> int:
        return self.read - sum(self.excluded.values())

    def exclude(self, reason: str, places: Places | Column | Sequence[int | str]) -> Self:
        """Count one exclusion for each of `places`."""
        at = Places.of(places)
        if len(at.row) == 0:
            return self
        first = (*self.places.get(reason, ()), *at.first(_PLACES_KEPT))
        earlier = self.listing[reason] if reason in self.places else ()
        return replace(
            self,
            excluded={**self.excluded, reason: self.excluded.get(reason, 0) + len(at.row)},
            places={**self.places, reason: first[:_PLACES_KEPT]},
            listing={**self.listing, reason: (*earlier, at)},
        )

    def exclusions(self) -> Iterator[tuple[str, Places]]:
        """Every exclusion that has a place, in batches of one reason."""
        return ((reason, at) for reason in self.places for at in self.listing[reason])

    def listed(self) -> Iterator[tuple[str, int | str, str]]:
        """Every excluded row, finding and file: its source, its row or name, and the reason."""
        for reason, at in self.exclusions():
            for start in range(0, len(at.row), _LISTED_AT_ONCE):
                some = (part[start : start + _LISTED_AT_ONCE].tolist() for part in at)
                for row, name, file in zip(*some, strict=True):
                    yield file or self.source, name or ("" if math.isnan(row) else int(row)), reason

    def listed_by_reason(self) -> list[dict[str, Any]]:
        """The same for JSON, in which a million rows are a million numbers."""
        found: dict[tuple[str, str], dict[str, list[Any]]] = {}
        for reason, at in self.exclusions():
            codes, files = group(at.file)
            order = np.argsort(codes, kind="stable")
            for file, some in zip(
                files, np.split(order, np.cumsum(np.bincount(codes))), strict=False
            ):
                entry = found.setdefault((reason, file or self.source), {"rows": [], "names": []})
                rows, names = at.row[some], at.name[some]
                entry["rows"] += rows[rows > 0].astype(np.int64).tolist()
                entry["names"] += names[names != ""].tolist()
        return [{"reason": key[0], "source": key[1], **entry} for key, entry in found.items()]

    def note(self, *sentences: str) -> Self:
        return replace(self, notes=tuple(dict.fromkeys((*self.notes, *sentences))))

    def to_dict(self) -> dict[str, Any]:
        return {
            "counts": {"read": self.read, "used": self.used, "excluded": dict(self.excluded)},
            "input": {
                "source": self.source,
                "unit": self.unit,
                "sha256": self.sha256 or None,
                "columns": dict(self.columns),
                "ignored_columns": list(self.ignored),
                "first_excluded": {reason: list(at) for reason, at in self.places.items()},
                "notes": list(self.notes),
            },
        }


def distinct_sources(accounts: Sequence[Account]) -> list[str]:
    """A name for each input. Two frames would otherwise share one."""
    seen: Counter[str] = Counter()
    names = []
    for account in accounts:
        name = account.tables[0].name if len(account.tables) == 1 else account.source
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def combine(accounts: Sequence[Account]) -> Account:
    """One account for several inputs."""
    if len(accounts) == 1:
        return accounts[0]
    from hashlib import sha256

    excluded: Counter[str] = Counter()
    listing: dict[str, list[Places]] = {}
    tables: list[InputTable] = []
    for account, name in zip(accounts, distinct_sources(accounts), strict=True):
        excluded.update(account.excluded)
        for reason, at in account.exclusions():
            files = np.where(at.file == "", np.array(name, dtype=object), at.file)
            listing.setdefault(reason, []).append(at._replace(file=files))
        is_one = len(account.tables) == 1
        tables += [replace(account.tables[0], name=name)] if is_one else account.tables
    places = {
        reason: tuple(islice((p for at in parts for p in at.first(_PLACES_KEPT)), _PLACES_KEPT))
        for reason, parts in listing.items()
    }
    units = {account.unit for account in accounts}
    return Account(
        source=f"{accounts[0].source} and {len(accounts) - 1:,} more",
        read=sum(account.read for account in accounts),
        unit=units.pop() if len(units) == 1 else "findings",
        excluded=dict(excluded),
        places=places,
        listing={reason: tuple(parts) for reason, parts in listing.items()},
        tables=tuple(tables),
        columns={role: name for account in accounts for role, name in account.columns.items()},
        ignored=tuple(dict.fromkeys(name for account in accounts for name in account.ignored)),
        notes=tuple(dict.fromkeys(note for account in accounts for note in account.notes)),
        sha256=sha256("".join(account.sha256 for account in accounts).encode()).hexdigest(),
    )
