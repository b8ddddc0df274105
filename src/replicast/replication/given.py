"""The findings that a verb is asked about: in a table, a paper or a sentence, or as numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from replicast.core.findings import FEWEST_N, NOT_A_DISCOVERY_CLAIM, Findings, without_unusable
from replicast.core.options import Numbers, Options, Source, refuse_given
from replicast.errors import InputError
from replicast.numerics.arrays import Bools, Floats
from replicast.replication.models.forecast_inputs import STANDARD_SCALES, implied_n
from replicast.spelling import spelled

PValues = Numbers | str | Sequence[str]
_PARTNERS = {
    "t": ("df",),
    "df": ("t", "se", "ci_low"),
    "r": ("n",),
    "d": ("n", "se", "ci_low", "t", "z", "p"),
    "se": ("estimate", "d", "r"),
    "ci_low": ("ci_high",),
    "ci_high": ("ci_low",),
    "estimate": ("se", "ci_low", "t", "z", "p"),
}
"""Each number says nothing without one of these."""
_NONINFERIORITY = NOT_A_DISCOVERY_CLAIM["noninferiority"]


def read_given(
    source: Source | Findings | None,
    sentence: str | None,
    statistics: Mapping[str, Any],
    options: Options,
    **sizes: Numbers | None,
) -> Findings:
    """`sizes` fill in what a sentence or a table leaves open. They never overrule it."""
    if source is None and sentence is None:
        findings = _read_numbers(statistics, sizes, options)
    else:
        others = {**statistics, "sentence": None if source is None else sentence}
        refuse_given("beside a sentence or a file", **others)
        findings = source if isinstance(source, Findings) else _read(source, sentence, options)
    for name, value in sizes.items():
        if value is None:
            continue
        given, stated = _sizes(name, value, len(findings)), findings.numbers(name)
        if (np.abs(stated - given) > 0).any():
            note = f"{spelled(name)} was used only where the input gives no {name}."
            findings = findings.note(note)
        findings = findings.with_columns(**{name: np.where(np.isnan(stated), given, stated)})
    return findings


def in_context(findings: Findings, field: str | None, **flags: bool) -> Findings:
    """The field and the circumstances of the repeat, where the input does not state them."""
    if field:
        own = findings.labels("field")
        findings = findings.with_columns(field=np.where(own == "", field, own))
    for name in (name for name, is_set in flags.items() if is_set):
        if name in findings.columns:
            raise InputError("cannot apply to a table with that column. Leave it out.", option=name)
        findings = findings.with_columns(**{name: np.ones(len(findings), dtype=bool)})
    return findings


def forecastable(findings: Findings, scale: str | None, which: int | None = None) -> Findings:
    """Without those that claim no effect or are too small, and then only the one chosen."""
    if scale and np.isnan(findings.numbers("estimate")).all():
        raise InputError("cannot apply without an estimate. Leave it out.", option="scale")
    is_text = findings.labels("document") != ""
    if is_text.all() and scale not in STANDARD_SCALES:
        refuse_given("to text, which names its own measures", scale=scale)
    for name, is_checked in (("n", ~is_text), ("replication_n", True)):
        too_few = is_checked & (findings.numbers(name) < FEWEST_N)
        _refuse(findings, too_few, f"{name} must be {FEWEST_N} or more")
    if scale == "r":
        _refuse(findings, np.abs(findings.numbers("estimate")) >= 1, "an r lies between -1 and 1")
    findings = findings.exclude(findings.flags("noninferiority"), _NONINFERIORITY)
    n = findings.numbers("n")
    too_few = np.where(np.isnan(n), implied_n(findings), n) < FEWEST_N
    findings = findings.exclude(too_few, f"n is below {FEWEST_N}")
    if len(findings) == 0:
        raise _nothing_left(findings)
    if which is None:
        return findings
    if which not in range(1, len(findings) + 1):
        raise InputError(f"is {which}. Choose from 1 to {len(findings):,}.", option="which")
    return findings.exclude(np.arange(len(findings)) != which - 1, "not the result chosen")


def _nothing_left(findings: Findings) -> InputError:
    account = findings.account
    if account.excluded.keys() == {_NONINFERIORITY}:
        return InputError(
            "A test of non-inferiority or equivalence makes no claim of an effect: it says that "
            "any difference is small. So there is no effect to replicate. If superiority was "
            "tested too, give that result."
        )
    reasons = "".join(f" ({why}: {count:,})" for why, count in account.excluded.items())
    return InputError(
        f"{account.source or 'The input'} has no result that can be used{reasons}. "
        'Give one like "t(98) = 2.10, p = .038".'
    )


def _refuse(findings: Findings, bad: Bools, problem: str) -> None:
    if bad.any():
        row = findings.numbers("row")[bad.argmax()]
        place = "" if np.isnan(row) else f"{findings.account.source}, row {row:.0f}: "
        raise InputError(f"{place}{problem}. Correct it.")


def _read(source: Source | None, sentence: str | None, options: Options) -> Findings:
    if source is None:
        from replicast.documents.accounting import read_sentence

        return read_sentence(sentence or "")
    from replicast.documents.inputs import read_findings

    return read_findings([source], options)


def _read_numbers(
    statistics: Mapping[str, Any], sizes: Mapping[str, Any], options: Options
) -> Findings:
    from replicast.tables.findings import findings_of_options

    given = {name: value for name, value in statistics.items() if value is not None}
    if not given:
        raise InputError(
            'Give a finding: a sentence such as "t(98) = 2.10, p = .038", a file, or '
            f"{spelled('p')} and {spelled('n')}."
        )
    named = given.keys() | ({"n"} if sizes["n"] is not None else set())
    # On such a scale an estimate and its n give a test.
    named |= {"z"} if options.scale in STANDARD_SCALES and "n" in named else set()
    for name, value in given.items():
        if isinstance(value, float) and not np.isfinite(value):
            raise InputError(f"is {value}. Give a finite number.", option=name)
    for name, partners in _PARTNERS.items():
        if name in named and not named & set(partners):
            raise InputError(f"needs {spelled(partners[0])}.", option=name)
    count = max(np.size(value) for value in (*given.values(), *sizes.values()))
    if sizes["n"] is not None:
        given["n"] = _sizes("n", sizes["n"], count)
    columns = {name: _each(name, value, count) for name, value in given.items()}
    findings = findings_of_options(columns, options.scale)
    if count > 1:
        account = replace(findings.account, source="the numbers given")
        findings = replace(findings.with_columns(row=np.arange(1, count + 1)), account=account)
    return without_unusable(findings)


def _each(name: str, value: object, count: int) -> Any:
    values = np.atleast_1d(np.asarray(value))
    values = values.astype(object) if values.dtype.kind in "US" else values
    if values.shape not in ((1,), (count,)) or not values.size:
        remedy = "Give one" + f", or {count:,}" * (count > 1)
        raise InputError(f"has {values.size:,} values. {remedy}.", option=name)
    return np.broadcast_to(values, count)


def _sizes(name: str, value: object, count: int) -> Floats:
    values = _each(name, value, count)
    try:
        sizes: Floats = values.astype(np.float64)
    except (TypeError, ValueError):
        raise InputError(f"is {value!r:.60}. Give a number.", option=name) from None
    # In an array, NaN is a size that is not known.
    if (bad := (sizes < FEWEST_N) | np.isinf(sizes) | np.isnan(sizes).all()).any():
        remedy = f"Give a sample size of {FEWEST_N} or more."
        raise InputError(f"is {sizes[bad.argmax()]:g}. {remedy}", option=name)
    return sizes
