"""Estimates with an interval, each read in the light of those before it, or a standard error."""

import re
from dataclasses import dataclass
from math import isnan, nan

from replicast.documents.statistics.limits import (
    Bracket,
    Limits,
    find_brackets,
    level_in_header,
    limits_of,
)
from replicast.documents.statistics.records import Doubt, Estimate, Mention
from replicast.documents.statistics.scales import CHANGE_NEXT, Context, Subject, subject_of
from replicast.documents.statistics.search import compiled, matches_before, places, sentence_start
from replicast.documents.statistics.typography import NUMBER, SPACE, number

_USUAL_LEVEL = 0.95
_REACH_OF_LEVEL = 3000
_REACH_OF_HEADER = 300
_ESTIMATE_AHEAD = rf"(?s:.*)(?<![\w.,^])({NUMBER})%?(?: [A-Za-z/]{{1,9}}(?: Hg|\^?[23²³])?)? ?$"
_SPREAD = r"range|IQR|quartile|percentile|\b[mM]edian|\bSD\b|credible|CrI|HDI"
_ANY_P = r"(?:[pP]|trend|values?|interaction)\)? ?[=<>≤]"
_VERSUS = (" vs ", " vs. ", " versus ", " v ")
_AGAINST = r"\b(?:vs?|versus|than|compared (?:with|to))\b"
_AGAINST_LAST = (
    r"[\d%)\];](?: [A-Za-z/]{1,6})? (?:vs?\.?|versus)(?: [a-z]{1,14}){0,4} -?[\d.]+%?"
    r"(?: [A-Za-z/]{1,6})?[ ,;(\[]{0,3}$"
)
_TWO_NUMBERS = rf"(?<![\w.])(-?)({NUMBER})[^\d]{{1,30}}?(-?)({NUMBER})[^\d]*$"
_CENTRAL = 0.05
_AGAINST_NEXT = r"[^,.()\[\]]{0,12}[)\];]{0,2}(?: [a-z/]{1,9})? (?:vs?\.?|versus) -?\d"

_DIFFERENCE = (
    r"ab(?<!\w..)|b(?<!\w.)(?:eta)?|B(?<!\w.)(?:eta)?|β(?: ?\d)?|γ(?: ?\d\d?)?"
    r"|d(?<!\w.)(?:[ _]?(?:z|av|rm))?|g(?<![\w/].)"
    r"|(?:estimate|coefficient|slope|elasticity|effect|difference(?<!for the difference))"
    r"(?: (?:on|of|for)(?: [A-Za-z-]{1,15}){1,5}(?= (?:is|was) ))?"
    r"|[cC]oeff?\.?|Estimate|by(?<!\w..)"
)
_ERROR = (
    r"(?:SE(?:[ _]?[bB]|\([bB]\))?|se|[sS]\.[eE]\.|(?:robust )?standard error|std\. err(?:or|\.))"
)
_COEFFICIENT_ANCHORS = [
    re.compile(
        rb"=(?:(?<=[bBdgaetzvmf.] .)|(?<=[bBdgaetzvmf.].)|(?<=b\d.)|(?<=b\d .)|(?<=b \d .))"
    ),
    re.compile(rb"R(?<=[HOR].)[ =:,]{1,3}[\d.]{1,9}[,; ][ (][pP]"),
    re.compile(rb"S(?<!\w.)\.?E[bB]?\b"),
    re.compile(rb"\.(?:e\.(?<=\bs...)| err(?<=std\. err))"),
    re.compile(rb"d error(?<=standard error)"),
]
_LONGEST_NAME, _LONGEST_HEAD = 26, 60
_COEFFICIENT = (
    rf"(?P<name>{_DIFFERENCE}|OR|HR|RR)(?P<declared> ?(?:±|\+/-) ?{_ERROR})?"
    rf"(?:{SPACE}[=:¼]|,? (?:of |is |was )?){SPACE}"
    rf"(?P<minus>-{SPACE})?(?P<value>{NUMBER})(?! \d|[eE]-|\s?[x×]\s?10)"
    rf"(?:%?(?: [a-z]{{2,12}}){{0,2}}(?:\s?[,;(\[]\s?|,? with an? )"
    rf"{_ERROR}\s?(?:[=:¼,]|of)?\s?(?P<se>{NUMBER})"
    rf"|\s?(?:±|\+/-)\s?(?P<spread>{NUMBER})(?P<named> \(?{_ERROR}\b)?)?"
)


@dataclass(slots=True)
class _Series:
    """What the intervals so far have established. Papers name a level and a measure only once."""

    end: int = 0
    last: Subject | None = None
    scale_without_unit: str | None = None
    level: float = _USUAL_LEVEL
    level_holds_until: int = 0


def find_intervals(text: str, shape: bytes, doubts: list[Doubt]) -> list[Mention]:
    """An interval without a level has the last one stated nearby, or else 95%."""
    series = _Series()
    mentions = []
    for bracket in find_brackets(text, shape, doubts):
        start = bracket.start
        since = max(series.end, start - _REACH_OF_HEADER)
        if stated := bracket.level or level_in_header(text, since, start):
            series.level, series.level_holds_until = stated, start + _REACH_OF_LEVEL
        elif start >= series.level_holds_until:
            series.level = _USUAL_LEVEL
        if mention := _read_interval(text, bracket, series, doubts):
            mentions.append(mention)
    return mentions


def _read_interval(
    text: str, bracket: Bracket, series: _Series, doubts: list[Doubt]
) -> Mention | None:
    start, match, _, is_named = bracket
    limits, end = limits_of(match), match.end()
    if not is_named and not _follows_its_estimate(text, series.end, start, limits):
        return None
    reach = sentence_start(text, start, series.end)
    previous = series.last if reach == series.end else None
    # A neighbour in the sentence that had no p of its own.
    rival = previous if previous and not compiled(_ANY_P).search(text, reach, start) else None
    before = text[max(start - 60, reach - 1, 0) : start]
    is_second = " v" in before and bool(compiled(_AGAINST_LAST).search(before))
    stated = is_named and "differen" in (match["about"] or "")
    if is_second and _is_of_the_difference(before, limits):
        is_second, stated, reach = False, True, start
    change_next = compiled(CHANGE_NEXT).match(text, end)
    context = Context(
        "difference" if stated else "",
        previous.scale if previous else None,
        series.scale_without_unit,
        is_second
        or (bool(rival) and _is_set_against(text[reach:start]))
        or bool(compiled(_AGAINST_NEXT).match(text, end)),
        change_next[1] if change_next else "",
    )
    subject = subject_of(text, reach, start, limits, context)
    if subject.scale == "ratio" and limits.low >= 1000 and "," in match["low"]:
        limits = limits_of(match, decimal_comma=True)
        subject = subject_of(text, reach, start, limits, context)
    if not bracket.level and not _is_confidence_interval(text, bracket, subject, series):
        return None
    series.end = end
    if subject.is_group_mean:
        return None
    if subject.is_outside:
        doubts.append(Doubt(subject.start, end, "the estimate lies outside its interval"))
        return None
    series.last = subject
    if subject.scale and not subject.has_unit:
        series.scale_without_unit = subject.scale
    estimate = Estimate(subject.scale, subject.value, subject.decimals, *limits[:4], series.level)
    is_compared = is_second or (rival and _are_compared(text, rival, subject, context))
    takes_p = bool(context.stated) or not is_compared
    return Mention(subject.start, end, estimate, True, takes_p)


def _is_of_the_difference(before: str, limits: Limits) -> bool:
    """In `61 vs 45; 95% CI 6 to 26`, the interval is around neither number but their gap."""
    if not (pair := compiled(_TWO_NUMBERS).search(before)):
        return False
    first, second = (number(pair[at + 1])[0] * (-1 if pair[at] else 1) for at in (1, 3))
    off_centre = min(limits.off_centre(first - second), limits.off_centre(second - first))
    return off_centre < min(_CENTRAL, limits.off_centre(second))


def _are_compared(text: str, first: Subject, second: Subject, context: Context) -> bool:
    """In `3.1 (CI) vs 4.2 (CI), p = .03` the p is about neither interval."""
    if second.scale == "ratio" and not context.is_one_of_two:
        return False
    if second.is_named and not text.endswith(_VERSUS, 0, second.start):
        return False
    return (first.scale, first.has_unit) == (second.scale, second.has_unit)


def _is_set_against(gap: str) -> bool:
    against = compiled(_AGAINST).search(gap)
    # With more numbers in the gap, it is they that are compared.
    return bool(against) and len(compiled(r"\d[\d.]*").findall(gap)) <= 2


def _follows_its_estimate(text: str, floor: int, start: int, limits: Limits) -> bool:
    if not (ahead := compiled(_ESTIMATE_AHEAD).match(text, max(start - 30, floor), start)):
        return False
    size, decimals = number(ahead[1])
    return any(
        limits.low <= value <= limits.high and limits.is_central(value, decimals)
        for value in (size, -size)
    )


def _is_confidence_interval(text: str, bracket: Bracket, subject: Subject, series: _Series) -> bool:
    """Without a level, CI may be a cardiac index, and bare limits a range or quartiles."""
    has_level = bracket.start < series.level_holds_until
    if bracket.is_named:
        return has_level or subject.is_named or not isnan(subject.value)
    if not subject.scale or not (has_level or subject.is_named or subject.scale == "ratio"):
        return False
    return not compiled(_SPREAD).search(text, max(subject.start - 60, series.end), bracket.start)


def _earliest_start(text: str, anchor: int) -> int:
    """A sign follows the name at once. A standard error follows the estimate too."""
    return anchor - (_LONGEST_NAME if text[anchor] in "=R" else _LONGEST_HEAD)


def find_coefficients(text: str, shape: bytes) -> list[Mention]:
    mentions = []
    for match in matches_before(
        _COEFFICIENT, text, places(shape, *_COEFFICIENT_ANCHORS), _earliest_start
    ):
        name, declared, minus, printed, error, spread, named = match.groups()
        # A plain ± may be a standard deviation.
        error = error or ((declared or named) and spread)
        scale = "ratio" if name in ("OR", "HR", "RR") else "difference"
        # "Group B 12" and "5 g of 10" name no coefficient.
        is_mere_letter = (
            name in ("ab", "b", "B", "d", "g") and "=" not in match[0] and "¼" not in match[0]
        )
        if is_mere_letter or (name == "by" and not error) or (scale == "ratio" and minus):
            continue
        size, decimals = number(printed)
        se, se_decimals = number(error) if error else (nan, nan)
        estimate = Estimate(
            scale, -size if minus else size, decimals, se=se, se_decimals=se_decimals
        )
        mentions.append(Mention(*match.span(), estimate, firm=bool(error)))
    return mentions
