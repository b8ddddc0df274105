"""A comparison in words: one verdict, and why the criteria may disagree with it."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from replicast.core.estimates import Estimate
from replicast.numerics.arrays import Bools, Floats
from replicast.render.likelihood import never_certain
from replicast.render.phrases import (
    counted,
    fixed,
    in_100,
    listed,
    number,
    p_of_test,
    percent,
    with_interval,
)
from replicast.render.summary import Summary, TextTable
from replicast.replication.compare import Comparison
from replicast.replication.models.criteria import ALPHA, SCEPTICAL_LEVEL, STRONG_EVIDENCE
from replicast.replication.words import calibrated
from replicast.replication.words.finding import mismatch, name_of, p_in_words, terms_of
from replicast.spelling import spelled

HEADLINES = {
    "replicated": "It replicated",
    "smaller": "It replicated, but the effect is smaller than first reported",
    "inconclusive": "This {repeat} was too small to tell",
    "failed": "It did not replicate",
    "reversed": "It did not replicate: the {repeat} found the opposite",
    "no claim": "The original was not significant, so it made no claim to replicate",
}
COUNTED_AS = {
    "replicated": "replicated",
    "smaller": "replicated with a smaller effect",
    "inconclusive": "too small to tell",
    "failed": "did not replicate",
    "reversed": "found the opposite",
    "no claim": "had no significant original",
}
_SOME_EVIDENCE = 3.0
_UNUSUAL = 0.025


def describe(result: Comparison) -> Summary:
    is_one = len(result.n) == 1
    clashes = [*mismatch(result.used, "The original's"), *mismatch(result._repeat, "The repeat's")]
    own = [_disagreement(result), _usual(result)] if is_one else [_split(result)]
    chances: list[tuple[str, Estimate | float]] = [
        (f"Real, before the {terms_of(result).repeat}", result.real_before[0]),
        ("Real, after it", result.real_after[0]),
    ]
    return Summary(
        title=f"Did {'it' if is_one else 'they'} replicate?",
        chances=chances if is_one else [],
        answer=[*clashes, *(_about_one(result) if is_one else _about_many(result))],
        tables=[_criteria(result)] if is_one else [_each(result), _passes(result)],
        notes=calibrated.notes(result, *own, " ".join(_assumed(result))),
        background=calibrated.background(result),
        confidence=calibrated.confidence(result, result._repeat),
        methods="We compared each repeat with its original by two-sided significance at .05 in the "
        "same direction, the sceptical p with the golden recalibration (Held 2020), the prediction "
        "interval (Patil et al. 2016), small telescopes (Simonsohn 2015) and the replication Bayes "
        "factor (Verhagen and Wagenmakers 2014), all under the normal approximation. "
        + calibrated.methods(result),
    )


def headline(result: Comparison) -> str:
    return HEADLINES[result.verdict[0]].format(repeat=terms_of(result).repeat)


def units(result: Comparison, row: int = 0) -> tuple[str, Callable[[float], float]]:
    """What to call an estimate, and how to show one as its authors would."""
    sign, scale = result._sign[row], result._scale[row]
    if scale == "fisher-z":
        return "correlation", lambda value: math.tanh(sign * value)
    if scale == "log-ratio":
        return "ratio", lambda value: math.exp(min(sign * value, 700))
    return "d" if scale == "d" else "estimate", lambda value: sign * value


def shown(result: Comparison, value: float, row: int = 0) -> str:
    name, convert = units(result, row)
    is_everyday = name != "estimate" and result._ses[:, row].min() > 0.01
    return fixed(convert(value)) if is_everyday else number(convert(value))


def _about_one(result: Comparison) -> list[str]:
    first, second = (shown(result, value) for value in result._estimates[:, 0])
    name, repeat = units(result)[0], terms_of(result).repeat
    before, after = result.real_before.value[0], result.real_after.value[0]
    was, now = never_certain(before), never_certain(after)
    moves = "stays at" if was == now else f"{'rises' if after > before else 'falls'} from {was} to"
    is_doubted = result.verdict[0] in ("failed", "reversed")
    caveat = ", but hardly at the size first reported" if is_doubted and after >= 0.5 else ""
    return [
        f"{headline(result)}.",
        f"The original's {name} was {first} ({p_in_words(result.used, 0)}) and the {repeat}'s "
        f"{second} ({p_in_words(result._repeat, 0)}){_meaning(result)}.",
        f"The chance that the effect is real {moves} {now}{caveat}.",
    ]


def _meaning(result: Comparison) -> str:
    match result.verdict[0]:
        case "inconclusive" if result.bayes_factor[0] >= _SOME_EVIDENCE:
            return ", which leans the original's way without reaching significance"
        case "inconclusive":
            return ", which fits both the original and no effect at all"
        case "failed" | "smaller" if result.small_telescopes_p[0] < ALPHA:
            return ", so any effect is too small for the original to have seen"
        case "failed" if result.prediction_p[0] < ALPHA:
            return ", so the effect is smaller than reported, though a small one is not ruled out"
        case "failed":
            return ", which fits no effect far better than the reported one"
    return ""


def _passed(result: Comparison) -> dict[str, Bools]:
    """By each criterion's usual threshold."""
    return {
        "Significance": result.significant,
        "Sceptical p": result.sceptical_p <= SCEPTICAL_LEVEL,
        "Prediction interval": result.prediction_p >= ALPHA,
        "Small telescopes": result.small_telescopes_p >= ALPHA,
        "Bayes factor": result.bayes_factor >= _SOME_EVIDENCE,
    }


def _disagreement(result: Comparison) -> str:
    significant, sceptic, inside, visible, favoured = (r[0] for r in _passed(result).values())
    is_larger = result._estimates[1, 0] > result._estimates[0, 0]
    reasons = []
    if significant and not sceptic:
        reasons.append("the sceptical p asks more of both studies than bare significance")
    if significant and not inside and is_larger:
        reasons.append("the repeat misses the prediction interval by being larger")
    elif significant and not (inside and visible and favoured):
        reasons.append(
            "significance asks only whether there is any effect, while the others ask whether it "
            "is as large as reported"
            if not (inside and visible)
            else "the Bayes factor finds a just significant result weak evidence"
        )
    if not significant and (sceptic or favoured):
        reasons.append("the repeat just misses significance, yet leans the original's way")
    elif not significant and inside and not visible:
        reasons.append(
            "the original was so imprecise that even this lies in its prediction interval"
        )
    elif not significant and (inside or visible):
        easy = [
            name
            for name, ok in (("the prediction interval", inside), ("small telescopes", visible))
            if ok
        ]
        reasons.append(f"an imprecise repeat passes {listed(easy)} without showing any effect")
    if not reasons or result.verdict[0] == "no claim":
        return ""
    return f"The criteria disagree because {', and '.join(reasons)}."


def _usual(result: Comparison) -> str:
    weaker = result.share_weaker[0]
    share, way = (weaker, "weaker") if weaker < 0.5 else (1 - weaker, "stronger")
    return (
        f"This outcome is {'unusual' if share < _UNUSUAL else 'not unusual'}: to judge by real "
        f"repeats of such {terms_of(result).findings}, {in_100(share)} in 100 come out {way} still."
    )


def _assumed(result: Comparison) -> Iterator[str]:
    is_one = len(result.n) == 1
    if result._direction in ("same", "opposite") and is_one:
        yield f"The direction was taken from {spelled('direction', result._direction)}."
    elif is_one and result._repeat.labels("document")[0]:
        yield (
            "The direction was read from the signs; if the two papers code it differently, set "
            f"{spelled('direction')}."
        )
    if (result._scale == "").any():
        yield "Both estimates were taken to be in the same units."
    if result._repeat.flags("one_tailed").any():
        yield "The repeat's one-tailed p was made two-sided."


def _p(values: Floats) -> str:
    return f"p {p_of_test(float(values[0]), '= ')}"


def _odds(bayes_factor: float) -> str:
    odds = bayes_factor if bayes_factor >= 1 else 1 / max(bayes_factor, 1e-9)
    size = "over 1,000" if odds > 1000 else number(odds, 2)
    return f"{size} to 1 for {'the original' if bayes_factor >= 1 else 'no effect'}"


def _criteria(result: Comparison) -> TextTable:
    _, *limits = result._prediction[0]
    low, high = (shown(result, limit) for limit in sorted(limits, key=units(result)[1]))
    factor = result.bayes_factor[0]
    asks = [
        ("Significant, the same way?", p_in_words(result._repeat, 0)),
        ("Do both convince a sceptic?", _p(result.sceptical_p)),
        (
            "Within chance of the original?",
            f"{_p(result.prediction_p)}; {low} to {high}",
        ),
        ("Could the original have seen it?", _p(result.small_telescopes_p)),
        ("Does it favour the original?", _odds(factor)),
    ]
    answers = ["yes" if rows[0] else "no" for rows in _passed(result).values()]
    if answers[3] == "yes":
        answers[3] = "not ruled out"
    if 1 / _SOME_EVIDENCE < factor < _SOME_EVIDENCE:
        answers[4] = "unclear"
    elif 1 / STRONG_EVIDENCE <= factor < 1:
        answers[4] = "leans no"
    rows = [
        [name, question, answer, value]
        for name, (question, value), answer in zip(_passed(result), asks, answers, strict=True)
    ]
    return TextTable("", ["Criterion", "Asks", "Answer", "Value"], rows)


def counts(result: Comparison) -> dict[str, int]:
    found = {verdict: int((result.verdict == verdict).sum()) for verdict in COUNTED_AS}
    return {verdict: count for verdict, count in found.items() if count}


def _about_many(result: Comparison) -> list[str]:
    words = COUNTED_AS | {"inconclusive": "had a repeat too small to tell"}
    parts = [f"{count:,} {words[verdict]}" for verdict, count in counts(result).items()]
    return [
        f"Of {len(result.n):,} pairs, {listed(parts)}.",
        f"{counted(int(result.significant.sum()), 'repeat was', 'repeats were')} significant in "
        f"the original's direction, where past repeats would lead one to expect about "
        f"{result.replicates.value.sum():,.0f}.",
    ]


def _split(result: Comparison) -> str:
    passes = {name: int(rows.sum()) for name, rows in _passed(result).items()}
    if min(passes.values()) == max(passes.values()):
        return ""
    return (
        f"The criteria pass between {min(passes.values()):,} and {max(passes.values()):,} of the "
        "pairs: some ask whether there is any effect, and others whether it is as large as "
        "reported, which an imprecise study passes easily."
    )


def _each(result: Comparison) -> TextTable:
    (first, second), is_alike = result._estimates, (result._scale == result._scale[0]).all()
    rows = (
        [
            name_of(result.used, row),
            COUNTED_AS[result.verdict[row]],
            f"{units(result, row)[0]} " * (not is_alike) + shown(result, first[row], row),
            shown(result, second[row], row),
            never_certain(result.real_before.value[row]),
            with_interval(result.real_after[row], never_certain),
        ]
        for row in range(len(result.n))
    )
    title = f"Each pair's {units(result)[0] if is_alike else 'estimate'} and chance of being real"
    header = ["Pair", "Verdict", "Original", "Repeat", "Real before", "Real after"]
    return TextTable(title, header, rows, len(result.n))


def _passes(result: Comparison) -> TextTable:
    rows = [
        [name, f"{rows.sum():,}", percent(float(np.mean(rows)))]
        for name, rows in _passed(result).items()
    ]
    return TextTable("Pairs that pass each criterion", ["Criterion", "Pairs", "Share"], rows)
