"""The pairs and the model that `fit`, `track_record` and `check` start from."""

import math
from collections.abc import Sequence
from contextlib import suppress

from replicast.core.datasets import resolve
from replicast.core.options import Options, Settings, Source, parse_settings
from replicast.numerics.priors import Prior, parse_prior
from replicast.replication.models.choice import set_up
from replicast.replication.models.model import PairModel
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.pairs import Pairs
from replicast.replication.pair_table import read_pairs


def model_and_pairs(
    source: Source,
    options: Options,
    model: str,
    steps: Sequence[float],
    prior: Settings,
    outcome: str = "significant",
) -> tuple[PairModel, Pairs]:
    priors = {
        name: _prior_or_constant(text) for name, text in parse_settings("prior", prior).items()
    }
    own = outcome if Outcome(outcome).is_own else None
    return set_up(model, read_pairs(resolve(source), options.layout, own), steps, priors)


def _prior_or_constant(text: str) -> Prior | float:
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    return parse_prior(str(text))
