"""An audit in words."""

from collections.abc import Iterator
from types import ModuleType

import numpy as np

from replicast.core.estimates import Estimate, Estimates
from replicast.literature.audit import Audit, Fit
from replicast.literature.models.zcurve.curve import ZCurve
from replicast.literature.words import zcurve
from replicast.render.phrases import (
    MISSING,
    counted,
    fixed,
    interval_name,
    listed,
    percent,
    span,
    with_interval,
)
from replicast.render.summary import Summary, TextTable
from replicast.version import VERSION

SHORT_LABELS = {
    "err": "ERR",
    "edr": "EDR",
    "odr": "ODR",
    "false_discovery_risk": "False discovery risk",
    "false_discovery_rate": "False discovery rate",
    "null_share": "Tests with no effect",
}
_FINDINGS_AT_ONCE = 5000


def describe(result: Audit) -> Summary:
    fits, level = list(result.methods.values()), result.level
    first = fits[0]
    if isinstance(first, ZCurve):
        answer, confidence = zcurve.answer(first, level), zcurve.confidence(first)
        tables, notes = [zcurve.table(first, level)], zcurve.notes(first)
        if first.bounds:
            tables.append(zcurve.bounds_table(first))
    else:
        answer, confidence = [_mixtures().answer(first)], _mixtures().confidence(first)
        tables, notes = [_mixtures().table(first)], _mixtures().notes(first)
    if len(fits) > 1:
        tables.append(_side_by_side(result))
        notes += _why_they_differ(fits)
    if result.by:
        tables += _group_tables(result, first)
        notes = [*_group_notes(result, first), *notes]
    if forecast := result.forecast:
        notes.insert(
            0,
            f"For the {counted(forecast.findings, 'significant result')} with a known sample size, "
            f"the record of real replication projects forecasts that "
            f"{percent(forecast.replicates.value)} would replicate at that size "
            f"({interval_name(level)} {span(forecast.replicates, percent)}).",
        )
    notes += [f"{method} was left out. {why}" for method, why in result.skipped.items()]
    paragraphs = [
        zcurve.methods(fit, level) if isinstance(fit, ZCurve) else _mixtures().methods(fit)
        for fit in fits
    ]
    return Summary(
        chances=list(_opening_chances(result)),
        title="How far can this literature be trusted?",
        answer=answer,
        tables=[*tables, _findings_table(result)],
        notes=notes,
        confidence=confidence,
        diagnostics=[line for fit in fits for line in _words(fit).diagnostics(fit)],
        methods=" ".join([*paragraphs, f"We used replicast {VERSION}."]),
    )


def _mixtures() -> ModuleType:
    """Imported late, since their models load an optimiser."""
    from replicast.literature.words import p_mixtures

    return p_mixtures


def _words(fit: Fit) -> ModuleType:
    return zcurve if isinstance(fit, ZCurve) else _mixtures()


def _side_by_side(result: Audit) -> TextTable:
    rows = [
        (method if index == 0 else "", words.LABELS[key], with_interval(found, words.form(key)))
        for method, fit in result.methods.items()
        for words in [_words(fit)]
        for index, (key, found) in enumerate(fit.estimates.items())
        if not isinstance(fit, ZCurve) or key in ("err", "edr", "false_discovery_risk")
    ]
    header = ("Method", "Quantity", f"Estimate ({interval_name(result.level)})")
    return TextTable("The methods side by side", header, rows)


def _why_they_differ(fits: list[Fit]) -> list[str]:
    opening = (
        "The methods differ because a weak real effect looks much like no effect, and each tells "
        "them apart by its own assumption."
    )
    return [opening, *(f"{fit.method}: {_words(fit).WHY_IT_DIFFERS[fit.method]}" for fit in fits)]


def _points(difference: float) -> str:
    return f"{difference * 100:+z.0f}"


def _group_tables(result: Audit, first: Fit) -> list[TextTable]:
    keys = [key for key in first.estimates if key in SHORT_LABELS]
    labels = [SHORT_LABELS[key] for key in keys]
    rows = [
        (
            group.group,
            f"{group.size:,}",
            *(with_interval(fit.estimates[key], percent) if fit else MISSING for key in keys),
        )
        for group in result.groups
        for fit in [group.methods.get(first.method)]
    ]
    pairs: dict[str, list[str]] = {}
    for one, other, method, _, difference in result.differences:
        if method == first.method:
            pairs.setdefault(f"{one} − {other}", []).append(with_interval(difference, _points))
    tables = [TextTable(f"By {result.by}", (str(result.by), "Results", *labels), rows)]
    if pairs:
        compared = [(name, *cells) for name, cells in pairs.items()]
        tables.append(TextTable("Differences, in percentage points", ("", *labels), compared))
    return tables


def _group_notes(result: Audit, first: Fit) -> Iterator[str]:
    differences = [d for d in result.differences if d.method == first.method]
    key = differences[0].quantity if differences else ""
    clear = [
        f"{d.first} {'above' if d.difference.value > 0 else 'below'} {d.second}"
        for d in differences
        if d.quantity == key and _excludes_zero(d.difference)
    ]
    if clear:
        yield (
            f"{SHORT_LABELS[key]} clearly differs by {result.by}: {listed(clear, most=6)}. The "
            "intervals make no allowance for the number of comparisons."
        )
    elif differences:
        yield f"{SHORT_LABELS[key]} does not clearly differ by {result.by}."
    if unfitted := [group for group in result.groups if first.method in group.skipped]:
        yield (
            f"No estimate for {listed([group.group for group in unfitted])}. "
            f"{unfitted[0].group}: {unfitted[0].skipped[first.method]}"
        )


def _excludes_zero(estimate: Estimate) -> bool:
    return estimate.low > 0 or estimate.high < 0


def _findings_table(result: Audit) -> TextTable:
    header = ["Where", "Result", "|z|", "Chance in an exact repeat"]
    header += ["Sentence"] if "sentence" in result._findings.columns else []
    count = len(result._findings)
    return TextTable("Findings", header, _finding_rows(result), count, not result._each_finding)


def _finding_rows(result: Audit) -> Iterator[tuple[str, ...]]:
    findings = result._findings
    for start in range(0, len(findings), _FINDINGS_AT_ONCE):
        chances = result._finding_columns(slice(start, start + _FINDINGS_AT_ONCE)).get(
            "replicates_exact"
        )
        for row in range(start, min(start + _FINDINGS_AT_ONCE, len(findings))):
            place = findings.labels("paper")[row] or findings.labels("document")[row]
            words = findings.labels("text")[row]
            if not words and np.isfinite(p := findings.numbers("p")[row]):
                words = f"p {findings.labels('p_relation')[row]} {p:.3g}"
            z, low, high = findings.z[row], findings.z_low[row], findings.z_high[row]
            bound = f"> {fixed(low)}" if low > 0 else f"< {fixed(high)}"
            chance = chances[row - start] if isinstance(chances, Estimates) else None
            yield (
                place or f"row {findings.numbers('row')[row]:.0f}",
                words,
                bound if np.isnan(z) else fixed(z),
                with_interval(chance, percent) if chance and chance.value > 0 else MISSING,
                *([findings.labels("sentence")[row]] if "sentence" in findings.columns else []),
            )


def _opening_chances(result: Audit) -> Iterator[tuple[str, Estimate | float]]:
    estimates = next(iter(result.methods.values())).estimates
    for key, label in (
        ("err", "An exact repeat succeeds"),
        ("false_discovery_rate", "A significant result is a false alarm"),
    ):
        if key in estimates:
            yield label, estimates[key]
