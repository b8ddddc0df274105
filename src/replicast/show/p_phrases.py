"""p-values and other numbers below one, which are printed without their leading zero."""

import math

from replicast.show.phrases import MISSING

_SMALLEST_DECIMAL = 1e-9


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
