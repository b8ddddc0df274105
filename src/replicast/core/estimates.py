"""Values with their intervals, and results as plain values for JSON."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from replicast.numerics.arrays import Column, Floats
from replicast.numerics.weighted import mean_and_interval

Columns = Mapping[str, Column | Sequence[Any]]


class Estimate(NamedTuple):
    """A value and its interval. A Bayesian value is the posterior mean.

    `float()` gives the value, and a format such as `:.2f` applies to it.

    Attributes
    ----------
    value, low, high
        The estimate, and the limits of its interval.
    """

    value: float
    low: float
    high: float

    def __float__(self) -> float:
        return float(self.value)

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else str(self)

    @classmethod
    def from_draws(cls, draws: Floats, level: float, weights: Floats | None = None) -> Self:
        return cls(*map(float, mean_and_interval(draws, level, weights)))


@dataclass(frozen=True)
class Estimates:
    """A column of estimates: `estimates[0]` is an `Estimate`, and NumPy sees the values.

    Attributes
    ----------
    value, low, high
        Arrays of one length.
    """

    value: Floats
    low: Floats
    high: Floats

    def __getitem__(self, row: int) -> Estimate:
        return Estimate(float(self.value[row]), float(self.low[row]), float(self.high[row]))

    def __len__(self) -> int:
        return len(self.value)

    def __iter__(self) -> Iterator[Estimate]:
        return (self[row] for row in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.value, dtype, copy=copy)

    def __float__(self) -> float:
        if len(self) != 1:
            raise TypeError(f"There are {len(self):,} estimates. Choose one, as in [0].")
        return float(self[0])

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else str(self)

    def mean(self) -> Estimate:
        """For estimates that share their errors, so that the limits average too."""
        return Estimate(float(self.value.mean()), float(self.low.mean()), float(self.high.mean()))

    def columns(self, name: str) -> dict[str, Floats]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


@dataclass(frozen=True)
class Records:
    """Columns of one length that JSON shows as a list of objects."""

    columns: Mapping[str, Column | Sequence[Any] | Estimates]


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
