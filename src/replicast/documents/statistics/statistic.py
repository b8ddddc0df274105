"""Test statistics: a symbol, its degrees of freedom and sample size, a relation and a value."""

import re
from functools import lru_cache
from math import isnan, nan
from typing import NamedTuple

from replicast.documents.statistics.records import Doubt, Mention, Statistic
from replicast.documents.statistics.search import compiled, matches_at, matches_before, places
from replicast.documents.statistics.typography import (
    NUMBER,
    SPACE,
    has_decimal_comma,
    number,
    relation_of,
)

_DF = r"\d{1,9}(?:[.,]\d{1,6}){0,3}"
_SQUARED = r"\s?(?:\^?[2²]|\^?[({]2[)}])"
# Each branch opens with a plain letter and then looks behind it, so that `re` can skip ahead.
_SYMBOL = (
    r"t(?<![\w'].)(?:au(?:-?b)?|[\s-]?(?:value|stat(?:istic)?|test|ratio)|s|[12](?=\()|[ _]?Welch)?"
    r"|F(?<![a-z].)(?<![A-Za-z]{2}.)(?:[\s-]?(?:value|stat(?:istic)?|ratio)"
    r"|(?:[ _]?[A-Za-z][a-z]{1,11}|[12'])(?=\s?\()|s)?"
    r"|r(?<![\w'].)(?:ho|[ _]?[sS]|\([sS]\)|[ _]?(?:pb|partial|p))?"
    r"|z(?<!\w.)(?<!\b[dg] .)(?:[\s-]?(?:value|stat(?:istic)?)|s)?"
    r"|Z(?<!\w.)(?:[\s-]?(?:value|stat(?:istic)?))?|z(?<!\w.)[\s-]score|Z(?<!\w.)[\s-]score"
    rf"|χ(?:{_SQUARED}[sF]?)?|X(?<![A-Za-z].)(?:{_SQUARED}|-squared)|x(?<![A-Za-z].){_SQUARED}"
    rf"|c(?<![A-Za-z].)hi(?:[\s-]?squared?|{_SQUARED}|sq)|Chi(?:[\s-]?[sS]quared?|{_SQUARED}|sq)"
    rf"|Q(?<!\w.)(?:[ _]?[A-Za-z]{{1,13}}(?=\s?\())?|G(?<!\w.)(?:{_SQUARED})?"
    r"|H(?<!\w.)|T(?<!\w.)|U(?<!\w.)|W(?<!\w.)(?:ald)?|R(?<!\w.)(?=\(\d\d)|LRT|ρ|τ(?:[_-]?b)?"
)
_IN_BRACKETS = r"[\dlINnd][\d\s.,;/=lINndfp¼]{0,40}"
_SIGN = (
    r"<bc>|[<>]=|[=<>≤≥¼]|(?<=[)\]]) ?[bN](?= ?[\d.])|(?<=[)\]]) [p5](?= )"
    r"|(?:(?<=istic)|(?<=stat))(?::|(?: of| is| was)?(?= -?\d+\.\d))"
)
_AFTER_SYMBOL = re.compile(
    rb"=(?<![^\w?][pPnNM].)(?<![^\w?][pPnNM] .)(?<!S[DE] .)(?<!CI .)(?<![HOR]R .)"
)
_DAMAGED_SIGN = re.compile(rb"\)(?<=\d.) ?(?:[bN] ?[\d.]|[p5] )")
_SPELLED_OUT = re.compile(rb"stat(?<=[tzZF][\s-]stat)")
_LONGEST_SYMBOL, _LONGEST_DF = 22, 48
_STATISTIC = (
    rf"(?P<symbol>{_SYMBOL})[*$]?"
    rf"(?:_?{SPACE}[(\[{{] ?(?P<bracketed>{_IN_BRACKETS})[)\]}}]"
    rf"|[\s_]?(?P<subscript>{_DF}(?:, {_DF})?))?"
    rf"[\x00- ]{{0,5}}?(?P<sign>{_SIGN})(?P<minus>[\x00- ?\ufffd+-]{{0,7}}+)(?P<value>{NUMBER})?"
)
# What is left of a chi-square when a converter drops or swaps the Greek letter.
_LOST_ANCHOR = re.compile(rb"2 ?\([\dl]")
_LOST_SYMBOL = (
    rf"2(?<![\d.χ^].)(?<!χ .) ?\((?P<bracketed>{_IN_BRACKETS})\) ?(?P<sign>{_SIGN})"
    rf"(?P<minus> ?)(?P<value>{NUMBER})"
)
_STANDS_FOR_CHI = ("?", "\ufffd", "v", "w", "c")
_RANGE = r"(?:-| to )-?\d*\.\d"
# The number of a list's next item is no rest of a value.
_GARBLED = r" (?!\d\d?[.)] \w)\.?\d|(?<![.\d]\d\d):\d|\ufffd|\s?[x×]\s?10|[eE][+-]?\d"
_TESTS = {
    "t": "t",
    "T": "t",
    "F": "F",
    "r": "r",
    "R": "r",
    "z": "z",
    "Z": "z",
    "ρ": "rho",
    "τ": "tau",
}
_TESTS |= dict.fromkeys("χXxcCG", "chi2") | {letter: letter for letter in "QHUW"}
_WITHOUT_SUBSCRIPT = ("z", "Z", "U", "W", "Q", "T", "G")
_OFTEN_NO_TEST = ("T", "R", "H", "G", "Q", "U", "W", "ρ", "τ")
_STATA_P = ("Prob > ", "Prob>")
_COORDINATE = r"\b[yY] ?=[^=]{1,12}$"

_AFTER = (
    r"\s?[,;(\[]?\s?(?:with |on )?(?:(?:(?P<df>d\.?\s?f\.?|DF|D\.F\.)|[nN])\s?[=:]?\s?"
    rf"(?P<count>{_DF}(?:(?:, | and |/){_DF}(?![\d.]*\s?%))?)"
    rf"|(?P<leading>{_DF}(?:(?:, | and ){_DF})?) (?:d\.?f\b\.?|DF|degrees? of freedom))"
)
_BEFORE = rf"\b(?:(?P<df>d\.?f\.?)|[nN]) ?= ?(?P<count>{_DF}(?:, {_DF})?)[,;] $"
_WITHOUT_DF = ("z", "U", "W", "tau")


class _Counts(NamedTuple):
    listed: tuple[float, ...] = ()
    n: float = nan

    def for_test(self, test: str) -> tuple[float, float, float] | None:
        """df1, df2 and n, or None if the test cannot have such degrees of freedom."""
        listed, n = self.listed, self.n if self.n > 2 else nan
        if not listed or test in _WITHOUT_DF:
            return nan, nan, n
        if 0 in listed or len(listed) > 2:
            return None
        if test == "F":
            return (listed[0], listed[1], n) if len(listed) == 2 else None
        if len(listed) == 1:
            return listed[0], nan, n
        if test == "chi2":
            return listed[0], nan, listed[1]
        # Some write a t test's degrees of freedom as they would an F test's.
        return (listed[1], nan, n) if listed[0] == 1 else None


def find_statistics(text: str, shape: bytes, doubts: list[Doubt]) -> list[Mention]:
    anchors = places(shape, _AFTER_SYMBOL, _DAMAGED_SIGN, _SPELLED_OUT)
    read: list[Mention | Doubt | None] = []
    for match in matches_before(_STATISTIC, text, anchors, _earliest_start):
        symbol, bracketed, subscript = match.group("symbol", "bracketed", "subscript")
        if not _is_other_symbol(text, match.start(), symbol, bracketed or "", subscript or ""):
            read.append(_read(text, match, symbol, bracketed or subscript or ""))
    taken = {one.end for one in read if one}
    for match in matches_at(_LOST_SYMBOL, text, places(shape, _LOST_ANCHOR)):
        start, end = match.span()
        before = text[max(start - 2, 0) : start].rstrip()[-1:]
        if end in taken:
            continue
        if "N" in match["bracketed"] or before in _STANDS_FOR_CHI:
            read.append(_read(text, match, "χ2", match["bracketed"]))
        elif not before.isalpha():
            read.append(Doubt(start, end, "the name of the test is lost"))
    doubts += [one for one in read if isinstance(one, Doubt)]
    return [one for one in read if isinstance(one, Mention)]


def _earliest_start(text: str, sign: int) -> int:
    """A symbol stands just before its sign, or before the degrees of freedom that do."""
    if text[max(sign - 3, 0) : sign + 1].strip("=<>≤≥¼ \n")[-1:] not in ")]}0123456789":
        return sign - _LONGEST_SYMBOL
    start = max(sign - _LONGEST_DF, 0)
    opening = max(text.rfind("(", start, sign), text.rfind("[", start, sign))
    return max(opening, start) - _LONGEST_SYMBOL


def _is_other_symbol(text: str, start: int, symbol: str, bracketed: str, subscript: str) -> bool:
    """Q4 is a quartile and r(2) is r squared. A letter before an F is only at times a lost Δ."""
    if text.endswith(_STATA_P, 0, start):
        return True
    if symbol[0] == "F":
        return text[start - 1 : start].isupper() and "," not in bracketed
    if symbol[0] == "r":
        return bracketed + subscript == "2"
    is_sample_size = symbol in ("z", "Z") and len(subscript) > 1 and subscript.isdigit()
    return bool(subscript) and symbol in _WITHOUT_SUBSCRIPT and not is_sample_size


def _read(text: str, match: re.Match[str], symbol: str, df_text: str) -> Mention | Doubt | None:
    start, end = match.span()
    test, is_bracketed, printed = _test_of(symbol), bool(match["bracketed"]), match["value"]
    is_a_test = is_bracketed and symbol not in _OFTEN_NO_TEST

    def doubt(reason: str) -> Doubt | None:
        return Doubt(start, end, reason) if is_a_test else None

    if not printed or (
        (is_bracketed or "." not in printed or text[end : end + 1] == "\ufffd")
        and compiled(_GARBLED).match(text, end)
    ):
        return doubt("the value of the statistic is garbled")
    decimal_comma = "," in printed and (has_decimal_comma(printed) or " 0," in text[end : end + 20])
    size, decimals = number(printed, decimal_comma)
    value = -size if _is_negative(match["minus"]) else size
    counts = _read_counts(df_text, test, decimal_comma)
    if not is_bracketed:
        if compiled(_RANGE).match(text, end):
            return None
        start, end, counts = _counts_beside(text, start, end, counts, test, decimal_comma)
        is_a_test = bool(counts.listed) and not df_text and symbol not in _OFTEN_NO_TEST
    if not (sizes := counts.for_test(test)):
        return doubt("the degrees of freedom do not fit the test")
    if not _is_possible(test, value):
        return doubt("the statistic cannot have this value")
    statistic = Statistic(test, relation_of(match["sign"]), value, decimals, *sizes)
    is_firm = is_a_test or _stands_alone(text, start, end, symbol, statistic)
    return Mention(start, end, statistic, is_firm)


def _stands_alone(text: str, start: int, end: int, symbol: str, statistic: Statistic) -> bool:
    """Whether a statistic without bracketed degrees of freedom is a result even without a p."""
    is_precise = statistic.relation == "=" and statistic.decimals > 1
    if symbol.endswith("score"):  # Mostly a standardised measurement, such as a child's height.
        return False
    if statistic.test == "z":
        return is_precise and not compiled(_COORDINATE).search(text, max(start - 18, 0), start)
    if statistic.test == "t":
        is_enclosed = text[start - 1 : start] + text[end : end + 1] == "()"
        return "stat" in symbol or "value" in symbol or (is_precise and is_enclosed)
    if statistic.test == "F":
        return not isnan(statistic.df2) and statistic.decimals > 0
    return statistic.test in ("r", "rho") and not isnan(statistic.n)


def _test_of(symbol: str) -> str:
    if symbol in ("Wald", "LRT"):
        return "chi2"
    if symbol.startswith("tau"):
        return "tau"
    if symbol[0] == "r" and symbol[1:].strip(" _()") in ("ho", "s", "S"):
        return "rho"
    return _TESTS[symbol[0]]


def _is_negative(gap: str) -> bool:
    """An unknown character that stands apart from the relation is a minus from a lost font."""
    return "-" in gap or (gap[:1] == " " and gap.strip(" \t\r\n+") != "") or "?" in gap


def _is_possible(test: str, value: float) -> bool:
    if test in ("r", "rho", "tau"):
        return abs(value) <= 1
    return value >= 0 or test in ("t", "z", "W")


@lru_cache(maxsize=1024)
def _read_counts(printed: str, test: str, decimal_comma: bool) -> _Counts:
    """A comma may list two numbers, group thousands or mark decimals; the test says which."""
    df_text, *sample = compiled(r"[Nn]\s?[=p¼]").split(printed.replace("l", "1").replace("I", "1"))
    if test != "F":
        df_text = compiled(r"(?<=\d) (?=\d{3}\b)").sub("", df_text)
    items = compiled(_DF).findall(df_text)
    if len(items) == 1 and "," in items[0]:
        is_thousands = test != "chi2" and not has_decimal_comma(items[0])
        if test == "F" or not (is_thousands or decimal_comma):
            items = items[0].split(",", 1)
    if any(item.count(".") > 1 or "," in item.partition(".")[2] for item in items):
        return _Counts((0.0,))
    return _Counts(tuple(number(item)[0] for item in items), _first_number("".join(sample)))


def _counts_beside(
    text: str, start: int, end: int, counts: _Counts, test: str, decimal_comma: bool
) -> tuple[int, int, _Counts]:
    """Add what is listed around a statistic, and widen its span to match."""
    listed, n = counts
    while detail := compiled(_AFTER).match(text, end):
        is_df = detail["df"] or detail["leading"]
        if is_df and not listed:
            listed = _read_counts(detail["count"] or detail["leading"], test, decimal_comma).listed
        elif not is_df and isnan(n):
            n = _first_number(detail["count"])
        else:
            break
        end = detail.end()
    if not listed and (detail := compiled(_BEFORE).search(text, max(start - 20, 0), start)):
        if detail["df"]:
            start, listed = (
                detail.start(),
                _read_counts(detail["count"], test, decimal_comma).listed,
            )
        elif test in ("r", "rho") and isnan(n):
            start, n = detail.start(), _first_number(detail["count"])
    return start, end, _Counts(listed, n)


def _first_number(printed: str) -> float:
    first = compiled(NUMBER).search(printed)
    return number(first[0])[0] if first else nan
