"""Findings in running text: find the parts, join them, and read the words around them.

Neighbours join across the slightest gaps first, and a finding holds one part of each kind. That
settles `t, p, CI; t, p, CI` and `CI, t, p; CI, t, p` alike.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from math import isnan
from operator import attrgetter

from replicast.documents.statistics.counts import size_beside
from replicast.documents.statistics.estimates import find_coefficients, find_intervals
from replicast.documents.statistics.p_values import NOT_SIGNIFICANT, find_p_values
from replicast.documents.statistics.records import (
    Doubt,
    Estimate,
    Found,
    Mention,
    PValue,
    Scan,
    Statistic,
    Unread,
)
from replicast.documents.statistics.search import (
    compiled,
    has,
    sentence_end,
    sentence_start,
    shape_of,
)
from replicast.documents.statistics.statistic import find_statistics
from replicast.documents.statistics.typography import Unwrapped, plain, unwrapped
from replicast.documents.statistics.wording import (
    is_planned,
    is_threshold,
    labels_of,
    shared_labels,
    split_gap,
)

_BARE_NS = re.compile(rf"[)\]]?[,;]\s{{0,2}}({NOT_SIGNIFICANT})")
_OPENING = {")": "(", "]": "["}

_LONGEST_GAP = 90
_TOKEN = r"[^\s,;=()\[\]]{1,12}"
_ASIDE = rf"(?:{_TOKEN}\s){{0,3}}{_TOKEN}(?: ?\(\w{{1,6}}\))?\s?[=<>¼±]\s?-?[\d.]{{1,12}}+%?"
_LINKING_WORD = (
    r"one|two|tail(?:ed|s)?|sided|(?:un)?(?:adjusted|corrected)|bonferroni|holm|tukey|fdr|fwe|hsd"
    r"|false|discovery|rate|trend|interaction|non|(?:non)?inferiority|superiority|overall|partial"
    r"|test|exact|log|(?:log)?rank|stratified|paired|likelihood|ratio|lr|permutation|mean|ci|inf"
    r"|bootstrap(?:ped)?|wald|fisher|pearson|spearman|kendall|welch|student|mann|whitney|wilcoxon"
    r"|kruskal|wallis|cohen|hedges|s|all|both|each|with|by|the|an?|for|at|to|which|was|is|not"
    r"|nominal|highly|statistically|significant|giving|yielding|corresponding"
)
_OTHER_WORD = rf"(?<![^\W\d_])(?!(?:{_LINKING_WORD})(?![^\W\d_]))[^\W\d_]"
_BREAK = (
    r"\.\s*[A-Z]|\.\s*$|\n\s*\n|\b(?:and|but|or|vs|versus|than|respectively|while|whereas)\b"
    # A p after an I squared is that of heterogeneity.
    r"|\bI ?[(^]?[2²]"
)
_UNIT = r"^\]?\s?(?:[^\s,;()\]]+\s?){0,4}+[,;)\]]"
# The costs of a gap; a comma has none.
_SEMICOLON, _AND, _P_FIRST = 1, 2, 3


@dataclass(slots=True)
class _Joined:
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


def scan(text: str, *, only_tests: bool = False) -> Scan:
    """Every result in `text`, and whatever looks like one but cannot be read.

    `only_tests` says that the text holds nothing else, so that `z = 2` is no coordinate.
    """
    flat = unwrapped(text)
    tidy = plain(flat.text)
    shape = shape_of(tidy)
    doubts: list[Doubt] = []
    mentions = find_statistics(tidy, shape, doubts) + find_intervals(tidy, shape, doubts)
    if only_tests:
        mentions = [mention._replace(firm=True) for mention in mentions]
    mentions += [
        Mention(*ns.span(1), PValue("ns"), firm=False)
        for mention in mentions
        if (ns := _BARE_NS.match(tidy, mention.end))
    ]
    mentions += find_p_values(tidy, shape, doubts) + find_coefficients(tidy, shape)
    if not (mentions or doubts):
        return Scan([], [])
    groups = [group for group in _join(tidy, mentions) if not _is_rule(tidy, group)]
    spans = [(*flat.span(start, end), reason) for start, end, reason in sorted(doubts)]
    unread = [Unread(start, end, text[start:end], reason) for start, end, reason in spans]
    return Scan(_findings(text, flat, tidy, groups), unread)


def _is_rule(tidy: str, group: _Joined) -> bool:
    if group.p is None or group.statistic or group.interval or group.coefficient:
        return False
    return is_threshold(tidy, group.start, group.end, group.p)


def _findings(text: str, flat: Unwrapped, tidy: str, groups: list[_Joined]) -> list[Found]:
    found = []
    sentence = before = ""
    shared: tuple[str, ...] = ()
    first = last = end = 0
    for group, following in zip_longest(groups, groups[1:]):
        start, end = max(group.start, end), group.end
        if end > last:
            first, last = sentence_start(tidy, start), sentence_end(tidy, end)
            sentence, before = flat.text[first:last].strip(), tidy[first:start]
            shared = shared_labels(before, tidy[start:last])
        own = tidy[start:end]
        # Take in the bracket that closes one which the finding opened.
        closing = tidy[end : end + 1]
        if closing in _OPENING and own.count(_OPENING[closing]) > own.count(closing):
            end += 1
        if following and following.start < last:
            after, before_next = split_gap(tidy[end : following.start])
        else:
            after, before_next = tidy[end:last], ""
        labels, before = labels_of(before, own, after, shared), before_next
        if not group.statistic and is_planned(tidy, first, end, group.p):
            continue
        at, to = flat.span(start, end) if flat.cuts else (start, end)
        if text[at] != tidy[start]:  # As where \textit{t} was read as t.
            at = max(text.rfind("\\", max(at - 12, 0), at), 0) or at
        parts = group.p, group.statistic, group.estimate
        n = size_beside(tidy, start, end)
        found.append(Found(at, to, text[at:to], sentence, *parts, labels, n))
    return found


def _join(text: str, mentions: list[Mention]) -> list[_Joined]:
    """The groups, in order, that hold at least one firm part."""
    mentions.sort(key=attrgetter("end"))
    groups = [_group_of(mention) for mention in mentions]
    links: list[tuple[float, int]] = []
    for index in range(1, len(groups)):
        left, right = groups[index - 1], groups[index]
        if right.start <= left.start and not left.p and not _is_full(left.statistic):
            # An interval reaches back over the `b = 0.3` that is its own estimate.
            links.append((-1.0, index))
        elif right.start - left.end <= _LONGEST_GAP and not (left.p and right.p):
            gap = text[left.end : right.start]
            cost = _cost(gap, left.interval is not None, left.p is not None, right.p is not None)
            if cost is not None and (mentions[index - 1].takes_p or not right.p):
                # A p mostly ends its finding, though a test's effect size may follow it.
                ends_test = index > 1 and groups[index - 2].statistic and not right.statistic
                links.append((cost + (_P_FIRST if left.p and not ends_test else 0), index))
    owner = list(range(len(groups)))
    for _, index in sorted(links):
        first = index - 1
        while owner[first] != first:
            first = owner[first]
        if _absorb(groups[first], groups[index]):
            owner[index] = first
    return [group for index, group in enumerate(groups) if owner[index] == index and group.firm]


def _group_of(mention: Mention) -> _Joined:
    start, end, part, firm, _ = mention
    if isinstance(part, PValue):
        return _Joined(start, end, firm, part)
    if isinstance(part, Statistic):
        return _Joined(start, end, firm, None, part)
    if isnan(part.low):
        return _Joined(start, end, firm, None, None, None, part)
    return _Joined(start, end, firm, None, None, part)


@lru_cache(maxsize=4096)
def _cost(gap: str, after_interval: bool, after_p: bool, before_p: bool) -> float | None:
    """How far apart a gap sets two parts, or None if it separates findings."""
    if gap in ("", ", "):
        return 0
    if gap in (" and ", " and a ") and before_p:
        return _AND
    if after_p and gap.lstrip().startswith((")", "]")):
        return None
    if compiled(_BREAK).search(gap):
        return None
    rest = compiled(_ASIDE).sub("", gap) if has("[=<>¼±]", gap) else gap
    if after_interval:
        rest = compiled(_UNIT).sub("", rest)
    if compiled(_OTHER_WORD).search(rest.lower()):
        return None
    return _SEMICOLON * (";" in gap)


def _absorb(left: _Joined, right: _Joined) -> bool:
    if (
        (left.p and right.p)
        or (left.interval and right.interval)
        or (_is_full(left.statistic) and _is_full(right.statistic))
        or (_has_error(left.coefficient) and _has_error(right.coefficient))
    ):
        return False
    left.firm = left.firm or right.firm or _complete_each_other(left, right)
    left.start, left.end = min(left.start, right.start), right.end
    left.p, left.interval = left.p or right.p, left.interval or right.interval
    if not left.statistic or _is_full(right.statistic):
        left.statistic = right.statistic
    if not left.coefficient or _has_error(right.coefficient):
        left.coefficient = right.coefficient
    return True


def _complete_each_other(left: _Joined, right: _Joined) -> bool:
    """Parts that are nothing alone can make a result together: `F < 1, ns`; `b = 0.3, t = 2.9`."""
    is_t = right.statistic is not None and right.statistic.test in ("t", "z")
    return bool((left.statistic and right.p) or (left.coefficient and is_t))


def _is_full(statistic: Statistic | None) -> bool:
    """Whether it gives a z. One that does not is an aside: the r of `r = .3, t(40) = 2.0`."""
    return statistic is not None and (statistic.test == "z" or not isnan(statistic.df1))


def _has_error(coefficient: Estimate | None) -> bool:
    return coefficient is not None and not isnan(coefficient.se)
