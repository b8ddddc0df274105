"""The pairs that `compare` is asked about: in a table, or as two sentences or sets of numbers."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, get_args

import numpy as np

from replicast.core.account import Account
from replicast.core.datasets import resolve
from replicast.core.findings import FEWEST_N, Findings, concatenate
from replicast.core.options import Options, Source, refuse_given
from replicast.documents.files import is_path
from replicast.errors import InputError
from replicast.numerics.arrays import Bools, Column, Floats
from replicast.replication import rpp
from replicast.replication.given import forecastable, read_given
from replicast.replication.models.paired import (
    MOST_DISAGREEMENT,
    Direction,
    agreement,
    on_one_scale,
    size_of,
)
from replicast.replication.models.pairs import Pairs
from replicast.replication.pair_table import PAIR_ROLES
from replicast.spelling import current_spelling, spelled, spelling
from replicast.tables.findings import has_statistic, sample_sizes
from replicast.tables.identifiers import row_labels
from replicast.tables.rows import read_rows
from replicast.tables.table import Table, read_table

_SUFFIXES = {"original": "_o", "repeat": "_r"}
_LARGEST_FISHER_Z = 5
_PLACE = {"file", "row", "document", "page", "sentence"}
# The se needs its point, or 0,62 would pass for two numbers.
_ESTIMATE_AND_SE = re.compile(r"\s*(-?\d+(?:\.\d+)?|-?\.\d+), ?(\d*\.\d+)\s*")
_ROLES = {
    **PAIR_ROLES,
    **rpp.ROLES,
    **{
        "text" + suffix: [
            f"{arm} {kind}" for kind in ("", "text", "result", "sentence") for arm in arms
        ]
        for suffix, arms in (("_o", ["original"]), ("_r", ["repeat", "replication"]))
    },
}


class GivenPairs(NamedTuple):
    """Rows of the two match. The account and the context are the original's."""

    original: Findings
    repeat: Findings

    def exclude(self, rows: Bools, reason: str) -> "GivenPairs":
        return GivenPairs(self.original.exclude(rows, reason), self.repeat.take(~rows))


def read_study(
    name: str, source: Any, sentence: str | None, numbers: Mapping[str, Any], options: Options
) -> Findings:
    """One side of the pair. An error names its option as `compare` spells it."""
    suffix = _SUFFIXES[name]
    if source is not None:
        refuse_given("beside a sentence or a file", **{f"{name}_sentence": sentence})
    elif sentence is None and all(numbers[role] is None for role in numbers if role != "n"):
        raise InputError(
            f'Give the {name} too: a sentence such as "t(98) = 2.10, p = .038", or numbers such '
            f"as {spelled('z' + suffix)} and {spelled('n' + suffix)}. A table of pairs goes alone."
        )
    if isinstance(source, str) and (typed := _ESTIMATE_AND_SE.fullmatch(source)):
        source = tuple(map(float, typed.groups()))
    if isinstance(source, tuple) and len(source) == 2:
        source = {"estimate": source[0], "se": source[1]}
    if isinstance(source, Mapping) and source.keys() <= numbers.keys():
        refuse_given("beside a set of numbers", **{role + suffix: numbers[role] for role in source})
        source, numbers = None, {**numbers, **source}
    outer = current_spelling()

    def with_suffix(option: str, value: object) -> str:
        return outer(option + suffix * (option in numbers), value)

    statistics = {role: value for role, value in numbers.items() if role != "n"}
    try:
        with spelling(with_suffix):
            study = read_given(source, sentence, statistics, options, n=numbers["n"])
            has_estimate = not np.isnan(study.numbers("estimate")).all()
            study = forecastable(study, options.scale if has_estimate else None)
    except InputError as error:
        error.option = f"{error.option}{suffix}" if error.option in numbers else error.option
        raise
    if len(study) > 1 and (study.labels("document") != "").any():
        texts = "; ".join(" ".join(text.split())[:50] for text in study.labels("text")[:3])
        raise InputError(
            f"The {name} holds {len(study):,} results ({texts}{'; …' * (len(study) > 3)}). "
            "Give only the one to compare."
        )
    return study


def side_by_side(original: Findings, repeat: Findings) -> GivenPairs:
    if len(original) == 1 < len(repeat):
        original = original.take(np.zeros(len(repeat), dtype=np.intp))
    elif len(original) != len(repeat) or (
        len(repeat) > 1 and (original.account.excluded or repeat.account.excluded)
    ):
        raise InputError(
            f"The {len(original):,} originals cannot be matched with the {len(repeat):,} repeats. "
            "Give one table with a row for each pair, whose columns end in _o and _r."
        )
    notes = dict.fromkeys((*original.account.notes, *repeat.account.notes))
    source = "the numbers given" if len(repeat) > 1 else ""
    account = Account(source, len(repeat), "pairs", notes=tuple(notes))
    columns = {name: column for name, column in original.columns.items() if name not in _PLACE}
    if len(repeat) > 1:
        columns["row"] = np.arange(1, len(repeat) + 1)
    return GivenPairs(replace(original, columns=columns, account=account), repeat)


def is_table(source: Source) -> bool:
    return not isinstance(source, str | tuple) or is_path(source)


def read_pair_table(source: Source, options: Options) -> GivenPairs:
    table = read_table(resolve(source), _ROLES, options.layout)
    if table.has(*rpp.ROLES):
        return _as_given(rpp.prepare(table))
    if not all(has_statistic(table, end) or table.has("text" + end) for end in _SUFFIXES.values()):
        raise table.lacks(
            "estimate and se, z and n, t and df, r and n, p and n, or text, each ending in _o for "
            "the original and _r for the repeat"
        )
    original, repeat = _read_arms(table, options)
    context: dict[str, Column] = {"row": table.rows}
    if (
        labels := table.labels("study") if table.has("study") else row_labels(table.grid)
    ) is not None:
        context["label"] = labels
    context |= {
        r: table.labels(r, merge_case=r == "field") for r in ("paper", "field") if table.has(r)
    }
    context |= {r: table.flags(r) for r in ("secondary_data", "original_authors") if table.has(r)}
    if table.has("same_sign"):
        stated = np.where(table.flags("same_sign"), 1.0, -1.0)
        stated[table.labels("same_sign") == ""] = np.nan
        repeat = repeat.with_columns(same_sign=stated)
    if table.has("sign_known"):
        is_unknown = ~table.flags("sign_known") & (table.labels("sign_known") != "")
        repeat = repeat.with_columns(sign_unknown=is_unknown)
    pairs = GivenPairs(replace(original.with_columns(**context), account=table.account), repeat)
    pairs = pairs.exclude(np.isnan(pairs.original.z_low), "the original has no single result")
    return pairs.exclude(np.isnan(pairs.repeat.z_low), "the repeat has no single result")


def _read_arms(table: Table, options: Options) -> list[Findings]:
    """An estimate in a table of pairs is Fisher z, unless it says otherwise or cannot be."""
    arms = [_read_arm(table, suffix) for suffix in _SUFFIXES.values()]
    estimates, ses, sizes = (
        np.array([arm.numbers(name) for arm in arms]) for name in ("estimate", "se", "n")
    )
    if np.isnan(estimates + ses).all() or any("estimate_scale" in arm.columns for arm in arms):
        return arms
    is_off = np.abs(np.log(ses * np.sqrt(sizes))) > np.log(MOST_DISAGREEMENT)
    if ((np.abs(estimates) > _LARGEST_FISHER_Z) | (ses > 1)).any() or is_off.mean() > 0.5:
        table.note("The estimates cannot be Fisher z, so their units are not known.")
        return arms
    table.note(f"The estimates were read as Fisher z; {spelled('scale')} names other units.")
    scale = np.full(len(table), "fisher-z", dtype=object)
    return [arm.with_columns(estimate_scale=scale) for arm in arms]


def _read_arm(table: Table, suffix: str) -> Findings:
    if has_statistic(table, suffix):
        rows = read_rows(table, suffix)
        table.refuse(np.isinf(rows.reading.z), "z" + suffix, "is not finite. Give the exact value.")
        return Findings(*rows.reading, rows.columns, table.account)
    found = concatenate(list(map(_only_result, table.labels("text" + suffix))))
    n = sample_sizes(table, "n" + suffix)
    columns = {name: found.columns[name] for name in found.columns.keys() - _PLACE}
    return replace(found, columns=columns | {"n": np.where(np.isnan(n), found.numbers("n"), n)})


def _only_result(text: str) -> Findings:
    """A row without a statistic, unless the text holds exactly one claim."""
    from replicast.documents.accounting import read_sentence

    with suppress(InputError):
        if len(found := forecastable(read_sentence(text), None)) == 1:
            return found
    nothing = np.full(1, np.nan)
    return Findings(nothing, nothing, nothing, {}, Account("", 1))


def _as_given(pairs: Pairs) -> GivenPairs:
    def arm(estimate: Floats, se: Floats, **context: Column) -> Findings:
        z, scale = np.abs(estimate / se), np.full(len(se), "fisher-z", dtype=object)
        columns = {"estimate": estimate, "se": se, "estimate_scale": scale, **context}
        return Findings(z, z, z, columns | {"sign": np.sign(estimate)}, pairs.account)

    original = arm(
        pairs.estimate_o, pairs.se_o, row=pairs.row, label=pairs.study, field=pairs.field
    )
    return GivenPairs(original, arm(pairs.estimate_r, pairs.se_r))


def comparable(pairs: GivenPairs, direction: Direction | None) -> GivenPairs:
    """Those whose repeat has a known size and direction, which is then in its `same_sign`."""
    signs = agreement(*pairs, direction)
    if direction and len(signs) > 1 and not np.isnan(agreement(*pairs, None)).any():
        refuse_given("where every pair has its signs", direction=direction)
    first, second, shared = on_one_scale(*pairs)
    sizes = [size_of(study) for study in pairs]
    gaps = {
        "a p is only a bound": pairs.original.is_bound | pairs.repeat.is_bound,
        f"n is below {FEWEST_N}": np.fmin(*sizes) < FEWEST_N,
        "the relative size of the two is not known": np.isnan(first.se + second.se),
        "the repeat's direction is not known": np.isnan(signs),
    }
    if np.any(list(gaps.values()), axis=0).all():
        raise _what_is_missing(pairs, np.isnan(first.se), *gaps.values())
    # Where the two share their units, one sample size gives the other.
    growth = np.where(shared, np.square(first.se / second.se), np.nan)
    derived = np.maximum(np.round(sizes[1] / growth), FEWEST_N)
    n = np.where(np.isnan(sizes[0]), derived, pairs.original.numbers("n"))
    pairs = GivenPairs(pairs.original.with_columns(n=n), pairs.repeat.with_columns(same_sign=signs))
    kept = np.ones(len(signs), dtype=bool)
    for reason, rows in gaps.items():
        pairs, kept = pairs.exclude(rows[kept], reason), kept & ~rows
    return pairs


def _what_is_missing(
    pairs: GivenPairs, lacks_n: Bools, bound: Bools, tiny: Bools, unsized: Bools, unsigned: Bools
) -> InputError:
    if (unsigned & ~(bound | tiny | unsized)).any():
        same, opposite, signed = (spelled("direction", way) for way in get_args(Direction))
        advice = f"Say {same} if the repeat points the original's way, or {opposite}."
        if len(unsigned) > 1:
            advice = f"Add a yes/no column same_sign, or say {same} if every repeat points its way."
        if not np.isnan(pairs.repeat.numbers("sign")).all():
            advice += f" If a positive repeat is one that agrees, say {signed}."
        problem = (
            "is needed, since a p, an F or a chi-square does not say which way an effect goes."
        )
        return InputError(f"{problem} {advice}", option="direction")
    if (rows := unsized & ~(bound | tiny)).any():
        name = "original" if lacks_n[rows.argmax()] else "repeat"
        problem = f"is needed: how the two compare turns on the {name}'s sample size."
        return InputError(problem, option="n" + _SUFFIXES[name])
    if bound.any():
        name = "original" if pairs.original.is_bound.any() else "repeat"
        return InputError(
            f"The {name}'s p is only a bound, which does not say how large its effect was. Give "
            "its test statistic, its estimate with an interval, or its exact p."
        )
    reasons = "".join(f" ({why}: {n:,})" for why, n in pairs.original.account.excluded.items())
    return InputError(f"No pair has two results with an n of {FEWEST_N} or more{reasons}.")
