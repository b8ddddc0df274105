"""Named estimates without an interval: `b = 0.31, SE = 0.12`, `OR = 1.8`."""

import re
from math import nan

from replicast.documents.statistics.records import Estimate, Mention
from replicast.documents.statistics.search import matches_before, places
from replicast.documents.statistics.typography import NUMBER, SPACE, number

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
_ANCHORS = [
    re.compile(
        r"=(?:(?<=[bBβγdgaetzvmf.] .)|(?<=[bBβγdgaetzvmf.].)"
        r"|(?<=[βγ]\d.)|(?<=[βγ]\d .)|(?<=[βγ] \d .))"
    ),
    re.compile(r"R(?<=[HOR].)[ =:,]{1,3}[\d.]{1,9}[,; ][ (][pP]"),
    re.compile(r"S(?<!\w.)\.?E[bB]?\b"),
    re.compile(r"\.(?:e\.(?<=\bs...)| err(?<=std\. err))"),
    re.compile("d error(?<=standard error)"),
]
_LONGEST_HEAD = 60
_COEFFICIENT = (
    rf"(?P<name>{_DIFFERENCE}|OR|HR|RR)(?P<declared> ?(?:±|\+/-) ?{_ERROR})?"
    rf"(?:{SPACE}[=:¼]|,? (?:of |is |was )?){SPACE}"
    rf"(?P<minus>-{SPACE})?(?P<value>{NUMBER})(?! \d|[eE]-|\s?[x×]\s?10)"
    rf"(?:%?(?: [a-z]{{2,12}}){{0,2}}(?:\s?[,;(\[]\s?|,? with an? )"
    rf"{_ERROR}\s?(?:[=:¼,]|of)?\s?(?P<se>{NUMBER})"
    rf"|\s?(?:±|\+/-)\s?(?P<spread>{NUMBER})(?P<named> \(?{_ERROR}\b)?)?"
)


def find_coefficients(text: str) -> list[Mention]:
    mentions = []
    for match in matches_before(_COEFFICIENT, text, places(text, *_ANCHORS), _LONGEST_HEAD):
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
