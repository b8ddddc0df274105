"""Named estimates without an interval: `b = 0.31, SE = 0.12`, `OR = 1.8`."""

import re
from math import nan

from replicast.read.statistics.records import Estimate, Mention
from replicast.read.statistics.typography import NUMBER, SPACE, number

_DIFFERENCE = (
    r"b(?<!\w.)(?:eta)?|B(?<!\w.)(?:eta)?|β(?: ?\d)?|γ(?: ?\d\d?)?|d(?<!\w.)|g(?<![\w/].)"
    r"|estimate|Estimate|coefficient|slope"
)
_ERROR = r"(?:SE|se|[sS]\.[eE]\.|(?:robust )?standard error)"
_COEFFICIENT = re.compile(
    rf"(?P<name>{_DIFFERENCE}|OR|HR|RR)(?:{SPACE}[=:¼]|,? (?:of |is |was )?){SPACE}"
    rf"(?P<minus>-{SPACE})?(?P<value>{NUMBER})"
    rf"(?:(?:\s?[,;(\[]\s?{_ERROR}\s?[=:¼,]?|\s?(?:±|\+/-))\s?(?P<se>{NUMBER}))?"
)


def find_coefficients(text: str) -> list[Mention]:
    mentions = []
    for match in _COEFFICIENT.finditer(text):
        name, minus, printed, error = match.groups()
        is_ratio = name in ("OR", "HR", "RR")
        # A ratio's interval is read with the ratio, elsewhere; only its p is wanted here.
        if is_ratio and (minus or text[match.end() : match.end() + 3] not in _BEFORE_P):
            continue
        if len(name) == 1 and name.isascii() and "=" not in match[0] and "¼" not in match[0]:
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


_BEFORE_P = (", p", ", P", "; p", "; P", " (p", " (P")
