"""What every verb returns. Text, JSON, tables, figures and reports all derive from it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from replicast.account import Account
from replicast.numerics.arrays import Column, Floats
from replicast.numerics.weighted import mean_and_interval
from replicast.version import VERSION

if TYPE_CHECKING:
    import pandas as pd

Columns = Mapping[str, Column | Sequence[Any]]


class Estimate(NamedTuple):
    """A value and its interval. A Bayesian value is the posterior mean."""

    value: float
    low: float
    high: float

    @classmethod
    def from_draws(cls, draws: Floats, level: float, weights: Floats | None = None) -> Self:
        return cls(*map(float, mean_and_interval(draws, level, weights)))


@dataclass(frozen=True)
class Estimates:
    """A column of estimates: three arrays of one length."""

    value: Floats
    low: Floats
    high: Floats

    def __getitem__(self, row: int) -> Estimate:
        return Estimate(float(self.value[row]), float(self.low[row]), float(self.high[row]))

    def __len__(self) -> int:
        return len(self.value)

    def mean(self) -> Estimate:
        """For estimates that share their errors, so that the limits average too."""
        return Estimate(float(self.value.mean()), float(self.low.mean()), float(self.high.mean()))

    def columns(self, name: str) -> dict[str, Floats]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


@dataclass(frozen=True)
class Records:
    """Columns of one length that JSON shows as a list of objects."""

    columns: Mapping[str, Column | Sequence[Any] | Estimates]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result(ABC):
    """Subclasses are declared with these same dataclass options."""

    kind: ClassVar[str]
    """Names the modules that present this result: `show.words.<kind>`, `show.figures.<kind>`."""

    account: Account
    level: float
    seed: int | None = None
    command: str = ""

    @abstractmethod
    def answer(self) -> Mapping[str, Any]:
        """The result's own JSON keys. Values may hold estimates, records and arrays."""

    @abstractmethod
    def table(self) -> Columns:
        """The columns of the result's main table."""

    def to_dict(self) -> dict[str, Any]:
        """Plain Python values that are strict JSON: what is not finite becomes None."""
        run = {"level": self.level, "seed": self.seed, "command": self.command, "version": VERSION}
        whole: dict[str, Any] = plain({**self.answer(), **self.account.to_dict(), "run": run})
        return whole

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(dict(self.table()))

    def frames(self) -> Iterator["pd.DataFrame"]:
        """The table in parts of one schema. A result that is too large for memory has many."""
        yield self.to_frame()

    def __repr__(self) -> str:
        from replicast.show.terminal import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from replicast.show.report import as_notebook_html

        return as_notebook_html(self)


def plain(value: Any) -> Any:
    """`value` as lists, dicts, text, finite numbers and None."""
    match value:
        case float():
            return float(value) if math.isfinite(value) else None
        case str() | int() | None:
            return value
        case np.ndarray() if value.dtype.kind == "f":
            return np.where(np.isfinite(value), value, np.array(None)).tolist()
        case np.ndarray() | np.generic():
            return plain(value.tolist())
        case Estimates():
            limits = zip(plain(value.value), plain(value.low), plain(value.high), strict=True)
            return [{"value": mid, "low": low, "high": high} for mid, low, high in limits]
        case Records():
            rows = zip(*map(plain, value.columns.values()), strict=True)
            return [dict(zip(value.columns, row, strict=True)) for row in rows]
        case Mapping():
            return {str(key): plain(item) for key, item in value.items()}
        case tuple() if hasattr(value, "_asdict"):
            return plain(value._asdict())
        case _:
            return [plain(item) for item in value]
