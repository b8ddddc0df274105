"""Which findings an audit looks at. Whatever it leaves out is counted in the account."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from replicast.core.findings import NOT_A_DISCOVERY_CLAIM, Findings
from replicast.core.rounding import may_be_either
from replicast.errors import InputError
from replicast.literature.models.papers import paper_codes
from replicast.numerics.arrays import Bools, Ints, group
from replicast.spelling import spelled

_MOST_GROUPS = 200
_FEWEST_TO_SUSPECT = 10
_RANGE = re.compile(r"(\d*)\.\.(\d*)")
_TRIAL = re.compile(r"randomi[sz]ed.*trial|\brct\b", re.IGNORECASE)


def refuse_p_as_z(findings: Findings) -> None:
    """Even under the null, a third of all z lie beyond 1."""
    header = findings.account.columns.get("z")
    if header and len(findings) >= _FEWEST_TO_SUSPECT and (findings.z <= 1).mean() > 0.98:
        raise InputError(
            f"{findings.account.source}, column {header!r}: these z lie between 0 and 1, so they "
            f"look like p-values. Rename it to p, or give {spelled('column', {'p': header})}."
        )


def only(findings: Findings, column: str, wanted: Sequence[str]) -> Findings:
    """Keep the rows with one of the `wanted` values, or within a range like 2000..2005."""
    codes, values = _values(findings, column)
    matches = np.array([any(_matches(value, each) for each in wanted) for value in values], bool)
    if not matches.any():
        seen = ", ".join(repr(value[:40]) for value in values[:8])
        problem = f"finds no result with {column} {' or '.join(wanted)}. There are {seen}."
        raise InputError(problem, option="only")
    return findings.exclude(~matches[codes], f"{column} is not {' or '.join(wanted)}")


def only_trials(findings: Findings) -> Findings:
    codes, types = group(findings.labels("publication_type"))
    trial = np.array([_is_trial(each) for each in types], bool)[codes]
    if not trial.any():
        raise InputError(
            f"finds nothing in {findings.account.source} that is marked as a randomised trial. "
            f"Choose by the types that it has: {spelled('only', {'publication_type': 'VALUE'})}.",
            option="trials_only",
        )
    return findings.exclude(~trial, "not a randomised trial")


def only_discovery_claims(findings: Findings) -> Findings:
    for flag, reason in NOT_A_DISCOVERY_CLAIM.items():
        findings = findings.exclude(findings.flags(flag), reason)
    return findings


def without_vague_bounds(findings: Findings, alpha: float) -> Findings:
    vague = may_be_either(findings, alpha) & findings.is_bound
    return findings.exclude(vague, "a bound that leaves significance open")


def treat_papers(findings: Findings, treatment: str, seed: int) -> Findings:
    if treatment == "ignore":
        return replace(
            findings, columns={k: v for k, v in findings.columns.items() if k != "paper"}
        )
    if treatment == "weight":
        return findings
    codes = paper_codes(findings)
    if codes is None:
        remedy = f"Name it with {spelled('column', {'paper': 'NAME'})}."
        raise InputError(f"is 'one', which needs a paper column. {remedy}", option="papers")
    order = np.random.default_rng(seed).permutation(len(findings))
    others: Bools = np.ones(len(findings), dtype=bool)
    others[order[np.unique(codes[order], return_index=True)[1]]] = False
    return findings.exclude(others, "another result was drawn for its paper")


def split(findings: Findings, column: str) -> list[tuple[str, Findings]]:
    """The findings of each value of `column`, numbers in their order and then names in theirs."""
    codes, values = _values(findings, column)
    if len(values) > _MOST_GROUPS:
        raise InputError(
            f"is {column!r}, which gives {len(values):,} groups, and the limit is {_MOST_GROUPS}. "
            f"Choose a coarser column, or narrow the results with {spelled('only')}.",
            option="by",
        )
    ordered = sorted(enumerate(values), key=lambda item: _rank(item[1]))
    return [(value or "(not given)", findings.take(codes == code)) for code, value in ordered]


def _rank(value: str) -> tuple[bool, float, str]:
    return not value, int(value) if value.isdecimal() else np.inf, value.casefold()


def _values(findings: Findings, column: str) -> tuple[Ints, list[str]]:
    cells = findings.columns[column]
    if cells.dtype.kind != "f":
        codes, values = group(cells)
        return codes, [str(value) for value in values]
    numbers, codes = np.unique(cells, return_inverse=True)
    return codes, ["" if np.isnan(x) else str(x).removesuffix(".0") for x in numbers.tolist()]


def _matches(value: str, wanted: str) -> bool:
    if limits := _RANGE.fullmatch(wanted):
        return value.isdecimal() and int(limits[1] or 0) <= int(value) <= int(limits[2] or value)
    return wanted.casefold() in (part.strip().casefold() for part in (value, *value.split(";")))


def _is_trial(types: str) -> bool:
    return any(_TRIAL.search(part) and "non" not in part.lower() for part in types.split(";"))
