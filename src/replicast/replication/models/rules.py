"""The simple forecasters that a model has to beat."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from replicast.numerics.arrays import Floats
from replicast.numerics.tails import critical_z
from replicast.replication.models.pairs import Pairs

_P005_Z = critical_z(0.005)


class Rules(NamedTuple):
    """Rates of success in the training pairs."""

    base_rate: float
    field_rates: Mapping[str, float]
    below_p005: float
    above_p005: float

    @classmethod
    def learn(cls, pairs: Pairs, success: Floats) -> Self:
        """`success` is NaN where it is unknown or hidden."""
        known, strong = ~np.isnan(success), pairs.z_o >= _P005_Z
        base = _rate(success[known], 0.5)
        fields = {
            name.casefold(): _rate(success[known & (pairs.field == name)], base)
            for name in sorted(set(pairs.field))
        }
        return cls(
            base, fields, *(_rate(success[known & side], base) for side in (strong, ~strong))
        )

    def forecasts(self, pairs: Pairs) -> dict[str, Floats]:
        by_field = [self.field_rates.get(name.casefold(), self.base_rate) for name in pairs.field]
        return {
            "base_rate": np.full(len(pairs), self.base_rate),
            "field_rate": np.array(by_field),
            "p005_rule": np.where(pairs.z_o >= _P005_Z, self.below_p005, self.above_p005),
        }


def _rate(success: Floats, otherwise: float) -> float:
    """Half a case away from 0 and 1, so that no rule claims certainty."""
    count = len(success)
    return min(max(float(success.sum()), 0.5), count - 0.5) / count if count else otherwise
