"""Which statistic, estimate and p belong to one finding.

Neighbours join across the slightest gaps first, and a finding holds one part of each kind. That
settles `t, p, CI; t, p, CI` and `CI, t, p; CI, t, p` alike.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import isnan

from replicast.read.statistics.records import Estimate, Mention, PValue, Statistic
from replicast.read.statistics.typography import compiled

_LONGEST_GAP = 90
_ASIDE = r"(?:[^\s,;=()\[\]]{1,12}\s){0,3}[^\s,;=()\[\]]{1,12}(?:\(\w{1,3}\))?\s?[=<>¼±]\s?-?[\d.]{1,12}+%?"
_WORD = r"[^\W\d_]+"
_LINKING_WORDS = frozenset(
    "one two tailed sided tail tails all both each with exact test log rank logrank stratified "
    "adjusted unadjusted corrected uncorrected bonferroni holm tukey fdr fwe hsd wald fisher s "
    "pearson spearman kendall welch student mann whitney wilcoxon kruskal wallis paired cohen "
    "hedges permutation bootstrap bootstrapped by the a for trend interaction noninferiority "
    "non inferiority superiority overall likelihood ratio lr mean partial".split()
)
_BREAK = r"\.\s*[A-Z]|\.\s*$|\n\s*\n|\b(?:and|but|or|vs|versus|than|respectively|while|whereas)\b"
_MOST_UNIT_WORDS = 4


@dataclass(slots=True)
class Group:
    start: int
    end: int
    firm: bool
    p: PValue | None = None
    statistic: Statistic | None = None
    interval: Estimate | None = None
    coefficient: Estimate | None = None

    @property
    def estimate(self) -> Estimate | None:
        interval, coefficient = self.interval, self.coefficient
        if interval and coefficient and interval.value == coefficient.value:
            return interval._replace(se=coefficient.se, se_decimals=coefficient.se_decimals)
        return interval or coefficient


def join(text: str, mentions: list[Mention]) -> list[Group]:
    """The groups, in order, that hold at least one firm part."""
    mentions.sort(key=lambda mention: mention.end)
    groups = [_group_of(mention) for mention in mentions]
    links = []
    for index in range(1, len(groups)):
        left, right = groups[index - 1], groups[index]
        if right.start - left.end <= _LONGEST_GAP and not (left.p and right.p):
            gap = text[left.end : right.start]
            cost = _cost(gap, left.interval is not None, left.p is not None)
            if cost is not None and (mentions[index - 1].takes_p or not right.p):
                links.append((cost + bool(left.coefficient and not left.firm) / 4, index))
    owner = list(range(len(groups)))
    for _, index in sorted(links):
        first = index - 1
        while owner[first] != first:
            first = owner[first]
        if _absorb(groups[first], groups[index]):
            owner[index] = first
    return [group for index, group in enumerate(groups) if owner[index] == index and group.firm]


def _group_of(mention: Mention) -> Group:
    start, end, part, firm, _ = mention
    if isinstance(part, PValue):
        return Group(start, end, firm, part)
    if isinstance(part, Statistic):
        return Group(start, end, firm, None, part)
    if isnan(part.low):
        return Group(start, end, firm, None, None, None, part)
    return Group(start, end, firm, None, None, part)


@lru_cache(maxsize=4096)
def _cost(gap: str, after_interval: bool, after_p: bool) -> float | None:
    """How far apart a gap sets two parts, or None if it separates findings."""
    cost = 0.5 if after_p else 0.0
    if gap in ("", ", "):
        return cost
    if after_p and gap.lstrip().startswith((")", "]")):
        return None
    if compiled(_BREAK).search(gap):
        return None
    rest = compiled(_ASIDE).sub("", gap)
    if after_interval:
        unit, mark, others = (
            rest.replace(",", ";").replace(")", ";").replace("]", ";").partition(";")
        )
        if mark and len(unit.split()) <= _MOST_UNIT_WORDS:
            rest = others
    if not _LINKING_WORDS.issuperset(compiled(_WORD).findall(rest.lower())):
        return None
    return cost + (2 if ";" in gap else 0) + ("\n" in gap)


def _absorb(left: Group, right: Group) -> bool:
    if (
        (left.p and right.p)
        or (left.statistic and right.statistic)
        or (left.interval and right.interval)
        or (left.coefficient and right.coefficient)
    ):
        return False
    # Parts that are nothing alone make a result together: `F < 1, ns`.
    left.firm = (
        left.firm or right.firm or bool(left.statistic and right.p and right.p.relation == "ns")
    )
    left.start, left.end = min(left.start, right.start), right.end
    left.p, left.statistic = left.p or right.p, left.statistic or right.statistic
    left.interval = left.interval or right.interval
    left.coefficient = left.coefficient or right.coefficient
    return True
