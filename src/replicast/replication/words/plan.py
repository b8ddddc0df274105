from collections.abc import Iterator

from replicast.core.estimates import Estimate
from replicast.render.phrases import in_100, interval_name, percent, span
from replicast.render.summary import Summary, TextTable
from replicast.replication.plan import Plan
from replicast.replication.words import calibrated

_SIZES_IN_BRIEF = 6


def describe(result: Plan) -> Summary:
    return Summary(
        chances=list(_opening_chances(result)),
        title="How large must the repeat be?",
        answer=_answer(result),
        tables=[_curve(result)],
        notes=calibrated.notes(result),
        confidence=calibrated.confidence(result),
        methods=f"{calibrated.methods(result)} The sample size is the smallest at which the "
        "predictive chance of a significant repeat in the same direction reaches "
        f"{result.power:g}.",
    )


def _answer(result: Plan) -> list[str]:
    finding, power = calibrated.finding_in_words(result._inputs), f"{result.power * 100:g}%"
    ceiling = f"{in_100(result.ceiling.value)} of 100 such repeats would succeed"
    if result.replication_n is None:
        sentences = [
            f"No sample size gives a repeat of this finding ({finding}) a chance of {power}.",
            f"However large they were, {ceiling}: the effect may not be there.",
        ]
    else:
        sentences = [
            f"A repeat of this finding ({finding}) needs n = {result.replication_n:,} for a "
            f"chance of {power} to come out significant.",
            f"With no limit on size, {ceiling}.",
        ]
    if result.replicates_at_naive_n is not None:
        sentences.append(
            f"The usual power calculation, which takes the reported effect at face value, asks for "
            f"n = {result.naive_replication_n:,}; at that size "
            f"{in_100(result.replicates_at_naive_n.value)} of 100 would succeed."
        )
    return sentences


def _curve(result: Plan) -> TextTable:
    step = max(1, len(result.sizes) // _SIZES_IN_BRIEF)
    rows = [
        [
            f"{result.sizes[row]:,.0f}",
            percent(result.curve.value[row]),
            span(result.curve[row], percent),
            percent(result._naive_curve[row]),
        ]
        for row in range(0, len(result.sizes), step)
    ]
    header = ["Repeat's n", "Chance of success", interval_name(result.level), "Power at face value"]
    return TextTable("", header, rows)


def _opening_chances(result: Plan) -> Iterator[tuple[str, Estimate | float]]:
    if result.replicates_at_naive_n is not None:
        yield (
            f"A repeat with n = {result.naive_replication_n:,} succeeds",
            result.replicates_at_naive_n,
        )
    yield "An endlessly large repeat succeeds", result.ceiling
