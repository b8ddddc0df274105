"""The original study, as a user names it or types its numbers."""

import math
import re
from collections.abc import Sequence

import numpy as np

from replicast.errors import InputError
from replicast.numerics.tails import fisher_se, se_from_interval
from replicast.pooling.shown import Display
from replicast.render.phrases import listed
from replicast.tables.roles import simplify

Given = str | tuple[float, float] | tuple[float, float, float] | None

_NAMES = ("original", "originalstudy")
_FEWEST_PEOPLE = 4


def find_original(
    given: Given, names: Sequence[str], display: Display, largest_se: float
) -> tuple[set[str], tuple[float, float] | None]:
    """The names of the rows to keep out of the pool, and an estimate and se that were typed."""
    usual = {name for name in names if simplify(name) in _NAMES}
    if given is None:
        return usual, None
    parts: Sequence[str | float] = () if isinstance(given, str | int | float) else given
    if isinstance(given, str | int | float):
        text = str(given).strip()
        alike = {name for name in names if name.casefold() == text.casefold()}
        if alike or text == "none":
            return {text} & alike or alike, None
        parts = _split(text, largest_se)
    try:
        numbers = [float(part) for part in parts]
    except (TypeError, ValueError):
        choices = listed(list(dict.fromkeys(names)), last="or")
        remedy = f"Give {_wanted(display)}, or one of the {display.units}: {choices}."
        raise InputError(f"is {given!r}. {remedy}", option="original") from None
    if len(numbers) not in (2, 3):
        lack = (
            f"{numbers[0]:g}, which lacks its standard error" if len(numbers) == 1 else repr(given)
        )
        raise InputError(f"is {lack}. Give {_wanted(display)}.", option="original")
    return usual, _on_scale(numbers, display)


def _split(text: str, largest_se: float) -> list[str]:
    """A comma may part the numbers, or be their decimal mark."""
    if whole := re.fullmatch(r"[-+]?(\d+),(\d+)", text):
        if whole[1] == "0" or whole[2][0] == "0" or float(whole[2]) > 10 * largest_se:
            return [text.replace(",", ".")]
    elif re.fullmatch(r"[-+]?\d+,\d+([;\s]+[-+]?\d+(,\d+)?)+", text):
        text = text.replace(",", ".")
    return re.split(r"[,;\s]+", text)


def _wanted(display: Display) -> str:
    if display.as_printed or display.scale == "linear":
        return "its estimate and se in the table's units, like 0.62,0.21"
    if display.scale == "log":
        return f"its {display.effect} and 95% interval, like 0.5,0.3,0.83"
    return "its correlation and sample size, like 0.4,60"


def _on_scale(numbers: list[float], display: Display) -> tuple[float, float]:
    """A standard error is always on the scale of the analysis."""
    estimate, *limits = np.array(numbers) if display.as_printed else display.forth(numbers)
    if len(limits) == 2:
        low, high = limits
        se = float(se_from_interval(low, high, 0.95)) if low <= estimate <= high else 0
    elif display.scale == "fisher-z" and numbers[1] >= _FEWEST_PEOPLE:
        se = float(fisher_se(numbers[1]))
    else:
        se = numbers[1]
    if not (math.isfinite(float(estimate) + se) and se > 0):
        remedy = f"Give {_wanted(display)}."
        raise InputError(
            f"needs a possible value and an se above zero. {remedy}", option="original"
        )
    return float(estimate), se
