"""The columns by which users know their rows, kept for the result's table."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from replicast.core.account import InputTable
from replicast.numerics.arrays import Column, Labels, group
from replicast.tables import values
from replicast.tables.grid import Grid
from replicast.tables.vocabulary import STUDY_NAMES, meaning, simplify

_LABEL_HEADERS = [*map(simplify, STUDY_NAMES), "paper", "test", "experiment", "id", "term"]
_MOST_COLUMNS = 12
_FEW_ROWS = 100_000
_CELLS_SEEN = 200
_LONGEST_LABEL = 200
_KEY = re.compile(
    r"(?i:(\b|_)(id|key|code|name|label|no|nr|num|number|doi|pmid)(\b|_))|[a-z]I[dD]$"
)
_WHOLE = re.compile(r"0|-?[1-9]\d{0,17}")
_FRACTION = re.compile(r"[-−<>]?\s*\d*[.,]\d+(e[-+]?\d+)?[%*]*", re.IGNORECASE)


def input_table(grid: Grid, labels: Sequence[str], unread: Sequence[str]) -> InputTable:
    """A large table's columns are loaded only on request. A small one is then free to change."""
    name, grid = grid.account.source, grid.whole or grid
    rows, index = grid.rows, grid.index
    if not grid.is_typed:
        # Let go of the other cells of a file.
        kept = _identifiers(grid, labels, unread)
        return InputTable(name, rows, lambda: {n: _typed(c) for n, c in kept.items()}, index)
    table = InputTable(name, rows, partial(_identifiers, grid, labels, unread), index)
    return table.loaded() if len(rows) <= _FEW_ROWS else table


def label_column(grid: Grid) -> int | None:
    """The column that names the rows: by its header, or else the first, if it holds names."""
    places = {simplify(header): at for at, header in reversed(list(enumerate(grid.headers)))}
    if named := [places[name] for name in _LABEL_HEADERS if name in places]:
        return named[0]
    first = grid.column(0)[:_CELLS_SEEN]
    cells = values.first_filled(first.tolist(), _CELLS_SEEN) if first.dtype == object else []
    others = sum(values.opens_with_number(cell) or len(cell) > _LONGEST_LABEL for cell in cells)
    return 0 if 2 * others < len(cells) else None


def row_labels(grid: Grid) -> Labels | None:
    if len(grid.rows) > _FEW_ROWS or (at := label_column(grid)) is None:
        return None
    codes, cells = group(grid.column(at))
    return np.array(list(map(values.label, cells)), dtype=object)[codes]


def _identifiers(grid: Grid, labels: Sequence[str], unread: Sequence[str]) -> dict[str, Column]:
    """Columns read as labels, those named like a key, and the first that hold no measurements."""
    place = {header: at for at, header in reversed(list(enumerate(grid.headers)))}
    sure = {*labels, *filter(_KEY.search, unread)}
    # R and pandas write row names under no header.
    others = [*[""] * (not grid.headers[0]), *(h for h in unread if not meaning(h).role)]
    kept: dict[str, Column] = {}
    for header in dict.fromkeys([*sorted(sure), *others]):
        if header not in sure and len(kept) >= _MOST_COLUMNS:
            break
        column = grid.column(place[header])
        if header in sure or _could_identify(column):
            kept[header] = column.copy()
    return {header or "row_name": kept[header] for header in sorted(kept, key=place.__getitem__)}


def _could_identify(column: Column) -> bool:
    texts = list(filter(None, map(values.label, column[:_CELLS_SEEN].tolist())))
    measured = sum(len(text) > _LONGEST_LABEL or bool(_FRACTION.fullmatch(text)) for text in texts)
    return 2 * measured < len(texts)


def _typed(column: Column) -> Column:
    """Whole numbers as numbers, as pandas reads them. `007` stays text."""
    texts = (values.label(cell) if isinstance(cell, float) else str(cell) for cell in column)
    if all(map(_WHOLE.fullmatch, texts)):
        return column.astype(np.int64)
    return column
