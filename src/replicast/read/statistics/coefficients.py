"""Named estimates without an interval: `b = 0.31, SE = 0.12`, `OR = 1.8`."""

import re
from math import nan

from replicast.read.statistics.records import Estimate, Mention
from replicast.read.statistics.search import matches_before, places
from replicast.read.statistics.typography import NUMBER, SPACE, number

_DIFFERENCE = (
    r"b(?<!\w.)(?:eta)?|B(?<!\w.)(?:eta)?|β(?: ?\d)?|γ(?: ?\d\d?)?"
    r"|d(?<!\w.)(?:[ _]?(?:z|av|rm))?|g(?<![\w/].)"
    r"|estimate|Estimate|coefficient|slope|elasticity|effect|difference|by(?<!\w..)"
)
_ERROR = r"(?:SE|se|[sS]\.[eE]\.|(?:robust )?standard error)"
_ANCHORS = [
    re.compile(
        r"=(?:(?<=[bBβγdgaetzvm] .)|(?<=[bBβγdgaetzvm].)|(?<=[βγ]\d.)|(?<=[βγ]\d .)|(?<=[βγ] \d .))"
    ),
    re.compile(r"R(?<=[HOR].)[ =:,]{1,3}[\d.]{1,9}[,; ][ (][pP]"),
    re.compile(r"S(?<!\w.)\.?E\b"),
    re.compile(r"\.e\.(?<=\bs...)"),
    re.compile(r"standard error"),
]
_LONGEST_HEAD = 44
_COEFFICIENT = (
    rf"(?P<name>{_DIFFERENCE}|OR|HR|RR)(?P<declared> ?(?:±|\+/-) ?{_ERROR})?"
    rf"(?:{SPACE}[=:¼]|,? (?:of |is |was )?){SPACE}"
    rf"(?P<minus>-{SPACE})?(?P<value>{NUMBER})(?! \d|[eE]-|\s?[x×]\s?10)"
    rf"(?:%?(?: [a-z]{{2,12}}){{0,2}}\s?[,;(\[]\s?{_ERROR}\s?[=:¼,]?\s?(?P<se>{NUMBER})"
    rf"|\s?(?:±|\+/-)\s?(?P<spread>{NUMBER}))?"
)


def find_coefficients(text: str) -> list[Mention]:
    mentions = []
    for match in matches_before(_COEFFICIENT, text, places(text, *_ANCHORS), _LONGEST_HEAD):
        name, declared, minus, printed, error, spread = match.groups()
        # A plain ± may be a standard deviation.
        error = error or (declared and spread)
        scale = "ratio" if name in ("OR", "HR", "RR") else "difference"
        # "Group B 12" and "5 g of 10" name no coefficient.
        is_mere_letter = (
            name in ("b", "B", "d", "g") and "=" not in match[0] and "¼" not in match[0]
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
