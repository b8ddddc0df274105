"""Measuring, shortening and wrapping text without asking matplotlib to lay it out."""

import re
import unicodedata
from functools import cache

from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import LoadFlags

from replicast.render.figures.style import FONT

_WIDEST_GLYPH = 1.2
_LONGEST_LABEL = 200
# No line breaks within `p = .03` or `5% to 9%`.
_BOUND = re.compile(r" ([=<>≤≥]|(?<=[\d%] )to(?= [-+−>]?\d)) ")


def printable(words: str) -> str:
    """On one line, without the control characters that XML forbids and fonts lack."""
    kept = (" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in words)
    return " ".join(filter(None, "".join(kept).split(" ")))


def width_of(words: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(character, bold) for character in words)


def shorten(words: str, room: float, size: float, bold: bool = False) -> str:
    """Cut out the middle, since labels that start alike tend to differ at the end."""
    words = printable(words)
    if width_of(words, size, bold) <= room:
        return words
    for kept in range(min(len(words), _LONGEST_LABEL), 2, -1):
        short = f"{words[: kept - kept // 3].rstrip()}…{words[-(kept // 3) :].lstrip()}"
        if width_of(short, size, bold) <= room:
            return short
    return "…"


def brief(label: str) -> str:
    """A user's label, short enough to stand in a sentence."""
    return shorten(label, 22, 1)


def wrap(words: str, room: float, size: float, bold: bool = False) -> list[str]:
    lines: list[str] = []
    for word in filter(None, _bind(printable(words)).split(" ")):
        if lines and width_of(f"{lines[-1]} {word}", size, bold) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(shorten(word, room, size, bold))
    return [line.replace("\N{NO-BREAK SPACE}", " ") for line in lines]


def balanced_room(words: str, room: float, size: float, bold: bool = False) -> float:
    """Narrow `room` until the last line is no stray word, without adding a line."""
    lines = wrap(words, room, size, bold)
    while len(lines) > 1 and width_of(lines[-1], size, bold) < min(room / 2, 14 * size):
        narrower = wrap(words, room - 15, size, bold)
        if len(narrower) > len(lines) or " ".join(narrower) != " ".join(lines):
            break
        room, lines = room - 15, narrower
    return room


def _bind(words: str) -> str:
    return _BOUND.sub("\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", words)


@cache
def _advance(character: str, bold: bool) -> float:
    """In ems."""
    font = get_font(findfont(FontProperties(family=FONT, weight="bold" if bold else "normal")))
    if not font.get_char_index(ord(character)):
        return _WIDEST_GLYPH
    font.set_size(100, 72)
    return font.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100
