"""What a user can say about a file where it does not speak for itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from replicast.atomic import PathLike


class Frame(Protocol):
    """A pandas, polars or Arrow table, or a dict of arrays."""

    def __getitem__(self, name: str, /) -> Any: ...


Source = PathLike | Frame


@dataclass(frozen=True)
class Layout:
    column: Mapping[str, str] = field(default_factory=dict)
    """The header to take for a role."""
    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None
