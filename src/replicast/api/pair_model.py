"""The pairs and the model that `fit`, `track_record` and `check` start from."""

from collections.abc import Mapping, Sequence

from replicast.api.options import Options, parse_settings
from replicast.api.sources import resolve
from replicast.models.pairs.choice import set_up
from replicast.models.pairs.model import PairModel
from replicast.models.pairs.outcomes import Outcome
from replicast.numerics.priors import parse_prior
from replicast.pairs import Pairs
from replicast.read.layout import Source
from replicast.read.pair_table import read_pairs

Priors = Mapping[str, str] | Sequence[str]


def model_and_pairs(
    source: Source,
    options: Options,
    model: str,
    steps: Sequence[float],
    prior: Priors,
    outcome: str = "significant",
) -> tuple[PairModel, Pairs]:
    priors = {name: parse_prior(text) for name, text in parse_settings("--prior", prior).items()}
    own = outcome if Outcome(outcome).is_own else None
    return set_up(model, read_pairs(resolve(source), options.layout, own), steps, priors)
