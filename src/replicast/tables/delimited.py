"""CSV and its kin as rows of cells."""

import csv
import io

import clevercsv

from replicast.core.reading import MOST_BYTES, MOST_CELLS, too_many_cells
from replicast.errors import InputError
from replicast.tables.header import HEADER_ROWS, Rows, Score, find_header
from replicast.tables.vocabulary import PRINTED_LIMITS

MOST_LINES = 20_000_000
_NO_SEPARATOR = "\0"


def read_delimited(text: str, name: str, score: Score) -> tuple[Rows, str]:
    """The rows, and the separator of their cells."""
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{name}, line {line} holds a NUL character, so it is damaged or is not text. "
            "Save it again as CSV."
        )
    separator = _separator(text[:20_000].splitlines()[:40], score)
    lines = max(text.count("\n"), text.count("\r"))
    if lines > MOST_LINES:
        raise InputError(f"{name} has more than {MOST_LINES:,} lines. Save it as Parquet.")
    if lines + text.count(separator) > MOST_CELLS:
        raise too_many_cells(name)
    rows = _split(text, separator, name)
    header = find_header(rows, score)
    if separator == "," and len(header.names) == 1:
        # One column: its commas are decimal marks or punctuation.
        rows = [(",".join(row),) for row in rows]
    elif separator in " \t" and _has_row_names(rows[header.last + 1 :][:HEADER_ROWS], header.names):
        rows[header.last] = ("", *rows[header.last])
    return rows, separator


def _separator(lines: list[str], score: Score) -> str:
    head = "\n".join(lines)
    dialect = clevercsv.Detector().detect(head, delimiters=list(",;\t|")) if head.strip() else None
    found: str = (dialect and dialect.delimiter) or _NO_SEPARATOR
    best = max((score(_cells(line, found)) for line in lines), default=0)
    # R's write.table quotes its headers, of which `Pr(>|t|)` has bars.
    unsplit = (line for line in lines if found == "|" or len(_cells(line, found)) == 1)
    unsplit = (line for line in unsplit if not PRINTED_LIMITS.search(line))
    spaced = max((score(_cells(line, " ")) for line in unsplit), default=0)
    if spaced > max(best, 1):
        return " "
    # Under a lone header, semicolons and commas are the punctuation of sentences.
    is_alone = best == 1 and len(first := _cells(lines[0], found)) == 1 and score(first)
    return _NO_SEPARATOR if is_alone else found


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _split(text: str, separator: str, name: str) -> Rows:
    csv.field_size_limit(MOST_BYTES)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        # Tuples are smaller than lists, and the garbage collector soon stops visiting them.
        return list(map(tuple, reader))
    except csv.Error as error:
        raise InputError(
            f"{name}, line {reader.line_num}: {error}. Check the quotation marks up to there."
        ) from error


def _has_row_names(body: Rows, names: list[str]) -> bool:
    """R's write.table gives its row names no header."""
    rows = [row for row in body if row]
    is_wider = all(len(row) == len(names) + 1 and row[-1].strip() for row in rows)
    return is_wider and len({row[0] for row in rows}) == len(rows) > 0
