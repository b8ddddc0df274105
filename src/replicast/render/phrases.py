"""Numbers as people read them."""

import math
from collections.abc import Callable, Sequence

from replicast.core.estimates import Estimate

MISSING = "–"
_SMALLEST_DECIMAL = 1e-9


def number(value: float, digits: int = 3) -> str:
    """About `digits` significant digits, without an exponent in the everyday range."""
    if not math.isfinite(value):
        return MISSING if math.isnan(value) else f"{value}".replace("inf", "∞")
    if value == 0 or not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits}g}"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def fixed(value: float, decimals: int = 2) -> str:
    return MISSING if math.isnan(value) else f"{value:z.{decimals}f}"


def percent(share: float) -> str:
    """A whole percentage that never rounds a doubt away to 0% or 100%."""
    if 0 < share < 0.005:
        return "<1%"
    if 0.995 <= share < 1:
        return ">99%"
    return MISSING if math.isnan(share) else f"{share:z.0%}"


def in_100(chance: float) -> str:
    """A natural frequency, to follow "of 100 findings like this one, …"."""
    if chance < 0.005:
        return "fewer than 1"
    return "more than 99" if chance >= 0.995 else f"about {chance * 100:.0f}"


def span(estimate: Estimate, form: Callable[[float], str] = number) -> str:
    return f"{form(estimate.low)} to {form(estimate.high)}"


def with_interval(estimate: Estimate, form: Callable[[float], str] = number) -> str:
    return f"{form(estimate.value)} ({span(estimate, form)})"


def interval_name(level: float) -> str:
    return f"{level * 100:g}% interval"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 12, last: str = "and") -> str:
    """`a, b and c`, or `a, b and 5 more`."""
    shown = list(items) if len(items) <= most else [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def p_number(p: float) -> str:
    """Two significant digits, or three where two would round to the threshold of .05."""
    rounded = f"{p:.{3 if 0.0495 <= p < 0.0505 else 2}g}"
    if float(rounded) < _SMALLEST_DECIMAL:
        return rounded
    return f"{float(rounded):.12f}".strip("0").removesuffix(".")


def p_of_test(p: float, equals: str = "") -> str:
    """The outcome of a test, as journals print it: `< .001`, or `equals` and three decimals."""
    return "< .001" if p < 0.001 else equals + three_decimals(p)


def three_decimals(value: float) -> str:
    return MISSING if math.isnan(value) else f"{value:z.3f}".replace("0.", ".", abs(value) < 1)
