"""Text that is already text: prose, one test a line, and the cells of a table's text column."""

from collections.abc import Iterator, Sequence

import numpy as np

from replicast.documents.document import LABELS, PIECE_SIZE, Document, Piece, piece_of, year_in
from replicast.documents.statistics import is_line_format
from replicast.numerics.arrays import Ints
from replicast.tables.table import Table

_BREAKS = ("\n\n", "\n\r\n", ".\n", ".\r\n", ". ", "\n", " ")


def text_pieces(text: str) -> Iterator[Piece]:
    """Cut a very long text between paragraphs, or failing that between lines or sentences."""
    one_test_a_line = is_line_format(text[:PIECE_SIZE])
    start = 0
    while start < len(text):
        end = start + PIECE_SIZE
        if end < len(text):
            breaks = ("\n",) if one_test_a_line else _BREAKS
            cuts = (text.rfind(mark, end - PIECE_SIZE // 2, end) for mark in breaks)
            end = next((cut + 1 for cut in cuts if cut > 0), end)
        part = Document(text[start:end], {}, offset=start, one_test_a_line=one_test_a_line)
        yield piece_of(part, reached=min(1, end / len(text)))
        start = end


def table_pieces(table: Table, keep: Sequence[str], rows: Ints | None = None) -> Iterator[Piece]:
    """A document for each row, or for each of `rows`."""
    rows = np.arange(len(table)) if rows is None else rows
    texts = table.labels("text")[rows].tolist()
    names = [name for name in dict.fromkeys((*LABELS, *keep)) if table.has(name)]
    columns = {name: table.labels(name, merge_case=name != "paper")[rows] for name in names}
    if "year" in columns:
        columns["year"] = np.array([year_in(date) for date in columns["year"]], dtype=object)
    documents, size = [], 0
    for index, (text, row) in enumerate(zip(texts, table.rows[rows].tolist(), strict=True)):
        labels = {name: column[index] for name, column in columns.items()}
        name = labels.get("paper") or f"{table.source}, row {row}"
        documents.append(Document(text, labels, name, row=row))
        # A short cell costs more than its length.
        size += len(text) + 100
        if size >= PIECE_SIZE or index + 1 == len(texts):
            yield piece_of(*documents, reached=(index + 1) / len(texts))
            documents, size = [], 0
