"""The two limits of an interval, and where an estimate lies between them."""

from math import log
from typing import NamedTuple

_OFF_CENTRE = 0.1


class Limits(NamedTuple):
    low: float
    high: float
    low_decimals: int
    high_decimals: int
    is_percent: bool = False
    decimal_comma: bool = False

    def off_centre(self, value: float) -> float:
        """The distance from the middle, as a share of the width."""
        low, high = self.low, self.high
        return abs(value - (low + high) / 2) / (high - low) if high > low else 0

    def off_centre_in_logs(self, value: float) -> float:
        low, high = self.low, self.high
        if not (0 < low < high and value > 0):
            return 1
        return abs(log(value * value / (low * high))) / 2 / log(high / low)

    def rounding(self, decimals: float) -> float:
        """How far off centre rounding alone can put an estimate."""
        return float(10.0**-decimals) / 2 / max(self.high - self.low, 1e-300)

    def is_central(self, value: float, decimals: float) -> bool:
        allowed = _OFF_CENTRE + self.rounding(decimals)
        return self.off_centre(value) <= allowed or self.off_centre_in_logs(value) <= allowed

    def shapes(self, value: float, decimals: float) -> tuple[bool, bool]:
        """Whether the interval can be a difference's, and whether it can be a ratio's."""
        as_printed, in_logs = self.off_centre(value), self.off_centre_in_logs(value)
        best = min(as_printed, in_logs, _OFF_CENTRE) + min(self.rounding(decimals), 0.5) + 0.01
        return as_printed <= best, in_logs <= best
