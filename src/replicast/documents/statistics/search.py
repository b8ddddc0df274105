"""Try large patterns only where small ones point.

`re` skips to a fixed first character some twenty times as fast as it tries a pattern everywhere.
So each anchor opens with one, and the grammar proper sees a small share of the text.
"""

import re
from collections.abc import Iterator
from functools import cache

_LONGEST_MATCH = 80

compiled = cache(re.compile)
"""Compiles on first use: one sentence needs few of the patterns, and a command must start fast."""


def places(text: str, *anchors: re.Pattern[str]) -> list[int]:
    return sorted([match.start() for anchor in anchors for match in anchor.finditer(text)])


def matches_at(pattern: str, text: str, starts: list[int]) -> Iterator[re.Match[str]]:
    """Matches that begin at one of `starts` and do not overlap."""
    done = 0
    for start in starts:
        if start >= done and (match := compiled(pattern).match(text, start)):
            done = match.end()
            yield match


def matches_before(
    pattern: str, text: str, anchors: list[int], reach: int
) -> Iterator[re.Match[str]]:
    """Matches that begin within `reach` before one of `anchors` and do not overlap."""
    done = 0
    for anchor in anchors:
        while anchor >= done:
            start = max(done, anchor - reach)
            match = compiled(pattern).search(text, start, anchor + _LONGEST_MATCH)
            if not match or match.start() > anchor:
                break
            done = match.end()
            yield match
