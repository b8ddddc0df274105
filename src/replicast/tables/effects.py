"""Effects from the raw results of two arms (counts, or means and sds)."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from replicast.errors import InputError
from replicast.numerics.arrays import Bools, Column, Floats
from replicast.spelling import spelled
from replicast.tables import values
from replicast.tables.table import Table

Measure = Literal["rr", "or", "rd", "g", "difference", "smd", "md"]
"""The last two are metafor's names for the two before."""

_OF_COUNTS = {"rr": "risk ratio", "or": "odds ratio", "rd": "risk difference"}
_OF_MEANS = {"g": "Hedges' g", "difference": "mean difference"}
_ARMS = ("treatment", "control")
_QUANTITIES = {
    "nonevents": "nonevents nonevent noncases noevents noevent neg negative failures survivors",
    "events": "events event cases deaths dead successes responders pos positive ev",
    "sd": "sd sds stdev stddev std standarddeviation",
    "mean": "mean means m average avg",
    "n": "n total totals size samplesize participants patients subjects tot",
}
_QUANTITY_OF = {word: name for name, words in _QUANTITIES.items() for word in words.split()}
_LAYOUTS = (("events", "n"), ("events", "nonevents"), ("mean", "sd", "n"))
ARM_ROLES = {f"{arm}_{quantity}": () for arm in _ARMS for quantity in _QUANTITIES}
"""For naming columns outright. Headers are recognised by `arm_columns`, not by synonyms."""

_CELLS = {"a": "events 1", "b": "neg 1", "c": "events 2", "d": "neg 2"}
_TERSE = {f"{cell}i": name for cell, name in _CELLS.items()} | {
    f"{letter}{arm}": f"{name} {arm}"
    for letter, name in (("e", "events"), ("s", "sd"))
    for arm in "etc12"
}
_MEAN_AND_SD = re.compile(r"\b(mean|m)\b(.*?) ?(\(s\.?d\.?\)|(±|\+/-) ?s\.?d\.?)", re.IGNORECASE)
_SHORT = re.compile(r"(?P<before>[tce])?(?P<word>pos|neg|events?|mean|sd|m|n)(?P<after>[tce12])?i?")
_FILLERS = {"of", "in", "the", "group", "arm", "number", "num"}
# From the surest sign of a control to the weakest: 0 is one beside 1, and 2 is one beside 1.
_CONTROLS = (
    r"control|ctrl|ctl|placebo|compar|usual|sham|waitlist|\bun(exp|treat|vacc)"
    r"|\b(c|con|cg|no|non|not|without)\b",
    r"standard|reference|\b(cont|tau|old|0)\b",
    r"\b2\b",
)
_TREATMENTS = r"treat|trt|\bexp|interv|active|drug|\b(t|e|tx|int|new)\b"
_SAME_PEOPLE = re.compile(r"\b(pre|post|before|after|baseline)")


class Effects(NamedTuple):
    """A value for each row, on the scale of the analysis. NaN where a cell is missing."""

    estimate: Floats
    se: Floats
    n: Floats
    scale: Literal["linear", "log"]
    measure: str
    """In words for a reader."""


def from_counts(events: Floats, n: Floats, measure: str = "rr") -> Effects:
    """Arrays are (2, rows), the treatment first. A table with a zero gets ½ in every cell."""
    added = 0.5 * ((events == 0) | (events == n)).any(axis=0)
    size = n + 2 * added
    risk = (events + added) / size
    if measure == "rr":
        own, variance = np.log(risk), (1 - risk) / (risk * size)
    elif measure == "or":
        own, variance = special.logit(risk), 1 / (risk * (1 - risk) * size)
    else:
        own, variance = risk, risk * (1 - risk) / size
    found = own[0] - own[1], np.sqrt(variance.sum(axis=0)), n.sum(axis=0)
    return Effects(*found, "linear" if measure == "rd" else "log", _OF_COUNTS[measure])


def from_means(mean: Floats, sd: Floats, n: Floats, measure: str = "g") -> Effects:
    """Arrays are (2, rows), the treatment first."""
    estimate, variance, total = mean[0] - mean[1], (sd * sd / n).sum(axis=0), n.sum(axis=0)
    if measure == "g":
        df = total - 2
        unbiasing = special.poch((df - 1) / 2, 0.5) / np.sqrt(df / 2)
        estimate = unbiasing * estimate / np.sqrt(((n - 1) * sd * sd).sum(axis=0) / df)
        variance = (1 / n).sum(axis=0) + estimate * estimate / (2 * total)
    return Effects(estimate, np.sqrt(variance), total, "linear", _OF_MEANS[measure])


def arm_columns(headers: Sequence[str]) -> dict[str, int]:
    """The place of each of `ARM_ROLES` that the headers hold for two arms; empty if they do not.

    Where neither arm is named as the control or the treatment, the first is the treatment.
    """
    arms: dict[str, dict[str, int]] = {}
    is_lettered = _CELLS.keys() <= {header.casefold() for header in headers}
    for place, header in enumerate(headers):
        name = _CELLS.get(header.casefold(), header) if is_lettered else header
        name, has_sd = _MEAN_AND_SD.subn(r"\1\2", name[:200])
        if found := _quantity_and_arm(name):
            quantity, arm = found
            # A forest plot repeats its headers: Events, Total, Events, Total.
            is_second = arm == "" and quantity in arms.get("", {})
            for held in (quantity, *["sd"] * has_sd):
                arms.setdefault("2" if is_second else arm, {}).setdefault(held, place)
    whole = [a for a, has in arms.items() if any(has.keys() >= set(need) for need in _LAYOUTS)]
    if len(whole) == 3 and "" in whole:
        whole.remove("")
    if len(whole) != 2 or any(_SAME_PEOPLE.search(arm) for arm in whole):
        return {}
    whole.sort(key=_likeness_to_a_control)
    ordered = zip(_ARMS, whole, strict=True)
    return {f"{role}_{name}": at for role, arm in ordered for name, at in arms[arm].items()}


def _quantity_and_arm(header: str) -> tuple[str, str] | None:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold()
    spaced = re.sub(r"^no(\.| of)", "number ", spaced)
    if short := _SHORT.fullmatch(spaced):
        return _QUANTITY_OF[short["word"]], short["before"] or short["after"] or ""
    words = re.findall(r"[^\W\d_]+|\d+", _TERSE.get(spaced, spaced))
    found, rest = set(), []
    while words:
        taken = 2 if "".join(words[:2]) in _QUANTITY_OF else 1
        word, words = "".join(words[:taken]), words[taken:]
        if word in _QUANTITY_OF:
            found.add(_QUANTITY_OF[word])
        elif word not in _FILLERS:
            rest.append(word)
    # In "n events" and "total deaths", the first word only counts the second.
    return next(((name, " ".join(rest)) for name in _QUANTITIES if name in found), None)


def _likeness_to_a_control(arm: str) -> list[bool]:
    sure, *weaker = (bool(re.search(pattern, arm)) for pattern in _CONTROLS)
    return [sure, not re.search(_TREATMENTS, arm), *weaker]


def read_effects(table: Table, measure: Measure | None = None) -> Effects | None:
    """None unless the table holds two arms. Its notes say what was computed, and from what."""
    headers, chosen = table.grid.headers, table.layout.column
    found = {role: [at] for role, at in arm_columns(headers).items() if role not in chosen}
    places = found | {role: at for role, at in table.places.items() if role in chosen}
    is_named = found or places.keys() & ARM_ROLES
    arms = _in_parts(replace(table, places=places)) if is_named else _fractions(table)
    layouts = [need for need in _LAYOUTS if arms.has(*(f"{a}_{q}" for a in _ARMS for q in need))]
    # RevMan writes the columns of both kinds, and fills those of the other kind with zeros.
    layouts = [need for need in layouts if np.nan_to_num(_both(arms, need[0])).any()]
    if not layouts:
        return None
    wanted = {"smd": "g", "md": "difference"}.get(measure or "", measure)
    fitting = [need for need in layouts if not wanted or ("mean" in need) == (wanted in _OF_MEANS)]
    if not fitting:
        kind, choices = ("means", _OF_MEANS) if "mean" in layouts[0] else ("counts", _OF_COUNTS)
        remedy = f"{table.source} holds {kind}: choose from {', '.join(choices)}."
        raise InputError(f"is {measure!r}, but {remedy}", option="measure")
    if "mean" in fitting[0]:
        effects, other, name = _read_means(arms, wanted or "g"), "difference", "raw differences"
    else:
        effects, other, name = _read_counts(arms, wanted or "rr"), "or", "odds ratios"
    first, second = (arms.header(f"{arm}_{fitting[0][0]}") for arm in _ARMS)
    sides = f"{first!r} against {second!r}" if first != second else "first arm against second"
    choice = "" if measure else f" For {name}, give {spelled('measure', other)}."
    table.note(f"Effects are computed as {effects.measure}, {sides}.{choice}")
    return effects


def _fractions(table: Table) -> Table:
    """Two columns of cells like 4/123, as four: each arm's events, and its total."""
    grid, names = table.grid, [header.casefold() for header in table.grid.headers]
    if not any(re.search(_CONTROLS[0], name) or "n/n" in name for name in names):
        return table
    found = [
        at
        for at, name in enumerate(names)
        if not re.search(r"sex|gender|male|men\b|m/f|f/m|date", name)
        and any(values.split(cell, values.FRACTION) for cell in grid.column(at)[:5])
    ]
    if len(found) != 2:
        return table
    found.sort(key=lambda at: _likeness_to_a_control(names[at].replace("n/n", "")))
    places = {
        f"{arm}_{quantity}": [at]
        for arm, at in zip(_ARMS, found, strict=True)
        for quantity in _LAYOUTS[0]
    }
    return _in_parts(replace(table, places=places), values.FRACTION)


def _in_parts(arms: Table, pattern: str = values.WITH_SE) -> Table:
    """Adds a column for each part of cells such as `4/123`, `20.1 (4.2)` and `58 (15%)`."""
    grid, uses = arms.grid, Counter(at[0] for role, at in arms.places.items() if role in ARM_ROLES)
    roles = [
        role
        for role in ARM_ROLES
        if arms.has(role)
        and (role.endswith("_events") or uses[arms.places[role][0]] > 1)
        and role not in arms.layout.column
    ]
    width = len(grid.headers)

    @cache
    def column(at: int) -> Column:
        if at < width:
            return grid.column(at)
        role = roles[at - width]
        cells = grid.column(arms.places[role][0])
        is_second = role.endswith(("_n", "_sd"))
        return (
            values.part_of(cells, pattern, is_second)
            if cells.dtype == object or is_second
            else cells
        )

    headers = [*grid.headers, *map(arms.header, roles)]
    places = {role: [width + nth] for nth, role in enumerate(roles)}
    return replace(
        arms, grid=replace(grid, headers=headers, column=column), places={**arms.places, **places}
    )


def _both(arms: Table, quantity: str) -> Floats:
    counts = quantity not in ("mean", "sd")
    return np.array([arms.numbers(f"{arm}_{quantity}", counts=counts) for arm in _ARMS])


def _refuse(arms: Table, quantity: str, bad: Bools, problem: str) -> None:
    for arm, rows in zip(_ARMS, bad, strict=True):
        arms.refuse(rows, f"{arm}_{quantity}", f"{problem} Correct it.")


def _read_counts(arms: Table, measure: str) -> Effects:
    events = _both(arms, "events")
    _refuse(arms, "events", (events < 0) | (events % 1 > 0), "is no count of events.")
    if arms.has("treatment_n", "control_n"):
        n = _both(arms, "n")
        _refuse(arms, "events", events > n, "is more than its arm's total.")
    else:
        n = events + _both(arms, "nonevents")
        _refuse(arms, "nonevents", events > n, "is no count.")
    n = np.where(n > 0, n, np.nan)
    if zeros := int(((events == 0) | (events == n)).any(axis=0).sum()):
        arms.note(f"Rows with a zero cell had 0.5 added to each cell: {zeros:,}.")
    return from_counts(events, n, measure)


def _read_means(arms: Table, measure: str) -> Effects:
    mean, sd, n = (_both(arms, quantity) for quantity in ("mean", "sd", "n"))
    _refuse(arms, "sd", sd < 0, "is no standard deviation.")
    _refuse(arms, "n", (n != 0) & (n < 2), "is too few for a standard deviation.")
    # Zeros are how RevMan writes a study that did not report the outcome.
    is_reported = (sd > 0).any(axis=0) & (n > 0).all(axis=0)
    return from_means(mean, sd, np.where(is_reported, n, np.nan), measure)
