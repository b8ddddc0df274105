"""The findings that a verb is asked about: in a table, a paper or a sentence, or as numbers."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from replicast.core.account import Account
from replicast.core.findings import Findings, Reading, reading_of_p
from replicast.core.options import Numbers, Options, Source, refuse_given
from replicast.errors import InputError
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Column, Floats
from replicast.replication.models.forecast_inputs import FEWEST_N
from replicast.spelling import spelled
from replicast.tables import values as cells

PValues = Numbers | str | Sequence[str]


def given_findings(
    source: Source | Findings | None,
    sentence: str | None,
    statistics: Mapping[str, object],
    options: Options,
    *,
    field: str | None,
    secondary_data: bool,
    **sizes: Numbers | None,
) -> Findings:
    """Options fill in what a sentence or a table leaves open. They never overrule it."""
    if source is None or isinstance(source, Findings):
        options.refuse_layout()
    if source is None and sentence is None:
        findings = _read_numbers({**statistics, **sizes})
    else:
        others = {**statistics, "sentence": None if source is None else sentence}
        refuse_given("beside a sentence or a file", **others)
        findings = source if isinstance(source, Findings) else _read(source, sentence, options)
    if field:
        own = findings.labels("field")
        findings = findings.with_columns(field=np.where(own == "", field, own))
    if secondary_data and "secondary_data" not in findings.columns:
        findings = findings.with_columns(secondary_data=np.ones(len(findings), dtype=bool))
    for name, value in sizes.items():
        if value is None:
            continue
        given, stated = _numbers(name, value, len(findings)), findings.numbers(name)
        _refuse(given < FEWEST_N, name, given, f"Give a sample size of {FEWEST_N} or more.")
        if (np.abs(stated - given) > 0).any():
            note = f"{spelled(name)} was used only where the input gives no {name}."
            findings = findings.note(note)
        findings = findings.with_columns(**{name: np.where(np.isnan(stated), given, stated)})
    return findings


def _read(source: Source | None, sentence: str | None, options: Options) -> Findings:
    from replicast.documents.inputs import read_findings, read_sentence

    return read_sentence(sentence or "") if source is None else read_findings([source], options)


def _read_numbers(given: Mapping[str, object]) -> Findings:
    """By the precedence of a table's columns. A p given like this is exact."""
    count = max(np.size(value) for value in given.values())  # type: ignore[arg-type]
    number = {name: _numbers(name, value, count) for name, value in given.items() if name != "p"}
    for name, partner in (("estimate", "se"), ("se", "estimate"), ("t", "df"), ("r", "n")):
        if given[name] is not None and given[partner] is None:
            raise InputError(f"needs {spelled(partner)}.", option=name)
    for name in ("se", "df"):
        _refuse(number[name] <= 0, name, number[name], "Give a number above zero.")
    r, n = number["r"], number["n"]
    _refuse(np.abs(r) >= 1, "r", r, "Give a correlation between -1 and 1.")
    _refuse(n < FEWEST_N, "n", n, f"Give a sample size of {FEWEST_N} or more.")
    columns: dict[str, Column] = {name: number[name] for name in ("estimate", "se")}
    columns |= {"df1": number["df"], "test": np.full(count, "t", dtype=object)}
    if count > 1:
        columns["row"] = np.arange(1, count + 1)
    ways = {
        "estimate": number["estimate"] / number["se"],
        "z": number["z"],
        "t": tails.z_from_t(number["t"], number["df"]),
        "r": tails.z_from_t(tails.t_from_r(r, n - 2), n - 2),
    }
    from_p = None if given["p"] is None else _read_p(given["p"], count)
    usable = [name for name in (*ways, "p") if given[name] is not None]
    account = Account("", count)
    if usable[1:]:
        first, second = map(spelled, usable[:2])
        account = account.note(f"{first} gave the finding; {second} was not needed.")
    if usable and usable[0] in ways:
        z = np.abs(ways[usable[0]])
        return Findings(z, z, z, columns, account)
    if from_p:
        return Findings(*from_p[0], columns | from_p[1], account)
    raise InputError(
        'Give a finding: a sentence such as "t(98) = 2.10, p = .038", a file, or '
        f"{spelled('p')} and {spelled('n')}."
    )


def _each(name: str, value: object, count: int) -> Column:
    values = np.atleast_1d(np.asarray(value))
    if values.shape not in ((1,), (count,)) or not values.size:
        raise InputError(f"has {values.size:,} values. Give one, or {count:,}.", option=name)
    return np.broadcast_to(values, count)


def _numbers(name: str, value: object, count: int) -> Floats:
    if value is None:
        return np.full(count, np.nan)
    try:
        numbers = _each(name, value, count).astype(np.float64)
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(f"is {value!r:.60}. Give a number.", option=name) from None
    _refuse(~np.isfinite(numbers), name, numbers, "Give a finite number.")
    return numbers


def _refuse(bad: Bools, name: str, values: Floats, remedy: str) -> None:
    if bad.any():
        raise InputError(f"is {values[bad.argmax()]:g}. {remedy}", option=name)


def _read_p(typed: object, count: int) -> tuple[Reading, dict[str, Column]]:
    parsed = []
    for each in _each("p", typed, count).tolist():
        p, relation = math.nan, ""
        with suppress(ValueError):
            p, relation, _ = cells.p_value(each)
        if relation != "ns" and not 0 < p <= 1:
            remedy = "Give a number above 0 and up to 1, or a bound such as '<.001'."
            raise InputError(f"is {each}. {remedy}", option="p")
        parsed.append((p, relation))
    values, relations = zip(*parsed, strict=True)
    columns = {"p": np.array(values, dtype=float), "p_relation": np.array(relations, dtype=object)}
    return reading_of_p(np.log(columns["p"]), columns["p_relation"], np.inf), columns
