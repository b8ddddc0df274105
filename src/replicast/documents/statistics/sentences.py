"""Where the sentence around a place begins and ends."""

import re

LONGEST_REACH = 600
"""A sentence is cut this many characters from its finding, so that time stays linear."""

# Abstracts lose the space between their sections, so none is required after the stop.
_FULL_STOP = (
    r"""\.(?=[)"”]?\s{0,9}+["“]?[A-Z](?![.=<>(]| [=<>]))"""
    r"(?<!vs\.)(?<!\bal\.)(?<!Fig\.)(?<!\.[A-Za-z]\.)(?<!\bSt\.)"
    r"""[)"”]?"""
)
_NEXT_STOP = re.compile(_FULL_STOP)
_LAST_STOP = re.compile(rf"(?s:.*){_FULL_STOP}")
_BLANK_LINES = ("\n\n", "\n\r\n")


def sentence_start(text: str, place: int, earliest: int = 0) -> int:
    start = max(place - LONGEST_REACH, earliest)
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
