"""Confidence intervals, named (`95% CI 0.6 to 0.9`) or bare (`HR 0.75 [0.6-0.9]`)."""

import re
from typing import NamedTuple

from replicast.read.statistics.records import Doubt, Estimate, Mention
from replicast.read.statistics.scales import Limits, Subject, is_central, subject_of
from replicast.read.statistics.typography import NUMBER, compiled, has_decimal_comma, number

USUAL_LEVEL = 0.95

_NAME = (
    r"(?:C(?<![A-Za-z].)(?:Is?|\.I\.|Ls?|onfidence\s[IiLl]\w{4,8})"
    r"|confidence[\s-]{1,2}(?:interval|limit|bound)s?|IC(?= ?9\d))"
)
_UNIT = r"(?:\s?(?:%|°|percent\b|(?!to\b|and\b)[A-Za-zµμ][A-Za-z/]{0,9}(?: Hg)?(?=,| to )))?"
_LIMITS = (
    rf"(?P<low_sign>[-+] ?)?[$£€]?(?P<low>{NUMBER}|\d\. \d{{1,4}})(?P<unit>{_UNIT})"
    r"(?P<between>\s?(?:to|and|[-,;~])\s{0,2}|(?<=\.\d\d) |(?<=\.\d\d\d) )"
    rf"(?P<high_sign>[-+] ?)?[$£€]?(?P<high>\d{{1,3}}\. \d{{1,4}}(?=[;,)\]%])|{NUMBER})"
    r"(?P<percent> ?%)?(?! ?[x×] ?10|[eE]-\d)"
)
_NAMED = (
    rf"{_NAME}(?:[\s_]?\(?(?P<level>[89]\d(?:\.\d+)?)(?: ?%|(?<=95)(?=[ :=]+[\[(]|[:=]))\)?(?![-,]| to))?"
    r"(?:,? (?:or )?[(\[{¿]?(?:\d\d ?% ?)?C\.?[IL]\.?s?[)\]}¿]?)?"
    r"(?:\s(?:for|of|on|around)\s[A-Za-z][A-Za-z\s'-]{0,50}?)??"
    r"(?:\s(?:of|was|were|is|from|between|rang(?:ed|ing) from))?"
    rf"(?:[\s,:;=¼)\]]{{0,5}}+[(\[]?\s?{_LIMITS}|[\s,:;=(\[]{{1,5}}+(?P<rest>[-<>]?[\d.∞][^\s;)]{{0,20}}))"
)
_LEVEL = (
    r"(?<![\d.])(\d\d(?:[.,]\d{1,3})?)[\s-]?(?:%|per ?cent|(?=C))[\s-]?(?:[A-Za-z-]{3,14}\s)?\(?$"
)
_ANY_LEVEL = r"(\d\d(?:\.\d{1,3})?) ?(?:%|percent) ?(?:CI|confidence)"
_BARE_HINT = re.compile(r"[(\[,;] ?[-+]?[\d.]{1,12}+%?(?: to |, ?| ?- ?)[-+]?\.?\d")
_BARE = rf"(?P<opening>[(\[,;]) ?{_LIMITS}(?=\s?[)\];,]| [A-Za-z/ ]{{1,12}}[)\];])"
_ESTIMATE_AHEAD = rf"(?s:.*)(?<![\w.,])({NUMBER})%?(?: [A-Za-z/]{{1,9}}(?: Hg)?)? ?$"
_SPREAD = r"range|IQR|quartile|percentile|\b[mM]edian|\bSD\b|credible|CrI|HDI"
_REACH_OF_LEVEL = 3000


class _Printed(NamedTuple):
    start: int
    match: re.Match[str]
    level: float
    is_named: bool


def find_intervals(text: str, doubts: list[Doubt]) -> list[Mention]:
    named = _named(text, doubts) if "C" in text or "confidence" in text else []
    printed = sorted(named + _bare(text, named), key=lambda interval: interval.start)
    mentions: list[Mention] = []
    earlier: Subject | None = None
    level, stated_at, floor = USUAL_LEVEL, -_REACH_OF_LEVEL, 0
    for start, match, stated, is_named in printed:
        limits = _limits(match)
        if stated:
            level, stated_at = stated, start
        elif header := _level_in_header(text, max(floor, start - 300), start):
            level, stated_at = header, start
        elif start - stated_at >= _REACH_OF_LEVEL:
            level = USUAL_LEVEL
        subject = subject_of(text, floor, start, limits, earlier)
        in_series = start - stated_at < _REACH_OF_LEVEL
        if not is_named and not _is_confidence_interval(
            text, floor, start, subject, limits, in_series
        ):
            continue
        end = match.end()
        if subject.fault:
            doubts.append(Doubt(subject.start, end, subject.fault))
        else:
            estimate = Estimate(subject.scale, subject.value, subject.decimals, *limits[:4], level)
            mentions.append(Mention(subject.start, end, estimate))
            earlier = subject
        floor = end
    return mentions


def _named(text: str, doubts: list[Doubt]) -> list[_Printed]:
    found = []
    for match in compiled(_NAMED).finditer(text):
        start, level = match.start(), float(match["level"] or 0) / 100
        if text[max(start - 5, 0) : start] in (" 95% ", "(95% ", "[95% "):
            start, level = start - 4, USUAL_LEVEL
        elif ahead := compiled(_LEVEL).search(text, max(start - 32, 0), start):
            percent = float(ahead[1].replace(",", "."))
            if percent >= 50:
                start, level = ahead.start(), round(percent / 100, 6)
        if match["low"]:
            if level or match[0][:2] not in ("CL", "IC"):
                found.append(_Printed(start, match, level, is_named=True))
        elif level and not compiled(r"\s?[(\[]").match(text, match.end()):
            doubts.append(Doubt(start, match.end(), "the interval lacks two readable limits"))
    return found


def _bare(text: str, named: list[_Printed]) -> list[_Printed]:
    ends = {interval.match.end() for interval in named}
    found = []
    for hint in _BARE_HINT.finditer(text):
        start = hint.start()
        if start < 2 or text[start - 1] == "I" or not (match := compiled(_BARE).match(text, start)):
            continue
        # After a comma, "1.2, 3.4" is more likely the rest of a list.
        is_list = match["opening"] in ",;" and match["between"].strip() not in ("-", "to")
        if match.end() not in ends and not is_list and "." in match["low"] + match["high"]:
            found.append(_Printed(start, match, 0, is_named=False))
    return found


def _level_in_header(text: str, start: int, end: int) -> float:
    """The 90 of `odds ratio (90% CI), 1.5 (1.1-2.0)`."""
    header = compiled(_ANY_LEVEL).search(text, start, end)
    return round(float(header[1]) / 100, 6) if header and float(header[1]) >= 50 else 0


def _is_confidence_interval(
    text: str, floor: int, start: int, subject: Subject, limits: Limits, in_series: bool
) -> bool:
    """A bare pair of limits may as well be a range, quartiles or a pair of citations."""
    if subject.fault or not (subject.is_named or (in_series and subject.scale)):
        return False
    ahead = compiled(_ESTIMATE_AHEAD).match(text, max(start - 30, floor), start)
    if not ahead or number(ahead[1])[0] != abs(subject.value):
        return False
    if not is_central(subject.value, subject.decimals, limits) and subject.scale != "reduction":
        return False
    return not compiled(_SPREAD).search(text, max(subject.start - 60, floor), start)


def _limits(match: re.Match[str]) -> Limits:
    low_text, high_text = match["low"].replace(" ", ""), match["high"].replace(" ", "")
    comma = "," in low_text + high_text and any(map(has_decimal_comma, (low_text, high_text)))
    low, low_decimals = number(low_text, comma)
    high, high_decimals = number(high_text, comma)
    if "-" in (match["low_sign"] or ""):
        low = -low
    # Old records write the dash of a range as two hyphens.
    if "-" in (match["high_sign"] or "") and not (match["between"] == "-" and low >= 0):
        high = -high
    is_percent = bool(match["percent"]) or "%" in match["unit"] or "percent" in match["unit"]
    if high < low:
        return Limits(high, low, high_decimals, low_decimals, is_percent, comma)
    return Limits(low, high, low_decimals, high_decimals, is_percent, comma)
