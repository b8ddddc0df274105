from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from replicast.core.atomic import PathLike, check_destination
from replicast.core.options import CommonWithFiles, Options, Source
from replicast.replication.calibrations.file import write_calibration
from replicast.replication.checks.calibrate import calibrate
from replicast.replication.fit_result import PairFit, fit_pairs
from replicast.replication.models.model import STEPS
from replicast.replication.models.outcomes import Outcome
from replicast.replication.pair_model import Priors, model_and_pairs
from replicast.verbs.analysis import analysis


@analysis
def fit(
    pairs: Source,
    *,
    model: str = "default",
    prior: Priors = (),
    steps: Sequence[float] = STEPS,
    save: PathLike | None = None,
    about: str = "",
    outcome: str = "significant",
    **common: Unpack[CommonWithFiles],
) -> PairFit:
    """Fit a model of the publication filter to pairs of original and repeat.

    `prior` maps parameters to priors, such as `{"effect_sd": "half-normal(0.2)"}`. `steps` are the
    two-sided p-values at which the chance of publication drops. `save` writes a calibration for
    `forecast`, with its held-out scores, the description `about`, and what it has learned of the
    yes/no column `outcome`.
    """
    options = Options(**common)
    if save is not None:
        check_destination(save, (".json",))
    chosen = model_and_pairs(pairs, options, model, steps, prior, outcome)
    result = fit_pairs(*chosen, options.level, options.seed)
    if save is not None:
        own = outcome if Outcome(outcome).is_own else None
        write_calibration(calibrate(result, Path(save).stem, about, own, options.seed), save)
    return result
