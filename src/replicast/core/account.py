"""The account of an input: what was read, used and excluded, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from replicast.numerics.arrays import Column

_PLACES_KEPT = 20


@dataclass(frozen=True)
class Account:
    """Every one of the `read` units is either used or counted under a reason in `excluded`."""

    source: str
    read: int
    unit: str = "rows"
    excluded: Mapping[str, int] = field(default_factory=dict)
    places: Mapping[str, tuple[int | str, ...]] = field(default_factory=dict)
    """For each reason, where its first few exclusions are: row numbers or names."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The header that filled each role."""
    ignored: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """Whatever was assumed or reinterpreted, in sentences."""
    sha256: str = ""

    @property
    def used(self) -> int:
        return self.read - sum(self.excluded.values())

    def exclude(self, reason: str, places: Column | Sequence[int | str]) -> Self:
        """Count one exclusion for each of `places`."""
        if len(places) == 0:
            return self
        first = [p if isinstance(p, str) else int(p) for p in places[:_PLACES_KEPT]]
        return replace(
            self,
            excluded={**self.excluded, reason: self.excluded.get(reason, 0) + len(places)},
            places={**self.places, reason: (*self.places.get(reason, ()), *first)[:_PLACES_KEPT]},
        )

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


def combine(accounts: Sequence[Account]) -> Account:
    """One account for several inputs."""
    if len(accounts) == 1:
        return accounts[0]
    from hashlib import sha256

    excluded: dict[str, int] = {}
    places: dict[str, tuple[int | str, ...]] = {}
    for account in accounts:
        for reason, count in account.excluded.items():
            named = (f"{account.source}:{place}" for place in account.places.get(reason, ()))
            excluded[reason] = excluded.get(reason, 0) + count
            places[reason] = (*places.get(reason, ()), *named)[:_PLACES_KEPT]
    units = {account.unit for account in accounts}
    return Account(
        source=f"{accounts[0].source} and {len(accounts) - 1:,} more",
        read=sum(account.read for account in accounts),
        unit=units.pop() if len(units) == 1 else "findings",
        excluded=excluded,
        places=places,
        columns={role: name for account in accounts for role, name in account.columns.items()},
        ignored=tuple(dict.fromkeys(name for account in accounts for name in account.ignored)),
        notes=tuple(dict.fromkeys(note for account in accounts for note in account.notes)),
        sha256=sha256("".join(account.sha256 for account in accounts).encode()).hexdigest(),
    )
