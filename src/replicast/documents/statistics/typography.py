"""Signs, spaces and numbers as typesetters and PDF converters leave them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from replicast.documents.statistics.search import compiled

SPACE = r"[\x00- ]{0,5}+"
"""PDF text has control characters where a font had no code for a sign."""

NUMBER = r"(?:\d{1,12}(?:,\d{3}){0,4}\.\d{1,20}|\d{1,12}(?:,\d{1,6}){0,4}|\.\d{1,20})(?!\.?\d)"

_LOOKALIKES = {
    " ": "\xa0\u2002\u2003\u2005\u2006\u2007\u2008\u2009\u200a\u200b\u202b\u202c\u202f\u2060",
    "-": "‐‑‒–—−⁻－\xad",
    ".": "·∙⋅",
    "=": "＝≈",
    "<": "＜﹤‹≪˂",
    ">": "＞﹥›˃",
    "≤": "⩽≦",
    "≥": "⩾≧",
    "(": "（",
    ")": "）",
    ",": "，",
    "'": "’′",
    "p": "𝑝р",
    "P": "𝑃РΡ",
    "t": "𝑡",
    "F": "𝐹",
    "r": "𝑟",
    "z": "𝑧",
    "χ": "𝜒Χ",
    "β": "𝛽ß",
    **{str(digit): subscript for digit, subscript in enumerate("₀₁₂₃₄₅₆₇₈₉")},
}
_REPLACEMENTS = {odd: usual for usual, odds in _LOOKALIKES.items() for odd in odds}
_ASCII = bytes(range(128))
_SPLIT_NUMBER = re.compile(r"\.(?<=\d\.)\s(?=\d{1,4}(?:[%;,)\]-]| to | [(\[]9| [a-zA-Z]{1,2}\)))")
_HYPHENS = tuple("-" + _LOOKALIKES["-"])
_AT_LINE_END = rf"[ \t\r{re.escape(''.join(_HYPHENS))}]"
_PLAIN_BREAK = re.compile(rf"\n(?<!\n.)(?<!{_AT_LINE_END}.)(?!\s)", re.S)
_OTHER_BREAK = re.compile(rf"\n(?:(?<={_AT_LINE_END}.)|(?=\n?[ \t\r]))\s*+", re.S)
# Before these, a hyphen belongs to the text.
_REST_OF_WORD = (
    r"(?!tail|sided|squar|val|inferior|fold|rank|wi[sd]e|stat|score|test|ratio|year|month|week|day"
    r"|up\b|to\b|old|and |or )[a-z]"
)
_TEX_SIGNS = {"%": "%", "chi": "χ", "beta": "β", "rho": "ρ", "eta": "η"}
_TEX = (
    rf"\\(?:(?:text|math)(?:it|bf|rm)?|emph)\{{(\w{{1,4}})\}}|\\(?:{'|'.join(_TEX_SIGNS)}|[(),;])"
)
_TIE = r"~(?:(?=[=<>]|CI)|(?<=[=<>,%]~))"
_WHOLE_PART = r"[\s(\[=<,-](\d\d?)$"

SIGN = (
    rf"(?:[<>]{SPACE}(?:or|/){SPACE}=|={SPACE}(?:or|/)?{SPACE}[<>≤]|<bc>|[<>]{SPACE}=|<<|[=<>≤≥¼~]"
    r"|&[lg][te];|\\[lg]eq?\b)"
)
WORDS = (
    r"(?:(?:less|smaller|lower|greater|larger|higher|more)\sthan(?:\sor\sequal\sto)?"
    r"|below|under|above|equals?(?:\sto)?)"
)
# What some publishers' fonts turn the signs into.
_DAMAGED = {"b": "<", "!": "<", "\\": "<", "N": ">", "p": "=", "<bc>": "="}


class Unwrapped(NamedTuple):
    """A text with each paragraph on one line, and the way back to the places of the original."""

    text: str
    cuts: Sequence[int] = ()
    removed: Sequence[int] = (0,)

    def span(self, start: int, end: int) -> tuple[int, int]:
        before, within = bisect_right(self.cuts, start), bisect_left(self.cuts, end)
        return start + self.removed[before], end + self.removed[within]


def unwrapped(text: str) -> Unwrapped:
    """Join lines with one space, and words that a line's end has cut. Blank lines stay."""
    if "\n" not in text:
        return Unwrapped(text)
    text = _PLAIN_BREAK.sub(" ", text)
    pieces, cuts, removed, done = [], [], [0], 0
    for gap in _OTHER_BREAK.finditer(text):
        line = text[done : gap.start()].rstrip(" \t\r")
        joint = "\n\n" if gap[0].count("\n") > 1 else " "
        if joint == " " and line[-1:] in _HYPHENS and line[-2:-1].isalnum():
            is_cut = line[-3:-1].isalpha() and compiled(_REST_OF_WORD).match(text, gap.end())
            line, joint = line[:-1] if is_cut else line, ""
        pieces.append(line + joint)
        removed.append(removed[-1] + gap.end() - done - len(pieces[-1]))
        done = gap.end()
        cuts.append(done - removed[-1])
    return Unwrapped("".join([*pieces, text[done:]]), cuts, removed)


def plain(text: str) -> str:
    """`text` with one form of each sign, and every character in its place."""
    if not text.isascii():
        beyond_ascii = text.encode(errors="ignore").translate(None, _ASCII).decode()
        for odd in _REPLACEMENTS.keys() & set(beyond_ascii):
            text = text.replace(odd, _REPLACEMENTS[odd])
    if "\\" in text:
        text = compiled(_TEX).sub(_without_tex, text)
    if "~" in text:
        text = compiled(_TIE).sub(" ", text)
    return _close_up_numbers(text)


def _without_tex(command: re.Match[str]) -> str:
    return (command[1] or _TEX_SIGNS.get(command[0][1:].rstrip("{}"), "")).rjust(len(command[0]))


def _close_up_numbers(text: str) -> str:
    """`1. 49` becomes `01.49`, which has the same length and the value that was meant."""
    pieces, done = [], 0
    for gap in _SPLIT_NUMBER.finditer(text):
        if whole := compiled(_WHOLE_PART).search(text, max(gap.start() - 4, done), gap.start()):
            pieces += [text[done : whole.start(1)], "0", whole[1], "."]
            done = gap.end()
    return "".join([*pieces, text[done:]]) if pieces else text


@lru_cache(maxsize=4096)
def number(printed: str, decimal_comma: bool = False) -> tuple[float, int]:
    """The value of a `NUMBER` and its decimals. `decimal_comma` settles the likes of 1,234."""
    if "," in printed:
        is_decimal = has_decimal_comma(printed) or (decimal_comma and "." not in printed)
        whole, _, last = printed.rpartition(",")
        printed = whole.replace(",", "") + ("." if is_decimal else "") + last
    point = printed.find(".")
    return float(printed), len(printed) - point - 1 if point >= 0 else 0


def has_decimal_comma(printed: str) -> bool:
    """Whether the comma of a number cannot be separating thousands."""
    whole, comma, last = printed.rpartition(",")
    return bool(comma) and "." not in last and (len(last) != 3 or whole == "0")


@lru_cache(maxsize=256)
def relation_of(sign: str) -> str:
    """One of =, <, <=, > and >= for any way of writing it."""
    sign = sign.strip()
    if sign in _DAMAGED:
        return _DAMAGED[sign]
    # "p = <.001" fills in a form; it does not mean "at most".
    or_equal = any(mark in sign for mark in ("=", "≤", "≥", "equal", "e;", "\\")) and sign != "= <"
    if any(mark in sign for mark in ("<", "≤", "&l", "\\l", "less", "small", "low", "under")):
        return "<=" if or_equal else "<"
    if any(mark in sign for mark in (">", "≥", "&g", "\\g", "than", "above")):
        return ">=" if or_equal else ">"
    return "="
