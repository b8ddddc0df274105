"""Confidence intervals, named (`95% CI 0.6 to 0.9`) or bare (`HR 0.75 [0.6-0.9]`)."""

import re
from operator import attrgetter
from typing import NamedTuple

from replicast.read.statistics.limits import Limits
from replicast.read.statistics.records import Doubt, Estimate, Mention
from replicast.read.statistics.scales import Context
from replicast.read.statistics.sentences import sentence_start
from replicast.read.statistics.subjects import Subject, subject_of
from replicast.read.statistics.search import compiled, matches_at, places
from replicast.read.statistics.typography import NUMBER, has_decimal_comma, number

_USUAL_LEVEL = 0.95
_REACH_OF_LEVEL = 3000

_NAME = (
    r"(?:C(?<![A-Za-z].)(?:Is?|\.I\.|Ls?|onfidence\s[IiLl]\w{4,8})"
    r"|confidence[\s-]{1,2}(?:interval|limit|bound)s?|IC(?= ?9\d))"
)
_NAME_ANCHORS = [re.compile(r"C(?:[IL]|\.I|onf)"), re.compile("confidence"), re.compile("IC ?9")]
_UNIT = (
    r"(?:\s?%|°|-(?:fold)?(?= to )"
    r"|(?:\s?(?!to\b|and\b)[A-Za-zµμ][A-Za-z/]{0,11}){1,2}(?=[,-]| to ))?"
)
_LIMITS = (
    rf"(?:L(?:L|LCI|B) ?= ?)?(?P<low_sign>[-+] ?)?[$£€]?(?P<low>{NUMBER})(?P<unit>{_UNIT})"
    r"(?P<between>\s?(?:to|and|[-,;~])\s{0,4}|(?<=\.\d\d) |(?<=\.\d\d\d) )"
    rf"(?:U(?:L|LCI|B) ?= ?)?(?P<high_sign>[-+] ?)?[$£€]?(?P<high>{NUMBER})"
    r"(?P<percent> ?%)?(?! ?[x×] ?10|[eE]-\d| \d{3}\b|-\d)"
)
_NAMED = (
    rf"{_NAME}(?:[\s_]?\(?(?P<level>[89]\d(?:\.\d+)?)(?: ?%|(?<=I9[059])(?= ?[\[(:=])|(?<=I 95)(?= ?[\[(:=]))\)?(?!-| to|, ?\d+%))?"
    r"(?:,? (?:or )?[(\[{¿]?(?:\d\d ?% ?)?C\.?[IL]\.?s?[)\]}¿]?)?"
    r"(?P<about>\s(?:for|of|on|around)\s[A-Za-z][A-Za-z\s'-]{0,50}?)??"
    r"(?:\s(?:of|was|were|is|from|between|rang(?:ed|ing) from))?"
    rf"(?:[\s,:;=¼)\]]{{0,5}}+[(\[]?\s?{_LIMITS}"
    r"|(?(about)(?!))[\s,:;=(\[]{1,5}+(?!9\d ?%)[-<>]?(?:\.?\d|∞|[iI]nf)[^;)\]]{0,24})"
)
_LEVEL = (
    r"(?<![\d.])([5-9]\d(?:[.,]\d{1,3})?)[\s-]?(?:%|per ?cent|$)[\s-]?(?:[A-Za-z-]{3,14}\s)?\(?$"
)
_LEVEL_IN_HEADER = r"([5-9]\d(?:\.\d{1,3})?) ?(?:%|percent) ?(?:CI|confidence)"
_BARE_ANCHOR = re.compile(r"\.(\d{1,9}+)%?(?: to |, ?| ?- ?)[-+]?\.?\d")
_OPENING = r"[(\[,;] ?[-+]?\d{0,9}$"
_BARE = rf"(?P<opening>[(\[,;]) ?{_LIMITS}(?=\s?[)\];,]| [A-Za-z/ ]{{1,12}}[)\];])"
_CREDIBLE = re.compile(r"credible intervals?[^\d.;]{1,12}\.?\d[^;)\]]{0,24}")
_ESTIMATE_AHEAD = rf"(?s:.*)(?<![\w.,])({NUMBER})%?(?: [A-Za-z/]{{1,9}}(?: Hg)?)? ?$"
_SPREAD = r"range|IQR|quartile|percentile|\b[mM]edian|\bSD\b|credible|CrI|HDI"
_ANY_P = r"[pP] ?[=<>≤]"
_VERSUS = (" vs ", " vs. ", " versus ", " v ")
_AGAINST = r"\b(?:vs?|versus|than|compared (?:with|to))\b"
_AGAINST_NEXT = r"[^,.()\[\]]{0,12}[)\];]{0,2}(?: [a-z/]{1,9})? (?:vs?\.?|versus) -?\d"


class _Printed(NamedTuple):
    start: int
    match: re.Match[str]
    level: float
    is_named: bool


def find_intervals(text: str, doubts: list[Doubt]) -> list[Mention]:
    """An interval without a level has the last one stated nearby, or else 95%."""
    named = _named(text, doubts)
    mentions: list[Mention] = []
    earlier: Subject | None = None
    in_text = None
    level, stated_at, floor = _USUAL_LEVEL, -_REACH_OF_LEVEL, 0
    for start, match, stated, is_named in sorted(
        named + _bare(text, named), key=attrgetter("start")
    ):
        if stated := stated or _level_in_header(text, max(floor, start - 300), start):
            level, stated_at = stated, start
        elif start - stated_at >= _REACH_OF_LEVEL:
            level = _USUAL_LEVEL
        limits, end = _limits(match), match.end()
        if not is_named and not _follows_its_estimate(text, floor, start, limits):
            continue
        reach = sentence_start(text, start, floor)
        previous = earlier if reach == floor else None
        shares_p = bool(previous) and not compiled(_ANY_P).search(text, floor, start)
        is_second = shares_p and _is_set_against(text[floor:start])
        is_one_of_two = is_second or bool(compiled(_AGAINST_NEXT).match(text, end))
        about = "difference" if is_named and "differen" in (match["about"] or "") else ""
        context = Context(about, previous.scale if previous else None, in_text, is_one_of_two)
        subject = subject_of(text, reach, start, limits, context)
        if subject.scale == "ratio" and limits.low >= 1000 and "," in match["low"]:
            limits = _limits(match, decimal_comma=True)
            subject = subject_of(text, reach, start, limits, context)
        is_in_series = start - stated_at < _REACH_OF_LEVEL
        if not is_named and not _is_confidence_interval(text, floor, start, subject, is_in_series):
            continue
        if subject.is_outside:
            doubts.append(Doubt(subject.start, end, "the estimate lies outside its interval"))
        else:
            estimate = Estimate(subject.scale, subject.value, subject.decimals, *limits[:4], level)
            # In `3.1 (CI) vs 4.2 (CI), p = .03` the p is about neither interval.
            is_own_measure = subject.is_named and not text.endswith(_VERSUS, 0, subject.start)
            is_alike = (
                previous
                and previous.has_unit == subject.has_unit
                and previous.scale == subject.scale
            )
            takes_p = not (shares_p and is_alike) or is_own_measure or bool(about)
            mentions.append(Mention(subject.start, end, estimate, takes_p=takes_p))
            earlier = subject
            if subject.scale and not subject.has_unit:
                in_text = subject.scale
        floor = end
    return mentions


def _is_set_against(gap: str) -> bool:
    against = compiled(_AGAINST).search(gap)
    # With more numbers in the gap, it is they that are compared.
    return bool(against) and len(compiled(r"\d[\d.]*").findall(gap)) <= 2


def _named(text: str, doubts: list[Doubt]) -> list[_Printed]:
    found = []
    for match in matches_at(_NAMED, text, places(text, *_NAME_ANCHORS)):
        start, level = match.start(), float(match["level"] or 0) / 100
        if text[max(start - 5, 0) : start] in (" 95% ", "(95% ", "[95% "):
            start, level = start - 4, _USUAL_LEVEL
        elif ahead := compiled(_LEVEL).search(text, max(start - 32, 0), start):
            start, level = ahead.start(), _as_level(ahead[1])
        if match["low"]:
            if level or match[0][:2] not in ("CL", "IC"):
                found.append(_Printed(start, match, level, is_named=True))
        elif level and not compiled(r"\d%? ?[(\[]-?\d").search(match[0], 8):
            doubts.append(Doubt(start, match.end(), "the interval lacks two readable limits"))
    for match in _CREDIBLE.finditer(text):
        doubts.append(Doubt(*match.span(), "a credible interval is not a test"))
    return found


def _bare(text: str, named: list[_Printed]) -> list[_Printed]:
    taken = {interval.match.end("low") for interval in named}
    found = []
    for anchor in _BARE_ANCHOR.finditer(text):
        point = anchor.start()
        if anchor.end(1) in taken:
            continue
        opening = compiled(_OPENING).search(text, max(point - 12, 0), point)
        if not opening or not (match := compiled(_BARE).match(text, opening.start())):
            continue
        # After a comma, "1.2, 3.4" is more likely the rest of a list.
        is_list = match["opening"] in ",;" and match["between"].strip() not in ("-", "to")
        if not is_list:
            found.append(_Printed(match.start(), match, 0, is_named=False))
    return found


def _as_level(percent: str) -> float:
    return round(float(percent.replace(",", ".")) / 100, 6)


def _level_in_header(text: str, start: int, end: int) -> float:
    """The 90 of `odds ratio (90% CI), 1.5 (1.1-2.0)`."""
    if text.find("CI", start, end) < 0 and text.find("confidence", start, end) < 0:
        return 0
    header = compiled(_LEVEL_IN_HEADER).search(text, start, end)
    return _as_level(header[1]) if header else 0


def _follows_its_estimate(text: str, floor: int, start: int, limits: Limits) -> bool:
    if not (ahead := compiled(_ESTIMATE_AHEAD).match(text, max(start - 30, floor), start)):
        return False
    size, decimals = number(ahead[1])
    return any(
        limits.low <= value <= limits.high and limits.is_central(value, decimals)
        for value in (size, -size)
    )


def _is_confidence_interval(
    text: str, floor: int, start: int, subject: Subject, is_in_series: bool
) -> bool:
    """A bare pair of limits may as well be a range or quartiles."""
    if not subject.scale or not (subject.is_named or is_in_series or subject.scale == "ratio"):
        return False
    return not compiled(_SPREAD).search(text, max(subject.start - 60, floor), start)


def _limits(match: re.Match[str], decimal_comma: bool = False) -> Limits:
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
