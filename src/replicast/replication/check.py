from collections.abc import Sequence
from typing import Unpack

from replicast.core.options import CommonWithFiles, Options, Source
from replicast.errors import InputError
from replicast.replication.check_result import Check, check_model
from replicast.replication.models.model import STEPS
from replicast.replication.pair_model import Priors, model_and_pairs
from replicast.verbs.analysis import analysis


@analysis
def check(
    pairs: Source,
    *,
    model: str = "default",
    worlds: int = 30,
    prior: Priors = (),
    steps: Sequence[float] = STEPS,
    **common: Unpack[CommonWithFiles],
) -> Check:
    """Test a pair model on these pairs: prior predictive check, recovery and sensitivity.

    Recovery refits `worlds` simulated worlds like the fitted one, and as many in which most
    published findings are not real.
    """
    options = Options(**common)
    if not 2 <= worlds <= 10_000:
        raise InputError(f"--worlds is {worlds}. Give a number from 2 to 10,000.")
    chosen = model_and_pairs(pairs, options, model, steps, prior)
    return check_model(*chosen, worlds, options.level, options.seed, options.progress)
