"""What `extract` found, in words."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePath

import numpy as np

from replicast.core.findings import NOT_A_DISCOVERY_CLAIM, Findings
from replicast.documents.batch import TABLE
from replicast.papers.extract import Extraction
from replicast.render.phrases import MISSING, counted, fixed, number
from replicast.render.summary import Summary, TextTable
from replicast.version import VERSION

_MARKS = {"one_tailed": "one-tailed", **{flag: flag for flag in NOT_A_DISCOVERY_CLAIM}}
# With more findings than a screen holds, those that need attention get a table of their own.
_FEW = 8


def describe(result: Extraction) -> Summary:
    totals = result.totals
    return Summary(
        title="Statistics in the papers",
        answer=list(_answer(result)),
        tables=list(_tables(result)),
        notes=list(_notes(result)),
        diagnostics=[f"{counted(totals.without_text, 'record')} had no text."]
        if totals.without_text
        else [],
        methods=(
            f"We searched {counted(totals.documents, 'document')} for p-values, test statistics "
            f"and confidence intervals with replicast {VERSION}, and found "
            f"{counted(totals.findings, 'result')}. Where a p-value came with a statistic or an "
            f"interval (n = {totals.checked:,}), we recomputed it, allowing for the rounding of "
            "both numbers, and counted a disagreement as a decision error if it crossed .05."
        ),
    )


def _answer(result: Extraction) -> Iterator[str]:
    totals = result.totals
    where = counted(totals.documents, "document")
    if 0 < totals.with_findings < totals.documents:
        where = f"{totals.with_findings:,} of {where}"
    found = counted(totals.findings, "result") if totals.findings else "no results"
    yield f"Found {found} in {where}."
    if totals.inconsistent:
        yield (
            f"The p disagrees with the numbers beside it in {totals.inconsistent:,} of the "
            f"{totals.checked:,} that can be checked, and that changes significance in "
            f"{format(totals.decision_errors, ',') if totals.decision_errors else 'none'}."
        )
    elif totals.checked:
        yield f"Every p that can be checked ({totals.checked:,}) agrees with the numbers beside it."
    yield (
        f"Read: {totals.findings:,}. Checked: {totals.checked:,}. Unread: {totals.unread:,}. "
        f"Characters lost: {totals.lost:,}."
    )
    if failed := sum(file.problem is not None for file in result.files):
        yield f"{counted(failed, 'file')} could not be read in full."


def _tables(result: Extraction) -> Iterator[TextTable]:
    totals = result.totals
    place = "Document" if totals.documents > 1 else "Place"
    header = (place, "Result", "z", "Check")
    if totals.inconsistent and totals.findings > _FEW:
        rows = _rows(result, place, only_inconsistent=True)
        yield TextTable("Results that disagree with their p", header, rows, totals.inconsistent)
    if totals.findings:
        rows = _rows(result, place, only_inconsistent=False)
        yield TextTable("Results", header, rows, totals.findings)
    if totals.unread:
        unread = (
            (_short(u["document"]), _line(u["text"]), u["reason"]) for u in result._store.unread()
        )
        title = "Passages that look like results and were not read"
        yield TextTable(title, ("Document", "Passage", "Why"), unread, totals.unread)
    if failed := [(" ".join(islice(f.messages, 2)),) for f in result.files if f.problem]:
        yield TextTable("", ("Files not read in full",), failed)


def _rows(result: Extraction, place: str, only_inconsistent: bool) -> Iterator[Sequence[str]]:
    for findings in result._store.findings():
        wanted = (findings.numbers("consistent") == 0) | (not only_inconsistent)
        for row in np.flatnonzero(wanted).tolist():
            yield (
                _short(findings.labels("document")[row])
                if place == "Document"
                else _place(findings, row),
                _line(findings.labels("text")[row]),
                _z(findings.z[row], findings.z_low[row], findings.z_high[row]),
                _check(findings, row),
            )


def _place(findings: Findings, row: int) -> str:
    page, section = findings.numbers("page")[row], findings.labels("section")[row]
    names = ("table", "row_label", "column") if section == TABLE else ("section",)
    words = [findings.labels(name)[row].rpartition(": ")[2][:24] for name in names]
    return ", ".join(filter(None, ["" if np.isnan(page) else f"p. {page:.0f}", *words])) or MISSING


def _short(name: str) -> str:
    return name if name.startswith("10.") else PurePath(name).name[:40]


def _line(text: str) -> str:
    return " ".join(text.split())


def _z(z: float, low: float, high: float) -> str:
    if not np.isnan(z) or np.isnan(low):
        return fixed(z)
    if np.isinf(high):
        return f"> {fixed(low)}"
    return f"{fixed(low)} to {fixed(high)}" if low else f"< {fixed(high)}"


def _check(findings: Findings, row: int) -> str:
    words = [mark for flag, mark in _MARKS.items() if findings.flags(flag)[row]]
    if method := findings.labels("explained_by")[row]:
        words.append(f"explained by {method}")
    words += filter(None, [findings.labels("not_a_claim")[row]])
    consistent = findings.numbers("consistent")[row]
    if consistent == 1 and not method:
        words.insert(0, "agrees")
    elif consistent == 0:
        flips = ", changes significance" * bool(findings.numbers("decision_error")[row] == 1)
        words.insert(0, f"recomputed p = {number(findings.numbers('p_computed')[row], 2)}{flips}")
    return ", ".join(words)


def _notes(result: Extraction) -> Iterator[str]:
    if result.totals.inconsistent:
        yield (
            "A disagreement is a reason to look, and no proof of error: a correction or another "
            "method that the paper does not declare changes p too."
        )
    if not result.totals.findings:
        yield (
            'Results are read from sentences, such as "t(98) = 2.10, p = .038", and from tables '
            "whose headers or notes name them. Images are not read."
        )
    if result.parts:
        earlier = f" An earlier run had read {counted(result.resumed, 'file')}." * bool(
            result.resumed
        )
        yield f"The findings are in {result.parts}, which `replicast audit` reads.{earlier}"
