"""The default pair model: heavy tails, biased results, and pooling over fields and projects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from replicast.models.pairs.model import Effects, PairModel, Repeats, Studies
from replicast.numerics.arrays import Floats
from replicast.numerics.posterior import Draws
from replicast.numerics.priors import Beta, HalfNormal, Normal, Prior

_TYPICAL_SE = 0.1
_WIDENING = 3.0
# Multiples of an irrational number fill (0, 1) evenly, which gives an unseen group its draws.
_IRRATIONAL = {"field": np.sqrt(2), "project": (1 + np.sqrt(5)) / 2}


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
            "field_sd": HalfNormal(0.5),
            "project_sd": HalfNormal(0.5),
            **{f"field[{name}]": Normal(0, 1) for name in self.fields},
            **{f"project[{name}]": Normal(0, 1) for name in self.projects},
        }

    def tables(self, draws: Draws) -> dict[str, Floats]:
        tail = draws["tail_weight"]
        weights = np.array([np.ones_like(tail), tail, tail * tail])
        biased_odds = draws["biased_share"] / (1 - draws["biased_share"])
        return {
            "null_odds": 1 / draws["effect_share"] - 1,
            "biased_odds": np.array([biased_odds, biased_odds * np.exp(draws["secondary_bias"])]),
            "field_doubt": _doubt(draws, "field", self.fields),
            "project_doubt": _doubt(draws, "project", self.projects),
            "width_weights": weights / weights.sum(axis=0),
        }

    def effect_share(self, draws: Draws, studies: Studies) -> Floats:
        return 1 / (1 + draws["null_odds"] * _doubt_of(draws, studies))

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
        real = 1 / (1 + odds * _doubt_of(draws, studies))
        kept, square = draws["repeat_fraction"], mean * mean + variance
        spread = kept * kept * variance + np.square(draws["site_spread"]) * square
        return [
            Repeats(real, kept * mean, spread),
            Repeats(1 - real, 0.0, np.square(draws["bias_spread"]) * square),
        ]


def _doubt(draws: Draws, kind: str, names: Sequence[str]) -> Floats:
    """What each group, and last an unseen one, multiplies the odds of null and of bias by."""
    sd = draws[f"{kind}_sd"]
    unseen = ndtri((0.5 + np.arange(len(sd)) * _IRRATIONAL[kind]) % 1)
    return np.exp(-sd * np.array([*(draws[f"{kind}[{name}]"] for name in names), unseen]))


def _doubt_of(draws: Draws, studies: Studies) -> Floats:
    return draws["field_doubt"][studies.field] * draws["project_doubt"][studies.project]
