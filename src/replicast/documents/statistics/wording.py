"""What the words beside a p say: the kind of test, or that it is a rule and no result."""

import re

from replicast.documents.statistics.records import PValue
from replicast.documents.statistics.search import compiled, has, sentence_end, sentence_start

_HINT = re.compile(
    r"t(?:ail|rend|ukey|ost)|s(?:id[ea]|cheff|vc)|in(?:ferior|t(?:eraction|er\b|(?<!point)\b))"
    r"|adj|corr(?!el|esp)|bonf|h(?:et(?:erog|\b)|o(?:mog|lm))|f(?:dr|we)|d(?:iscovery|unn|ák)"
    r"|multiple|equivalen|1p"
)
_ONE_TAILED = r"(?:\b|p)(?:one|1|single)[\s-]{0,2}(?:tail|sided)(?!\w{0,2}\s\d\d)|\b1p ?[=<]"
_TWO_TAILED = r"(?:two|2)[\s-]{0,2}(?:tail|sided)"
_CORRECTION = (
    r"bonf|holm\b|tukey|(?:fdr|false.discovery)(?!(?: rate)? ?[=<≤])|fwe|family-?wise"
    r"|[sš][ií]d[aá]k|scheff|dunnett|hochberg"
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
# Plain words, which `re` finds much faster than the patterns that need them.
_HINT_OF = {
    _ADJUSTED: r"adj|cor|bonf|holm|tukey|f[dwa]|d[aá]k|scheff|dunn|hochb|multipl|svc",
    _TREND: r"trend|int(?:era|er\b|\b)|het|homog",
    _NONINFERIORITY: r"inferior|equivalence|two one|tost",
}
_LEAD_IN = r"(?s:.*)(?:[;()\[]|,\s(?=.{12}))"
_REACH_OF_LABEL = 60
_TURN = r";| and | but | wh"
_TAIL = re.compile(r"(?:\)(?= \(| for ))?\s?[,;]?\s?\(?(?:[^;()\[\]. ]| (?!and |but |wh)){0,60}+")

_REACH_OF_RULE = 90
_LEGEND = (
    r"(?:[*†‡§¶#∗⁎]|\(\*+\)|(?:^|[.;:,] |\n)\+|(?:^|[.;] |\n)[a-f]"
    r"|\b(?:ns|NS|Key):|(?:^|[.;] )(?:ns|NS),|\b[aA]sterisks?|\b[sS]tars?|\b[bB]old\w*(?: \w+)?)"
    r"(?:\s?(?:[:=,]|indicates?|denotes?|represents?|marks?|[sS]ignifican\w+(?: at)?)){0,2}"
    r"[\s}$\\]{0,4}\(?\$?$"
)
_STARS_AFTER = r"[$\\)]{0,2} ?(?:[:=] ?\$?[*∗†+]|\([*∗ ]+\)|[*∗† ]+[,;]? ?(?:and )?[pP] ?[<≤])"
_MARKS_BEFORE = (
    r"(?:(?:same|[dD]ifferent|common|case|shar\w+ a) (?:letter|superscript)s?"
    r"|[aA]sterisks?|[bB]old\w*|[sS]tars?|[sS]ymbols?|[sS]had(?:ed|ing)|(?:marked|shown) in [a-z]"
    r"\w+|(?:[fF]illed|[oO]pen|[sS]olid|[dD]ashed|[dD]otted) (?:circle|line|bar|arrow|path|dot)s)"
    r"\b[^.]{0,70}(?:signific|differ)[^.]*$"
)
_MARKS_AFTER = (
    r"\)? (?:is|are) (?:shown in|marked|indicated|denoted|highlighted|(?:(?:\w+ )?in )?bold)"
    r"| ?\(\*\)"
)
_JUDGED = r"(?:consider|regard|deem|defin|accept|assum|interpret|declar|judg|establish|determin)"
_RULE_BEFORE = (
    rf"(?:\b{_JUDGED}\w*+(?: (?:as|to be|statistically))* significan\w+|significant\W? as"
    rf"|significan\w+(?: \w+){{0,3}} (?:set|fixed|taken|assessed|evaluated|{_JUDGED}ed|indicated)"
    r"|significance (?:level|criteri\w+)(?: \w+){0,3}|levels? of (?:statistical )?significance"
    r"|(?:(?<!-)\balpha|α)(?: level| value)?(?= (?:of|at|to|was|is) )|% power(?: \w+){0,8}"
    r"|(?:with|for) significance(?= at )(?: \w+){0,3}|(?:displayed|rendered)(?= at )"
    r"|(?:defined|selected|identified) using|defined (?:as|by)|(?:set|fixed) (?:at|to)"
    r"|(?:above|than) [\d.]+ (?:are|were) significant"
    r"|threshold(?:s|ed)?|cut-?off|criteri(?:on|a)|\bcritical|\bif|\bwhen"
    rf"|\b(?:we|authors) (?:took|{_JUDGED}e?d)"
    r")(?: (?:was|were|is|set|of|at|as|to|if|when|for|with|by|an?|the|(?:un)?corrected|adjusted"
    r"|(?:two|one|[12])-(?:sided|tailed)))*+[\s,:]*$"
)
_HINTS = (
    *("signific", "alpha", "α", "thresh", "cut", "crit", "power"),
    *("if ", "when ", "we ", "ed at", "using", "defined", "set "),
)
# In brackets after "pain threshold" stands a result.
_RULE_BEFORE_BRACKET = (
    r"(?:significance|statistical|preregistered|corrected|wise)\s(?:threshold|level|criterion)\s.$"
)
_RULE_AFTER = (
    r"(?: \([\w -]{1,20}\))?,?(?: (?:in|on|for|by|at|after|using)(?: [\w-]+){1,4}?| \w+ly"
    r"|,? (?:one|two|[12])[ -](?:tailed|sided),?)?"
    r"(?: (?:was|were|is|are|being|will be|would be))?"
    rf"(?: (?:{_JUDGED}ed|taken|set|chosen|required|needed|used (?:as|to|for)|highlighted|in bold"
    r"|entered|retained|included|selected|kept|removed|applied)\b"
    r"| (?:for|to) (?:entry|enter|removal|remove|inclusion)\b"
    r"| threshold|(?: (?:as|to be|indicat\w+|denot\w+))(?: an?| the)?(?: statistical\w*)?"
    r" (?:signific|thresh|criteri|cut)| mean[st] (?:\w+ ){0,5}significan)"
)
# "A p < .05 was significant" states a rule; "the gain (p < .05) was significant" does not.
_SUBJECT_OF_RULE = r" (?:was|were|is|are)(?: statistically)? significant"
_FOLD_CHANGE = r"(?:[fF]old[ -]change|FC)\)?\|? ?[>≥]"
_EXCLUSION = r"exclu|remov|filter|discard"
_GENOME_WIDE = 5e-8
_LEVELS_OF_RULES = (0.05, 0.1, 0.15, 0.2, 0.25)
_SENTENCE_OF_RULE = (
    rf" (?:(?:was|were) (?:{_JUDGED}e?d|taken) (?:to be |as )?(?:statistically )?significant"
    r"|(?:was|were) (?:then )?(?:entered in|retained in|included in (?:the|a) (?:final|multi))"
    r"|threshold of|backward (?:step|elim|sel)|forward (?:step|sel)|desired power)"
)
_WORD_OF_RULE = (
    r" (?:(?:was|were) (?:judged|tested|inferred|formed|defined|declared|chosen|selected|screened)"
    r"|criteri(?:on|a)\b|candidates?\b"
    r"|(?:stars?|asterisks?|\*+) (?:denote|mean|indicate|represent))"
)
_FOOTNOTE = r"(?:[a-f] ?|[*†‡§¶#]{1,3}:? ?)(?:[sS]tatistically s|[sS])ignificant(?:ly)? "
_USUAL_LEVELS = (0.2, 0.1, 0.05, 0.025, 0.01, 0.005, 0.001)
_HINTS_OF_PLAN = ("ower", "to detect", " size", "SESOI", "ssum", "margin", "ted a")
_PLAN = (
    r"(?:% (?:statistical )?power|[pP]ower (?:analys|calculation|of \d\d ?%|of 0?\.[89])"
    r"|(?:powered|sized|designed|needed|required|sufficient|necessary) to detect"
    r"|[sS]ample size (?:calc|estim|was (?:calc|determ|estim|based|chosen)))"
    r"|(?:SESOI|size of interest|margin)(?: \(\w+\)){0,2}"
    r" (?:of|was|at|as|to)(?= (?:\w+ = )?-?[\d.])"
    r"|(?:[aA]ssum(?:ed|ing)|[wW]e (?:expected|anticipated)) (?:an?|that)\b"
    r"(?=[^.(]{0,40} of (?:\w+ = )?-?[\d.])"
)


def shared_labels(opening: str, rest: str) -> tuple[str, ...]:
    """What a sentence says of all its findings. `opening` runs up to the first of them."""
    shared = []
    if ("tail" in opening or "sided" in opening) and has(_ONE_TAILED, opening.lower()):
        shared.append("one_tailed")
    claim = opening if "superior" in rest else opening + rest
    is_named = "inferior" in claim or "TOST" in opening or "quivalence" in opening
    if is_named and has(_NONINFERIORITY, claim.lower()):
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
    before = before[-_REACH_OF_LABEL:]
    if before[-1:] == "(":
        before = ""
    elif lead_in := compiled(_LEAD_IN).match(before):
        before = before[lead_in.end() :]
    tail = _TAIL.match(after)
    near = (before + own + (tail[0] if tail else "")).lower()
    if not shared and not _HINT.search(near):
        return ()
    is_sided = "tail" in near or "sided" in near or "1p" in near
    flags = {
        "one_tailed": ("one_tailed" in shared or (is_sided and has(_ONE_TAILED, near)))
        and not has(_TWO_TAILED, near),
        "adjusted": _holds(_ADJUSTED, near) and not has(_UNADJUSTED, near),
        "trend": _holds(_TREND, near),
        "noninferiority": _holds(_NONINFERIORITY, near)
        or ("noninferiority" in shared and "superior" not in near),
    }
    return tuple(name for name, is_set in flags.items() if is_set)


def _holds(pattern: str, text: str) -> bool:
    return has(_HINT_OF[pattern], text) and has(pattern, text)


def is_planned(text: str, first: int, end: int, p: PValue | None) -> bool:
    """Whether a sentence, up to an estimate or a p, tells what its study was sized for."""
    if p and p.p not in _USUAL_LEVELS:
        return False
    lead = text[first:end]
    return any(map(lead.__contains__, _HINTS_OF_PLAN)) and has(_PLAN, lead)


def _is_genomic_filter(around: str, p: PValue) -> bool:
    """The bounds by which genes and variants are selected."""
    if p.p == _GENOME_WIDE:
        return bool(compiled(r"wide (?:signific|threshold)").search(around))
    if "Hardy" in around or "HWE" in around:
        return bool(compiled(_EXCLUSION).search(around))
    return ("old" in around or "FC" in around) and bool(compiled(_FOLD_CHANGE).search(around))


def _in_a_rule(text: str, start: int, end: int, is_woven_in: bool) -> bool:
    sentence = text[sentence_start(text, start) : sentence_end(text, end)].lstrip()
    if is_woven_in and has(_WORD_OF_RULE, sentence):
        return True
    return has(_SENTENCE_OF_RULE, sentence) or bool(compiled(_FOOTNOTE).match(sentence))


def _explains_marks(before: str, after: str) -> bool:
    """A caption: "Different letters indicate significant differences (P < 0.05)"."""
    is_hinted = "signific" in before or "differ" in before
    return (is_hinted and has(_MARKS_BEFORE, before)) or bool(compiled(_MARKS_AFTER).match(after))


def is_threshold(text: str, start: int, end: int, p: PValue) -> bool:
    """For a p that stands alone, without a statistic or an interval."""
    is_bound = p.relation != "="
    is_set_apart = text.endswith((" (", " [", ", ", "; "), 0, start)
    if is_set_apart and not is_bound and p.p not in _LEVELS_OF_RULES:
        return False
    before = text[max(start - _REACH_OF_RULE, 0) : start]
    if p.p == 0.05 and _explains_marks(before, text[end : end + 40]):
        return True
    # A result stands in brackets or after a comma. A rule is a part of its sentence.
    is_woven_in = before[-2:-1] not in (",", ";") and before[-1:] not in ("(", "[")
    is_level = p.p in _LEVELS_OF_RULES or (is_woven_in and p.p in _USUAL_LEVELS)
    if is_level and _in_a_rule(text, start, end, is_woven_in and is_bound):
        return True
    if is_bound and _is_genomic_filter(before + text[end : end + 40], p):
        return True
    if before[-2:] in (" (", " ["):
        if p.p == 0.05 and before.endswith(" 5% ("):
            return "significance" in before
        has_hint = is_bound and before[-4:-2] in ("ld", "el", "on")
        return has_hint and bool(compiled(_RULE_BEFORE_BRACKET).search(before.lower()))
    is_marked = not (is_set_apart and before[-3:-2].isdigit())
    if is_bound and is_marked and text[start + 1] != "*" and has(_LEGEND, before[-30:]):
        return True
    if is_bound and text[end : end + 1] != ")" and compiled(_STARS_AFTER).match(text, end):
        return True
    if is_set_apart and not is_bound:
        return False
    if text[end : end + 1] != ")":
        after = " ".join(text[end - 1 : end + _REACH_OF_RULE].split())[1:]
        if compiled(_RULE_AFTER).match(after):
            return True
        if is_bound and compiled(_SUBJECT_OF_RULE).match(after):
            return True
    before = before.lower()
    if not any(hint in before for hint in _HINTS):
        return False
    return bool(compiled(_RULE_BEFORE).search(" ".join(before.split()) + " "))
