"""The numbers in passages that could count a sample or one of its groups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from replicast.documents.statistics.counts import (
    FEWEST,
    PER_GROUP,
    WORTH,
    groups_near,
    value_of,
)
from replicast.documents.statistics.sample_sizes.cues import BORDER, are, cues_of
from replicast.documents.statistics.sample_sizes.words import Words, last_letters, words_of
from replicast.documents.statistics.search import compiled
from replicast.numerics.arrays import Ints

_MOST = 10**10

_WORD = f"(?:{'|'.join([*reversed(WORTH), 'hundred', 'thousand', 'million'])})"
_NOT_AFTER_DF = "".join(
    rf"(?<!\b(?i:{name}){sign}{first_df})"
    for name in ("df", r"d\.f\.")
    for sign in ("=", " = ", " ")
    for first_df in ("", r"\d, ")
)
# Names, prices, bounds, dates, decimals, ranges, df and footnotes count nobody.
_COUNT = (
    r"(?<![\w$£€±<>≤≥])(?<![^-]-)(?<!\d:)(?<![ =<(\[-]\.)(?<![tFr2]\()"
    rf"(?<![tF]\( )(?<!\b[tFr][\[{{])(?<!× )(?<!\bp\. ){_NOT_AFTER_DF}"
    r"(?!(?<!=)(?<!= )(?:19\d|20[0-3])\d(?:[),;.]| (?:\(|and|to|through)))"
    r"(?>(?<=[nN] = )[1-9]\d?, \d{3}(?=\))"
    r"|[1-9](?:\d{0,2}(?:(?:,\d{3}){1,2}|(?: \d{3}){1,2})(?!\d)|\d{0,7})"
    r"(?:(?:\.\d\d?)? million)?"
    rf"|(?i:{_WORD}(?:(?:[ -]|(?<=ty)|(?<=[en]d),? (?:and )?){_WORD}){{0,6}}))"
    r"(?![\w°]|[.,:]\d|-\w| ?[%±+]| to \d|[)\]}] ?(?:=|< ?1\b)| per ?cent| person-"
    r"| (?i:d\.?f\b(?!\.? ?=)|degrees of freedom)"
    r"| (?:We|Our|The|This|These|In|For|It) )"
)
_REACH = np.arange(8)


class Candidates(NamedTuple):
    """In order, with their places in `text`."""

    text: str
    words: Words
    cues: Ints
    offsets: Ints
    """Where each passage starts, and where one more would."""
    passage: Ints
    starts: Ints
    ends: Ints
    first_words: Ints
    next_words: Ints
    values: Ints
    groups: Ints
    """How many times a value counts: 2 for `40 per group`."""
    nouns: Ints
    """The word that tells what is counted, or else the number's own last word."""


def candidates_of(passages: Sequence[str]) -> Candidates:
    text = BORDER.join(["", *passages, ""])
    words = words_of(text)
    cues = cues_of(words.keys)
    match_at, done = compiled(_COUNT).match, 0
    counts: list[tuple[int, int, int]] = []
    for start in words.starts[_may_count(words, cues)].tolist():
        if start >= done and (count := match_at(text, start)):
            done, value = count.end(), value_of(count[0])
            if FEWEST <= value <= _MOST:
                counts.append((start, done, value))
    starts, ends, values = np.array(counts, dtype=np.intp).reshape(-1, 3).T
    offsets = np.cumsum([1, *(len(passage) + 1 for passage in passages)])
    passage = np.searchsorted(offsets, starts, "right") - 1
    first_words, next_words = np.searchsorted(words.starts, (starts, ends))
    following = cues.take(next_words[:, None] + _REACH, mode="clip")
    groups = np.ones_like(starts)
    for at in np.flatnonzero(are("each", following).any(axis=1)).tolist():
        if compiled(PER_GROUP).match(text, ends[at]):
            groups[at] = groups_near(passages[passage[at]], ends[at] - offsets[passage[at]])
    nouns = _nouns(words, next_words, following)
    places = starts, ends, first_words, next_words
    return Candidates(text, words, cues, offsets, passage, *places, values, groups, nouns)


def keyed_by_passage(passage: Ints, counts: Ints) -> Ints:
    """Equal only for the same count in the same passage."""
    return passage * 100 * _MOST + counts


def _may_count(words: Words, cues: Ints) -> Ints:
    """Whole numbers, number words and millions, unless a neighbour says that they count things."""
    at = np.flatnonzero((cues == ord("0")) | are("number", cues))
    has_point = (words.keys[at].view(np.uint8).reshape(-1, 8) == ord(".")).any(axis=1)
    is_enough = ~(has_point | are("small number", cues[at])) | are("multiple", cues[at + 1])
    is_other = are("before another thing", cues[at - 1]) | are("another thing", cues[at + 1])
    kept: Ints = at[is_enough & ~is_other]
    return kept


def _nouns(words: Words, next_words: Ints, following: Ints) -> Ints:
    """The first plural of each phrase, as in `80 healthy young adults`."""
    letters = last_letters(words.keys.take(next_words[:, None] + _REACH, mode="clip"))
    ends_phrase = are("end of phrase", following)
    is_plural = ((letters == ord("s")) | are("plural", following)) & ~ends_phrase
    last = (ends_phrase | is_plural).argmax(axis=1)
    return np.where(is_plural[np.arange(len(last)), last], next_words + last, next_words - 1)
