"""Which rows of a sheet or a text file are its header, and which hold no data."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from replicast.tables.vocabulary import meaning

HEADER_ROWS = 100
_SUMMARY_ROW = re.compile(r"(grand )?totals?:?|sum|summe|gesamt|average|mean", re.IGNORECASE)
_PROSE = re.compile(r"[#*†]|[a-z]\. |(?!not significant$)[^\W\d]{3}", re.IGNORECASE)
_MARKDOWN = re.compile(r":?---+:?|:-+:?|-+:|```\w*")

Rows = list[Sequence[Any]]
Score = Callable[[Sequence[str]], int]
"""How many of the wanted columns a row of headers names."""


class Header(NamedTuple):
    names: list[str]
    first: int
    last: int
    """The index of its lower row, where it has two."""
    score: int


def find_header(rows: Rows, score: Score) -> Header:
    """The first row, or pair of rows, that names the most wanted columns; or else the widest."""
    cells = [[str(cell).strip() for cell in row] for row in rows[:HEADER_ROWS]] or [[]]
    # A label that happens to be a known header does not make a row of numbers the header.
    options = [
        Header(row, at, at, score(row) if 2 * sum(map(is_number, row)) < _width(row) else 0)
        for at, row in enumerate(cells)
    ]
    for at, (upper, lower) in enumerate(pairwise(cells)):
        if _width(lower) > 1 and _has_groups(upper, lower) and not any(map(is_number, lower)):
            names = _joined(upper, lower, score)
            found = score(names)
            if _repeats(lower) > 1 and not _repeats(names):
                # Groups that tell repeated names apart belong to the header, known or not.
                found = max(found, score(upper) + 1, score(lower) + 1)
            options.append(Header(names, at, at + 1, found))
    best = max(options, key=lambda header: (header.score, _names_a_level(header)))
    return best if best.score else max(options[: len(cells)], key=lambda h: _width(h.names))


def _names_a_level(header: Header) -> bool:
    """`90% CI` over `Lower` and `Upper` is part of the header, though it names no more columns."""
    return any(meaning(name).level > 0 for name in header.names)


def _width(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _repeats(row: Sequence[str]) -> int:
    return sum(count > 1 for name, count in Counter(row).items() if name)


def _has_groups(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """Whether a name stands over several columns: merged, typed once, or repeated."""
    spans = zip(pairwise([*upper, ""]), pairwise(lower), strict=False)
    return any(name and after in ("", name) and all(below) for (name, after), below in spans)


def _joined(upper: Sequence[str], lower: Sequence[str], score: Score) -> list[str]:
    """`Control` over `n` is `Control n`, unless only `n` means something, and is there once."""
    names, group, counts = [], "", Counter(lower)
    for index in range(max(len(upper), len(lower))):
        above, below = (row[index] if index < len(row) else "" for row in (upper, lower))
        group = above or group
        both = f"{group} {below}".strip() if below else above
        names.append(below if counts[below] == 1 and score([below]) > score([both]) else both)
    return names


def is_number(cell: str) -> bool:
    return cell.lstrip("-−<.,")[:1].isdigit() and cell[-1].isdigit()


def is_filled(cell: object) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def is_markdown(row: Sequence[Any]) -> bool:
    """The rule below a header, or the fence around a block."""
    return all(_MARKDOWN.fullmatch(cell) for cell in _texts(row))


def rows_without_data(rows: Rows, header: Header, body: list[int]) -> dict[str, set[int]]:
    """The rows of `body` to exclude, by reason."""
    printed = rows[header.first : header.last + 1]
    is_repeated = any(rows.count(row) > 1 for row in printed)
    repeats = {index for index in body if rows[index] in printed} if is_repeated else set()
    notes, totals = set(), set()
    is_wide = _width(header.names) > 1
    for index in reversed(body):
        first, *others = _texts(rows[index])
        is_set_apart = not any(map(is_filled, rows[index - 1]))
        is_prose = _PROSE.match(first) and not re.search(r"[=<>]\s*[-.\d]", first)
        if _SUMMARY_ROW.fullmatch(first):
            totals.add(index)
        elif not others and (is_wide or is_set_apart) and is_prose:
            notes.add(index)
        else:
            break
    return {
        "a repeat of the header": repeats,
        "a total": totals,
        "a note below the table": notes - repeats,
    }


def _texts(row: Sequence[Any]) -> list[str]:
    return [str(cell).strip() for cell in row if is_filled(cell)]
