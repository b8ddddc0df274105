"""A plan, and a ranking of plans, in words."""

from collections.abc import Iterator

import numpy as np

from replicast.core.estimates import Estimate
from replicast.render.likelihood import never_certain
from replicast.render.phrases import counted, in_100, interval_name, listed, number, percent, span
from replicast.render.summary import Summary, TextTable
from replicast.replication.calibrated import FAR_LARGER
from replicast.replication.plan import Plan, Ranking
from replicast.replication.words import calibrated
from replicast.replication.words.finding import finding_in_words, mismatch, name_of, terms_of


def target(result: Plan | Ranking) -> str:
    return f"{result.power * 100:g}%"


def describe(result: Plan) -> Summary:
    return Summary(
        chances=list(_opening_chances(result)),
        title="How large must the repeat be?",
        answer=[*mismatch(result.used), *_answer(result)],
        tables=[_sizes(result)],
        notes=calibrated.notes(result),
        background=calibrated.background(result),
        confidence=calibrated.confidence(result),
        methods=f"{calibrated.methods(result)} The sample size is the smallest at which the "
        "predictive chance of a significant repeat in the same direction reaches "
        f"{result.power:g}. {_suggested(result)}",
    )


def _suggested(result: Plan | Ranking) -> str:
    return (
        f"The suggested size is the smallest with a chance of {target(result)} to find the effect, "
        "if that is real and has the reported direction."
    )


def _answer(result: Plan) -> Iterator[str]:
    finding, repeat = f"this finding ({finding_in_words(result)})", terms_of(result).repeat
    size = f"n = {result.suggested_n:,}"
    if result.replication_n is None:
        # Rounded to the nearest, a ceiling just short of the target would seem to reach it.
        is_close = round(100 * result.ceiling.value) >= 100 * result.power
        most = f"just under {100 * result.power:g}" if is_close else in_100(result.ceiling.value)
        yield (
            f"No sample size gives a {repeat} of {finding} a chance of {target(result)}: however "
            f"large they were, {most} of 100 would succeed, as the effect may not be there, or "
            "not in a new setting."
        )
        yield f"If it is there, {size} has a chance of {target(result)} to find it."
    else:
        yield (
            f"A {repeat} of {finding} needs n = {result.replication_n:,} for a chance of "
            f"{target(result)} to come out significant."
        )
        if result.suggested_n < result.replication_n:
            yield f"If you take for granted that the effect is real, {size} is enough."
    if result.replicates_at_naive_n is not None:
        yield (
            "The usual power calculation, which takes the reported effect at face value, asks for "
            f"n = {result.naive_replication_n:,}; at that size "
            f"{in_100(result.replicates_at_naive_n.value)} of 100 would succeed."
        )


def _sizes(result: Plan) -> TextTable:
    named = {
        round(result.n[0]): "The original's",
        result.naive_replication_n: "The usual calculation",
        result.suggested_n: "Enough if it is real",
        result.replication_n: f"Enough for {target(result)}",
    }
    sizes = sorted(filter(None, named))
    chances = result._chances(np.array(sizes, dtype=float))
    lines = [(named[n], f"{n:,}", chance) for n, chance in zip(sizes, chances, strict=True)]
    rows = [
        [name, n, percent(chance.value), span(chance, percent)]
        for name, n, chance in [*lines, ("The limit", "any", result.ceiling)]
    ]
    return TextTable("", ["Size", "n", "Chance of success", interval_name(result.level)], rows)


def _opening_chances(result: Plan) -> Iterator[tuple[str, Estimate | float]]:
    repeat = terms_of(result).repeat
    yield (
        f"A {repeat} with n = {result.suggested_n:,} succeeds",
        result._sizes.at_suggested.replicates[0],
    )
    yield f"An endlessly large {repeat} succeeds", result.ceiling


def describe_ranking(result: Ranking) -> Summary:
    meaning = (
        f"Each size has a chance of {target(result)} to find the effect, if that is real. What a "
        "repeat teaches is in bits: one bit settles a toss-up. How much a finding matters is for "
        "you to weigh."
    )
    return Summary(
        title="Which findings are worth repeating?",
        answer=[*mismatch(result.used), *_about_ranking(result)],
        tables=[_ranked(result)],
        notes=calibrated.notes(result, meaning),
        background=calibrated.background(result),
        confidence=calibrated.confidence(result),
        methods=f"{calibrated.methods(result)} {_suggested(result)} Findings were ranked by the "
        "mutual information of the repeat's estimate and whether the effect is real, over that "
        "size." + " The budget went to each in turn that still fitted." * bool(result.budget),
    )


def short_name(result: Ranking, row: int) -> str:
    name = name_of(result.used, row)
    return name if len(name) <= 60 else name[:59] + "…"


def _about_ranking(result: Ranking) -> Iterator[str]:
    terms, best, count = terms_of(result), int(result._order[0]), len(result.n)
    if result.chosen is None:
        yield (
            f"Of these {count:,} {terms.findings}, repeat “{short_name(result, best)}” first: it "
            f"would teach the most for its size, n = {result.suggested_n[best]:,.0f}."
        )
        yield f"Repeating them all would take {result.suggested_n.sum():,.0f} {terms.participants}."
        return
    budget = f"{result.budget:,.0f} {terms.participants}"
    rows = result._order[result.chosen[result._order]]
    if not len(rows):
        least = result.suggested_n.min()
        yield f"{budget} are too few for any {terms.repeat} here: the smallest needs {least:,.0f}."
        return
    names = [f"“{short_name(result, row)}”" for row in rows[:3]] + [""] * (len(rows) - 3)
    share = f"{len(rows):,} of {counted(count, 'candidate')}"
    yield f"With {budget}, repeat {share}: {listed(names, 3)}."
    yield f"That uses {result.suggested_n[rows].sum():,.0f} of them."
    if len(rows) < count and result.information.sum() > 0:
        taught = result.information[rows].sum() / result.information.sum()
        yield (
            f"It would teach {percent(taught)} as much as repeating every one, which takes "
            f"{result.suggested_n.sum():,.0f}."
        )


def _ranked(result: Ranking) -> TextTable:
    chosen, sizes = result.chosen, result.suggested_n
    order = result._order
    if chosen is not None:
        order = order[np.argsort(~chosen[order], kind="stable")]
    rows = (
        [
            f"{result.rank[row]:,}",
            name_of(result.used, row),
            finding_in_words(result, row, with_field=False),
            never_certain(result.real.value[row]),
            f"{sizes[row]:,.0f}" + " (over 10×)" * bool(sizes[row] > FAR_LARGER * result.n[row]),
            number(1000 * result.information[row] / sizes[row], 2),
            *([] if chosen is None else ["yes" if chosen[row] else "no"]),
        ]
        for row in order
    )
    header = ["Rank", "Finding", "Read as", "Real", "Repeat's n", "Bits per 1,000", "Chosen"]
    return TextTable("", header[: 6 + (chosen is not None)], rows, len(order))
