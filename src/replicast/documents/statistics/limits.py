"""Pairs of limits as printed, named (`95% CI 0.6 to 0.9`) or bare (`0.75 [0.6-0.9]`)."""

import re
from math import log
from operator import attrgetter
from typing import NamedTuple

from replicast.documents.statistics.records import Doubt
from replicast.documents.statistics.search import compiled, matches_at, places
from replicast.documents.statistics.typography import NUMBER, has_decimal_comma, number

_NAME = (
    r"(?:C(?<![A-Za-z].)(?:Is?|\.I\.|Ls?|l(?![a-z])|onfidence\s[IiLl]\w{4,8})"
    r"|confidence[\s-]{1,2}(?:interval|limit|bound)s?|c\.i\.|ci(?<=% ci)|IC(?= ?9\d))"
)
_NAME_ANCHORS = [
    re.compile(rb"C(?:[IL]|l\b|\.I|onf)"),
    re.compile(rb"c(?:onfidence|\.i\.|i(?<=% ci))"),
    re.compile(rb"IC ?9"),
]
_UNIT = (
    r"(?:\s?%|°|-(?:fold)?(?= to )"
    r"|(?:\s?(?!to\b|and\b)[A-Za-zµμ][A-Za-z/]{0,11}(?:\^?[23²³])?){1,2}(?=[,-]| to ))?"
)
_LIMITS = (
    rf"(?:L(?:L|LCI|B) ?= ?)?(?P<low_sign>[-+] ?)?[$£€]?(?P<low>{NUMBER})(?P<unit>{_UNIT})"
    r"(?P<between>\s?(?:to|and|through|[-,;~])\s{0,4}|(?<=\.\d\d) |(?<=\.\d\d\d) )"
    rf"(?:U(?:L|LCI|B) ?= ?)?(?P<high_sign>[-+] ?)?[$£€]?(?P<high>{NUMBER})"
    r"(?P<percent> ?%)?(?! ?[x×] ?10|[eE]-\d| \d{3}\b|-\d|\ufffd)"
)
_LEVEL_AFTER = (
    r"[\s_]?\(?(?P<level>[89]\d(?:\.\d+)?)(?: ?%|(?<=9[059])(?= ?[\[(:=]))\)?(?!-| to|, ?\d+%)"
)
_NAMED = (
    rf"{_NAME}(?:{_LEVEL_AFTER})?"
    r"(?:,? (?:or )?[(\[{¿]?(?:\d\d ?% ?)?C\.?[IL]\.?s?[)\]}¿]?)?"
    r"(?P<about>\s(?:for|of|on|around)\s[A-Za-z][A-Za-z\s'-]{0,50}?)??"
    r"(?:\s(?:of|was|were|is|from|between|rang(?:ed|ing) from))?"
    rf"(?:[\s,:;=¼)\]]{{0,5}}+[(\[]?\s?{_LIMITS}"
    r"|(?(about)(?!))[\s,:;=(\[]{1,5}+(?!9\d ?%)[-<>]?(?:\.?\d|∞|[iI]nf)[^;)\]]{0,24})"
)
_LEVEL_BEFORE = (
    r"(?<![\d.])(?:([5-9]\d(?:[.,]\d{1,3})?)[\s-]?(?:%|per ?cent)[\s-]?"
    r"|(9[059](?:\.\d)?)(?: ?% ?[A-Za-z-]{3,14}\s| ?))$"
)
_LEVEL_IN_HEADER = r"([5-9]\d(?:\.\d{1,3})?) ?(?:%|percent) ?(?:CI|confidence)"
_BARE_ANCHOR = re.compile(rb"\.(\d{1,9}+)%?(?: to |, ?| ?- ?)[-+]?\.?\d")
_OPENING = r"[(\[,;] ?[-+]?\d{0,9}$"
_BARE = rf"(?P<opening>[(\[,;]) ?{_LIMITS}(?=\s?[)\];,]| [A-Za-z/ ]{{1,12}}(?:\^?[23²³])?[)\];])"
_CREDIBLE = re.compile(
    rb"% ?(?:CrI|HDI|HPDI?|UI|(?:credible|uncertainty) intervals?)[^\d.;]{1,12}\.?\d[^;)\]]{0,24}"
)

_OFF_CENTRE = 0.1


class Bracket(NamedTuple):
    """`level` is 0 where none is printed with the limits."""

    start: int
    match: re.Match[str]
    level: float
    is_named: bool


class Limits(NamedTuple):
    low: float
    high: float
    low_decimals: int
    high_decimals: int
    is_percent: bool = False
    decimal_comma: bool = False

    def off_centre(self, value: float) -> float:
        """The distance from the middle, as a share of the width."""
        low, high = self.low, self.high
        return abs(value - (low + high) / 2) / (high - low) if high > low else 0

    def off_centre_in_logs(self, value: float) -> float:
        low, high = self.low, self.high
        if not (0 < low < high and value > 0):
            return 1
        return abs(log(value * value / (low * high))) / 2 / log(high / low)

    def rounding(self, decimals: float) -> float:
        """How far off centre rounding alone can put an estimate."""
        return float(10.0**-decimals) / 2 / max(self.high - self.low, 1e-300)

    def is_central(self, value: float, decimals: float) -> bool:
        allowed = _OFF_CENTRE + self.rounding(decimals)
        return self.off_centre(value) <= allowed or self.off_centre_in_logs(value) <= allowed

    def shapes(self, value: float, decimals: float) -> tuple[bool, bool]:
        """Whether the interval can be a difference's, and whether it can be a ratio's."""
        as_printed, in_logs = self.off_centre(value), self.off_centre_in_logs(value)
        best = min(as_printed, in_logs, _OFF_CENTRE) + min(self.rounding(decimals), 0.5) + 0.01
        return as_printed <= best, in_logs <= best


def find_brackets(text: str, shape: bytes, doubts: list[Doubt]) -> list[Bracket]:
    named = _named(text, shape, doubts)
    return sorted(named + _bare(text, shape, named), key=attrgetter("start"))


def _named(text: str, shape: bytes, doubts: list[Doubt]) -> list[Bracket]:
    found = []
    for match in matches_at(_NAMED, text, places(shape, *_NAME_ANCHORS)):
        start, level = match.start(), float(match["level"] or 0) / 100
        if text[max(start - 5, 0) : start] in (" 95% ", "(95% ", "[95% "):
            start, level = start - 4, 0.95
        elif ahead := compiled(_LEVEL_BEFORE).search(text, max(start - 32, 0), start):
            start, level = ahead.start(), _as_level(ahead[1] or ahead[2])
        if match["low"]:
            if level or match[0][:2] not in ("CL", "Cl", "IC"):
                found.append(Bracket(start, match, level, is_named=True))
        elif level and not compiled(r"\d%? ?[(\[]-?\d").search(match[0], 8):
            doubts.append(Doubt(start, match.end(), "the interval lacks two readable limits"))
    for start, end in map(re.Match.span, _CREDIBLE.finditer(shape)):
        doubts.append(Doubt(max(start - 2, 0), end, "the interval is not a confidence interval"))
    return found


def _bare(text: str, shape: bytes, named: list[Bracket]) -> list[Bracket]:
    taken = {interval.match.end("low") for interval in named}
    found = []
    for anchor in _BARE_ANCHOR.finditer(shape):
        point = anchor.start()
        if anchor.end(1) in taken:
            continue
        opening = compiled(_OPENING).search(text, max(point - 12, 0), point)
        if not opening or not (match := compiled(_BARE).match(text, opening.start())):
            continue
        # After a comma, "1.2, 3.4" is more likely the rest of a list.
        is_list = match["opening"] in ",;" and match["between"].strip() not in ("-", "to")
        if not is_list:
            found.append(Bracket(match.start(), match, 0, is_named=False))
    return found


def _as_level(percent: str) -> float:
    return round(float(percent.replace(",", ".")) / 100, 6)


def level_in_header(text: str, start: int, end: int) -> float:
    """The 90 of `odds ratio (90% CI), 1.5 (1.1-2.0)`."""
    if text.find("CI", start, end) < 0 and text.find("confidence", start, end) < 0:
        return 0
    header = compiled(_LEVEL_IN_HEADER).search(text, start, end)
    return _as_level(header[1]) if header else 0


def limits_of(match: re.Match[str], decimal_comma: bool = False) -> Limits:
    low_sign, low_text, unit, between, high_sign, high_text, percent = match.groups("")[-7:]
    comma = decimal_comma or has_decimal_comma(low_text) or has_decimal_comma(high_text)
    low, low_decimals = number(low_text, comma)
    high, high_decimals = number(high_text, comma)
    if "-" in low_sign:
        low = -low
    # Old records write the dash of a range as two hyphens.
    if "-" in high_sign and not (between == "-" and low >= 0):
        high = -high
    is_percent = bool(percent) or "%" in unit or "percent" in unit
    if high < low:
        return Limits(high, low, high_decimals, low_decimals, is_percent, comma)
    return Limits(low, high, low_decimals, high_decimals, is_percent, comma)
