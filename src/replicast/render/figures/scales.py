"""The range, ticks and label of an axis."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike


class Scale(NamedTuple):
    label: str
    low: float
    high: float
    ticks: Sequence[float] = ()
    names: Sequence[str] = ()
    is_log: bool = False

    def share(self, values: ArrayLike) -> Any:
        """How far along the axis values lie, from 0 to 1."""
        stretch = np.log if self.is_log else np.positive
        low, high = stretch([self.low, self.high])
        return (stretch(values) - low) / (high - low)


def plain(value: float) -> str:
    is_everyday = value == 0 or 1e-4 <= abs(value) < 1e10
    return (f"{value:z,.10g}" if is_everyday else f"{value:.6g}").replace("-", "−")


def as_percent(share: float) -> str:
    return f"{plain(share * 100)}%"


def shares(label: str, steps: int = 4, margin: float = 0.0) -> Scale:
    """From 0% to 100%."""
    ticks = [step / steps for step in range(steps + 1)]
    return Scale(label, -margin, 1 + margin, ticks, list(map(as_percent, ticks)))


def linear(
    label: str,
    *values: ArrayLike,
    form: Callable[[float], str] = plain,
    margin: float = 0.05,
    whole: bool = False,
) -> Scale:
    """Wide enough for every finite one of `values`. An axis that starts at zero stays there."""
    every = np.concatenate([np.ravel(np.asarray(part, dtype=float)) for part in values])
    every = every[np.isfinite(every)]
    low, high = (float(every.min()), float(every.max())) if len(every) else (0.0, 1.0)
    reach = high - low or abs(high) or 1.0
    low, high = low and low - margin * reach, max(high + margin * reach, low + reach)
    found = MaxNLocator(7, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high)
    ticks = [float(tick) for tick in found if low <= tick <= high + reach * 1e-9]
    return Scale(label, low, high, ticks, list(map(form, ticks)))


def logarithmic(label: str, low: float, high: float, form: Callable[[float], str] = plain) -> Scale:
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    steps = (1, 2, 5) if high / low < 2000 else (1,)
    every = (step * 10.0**decade for decade in decades for step in steps)
    ticks = [tick for tick in every if low * 0.999 <= tick <= high * 1.001]
    return Scale(label, low, high, ticks, list(map(form, ticks)), is_log=True)


def counts(label: str, high: float, per_unit: float) -> Scale:
    """For a histogram that is drawn as a density, of which one unit is `per_unit` results."""
    named = linear(label, 0, high * per_unit, margin=0)
    return named._replace(high=high, ticks=[tick / per_unit for tick in named.ticks])


def unmarked(high: float, low: float = 0.0) -> Scale:
    """For a density or a list of rows, whose numbers would tell a reader nothing."""
    return Scale("", low, high)
