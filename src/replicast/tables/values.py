"""Cells as people type them: `0,012`, `1 204`, `−.3`, `<.001`, `n.s.`"""

import math
import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nr", ".", "-", "--", "?"}
_TRUE = {"1", "1.0", "1,0", "true", "t", "yes", "y", "wahr", "vrai"}
_FALSE = {"0", "0.0", "0,0", "false", "f", "no", "n", "falsch", "faux"}
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_TYPOGRAPHY = {**_FULL_WIDTH, **str.maketrans("−–—‐·", "----.", "\u200b\ufeff")}
_RAISED = re.compile(r"(?<=10)⁻[⁰¹²³⁴-⁹]+$")
_RAISED_DIGITS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_PLAIN = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([.,\s'’])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d*)?")
_TIMES_TEN = re.compile(r"\s*[x×*]\s*10\s*(?:\^|\*\*)?\s*\(?(-\d+)\)?$")
_RELATION = re.compile(r"(?:p\s*)?(<=|>=|=<|[<>=≤≥])?\s*(.*?)[\s*†]*", re.DOTALL)
_RELATIONS = {"": "=", "≤": "<=", "=<": "<=", "≥": ">="}
_LOOKS_NUMERIC = re.compile(r"[-+]?\s*[.,]?\d[\d.,'’\s]*(?:e[-+]?\d+)?[%*†]*")
_CELLS_FOR_TYPE = 200
_LONGEST_NUMBER = 400


class Ambiguous(ValueError):
    """A number such as 1,234, with nothing to say which of its readings is meant."""


class PCell(NamedTuple):
    p: float
    relation: str
    decimals: float


def tidy(cell: object) -> str:
    """Lower-case text with plain signs, or "" for a missing value."""
    text = str(cell).translate(_TYPOGRAPHY).strip().lstrip("'").lower()
    return "" if text in _MISSING else text


def decimal_mark(cells: Iterable[object]) -> str | None:
    """The decimal mark that some cell proves, unless another proves the opposite."""
    marks = set()
    for cell in cells:
        text = tidy(cell).lstrip("<>=≤≥p ") if isinstance(cell, str) else ""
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
    texts = list(islice(filter(None, map(tidy, column)), _CELLS_FOR_TYPE))
    return 2 * sum(bool(_LOOKS_NUMERIC.fullmatch(text)) for text in texts) > len(texts)


def could_be_either(cell: str) -> bool:
    return bool(_EITHER_WAY.fullmatch(tidy(cell)))


def number(cell: object, mark: str | None) -> float:
    """A cell's value, NaN if it is missing. `mark` settles only what can be read both ways."""
    if isinstance(cell, int | float):
        return float(cell)
    text = tidy(cell)
    text = text.rstrip("*† ") or text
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
    """Text without stray spaces. A spreadsheet's 2008.0 is 2008."""
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    text = str(cell).strip()
    if text.endswith(".0") and text[:-2].isdigit():
        return text[:-2]
    return "" if text in ("NA", "N/A", "#N/A", "NaN", "nan", "NULL") else text
