"""A result's table beside the rows that it came from, so that a join never slips."""

import numpy as np
import pandas as pd

from replicast.core.account import Account, InputTable
from replicast.core.estimates import Columns

_UNEXPLAINED = "not part of this result"


def joined(columns: Columns, account: Account, *, keep_index: bool) -> pd.DataFrame:
    """With a column `row`: every row of the input, in its order, under its labels and index.

    Without `keep_index`, an index that says more than the position becomes columns.
    """
    lines = pd.DataFrame(dict(columns))
    if "row" not in lines or not account.tables:
        return lines
    first = account.tables[0]
    is_alone = len(account.tables) == 1 and lines["row"].notna().all()
    if is_alone and ("file" not in lines or (lines["file"] == first.name).all()):
        return _beside(lines, first, account, keep_index)
    if "file" not in lines:
        return lines
    files = dict(iter(lines.groupby("file", sort=False, dropna=False)))
    parts = [
        _beside(files.pop(table.name, lines[:0]), table, account, False).assign(file=table.name)
        for table in account.tables
    ]
    return pd.concat([*parts, *files.values()], ignore_index=True)


def _beside(
    lines: pd.DataFrame, table: InputTable, account: Account, keep_index: bool
) -> pd.DataFrame:
    lines = _with_excluded(lines.astype({"row": np.int64}), table, account)
    rows = lines["row"].to_numpy()
    at = np.searchsorted(table.rows, rows).clip(max=len(table.rows) - 1)
    # A note or a repeated header is a row of the file, but has no cells of the table.
    at[table.rows[at] != rows] = -1
    labels = {name: _taken(column, at) for name, column in table.labels().items()}
    index = table.index
    if index is not None and keep_index:
        labels = {name: column for name, column in labels.items() if name not in index.names}
    elif index is not None and (any(index.names) or not index.equals(pd.RangeIndex(len(index)))):
        levels = index.take(at)
        unnamed = "index" if index.nlevels == 1 else "index_{}"
        names = [str(name or unnamed.format(level)) for level, name in enumerate(index.names)]
        labels = {n: pd.Series(levels.get_level_values(i)) for i, n in enumerate(names)} | labels
    added = {}
    for name, column in labels.items():
        if name not in lines:
            added[name] = column
        elif account.columns.get(name) == name:
            lines[name] = column if column.notna().all() else column.combine_first(lines[name])
        else:
            added[f"input_{name}"] = column
    whole = pd.concat([lines[["row"]], pd.DataFrame(added), lines.drop(columns="row")], axis=1)
    return whole.set_axis(index.take(at)) if index is not None and keep_index else whole


def _with_excluded(lines: pd.DataFrame, table: InputTable, account: Account) -> pd.DataFrame:
    """Add a line, with the reason, for each row that has none."""
    batches = [
        (reason, at.row[((at.file == "") | (at.file == table.name)) & (at.row > 0)].astype(np.intp))
        for reason, at in account.exclusions()
    ]
    batches.insert(0, (_UNEXPLAINED, table.rows))
    why = np.full(max(rows.max(initial=0) for _, rows in batches) + 1, -1)
    for code, (_, rows) in enumerate(batches):
        why[rows] = code
    why[lines["row"].to_numpy()] = -1
    absent = np.flatnonzero(why >= 0)
    rows = np.concatenate([lines["row"].to_numpy(), absent])
    order = np.argsort(rows, kind="stable")
    if len(absent):
        nullable = {"b": "boolean", "i": "Int64"}
        lines = lines.astype({n: nullable.get(t.kind, t) for n, t in lines.dtypes.items()})
    lines = lines.reset_index(drop=True).reindex(order).reset_index(drop=True)
    reasons = pd.array([reason for reason, _ in batches], dtype="string")
    return lines.assign(row=rows[order], excluded=reasons.take(why[rows[order]], allow_fill=True))


def _taken(column: np.ndarray, at: np.ndarray) -> pd.Series:
    if column.dtype == object:
        column = np.where(column == "", None, column)  # type: ignore[call-overload]
    cells = pd.Series(column).infer_objects()
    if cells.dtype == object:
        cells = cells.astype("string")
    elif (at < 0).any():
        cells = cells.convert_dtypes()
    return pd.Series(cells.array.take(at, allow_fill=True))
