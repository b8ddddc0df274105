"""Tell a rule about p-values, in a methods section or under a table, from a result."""

from replicast.read.statistics.records import PValue
from replicast.read.statistics.typography import compiled

_REACH = 90
_LEGEND = r"[*†‡§¶#∗⁎+](?:\s?(?:[:=,]|indicates?|denotes?|represents?|significant at))?\s?\(?$"
_JUDGED = (
    r"(?:consider|regard|deem|defin|accept|assum|interpret|declar|judg|establish|determin|infer)"
)
_RULE_BEFORE = (
    rf"(?:\b{_JUDGED}\w*+(?: (?:as|to be|statistically))* significan\w+"
    rf"|significan\w+(?: \w+){{0,3}} (?:set|fixed|taken|assessed|evaluated|{_JUDGED}ed|indicated)"
    r"|significance (?:level|criteri\w+)(?: \w+){0,3}|levels? of (?:statistical )?significance"
    r"|(?:\balpha|α)(?: level| value)?(?: was| is)?(?: set)?(?= (?:of|at|to) )|alpha level"
    r"|threshold(?:s|ed)?|cut-?off|criteri(?:on|a)|\bcritical|\b(?:we|authors) (?:took|considered)"
    r")(?: (?:was|were|is|set|of|at|as|to|if|when|for|with|by|an?|the|(?:un)?corrected|adjusted"
    r"|(?:two|one|[12])-(?:sided|tailed)))*+[\s,:(]*$"
)
_RULE_AFTER = (
    r"\)?(?: \([\w -]{1,20}\))?,?(?: (?:was|were|is|are|being|will be|would be))?"
    rf"(?: (?:{_JUDGED}ed|taken|set|chosen|required|needed|used (?:as|to|for)|highlighted|in bold)\b"
    r"|(?: (?:as|to be|indicat\w+|denot\w+))(?: an?| the)?(?: statistical\w*)? (?:signific|thresh))"
)
# "A p < .05 was significant" states a rule; "the gain (p < .05) was significant" does not.
_SUBJECT_OF_RULE = r" (?:was|were|is|are)(?: statistically)? significant"
_HINTS = ("signific", "alpha", "α", "threshold", "cut", "crit", "took", "considered")


def is_threshold(text: str, start: int, end: int, p: PValue) -> bool:
    """For a p that stands alone, without a statistic or an interval."""
    before = text[max(start - _REACH, 0) : start]
    is_bound = p.relation != "="
    in_brackets = before[-1:] in ("(", "[")
    if is_bound and before[-2:] != " (" and compiled(_LEGEND).search(before[-20:]):
        return True
    if not is_bound and (in_brackets or text[start + 1] not in " -" or before[-2:] in (", ", "; ")):
        return False
    if not in_brackets and text[end : end + 1] != ")":
        after = " ".join(text[end - 1 : end + _REACH].split())[1:]
        if compiled(_RULE_AFTER).match(after) or (
            is_bound and compiled(_SUBJECT_OF_RULE).match(after)
        ):
            return True
    before = before.lower()
    return any(hint in before for hint in _HINTS) and bool(
        compiled(_RULE_BEFORE).search(" ".join(before.split()) + " ")
    )
