"""The default pair model: heavy tails, biased results, and partial pooling over fields."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from replicast.numerics.arrays import Floats
from replicast.numerics.posterior import Draws
from replicast.numerics.priors import Beta, HalfNormal, Normal, Prior
from replicast.replication.models.model import Effects, PairModel, Repeats, Studies

_TYPICAL_SE = 0.1
_WIDENING = 3.0
_GOLDEN_RATIO = (1 + np.sqrt(5)) / 2


@dataclass(frozen=True, kw_only=True)
class GeneralModel(PairModel):
    """A study is null, real, or biased: its original is off zero for reasons that do not repeat.

    Bias has the same sizes as real effects, so no z is large enough to rule it out.
    """

    @property
    def counts_papers_once(self) -> bool:
        return True

    def own_priors(self) -> dict[str, Prior]:
        return {
            "effect_share": Beta(1, 1),
            "biased_share": Beta(1, 4),
            "secondary_bias": Normal(0, 1),
            "effect_sd": HalfNormal(0.3),
            "tail_weight": Beta(2, 6),
            "size_coupling": Beta(2, 2),
            "repeat_fraction": Beta(4, 2),
            "site_spread": HalfNormal(0.5),
            "bias_spread": HalfNormal(0.5),
            **({"field_sd": HalfNormal(0.5)} if self.fields else {}),
            **{f"field[{name}]": Normal(0, 1) for name in self.fields},
        }

    def tables(self, draws: Draws) -> dict[str, Floats]:
        tail = draws["tail_weight"]
        weights = np.array([np.ones_like(tail), tail, tail * tail])
        biased_odds = draws["biased_share"] / (1 - draws["biased_share"])
        known = [draws[f"field[{name}]"] for name in self.fields]
        # Multiples of the golden ratio fill (0, 1) evenly, which gives an unseen field its draws.
        unseen = ndtri((0.5 + np.arange(len(tail)) * _GOLDEN_RATIO) % 1)
        return {
            "null_odds": 1 / draws["effect_share"] - 1,
            "biased_odds": np.array([biased_odds, biased_odds * np.exp(draws["secondary_bias"])]),
            # What each field multiplies the odds of a null, and of bias, by.
            "doubt": np.exp(-draws.get("field_sd", 0) * np.array([*known, unseen])),
            "width_weights": weights / weights.sum(axis=0),
        }

    def effect_share(self, draws: Draws, studies: Studies) -> Floats:
        return 1 / (1 + draws["null_odds"] * draws["doubt"][studies.field])

    def effects(self, draws: Draws, se: Floats) -> Sequence[Effects]:
        # Researchers run large studies on small effects.
        variance = np.exp(2 * draws["size_coupling"] * np.log(se / _TYPICAL_SE))
        variance *= np.square(draws["effect_sd"])
        return [
            Effects(weight, 0.0, variance * _WIDENING ** (2 * index))
            for index, weight in enumerate(draws["width_weights"])
        ]

    def repeats(
        self, draws: Draws, studies: Studies, mean: Floats, variance: Floats
    ) -> Sequence[Repeats]:
        odds = draws["biased_odds"][studies.secondary_data.astype(np.intp)]
        real = 1 / (1 + odds * draws["doubt"][studies.field])
        kept, square = draws["repeat_fraction"], mean * mean + variance
        spread = kept * kept * variance + np.square(draws["site_spread"]) * square
        return [
            Repeats(real, kept * mean, spread),
            Repeats(1 - real, 0.0, np.square(draws["bias_spread"]) * square),
        ]
