"""Findings in running text: find the parts, join them, and read the words around them."""

import re
from itertools import zip_longest
from math import nan

from replicast.documents.statistics.coefficients import find_coefficients
from replicast.documents.statistics.intervals import find_intervals
from replicast.documents.statistics.joining import Group, join
from replicast.documents.statistics.labels import labels_of, shared_labels, split_gap
from replicast.documents.statistics.p_values import NOT_SIGNIFICANT, find_p_values
from replicast.documents.statistics.records import Doubt, Found, Mention, PValue, Scan, Unread
from replicast.documents.statistics.sentences import sentence_end, sentence_start
from replicast.documents.statistics.statistic import find_statistics
from replicast.documents.statistics.thresholds import is_threshold
from replicast.documents.statistics.typography import number, plain

_BARE_NS = re.compile(rf"[)\]]?[,;]\s{{0,2}}({NOT_SIGNIFICANT})")
_SAMPLE_SIZE = re.compile(r"[,;]?\s[nN]\s?=\s?([1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{1,8})(?![\d/]|\.\d)")
_OPENING = {")": "(", "]": "["}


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
    sentence = before = ""
    shared: tuple[str, ...] = ()
    last = end = 0
    for group, following in zip_longest(groups, groups[1:]):
        start, end = max(group.start, end), group.end
        if end > last:
            first, last = sentence_start(tidy, start), sentence_end(tidy, end)
            sentence, before = text[first:last].strip(), tidy[first:start]
            shared = shared_labels(before, tidy[start:last])
            if "\n" in sentence:
                sentence = " ".join(sentence.split())
        own = tidy[start:end]
        # Take in the bracket that closes one which the finding opened.
        closing = tidy[end : end + 1]
        if closing in _OPENING and own.count(_OPENING[closing]) > own.count(closing):
            end += 1
        if following and following.start < last:
            after, before_next = split_gap(tidy[end : following.start])
        else:
            after, before_next = tidy[end:last], ""
        labels = labels_of(before, own, after, shared)
        size = _SAMPLE_SIZE.match(tidy, end)
        n = number(size[1])[0] if size else nan
        parts = group.p, group.statistic, group.estimate
        found.append(Found(start, end, text[start:end], sentence, *parts, labels, n))
        before = before_next
    return found
