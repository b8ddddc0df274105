"""The scale of an estimate, which says where "no effect" lies.

A ratio of 0.99 taken for a difference would be a huge effect. So the scale comes from a name, or
else from the wording and the shape of the interval together; in doubt there is none, and no z.
"""

from math import isnan
from typing import NamedTuple

from replicast.documents.statistics.limits import Limits
from replicast.documents.statistics.search import compiled

_LARGEST_UNNAMED_RATIO = 30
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
        r"|predictive value|[cC][ -](?:statistic|index)|M(?= ?=)|η\w?\w?|ω|R ?[2²]|I ?[2²]"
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


def last_cue(text: str, start: int, end: int) -> tuple[str, int, int]:
    """The kind of the last measure named between two places, and its span."""
    cue = compiled(_LAST_CUE).match(text, start, end)
    if not cue or not (kind := cue.lastgroup):
        return "", end, end
    is_logged = kind == "ratio" and text.endswith(_LOGGED, start, cue.start(kind))
    return "difference" if is_logged else kind, *cue.span(kind)


def scale_of(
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
