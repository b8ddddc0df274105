"""Does the answer survive other reasonable assumptions?"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from replicast.core.estimates import Estimate
from replicast.numerics.posterior import chance_of
from replicast.numerics.priors import Beta, HalfNormal, Normal, Prior
from replicast.numerics.tails import critical_z
from replicast.replication.checks.held_out import Folds, hold_out, record_of
from replicast.replication.models.likelihood import Likelihood
from replicast.replication.models.model import PairModel
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.pairs import SIGNIFICANT_Z, Pairs

BASELINE = "as fitted"
_DRAWS_A_SHARE = 4096
# Each model takes those of these priors for which it has a parameter.
_OTHER_PRIORS: Mapping[str, Mapping[str, Prior]] = {
    "larger, more alike effects": {
        "effect_mean": Normal(0.3, 0.1),
        "effect_sd": HalfNormal(0.2),
        "tail_weight": Beta(1, 12),
    },
    "vague priors on repeats": {
        "repeat_fraction": Beta(1, 1),
        "site_sd": HalfNormal(0.3),
        "site_spread": HalfNormal(1.5),
        "biased_share": Beta(1, 1),
        "erratic_share": Beta(1, 1),
    },
    "flat prior on marginal results": {"marginal_weight": Beta(1, 1)},
}


class Variant(NamedTuple):
    real_among_published: Estimate
    most_are_real: float
    brier: float


def variants(model: PairModel, pairs: Pairs) -> Iterator[tuple[str, PairModel, Pairs]]:
    """The model as it is, and each change that means something for it and for these pairs."""
    yield BASELINE, model, pairs
    if model.is_filtered and model.steps[0] > 0.01:
        yield "extra step at p = .01", replace(model, steps=(0.01, *model.steps)), pairs
    for name, priors in _OTHER_PRIORS.items():
        if own := {key: prior for key, prior in priors.items() if key in model.priors}:
            yield name, replace(model, chosen_priors={**model.chosen_priors, **own}), pairs
    borderline = (pairs.z_o > SIGNIFICANT_Z) & (pairs.z_o < critical_z(0.04985))
    if borderline.any() and model.is_filtered and model.steps[-1] > 0.0501:
        se_o = np.where(borderline, pairs.estimate_o / critical_z(0.0501), pairs.se_o)
        yield "borderline results as marginal", model, replace(pairs, se_o=se_o)


def try_variant(model: PairModel, pairs: Pairs, folds: Folds, level: float, seed: int) -> Variant:
    fit = Likelihood(model, pairs)
    posterior = fit.posterior(seed)
    (share,) = fit.real_among_published(posterior.equal_draws(_DRAWS_A_SHARE))
    (held,) = hold_out(fit, posterior, folds, [Outcome()], seed).probability
    brier = record_of(pairs, folds, Outcome(), held).scores["model"].brier
    most = chance_of(share > 0.5, np.full(len(share), 1 / len(share)))
    return Variant(Estimate.from_draws(share, level), most, brier)
