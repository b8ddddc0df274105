"""What an interval is about: its estimate, and the scale that says where "no effect" lies."""

from math import isnan, log, nan
from typing import NamedTuple

from replicast.read.statistics.sentences import sentence_start
from replicast.read.statistics.typography import NUMBER, compiled, number

_REACH = 220
_MOST_CANDIDATES = 8
_OFF_CENTRE = 0.1
"""How far from the middle, as a share of the width, an estimate may lie and count as central."""

_LAST_NUMBER = rf"(?s:.*)(?<![\w.])(?<!\d,)({NUMBER})"
_NOT_AN_ESTIMATE = r"(?:\b(?:[pPnNtzZ]|S[ED]M?|se|df)|\)) ?[=<>] ?-?$"
_CUES = {
    "reduction": r"efficacy|effectiveness|VE|RRR|[Rr]elative(?: risk)? reduction",
    "ratio": (
        r"[Rr]atios?|[aAcmps]?(?:OR|HR|RR)s?|IRRs?|S[MI]Rs?|a?PRs?|[SMP][HO]R|RH|GMR|LR|[Oo]dds"
        r"|[Rr]elative (?:risk|hazard|rate|odd)s?|[Ee]xp ?\([bBβ]\)|fold|times"
    ),
    "difference": (
        r"[Dd]ifferences?|[SW]?MD|RD|ARR|ATE|beta|β|[Ss]lopes?|[Ee]ffect sizes?|[Cc]orrelations?"
        r"|(?:[bBdgr]|rho|ρ|γ|ab|d ?z|ES)(?= ?[=:¼(]| -?[\d.])|[Cc]oefficients?|indirect effect"
        r"|[Aa]bsolute(?: risk)? (?:reduction|increase|decrease)s?|percentage points?"
    ),
    "quantity": (
        r"[Pp]revalence|[Ss]ensitivity|[Ss]pecificity|AUC|area under|kappa|κ|ICC|NN[TH]|needed to"
        r"|predictive value|[cC][ -](?:statistic|index)|M(?= ?=)|η|ω|R ?[2²]|I ?[2²]|intraclass \w+"
        r"|cost-effectiveness(?: ratios?)?|(?:mortality|fatality|sex) ratios?(?= \D{0,30}\d{3})"
    ),
}
_LAST_CUE = r"(?s:.*)\b(?:" + "|".join(f"(?P<{k}>{v})" for k, v in _CUES.items()) + r")(?![A-Za-z])"
_CHANGE = (
    r"\b(?:(?P<fall>reduc|decreas|lower|less|fewer|declin|fell)"
    r"|increas|higher|more|greater|chang|gain|improve|ros|rise|excess|longer|shorter|effect|loss)"
)
_ONE_OF_TWO = r"\b(?:from|to|vs\.?|versus|compared (?:with|to))\s\(?$"
_RISK = r"risk|likel|associat|odds|hazard|predict"
_OWN_UNIT = r" ?(?:%|percent|per (?:10|cent)|(?:day|week|month|year|point|kg|mm|mg|cm|mL)s?\b)"


class Limits(NamedTuple):
    low: float
    high: float
    low_decimals: int
    high_decimals: int
    is_percent: bool
    decimal_comma: bool


class Subject(NamedTuple):
    """`is_named`: the text names the measure just before the estimate, as in `OR 1.5`."""

    start: int
    value: float
    decimals: float
    scale: str
    has_unit: bool
    is_named: bool
    fault: str = ""


def subject_of(
    text: str, floor: int, place: int, limits: Limits, earlier: Subject | None
) -> Subject:
    """Read back from an interval at `place`, no further than `floor`, the end of the last one."""
    opening = sentence_start(text, place)
    reach = max(floor, opening, place - _REACH)
    start, end, value, decimals = _estimate(text, reach, place, limits)
    cue = compiled(_LAST_CUE).match(text, reach, place)
    kind = (cue.lastgroup or "") if cue else ""
    is_named = bool(cue and kind != "quantity" and 0 <= start - cue.end() <= 8)
    has_unit = limits.is_percent or bool(compiled(_OWN_UNIT).match(text, end, place))
    fault = ""
    if limits.low == limits.high:
        kind = "quantity"
    elif (
        isnan(value) and cue and kind == "ratio" and _is_followed_by_number(text, cue.end(), place)
    ):
        start, fault = cue.start(kind), "the estimate lies outside its interval"
    elif cue and is_named:
        start = cue.start(kind)
    same_sentence = earlier is not None and earlier.start >= opening
    if not kind or (kind == "ratio" and has_unit and not is_named):
        kind = _unnamed_scale(text[reach:start], text[end:place], value, decimals, limits, has_unit)
        if earlier and earlier.has_unit == has_unit and not cue:
            kind = _inherited(kind, earlier.scale, same_sentence, value, limits)
    scale = _possible_scale(kind, value, decimals, limits, has_unit)
    return Subject(start, value, decimals, scale, has_unit, is_named, fault)


def _is_followed_by_number(text: str, start: int, end: int) -> bool:
    return bool(compiled(r"\]?[\s,=:]{1,3}\d+\.\d+[\s,;(\[]{1,3}").fullmatch(text, start, end))


def _estimate(text: str, reach: int, place: int, limits: Limits) -> tuple[int, int, float, float]:
    """The nearest number in the middle of the interval; failing that, the nearest one inside."""
    lopsided = None
    before = place
    for _ in range(_MOST_CANDIDATES):
        if not (match := compiled(_LAST_NUMBER).match(text, reach, before)):
            break
        before, end = match.span(1)
        value, decimals = number(match[1], limits.decimal_comma)
        ahead = text[max(before - 3, 0) : before].rstrip("$£€")
        if (
            ahead.endswith(("-", "- "))
            and not ahead.rstrip("- ")[-1:].isalnum()
            or ahead[-2:] == " -"
        ):
            value, before = -value, text.rindex("-", 0, before)
        # "A decrease of 3.2 (95% CI -5.1 to -1.3)" carries its sign in words.
        elif limits.high <= 0 or (value > limits.high and limits.low < -limits.high):
            value = -value
        if not limits.low <= value <= limits.high:
            continue
        if "=" in ahead and compiled(_NOT_AN_ESTIMATE).search(text, max(before - 8, 0), before):
            continue
        is_near = place - end <= 12
        if (is_near and lopsided is None and decimals >= limits.low_decimals > 0) or is_central(
            value, decimals, limits
        ):
            return before, end, value, decimals
        if lopsided is None and (is_near or decimals == limits.low_decimals > 0):
            lopsided = before, end, value, decimals
    return lopsided or (place, place, nan, nan)


def is_central(value: float, decimals: float, limits: Limits) -> bool:
    allowed = _OFF_CENTRE + 10.0**-decimals / 2 / max(limits.high - limits.low, 1e-300)
    return min(_off_centre(value, limits), _off_centre_in_logs(value, limits)) <= allowed


def _off_centre(value: float, limits: Limits) -> float:
    low, high = limits[:2]
    return abs(value - (low + high) / 2) / (high - low) if high > low else 0


def _off_centre_in_logs(value: float, limits: Limits) -> float:
    low, high = limits[:2]
    if not (0 < low < high and value > 0):
        return 1
    return abs(log(value * value / (low * high))) / 2 / log(high / low)


def _unnamed_scale(
    before: str, after: str, value: float, decimals: float, limits: Limits, has_unit: bool
) -> str:
    """From the verbs around the estimate and the shape of the interval."""
    if limits.low < 0 and not has_unit:
        return "difference"
    if compiled(_ONE_OF_TWO).search(before[-16:]):
        return "quantity"
    change = compiled(_CHANGE).search(before[-60:] + after[:30])
    if has_unit:
        if not change:
            return ""
        return "reduction" if change["fall"] and _fits_reduction(value, limits) else "difference"
    in_logs, as_printed = _off_centre_in_logs(value, limits), _off_centre(value, limits)
    if in_logs < min(as_printed, _OFF_CENTRE) and compiled(_RISK).search(before):
        return "ratio"
    return "difference" if change and as_printed < min(in_logs / 2, _OFF_CENTRE) else ""


def _inherited(kind: str, earlier: str, same_sentence: bool, value: float, limits: Limits) -> str:
    """Papers name the measure once, and give later estimates bare."""
    if earlier == "ratio" and limits.low > 0:
        in_logs = _off_centre_in_logs(value, limits)
        fits = in_logs <= _OFF_CENTRE and in_logs <= _off_centre(value, limits) + 0.02
        return "ratio" if same_sentence or (fits and value < 20 and kind != "quantity") else kind
    return (earlier or "quantity") if same_sentence and kind in ("", "ratio") else kind


def _fits_reduction(value: float, limits: Limits) -> bool:
    """Whether a percentage is more nearly central as one minus a ratio than as it stands."""
    ratio = limits._replace(low=100 - limits.high, high=100 - limits.low)
    return _off_centre_in_logs(100 - value, ratio) < _off_centre(value, limits) - 0.01


def _possible_scale(
    kind: str, value: float, decimals: float, limits: Limits, has_unit: bool
) -> str:
    if kind == "reduction":
        if limits.high < 100 and (has_unit or limits.high > 2):
            return "reduction"
        kind = ""
    if limits.low < 0:
        return "difference" if limits.low < limits.high else ""
    return "" if kind == "quantity" else kind
