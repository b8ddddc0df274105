"""Cells as people type them: `0,012`, `1 204`, `−.3`, `<.001`, `n.s.`"""

import math
import re
import unicodedata
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from replicast.numerics.arrays import Bools, Column, group

_ERRORS = {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "#nv", "#wert!"}
_NOT_ESTIMABLE = re.compile(
    r"not? ?(estimable|estimated|calculable|calculated|applicable|reported|available|stated)|"
    r"n\.?[ecdra]\.?|(?:[01](?:[.,]0+)? ?)?[(\[]?(excluded|omitted|empty|base|aliased|dropped|"
    r"ref\.?|referen(ce|t))[)\]]?|missing"
)
_MISSING = {"", "n/a", "<na>", "nan", "null", "none", ".", "-", "--", "?", *_ERRORS}
_TRUE = {"1", "1.0", "1,0", "true", "t", "yes", "y", "wahr", "vrai"}
_FALSE = {"0", "0.0", "0,0", "false", "f", "no", "n", "falsch", "faux"}
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_TYPOGRAPHY = {**_FULL_WIDTH, **str.maketrans("−–—‐·", "----.", "\u200b\ufeff")}
_RAISED = re.compile(r"(?<=10)⁻[⁰¹²³⁴-⁹]+$")
_RAISED_DIGITS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_PLAIN = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d+)?")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([.,\s'’])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d*)?")
_TIMES_TEN = re.compile(r"\s*[x×*]\s*10\s*(?:\^|\*\*)?\s*\(?(-\d+)\)?$")
_RELATION = re.compile(r"(?:p\s*)?(<=|>=|=<|[<>=≤≥])?\s*(.*?)[\s*†]*", re.DOTALL)
_RELATIONS = {"": "=", "≤": "<=", "=<": "<=", "≥": ">="}
_LOOKS_NUMERIC = re.compile(r"[-+]?\s*[.,]?\d[\d.,'’\s]*(?:e[-+]?\d+)?[%*†]*")
_OPENS_WITH_NUMBER = re.compile(
    r"\W{0,4}(\w{1,3}\s*[=<>≤≥]\W{0,4}|usd ?|eur ?|gbp ?)?\d|n\.?s\b|not sig|-?inf"
)
_CURRENCY = re.compile(r"\s?(?:(?:us|[acr])?\$|[€£¥₹₩]|\b(?:usd|eur|gbp|chf|cad|aud|jpy|kr)\b)\s?")
_INVISIBLE = str.maketrans("", "", "\u200b\ufeff\u00ad")
_CELLS_FOR_TYPE = 200

# Compiled on first use, since most tables need none of them.
_NUMBER = (
    r"([-+]? ?(?:(?:\d{1,3}(?:,\d{3})+\.\d++|\d++(?:[.,]\d++)?|[.,]\d++)(?:e[-+]?\d++)? ?%?|inf))"
)
_NAMED = r"(?:(?:\d\d(?:\.\d)? ?% ?)?cr?i\b[ :,=]*)?"
_RANGE = rf"{_NAMED}[(\[]? ?{_NUMBER} ?(?:to|;|,|-|~|/|…|\.\.| ) ?{_NUMBER} ?[)\]]?"
_STARS = r"[*†‡ ]*"
LIMITS = rf"[(\[]?{_RANGE}{_STARS}"
WITH_LIMITS = rf"(?:[a-z]+ ?=? ?)?{_NUMBER}{_STARS}(?:[(\[] ?|[,;] ?(?=\d\d ?%)){_RANGE}{_STARS}"
WITH_SE = rf"{_NUMBER}{_STARS}(?:[(\[]|±|\+/-) ?{_NUMBER}[)\]]?{_STARS}"
IN_BRACKETS = rf"[(\[]{_NUMBER}[)\]]{_STARS}"
FRACTION = r"(\d[\d,. ]*?) ?/ ?(\d[\d,. ]*?)(?: ?\([^()]*\))?"
TWO_DF = r"[(\[]?(\d++(?:\.\d++)?) ?[,;/] ?(\d++(?:\.\d++)?)[)\]]?"
_LONGEST_NUMBER = 400


class Ambiguous(ValueError):
    """A number such as 1,234, with nothing to say which of its readings is meant."""


class PCell(NamedTuple):
    p: float
    relation: str
    decimals: float


def tidy(cell: object) -> str:
    """Lower-case text with plain signs, or "" for a missing value."""
    text = str(cell).translate(_TYPOGRAPHY).strip().lstrip("'±").lower()
    if text.startswith('="'):
        # Stata's esttab writes its cells so, to keep them from Excel.
        text = text[1:].strip('"')
    is_worded = not text[-1:].isdigit()
    return "" if is_worded and (text in _MISSING or _NOT_ESTIMABLE.fullmatch(text)) else text


def first_filled(cells: Iterable[object], count: int) -> list[str]:
    return list(islice(filter(None, map(tidy, cells)), count))


def are_not_estimable(column: Column) -> Bools:
    """Where a cell says, in words, that it has no value."""
    if column.dtype != object:
        return np.zeros(len(column), dtype=bool)
    codes, cells = group(column)
    texts = (str(cell).strip().lower() for cell in cells)
    return np.array([text != "na" and bool(_NOT_ESTIMABLE.fullmatch(text)) for text in texts])[
        codes
    ]


def opens_with_number(text: str) -> bool:
    return bool(_OPENS_WITH_NUMBER.match(text))


def split(cell: object, pattern: str) -> tuple[str, ...] | None:
    """The numbers of a cell such as `0.41 (0.13 to 1.26)`, as text."""
    text = " ".join(_CURRENCY.sub("", tidy(cell)[:_LONGEST_NUMBER]).split())
    # One number with a decimal comma is no pair.
    if pattern is LIMITS and re.fullmatch(r"-?\d+,\d+", text):
        return None
    found = re.fullmatch(pattern, text)
    return found.groups() if found else None


def part_of(column: Column, pattern: str, position: int) -> Column:
    """A cell that does not split stays whole in the first part, to be read or refused there."""
    codes, cells = group(column)
    parts = [split(cell, pattern) or (cell, "", "") for cell in cells]
    return np.array([part[position] for part in parts], dtype=object)[codes]


def level_in(cells: Iterable[str]) -> float:
    """Of cells such as `0.41 (90% CI 0.2 to 0.9)`; NaN unless they name one level."""
    levels = {level for cell in cells for level in re.findall(r"(\d\d(?:\.\d)?) ?% ?cr?i", cell)}
    return float(levels.pop()) / 100 if len(levels) == 1 else math.nan


def decimal_mark(cells: Iterable[object]) -> str | None:
    """The decimal mark that some cell proves, unless another proves the opposite."""
    marks = set()
    for cell in cells:
        text = (
            _CURRENCY.sub("", tidy(cell)).lstrip("<>=≤≥p ").rstrip("% ")
            if isinstance(cell, str)
            else ""
        )
        if len(text) > _LONGEST_NUMBER or _EITHER_WAY.fullmatch(text):
            continue
        if grouped := _GROUPED.fullmatch(text):
            marks.add(grouped[3][0] if grouped[3] else {".": ",", ",": "."}.get(grouped[2]))
        elif _PLAIN.fullmatch(text.replace(",", ".")):
            marks.update(mark for mark in ".," if mark in text)
    marks.discard(None)
    return marks.pop() if len(marks) == 1 else None


def are_numbers(column: Iterable[object]) -> bool:
    """By most of its first cells, so that one slip among numbers is an error, not a label."""
    texts = [_CURRENCY.sub("", text) for text in first_filled(column, _CELLS_FOR_TYPE)]
    return 2 * sum(bool(_LOOKS_NUMERIC.fullmatch(text)) for text in texts) > len(texts)


def could_be_either(cell: str) -> bool:
    return bool(_EITHER_WAY.fullmatch(_CURRENCY.sub("", tidy(cell)).rstrip("% ")))


def number(cell: object, mark: str | None) -> float:
    """A cell's value, NaN if it is missing. `mark` settles only what can be read both ways."""
    if isinstance(cell, int | float):
        return float(cell)
    text = tidy(cell)
    text = text.rstrip("*† ") or text
    if not _PLAIN.fullmatch(text) and (bare := _CURRENCY.sub("", text)) not in (text, ""):
        # Accountants put a loss in brackets.
        text = f"-{bare[1:-1]}" if bare[0] + bare[-1] == "()" else bare
    if text.endswith("%"):
        return number(text[:-1], mark) / 100
    return float(_plain(text, mark)) if text else math.nan


def _plain(text: str, mark: str | None) -> str:
    """The number as Python writes it."""
    if len(text) > _LONGEST_NUMBER:
        raise ValueError(text)
    if either := _EITHER_WAY.fullmatch(text):
        if mark is None:
            raise Ambiguous(text)
        return text.replace(either[1], "." if either[1] == mark else "")
    if grouped := _GROUPED.fullmatch(text):
        text = grouped[1].replace(grouped[2], "") + (grouped[3] or "")
    text = _RAISED.sub(lambda power: power[0].translate(_RAISED_DIGITS), text)
    text = _TIMES_TEN.sub(r"e\1", text.replace(",", ".").replace("- ", "-"))
    if not _PLAIN.fullmatch(text) and text.lstrip("+-") not in ("inf", "infinity"):
        raise ValueError(text)
    return text


def p_value(cell: object) -> PCell:
    """A p with its relation and printed precision. NaN decimals: the cell was no text."""
    if isinstance(cell, int | float):
        return PCell(cell, "=", math.nan)
    parts = _RELATION.fullmatch(tidy(cell)[: _LONGEST_NUMBER + 1])
    relation, text = (parts[1] or "", parts[2]) if parts else ("", "")
    if text.replace(".", "").replace(" ", "") in ("ns", "notsignificant"):
        return PCell(math.nan, "ns", math.nan)
    if not text and not relation:
        return PCell(math.nan, "", math.nan)
    digits, _, exponent = _plain(text.replace(",", ".").rstrip("% "), ".").partition("e")
    power = int(exponent or 0) - 2 * text.endswith("%")
    decimals = len(digits.partition(".")[2]) - power
    return PCell(float(f"{digits}e{power}"), _RELATIONS.get(relation, relation), decimals)


def flag(cell: object) -> bool:
    text = tidy(cell)
    if text and text not in _TRUE | _FALSE:
        raise ValueError(text)
    return text in _TRUE


def label(cell: object) -> str:
    """One spelling for labels that look alike, as with a space that does not break."""
    name = as_text(cell)
    if name.isascii() and name.isprintable() and "  " not in name:
        return name
    return " ".join(unicodedata.normalize("NFC", name).translate(_INVISIBLE).split())


def as_text(cell: object) -> str:
    """Without stray spaces. A spreadsheet's 2008.0 is 2008."""
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    text = str(cell).strip()
    if text.endswith(".0") and text[:-2].isdigit():
        return text[:-2]
    return "" if text in ("NA", "N/A", "#N/A", "NaN", "nan", "NULL") else text
