"""Which named data sets are there?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from replicast.result import Columns, Result


class Entry(NamedTuple):
    name: str
    command: str
    simulated: bool
    about: str
    path: str
    """Empty until it is downloaded."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Catalogue(Result):
    kind = "datasets"

    entries: Sequence[Entry]

    def answer(self) -> Mapping[str, Any]:
        return {"datasets": self.entries}

    def table(self) -> Columns:
        return dict(zip(Entry._fields, zip(*self.entries, strict=True), strict=True))
