"""A result as JSON, and its table as a CSV, Excel or Parquet file."""

import codecs
import json
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from replicast.core.atomic import PathLike, replacing

if TYPE_CHECKING:
    import pandas as pd

TABLE_SUFFIXES = (".csv", ".xlsx", ".parquet")


def print_json(answer: object) -> None:
    print(json.dumps(answer, allow_nan=False))


def write_table(frames: Iterable["pd.DataFrame"], path: PathLike) -> None:
    with replacing(path) as file:
        write_table_to(frames, file, Path(path).suffix.lower())


def write_table_to(frames: Iterable["pd.DataFrame"], file: BinaryIO, suffix: str) -> None:
    """Write one or more frames of one schema, holding one at a time where the format allows."""
    {".csv": _write_csv, ".xlsx": _write_workbook, ".parquet": _write_parquet}[suffix](frames, file)


def _write_csv(frames: Iterable["pd.DataFrame"], file: BinaryIO) -> None:
    # The byte-order mark makes Excel read the file as UTF-8.
    file.write(codecs.BOM_UTF8)
    for index, frame in enumerate(frames):
        _without_formulas(frame).to_csv(file, index=False, header=index == 0, encoding="utf-8")


def _write_parquet(frames: Iterable["pd.DataFrame"], file: BinaryIO) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    tables = (pa.Table.from_pandas(frame, preserve_index=False) for frame in frames)
    first = next(tables)
    with parquet.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))


def _write_workbook(frames: Iterable["pd.DataFrame"], file: BinaryIO) -> None:
    from replicast.render.workbook import write_workbook

    write_workbook(frames, file)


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
