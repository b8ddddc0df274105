"""The table of findings that `extract` writes, and that is read back as those same findings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from replicast.core.findings import NOT_A_DISCOVERY_CLAIM, Findings
from replicast.numerics.arrays import Column
from replicast.tables.findings import every_row
from replicast.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd

_MARKS = {"z", "z_low", "z_high", "document", "start", "end", "text"}
_ORDER = (
    *("document", "section", "text", "p_relation", "p", "test", "df1", "df2", "statistic"),
    *("estimate", "ci_low", "ci_high", "ci_level", "z", "consistent", "decision_error"),
    *("p_computed", "one_tailed", *NOT_A_DISCOVERY_CLAIM, "paper", "journal", "year"),
    *("publication_type", "sentence", "page", "table", "row_label", "column", "not_a_claim"),
    *("file", "row", "start", "end", "z_low", "z_high"),
)
_WHOLE_NUMBERS = ("start", "end", "row", "page", "year")
_VERDICTS = ("consistent", "decision_error")


def is_extracted(table: Table) -> bool:
    return _MARKS.issubset(table.grid.headers)


def read_extracted(table: Table, keep: Sequence[str] = ()) -> Findings:
    """Every row, even one without a z."""
    from replicast.documents.batch import no_findings

    findings = every_row(table, keep)
    stored = replace(table, places={name: [at] for at, name in enumerate(table.grid.headers)})
    columns = dict(findings.columns)
    for name, empty in no_findings().columns.items():
        if name not in (*keep, "paper") and stored.has(name):
            columns[name] = _column(stored, name, empty.dtype.kind)
    account = replace(table.account, unit="findings", columns={}, ignored=())
    return replace(findings, columns=columns, account=account)


def _column(table: Table, name: str, kind: str) -> Column:
    if name in _VERDICTS:
        return np.where(table.labels(name) == "", np.nan, table.flags(name))
    if kind == "f":
        return table.numbers(name, infinite=True)
    return table.flags(name) if kind == "b" else table.labels(name)


def frame_of(findings: Findings) -> "pd.DataFrame":
    """The table that is written to files. Its types do not depend on its rows."""
    import pandas as pd

    columns = columns_of(findings)
    types = {name: "string" for name, column in columns.items() if column.dtype == object}
    columns |= {name: _or_none(columns[name]) for name in types}
    types |= dict.fromkeys(_WHOLE_NUMBERS, "Int64") | dict.fromkeys(_VERDICTS, "boolean")
    return pd.DataFrame(columns).astype(types)


def columns_of(findings: Findings) -> dict[str, Column]:
    columns = {"z": findings.z, "z_low": findings.z_low, "z_high": findings.z_high}
    columns |= findings.columns
    years = findings.labels("year").tolist()
    columns["year"] = np.array([year if year.isdecimal() else "nan" for year in years], dtype=float)
    return {name: columns[name] for name in (*_ORDER, *sorted(columns)) if name in columns}


def _or_none(labels: Column) -> Column:
    return np.where(labels == "", np.array(None), labels)


def json_columns(findings: Findings) -> dict[str, Column]:
    """Whatever is absent is null, and degrees of freedom and the interval are lists."""
    columns = columns_of(findings)
    for name, column in columns.items():
        if name in (*_WHOLE_NUMBERS, *_VERDICTS):
            typed = np.nan_to_num(column).astype(bool if name in _VERDICTS else int)
            columns[name] = np.where(np.isnan(column), np.array(None), typed)
        elif column.dtype == object:
            columns[name] = _or_none(column)
    for name, pair in (("df", ("df1", "df2")), ("ci", ("ci_low", "ci_high"))):
        both = np.column_stack([columns.pop(part) for part in pair]).tolist()
        lists = ([value for value in values if value == value] or None for values in both)
        columns[name] = np.fromiter(lists, dtype=object, count=len(both))
    return columns
