"""How well has this model forecast repeats that it had not seen?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Unpack

import numpy as np

from replicast.core.account import Account
from replicast.core.atomic import PathLike
from replicast.core.estimates import Columns, Estimate, Records
from replicast.core.options import CommonWithEstimates, Options, Settings, Source, refuse_given
from replicast.numerics.arrays import Floats
from replicast.numerics.posterior import Posterior
from replicast.numerics.tails import with_limits
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.replication.calibrations import load_calibration
from replicast.replication.checks.held_out import (
    REFIT_DRAWS,
    CrossCheck,
    Folds,
    Grouping,
    hold_out,
    leave_one_out,
    record_of,
    require_some,
    standardised_misses,
)
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.choice import ModelName, set_up
from replicast.replication.models.likelihood import Likelihood
from replicast.replication.models.model import STEPS, PairModel
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.pairs import Pairs
from replicast.replication.models.predict import Predictors, predict
from replicast.replication.models.record import Bin, Record, Scores, binned
from replicast.replication.pair_model import model_and_pairs
from replicast.spelling import spelled
from replicast.verbs.analysis import analysis


class Trial(NamedTuple):
    """How pairs were held out, so that another model can be put to the same test."""

    fit: Likelihood
    posterior: Posterior
    folds: Folds
    outcome: Outcome
    seed: int


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class TrackRecord(Result):
    """Forecasts of unseen repeats, and their scores.

    Attributes
    ----------
    scores
        For `model` and each simple rule: `brier`, `log_score`, `auc`, `expected`, `observed`.
    slope
        The calibration slope: under 1 where forecasts are too bold.
    probability, success, misses
        For each repeat: the forecast, the outcome, and its effect's standardised miss.
    record
        The scores again, with `differences` from the rules, `by_field` and `by_project`.
    """

    _model: PairModel
    record: Record
    _pairs: Pairs
    """Those that were scored. The arrays below follow them."""
    probability: Floats
    success: Floats
    misses: Floats
    _calibration: Calibration | None = None
    _trial: Trial | None = None
    _refits: int = 0

    @property
    def scores(self) -> Mapping[str, Scores]:
        return self.record.scores

    @property
    def slope(self) -> Estimate:
        scores = self.scores["model"]
        return Estimate(*with_limits(scores.slope, scores.slope_se, self.level))

    @property
    def _miss_mean_and_sd(self) -> tuple[float, float]:
        """0 and 1 if the repeats' effects scatter as forecast."""
        misses = self.misses[~np.isnan(self.misses)]
        return (
            (float(misses.mean()), float(misses.std(ddof=1))) if len(misses) > 1 else (np.nan,) * 2
        )

    @cached_property
    def _cross_check(self) -> CrossCheck | None:
        trial = self._trial
        return trial and leave_one_out(trial.fit, trial.posterior, trial.outcome)

    @cached_property
    def _no_filter_bins(self) -> list[Bin] | None:
        """The `naive` model under the same test. It costs a fit, so it waits to be asked."""
        if self._trial is None:
            return None
        fit, _, folds, outcome, seed = self._trial
        naive = cross_validate(
            *set_up("naive", fit.pairs, self._model.steps), folds, outcome, self.level, seed
        )
        return binned(naive.probability, naive.success)

    def _answer(self) -> Mapping[str, Any]:
        mean, sd = self._miss_mean_and_sd
        return {
            "model": self._model.name,
            "calibration": self._calibration and self._calibration.name,
            **self.record._asdict(),
            "verdict": self.scores["model"].verdict,
            "beats": {rule: gain.beats for rule, gain in self.record.differences.items()},
            "slope": self.slope,
            "standardised_misses": {"mean": mean, "sd": sd},
            "psis_loo": self._cross_check,
            "refits": self._refits,
            "forecasts": Records(self._table(name_scale=False)),
        }

    def _table(self, name_scale: bool = True) -> Columns:
        return {
            **self._pairs.columns(name_scale),
            "probability": self.probability,
            "success": self.success.astype(bool),
            "standardised_miss": self.misses,
        }

    def _summary(self) -> Summary:
        from replicast.replication.words.track_record import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.replication.figures.track_record import figures

        return figures(self)


def cross_validate(
    model: PairModel, pairs: Pairs, folds: Folds, outcome: Outcome, level: float, seed: int
) -> TrackRecord:
    fit = Likelihood(model, pairs)
    whole = fit.posterior(seed, REFIT_DRAWS // (1 if model.pools_groups else 2))
    held = hold_out(fit, whole, folds, [outcome], seed)
    record = record_of(pairs, folds, outcome, held.probability[0])
    success = outcome.happened(pairs)
    scored = ~np.isnan(success + held.probability[0])
    return TrackRecord(
        _model=model,
        record=record,
        _pairs=pairs.take(scored),
        probability=held.probability[0, scored],
        success=success[scored],
        misses=held.misses[scored],
        _trial=Trial(fit, whole, folds, outcome, seed),
        _refits=held.refits,
        account=_note_unscored(pairs, int((~scored).sum())),
        level=level,
    )


def score_calibration(
    calibration: Calibration, pairs: Pairs, outcome_name: str, level: float
) -> TrackRecord:
    model, outcome = calibration.model, calibration.outcome(outcome_name)
    pairs = pairs.exclude(np.isnan(outcome.happened(pairs)), "no outcome to score")
    require_some(pairs, outcome, len(pairs))
    success, account = outcome.happened(pairs), pairs.account
    field = model.field_codes(pairs.field)
    se_r = np.where(np.isnan(pairs.se_r), pairs.se_o, pairs.se_r)
    questions = Predictors(
        pairs.z_o, pairs.z_o, pairs.se_o, se_r, field, pairs.secondary_data, pairs.original_authors
    )
    probability = predict(calibration, questions, outcome, level).replicates.value
    rules = calibration.rules.get(outcome.name, calibration.rules["significant"])
    forecasts = {"model": probability, **rules.forecasts(pairs)}
    if np.isnan(pairs.se_r).any():
        account = account.note("A repeat of unknown size was taken to be as large as its original.")
    if outcome.is_own and not outcome.counts:
        account = account.note(f"{outcome.name} was scored against the chance of significance.")
    return TrackRecord(
        _model=model,
        record=Record.of("calibration", outcome.name, pairs, forecasts, success),
        _pairs=pairs,
        probability=probability,
        success=success,
        misses=standardised_misses(model, calibration.prepared, pairs),
        _calibration=calibration,
        account=account,
        level=level,
    )


def _note_unscored(pairs: Pairs, count: int) -> Account:
    note = f"Originals without a known outcome inform the fit but are not scored ({count:,})."
    return pairs.account.note(note) if count else pairs.account


@analysis
def track_record(
    pairs: Source,
    *,
    model: ModelName = "default",
    folds: int | None = None,
    by: Grouping | None = None,
    calibration: PathLike | None = None,
    outcome: str = "significant",
    prior: Settings = (),
    steps: Sequence[float] = STEPS,
    **common: Unpack[CommonWithEstimates],
) -> TrackRecord:
    """How well does a model forecast repeats that it has not seen?

    Example: replicast track-record simulated-pairs --by project

    Parameters
    ----------
    pairs
        A table of pairs, or the data set rpp or simulated-pairs.
    model
        default: null, real and biased results, by field and project. mixture: null or real, by
        field. filter: null or real, in exact repeats. naive: the same, with no publication filter.
    folds
        Hold repeats out in this many folds. By default, the table's fold column, or 10.
    by
        Hold out each project, field or paper in turn.
    calibration
        Score this saved fit instead: default, rpp2015 or a file.
    outcome
        What counts as success: significant, same-sign, inside-interval, or a yes/no column.
    prior
        NAME=PRIOR, such as effect_sd=half-normal(0.2).
    steps
        Two-sided p-values at which the chance of publication drops; after the last it is zero.

    Returns
    -------
    TrackRecord

    Examples
    --------
    >>> scores = replicast.track_record("simulated-pairs", model="mixture").scores
    >>> scores["model"].brier < scores["base_rate"].brier
    True
    """
    options = Options(**common)
    if by is not None:
        refuse_given(f"with {spelled('by')}", folds=folds)
    if calibration is not None:
        saved = load_calibration(calibration)
        refuse_given(
            f"with {spelled('calibration')}, which is fitted already",
            folds=folds,
            by=by,
            prior=prior,
            model=model not in ("default", saved.model.name),
            steps=tuple(steps) not in (STEPS, saved.model.steps),
        )
        _, table = model_and_pairs(pairs, options, "naive", saved.model.steps, (), outcome)
        return score_calibration(saved, table, outcome, options.level)
    chosen, table = model_and_pairs(pairs, options, model, steps, prior, outcome)
    held = Folds.of(table, folds, by, options.seed)
    return cross_validate(chosen, table, held, Outcome(outcome), options.level, options.seed)
