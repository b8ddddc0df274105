"""Could data like these have come from the model and its priors?"""

from typing import NamedTuple

import numpy as np

from replicast.core.estimates import Estimate
from replicast.numerics.arrays import Floats, blocks
from replicast.numerics.posterior import draw_prior
from replicast.replication.checks.worlds import simulate_pairs
from replicast.replication.models.model import PairModel
from replicast.replication.models.pairs import SIGNIFICANT_Z, Pairs

_WORLDS = 1000


class Comparison(NamedTuple):
    observed: float
    simulated: Estimate
    share_below: float
    """Of the simulated worlds, with ties counting half."""

    @property
    def is_plausible(self) -> bool:
        return 0.01 <= self.share_below <= 0.99


def prior_predictive(
    model: PairModel, pairs: Pairs, level: float, rng: np.random.Generator
) -> dict[str, Comparison]:
    worlds = np.arange(_WORLDS)
    parts = [
        _statistics(
            pairs,
            *simulate_pairs(model, draw_prior(model.priors, len(worlds[some]), rng), pairs, rng),
        )
        for some in blocks(_WORLDS, len(pairs), 50_000)
    ]
    comparisons = {}
    for name, (seen,) in _statistics(
        pairs, pairs.estimate_o[:, None], pairs.estimate_r[:, None]
    ).items():
        simulated = np.concatenate([part[name] for part in parts])
        below = ((simulated < seen).mean() + (simulated <= seen).mean()) / 2
        comparisons[name] = Comparison(
            float(seen), Estimate.from_draws(simulated, level), float(below)
        )
    return comparisons


def _statistics(pairs: Pairs, original: Floats, repeat: Floats) -> dict[str, Floats]:
    """Originals that an unfiltered model makes negative are read in their own direction."""
    repeat = (repeat * np.sign(original))[pairs.has_repeat]
    original, se_r = np.abs(original), pairs.se_r[pairs.has_repeat, None]
    return {
        "successes": (repeat > SIGNIFICANT_Z * se_r).sum(axis=0, dtype=float),
        "marginal_originals": (original <= SIGNIFICANT_Z * pairs.se_o[:, None]).sum(
            axis=0, dtype=float
        ),
        "mean_original_effect": original.mean(axis=0),
        "mean_repeat_effect": repeat.mean(axis=0),
    }
