"""What every answer from a calibration says about its assumptions, its record and its grade."""

from collections.abc import Iterator

import numpy as np

from replicast.core.findings import Findings
from replicast.numerics.arrays import Bools, Floats
from replicast.render.phrases import counted, listed
from replicast.render.summary import Confidence
from replicast.replication.calibrated import FAR_LARGER, CalibratedResult
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.model import UNKNOWN
from replicast.replication.words.finding import terms_of
from replicast.replication.words.pair_model import BEST_CASE, against_rule, describe_model
from replicast.spelling import spelled

_ENOUGH_PAIRS = 200
_ENOUGH_IN_FIELD = 30
_MOST_BIAS = 0.1
"""How far a field's share of successes may be from the share forecast, in a good record."""
_LEVELS_OFF_Z = 5
_OUTSIDE = {
    "not_significant": "The result is not significant{}, so it makes no claim, and few results "
    "like it have been repeated.",
    "z": "The result is stronger{} than any on record.",
    "not_a_discovery": "The p is adjusted, or tests a trend or an interaction{}; it was taken as "
    "it stands.",
    "no_direction": "The test compares several groups at once{}, so it has no direction. No such "
    "test is on record.",
}
_UNSEEN = {
    "project": "repeats from projects that it had not seen",
    "calibration": "new repeats",
}


def notes(result: CalibratedResult, *own: str) -> list[str]:
    """What to beware of, then what was assumed, then one sentence of track record."""
    found = [*own, *_outside(result), *_far_larger(result), " ".join(_assumed(result))]
    return list(filter(None, [*found, terms_of(result).caution, _track_record(result)]))


def background(result: CalibratedResult) -> list[str]:
    record, fields = result.record, result._calibration.model.fields
    scores = [against_rule(record), BEST_CASE.get(result._calibration.model.name)] if record else []
    return [
        " ".join(filter(None, [_data(result._calibration), *scores])),
        *[f"The fields that it knows are {listed(fields, 20)}."] * bool(fields),
        "These odds are about findings like this one. They are no verdict on a paper's authors.",
    ]


def why_real_stops(result: CalibratedResult, real: Floats) -> str:
    if not ((result._inputs.predictors.z_low >= _LEVELS_OFF_Z) & (real < 0.985)).all():
        return ""
    return (
        "A still smaller p would add little: no p-value rules out a flaw in design or analysis, "
        "and some very strong results have vanished when repeated."
    )


def _for(rows: Bools) -> str:
    return "" if rows.all() else f" (for {rows.sum():,} of {len(rows):,})"


def _outside(result: CalibratedResult) -> Iterator[str]:
    training = result._calibration.training
    sentences = _OUTSIDE | {
        "n": f"The sample size{{}} is beyond those on record, which run from "
        f"{training.smallest_n:,.0f} to {training.largest_n:,.0f}."
    }
    for name, rows in result._inputs.outside.items():
        if name in sentences:
            yield sentences[name].format(_for(rows))


def _is_far_larger(result: CalibratedResult) -> Bools:
    return result._repeat_n > FAR_LARGER * result.n


def _far_larger(result: CalibratedResult) -> Iterator[str]:
    if (rows := _is_far_larger(result)).any() and not result._is_about_the_past:
        yield (
            f"The {terms_of(result).repeat} is over ten times the original's size{_for(rows)}. The "
            "record of such repeats is thin, and they have succeeded less often than forecast."
        )


def _assumed(result: CalibratedResult) -> Iterator[str]:
    training, fields = result._calibration.training, result._calibration.model.fields
    sentences = {
        "n_from_statistic": "n was taken from the statistic{}.",
        "typical_n": f"No n was given{{}}, so a typical {training.median_n:,.0f} was assumed; "
        f"{spelled('n_o' if result._is_about_the_past else 'n')} sets it.",
        "bound": "The p is only a bound{}, so this averages over the p-values that it stands for.",
    }
    for name, rows in result.assumed.items():
        if name in sentences:
            yield sentences[name].format(_for(rows))
    unknown = result._inputs.predictors.field == UNKNOWN
    if "field" in result._inputs.outside:
        yield (
            f"The model does not know the field{_for(unknown)}, so this averages over fields. It "
            f"knows {listed(fields, 20)}."
        )
    elif "no_field" in result.assumed:
        yield (
            f"No field was given{_for(unknown)}, so this averages over fields; "
            f"{spelled('field')} sets it."
        )
    if _by_authors(result).any():
        yield (
            "Repeats with an original author succeed more often, perhaps because authors repeat "
            "what they trust, so the odds of a real effect are higher too."
        )


def _by_authors(result: CalibratedResult) -> Bools:
    return result.used.flags("original_authors") & result._calibration.model.tells(
        "original_authors"
    )


def _data(calibration: Calibration) -> str:
    training = calibration.training
    return (
        f"The calibration {calibration.name} rests on {counted(training.pairs, 'pair')} of "
        f"original and repeat from {training.about or training.source}."
    )


def _track_record(result: CalibratedResult) -> str:
    record = result.record
    if record is None:
        return "The model has no track record: there were too few repeats to hold any out."
    scores = record.scores["model"]
    unseen = _UNSEEN.get(record.scheme, "repeats that it had not seen")
    if len(record.by_field) == 1:
        (field,) = record.by_field
        unseen = f"{terms_of(result).repeat}s in {field} that it had not seen"
    return (
        f"Tested on {record.pairs:,} {unseen}, the model expected {scores.expected:,.0f} "
        f"successes, and there were {scores.observed:,.0f}."
    )


def confidence(result: CalibratedResult, *others: Findings) -> Confidence:
    """`others` are further results that the answer rests on. The gravest doubt sets the grade."""
    doubts = [*_doubts_of_input(result, others)]
    fields = result._inputs.predictors.field
    for code in np.unique(fields):
        doubts += [_thinned(doubt, fields == code) for doubt in _doubts_of_record(result, code)]
    proven = Confidence("high", "In this field its odds have held up, and beaten a simple rule.")
    return min(doubts, key=lambda doubt: doubt.grade != "low", default=proven)


def _thinned(doubt: Confidence, rows: Bools) -> Confidence:
    """A grave doubt about a minority of the findings is a lesser one about the answer."""
    if rows.all():
        return doubt
    grade = doubt.grade if rows.mean() >= 0.5 else "medium"
    return Confidence(grade, f"{doubt.reason.removesuffix('.')}{_for(rows)}.")


def _doubts_of_input(
    result: CalibratedResult, others: tuple[Findings, ...]
) -> Iterator[Confidence]:
    nowhere, studies = np.zeros(len(result.n), dtype=bool), (result.used, *others)
    clash = np.any([each.numbers("consistent") == 0 for each in studies], axis=0)
    beyond = [rows for name, rows in result._inputs.outside.items() if name != "field"]
    guessed = result.assumed.get("typical_n", nowhere)
    turns_on_n = ~np.isnan(result._repeat_n) & (not result._is_about_the_past)
    doubts = {
        Confidence("low", "The reported numbers contradict each other."): clash,
        Confidence("low", "The question lies outside the data that the model learned from."): (
            np.any([nowhere, *beyond], axis=0)
        ),
        Confidence("low", "The answer turns on the original's size, which was not given."): (
            guessed & turns_on_n
        ),
        Confidence("medium", "The sample size was assumed."): guessed,
        Confidence("medium", "Few repeats this large are on record."): _is_far_larger(result),
        Confidence("medium", "Why authors' own repeats fare better is not known."): (
            _by_authors(result)
        ),
        Confidence("medium", "Findings from existing data have been hard to forecast."): (
            result.used.flags("secondary_data")
        ),
    }
    return (_thinned(doubt, rows) for doubt, rows in doubts.items() if rows.any())


def _doubts_of_record(result: CalibratedResult, code: int) -> Iterator[Confidence]:
    calibration = result._calibration
    model, training = calibration.model, calibration.training
    record = calibration.record_for(result._outcome.name, code)
    if record is None:
        yield Confidence("low", "It has not been tested on repeats that it had not seen.")
        return
    if record.differences["base_rate"].brier >= 0:
        yield Confidence("low", "On unseen repeats it did no better than the overall success rate.")
    if training.pairs < _ENOUGH_PAIRS:
        yield Confidence("medium", f"It rests on only {counted(training.pairs, 'pair')}.")
    if model.fields and code == UNKNOWN:
        yield Confidence("medium", "Fields differ, and the field is not known.")
    elif model.fields:
        field = model.fields[code]
        own = record.by_field.get(field)
        if own is None or own.pairs < _ENOUGH_IN_FIELD:
            yield Confidence("medium", f"Few repeats in the field {field} are on record.")
        elif abs(own.expected - own.observed) > _MOST_BIAS * own.pairs:
            way = "hopeful" if own.expected > own.observed else "cautious"
            yield Confidence("medium", f"In the field {field} it has been too {way}.")
        elif own.brier >= own.rule_brier:
            yield Confidence("medium", f"In the field {field} a simple rule has done as well.")
        elif training.projects_by_field.get(field, 0) < 3 and field not in model.unprojected:
            yield Confidence("medium", f"It knows the field {field} from too few projects.")
    if not record.is_proven:
        scores = record.scores["model"]
        if scores.verdict.startswith("too"):
            flaw = f"it was {scores.verdict}"
        elif record.differences["p005_rule"].beats:
            flaw = f"its odds were too {'extreme' if scores.slope < 1 else 'timid'}"
        else:
            flaw = "it was not clearly better than a simple rule"
        yield Confidence("medium", f"On unseen repeats {flaw}.")


def methods(result: CalibratedResult) -> str:
    return (
        f"{describe_model(result._calibration.model)} {_data(result._calibration)} Each finding "
        "entered through its z and sample size, and forecasts are posterior means."
    )
