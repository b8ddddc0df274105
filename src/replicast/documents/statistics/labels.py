"""Words beside a result that say what kind of test it is."""

import re

from replicast.documents.statistics.search import compiled

_HINT = re.compile(
    r"tail|sided|trend|int(?:eraction|er\b|\b)|het|homog|adj|corr|bonf|holm|tukey|fdr|fwe|discovery"
    r"|sidak|šid|scheff|dunn|multiple|inferior|equivalen|tost|svc|1p"
)
_ONE_TAILED = r"(?:\b|p)(?:one|1|single)[\s-]{0,2}(?:tail|sided)(?!\w{0,2}\s\d\d)|\b1p ?[=<]"
_TWO_TAILED = r"(?:two|2)[\s-]{0,2}(?:tail|sided)"
_CORRECTION = (
    r"bonf|holm\b|tukey|(?:fdr|false.discovery)(?!(?: rate)? ?[=<≤])|fwe|family-?wise"
    r"|sidak|šidák|scheff|dunnett|hochberg"
    r"|multiple[\s-](?:comparison|test)|multiplicity"
)
_ADJUSTED = (
    rf"{_CORRECTION}"
    r"|(?<![\w-])(?<!geisser )(?<!yates )(?<!continuity )"
    r"(?:adjusted|corrected|adj\.?)\s(?:p\b|ps\b)"
    r"|\bp[\s_({\[.-]{0,2}(?:adj|fdr|svc|corr?(?:ected)?\b)"
    r"|\d[\s,(]{1,3}(?:corrected|adjusted|after correction)\s?(?:[).;,]|$)"
)
_UNADJUSTED = r"un-?(?:corrected|adjusted)|(?:before|without|not?) (?:\w+ )?(?:correct|adjust)"
_TESTED = r"(?:trends?|interactions?|heterogeneity|homogeneity)"
_TREND = (
    rf"\bp(?:[\s-]?values?)?[\s_({{\[-]{{0,2}}(?:linear\s)?(?:{_TESTED}|int\b|inter\b|het\b)"
    rf"|\bfor\s(?:[\w×-]+\s){{0,4}}{_TESTED}|overall\strend"
    rf"|\btests?\sof\s(?:\w+\s)?{_TESTED}"
    rf"|{_TESTED}(?:\stest,?)?\s(?:p\b|χ|chi)|\d,\s(?:linear\s)?{_TESTED}(?:\stest)?(?:[).;,]|$)"
)
_NONINFERIORITY = r"non[\s-]{0,2}inferior|not inferior|equivalence|two one-sided|\bp?tost\b"
_LEAD_IN = r"(?s:.*)(?:[;()\[]|,\s(?=.{12}))"
_REACH = 60
_TURN = r";| and | but | wh"
_TAIL = re.compile(r"(?:\)(?= \(| for ))?\s?[,;]?\s?\(?(?:[^;()\[\]. ]| (?!and |but |wh)){0,60}+")


def shared_labels(opening: str, rest: str) -> tuple[str, ...]:
    """What a sentence says of all its findings. `opening` runs up to the first of them."""
    shared = []
    if ("tail" in opening or "sided" in opening) and _has(_ONE_TAILED, opening.lower()):
        shared.append("one_tailed")
    claim = opening if "superior" in rest else opening + rest
    if "inferior" in claim and _has(_NONINFERIORITY, claim.lower()):
        shared.append("noninferiority")
    return tuple(shared)


def split_gap(gap: str) -> tuple[str, str]:
    """The text between two findings, as the words after the first and those before the second."""
    if ")" in gap:
        return gap, gap
    turn = compiled(_TURN).search(gap)
    cut = turn.start() if turn else max(gap.rfind(","), 0)
    return gap[:cut], gap[cut:]


def labels_of(before: str, own: str, after: str, shared: tuple[str, ...]) -> tuple[str, ...]:
    """The flags of the finding `own`, from the text between it and its neighbours."""
    if shared and "superior" in before:
        shared = tuple(name for name in shared if name != "noninferiority")
    before = before[-_REACH:]
    if before[-1:] == "(":
        before = ""
    elif lead_in := compiled(_LEAD_IN).match(before):
        before = before[lead_in.end() :]
    tail = _TAIL.match(after)
    near = (before + own + (tail[0] if tail else "")).lower()
    if not shared and not _HINT.search(near):
        return ()
    flags = {
        "one_tailed": ("one_tailed" in shared or _has(_ONE_TAILED, near))
        and not _has(_TWO_TAILED, near),
        "adjusted": _has(_ADJUSTED, near) and not _has(_UNADJUSTED, near),
        "trend": _has(_TREND, near),
        "noninferiority": _has(_NONINFERIORITY, near)
        or ("noninferiority" in shared and "superior" not in near),
    }
    return tuple(name for name, is_set in flags.items() if is_set)


def _has(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text) is not None
