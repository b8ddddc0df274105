"""A design analysis in words."""

import math
from collections.abc import Callable, Iterator

from replicast.pooling.design import DesignResult
from replicast.render.phrases import in_100, number, percent
from replicast.render.summary import Confidence, Summary, TextTable

_SCALE_NOTES = {
    "d": "The sample is the total of two equal groups, compared by a t-test.",
    "r": "The effect and its standard error are shown as Fisher z, on which the test is made.",
    "fisher-z": "The standard error of Fisher z is 1/√(n − 3).",
}


def describe(result: DesignResult) -> Summary:
    is_t, is_one = bool((result.df < math.inf).any()), result.effect.size == 1
    test = f"two-sided {'t' if is_t else 'z'}-test at α = {result.alpha:g}"
    notes = [
        "All of this rests on the effect that you assumed. A published, significant estimate is "
        "usually too large: take the effect from repeats, or use the smallest that would matter."
    ]
    if result.scale:
        notes.append(_SCALE_NOTES[result.scale])
    return Summary(
        chances=[("The study comes out significant", result.power.item())] if is_one else [],
        title="What can this study detect?",
        answer=_one(result) if is_one else _several(result),
        tables=[_table(result)],
        notes=notes,
        confidence=Confidence(
            "high", "The figures follow exactly from the effect and precision that you gave."
        ),
        diagnostics=[f"Closed forms for a {test}."],
        methods=(
            "Power, the Type S error rate and the Type M exaggeration ratio (Gelman and Carlin "
            f"2014) were computed in closed form for a {test}"
            f"{', from the noncentral t distribution' if is_t else ''}."
        ),
    )


def errors_in_words(type_s: float, type_m: float) -> str:
    """What is wrong with the results that do reach significance."""
    if math.isinf(type_m):
        return "With no true effect, every significant result is a false one."
    size = "be about the right size"
    if type_m >= 1.05:
        size = f"be {number(type_m, 2)} times too large"
    sign = f", and {in_100(type_s)} in 100 would have the wrong sign" if type_s >= 0.005 else ""
    return f"Its significant results would on average {size}{sign}."


def whole(count: float) -> str:
    return f"{count:,.0f}" if count < 1e12 else number(count)


def _one(result: DesignResult) -> list[str]:
    row = {name: float(column[0]) for name, column in result._columns().items()}
    target = percent(result.target_power)
    effect = f"r = {number(math.tanh(row['effect']))}" if result.scale == "r" else None
    study = "this study" if math.isnan(row["n"]) else f"a study of {whole(row['n'])}"
    if math.isfinite(row["required_n"]):
        needs = f"For {target} power it needs a sample of {whole(row['required_n'])}."
    elif row["required_se"] > 0 and math.isnan(row["n"]):
        multiple = number((row["se"] / row["required_se"]) * (row["se"] / row["required_se"]), 2)
        needs = (
            f"For {target} power it needs a standard error of {number(row['required_se'])}, which "
            f"takes about {multiple} times the sample."
        )
    else:
        needs = f"No sample reaches {target} power."
    return [
        f"If the true effect is {effect or number(row['effect'])}, {study} would reach "
        f"significance {in_100(row['power'])} times in 100.",
        errors_in_words(row["type_s"], row["type_m"]),
        needs,
    ]


def _several(result: DesignResult) -> list[str]:
    if (result.n == result.required_n).all():
        return [
            f"For {percent(result.target_power)} power, these {result.n.size:,} designs need "
            f"samples of {whole(result.n.min())} to {whole(result.n.max())}."
        ]
    enough = int((result.power >= result.target_power).sum())
    return [
        f"Over these {result.power.size:,} designs, power runs from "
        f"{percent(result.power.min())} to {percent(result.power.max())}.",
        f"Designs that reach {percent(result.target_power)}: {enough:,}.",
    ]


def _table(result: DesignResult) -> TextTable:
    columns, target = result._columns(), percent(result.target_power)
    forms: dict[str, tuple[str, Callable[[float], str]]] = {
        "effect": ("Effect", number),
        "se": ("SE", number),
        "df": ("df", "{:,.6g}".format),
        "n": ("n", whole),
        "power": ("Power", percent),
        "type_s": ("Wrong sign (S)", percent),
        "type_m": ("Exaggeration (M)", number),
        "required_se": (f"SE for {target}", number),
        "required_n": (f"n for {target}", whole),
    }
    absent = {"df"} if (result.df == math.inf).all() else set()
    if math.isnan(columns["n"][0]):
        absent |= {"n", "required_n"}
    shown = {name: form for name, form in forms.items() if name not in absent}

    def rows() -> Iterator[list[str]]:
        for row in range(result.effect.size):
            yield [form(columns[name][row]) for name, (_, form) in shown.items()]

    return TextTable("", [header for header, _ in shown.values()], rows(), result.effect.size)
