"""From a file or a frame to named columns: formats, the header, and rows that hold no data."""

import csv
import hashlib
import io
import os
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from replicast.account import Account
from replicast.errors import InputError
from replicast.numerics.arrays import Column, Ints
from replicast.read.layout import Layout, Source
from replicast.read.text import MOST_BYTES, decode, read_bytes, too_large, unreadable

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")
MOST_ROWS = 50_000_000
MOST_CELLS = 100_000_000
_HEADER_ROWS = 100
_SUMMARY_ROW = re.compile(r"(grand )?totals?:?|sum|summe|gesamt|average|mean", re.IGNORECASE)

Rows = list[list[Any]]
Score = Callable[[Sequence[str]], int]
"""How many of the wanted columns a row of headers names."""


@dataclass(frozen=True)
class Grid:
    headers: Sequence[str]
    column: Callable[[int], Column]
    """Loads a column: numbers where the source is typed, otherwise objects."""
    rows: Ints
    """Each row's number as its user sees it: the line of a file, or the position in a frame."""
    account: Account
    separator: str = ""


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
        return _from_workbook(path, data, layout.sheet, score, account)
    return _from_text(decode(data, name, layout.encoding), score, account)


def _from_frame(frame: Any) -> Grid:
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
        digest.update(
            repr(column.tolist()).encode() if column.dtype == object else column.tobytes()
        )
    account = Account("the data frame", count, sha256=digest.hexdigest())
    return Grid([str(key) for key in keys], columns.__getitem__, np.arange(1, count + 1), account)


def _as_column(values: Any) -> Column:
    column = np.atleast_1d(np.asarray(values))
    if column.dtype.kind in "fiub":
        return column
    import pandas as pd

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


def _from_workbook(
    path: Path, data: bytes, sheet: str | None, score: Score, account: Account
) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            members = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if sum(member.file_size for member in members) > MOST_BYTES:
                raise too_large(path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [n for n in book.sheet_names if sheet is None or n.casefold() == sheet.casefold()]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise unreadable(path, error) from error
    if any(s.end and (s.end[0] + 1) * (s.end[1] + 1) > MOST_CELLS for s in sheets.values()):
        raise InputError(f"{path} has a sheet of over {MOST_CELLS:,} cells. Use Parquet.")
    scores = {
        name: _find_header(found.to_python(skip_empty_area=False, nrows=_HEADER_ROWS), score)[1]
        for name, found in sheets.items()
    }
    best = [name for name in scores if scores[name] == max(scores.values())]
    if not best or (len(best) > 1 and scores[best[0]]):
        choices = ", ".join(best or book.sheet_names)
        raise InputError(f"{path}: choose one of its sheets with --sheet: {choices}.")
    if len(book.sheet_names) > 1:
        account = account.note(f"Read only the sheet {best[0]!r} of {len(book.sheet_names)}.")
    rows = sheets[best[0]].to_python(skip_empty_area=False)
    return _from_rows(rows, _find_header(rows, score)[0], account)


def _from_text(text: str, score: Score, account: Account) -> Grid:
    import clevercsv

    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{account.source}, line {line} holds a NUL character, so it is damaged or is not "
            "text. Save it again as CSV."
        )
    head = "\n".join(text[:20_000].splitlines()[:40])
    dialect = clevercsv.Detector().detect(head, delimiters=list(",;\t|")) if head.strip() else None
    separator = (dialect and dialect.delimiter) or "\0"
    rows = _split(text, separator, account.source)
    top = _find_header(rows, score)[0]
    if rows and len(rows[top]) == 1 and separator == ",":
        # One column: its commas are decimal marks or punctuation.
        rows = [[",".join(row)] for row in rows]
    return _from_rows(rows, top, account, separator)


def _split(text: str, separator: str, name: str) -> Rows:
    csv.field_size_limit(MOST_BYTES)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return list(reader)
    except csv.Error as error:
        raise InputError(
            f"{name}, line {reader.line_num}: {error}. Check the quotation marks up to there."
        ) from error


def _find_header(rows: Rows, score: Score) -> tuple[int, int]:
    """The first row that names the most wanted columns, or else the widest, with its score."""
    cells = [[str(cell).strip() for cell in row] for row in rows[:_HEADER_ROWS]]
    # A label that happens to be a known header does not make a row of numbers the header.
    scores = [
        score(row) if sum(map(_is_number, row)) * 2 < sum(map(bool, row)) else 0 for row in cells
    ]
    ranks = scores if any(scores) else [sum(map(bool, row)) for row in cells]
    return (ranks.index(max(ranks)), max(scores)) if rows else (0, 0)


def _from_rows(rows: Rows, top: int, account: Account, separator: str = "") -> Grid:
    filled = [
        index
        for index, row in enumerate(rows)
        if (row and str(row[-1]).strip()) or any(map(_is_filled, row))
    ]
    if not filled:
        raise InputError(f"{account.source} is empty. It needs a header and at least one row.")
    header = rows[top]
    body = [index for index in filled if index > top]
    if above := len(filled) - len(body) - 1:
        account = account.note(f"The header is row {top + 1}; skipped {above} above it.")
    if blank := (body[-1] - top - len(body) if body else 0):
        account = account.note(f"Skipped empty rows: {blank:,}.")
    account = replace(account, read=len(body))
    for reason, others in _rows_without_data(rows, header, body).items():
        account = account.exclude(reason, [index + 1 for index in sorted(others)])
        body = [index for index in body if index not in others] if others else body
    width = len(header)
    if len(body) * width > MOST_CELLS:
        raise InputError(f"{account.source} has over {MOST_CELLS:,} cells. Save it as Parquet.")
    for index in (index for index in body if len(rows[index]) != width):
        if any(map(_is_filled, rows[index][width:])):
            raise InputError(
                f"{account.source}, row {index + 1} has {len(rows[index])} cells under "
                f"{width} headers. Put quotes around any cell that holds the separator."
            )
        rows[index] = [*rows[index], *[""] * width][:width]
    flat = chain.from_iterable(map(rows.__getitem__, body))
    cells = np.fromiter(flat, dtype=object, count=len(body) * width).reshape(len(body), width)
    numbers = np.array(body, dtype=np.intp) + 1
    return Grid(
        [str(name).strip() for name in header], cells.T.__getitem__, numbers, account, separator
    )


def _is_number(cell: str) -> bool:
    return cell.lstrip("-<.,")[:1].isdigit() and cell[-1].isdigit()


def _is_filled(cell: object) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def _rows_without_data(rows: Rows, header: Sequence[Any], body: list[int]) -> dict[str, set[int]]:
    repeats = {index for index in body if rows[index] == header}
    notes, totals = set(), set()
    is_wide = sum(map(_is_filled, header)) > 1
    for index in reversed(body):
        first, *others = (str(cell).strip() for cell in rows[index] if _is_filled(cell))
        is_set_apart = not any(map(_is_filled, rows[index - 1]))
        is_prose = re.match(r"[#*]|[^\W\d]{3}", first) and not re.search(r"[=<>]\s*[-.\d]", first)
        if _SUMMARY_ROW.fullmatch(first):
            totals.add(index)
        elif not others and (is_wide or is_set_apart) and is_prose:
            notes.add(index)
        else:
            break
    return {"a repeat of the header": repeats, "a total": totals, "a note below the table": notes}
