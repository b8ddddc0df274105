"""Signs, spaces and numbers as typesetters and PDF converters leave them."""

import re
from functools import lru_cache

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
_REPLACEMENTS = [(odd, usual) for usual, odds in _LOOKALIKES.items() for odd in odds]
_SPLIT_NUMBER = re.compile(r"\.(?<=\d\.)\s(?=\d{1,4}(?:[%;,)\]-]| to | [(\[]9| [a-zA-Z]{1,2}\)))")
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


def plain(text: str) -> str:
    """`text` with one form of each sign, and every character in its place."""
    if not text.isascii():
        for odd, usual in _REPLACEMENTS:
            if odd in text:
                text = text.replace(odd, usual)
    return _close_up_numbers(text)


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
