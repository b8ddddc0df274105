"""How well has this model forecast repeats that it had not seen?"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from replicast.core.account import Account
from replicast.core.estimates import Columns, Estimate, Records
from replicast.errors import InputError
from replicast.numerics.arrays import Floats
from replicast.numerics.scoring import brier_scores
from replicast.numerics.tails import with_limits
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.replication.checks.held_out import Folds, hold_out, standardised_misses
from replicast.replication.fit_result import pair_columns
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.choice import set_up
from replicast.replication.models.model import PairModel
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.pairs import Pairs
from replicast.replication.models.predict import Questions, predict
from replicast.replication.models.record import Bin, Record, binned
from replicast.replication.models.rules import Rules


class CrossCheck(NamedTuple):
    """Leave-one-out by Pareto-smoothed importance sampling."""

    brier: float
    largest_k: float


class Trial(NamedTuple):
    """How pairs were held out, so that another model can be put to the same test."""

    pairs: Pairs
    folds: Folds
    outcome: Outcome
    seed: int


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class TrackRecord(Result):
    model: PairModel
    record: Record
    pairs: Pairs
    """Those that were scored. The arrays below follow them."""
    probability: Floats
    success: Floats
    misses: Floats
    calibration: Calibration | None = None
    trial: Trial | None = None
    cross_check: CrossCheck | None = None
    refits: int = 0

    @property
    def slope(self) -> Estimate:
        scores = self.record.scores["model"]
        return Estimate(*with_limits(scores.slope, scores.slope_se, self.level))

    @property
    def miss_mean_and_sd(self) -> tuple[float, float]:
        """0 and 1 if the repeats' effects scatter as forecast."""
        misses = self.misses[~np.isnan(self.misses)]
        return (
            (float(misses.mean()), float(misses.std(ddof=1))) if len(misses) > 1 else (np.nan,) * 2
        )

    @cached_property
    def no_filter_bins(self) -> list[Bin] | None:
        """The `naive` model under the same test. It costs a fit, so it waits to be asked."""
        if self.trial is None:
            return None
        pairs, folds, outcome, seed = self.trial
        naive = cross_validate(
            *set_up("naive", pairs, self.model.steps), folds, outcome, self.level, seed
        )
        return binned(naive.probability, naive.success)

    def _answer(self) -> Mapping[str, Any]:
        mean, sd = self.miss_mean_and_sd
        return {
            "model": self.model.name,
            "calibration": self.calibration and self.calibration.name,
            **self.record._asdict(),
            "verdict": self.record.scores["model"].verdict,
            "beats": {rule: gain.beats for rule, gain in self.record.differences.items()},
            "slope": self.slope,
            "standardised_misses": {"mean": mean, "sd": sd},
            "psis_loo": self.cross_check,
            "refits": self.refits,
            "forecasts": Records(self._table()),
        }

    def _table(self) -> Columns:
        return {
            **pair_columns(self.pairs),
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
    held = hold_out(model, pairs, folds, [outcome], seed)
    record = record_of(pairs, folds, outcome, held.probability[0])
    success = outcome.happened(pairs)
    scored = ~np.isnan(success + held.probability[0])
    loo_brier = brier_scores(held.loo_probability, success)[scored].mean()
    return TrackRecord(
        model=model,
        record=record,
        pairs=pairs.take(scored),
        probability=held.probability[0, scored],
        success=success[scored],
        misses=held.misses[scored],
        trial=Trial(pairs, folds, outcome, seed),
        cross_check=CrossCheck(float(loo_brier), float(held.loo_k[scored].max())),
        refits=held.refits,
        account=_note_unscored(pairs, int((~scored).sum())),
        level=level,
    )


def record_of(pairs: Pairs, folds: Folds, outcome: Outcome, probability: Floats) -> Record:
    """Score held-out forecasts beside the rules, which are trained on the same folds."""
    success = outcome.happened(pairs)
    scored = ~np.isnan(success + probability)
    _require_some(pairs, outcome, int(scored.sum()))
    forecasts = defaultdict(lambda: np.full(len(pairs), np.nan), model=probability)
    for fold in np.unique(folds.codes):
        inside = folds.codes == fold
        rules = Rules.learn(pairs, np.where(inside, np.nan, success))
        for name, values in rules.forecasts(pairs.take(inside)).items():
            forecasts[name][inside] = values
    made = {name: values[scored] for name, values in forecasts.items()}
    return Record.of(folds.scheme, outcome.name, pairs.take(scored), made, success[scored])


def score_calibration(
    calibration: Calibration, pairs: Pairs, outcome_name: str, level: float
) -> TrackRecord:
    model, outcome = calibration.model, calibration.outcome(outcome_name)
    pairs = pairs.exclude(np.isnan(outcome.happened(pairs)), "no outcome to score")
    _require_some(pairs, outcome, len(pairs))
    success, account = outcome.happened(pairs), pairs.account
    studies = model.originals(pairs)
    se_r = np.where(np.isnan(pairs.se_r), pairs.se_o, pairs.se_r)
    questions = Questions(
        pairs.z_o, pairs.z_o, pairs.se_o, se_r, studies.field, pairs.secondary_data
    )
    probability = predict(calibration, questions, outcome, level).replicates.value
    rules = calibration.rules.get(outcome.name, calibration.rules["significant"])
    forecasts = {"model": probability, **rules.forecasts(pairs)}
    if np.isnan(pairs.se_r).any():
        account = account.note("A repeat of unknown size was taken to be as large as its original.")
    if outcome.is_own and not outcome.counts:
        account = account.note(f"{outcome.name} was scored against the chance of significance.")
    return TrackRecord(
        model=model,
        record=Record.of("calibration", outcome.name, pairs, forecasts, success),
        pairs=pairs,
        probability=probability,
        success=success,
        misses=standardised_misses(model, calibration.prepared, pairs),
        calibration=calibration,
        account=account,
        level=level,
    )


def _require_some(pairs: Pairs, outcome: Outcome, count: int) -> None:
    if count == 0:
        raise InputError(
            f"{pairs.account.source} has no pair whose outcome ({outcome.name}) is known. "
            "Fill in the repeats."
        )


def _note_unscored(pairs: Pairs, count: int) -> Account:
    note = f"Originals without a known outcome inform the fit but are not scored ({count:,})."
    return pairs.account.note(note) if count else pairs.account
