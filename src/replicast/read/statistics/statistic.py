"""Test statistics: a symbol, its degrees of freedom, a relation and a value."""

import re
from functools import lru_cache
from math import isnan, nan

from replicast.read.statistics.p_values import relation_of
from replicast.read.statistics.records import Doubt, Mention, Statistic
from replicast.read.statistics.search import compiled, matches_at, matches_before, places
from replicast.read.statistics.typography import NUMBER, SPACE, has_decimal_comma, number

_SQUARED = r"\s?(?:\^?[2²]|\^?[({]2[)}])"
# Each branch opens with a plain letter, which lets the engine skip to those letters.
_SYMBOL = (
    r"t(?<![\w'].)(?:au(?:-?b)?|[\s-]?(?:value|stat(?:istic)?|test|ratio)|s|[12](?=\()|[ _]?Welch)?"
    r"|F(?<![a-z].)(?<![A-Za-z]{2}.)(?:[\s-]?(?:value|stat(?:istic)?|ratio)|(?:[ _]?[A-Za-z][a-z]{1,11}|[12'])(?=\s?\()|s)?"
    r"|r(?<![\w'].)(?:ho|[ _]?[sS]|\([sS]\)|[ _]?(?:pb|partial|p))?"
    r"|z(?<!\w.)(?<!\b[dg] .)(?:[\s-]?(?:value|stat(?:istic)?)|s)?|Z(?<!\w.)"
    rf"|χ(?:{_SQUARED}s?)?|X(?<![A-Za-z].)(?:{_SQUARED}|-squared)|x(?<![A-Za-z].){_SQUARED}"
    rf"|c(?<![A-Za-z].)hi(?:[\s-]?squared?|{_SQUARED}|sq)|Chi(?:[\s-]?[sS]quared?|{_SQUARED}|sq)"
    rf"|Q(?<!\w.)(?:[ _]?[A-Za-z]{{1,13}}(?=\s?\())?|G(?<!\w.)(?:{_SQUARED})?"
    r"|H(?<!\w.)|T(?<!\w.)|U(?<!\w.)|W(?<!\w.)|ρ|τ"
)
_DF = r"\d{1,9}(?:[.,]\d{1,6}){0,3}"
_IN_BRACKETS = r"[\dlINnd][\d\s.,;/=lINndfp¼]{0,40}"
_SIGN = r"<bc>|[<>]=|[=<>≤≥¼]|(?<=[)\]]) ?[bN](?= ?[\d.])|(?<=[)\]]) [p5](?= )"
_AFTER_SYMBOL = re.compile(r"=(?<!\b[pPnNM].)(?<!\b[pPnNM] .)(?<!S[DE] .)(?<!CI .)(?<![HOR]R .)")
_DAMAGED_SIGN = re.compile(r"\)(?<=\d.) ?(?:[bN] ?[\d.]|[p5] )")
_LONGEST_HEAD = 60
_STATISTIC = (
    rf"(?P<symbol>{_SYMBOL})[*$]?"
    rf"(?:_?{SPACE}[(\[{{] ?(?P<bracketed>{_IN_BRACKETS})[)\]}}]|[\s_]?(?P<subscript>{_DF}(?:, {_DF})?))?"
    rf"[\x00- ]{{0,5}}?(?P<sign>{_SIGN})(?P<minus>[\x00- ?\ufffd+-]{{0,7}}+)(?P<value>{NUMBER})?"
)
# What is left of a chi-square when a converter drops or swaps the Greek letter.
_LOST_ANCHOR = re.compile(r"2 ?\([\dl]")
_LOST_SYMBOL = (
    rf"2(?<![\d.χ^].)(?<!χ .) ?\((?P<bracketed>{_IN_BRACKETS})\) ?(?P<sign>{_SIGN})"
    rf"(?P<minus> ?)(?P<value>{NUMBER})"
)
_STANDS_FOR_CHI = ("?", "\ufffd", "v", "w", "c")
_DETAIL = (
    rf"\s?[,;(\[]?\s?(?:with |on )?(?:(?:(?P<df>d\.?\s?f\.?|DF|D\.F\.)|[nN])\s?[=:]?\s?"
    rf"(?P<count>{_DF}(?:(?:, | and |/){_DF}(?![\d.]*\s?%))?)"
    rf"|(?P<leading>{_DF}(?:(?:, | and ){_DF})?) (?:d\.?f\b\.?|degrees? of freedom))"
)
_DF_AHEAD = rf"\bd\.?f\.? ?= ?({_DF}(?:, {_DF})?)[,;] $"
_GARBLED = r" \.?\d|\s?[x×]\s?10|[eE][+-]?\d"
_TESTS = {"t": "t", "T": "t", "F": "F", "r": "r", "z": "z", "Z": "z", "ρ": "rho", "τ": "tau"}
_TESTS |= dict.fromkeys("χXxcCG", "chi2") | {letter: letter for letter in "QHUW"}
_WITHOUT_DF = ("z", "U", "W", "tau")
_WITHOUT_SUBSCRIPT = ("z", "Z", "U", "W", "Q", "T", "G")
_COORDINATE = r"\b[yY] ?=[^=]{1,12}$"


def find_statistics(text: str, doubts: list[Doubt]) -> list[Mention]:
    signs = text
    for sign in "<>≤≥¼":
        signs = signs.replace(sign, "=")
    matches = matches_before(
        _STATISTIC, text, places(signs, _AFTER_SYMBOL, _DAMAGED_SIGN), _LONGEST_HEAD
    )
    mentions = [_read(text, match, match["symbol"], doubts) for match in matches]
    taken = {mention.end for mention in mentions if mention} | {doubt.end for doubt in doubts}
    for match in matches_at(_LOST_SYMBOL, text, places(text, _LOST_ANCHOR)):
        start, end = match.span()
        before = text[max(start - 2, 0) : start].rstrip()[-1:]
        if end in taken:
            continue
        if "N" in match["bracketed"] or before in _STANDS_FOR_CHI:
            mentions.append(_read(text, match, "χ2", doubts))
        elif not before.isalpha():
            doubts.append(Doubt(start, end, "the name of the test is lost"))
    return [mention for mention in mentions if mention]


def _read(text: str, match: re.Match[str], symbol: str, doubts: list[Doubt]) -> Mention | None:
    start, end = match.span()
    test, bracketed, printed = _test_of(symbol), match["bracketed"], match["value"]
    df_text = bracketed or match.groupdict().get("subscript") or ""
    if (df_text and not bracketed and symbol in _WITHOUT_SUBSCRIPT) or (
        test == "r" and df_text == "2"
    ):
        return None
    # A lost Δ or quotation mark leaves a letter before an F; otherwise that is some other name.
    if symbol[0] == "F" and text[start - 1 : start].isupper() and "," not in (bracketed or ""):
        return None
    is_plainly_a_test = bool(bracketed) and symbol not in ("T", "H", "G", "Q", "U", "W", "ρ", "τ")
    if not printed or ((bracketed or "." not in printed) and compiled(_GARBLED).match(text, end)):
        if is_plainly_a_test:
            doubts.append(Doubt(start, end, "the value of the statistic is garbled"))
        return None
    decimal_comma = "," in printed and (has_decimal_comma(printed) or " 0," in text[end : end + 20])
    value, decimals = number(printed, decimal_comma)
    counts, n = _counts(df_text, test, decimal_comma)
    while not bracketed and (detail := compiled(_DETAIL).match(text, end)):
        if (detail["df"] or detail["leading"]) and not counts:
            counts, _ = _counts(detail["count"] or detail["leading"], test, decimal_comma)
            is_plainly_a_test = test in ("t", "F", "chi2", "r")
        elif not (detail["df"] or detail["leading"]) and isnan(n):
            n = number(detail["count"].split()[0].partition("/")[0].rstrip(","))[0]
        else:
            break
        end = detail.end()
    if not counts and (ahead := compiled(_DF_AHEAD).search(text, max(start - 20, 0), start)):
        start, (counts, _) = ahead.start(), _counts(ahead[1], test, decimal_comma)
    df = _degrees_of_freedom(test, counts)
    if _is_negative(match["minus"]):
        value = -value
    if df is None or not _is_possible(test, value):
        if is_plainly_a_test:
            reason = "the degrees of freedom do not fit the test" if df is None else _IMPOSSIBLE
            doubts.append(Doubt(start, end, reason))
        return None
    if test == "chi2" and len(counts) == 2:
        n = counts[1]
    relation = relation_of(match["sign"])
    if test == "z":
        is_plainly_a_test = relation == "=" and decimals > 1 and not _is_coordinate(text, start)
    elif test == "t" and not counts:
        is_plainly_a_test = "stat" in symbol or "value" in symbol
    elif test == "F" and len(counts) == 2 and decimals:
        is_plainly_a_test = True
    statistic = Statistic(test, relation, value, decimals, *df, n if n > 2 else nan)
    return Mention(start, end, statistic, is_plainly_a_test)


_IMPOSSIBLE = "the statistic cannot have this value"


def _test_of(symbol: str) -> str:
    if symbol.startswith("tau"):
        return "tau"
    if symbol[0] == "r" and symbol[1:].strip(" _()") in ("ho", "s", "S"):
        return "rho"
    return _TESTS[symbol[0]]


def _is_negative(gap: str) -> bool:
    """An unknown character that stands apart from the relation is a minus from a lost font."""
    return "-" in gap or (gap[:1] == " " and gap.strip(" \t\r\n+") != "") or "?" in gap


@lru_cache(maxsize=1024)
def _counts(printed: str, test: str, decimal_comma: bool) -> tuple[tuple[float, ...], float]:
    """The degrees of freedom as listed, and the N of `χ2(1, N = 90)`."""
    if printed.isdecimal():
        return (float(printed),), nan
    df_text, *sample = compiled(r"[Nn]\s?[=p¼]").split(printed.replace("l", "1").replace("I", "1"))
    sizes = compiled(NUMBER).findall(sample[0]) if sample else []
    if test != "F":
        df_text = compiled(r"(?<=\d) (?=\d{3}\b)").sub("", df_text)
    items = compiled(_DF).findall(df_text)
    if len(items) == 1 and "," in items[0]:
        is_thousands = (
            test != "chi2" and not has_decimal_comma(items[0]) and "." not in items[0][:-4]
        )
        if test == "F" or not (is_thousands or decimal_comma):
            items = items[0].split(",", 1)
    if any(item.count(".") > 1 or "," in item.partition(".")[2] for item in items):
        return (0.0,), nan
    return tuple(number(item)[0] for item in items), number(sizes[0])[0] if sizes else nan


def _degrees_of_freedom(test: str, counts: tuple[float, ...]) -> tuple[float, float] | None:
    if not counts or test in _WITHOUT_DF:
        return nan, nan
    if 0 in counts or len(counts) > 2:
        return None
    if test == "F":
        return (counts[0], counts[1]) if len(counts) == 2 else None
    if len(counts) == 1 or test == "chi2":
        return counts[0], nan
    # Some write a t test's degrees of freedom as they would an F test's.
    return (counts[1], nan) if counts[0] == 1 else None


def _is_possible(test: str, value: float) -> bool:
    if test in ("r", "rho", "tau"):
        return abs(value) <= 1
    return value >= 0 or test in ("t", "z", "W")


def _is_coordinate(text: str, start: int) -> bool:
    return bool(compiled(_COORDINATE).search(text, max(start - 18, 0), start))
