"""A grid as blocks of header and body, and its columns and rows as series of like cells."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, takewhile

from replicast.documents.document import Cell, PaperTable
from replicast.documents.paper_tables.headings import heading_of
from replicast.documents.paper_tables.printed import is_not_significant, numbers_in

_DEEPEST = 8
EMPTY = Cell("", -1, -1)
_MODEL_NUMBER = re.compile(r"[(\[](?:\d\d?[a-z]?|[IVX]{1,4})[)\]]")
_MODEL = re.compile(r"Model |(?:OLS|2SLS|IV|GMM|FE|Probit|Logit|Tobit)\b")
_RESULT = re.compile(r"= ?[-−]?\d*\.\d|\d\.\d+\W{1,3}9\d ?%|[<>] ?0?\.001|value of 0?\.")
_BRACKETED = re.compile(r"[(\[][^()\[\]]*\d[^()\[\]]*[)\]][\s*∗+†a-c]*")
_OF_A_TEST = re.compile(r"(?i)\btest\b|equal|=")
_LABEL = re.compile(r"(?:\d+[- ])?\D*[^\W\d]{2}|[pPrtFzβB]$|[pP] ?[a-h*†]+$|\d\d ?% ?C")
_NEEDS_ITS_SECTION = re.compile(r"[^A-Za-z]|(?:yes|no|none|other)\b", re.IGNORECASE)


@dataclass
class Series:
    """A column under its headers, or a row after its labels."""

    path: list[str]
    """From the outermost header to the nearest."""
    cells: list[Cell]
    name: str
    shared: tuple[str, ...] = ()
    """The headers that it shares with others, such as `Model 2`."""
    continues: bool = False
    """Whether it has no header but that of the series before it."""


@dataclass
class Block:
    header: list[list[Cell]] = field(default_factory=list)
    body: list[list[Cell]] = field(default_factory=list)
    has_values: bool = False
    is_stacked: bool = False
    """Whether numbers in brackets stood on a line below their estimates."""

    @property
    def numbers_models(self) -> bool:
        cells = (cell.text for row in self.header for cell in row)
        return any(_MODEL_NUMBER.fullmatch(text) or _MODEL.match(text) for text in cells)

    @cached_property
    def columns(self) -> list[Series]:
        above = [[row[at] for row in self.header[-_DEEPEST:]] for at in range(len(self.body[0]))]
        paths = [
            list(dict.fromkeys(c.text for c in cells if c.text.strip("-–—"))) for cells in above
        ]
        repeats = Counter(text for path in paths for text in path)
        columns = [
            Series(
                path,
                # A cell that spans columns belongs to the first of them.
                [EMPTY if at and row[at] is row[at - 1] else row[at] for row in self.body],
                " ".join(path),
                tuple(text for text in path if repeats[text] > 1 and not heading_of(text).shape),
                bool(at) and (not path or above[at] == above[at - 1]),
            )
            for at, path in enumerate(paths)
        ]
        names = Counter(column.name for column in columns)
        for left, right in pairwise(columns[1:]):
            # Of several columns called P, each goes by what it follows.
            if left.path and names[right.name] > 1 and heading_of(right.name).shape == ("p",):
                right.name = f"{left.path[0]}: {right.name}"
            filled = [cell.text for cell in right.cells if cell.text]
            if right.continues and filled and all(map(_BRACKETED.fullmatch, filled)):
                left.cells = list(map(joined, left.cells, right.cells))
                right.cells = [EMPTY] * len(right.cells)
        return columns

    @cached_property
    def rows(self) -> list[Series]:
        labels = [_labels(row) for row in self.body]
        repeats = Counter(map(tuple, labels))
        series, section, previous = [], "", ""
        for row, label in zip(self.body, labels, strict=True):
            name = ", ".join(label) or previous
            if label and not any(map(is_value, row[1:])):
                section = name[:100]
            elif section and (repeats[tuple(label)] > 1 or _NEEDS_ITS_SECTION.match(name)):
                name = f"{section}: {name}" if label else name
            cells = [EMPTY, *(EMPTY if b is a else b for a, b in pairwise(row))]
            path = [section, *label] if section and [section] != label else label
            series.append(Series(path, cells, name, (section,) * bool(section)))
            previous = name
        return series


def is_value(cell: Cell) -> bool:
    return bool(cell.text and (numbers_in(cell.text) or is_not_significant(cell.text)))


def _labels(row: Sequence[Cell]) -> list[str]:
    first, *others = row
    words = takewhile(lambda cell: cell is first or not is_value(cell), others[:2])
    texts = first.text, *(cell.text for cell in words if _LABEL.match(cell.text))
    return list(dict.fromkeys(filter(None, texts)))


def blocks_of(table: PaperTable) -> Iterator[Block]:
    """A header that comes again lower down starts a new block."""
    width = max(map(len, table.rows), default=0)
    block = Block()
    for number, cells in enumerate(table.rows):
        row = [*cells, *[EMPTY] * (width - len(cells))]
        data = [cell for cell in row[1:] if cell.text and cell is not row[0]]
        if not (data or row[0].text):
            continue
        if data and (number < table.header_rows or _is_header(data, block)):
            if block.has_values:
                yield block
                # A column that the new header leaves blank keeps the old one.
                kept = (zip(old, row, strict=True) for old in block.header[-_DEEPEST:])
                block = Block(
                    [[EMPTY if new.text else old for old, new in pairs] for pairs in kept]
                )
            block.header.append(row)
        elif data and block.body and all(_BRACKETED.fullmatch(cell.text) for cell in data):
            _stack(block, row)
        else:
            block.body.append(row)
            block.has_values = block.has_values or any(map(is_value, data))
    if block.body:
        yield block


def _is_header(data: Sequence[Cell], block: Block) -> bool:
    if [cell.text for cell in data[:2]] == ["(1)", "(2)"]:
        return True
    if any(_RESULT.search(cell.text) for cell in data):
        return False
    values = [c.text for c in data if is_value(c) and not _MODEL_NUMBER.fullmatch(c.text)]
    if not values and not block.has_values:
        return True
    if 2 * len(values) > len(data) or any(re.search(r"[.·]\d|0,\d", text) for text in values):
        return False
    shapes = (heading_of(cell.text).shape for cell in data if len(cell.text) < 40)
    return any("p" in shape or "limit" in shape or "se" in shape for shape in shapes)


def _stack(block: Block, lower: list[Cell]) -> None:
    """Put standard errors or intervals in the cells of the estimates above them."""
    body = block.body
    # A label may be centred between the two lines.
    if len(body) > 1 and not body[-2][0].text and not any(cell.text for cell in body[-1][1:]):
        label = body.pop()[0]
        body[-1] = [label, *body[-1][1:]]
    upper = body[-1]
    pairs = list(zip(upper, lower, strict=True))
    is_own_test = upper[0] is not lower[0] and _OF_A_TEST.search(lower[0].text)
    if is_own_test or not any(b.text and is_value(a) for a, b in pairs[1:]):
        body.append(lower)
        block.has_values = True
        return
    body[-1] = [joined(above, below) for above, below in pairs]
    block.is_stacked = True


def joined(first: Cell, second: Cell) -> Cell:
    if second is first or not second.text or not first.text:
        return first if first.text else second
    text = f"{first.text} {second.text}"
    return first._replace(text=text, others=(*first.others, second, *second.others))
