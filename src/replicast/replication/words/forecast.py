"""A forecast in words."""

import math
from collections.abc import Callable, Iterator

from replicast.core.estimates import Estimate
from replicast.render.likelihood import never_certain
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
from replicast.replication.words.finding import (
    finding_in_words,
    is_from_text,
    mismatch,
    name_of,
    terms_of,
)
from replicast.replication.words.pair_model import success_in_words
from replicast.spelling import spelled


def describe(result: Forecast) -> Summary:
    is_one = len(result.n) == 1
    about = _about_one if is_one else _about_text if is_from_text(result.used) else _about_many
    return Summary(
        chances=list(_opening_chances(result)),
        title=f"Would {'this finding' if is_one else 'these findings'} replicate?",
        answer=[*mismatch(result.used), *about(result)],
        tables=list(_chances(result)) if is_one else [_each(result)],
        notes=calibrated.notes(
            result, *_chosen(result), calibrated.why_real_stops(result, result.real.value)
        ),
        background=calibrated.background(result),
        confidence=calibrated.confidence(result),
        methods=calibrated.methods(result),
    )


def repeat_size(result: Forecast) -> str:
    size = result.replication_n[0]
    return "at the same size" if size == result.n[0] else f"with n = {size:,.0f}"


def named_chances(result: Forecast) -> dict[str, Estimate]:
    return {
        "The effect is real": result.real[0],
        "It is real, and its sign is right": result.right_sign[0],
        "A realistic repeat succeeds": result.replicates[0],
        "An exact repeat succeeds": result.replicates_exact[0],
    }


def _chosen(result: Forecast) -> Iterator[str]:
    """One result that was taken from a longer text is named."""
    if len(result.n) == 1 < result.account.read:
        yield f"This is about: {name_of(result.used, 0)}"


def _by_chance(real: str, replicates: str, is_more: bool) -> str:
    """A repeat can succeed where nothing is there, which would otherwise read as a slip."""
    return ", some of them by chance alone" if is_more and real != replicates else ""


def _about_one(result: Forecast) -> list[str]:
    terms, real, again = terms_of(result), result.real.value[0], result.replicates.value[0]
    sentences = [
        f"Of 100 {terms.findings} like this one ({finding_in_words(result)}), "
        f"{in_100(real)} reflect a real effect.",
        f"If all 100 were {terms.repeated} {repeat_size(result)}, {in_100(again)} would "
        f"{success_in_words(result._outcome.name)}"
        f"{_by_chance(in_100(real), in_100(again), again > real)}.",
    ]
    kept = result.effect.value[0] / _reported(result)
    if 0 < kept < 1:
        units, form = _units(result)
        shrunk = f": {form(result.effect.value[0])} rather than {form(_reported(result))}"
        sentences.append(
            f"On average they would show {percent(kept)} of the reported effect"
            f"{shrunk * (units != 'a correlation')}."
        )
    return sentences


def _reported(result: Forecast) -> float:
    """As Fisher z. A bound and an effect of 0 have no size to speak of."""
    predictors = result._inputs.predictors
    effect = float(predictors.z_low[0] * predictors.se[0])
    return math.nan if result.used.is_bound[0] else effect or math.nan


def _units(result: Forecast) -> tuple[str, Callable[[float], str]]:
    """How to show a Fisher z: in the estimate's own units, where its null is known."""
    found, reported = result.used, _reported(result)
    estimate, scale = found.numbers("estimate")[0], found.labels("estimate_scale")[0]
    is_known = math.isfinite(estimate * reported) and found.numbers("consistent")[0] != 0
    if is_known and scale == "ratio" and 0 < estimate != 1:
        return "a ratio", lambda z: number(math.exp(min(math.log(estimate) * z / reported, 700)))
    has_se = math.isfinite(found.numbers("se")[0])
    if (
        is_known
        and estimate
        and (scale in ("difference", "d", "log-ratio") or (has_se and not scale))
    ):
        return "reported", lambda z: number(estimate * z / reported)
    return "a correlation", lambda z: fixed(math.tanh(z), 2 if abs(z) >= 0.01 else 4)


def _about_many(result: Forecast) -> list[str]:
    terms, sums = terms_of(result), (result.real.value.sum(), result.replicates.value.sum())
    real, again = (f"about {count:,.0f}" if count > 0.5 else "fewer than 1" for count in sums)
    return [
        f"Of these {len(result.n):,} {terms.findings}, expect {real} to reflect a real effect.",
        f"If each were {terms.repeated}, {again} would {success_in_words(result._outcome.name)}"
        f"{_by_chance(real, again, sums[1] > sums[0])}.",
    ]


def _about_text(result: Forecast) -> list[str]:
    return [
        f"The text reports {len(result.n):,} results. They test different things, so each has a "
        "forecast of its own.",
        f"Read the one that the claim rests on: {spelled('which')} takes its number, and review "
        "picks out a paper's main claims.",
    ]


def _chances(result: Forecast) -> Iterator[TextTable]:
    real, right_sign, again, exact = (
        [name, never_certain(chance.value), span(chance, never_certain)]
        for name, chance in named_chances(result).items()
    )
    (units, form), (effect, *limits) = _units(result), result.effect[0]
    if units != "a correlation" and result.used.numbers("estimate")[0] < (units == "a ratio"):
        limits.reverse()
    repeat = terms_of(result).repeat
    again[0] = f"A {repeat} succeeds"
    measured = [
        f"The {repeat}'s estimate, as {units}",
        form(effect),
        " to ".join(map(form, limits)),
    ]
    header = ["", "Forecast", interval_name(result.level)]
    yield TextTable("", header, [real, again, measured])
    yield TextTable("Other chances", header, [right_sign, exact], detail=True)


def _each(result: Forecast) -> TextTable:
    found, is_text = result.used, is_from_text(result.used)
    rows = (
        [
            name_of(found, row),
            finding_in_words(result, row, with_field=not is_text)
            + " (mismatch)" * bool(found.numbers("consistent")[row] == 0),
            with_interval(result.real[row], never_certain),
            with_interval(result.replicates[row], never_certain),
        ]
        for row in range(len(found))
    )
    title = f"Each finding, with {interval_name(result.level)}s"
    return TextTable(title, ["Finding", "Read as", "Real", "Replicates"], rows, len(found))


def _opening_chances(result: Forecast) -> Iterator[tuple[str, Estimate | float]]:
    if len(result.n) == 1:
        yield "The effect is real", result.real[0]
        size = result.replication_n[0]
        yield f"A {terms_of(result).repeat} with n = {size:,.0f} succeeds", result.replicates[0]
