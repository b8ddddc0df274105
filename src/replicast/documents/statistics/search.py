"""Find places in a text, and the sentences around them, in linear time.

`re` skips to a fixed first character some twenty times as fast as it tries a pattern everywhere.
So each anchor opens with one, and the grammar proper sees a small share of the text.
Anchors are sought in the text's `shape`, since `re` skips through bytes twice as fast again.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

_LONGEST_MATCH = 80

compiled = cache(re.compile)
"""Compiles on first use: one sentence needs few of the patterns, and a command must start fast."""

LONGEST_REACH = 600
"""A sentence is cut this many characters from its finding, so that time stays linear."""

# Abstracts lose the space between their sections, so none is required after the stop.
_FULL_STOP = (
    r"""\.(?=[)"”]?\s{0,9}+["“]?[A-Z](?![.=<>(]| [=<>])"""
    r"|(?<=[a-z]{4}\.)(?<!approx\.)(?<!uppl\.) ?[1-9](?:[\d,]{0,8}+ [a-z(]|[\d, ]{2,8}\d [A-Z]))"
    r"(?<!vs\.)(?<!\bal\.)(?<!Fig\.)(?<!\.[A-Za-z]\.)(?<!\bSt\.)"
    r"""[)"”]?"""
)
_NEXT_STOP = re.compile(_FULL_STOP)
_LAST_STOP = re.compile(rf"(?s:.*){_FULL_STOP}")
_BLANK_LINES = ("\n\n", "\n\r\n")


def has(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text) is not None


def shape_of(text: str) -> bytes:
    """A byte for each character: = for every relation, b for β and γ, and ? for the other rare."""
    for odd, usual in zip("<>≤≥¼βγ", "=====bb", strict=True):
        text = text.replace(odd, usual)
    return text.encode("ascii", "replace")


def places(shape: bytes, *anchors: re.Pattern[bytes]) -> list[int]:
    starts: list[int] = []
    for anchor in anchors:
        starts += map(re.Match.start, anchor.finditer(shape))
    starts.sort()
    return starts


def matches_at(pattern: str, text: str, starts: list[int]) -> list[re.Match[str]]:
    """Matches that begin at one of `starts` and do not overlap."""
    if not starts:
        return []
    match_at, matches, done = compiled(pattern).match, [], 0
    for start in starts:
        if start >= done and (match := match_at(text, start)):
            done = match.end()
            matches.append(match)
    return matches


def matches_before(
    pattern: str, text: str, anchors: list[int], reach: Callable[[str, int], int]
) -> Iterator[re.Match[str]]:
    """Matches that do not overlap, and begin between one of `anchors` and its `reach`."""
    done = 0
    for anchor in anchors:
        while anchor >= done:
            start = max(done, reach(text, anchor))
            match = compiled(pattern).search(text, start, anchor + _LONGEST_MATCH)
            if not match or match.start() > anchor:
                break
            done = match.end()
            yield match


def sentence_start(text: str, place: int, earliest: int = 0) -> int:
    start = place - LONGEST_REACH if place - LONGEST_REACH > earliest else earliest
    if stop := _LAST_STOP.match(text, start, place + 1):
        start = stop.end()
    if text.find("\n", start, place) >= 0:
        start = max(start, *(text.rfind(blank, start, place) for blank in _BLANK_LINES))
    return start


def sentence_end(text: str, place: int) -> int:
    stop = _NEXT_STOP.search(text, place, place + LONGEST_REACH)
    end = stop.end() if stop else place + LONGEST_REACH
    if text.find("\n", place, end) >= 0:
        for blank in _BLANK_LINES:
            if (found := text.find(blank, place, end)) >= 0:
                end = found
    return end
