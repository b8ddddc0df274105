"""Named estimates without an interval: `b = 0.31, SE = 0.12`, `OR = 1.8`."""

import re
from math import nan

from replicast.read.statistics.records import Estimate, Mention
from replicast.read.statistics.search import matches_before, places
from replicast.read.statistics.typography import NUMBER, SPACE, number

_DIFFERENCE = (
    r"b(?<!\w.)(?:eta)?|B(?<!\w.)(?:eta)?|β(?: ?\d)?|γ(?: ?\d\d?)?|d(?<!\w.)(?:[ _]?(?:z|av|rm))?|g(?<![\w/].)"
    r"|estimate|Estimate|coefficient|slope|elasticity|effect|difference"
)
_ERROR = r"(?:SE|se|[sS]\.[eE]\.|(?:robust )?standard error)"
_ANCHORS = [
    re.compile(
        r"=(?:(?<=[bBβγdgaetzvm] .)|(?<=[bBβγdgaetzvm].)|(?<=[βγ]\d.)|(?<=[βγ]\d .)|(?<=[βγ] \d .))"
    ),
    re.compile(r"R(?<=[HOR].)[ =:,]{1,3}[\d.]{1,9}[,; ][ (][pP]"),
    re.compile(r"S(?<!\w.)\.?E\b"),
    re.compile(r"\.(?<=\bs.)e\."),
    re.compile(r"standard error"),
]
_LONGEST_HEAD = 36
_COEFFICIENT = (
    rf"(?P<name>{_DIFFERENCE}|OR|HR|RR)(?:{SPACE}[=:¼]|,? (?:of |is |was )?){SPACE}"
    rf"(?P<minus>-{SPACE})?(?P<value>{NUMBER})(?! \d|[eE]-|\s?[x×]\s?10)"
    rf"(?:(?:\s?[,;(\[]\s?{_ERROR}\s?[=:¼,]?|\s?(?:±|\+/-))\s?(?P<se>{NUMBER}))?"
)


def find_coefficients(text: str) -> list[Mention]:
    mentions = []
    for match in matches_before(_COEFFICIENT, text, places(text, *_ANCHORS), _LONGEST_HEAD):
        name, minus, printed, error = match.groups()
        is_ratio = name in ("OR", "HR", "RR")
        if is_ratio and minus:
            continue
        if name[0] in "bBdg" and "eta" not in name and "=" not in match[0] and "¼" not in match[0]:
            continue
        value, decimals = number(printed)
        se, se_decimals = number(error) if error else (nan, nan)
        is_error = bool(error) and "±" not in match[0] and "+/-" not in match[0]
        estimate = Estimate(
            "ratio" if is_ratio else "difference", -value if minus else value, decimals
        )
        if is_error:
            estimate = estimate._replace(se=se, se_decimals=se_decimals)
        mentions.append(Mention(*match.span(), estimate, firm=is_error))
    return mentions
