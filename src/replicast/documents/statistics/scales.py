"""What an interval is about: its estimate, and the scale that says where "no effect" lies.

A ratio of 0.99 taken for a difference would be a huge effect. So the scale comes from a name, or
else from the wording and the shape of the interval together; in doubt there is none, and no z.
"""

from math import isnan, nan
from typing import NamedTuple

from replicast.documents.statistics.limits import Limits
from replicast.documents.statistics.search import compiled
from replicast.documents.statistics.typography import NUMBER, number

_LARGEST_UNNAMED_RATIO = 30
_LARGEST_USUAL_ARR = 0.3
_CUES = {
    "reduction": r"[Ee]fficac\w+|[Ee]ffectiveness|VE|RRR|[Rr]elative(?: risk| rate)? reductions?",
    "ratio": (
        r"[Rr]atios?|[aAcmps]?(?:OR|HR|RR)s?|IRRs?|S[MI]Rs?|a?PRs?|[SMP][HO]R|RH|GMR|[NP]?LR|[Oo]dds"
        r"|[Rr]elative (?:risk|hazard|rate)s?(?! reduction)|[Ee]xp ?\([bBβ]\)|fold|(?<=by a )factor"
        r"|times(?= (?:as|the|more|less|[a-z]+er)\b)"
    ),
    "correlation": (
        r"(?:r|r ?[sS]|rho|ρ)(?: ?\(\d+\))?(?= ?[=:¼,]| -?[\d.])"
        r"|[Cc]orrelations?(?: coefficients?)?"
    ),
    "difference": (
        r"[Dd]ifferences?|[SW]?MD|M[ _]?[Dd]iff(?:erence)?|ΔM|Δ(?= ?=)"
        r"|RD|ARR|ATE|(?:log|ln)(?:OR|HR|RR?)"
        r"|[Ss]lopes?|[Ee]ffect sizes?|indirect effect"
        r"|(?:[bBdg]|γ|ab|d ?z|ES)(?= ?[=¼]| -?[\d.])|(?:[Bb]eta|β)(?![ -][a-z])"
        r"|(?<!correlation )[Cc]oefficients?"
        r"|[Aa]bsolute(?: risk| rate)? (?:reduction|increase|decrease)s?"
        r"|percentage points?|[Ee]lasticity"
    ),
    "quantity": (
        r"[Pp]revalence|[Ss]ensitivity|[Ss]pecificity|AUC|area under|kappa|κ|ICC|NN[TH]|needed to"
        r"|predictive value|[cC][ -](?:statistic|index)|(?:M|[Mm]ean)(?= ?=)"
        r"|η\w?\w?|ω|[Rr] ?[2²]|I ?[2²]"
        r"|(?:probability|absolute risk|proportion|incidence)(?=[,=:]? \d)"
        r"|(?<=intraclass )correlation|(?<=cost-)effectiveness|(?<=cost-effectiveness )ratios?"
    ),
}
# The later kinds come first, so that "intraclass correlation" is no correlation.
_KINDS = "|".join(f"(?P<{kind}>{cues})" for kind, cues in reversed(_CUES.items()))
_LAST_CUE = rf"(?s:.*)\b(?=[A-Za-zβγρκηωΔ])(?:{_KINDS})(?![A-Za-z])"
_LOGGED = ("log ", "log-", "log(", "ln ", "ln(", "log odds ", "log hazard ", "log response ")
_FALL = r"reduc|decreas|lower|less|fewer|declin|fell"
_RISE = (
    r"increas|higher|more|greater|chang|gain|improve|rose|rise|excess|longer|shorter|loss"
    r"|larger|smaller|faster|slower"
)
_CHANGE_BEFORE = (
    rf"(?:\bby|\b(?:{_FALL}|{_RISE}|effect|estimate(?= ?=))\w*"
    r"(?:(?: in(?: [\w-]+){1,5})? (?:of|was|is))?[,:=\s]*)"
    r"(?: about| approximately| an average of| an?)?\s?$"
)
_CHANGE_AFTER = rf"[^(;,\[]{{0,24}}\b(?:{_FALL}|{_RISE})"
CHANGE_NEXT = r"[)\]]( (?:increase|decrease|reduction|decline|rise|higher|lower|greater))\b"
_LEVEL_BEFORE = (
    r"\b(?:from|to|at|mean|median|average|rates?|scores?|incidence|accuracy|probability)"
    r"\b[^;(]{0,25}$"
)
_RISK = r"risk|likel|associat|odds|hazard|predict|\bvs\b"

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


class Context(NamedTuple):
    """What the text says beyond the words just before an estimate."""

    stated: str
    """The kind that the interval itself names: `95% CI for the difference`."""
    in_sentence: str | None
    """The scale of the sentence's previous interval."""
    in_text: str | None
    """The last scale that the text gave to a number without a unit."""
    is_one_of_two: bool
    """Whether it is set against another estimate: `3.1 (CI) vs 4.2 (CI)`."""
    change_next: str
    """The last word of `a 1.2% (CI) increase`."""


class Subject(NamedTuple):
    """`is_named`: the measure stands just before the estimate, as in `OR 1.5`."""

    start: int
    value: float
    decimals: float
    scale: str
    has_unit: bool
    is_named: bool
    is_outside: bool
    is_group_mean: bool


def _last_cue(text: str, start: int, end: int) -> tuple[str, int, int]:
    """The kind of the last measure named between two places, and its span."""
    cue = compiled(_LAST_CUE).match(text, start, end)
    if not cue or not (kind := cue.lastgroup):
        return "", end, end
    is_logged = kind == "ratio" and text.endswith(_LOGGED, start, cue.start(kind))
    return "difference" if is_logged else kind, *cue.span(kind)


def _scale_of(
    kind: str,
    is_sure: bool,
    words: tuple[str, str],
    value: float,
    decimals: float,
    limits: Limits,
    has_unit: bool,
    context: Context,
) -> str:
    """`kind` is the last cue, and `words` are those before and after the estimate."""
    low, high = limits.low, limits.high
    if context.stated:
        kind, is_sure = context.stated, True
    is_percent = limits.is_percent or words[1].lstrip().startswith(("%", "percent"))
    if low == high:
        return ""
    if kind == "ratio" and low >= 0 and is_sure and not is_percent:
        # Mortality and bioequivalence ratios are often printed times 100.
        return "" if 40 < low < 300 and high < 3 * low else "ratio"
    if kind == "correlation" and low > -1 and high < 1:
        return "correlation"
    if kind == "reduction" and high <= 100 and (has_unit or high > 2) and is_sure:
        return "reduction"
    if not kind and context.in_sentence == "reduction" and high <= 100:
        return "reduction"
    if kind == "difference" and is_sure and not (context.is_one_of_two and low > 0):
        return "difference"
    if kind == "quantity" and low >= 0 and is_sure:
        return ""
    if isnan(value):
        return "difference" if low < 0 else ""
    if context.change_next:
        words = words[0], context.change_next
    scale = _unnamed(kind, words, value, decimals, limits, has_unit, context)
    is_reduction = scale == "difference" and is_percent and _is_reduction(words, value, limits)
    return "reduction" if is_reduction else scale


def _unnamed(
    kind: str,
    words: tuple[str, str],
    value: float,
    decimals: float,
    limits: Limits,
    has_unit: bool,
    context: Context,
) -> str:
    if limits.low < 0:
        return "difference"
    before, after = words
    is_even, is_even_in_logs = limits.shapes(value, decimals)
    can_be_ratio = not has_unit and value < _LARGEST_UNNAMED_RATIO
    if can_be_ratio and (kind or context.in_sentence) == "ratio":
        return "ratio" if is_even_in_logs or not is_even else ""
    if context.is_one_of_two:
        return ""
    is_change = compiled(_CHANGE_BEFORE).search(before[-60:]) or compiled(_CHANGE_AFTER).match(
        after
    )
    may_be_risk = context.in_text == "ratio" or compiled(_RISK).search(before)
    if is_change and (has_unit or not is_even_in_logs or (is_even and not may_be_risk)):
        return "difference"
    if not is_change and compiled(_LEVEL_BEFORE).search(before[-40:]):
        return ""
    if can_be_ratio and is_even_in_logs and context.in_sentence != "":
        if context.in_text == "ratio" or (not is_even and may_be_risk):
            return "ratio"
        if context.in_sentence != "difference":
            return ""
    return "difference" if context.in_sentence == "difference" and is_even else ""


def _is_reduction(words: tuple[str, str], value: float, limits: Limits) -> bool:
    """Whether a fall in percent is more nearly central as one minus a ratio than as it stands."""
    ratio = limits._replace(low=100 - limits.high, high=100 - limits.low)
    fits = ratio.off_centre_in_logs(100 - value) < limits.off_centre(value) - 0.02
    return fits and bool(compiled(_FALL).search(words[0] + words[1]))


def subject_of(text: str, reach: int, place: int, limits: Limits, context: Context) -> Subject:
    """Read back from an interval at `place`, no further than `reach`."""
    reach = max(reach, place - _REACH)
    start, end, value, decimals = _estimate(text, reach, place, limits)
    has_unit = limits.is_percent or (
        text[end : end + 1] not in ";," and bool(compiled(_OWN_UNIT).match(text, end, place))
    )
    kind, cue_start, cue_end = _last_cue(text, reach, place)
    is_outside = isnan(value) and kind not in ("", "quantity") and not context.stated
    is_outside = is_outside and bool(compiled(_VALUE_BETWEEN).fullmatch(text, cue_end, place))
    is_named = bool(kind) and (is_outside or start - cue_end <= 8)
    is_plainly_named = is_named and "(" not in text[cue_end:start]
    if kind == "difference" and not (is_plainly_named or has_unit) and limits.low > 0:
        # "The odds ratio for a difference of one unit was 1.2."
        kind = "ratio" if _last_cue(text, reach, cue_start)[0] == "ratio" else kind
    if text[cue_start:cue_end] == "ARR" and value > _LARGEST_USUAL_ARR and not has_unit:
        # An adjusted risk ratio, or an absolute risk reduction.
        kind = "ratio" if limits.shapes(value, decimals)[1] else kind
    # A name outside the estimate's brackets may belong to the story: "no difference (1.1, ...)".
    between = text[cue_end:start]
    is_sure = is_named or between.count("(") <= between.count(")")
    words = text[reach:start], text[end:place]
    scale = _scale_of(kind, is_sure, words, value, decimals, limits, has_unit, context)
    is_group_mean = is_named and text[cue_start:cue_end] in ("M", "mean", "Mean")
    is_group_mean = is_group_mean and "differen" not in text[max(cue_start - 25, 0) : cue_start]
    if is_named and cue_start < start:
        start = _start_of_name(text, reach, cue_start, cue_end)
    return Subject(start, value, decimals, scale, has_unit, is_named, is_outside, is_group_mean)


def _start_of_name(text: str, reach: int, start: int, end: int) -> int:
    """From the last word of a measure's name, or its abbreviation in brackets, to its first."""
    if text[end] in ")]}":
        _, spelled_start, spelled_end = _last_cue(text, reach, start)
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
        # In "with 40 patients, the 95% CI was", the interval opens a clause of its own.
        is_near = place - end <= _NEAR and not text.endswith("the ", 0, place)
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
