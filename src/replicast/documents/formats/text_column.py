"""A table with a column of text, such as an export of abstracts: a document for each row."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from replicast.documents.document import (
    LABELS,
    PIECE_SIZE,
    Document,
    Piece,
    doi_in,
    piece_of,
    pmid_in,
    year_in,
)
from replicast.numerics.arrays import Ints, Labels
from replicast.tables.roles import simplify
from replicast.tables.table import Table

_PMID_HEADERS = ("pmid", "pubmedid", "medlinepmid", "pm")


def table_pieces(table: Table, keep: Sequence[str], rows: Ints | None = None) -> Iterator[Piece]:
    """A document for each row, or for each of `rows`."""
    rows = np.arange(len(table)) if rows is None else rows
    texts = table.labels("text")[rows].tolist()
    names = [name for name in dict.fromkeys((*LABELS, *keep)) if table.has(name)]
    columns = {name: table.labels(name, merge_case=name != "paper")[rows] for name in names}
    if "year" in columns:
        columns["year"] = np.array([year_in(date) for date in columns["year"]], dtype=object)
    columns |= {name: ids[rows] for name, ids in _identifiers(table)}
    documents, size = [], 0
    for index, (text, row) in enumerate(zip(texts, table.rows[rows].tolist(), strict=True)):
        labels = {name: column[index] for name, column in columns.items()}
        labels["paper"] = labels.get("paper") or labels.get("pmid") or labels.get("doi", "")
        name = labels["paper"] or f"{table.source}, row {row}"
        documents.append(Document(text, labels, name, row=row))
        # A short cell costs more than its length.
        size += len(text) + 100
        if size >= PIECE_SIZE or index + 1 == len(texts):
            yield piece_of(*documents, reached=(index + 1) / len(texts))
            documents, size = [], 0


def _identifiers(table: Table) -> Iterator[tuple[str, Labels]]:
    """An export often has both, though only one of them can be its `paper`."""
    for at, header in enumerate(map(simplify, table.grid.headers)):
        if header in ("doi", "di", *_PMID_HEADERS):
            cells = replace(table, places={"id": [at]}).labels("id", merge_case=False)
            if header in _PMID_HEADERS:
                yield "pmid", np.array([pmid_in(cell) for cell in cells], dtype=object)
            else:
                yield "doi", np.array([doi_in(cell) for cell in cells], dtype=object)
