"""The sheet of a workbook that holds the table, as its user sees it."""

import io
import zipfile
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from replicast.core.reading import MOST_BYTES, MOST_CELLS, too_large, too_many_cells, unreadable
from replicast.errors import InputError
from replicast.spelling import spelled
from replicast.tables.header import HEADER_ROWS, Rows, Score, find_header, is_filled, is_number


def read_sheet(path: Path, data: bytes, name: str | None, score: Score) -> tuple[Rows, list[str]]:
    """The rows of the sheet `name`, or of the one that fits, and notes on how they were read."""
    has_merges = path.suffix.lower() != ".ods"
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            members = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if sum(member.file_size for member in members) > MOST_BYTES:
                raise too_large(path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = _open_to_choice(book, name)
        sheets = [book.get_sheet_by_name(n, load_merged_cells=has_merges) for n in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise unreadable(path, error) from error
    if any(s.end and (s.end[0] + 1) * (s.end[1] + 1) > MOST_CELLS for s in sheets):
        raise too_many_cells(path)
    fitting = _fitting(sheets, score)
    if len(fitting) != 1:
        choices = ", ".join([sheet.name for sheet in fitting] or book.sheet_names)
        raise InputError(f"{path}: choose one of its sheets with {spelled('sheet')}: {choices}.")
    sheet, notes = fitting[0], []
    if len(book.sheet_names) > 1:
        notes.append(f"Read only the sheet {sheet.name!r} of {len(book.sheet_names)}.")
    rows: Rows = list(sheet.to_python(skip_empty_area=False))
    if has_merges and _spread_merged_cells(sheet, rows, find_header(rows, score).last):
        notes.append("A cell that is merged over several rows was read in each of them.")
    return rows, notes


def _open_to_choice(book: CalamineWorkbook, name: str | None) -> list[str]:
    if name is not None:
        return [found for found in book.sheet_names if found.casefold() == str(name).casefold()]
    return [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]


def _fitting(sheets: list[CalamineSheet], score: Score) -> list[CalamineSheet]:
    """Those that name more than half as many wanted columns as the best one does.

    A codebook names them too, so sheets with numbers below their header come first.
    """
    scores, with_numbers = [], []
    for sheet in sheets:
        rows: Rows = list(sheet.to_python(skip_empty_area=False, nrows=2 * HEADER_ROWS))
        header = find_header(rows, score)
        below = (str(cell) for row in rows[header.last + 1 :] for cell in row)
        scores.append(header.score)
        with_numbers.append(header.score * any(map(is_number, below)))
    ranks = with_numbers if any(with_numbers) else scores
    return [s for s, rank in zip(sheets, ranks, strict=True) if 2 * rank > max(ranks)] or sheets[:1]


def _spread_merged_cells(sheet: CalamineSheet, rows: Rows, header: int) -> bool:
    """A paper's name or n is often merged down its rows, but stored only in the first."""
    is_changed = False
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        for index in range(first + 1, min(last + 1, len(rows))) if first > header else ():
            row = rows[index]
            if column < len(row) and not is_filled(row[column]) and any(map(is_filled, row)):
                rows[index] = [*row[:column], rows[first][column], *row[column + 1 :]]
                is_changed = True
    return is_changed
