"""Everything that is laid out for a result, with its long tables cut to size."""

import re
from base64 import b64encode
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Self

from replicast.result import Result
from replicast.show.report.chances import Chance, chances_of
from replicast.show.summary import Summary, TextTable, account_in_words, summarise

TRACK_RECORD = "track-record"
_ICONS = "chances"
_LONG_ROWS = 40
_NUMERIC = re.compile(r"[-+−–<>≤≥×∞\s]*(?:\.?\d.{0,40})?")
_WORD = re.compile(r"[^\W\d]{4}")


class Picture(NamedTuple):
    alt: str
    source: str
    """A data URL: as an image, an SVG can neither run scripts nor restyle its surroundings."""


class ShownTable(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    total: int
    """All its rows, shown or not."""
    numeric: Sequence[bool]

    @classmethod
    def of(cls, table: TextTable, most_rows: int) -> Self:
        rows = list(islice(table.rows, most_rows))
        count = len(table.rows) if isinstance(table.rows, Sized) else table.count or len(rows)
        numeric = [
            all(_NUMERIC.fullmatch(row[at]) and not _WORD.search(row[at]) for row in rows[:200])
            for at in range(len(table.header))
        ]
        return cls(table.title, table.header, rows, count, [False, *numeric[1:]])

    def first(self, count: int) -> Self:
        return self._replace(rows=self.rows[:count])

    @property
    def is_long(self) -> bool:
        return self.total > _LONG_ROWS


@dataclass(frozen=True)
class View:
    result: Result
    summary: Summary
    chances: Sequence[Chance]
    pictures: Sequence[Picture]
    tables: Sequence[ShownTable]
    notes: Sequence[str]
    account: Sequence[str]

    @classmethod
    def of(cls, result: Result, most_rows: int, pictures: Sequence[Picture] = ()) -> Self:
        summary = summarise(result)
        tables = [ShownTable.of(table, most_rows) for table in summary.tables]
        account = account_in_words(result.account)
        return cls(result, summary, chances_of(result), pictures, tables, summary.notes, account)


def picture_of(result: Result, name: str) -> Picture:
    from replicast.show.figures import draw

    drawing = draw(result, name)
    encoded = b64encode(drawing.to_bytes("svg")).decode()
    return Picture(drawing.alt, f"data:image/svg+xml;base64,{encoded}")


def drawings_of(result: Result, most: int | None = None) -> list[Picture]:
    from replicast.show.figures import figure_names

    names = figure_names(result)[:most]
    if _ICONS in names and chances_of(result):
        # The opening has these icons already. What a reader asks next is whether to believe them.
        names = sorted((name for name in names if name != _ICONS), key=lambda n: n != TRACK_RECORD)
    return [picture_of(result, name) for name in names]
