"""`naive`, `filter` and `mixture`: real effects follow one normal on the Fisher z scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from replicast.numerics.arrays import Floats
from replicast.numerics.posterior import Draws
from replicast.numerics.priors import Beta, HalfNormal, Normal, Prior
from replicast.replication.models.belief import Values
from replicast.replication.models.model import Effects, PairModel, Repeats, Studies


@dataclass(frozen=True, kw_only=True)
class ClassicModel(PairModel):
    @property
    def is_filtered(self) -> bool:
        return self.name != "naive"

    @property
    def _share_names(self) -> list[str]:
        return [f"real_share[{name}]" for name in self.fields] or ["real_share"]

    def own_priors(self) -> dict[str, Prior]:
        priors: dict[str, Prior] = dict.fromkeys(self._share_names, Beta(1, 1))
        priors |= {"effect_mean": Normal(0.2, 0.2), "effect_sd": HalfNormal(0.3)}
        if self.name == "mixture":
            priors |= {"repeat_fraction": Beta(4, 2), "site_sd": HalfNormal(0.1)}
        return priors

    def tables(self, draws: Draws) -> dict[str, Floats]:
        shares = np.array([draws[name] for name in self._share_names])
        # An unknown field is each known one in turn, so its forecast is their average.
        turn = np.arange(shares.shape[1])
        return {"shares": np.vstack([shares, shares[turn % len(shares), turn]])}

    def shares(self, draws: Draws, studies: Studies) -> tuple[Floats, Values]:
        return draws["shares"][studies.field], 1.0

    def effects(self, draws: Draws, se: Floats) -> Sequence[Effects]:
        return [Effects(1.0, draws["effect_mean"], np.square(draws["effect_sd"]))]

    def repeats(
        self, draws: Draws, studies: Studies, mean: Floats, variance: Floats
    ) -> Sequence[Repeats]:
        if self.name != "mixture":
            return [Repeats(1.0, mean, variance)]
        kept = draws["repeat_fraction"]
        return [Repeats(1.0, kept * mean, kept * kept * variance + np.square(draws["site_sd"]))]
