"""The default pair model: heavy tails, biased results, and effects of field and project."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit, logit, ndtri

from replicast.numerics.arrays import Floats
from replicast.numerics.posterior import Draws
from replicast.numerics.priors import Beta, HalfNormal, Normal, Prior
from replicast.replication.models.belief import Values
from replicast.replication.models.model import Effects, PairModel, Repeats, Studies

_TYPICAL_SE = 0.1
_WIDENING = 3.0
_TYPICAL_Z, _STRONG_Z = 3.0, 10.0
# Multiples of these fill the unit square evenly, which gives an unseen group its draws.
_STRIDES = {"field": (1 + np.sqrt(5)) / 2, "project": np.sqrt(2)}


@dataclass(frozen=True, kw_only=True)
class GeneralModel(PairModel):
    """A study is null, real, or biased: its original is off zero for reasons that do not repeat.

    Bias is commonest near the threshold, but no z is large enough to rule it out.
    """

    # Marginal results are rarely published, so the prior must not vanish at 0.
    WEIGHT_PRIOR: ClassVar = Beta(1, 2)

    @property
    def pools_groups(self) -> bool:
        return True

    def own_priors(self) -> dict[str, Prior]:
        priors: dict[str, Prior] = {
            "effect_share": Beta(1, 1),
            "biased_share": Beta(2, 2),
            "bias_decline": HalfNormal(3),
            "secondary_bias": Normal(0, 1),
            "authors_gain": Normal(0, 3),
            "effect_sd": HalfNormal(0.3),
            "tail_weight": Beta(2, 6),
            "size_coupling": Beta(2, 2),
            "repeat_fraction": Beta(4, 2),
            "site_spread": HalfNormal(0.5),
            "erratic_share": Beta(2, 8),
            "bias_spread": HalfNormal(0.5),
            "null_loading": Beta(1, 1),
            "least_bias": Beta(1, 99),
        }
        for kind, names in self._groups.items():
            priors[f"{kind}_sd"] = HalfNormal(0.5)
            priors |= {f"{kind}[{name}]": Normal(0, 1) for name in names}
        return priors | {f"field[{name}]": Normal(0, 0.4) for name in self.lone_fields}

    def own_constants(self) -> dict[str, float]:
        # A few projects, each with its own fields, cannot tell the two spreads apart.
        spreads = {"field_sd": 1.0 * bool(self.fields), "project_sd": 0.7 * bool(self.projects)}
        unseen = {name: 0.0 for flag, name in self.FLAGS.items() if flag not in self.flags}
        # Nothing that a forecast knows can rule out a slip in the original.
        return {"bias_spread": 0.0, "null_loading": 0.0, "least_bias": 0.005, **spreads, **unseen}

    @property
    def _groups(self) -> dict[str, tuple[str, ...]]:
        return {"field": self.fields, "project": self.projects}

    def tables(self, draws: Draws) -> dict[str, Floats]:
        tail = draws["tail_weight"]
        zeros, weights = np.zeros_like(tail), np.array([np.ones_like(tail), tail, tail * tail])
        tables = {"width_weights": weights / weights.sum(axis=0)}
        for kind, names in self._groups.items():
            unseen = ndtri((0.5 + np.arange(len(tail)) * _STRIDES[kind]) % 1)
            effects = [*(draws[f"{kind}[{name}]"] for name in names), zeros, unseen]
            tables[f"{kind}_gain"] = draws[f"{kind}_sd"] * np.array(effects)
        secondary, authors = draws["secondary_bias"], -draws["authors_gain"]
        shifts = np.array([zeros, secondary, authors, secondary + authors])
        # The authors' own repeats keep no more of an effect than others', but go astray less often.
        erratic = draws["erratic_share"]
        tables["erratic_shares"] = np.array([erratic, expit(logit(erratic) + authors)])
        return tables | {"bias_log_odds": logit(draws["biased_share"]) + shifts}

    def shares(self, draws: Draws, studies: Studies) -> tuple[Floats, Values]:
        gain = draws["field_gain"][studies.field] + draws["project_gain"][studies.project]
        log_odds = draws["bias_log_odds"][studies.secondary_data + 2 * studies.original_authors]
        log_odds = (
            log_odds - gain - _strength(studies.estimate / studies.se) * draws["bias_decline"]
        )
        share = draws["effect_share"]
        if self.constants.get("null_loading") != 0:
            share = share / (share + (1 - share) * np.exp(-draws["null_loading"] * gain))
        return share, (1 - draws["least_bias"]) / (1 + np.exp(log_odds))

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
        kept, erratic = draws["repeat_fraction"], draws["erratic_share"]
        if studies.original_authors.any():
            erratic = draws["erratic_shares"][studies.original_authors.astype(np.intp)]
        square = mean * mean + variance
        mean, variance = kept * mean, kept * kept * variance
        return [
            Repeats(1 - erratic, mean, variance + np.square(draws["site_spread"]) * square),
            Repeats(erratic, mean, variance + square),
        ]

    def biased_variance(self, draws: Draws, mean: Floats, variance: Floats) -> Values:
        if self.constants.get("bias_spread") == 0:
            return 0.0
        return np.square(draws["bias_spread"]) * (mean * mean + variance)


def _strength(z: Floats) -> Floats:
    """About log(z / 3), levelling off below 1 and above 10."""
    square: Floats = (1 + z * z) / (1 + np.square(z / _STRONG_Z))
    return np.log(square / _TYPICAL_Z**2) / 2
