"""A finding in words: its name, how it was read, and what its field calls a repeat."""

from typing import NamedTuple

import numpy as np

from replicast.core.findings import Findings
from replicast.numerics.tails import p_from_z
from replicast.render.phrases import number, p_number
from replicast.replication.calibrated import CalibratedResult
from replicast.replication.models.model import UNKNOWN

_LONGEST_SENTENCE = 400
_NEAR = 1000


class Terms(NamedTuple):
    findings: str = "findings"
    repeat: str = "repeat"
    repeated: str = "repeated"
    participants: str = "participants"
    caution: str = ""


_TERMS = {
    "medicine": Terms(
        "trial results",
        "new trial",
        "tested in a new trial",
        "patients",
        "A new trial of the same question may differ in patients and dose. This is no advice on "
        "treatment.",
    ),
    "biology": Terms(
        "experimental results",
        "repeat",
        "repeated in the lab",
        "animals or samples",
        "n counts animals or independent samples, not cells or wells.",
    ),
}


def terms_of(result: CalibratedResult) -> Terms:
    codes = result._inputs.predictors.field
    if codes[0] == UNKNOWN or (codes != codes[0]).any():
        return Terms()
    return _TERMS.get(result._calibration.model.fields[codes[0]], Terms())


def _p_or_z(z: float) -> str:
    p = float(p_from_z(z))
    return f"p = {p_number(p)}" if p > 1e-300 else f"z = {number(z)}"


def p_in_words(findings: Findings, row: int) -> str:
    if not np.isnan(findings.z[row]):
        return _p_or_z(findings.z[row])
    largest, smallest = p_from_z([findings.z_low[row], findings.z_high[row]])
    if smallest == 0:
        return f"p < {p_number(largest)}"
    if largest == 1:
        return f"p > {p_number(smallest)}"
    return f"{p_number(smallest)} < p < {p_number(largest)}"


def finding_in_words(result: CalibratedResult, row: int = 0, with_field: bool = True) -> str:
    field = result.used.labels("field")[row] if with_field else ""
    parts = (p_in_words(result.used, row), f"n = {result.n[row]:,.0f}", field)
    return ", ".join(filter(None, parts))


def name_of(findings: Findings, row: int) -> str:
    """Its sentence, with the number that `which` takes; the user's label; or else its place."""
    sentence, text, label, paper = (
        " ".join(findings.labels(name)[row].split())
        for name in ("sentence", "text", "label", "paper")
    )
    if len(sentence) > _LONGEST_SENTENCE:
        # Keep the words that lead up to the result.
        end = max(sentence.find(text) + len(text), _LONGEST_SENTENCE)
        start = sentence.find(" ", end - _LONGEST_SENTENCE) if end > _LONGEST_SENTENCE else 0
        sentence = "…" * (start > 0) + sentence[max(start, 0) : end] + " …" * (end < len(sentence))
    if sentence and len(findings) > 1:
        return f"{row + 1}. {sentence}"
    place = f"row {np.nan_to_num(findings.numbers('row')[row], nan=row + 1):.0f}"
    if sentence or (text and not label):
        return sentence or text[:_LONGEST_SENTENCE]
    # A paper's rows share its name, and mostly lie together.
    near = findings.labels("label" if label else "paper")[max(row - _NEAR, 0) : row + _NEAR]
    is_unique = (near == near[min(row, _NEAR)]).sum() == 1
    name = label or paper
    return name if name and is_unique else ", ".join(filter(None, [name, place]))


def is_from_text(findings: Findings) -> bool:
    return bool((findings.labels("document") != "").any())


def mismatch(findings: Findings, whose: str = "The") -> list[str]:
    """Where a p contradicts its own statistic. It goes before anything else."""
    rows = np.flatnonzero(findings.numbers("consistent") == 0)
    if not len(rows):
        return []
    if len(findings) > 1:
        first = findings.labels("text")[rows[0]] or name_of(findings, rows[0])
        return [
            f"In {len(rows):,} of the {len(findings):,} results, {whose.lower()} p does not match "
            f"its own statistic{', first' * (len(rows) > 1)}: {' '.join(first.split())}."
        ]
    p, relation = findings.numbers("p")[0], findings.labels("p_relation")[0]
    printed = "“not significant”" if np.isnan(p) else f"p {relation or '='} {p_number(p) or 0}"
    own, computed = p_in_words(findings, 0), findings.numbers("p_computed")[0]
    follows_p = not findings.labels("test")[0] and computed > 0
    other = "interval or standard error" if follows_p else "statistic"
    habit = findings.labels("discrepancy")[0]
    return [
        f"{whose} reported {printed} does not match its own {other}, which gives "
        f"{f'p = {p_number(computed)}' if follows_p else own}{f' (it {habit})' * bool(habit)}.",
        f"Check the source; what follows takes the {'p' if follows_p else other} to be right.",
    ]
