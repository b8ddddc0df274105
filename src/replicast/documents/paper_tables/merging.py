"""A document's running text and its tables, as one list in which each result stands once."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import isnan

from replicast.documents.document import Cell, Document
from replicast.documents.paper_tables.printed import LONGEST_CELL
from replicast.documents.paper_tables.reader import Place, scan_table
from replicast.documents.sections import ABSTRACT
from replicast.documents.statistics import Found, Unread, scan

_WORD = re.compile(r"[^\W\d_]{3,}")
_TRIAL = re.compile(
    r"andom(?:ly\s+(?:assign|alloc|divid)|i[sz]ation(?! inf)|i[sz]ed\s+(?:to|in|\d))"
)
_NO_WORDS = re.compile(r"(?:[\d\s.,;·%/()\[\]±−–-]|to)+")
_COMMON = {"the", "and", "for", "with", "value", "mean", "total", "score", "group", "model", "test"}
_MOST_COMPARED, _REPEAT = 50, 2


def scan_with_tables(document: Document) -> tuple[list[Found], list[Place], list[Unread]]:
    """A result of the text has a place too where a table repeats it."""
    is_trial = cache(lambda: bool(_TRIAL.search(document.text)))
    scans = [scan_table(table, is_trial) for table in document.tables]
    # Marked cells are never prose. Those of a PDF are only guessed, unless they gave a result.
    guessed = bool(document.pages)
    statements = [pair for s in scans for pair in s.statements if pair[1].table or not guessed]
    statements.sort(key=lambda pair: pair[0].start)
    left = {cell.start for cell, _ in statements}
    cells = [cell for s in scans for cell in s.used]
    for table in document.tables:
        for row in table.rows:
            cells += _bare_numbers(row) * bool(table.label) if guessed else row
    prose, unread = scan(
        _without(
            document.text, [c for c in cells if c.start not in left and len(c.text) < LONGEST_CELL]
        )
    )
    in_tables = [pair for s in scans for pair in s.found]
    in_text = []
    starts = [cell.start for cell, _ in statements]
    for found in prose:
        cell, place = statements[bisect_right(starts, found.start) - 1] if starts else (None, None)
        if cell and place and cell.start <= found.start < found.end <= cell.end:
            sentence = ": ".join(filter(None, (place.table, place.row_label, cell.text[:300])))
            in_tables.append((found._replace(sentence=sentence), place))
        else:
            in_text.append(found)
    merged = sorted(
        _once(in_text, _with_p_beside(in_tables), _end_of_abstract(document)),
        key=lambda pair: pair[0].start,
    )
    unread += [item for s in scans for item in s.unread]
    return [found for found, _ in merged], [place for _, place in merged], sorted(unread)


def _bare_numbers(row: Sequence[Cell]) -> list[Cell]:
    """Several in a row are a table's, though none be a result."""
    cells = [cell for cell in row if _NO_WORDS.fullmatch(cell.text)]
    return cells if len(cells) > 2 else []


def _with_p_beside(in_tables: list[tuple[Found, Place]]) -> list[tuple[Found, Place]]:
    """A cell `t(28) = 2.20` and the next one, under the header P, are one finding."""
    joined: list[tuple[Found, Place]] = []
    for found, place in sorted(in_tables, key=lambda pair: pair[0].start):
        last, where = joined[-1] if joined else (found, place)
        is_bare = not (found.statistic or found.estimate or found.labels)
        is_next = 0 < found.start - last.end < 6 and where[:2] == place[:2]
        if is_bare and is_next and last.statistic and not last.p:
            joined[-1] = last._replace(p=found.p, text=f"{last.text}, {found.text}"), where
        else:
            joined.append((found, place))
    return joined


def _end_of_abstract(document: Document) -> int:
    following = pairwise(document.sections or ())
    return max((end for (_, name), (end, _) in following if name.startswith(ABSTRACT)), default=0)


def _without(text: str, cells: Sequence[Cell]) -> str:
    """Line breaks in place of the cells, so that all else stays where it was."""
    pieces, done = [], 0
    for start, end in sorted({(cell.start, cell.end) for cell in cells if cell.text}):
        if start >= done:
            # One long break costs the grammar less than many.
            kept = between if (between := text[done:start]).strip(" |") else ""
            pieces += [kept, "\n" * (end - done - len(kept))]
            done = end
    return "".join([*pieces, text[done:]])


def _once(
    in_text: Sequence[Found], in_tables: Sequence[tuple[Found, Place]], body: int
) -> Iterator[tuple[Found, Place]]:
    by_number: dict[tuple[str, float], list[int]] = {}
    for index, (found, _) in enumerate(in_tables):
        for key in _numbers(found).items():
            by_number.setdefault(key, []).append(index)
    pairs = []
    in_body = {key for found in in_text if found.start >= body for key in _numbers(found).items()}
    for at, found in enumerate(in_text):
        # What the abstract repeats from the results is no second cell of the table.
        if found.start < body and in_body.issuperset(_numbers(found).items()):
            continue
        alike = {
            i for key in _numbers(found).items() for i in by_number.get(key, [])[:_MOST_COMPARED]
        }
        pairs += [(_likeness(found, *in_tables[index]), at, -index) for index in alike]
    merged: dict[int, tuple[Found, Place]] = {}
    repeated = set()
    for likeness, at, index in sorted(pairs, reverse=True):
        if likeness >= _REPEAT and at not in merged and -index not in repeated:
            found, (cell, place) = in_text[at], in_tables[-index]
            if likeness > _REPEAT + 1 and not (found.statistic or found.estimate):
                found = found._replace(statistic=cell.statistic, estimate=cell.estimate)
            elif found.estimate and cell.estimate and not isnan(cell.estimate.low):
                # A header tells the scale more surely than a sentence does.
                found = found._replace(
                    estimate=cell.estimate if cell.estimate.scale else found.estimate
                )
            merged[at] = found, place._replace(is_in_text=True)
            repeated.add(-index)
    plain = Place(is_in_text=True)
    yield from (merged.get(at, (found, plain)) for at, found in enumerate(in_text))
    yield from (pair for index, pair in enumerate(in_tables) if index not in repeated)


def _numbers(found: Found) -> dict[str, float]:
    numbers = {}
    if found.p:
        numbers["p"] = found.p.p
    if found.statistic:
        numbers["statistic"] = abs(found.statistic.value)
    if found.estimate:
        numbers |= {"estimate": abs(found.estimate.value), "low": found.estimate.low}
    return {name: value for name, value in numbers.items() if not isnan(value)}


def _likeness(sentence: Found, cell: Found, place: Place) -> float:
    """Two points make a repeat: a number that few results share, or a common one and its name."""
    ours, theirs = _numbers(sentence), _numbers(cell)
    same = {name for name in ours.keys() & theirs.keys() if ours[name] == theirs[name]}
    differing = (ours.keys() & theirs.keys()) - same
    if differing - {"p"} or (differing and len(same) < 2):
        return 0
    points = 2.0 * len(same - {"p"}) - (same == {"estimate"})
    if "p" in same and sentence.p and cell.p and sentence.p.relation == cell.p.relation:
        digits = f"{cell.p.p:.{min(int(cell.p.decimals), 20)}f}".lstrip("0.")
        is_telling = cell.p.relation == "=" and (len(digits) > 1 or cell.p.decimals > 2)
        # Beside a test that the table lacks, an equal p may well be chance.
        points += 1 + (is_telling and cell.p.p != 0.001) - (len(same) < min(len(ours), 2))
    words = set(_WORD.findall(place.row_label.lower())) - _COMMON
    shared = words & set(_WORD.findall(sentence.sentence.lower()))
    return points + (1 + len(shared) / len(words) if 2 * len(shared) >= len(words) > 0 else 0)
