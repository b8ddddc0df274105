"""A table that `extract` wrote, read back as the findings that it was written from."""

from collections.abc import Sequence
from dataclasses import replace

from replicast.findings import Findings
from replicast.numerics.arrays import Column
from replicast.read.finding_table import every_row
from replicast.read.table import Table

_MARKS = {"z", "z_low", "z_high", "document", "start", "end", "text"}
_NUMBERS = (
    *("p", "p_decimals", "p_computed", "statistic", "df1", "df2", "estimate", "se", "sign"),
    *("ci_low", "ci_high", "ci_level", "row", "start", "end"),
)
_LABELS = (
    *("p_relation", "test", "statistic_relation", "estimate_scale", "text", "sentence"),
    *("file", "document", "section", "journal", "year", "publication_type", "publication_types"),
)
_VERDICTS = ("consistent", "decision_error")


def is_extracted(table: Table) -> bool:
    return _MARKS.issubset(table.grid.headers)


def read_extracted(table: Table, keep: Sequence[str] = ()) -> Findings:
    """Every row, even one without a z."""
    findings = every_row(table, keep)
    places = {header: [index] for index, header in enumerate(table.grid.headers)}
    stored = replace(table, places=places)
    columns: dict[str, Column] = {"one_tailed": stored.flags("one_tailed")}
    columns |= {name: stored.numbers(name, infinite=True) for name in _NUMBERS if name in places}
    columns |= {name: stored.labels(name) for name in _LABELS if name in places}
    for name in _VERDICTS:
        columns[name] = stored.flags(name).astype(float)
        columns[name][stored.labels(name) == ""] = float("nan")
    merged = {**findings.columns, **columns, **{name: findings.columns[name] for name in keep}}
    account = replace(table.account, unit="findings", columns={}, ignored=())
    return replace(findings, columns=merged, account=account)
