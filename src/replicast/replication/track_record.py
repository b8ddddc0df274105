from collections.abc import Sequence
from typing import Unpack

from replicast.core.atomic import PathLike
from replicast.core.options import CommonWithFiles, Options, Source
from replicast.errors import InputError
from replicast.replication.calibrations import load_calibration
from replicast.replication.checks.held_out import Folds
from replicast.replication.models.model import STEPS
from replicast.replication.models.outcomes import Outcome
from replicast.replication.pair_model import Priors, model_and_pairs
from replicast.replication.track_record_result import TrackRecord, cross_validate, score_calibration
from replicast.verbs.analysis import analysis


@analysis
def track_record(
    pairs: Source,
    *,
    model: str = "default",
    folds: int | None = None,
    by: str | None = None,
    calibration: PathLike | None = None,
    outcome: str = "significant",
    prior: Priors = (),
    steps: Sequence[float] = STEPS,
    **common: Unpack[CommonWithFiles],
) -> TrackRecord:
    """Score a model's forecasts on repeats that it has not seen, beside three simple rules.

    Repeats are held out in `folds` (the table's `fold` column, or ten at random), or `by`
    "project", "field" or "paper". With `calibration`, that saved fit forecasts them all.
    """
    options = Options(**common)
    if sum(given is not None for given in (folds, by, calibration)) > 1:
        raise InputError("Give only one of --folds, --by and --calibration.")
    if calibration is not None:
        saved = load_calibration(calibration)
        is_other_filter = tuple(steps) not in (STEPS, saved.model.steps)
        if prior or is_other_filter or model not in ("default", saved.model.name):
            raise InputError(
                "A calibration has its own model. Leave out --model, --prior and --steps."
            )
        _, table = model_and_pairs(pairs, options, "naive", saved.model.steps, (), outcome)
        return score_calibration(saved, table, outcome, options.level)
    chosen, table = model_and_pairs(pairs, options, model, steps, prior, outcome)
    held = Folds.of(table, folds, by, options.seed)
    return cross_validate(chosen, table, held, Outcome(outcome), options.level, options.seed)
