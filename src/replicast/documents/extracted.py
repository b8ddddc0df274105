"""A table that `extract` wrote, read back as the findings that it was written from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from replicast.core.findings import Findings
from replicast.numerics.arrays import Column
from replicast.tables.findings import every_row
from replicast.tables.table import Table

_MARKS = {"z", "z_low", "z_high", "document", "start", "end", "text"}
_VERDICTS = ("consistent", "decision_error")


def is_extracted(table: Table) -> bool:
    return _MARKS.issubset(table.grid.headers)


def read_extracted(table: Table, keep: Sequence[str] = ()) -> Findings:
    """Every row, even one without a z."""
    from replicast.documents.batch import Harvest

    findings = every_row(table, keep)
    stored = replace(table, places={name: [at] for at, name in enumerate(table.grid.headers)})
    columns = dict(findings.columns)
    for name, empty in Harvest(()).batch().findings.columns.items():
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
