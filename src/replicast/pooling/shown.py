"""Effects as their readers know them: ratios for logs, and correlations for Fisher z."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from replicast.core.estimates import Estimate, Estimates
from replicast.numerics.arrays import Floats
from replicast.render.phrases import number

_LARGEST_LOG = 700


class Shown(NamedTuple):
    """The opening's numbers, as ratios or correlations where the effects are such."""

    mean: Estimate
    prediction: Estimate
    face_value: Estimate
    measure: str


class Display(NamedTuple):
    scale: str = "linear"
    """Of the analysis: "linear", "log" or "fisher-z"."""
    measure: str = ""
    """Such as "risk ratio"; empty where unknown."""
    unit: str = "site"
    """What a row is called: "site" or "study"."""
    as_printed: bool = True
    """Whether the table's own numbers are on the scale of the analysis."""

    @property
    def units(self) -> str:
        return "studies" if self.unit == "study" else "sites"

    @property
    def effect(self) -> str:
        return self.measure or {"log": "ratio", "fisher-z": "correlation"}.get(self.scale, "effect")

    @property
    def at_new(self) -> str:
        return "in a new study" if self.unit == "study" else "at a new site"

    @property
    def on_scale(self) -> str:
        """To follow the name of a quantity that has no meaning as a ratio or a correlation."""
        return {"log": " (log scale)", "fisher-z": " (Fisher z)"}.get(self.scale, "")

    def side(self, sign: str) -> str:
        """Of no effect, for "positive" or "negative"."""
        return {"positive": "above 1", "negative": "below 1"}[sign] if self.scale == "log" else sign

    def back(self, values: ArrayLike) -> Floats:
        found = np.asarray(values, dtype=np.float64)
        if self.scale == "log":
            return np.exp(np.clip(found, -_LARGEST_LOG, _LARGEST_LOG))
        return np.tanh(found) if self.scale == "fisher-z" else found

    def forth(self, values: ArrayLike) -> Floats:
        """NaN or infinite for what is no ratio, or no correlation."""
        with np.errstate(all="ignore"):
            to_scale = {"log": np.log, "fisher-z": np.arctanh}.get(self.scale, np.positive)
            return np.asarray(to_scale(values), dtype=np.float64)

    def estimate(self, estimate: Estimate) -> Estimate:
        return Estimate(*self.back(estimate).tolist())

    def columns(self, name: str, estimates: Estimates) -> dict[str, Floats]:
        """For a file, under a header that names the scale. `name` may be empty."""
        measure = "" if self.scale == "linear" else self.effect.replace(" ", "_")
        shown = Estimates(*map(self.back, vars(estimates).values()))
        return shown.columns(f"{name}_{measure}".strip("_"))

    def form(self, main: Estimate) -> Callable[[float], str]:
        """From the analysis's scale to text, with the decimals that tell `main`'s ends apart."""
        _, low, high = self.back(main)
        width = min(high - low, 0.99 if self.scale != "linear" else math.inf)
        if not 1e-5 < width < 1e5:
            digits = math.log10(max(abs(high) / width, 10)) if 0 < width < math.inf else 1
            shape = partial(number, digits=min(math.ceil(digits) + 2, 15))
            return lambda value: shape(float(self.back(value)))
        decimals = max(0, 1 + (width >= 1) - math.floor(math.log10(width)))
        # A limit that is rounded onto no effect would hide which side it is on.
        decimals += bool(
            main.low < 0 < main.high and self.back(0) in np.round([low, high], decimals)
        )

        def text(value: float) -> str:
            shown = float(self.back(value))
            is_far = abs(shown) > 1e9 or (self.scale == "log" and shown < 10.0**-decimals)
            return number(shown, 2) if is_far or math.isnan(shown) else f"{shown:z,.{decimals}f}"

        return text
