"""An audit in words."""

from collections.abc import Iterator
from pathlib import PurePath
from types import ModuleType

import numpy as np

from replicast.core.estimates import Estimate, Estimates
from replicast.core.rounding import is_significant
from replicast.literature.audit import Audit
from replicast.literature.models.methods import Fit
from replicast.literature.models.papers import FEWEST_PAPERS, Papers
from replicast.literature.models.shape_tests import MOST_TESTED
from replicast.literature.models.zcurve.curve import ZCurve
from replicast.literature.words import shape_tests, zcurve
from replicast.render.phrases import (
    MISSING,
    counted,
    fixed,
    in_100,
    interval_name,
    listed,
    p_number,
    p_of_test,
    percent,
    span,
    with_interval,
)
from replicast.render.summary import Confidence, Summary, TextTable
from replicast.spelling import spelled
from replicast.version import VERSION

SHORT_LABELS = {
    "err": "ERR",
    "edr": "EDR",
    "odr": "ODR",
    "false_discovery_risk": "False discovery risk",
    "false_discovery_rate": "False discovery rate",
    "null_share": "Tests with no effect",
}
MEANINGS = {
    "err": "The chance of success in an exact repeat",
    "false_discovery_rate": "The share of false positives",
    "null_share": "The share of tests with no effect",
}
_FINDINGS_AT_ONCE = 5000


def describe(result: Audit) -> Summary:
    fits, level = list(result.methods.values()), result.level
    first = next(iter(fits), None)
    together = shape_tests.together(result.tests, result.zcurve)
    notes, background = list(_cautions(result)), list(_background(result))
    tables = [shape_tests.table(result.tests)]
    if first is None:
        answer = [_count(result), together, "That is too few to say how many would replicate."]
    elif isinstance(first, ZCurve):
        answer = [zcurve.replication(first, level), _real_repeats(result), zcurve.risk(first)]
        notes = [*zcurve.notes(first), together, *notes]
        background = [*zcurve.background(first), *background]
        tables = [zcurve.table(first, level), *tables, *zcurve.bounds_table(first)]
    else:
        answer, notes = [_mixtures().answer(first)], [*_mixtures().notes(first), *notes]
        background.insert(0, together)
        tables.insert(0, _mixtures().table(first))
    if len(fits) > 1:
        tables.insert(0, _side_by_side(result))
        notes.append(_WHY_METHODS_DIFFER)
        background += [f"{fit.method}: {_words(fit).WHY_IT_DIFFERS[fit.method]}" for fit in fits]
    if result.by and first:
        tables = [*_group_tables(result, first), *tables]
        if result.group_test:
            answer = [answer[0], " ".join(_group_verdict(result)), *answer[2:]]
            background += [_real_repeats(result)] if result.forecast else []
    findings = _findings_table(result)
    paragraphs = [
        zcurve.methods(fit, level) if isinstance(fit, ZCurve) else _mixtures().methods(fit)
        for fit in fits
    ]
    return Summary(
        chances=list(_opening_chances(first)),
        title="How far can this literature be trusted?",
        answer=answer,
        tables=[findings, *tables] if first and result._each_finding else [*tables, findings],
        notes=notes,
        background=background,
        confidence=confidence(result, first),
        diagnostics=[
            *(line for fit in fits for line in _words(fit).diagnostics(fit)),
            *shape_tests.diagnostics(result.tests),
        ],
        methods=" ".join([*paragraphs, shape_tests.METHODS, f"We used replicast {VERSION}."]),
    )


def confidence(result: Audit, fit: "Fit | None") -> Confidence:
    if fit is None:
        return Confidence("low", "With so few results, these tests miss all but gross problems.")
    if result._filters.clear and fit.method != "zcurve":
        return Confidence(
            "low",
            f"Results had to pass p < {p_number(result.selection_alpha)}, which {fit.method} does "
            f"not allow for. {spelled('method', 'zcurve')} does.",
        )
    found: Confidence = _words(fit).confidence(fit)
    if found.grade == "high" and _lacks_df(result):
        return Confidence("medium", "It assumes that the samples are large.")
    return found


def _mixtures() -> ModuleType:
    """Imported late, since their models load an optimiser."""
    from replicast.literature.words import p_mixtures

    return p_mixtures


def _words(fit: Fit) -> ModuleType:
    return zcurve if isinstance(fit, ZCurve) else _mixtures()


def _count(result: Audit) -> str:
    count, total = int(is_significant(result._findings, result.alpha).sum()), len(result._findings)
    if total == 1:
        return f"There is one result, and it is {'not ' * (not count)}significant."
    return f"Of {total:,} results, {count:,} {'is' if count == 1 else 'are'} significant."


def _real_repeats(result: Audit) -> str:
    forecast, curve = result.forecast, result.zcurve
    if not (forecast and curve and forecast.findings >= curve.significant / 2):
        return "Real repeats are never exact, and tend to do worse."
    return (
        f"Real repeats are never exact: going by past replication projects, "
        f"{in_100(forecast.replicates.value)} would succeed ({span(forecast.replicates, percent)})."
    )


def _lacks_df(result: Audit) -> bool:
    columns = result._findings.account.columns
    return "se" in columns and "df1" not in result._findings.columns and "z" not in columns


def _cautions(result: Audit) -> Iterator[str]:
    findings, curve = result._findings, result.zcurve
    checked, found, decisive = result.mismatches
    if found:
        change = f"; in {decisive:,} that changes significance" if decisive else ""
        yield (
            f"p does not match its statistic in {counted(found, 'result')}, of {checked:,} that "
            f"could be checked{change}. The list of findings marks each."
        )
    if result._is_said_complete and curve and not curve.is_complete:
        yield f"{spelled('complete', True)} was set aside: the results show that some are missing."
    if (
        result.from_tables == 0
        and "section" in findings.columns
        and any(findings.labels("section"))
    ):
        yield "No result from a paper's tables was used."
    if _lacks_df(result):
        yield "Each estimate over its standard error was read as a z. For small samples, add df."
    papers = curve.papers if curve else Papers.of(findings, np.ones(len(findings), bool)).count
    if papers is not None and papers < min(FEWEST_PAPERS, len(findings)):
        yield (
            f"These results come from only {'one paper' if papers == 1 else 'two papers'}, and "
            "were taken as independent. If they share data, the audit is surer than it should be."
        )
    if not result.methods and len(findings) == 1:
        yield "To judge a single result, use forecast."
    if result.methods and result.skipped:
        yield f"These results do not allow {listed(list(result.skipped))}."
    method = next(iter(result.methods), None)
    if unfitted := [group.group for group in result.groups if method not in group.methods]:
        yield f"No estimate for {listed(unfitted, most=6)}: too few usable results."


def _background(result: Audit) -> Iterator[str]:
    yield from (f"{method}: {why}" for method, why in result.skipped.items())
    if one_tailed := int(np.count_nonzero(result._findings.flags("one_tailed"))):
        yield f"{counted(one_tailed, 'result')} counted by a one-tailed p."
    if result.mismatches.checked and not result.mismatches.found:
        yield f"p matches its statistic in all {result.mismatches.checked:,} that could be checked."
    if len(result._findings) > MOST_TESTED:
        yield f"p-curve and the tests of selection used {MOST_TESTED:,} results, drawn at random."


_WHY_METHODS_DIFFER = (
    "The methods differ because a weak real effect looks much like no effect, and each tells them "
    "apart by its own assumption."
)


def _side_by_side(result: Audit) -> TextTable:
    """Each method's share of false positives, or else of nulls, comes first."""
    rows = [
        (method, words.LABELS[key], with_interval(found, words.form(key)))
        for method, fit in result.methods.items()
        for words in [_words(fit)]
        for key, found in fit.estimates.items()
        if not isinstance(fit, ZCurve) or key in ("err", "edr", "false_discovery_risk")
    ]
    rows.sort(key=lambda row: not row[1].startswith(("False", "Share")))
    header = ("Method", "Quantity", f"Estimate ({interval_name(result.level)})")
    return TextTable("The methods side by side", header, rows)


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


def _group_verdict(result: Audit) -> Iterator[str]:
    if test := result.group_test:
        verb = "differs" if test.p < 0.05 else "does not clearly differ"
        yield f"{MEANINGS[test.quantity]} {verb} by {result.by} (p {p_of_test(test.p, '= ')})."
        ways = {"higher": test.above_the_rest, "lower": test.below_the_rest}
        clear = [f"{way} for {listed(names, most=4)}" for way, names in ways.items() if names]
        if clear:
            yield f"It is {', and '.join(clear)}."


def _findings_table(result: Audit) -> TextTable:
    findings = result._findings
    header = [
        "Where",
        "Result",
        "|z|",
        "Chance in an exact repeat" if result.zcurve else "Significant",
    ]
    header += ["Sentence"] if "sentence" in findings.columns else []
    is_folded = not result._each_finding
    return TextTable("Findings", header, _finding_rows(result), len(findings), is_folded)


def _finding_rows(result: Audit) -> Iterator[tuple[str, ...]]:
    findings = result._findings
    for start in range(0, len(findings), _FINDINGS_AT_ONCE):
        columns = result._finding_columns(slice(start, start + _FINDINGS_AT_ONCE))
        chances = columns.get("replicates_exact")
        for row in range(start, min(start + _FINDINGS_AT_ONCE, len(findings))):
            z, low, high = findings.z[row], findings.z_low[row], findings.z_high[row]
            bound = f"> {fixed(low)}" if low > 0 else f"< {fixed(high)}"
            verdict = "yes" if columns["significant"][row - start] else "no"
            if isinstance(chances, Estimates):
                chance = chances[row - start]
                verdict = with_interval(chance, percent) if chance.value > 0 else MISSING
            yield (
                _place(result, row),
                _as_printed(result, row),
                bound if np.isnan(z) else fixed(z),
                verdict,
                *([findings.labels("sentence")[row]] if "sentence" in findings.columns else []),
            )


def _place(result: Audit, row: int) -> str:
    """A paper's file and page, or the labels that its user gave a line."""
    findings = result._findings
    paper, study, table = (findings.labels(name)[row] for name in ("paper", "study", "table"))
    page, line = (findings.numbers(name)[row] for name in ("page", "row"))
    file = PurePath(findings.labels("document")[row] or findings.labels("file")[row]).name
    if np.isfinite(page) or table:
        return ", ".join(filter(None, [file, table, f"page {page:.0f}" * bool(np.isfinite(page))]))
    label = f"{paper} {study}".strip() or findings.labels("label")[row]
    return label or ", ".join(filter(None, [file, f"row {line:.0f}" * bool(np.isfinite(line))]))


def _as_printed(result: Audit, row: int) -> str:
    findings = result._findings
    words: str = findings.labels("text")[row]
    if not words and np.isfinite(p := findings.numbers("p")[row]):
        words = f"p {findings.labels('p_relation')[row]} {p:.3g}"
    return words + " (p does not match)" * bool(findings.numbers("consistent")[row] == 0)


def _opening_chances(first: "Fit | None") -> Iterator[tuple[str, Estimate | float]]:
    for key, label in (
        ("err", "An exact repeat succeeds"),
        ("false_discovery_rate", "A significant result is a false alarm"),
    ):
        if first and key in first.estimates:
            yield label, first.estimates[key]
