"""Words beside a result that say what kind of test it is."""

from replicast.read.statistics.typography import compiled

_HINT = (
    r"tail|sided|trend|int(?:eraction|\W)|het|homog|adj|corr|bonf|holm|tukey|fdr|fwe|discovery"
    r"|sidak|šid|scheff|dunn|multiple|inferior|equivalen|tost|1p"
)
_ONE_TAILED = r"(?:\b|p)(?:one|1|single)[\s-]{0,2}(?:tail|sided)(?!\w{0,2}\s\d\d)|\b1p ?[=<]"
_TWO_TAILED = r"(?:two|2)[\s-]{0,2}(?:tail|sided)"
_CORRECTION = (
    r"bonf|holm\b|tukey|fdr|fwe|family-?wise|false.discovery|sidak|šidák|scheff|dunnett|hochberg"
    r"|multiple[\s-](?:comparison|test)|multiplicity"
)
_ADJUSTED = (
    rf"{_CORRECTION}"
    r"|(?<![\w-])(?<!geisser )(?<!yates )(?<!continuity )(?:adjusted|corrected|adj\.?)\s(?:p\b|ps\b)"
    r"|\bp[\s_({\[.-]{0,2}(?:adj|corr?(?:ected)?\b)"
    r"|\d[\s,(]{1,3}(?:corrected|adjusted|after correction)\s?(?:[).;,]|$)"
)
_UNADJUSTED = r"un-?(?:corrected|adjusted)|(?:before|without|not?) (?:\w+ )?(?:correct|adjust)"
_TESTED = r"(?:trends?|interactions?|heterogeneity|homogeneity)"
_TREND = (
    rf"\bp(?:[\s-]?values?)?[\s_({{\[-]{{0,2}}(?:linear\s)?(?:{_TESTED}|int\b|inter\b|het\b)"
    rf"|\bfor\s(?:[\w×-]+\s){{0,4}}{_TESTED}|\btests?\sof\s(?:\w+\s)?{_TESTED}"
    rf"|{_TESTED}(?:\stest,?)?\s(?:p\b|χ|chi)|\d,\s(?:linear\s)?{_TESTED}(?:\stest)?(?:[).;,]|$)"
)
_NONINFERIORITY = r"non[\s-]{0,2}inferior|not inferior|equivalence|\bp?tost\b"
_LEAD_IN = r"(?s:.*)(?:[;(\[]|,\s(?=.{12}))"
_TAIL = r"\)?\s?[,;]?\s?\(?[^;()\[\].]{0,60}"


def labels_of(opening: str, before: str, own: str, after: str) -> tuple[str, ...]:
    """The flags of the finding `own`, from the text between it and its neighbours.

    `opening` is its sentence up to the first finding there, which may speak for them all.
    """
    opening, before, own, after = opening.lower(), before[-60:].lower(), own.lower(), after.lower()
    speaks_for_all = "tail" in opening or "sided" in opening or "inferior" in opening
    if not speaks_for_all and not compiled(_HINT).search(f"{before[-40:]}{own}{after[:50]}"):
        return ()
    if lead_in := compiled(_LEAD_IN).match(before):
        before = before[lead_in.end() :]
    tail = compiled(_TAIL).match(after)
    near = before + own + (tail[0] if tail else "")
    flags = {
        "one_tailed": not _has(_TWO_TAILED, near)
        and (_has(_ONE_TAILED, near) or _has(_ONE_TAILED, opening)),
        "adjusted": _has(_ADJUSTED, near) and not _has(_UNADJUSTED, near),
        "trend": _has(_TREND, near),
        "noninferiority": _has(_NONINFERIORITY, near)
        or (_has(_NONINFERIORITY, opening) and "superior" not in near),
    }
    return tuple(name for name, is_set in flags.items() if is_set)


def _has(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text) is not None
