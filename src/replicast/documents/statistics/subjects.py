"""What an interval is about: the estimate before it, and the name of the measure."""

from math import isnan, nan
from typing import NamedTuple

from replicast.documents.statistics.limits import Limits
from replicast.documents.statistics.scales import Context, last_cue, scale_of
from replicast.documents.statistics.search import compiled
from replicast.documents.statistics.typography import NUMBER, number

_REACH = 220
_MOST_CANDIDATES = 8
_NEAR = 20
_PERCENT = ("%", " percent")
_LAST_NUMBER = rf"(?s:.*)(?<![\w.])(?<!\d,)({NUMBER})(?! \d\d\b(?! ?%|\.))"
_NOT_AN_ESTIMATE = (
    r"(?:(?:\b(?:[pPnNtzZ]|S[ED]M?|se|df)|[tF2] ?\([\d., ]{1,12}\)) ?[=<>±] ?-?"
    r"|[tFr2]\((?:\d+, )?)$"
)
_OWN_UNIT = (
    r" ?(?:%|°|per ?(?:cent|10|day|year)|/\d|[a-zµμ]{1,4}[A-Z]?/|"
    r"(?:day|week|month|year|hour|minute|point|death|case|event|[kmµμ]?g|[cm]m|m?L|ml|ms|h)s?\b)"
)
_OPENS_NAME = ("odds ", "hazard ", "risk ", "rate ", "mean ", "Odds ", "Hazard ", "Mean ")
_VALUE_BETWEEN = r"[\])]?[\s,=:]{1,3}-?\d*\.\d+%?[\s,;(\[]{1,3}"


class Subject(NamedTuple):
    """`is_named`: the measure stands just before the estimate, as in `OR 1.5`."""

    start: int
    value: float
    decimals: float
    scale: str
    has_unit: bool
    is_named: bool
    is_outside: bool


def subject_of(text: str, reach: int, place: int, limits: Limits, context: Context) -> Subject:
    """Read back from an interval at `place`, no further than `reach`."""
    reach = max(reach, place - _REACH)
    start, end, value, decimals = _estimate(text, reach, place, limits)
    has_unit = limits.is_percent or (
        text[end : end + 1] not in ";," and bool(compiled(_OWN_UNIT).match(text, end, place))
    )
    kind, cue_start, cue_end = last_cue(text, reach, place)
    is_outside = isnan(value) and kind not in ("", "quantity") and not context.stated
    is_outside = is_outside and bool(compiled(_VALUE_BETWEEN).fullmatch(text, cue_end, place))
    is_named = bool(kind) and (is_outside or start - cue_end <= 8)
    is_plainly_named = is_named and "(" not in text[cue_end:start]
    if kind == "difference" and not (is_plainly_named or has_unit) and limits.low > 0:
        # "The odds ratio for a difference of one unit was 1.2."
        kind = "ratio" if last_cue(text, reach, cue_start)[0] == "ratio" else kind
    # A name outside the estimate's brackets may belong to the story: "no difference (1.1, ...)".
    between = text[cue_end:start]
    is_sure = is_named or between.count("(") <= between.count(")")
    words = text[reach:start], text[end:place]
    scale = scale_of(kind, is_sure, words, value, decimals, limits, has_unit, context)
    if is_named and cue_start < start:
        start = _start_of_name(text, reach, cue_start, cue_end)
    return Subject(start, value, decimals, scale, has_unit, is_named, is_outside)


def _start_of_name(text: str, reach: int, start: int, end: int) -> int:
    """From the last word of a measure's name, or its abbreviation in brackets, to its first."""
    if text[end] in ")]}":
        _, spelled_start, spelled_end = last_cue(text, reach, start)
        start = spelled_start if spelled_end == start - 2 else start
    if text.endswith(_OPENS_NAME, reach, start):
        start -= next(len(word) for word in _OPENS_NAME if text.endswith(word, reach, start))
    return start


def _estimate(text: str, reach: int, place: int, limits: Limits) -> tuple[int, int, float, float]:
    """The nearest number in the middle of the interval; failing that, one inside and close by."""
    lopsided = None
    start = place
    for _ in range(_MOST_CANDIDATES):
        if not (match := compiled(_LAST_NUMBER).match(text, reach, start)):
            break
        start, end = match.span(1)
        value, decimals = number(match[1], limits.decimal_comma)
        ahead = text[max(start - 3, 0) : start]
        is_near = place - end <= _NEAR
        if "-" in ahead and (minus := compiled(r"(?<![\w%])- ?[$£€]?$").search(ahead)):
            value, start = -value, start - len(minus[0])
        elif value > limits.high and limits.low < 0 and limits.is_central(-value, decimals):
            # "A fall of 3.2 (95% CI -5.1 to -1.3)" carries its sign in words.
            value = -value
        if not limits.low <= value <= limits.high:
            continue
        is_adjacent = ahead[-1:] in " (" and (
            (decimals > 0 and place - end <= 3) or text[end:place].rstrip(" ,;([") in _PERCENT
        )
        if not (is_adjacent and "=" not in ahead) and compiled(_NOT_AN_ESTIMATE).search(
            text, max(start - 20, 0), start
        ):
            continue
        is_as_precise = decimals >= min(limits.low_decimals, limits.high_decimals)
        if is_adjacent or ((is_near or is_as_precise) and limits.is_central(value, decimals)):
            return start, end, value, decimals
        if lopsided is None and (is_near or (is_as_precise and limits.low >= 0 and decimals)):
            lopsided = start, end, value, decimals
        elif lopsided is None and limits.is_percent and text.startswith("%", end):
            lopsided = (start, end, value, decimals) if limits.low > 0 else None
    return lopsided or (place, place, nan, nan)
