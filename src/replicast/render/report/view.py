"""Everything that is laid out for a result, with its long tables cut to size."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, Self

from replicast.core.estimates import Estimate
from replicast.render.likelihood import in_words
from replicast.render.phrases import percent, span
from replicast.render.summary import Summary, TextTable, account_in_words, excluded_table

if TYPE_CHECKING:
    from replicast.render.result import Result

TRACK_RECORD = "track-record"
_ICONS = "chances"
_LONG_ROWS = 40
_PROSE_LETTERS = 50
_NUMERIC = re.compile(r"[-+−–<>≤≥×∞\s]*(?:\.?\d.{0,40})?")
_WORD = re.compile(r"[^\W\d]{4}")


class Chance(NamedTuple):
    label: str
    word: str
    number: str
    range: str
    """Empty for a probability without an interval."""
    solid: int
    hatched: int
    faint: int
    """How many of the 100 icons reach the low end, the estimate and the high end."""

    @property
    def of_a_repeat(self) -> bool:
        """Such chances have a colour of their own, as in the figures."""
        return "repeat" in self.label and not self.label.startswith("Real")

    @classmethod
    def of(cls, label: str, chance: Estimate | float) -> Self:
        limits = chance if isinstance(chance, Estimate) else Estimate(chance, chance, chance)
        word, number = in_words(min(limits.value, 1))
        shown = span(limits, percent) if percent(limits.low) != percent(limits.high) else ""
        icons = (round(100 * share) for share in (limits.low, limits.value, limits.high))
        return cls(label, word, number, shown, *icons)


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
    prose: int | None
    """The column of sentences, which gets a line of its own."""
    folded: bool

    @classmethod
    def of(cls, table: TextTable, most_rows: int) -> Self:
        rows = list(islice(table.rows, most_rows))
        numeric = [
            all(_NUMERIC.fullmatch(row[at]) and not _WORD.search(row[at]) for row in rows[:200])
            for at in range(len(table.header))
        ]
        lengths = [sum(len(row[at]) for row in rows[:200]) for at in range(len(table.header))]
        is_prose = rows and max(lengths) > _PROSE_LETTERS * len(rows[:200])
        prose = lengths.index(max(lengths)) if is_prose else None
        return cls(
            table.title,
            table.header,
            rows,
            max(table.total, len(rows)),
            [False, *numeric[1:]],
            prose,
            table.folded,
        )

    def first(self, count: int) -> Self:
        return self._replace(rows=self.rows[:count])

    @property
    def is_long(self) -> bool:
        return self.folded or self.total > _LONG_ROWS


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
        summary = result._summary()
        tables = [
            ShownTable.of(table, most_rows)
            for table in (*summary.tables, *excluded_table(result.account))
        ]
        account = account_in_words(result.account)
        chances = [Chance.of(label, chance) for label, chance in summary.chances]
        return cls(result, summary, chances, pictures, tables, summary.notes, account)


def picture_of(result: Result, name: str) -> Picture:
    from replicast.render.figures import draw

    drawing = draw(result, name)
    encoded = b64encode(drawing.to_bytes("svg")).decode()
    return Picture(drawing.alt, f"data:image/svg+xml;base64,{encoded}")


def drawings_of(result: Result, most: int | None = None) -> list[Picture]:
    from replicast.render.figures import figure_names

    names = figure_names(result)[:most]
    if _ICONS in names and result._summary().chances:
        # The opening has these icons already. What a reader asks next is whether to believe them.
        names = sorted((name for name in names if name != _ICONS), key=lambda n: n != TRACK_RECORD)
    return [picture_of(result, name) for name in names]
