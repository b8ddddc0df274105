"""From a file or a frame to named columns: whatever its format."""

import hashlib
import os
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from replicast.core.account import Account
from replicast.core.options import Layout, Source
from replicast.core.reading import MOST_CELLS, decode, read_bytes, too_many_cells, unreadable
from replicast.errors import InputError
from replicast.numerics.arrays import Bools, Column, Ints
from replicast.tables.header import (
    Rows,
    Score,
    find_header,
    is_filled,
    is_markdown,
    rows_without_data,
)

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")
MOST_ROWS = 50_000_000


@dataclass(frozen=True)
class Grid:
    headers: Sequence[str]
    column: Callable[[int], Column]
    """Loads a column: numbers where the source is typed, otherwise objects."""
    rows: Ints
    """Each row's number as its user sees it: the line of a file, or the position in a frame."""
    account: Account
    separator: str = ""
    index: Any = None
    """That of a pandas frame."""
    is_typed: bool = True
    """Whether the source tells the number 7 from the text 7."""
    whole: "Grid | None" = None
    """With the rows that `without` took away."""

    def take(self, rows: Bools | slice) -> "Grid":
        return replace(self, column=lambda at: self.column(at)[rows], rows=self.rows[rows])

    def without(self, rows: Bools, reason: str) -> "Grid":
        account = self.account.exclude(reason, self.rows[rows])
        return replace(self.take(~rows), account=account, whole=self.whole or self)


def read_grid(source: Source, layout: Layout, score: Score) -> Grid:
    if not isinstance(source, str | os.PathLike):
        return _from_frame(source)
    path = Path(source)
    if path.suffix.lower() in PARQUET_SUFFIXES:
        return _from_parquet(path)
    data = read_bytes(path)
    name = "standard input" if str(path) == "-" else str(path)
    account = Account(name, 0, sha256=hashlib.sha256(data).hexdigest())
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        from replicast.tables.workbook import read_sheet

        rows, notes = read_sheet(path, data, layout.sheet, score)
        return _from_rows(rows, score, account.note(*notes))
    from replicast.tables.delimited import read_delimited

    rows, separator = read_delimited(decode(data, name, layout.encoding), name, score)
    return _from_rows(rows, score, account, separator)


def _from_frame(frame: Any) -> Grid:
    if hasattr(frame, "collect_schema") and hasattr(frame, "collect"):
        frame = frame.collect()
    index = None
    if hasattr(frame, "reset_index"):
        index = frame.index
        # In pandas, a named index and a series are columns to their user.
        is_unnamed = not any(frame.index.names) or any(name in frame for name in frame.index.names)
        frame = frame.to_frame() if frame.ndim == 1 else frame
        frame = frame if is_unnamed else frame.reset_index()
    if hasattr(frame, "keys"):
        keys = list(frame.keys())
    elif hasattr(frame, "schema"):
        keys = list(getattr(frame, "column_names", frame.schema))
    else:
        raise InputError(f"Give a path, a data frame or a dict of arrays, not {type(frame)}.")
    columns = [_as_column(frame[key]) for key in keys]
    if any(column.shape != columns[0].shape[:1] for column in columns):
        raise InputError("The table's columns need distinct names and one length.")
    count = len(columns[0]) if columns else 0
    digest = hashlib.sha256(repr(keys).encode())
    for column in columns:
        # Stored calibrations know their pairs by this checksum, so its form is fixed.
        digest.update(
            repr(column.tolist()).encode() if column.dtype == object else column.tobytes()
        )
    account = Account("the data frame", count, sha256=digest.hexdigest())
    rows = np.arange(1, count + 1)
    return Grid([str(key) for key in keys], columns.__getitem__, rows, account, index=index)


def _as_column(values: Any) -> Column:
    # NumPy would pad every text to the length of the longest.
    is_text = isinstance(values, list | tuple) and bool(values) and isinstance(values[0], str)
    column = np.atleast_1d(np.asarray(values, dtype=object if is_text else None))
    if np.ma.is_masked(values):
        return _as_column(np.ma.filled(values.astype(object), ""))
    if column.dtype.kind in "fiub":
        return column
    import pandas as pd

    if column.dtype.kind == "M":
        values = column.astype("datetime64[us]")
    cells = np.atleast_1d(np.asarray(values, dtype=object))
    return np.where(pd.isna(cells), "", cells)


def _from_parquet(path: Path) -> Grid:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        with path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        stored = parquet.ParquetFile(path)
    except (OSError, pa.ArrowException) as error:
        raise unreadable(path, error) from error
    headers, count = stored.schema_arrow.names, stored.metadata.num_rows
    if count > MOST_ROWS:
        raise InputError(f"{path} has more than {MOST_ROWS:,} rows. Split it.")

    def load(index: int) -> Column:
        try:
            return _arrow_column(stored.read([headers[index]]).column(0))
        except (OSError, pa.ArrowException) as error:
            raise unreadable(path, error) from error

    return Grid(headers, load, np.arange(1, count + 1), Account(str(path), count, sha256=sha256))


def _arrow_column(column: Any) -> Column:
    import pyarrow as pa

    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return _as_column(column.to_numpy())
    # Equal strings share one Python object, which matters at millions of rows.
    coded = column.fill_null("").dictionary_encode().combine_chunks()
    labels: Column = coded.dictionary.to_numpy(zero_copy_only=False)[coded.indices.to_numpy()]
    return labels


def _from_rows(rows: Rows, score: Score, account: Account, separator: str = "") -> Grid:
    filled = [
        index
        for index, row in enumerate(rows)
        if (row and str(row[-1]).strip()) or any(map(is_filled, row))
    ]
    if not filled:
        raise InputError(f"{account.source} is empty. It needs a header and at least one row.")
    header = find_header(rows, score)
    body = filled[bisect_right(filled, header.last) :]
    if above := bisect_left(filled, header.first):
        account = account.note(f"The header is row {header.first + 1}; skipped {above} above it.")
    if header.last > header.first:
        account = account.note(f"Rows {header.last} and {header.last + 1} were read as one header.")
    if blank := (body[-1] - header.last - len(body) if body else 0):
        account = account.note(f"Skipped empty rows: {blank:,}.")
    for edge in (0, -1):
        if body and is_markdown(rows[body[edge]]):
            del body[edge]
    account = replace(account, read=len(body))
    for reason, others in rows_without_data(rows, header, body).items():
        account = account.exclude(reason, [index + 1 for index in sorted(others)])
        body = [index for index in body if index not in others] if others else body
    width = len(header.names)
    if len(body) * width > MOST_CELLS:
        raise too_many_cells(account.source)
    is_ragged = set(map(len, rows)) - {0, width}
    for index in (index for index in body if len(rows[index]) != width) if is_ragged else ():
        if any(map(is_filled, rows[index][width:])):
            raise InputError(
                f"{account.source}, row {index + 1} has {len(rows[index])} cells under "
                f"{width} headers. Put quotes around any cell that holds the separator."
            )
        rows[index] = [*rows[index], *[""] * width][:width]
    flat = chain.from_iterable(map(rows.__getitem__, body))
    cells = np.fromiter(flat, dtype=object, count=len(body) * width).reshape(len(body), width)
    numbers = np.array(body, dtype=np.intp) + 1
    return Grid(header.names, cells.T.__getitem__, numbers, account, separator, is_typed=False)
