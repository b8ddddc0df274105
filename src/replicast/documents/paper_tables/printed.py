"""The numbers that one cell prints."""

import re
from functools import lru_cache
from typing import NamedTuple

from replicast.documents.statistics import scan
from replicast.documents.statistics.records import PValue
from replicast.documents.statistics.typography import plain

LONGEST_CELL = 80
"""A longer cell is prose."""
_NOT_SIGNIFICANT = re.compile(r"\W*(?:p\W{0,3})?(?:n\.? ?s|no[nt][ -]?sig\w*)\b\W*[a-z]?\W*", re.I)
# What stands among the numbers and is none: a level, and the marks of footnotes.
_ASIDES = re.compile(
    r"9\d(?:\.\d)? ?% ?C\.?r?I\.?| \[\d\d?(?:,\d\d?)*\]$|(?<!10)(?<![eE])\^-?\w|\bref\w*|\bto\b",
    re.IGNORECASE,
)
_WORDS = re.compile(
    r"[^\W\d_]{4}|[^\W\d_]{2}[^\d=:]* ?[^\W\d_]{2}|\b[nN] ?=|^[^\W\d_]{2}|[a-df-zA-DF-Zχ]\d"
)
_NUMBER = (
    r"(?P<relation>[<>≤≥]=?|=)? ?(?P<minus>- ?)?(?P<digits>{})"
    r"(?: ?(?:[eE]\^?|[x×*.] ?10 ?\^?(?=-)|[x×] ?10 ?\^) ?(?P<power>[-+]? ?\d{{1,3}}))?"
).format
_WITH_THOUSANDS = re.compile(_NUMBER(r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d*\.\d+|\d+"))
_WITHOUT_THOUSANDS = re.compile(_NUMBER(r"\d*\.\d+|\d+"))
_OF_NUMBERS = "0123456789 .,;()%±*<>-"
_BARE_POWER = re.compile(r"(?<![\d.x×*])(?<![x×*.] )10 ?\^(?=-)")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)|(?<![^\s<>=(]),(?=\d)")


class Number(NamedTuple):
    value: float
    decimals: int
    relation: str
    printed: str
    """Without its relation and its sign."""
    bracket: str
    """The bracket that it stands in, if any."""


@lru_cache(maxsize=8192)
def numbers_in(text: str, decimal_comma: bool = False, has_df: bool = False) -> tuple[Number, ...]:
    """Nothing if the cell holds words. The comma of `F (2,434)` separates no thousands."""
    if len(text) > LONGEST_CELL:
        return ()
    text = plain(text)
    if text.strip(_OF_NUMBERS):
        text = _ASIDES.sub(";", _BARE_POWER.sub("1e", text)).replace("+/-", "±")
        if _WORDS.search(text):
            return ()
    if decimal_comma:
        text = _DECIMAL_COMMA.sub(".", text)
    numbers: list[Number] = []
    end, bracket = 0, ""
    for found in (_WITHOUT_THOUSANDS if has_df else _WITH_THOUSANDS).finditer(text):
        relation, minus, digits, power = found.groups()
        gap = text[end : found.start("minus" if minus else "digits")]
        for mark in gap:
            if mark in "[]()":
                bracket = mark if mark in "[(" else ""
        # A dash between two numbers joins a range, unless it keeps to the second: `1.2 -0.3`.
        if numbers and minus and not gap.strip(" %") and (minus != "-" or " " not in gap):
            minus = None
        printed = digits.replace(",", "") + (f"e{power.replace(' ', '')}" if power else "")
        decimals = len(digits.partition(".")[2]) - int((power or "0").replace(" ", ""))
        value = -float(printed) if minus else float(printed)
        numbers.append(Number(value, decimals, relation or "=", printed, bracket))
        end = found.end()
    return tuple(numbers)


def is_not_significant(text: str) -> bool:
    return len(text) < LONGEST_CELL and bool(_NOT_SIGNIFICANT.fullmatch(text))


@lru_cache(maxsize=8192)
def p_of(number: Number) -> PValue | None:
    """The grammar's reading, so that a cell and a sentence mean the same by `0.000`."""
    if not 0 <= number.value <= 1:
        return None
    found = scan(f"(p {number.relation} {number.printed})", only_tests=True).found
    return found[0].p if found else None
