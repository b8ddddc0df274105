"""What every answer from a calibration says about its finding, its data and its record."""

from collections.abc import Iterator

from replicast.numerics.arrays import Bools
from replicast.numerics.tails import p_from_z
from replicast.render.phrases import counted, listed, number, p_number, three_decimals
from replicast.render.summary import Confidence
from replicast.replication.calibrated import CalibratedResult
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.forecast_inputs import ForecastInputs
from replicast.replication.models.model import UNKNOWN
from replicast.replication.words.pair_model import BEST_CASE, against_rule, describe_model, held_out
from replicast.spelling import spelled

_ENOUGH_PAIRS = 200
_ENOUGH_IN_FIELD = 30
_OUTSIDE = {
    "not_significant": "the result is not significant, whereas the model learned from claims",
    "z": "z is larger than any that the model learned from",
    "not_a_discovery": "the test is adjusted, or one of trend or non-inferiority",
    "no_direction": "the test compares several groups or terms at once, and so has no direction",
}


def p_in_words(inputs: ForecastInputs, row: int) -> str:
    findings = inputs.findings
    if not findings.is_bound[row]:
        p = float(p_from_z(findings.z[row]))
        return f"p = {p_number(p)}" if p > 1e-300 else f"z = {number(findings.z[row])}"
    largest, smallest = p_from_z([findings.z_low[row], findings.z_high[row]])
    if smallest == 0:
        return f"p < {p_number(largest)}"
    return (
        f"p > {p_number(smallest)}"
        if largest == 1
        else f"{p_number(smallest)} < p < {p_number(largest)}"
    )


def finding_in_words(inputs: ForecastInputs, row: int = 0) -> str:
    parts = (
        p_in_words(inputs, row),
        f"n = {inputs.n[row]:,.0f}",
        inputs.findings.labels("field")[row],
    )
    return ", ".join(filter(None, parts))


def notes(result: CalibratedResult) -> list[str]:
    cautions = " ".join([*_outside(result), *_assumed(result)])
    return [
        *filter(None, [cautions]),
        " ".join([_data(result._calibration), *_record(result)]),
        "This is a forecast about findings like this one. It is no verdict on a paper or its "
        "authors.",
    ]


def _for(rows: Bools) -> str:
    return "" if len(rows) == 1 else f" (for {rows.sum():,} of the {len(rows):,} findings)"


def _outside(result: CalibratedResult) -> Iterator[str]:
    training, fields = result._calibration.training, result._calibration.model.fields
    reasons = _OUTSIDE | {
        "field": f"the model does not know the field, and averages over {listed(fields)}",
        "n": f"n is beyond the {training.smallest_n:,.0f} to {training.largest_n:,.0f} that the "
        "model learned from",
    }
    for name, rows in result._inputs.outside.items():
        yield f"Outside the data{_for(rows)}: {reasons[name]}."


def _assumed(result: CalibratedResult) -> Iterator[str]:
    training, fields = result._calibration.training, result._calibration.model.fields
    assumptions = {
        "n_from_statistic": ("No n was stated", "it was taken from the statistic"),
        "typical_n": (
            "No n was given",
            f"the calibration's median, {training.median_n:,.0f}, was assumed "
            f"({spelled('n')} sets it)",
        ),
        "no_field": (
            "No field was given",
            f"the answer averages over fields ({spelled('field')} takes "
            f"{listed(fields, last='or')})",
        ),
        "bound": ("The p is only a bound", "the forecast is averaged over every p within it"),
    }
    for name, rows in result._inputs.assumed.items():
        gap, remedy = assumptions[name]
        yield f"{gap}{_for(rows)}, so {remedy}."


def _data(calibration: Calibration) -> str:
    training = calibration.training
    return (
        f"The calibration {calibration.name} rests on {counted(training.pairs, 'pair')} of "
        f"original and repeat from {training.about or training.source}."
    )


def _record(result: CalibratedResult) -> Iterator[str]:
    record = result.record
    if record is None:
        yield "It has no track record: there were too few repeats to hold any out."
        return
    model = record.scores["model"]
    yield (
        f"With {held_out(record)}, it expected {model.expected:.0f} successes in {record.pairs:,} "
        f"and {model.observed:,.0f} happened, which is {model.verdict}."
    )
    yield against_rule(record)
    if record.scheme == "project":
        briers = [
            f"{name} {three_decimals(group.brier)}" for name, group in record.by_project.items()
        ]
        yield f"By project: {listed(briers)}."
    yield from filter(None, [BEST_CASE.get(result._calibration.model.name)])


def confidence(result: CalibratedResult) -> Confidence:
    inputs, record, training = result._inputs, result.record, result._calibration.training
    beyond = [rows.mean() for name, rows in inputs.outside.items() if name != "field"]
    if max(beyond, default=0) >= 0.5:
        return Confidence("low", "The question lies outside the data that the model learned from.")
    if "typical_n" in inputs.assumed and result._depends_on_n:
        return Confidence("low", "The answer turns on the original's size, which was not given.")
    if record is None:
        return Confidence("low", "It has not been tested on repeats that it had not seen.")
    if record.differences["base_rate"].brier >= 0:
        return Confidence(
            "low", "On unseen repeats it did no better than the overall success rate."
        )
    if training.pairs < _ENOUGH_PAIRS:
        return Confidence("medium", f"It rests on only {counted(training.pairs, 'pair')}.")
    if beyond or "typical_n" in inputs.assumed:
        return Confidence("medium", "A sample size was assumed, or a finding is outside its data.")
    if "no_field" in inputs.assumed:
        return Confidence("medium", "Fields differ a good deal, and none was named.")
    fields = result._calibration.model.fields
    in_field = [
        0 if c == UNKNOWN else training.fields.get(fields[c], 0)
        for c in set(inputs.predictors.field)
    ]
    if fields and min(in_field) < _ENOUGH_IN_FIELD:
        return Confidence("medium", "Fields differ, and it has few or no repeats from this one.")
    if not record.is_proven:
        return Confidence(
            "medium",
            "On unseen repeats it was useful, but its odds were not clearly both accurate and "
            "better than a simple rule's.",
        )
    return Confidence("high", "On unseen repeats its odds held up, and it beat a simple rule.")


def methods(result: CalibratedResult) -> str:
    return (
        f"{describe_model(result._calibration.model)} {_data(result._calibration)} Each finding "
        "entered through its z and sample size, and forecasts are posterior means."
    )
