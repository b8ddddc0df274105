"""The tables on a page of a PDF, from where its words stand."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from replicast.documents.document import CAPTION, MOST_COLUMNS, Cell, PaperTable, table_of
from replicast.documents.paper_tables.headings import heading_of
from replicast.documents.paper_tables.layout import EMPTY, is_value, joined

_JOINS_ON = re.compile(r"[(\[±*∗†‡%]|to$|[-–—]$|[a-z]$|[×x]$")
_GOES_ON = re.compile(r"(?:[,;(\[±<>≤=×–−-]|to)$")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_NOTES = re.compile(
    r"(?:Notes?\b|[*∗†]+ ?[pP]\b|Abbreviations?|Sources? ?[:.]|Standard errors|Robust st)"
)
# In heights of a line: a space is narrower than the first, and two columns are further apart.
_SPACE, _WIDE = 0.55, 0.7
_PAGE = 1e5
_LONGEST_NOTES, _LINES_OF_CELL = 4000, 4
_PROSE_WORDS, _LINES_OF_NOTES, _LINES_OF_CAPTION = 8, 14, 14


class Word(NamedTuple):
    """Or several that are joined. Measured along its line and down the page, even if turned."""

    text: str
    start: int
    end: int
    left: float
    right: float
    baseline: float
    height: float

    def joined(self, other: "Word", gap: str = " ") -> "Word":
        start, end = min(self.start, other.start), max(self.end, other.end)
        larger = self if self.height >= other.height else other
        text = self.text + gap + other.text
        return Word(text, start, end, self.left, other.right, larger.baseline, larger.height)


Line = list[Word]


def tables_of(pages: Iterable[Sequence[Word]]) -> list[PaperTable]:
    """A table that goes on without a caption of its own, or under the same label, is one."""
    tables: list[PaperTable] = []
    is_open = False
    carried: list[Line] = []
    for words in pages:
        before, count, lines = is_open, 0, carried + _lines(words)
        for count, (table, opens_page) in enumerate(_tables_on(lines), start=1):
            last = tables[-1] if tables and (before or count > 1) else None
            if last and last.label and (table.label == last.label or (opens_page and count == 1)):
                table = table._replace(label=last.label, caption=last.caption)
                if len(table.rows[0]) == len(last.rows[0]):
                    tables.pop()
                    notes = f"{table.notes} {last.notes}"[:_LONGEST_NOTES]
                    table = table._replace(rows=[*last.rows, *table.rows], notes=notes)
            tables.append(table)
        is_open = count > 0
        carried = _left_behind(lines, tables[-1].label if tables else "") if words else []
    return tables


def _left_behind(lines: Sequence[Line], last_label: str) -> list[Line]:
    """A caption at the foot of a page, moved to above the next, where its table is."""
    for line in reversed(lines[-_LINES_OF_CAPTION:]):
        if CAPTION.match(text := _text(line)):
            is_used = table_of(text, "", []).label == last_label
            return [] if is_used else [[w._replace(baseline=w.baseline - _PAGE) for w in line]]
    return []


def _tables_on(lines: Sequence[Line]) -> Iterator[tuple[PaperTable, bool]]:
    """Each with whether it opens the page. In the file's order, a table's words keep together."""
    texts = list(map(_text, lines))
    captions = [at for at, text in enumerate(texts) if CAPTION.match(text)]
    prose = [
        _is_prose(line) and not _is_label(line, lines[at + 1 : at + 5])
        for at, line in enumerate(lines)
    ]
    # One line of words among the cells is a long label.
    ends = [
        at in captions
        or bool(_NOTES.match(texts[at]))
        or (prose[at] and any(prose[max(at - 1, 0) : at] + prose[at + 1 : at + 2]))
        for at in range(len(lines))
    ]
    for is_end, places in groupby(range(len(lines)), ends.__getitem__):
        run = list(places)
        if is_end or len(run) < 2:
            continue
        rows = _rows([word for at in run for word in lines[at]])
        first = next((at for at, row in enumerate(rows) if len(row) > 1), len(rows))
        if not (columns := _columns(rows[first:])):
            continue
        # A lone header that stands over the numbers belongs to them, not to the caption.
        while first and rows[first - 1][0].left > columns[0][0] - rows[first - 1][0].height:
            first -= 1
        before = [at for at in captions if 0 < run[0] - at <= _LINES_OF_CAPTION][-1:]
        after = [at for at in captions if 0 < at - run[-1] <= _LINES_OF_CAPTION][:1]
        caption = texts[before[0] : run[0]] if before else texts[after[0] :][:3] if after else []
        caption += [row[0].text for row in rows[:first]]
        last = next((at for at in captions if at > run[-1]), len(lines))
        notes = [row[0].text for row in rows[-3:] if len(row) == 1]
        notes += texts[run[-1] + 1 : last][:_LINES_OF_NOTES]
        opens_page = not before and not any(ends[: run[0]]) and after != [run[-1] + 1]
        yield table_of(" ".join(caption), " ".join(notes), _grid(rows[first:], columns)), opens_page


def _text(line: Line) -> str:
    return " ".join(word.text for word in line)


def _lines(words: Sequence[Word]) -> list[Line]:
    lines: list[Line] = []
    for word in words:
        last = lines[-1][-1] if lines else None
        if last and _is_level(last, word) and word.left > last.left - last.height:
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines


def _is_level(a: Word, b: Word) -> bool:
    return abs(a.baseline - b.baseline) < 0.5 * max(a.height, b.height)


def _is_prose(line: Line) -> bool:
    if len(line) < _PROSE_WORDS - 2 or sum(len(word.text) + 1 for word in line) < 40:
        return False
    gaps = sorted((b.left - a.right) / (a.height or 1) for a, b in pairwise(line))
    # However far a justified line is stretched, its spaces are alike.
    is_even = gaps[-1] < _WIDE or gaps[-1] < 1.8 * gaps[len(gaps) // 2] < 3 * _WIDE
    words = sum(bool(_LETTERS.search(word.text)) for word in line)
    return is_even and (2 * words > len(line) or any(word.text == "=" for word in line))


def _is_label(line: Line, following: Sequence[Line]) -> bool:
    """Words that wrap within a cell have the numbers of their row beside them."""
    end = line[-1]
    return any(
        word.left > end.right and abs(word.baseline - end.baseline) < 3 * end.height
        for other in following
        if not _is_prose(other) and is_value(Cell((word := other[-1]).text, 0, 0))
    )


def _rows(words: Sequence[Word]) -> list[Line]:
    """The cells of each line of print. A raised star joins the line that it is raised from."""
    rows: list[Line] = []
    lowest = None
    for word in sorted(words, key=lambda word: -word.baseline):
        if lowest is None or not _is_level(lowest, word):
            rows.append([])
            lowest = word
        elif word.height > 1.1 * lowest.height:
            lowest = word
        rows[-1].append(word)
    return [_cells(sorted(row, key=lambda word: word.left)) for row in reversed(rows)]


def _cells(words: Line) -> Line:
    cells = words[:1]
    for before, word in pairwise(words):
        cell, height = cells[-1], max(cells[-1].height, word.height, 0.1)
        gap = (word.left - before.right) / height
        is_raised = word.height < 0.85 * height and word.baseline < cell.baseline - 0.1 * height
        are_numbers = is_value(Cell(before.text, 0, 0)) and is_value(Cell(word.text, 0, 0))
        is_one = _JOINS_ON.match(word.text) or _GOES_ON.search(before.text)
        # In a typewriter's font a space is as wide as any letter.
        space = max(_SPACE, min(1.1 * (word.right - word.left) / len(word.text) / height, 0.8))
        if gap < space and is_raised and word.text.lstrip("-−–").isdigit():
            is_power = cell.text.endswith("10") or cell.text[-1].isalpha()
            mark = f"^{word.text}" if is_power else f" [{word.text}]"
            cells[-1] = cell.joined(word._replace(text=mark), "")
        elif gap < 0.1 or (gap < space and (is_one or not are_numbers)):
            cells[-1] = cell.joined(word, " " * (gap >= 0.1 or is_raised))
        else:
            cells.append(word)
    return cells


def _columns(rows: Sequence[Line]) -> list[tuple[float, float]]:
    """The stretches that numbers cover. The leftmost words are labels, whatever they say."""
    margin = min((row[0].left + 2 * row[0].height for row in rows), default=0)
    values = [
        cell
        for row in rows
        for cell in row
        if cell.left > margin and is_value(Cell(cell.text, 0, 0))
        if cell is not row[0] or not _LETTERS.search(cell.text)
    ]
    columns: list[tuple[float, float]] = []
    # The narrow first, so that one wide cell cannot fuse two columns.
    for cell in sorted(values, key=lambda cell: ("." not in cell.text, cell.right - cell.left)):
        if len(columns) > MOST_COLUMNS:
            return []
        touched = _touched(cell, columns)
        if not touched:
            columns.insert(bisect_right(columns, (cell.left, 0)), (cell.left, cell.right))
        elif len(touched) == 1:
            left, right = columns[touched[0]]
            columns[touched[0]] = min(left, cell.left), max(right, cell.right)
    return _without_strays(columns, rows) if len(values) > 1 else []


def _without_strays(
    columns: list[tuple[float, float]], rows: Sequence[Line]
) -> list[tuple[float, float]]:
    """Close neighbours that never share a line are one column, unevenly aligned."""
    lines: list[set[int]] = [set() for _ in columns]
    for number, row in enumerate(rows):
        for cell in row:
            if len(touched := _touched(cell, columns)) == 1:
                lines[touched[0]].add(number)
    merged = columns[:1]
    for at, (left, right) in enumerate(columns[1:], start=1):
        if left - merged[-1][1] < rows[0][0].height and not lines[at] & lines[at - 1]:
            merged[-1] = merged[-1][0], right
        else:
            merged.append((left, right))
    return merged


def _touched(cell: Word, columns: Sequence[tuple[float, float]]) -> list[int]:
    return [
        at for at, (left, right) in enumerate(columns) if left < cell.right and cell.left < right
    ]


def _grid(rows: Sequence[Line], columns: Sequence[tuple[float, float]]) -> list[list[Cell]]:
    grid = []
    centres = [(left + right) / 2 for left, right in columns]
    for row in rows:
        line = [EMPTY] * (len(columns) + 1)
        labels = [
            w
            for w in row
            if w.left < columns[0][0] - 3 * w.height or w.right < columns[0][0] - w.height
            # A wide header is centred over its column.
            if abs((w.left + w.right) / 2 - centres[0]) > w.height
        ]
        others = row[len(labels) :]
        if labels:
            line[0] = Cell(" ".join(word.text for word in labels), labels[0].start, labels[-1].end)
        cells = [Cell(word.text, word.start, word.end) for word in others]
        middles = [(word.left + word.right) / 2 for word in others]
        for word, cell, middle in zip(others, cells, middles, strict=True):
            (near, _), (far, _) = ranked = sorted(
                (abs(c - middle), at) for at, c in enumerate([*centres, _PAGE])
            )[:2]
            # A lone header midway between two columns stands over both.
            is_over_both = len(cells) == 1 and far < 1.5 * near and not is_value(cell)
            for at in _touched(word, columns) or [at for _, at in ranked[: 1 + is_over_both]]:
                if line[at + 1] is EMPTY:
                    line[at + 1] = cell
        are_groups = not any(is_value(cell) or heading_of(cell.text).shape for cell in cells)
        if 1 < len(cells) < len(columns) and are_groups:
            _spread(line, cells, middles, centres)
        grid.append(line)
    return _unwrapped(grid)


def _unwrapped(grid: list[list[Cell]]) -> list[list[Cell]]:
    """A row goes on until the brackets and ranges that its cells opened are closed."""
    rows: list[list[Cell]] = []
    at = 0
    while at < len(grid):
        options = accumulate(grid[at : at + _LINES_OF_CELL], lambda a, b: list(map(joined, a, b)))
        whole = ((n, row) for n, row in enumerate(options) if not any(map(_is_open, row[1:])))
        more, row = next(whole, (0, grid[at]))
        rows.append(row)
        at += more + 1
    return rows


def _is_open(cell: Cell) -> bool:
    text = cell.text
    return sum(map(text.count, "([")) > sum(map(text.count, ")]")) or text.endswith(" to")


def _spread(
    line: list[Cell], cells: Sequence[Cell], middles: Sequence[float], centres: Sequence[float]
) -> None:
    """Headers that are centred over equal groups of columns stand for all of each group."""
    width = len(centres) // len(cells)
    for skipped in range(len(centres) - width * len(cells) + 1 if width > 1 else 0):
        groups = [centres[skipped + width * n :][:width] for n in range(len(cells))]
        pairs = zip(groups, middles, strict=True)
        if all(abs(2 * middle - g[0] - g[-1]) < 0.7 * (g[-1] - g[0]) for g, middle in pairs):
            first = skipped + 1
            line[first : first + width * len(cells)] = [c for c in cells for _ in range(width)]
            return
