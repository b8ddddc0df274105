"""A result's table as a CSV, Excel or Parquet file."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from replicast.atomic import PathLike, replacing
from replicast.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

TABLE_SUFFIXES = (".csv", ".xlsx", ".parquet")
_EXCEL_ROWS = 1_048_575


def write_table(frame: "pd.DataFrame", path: PathLike) -> None:
    with replacing(path) as file:
        write_table_to(frame, file, Path(path).suffix.lower())


def write_table_to(frame: "pd.DataFrame", file: BinaryIO, suffix: str) -> None:
    if suffix == ".parquet":
        frame.to_parquet(file, index=False)
    elif suffix == ".xlsx":
        file.write(_workbook(frame))
    else:
        # The byte-order mark makes Excel read the file as UTF-8.
        _without_formulas(frame).to_csv(file, index=False, encoding="utf-8-sig")


def _workbook(frame: "pd.DataFrame") -> bytes:
    if len(frame) > _EXCEL_ROWS:
        raise InputError(f"{len(frame):,} rows do not fit in a sheet. Write .csv or .parquet.")
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    workbook = io.BytesIO()
    frame.to_excel(workbook, index=False, engine="xlsxwriter", engine_kwargs={"options": options})
    return workbook.getvalue()


def _without_formulas(frame: "pd.DataFrame") -> "pd.DataFrame":
    safe = frame.copy()
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        safe[name] = frame[name].map(_as_text)
    return safe.rename(columns=_as_text)


def _as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and len(cell) > 1 and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return cell
