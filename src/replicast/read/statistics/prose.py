"""Findings in running text: find the parts, join them, and read the words around them."""

import re

from replicast.read.statistics.coefficients import find_coefficients
from replicast.read.statistics.intervals import find_intervals
from replicast.read.statistics.joining import Group, join
from replicast.read.statistics.labels import labels_of
from replicast.read.statistics.p_values import NOT_SIGNIFICANT, find_p_values
from replicast.read.statistics.records import Doubt, Found, Mention, PValue, Scan, Unread
from replicast.read.statistics.sentences import sentence_end, sentence_start
from replicast.read.statistics.statistic import find_statistics
from replicast.read.statistics.thresholds import is_threshold
from replicast.read.statistics.typography import plain

_BARE_NS = re.compile(rf"[)\]]?[,;]\s{{0,2}}({NOT_SIGNIFICANT})")
_REACH_OF_LABEL = 70


def scan(text: str, *, only_tests: bool = False) -> Scan:
    """Every result in `text`, and whatever looks like one but cannot be read.

    `only_tests` says that the text holds nothing else, so that `z = 2` is no coordinate.
    """
    tidy = plain(text)
    doubts: list[Doubt] = []
    mentions = find_statistics(tidy, doubts) + find_intervals(tidy, doubts)
    if only_tests:
        mentions = [mention._replace(firm=True) for mention in mentions]
    mentions += [
        Mention(*ns.span(1), PValue("ns"), firm=False)
        for mention in mentions
        if (ns := _BARE_NS.match(tidy, mention.end))
    ]
    mentions += find_p_values(tidy, doubts) + find_coefficients(tidy)
    groups = [group for group in join(tidy, mentions) if not _is_rule(tidy, group)]
    unread = [Unread(start, end, text[start:end], reason) for start, end, reason in sorted(doubts)]
    return Scan(_findings(text, tidy, groups), unread)


def _is_rule(tidy: str, group: Group) -> bool:
    if group.p is None or group.statistic or group.interval or group.coefficient:
        return False
    return is_threshold(tidy, group.start, group.end, group.p)


def _findings(text: str, tidy: str, groups: list[Group]) -> list[Found]:
    found = []
    sentence = opening = ""
    first = last = previous_end = 0
    for index, group in enumerate(groups, 1):
        start, end = max(group.start, previous_end), group.end
        if end > last:
            first, last = sentence_start(tidy, start), sentence_end(tidy, end)
            sentence, opening = " ".join(text[first:last].split()), tidy[first:start]
        if _has_open_bracket(tidy[start:end], tidy[end : end + 1]):
            end += 1
        following = groups[index].start if index < len(groups) else last
        before = tidy[max(first, previous_end) : start]
        after = tidy[end : min(following, last, end + _REACH_OF_LABEL)]
        labels = labels_of(opening, before, tidy[start:end], after)
        parts = group.p, group.statistic, group.estimate
        found.append(Found(start, end, text[start:end], sentence, *parts, labels))
        previous_end = end
    return found


def _has_open_bracket(own: str, following: str) -> bool:
    """Whether the character that follows closes a bracket that the finding opened."""
    if following == ")":
        return own.count("(") > own.count(")")
    return following == "]" and own.count("[") > own.count("]")
