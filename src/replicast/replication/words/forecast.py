import math
from collections.abc import Iterator

from replicast.core.estimates import Estimate
from replicast.render.phrases import (
    fixed,
    in_100,
    interval_name,
    number,
    percent,
    span,
    with_interval,
)
from replicast.render.summary import Summary, TextTable
from replicast.replication.forecast import Forecast
from replicast.replication.words import calibrated
from replicast.replication.words.pair_model import success_in_words


def describe(result: Forecast) -> Summary:
    is_one = len(result.n) == 1
    return Summary(
        chances=list(_opening_chances(result)),
        title=f"Would {'this finding' if is_one else 'these findings'} replicate?",
        answer=_about_one(result) if is_one else _about_many(result),
        tables=[_chances(result) if is_one else _each(result)],
        notes=calibrated.notes(result),
        confidence=calibrated.confidence(result),
        methods=calibrated.methods(result),
    )


def repeat_size(result: Forecast) -> str:
    size = result._inputs.replication_n[0]
    return "at the same size" if size == result.n[0] else f"with n = {size:,.0f}"


def named_chances(result: Forecast) -> dict[str, Estimate]:
    chances = result
    return {
        "The effect is real": chances.real[0],
        "It is real, and its sign is right": chances.right_sign[0],
        "A realistic repeat succeeds": chances.replicates[0],
        "An exact repeat succeeds": chances.replicates_exact[0],
    }


def _as_r(fisher_z: float) -> str:
    return fixed(math.tanh(fisher_z), 2 if abs(fisher_z) >= 0.01 else 4)


def _about_one(result: Forecast) -> list[str]:
    inputs, chances = result._inputs, result
    sentences = [
        f"Of 100 findings like this one ({calibrated.finding_in_words(inputs)}), "
        f"{in_100(chances.real.value[0])} reflect a real effect.",
        f"If all 100 were repeated {repeat_size(result)}, "
        f"{in_100(chances.replicates.value[0])} would {success_in_words(result._outcome.name)}.",
    ]
    if (kept := _kept(result)) is not None:
        estimate, se = (inputs.findings.numbers(name)[0] for name in ("estimate", "se"))
        # Only an estimate whose null is zero can be scaled; a ratio's is not.
        is_plain = math.isclose(abs(estimate / se), inputs.findings.z[0])
        shrunk = f": {number(kept * estimate)} rather than {number(estimate)}" * is_plain
        sentences.append(
            f"On average the repeats would show {percent(kept)} of the reported effect{shrunk}."
        )
    return sentences


def _kept(result: Forecast) -> float | None:
    reported = result._reported_effect[0]
    kept = result.effect.value[0] / reported if reported > 0 else math.nan
    return float(kept) if 0 < kept < 1 else None


def _about_many(result: Forecast) -> list[str]:
    count, chances = len(result.n), result
    return [
        f"Of these {count:,} findings, expect about {chances.real.value.sum():,.0f} to reflect a "
        "real effect.",
        f"If each were repeated, about {chances.replicates.value.sum():,.0f} would "
        f"{success_in_words(result._outcome.name)}.",
    ]


def _chances(result: Forecast) -> TextTable:
    rows = [
        [name, percent(chance.value), span(chance, percent)]
        for name, chance in named_chances(result).items()
    ]
    effect = result.effect[0]
    rows.append(["The repeat's effect, as a correlation", _as_r(effect.value), span(effect, _as_r)])
    return TextTable("", ["", "Forecast", interval_name(result.level)], rows)


def _each(result: Forecast) -> TextTable:
    inputs, chances = result._inputs, result
    texts, places = inputs.findings.labels("text"), inputs.findings.numbers("row")
    rows = (
        [
            " ".join(texts[row].split())[:60] or f"row {places[row]:.0f}",
            calibrated.finding_in_words(inputs, row),
            with_interval(chances.real[row], percent),
            with_interval(chances.replicates[row], percent),
        ]
        for row in range(len(inputs.n))
    )
    title = f"Each finding, with {interval_name(result.level)}s"
    return TextTable(title, ["Finding", "Read as", "Real", "Replicates"], rows, len(inputs.n))


def _opening_chances(result: Forecast) -> Iterator[tuple[str, Estimate | float]]:
    if len(result.n) == 1:
        yield "The effect is real", result.real[0]
        size = result._inputs.replication_n[0]
        yield f"A repeat with n = {size:,.0f} succeeds", result.replicates[0]
