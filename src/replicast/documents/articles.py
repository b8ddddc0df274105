"""An article counts once, whichever files, formats and identifiers it comes under."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from math import isnan

import numpy as np

from replicast.core.findings import Findings
from replicast.numerics.arrays import Bools, Labels

REPEAT = "a repeat of an article already read"
_FEWEST_SHARED, _TELLING_SENTENCE = 5, 40

Copy = tuple[str, str]
"""A document in a file."""


def without_repeats(findings: Findings) -> Findings:
    repeats, papers = repeats_of(findings)
    return findings.with_columns(paper=papers).exclude(repeats, REPEAT)


def repeats_of(findings: Findings) -> tuple[Bools, Labels]:
    """The findings that a fuller copy of their article holds, and one name for each article."""
    repeats, papers = np.zeros(len(findings), dtype=bool), findings.labels("paper").copy()
    from_text = np.flatnonzero((findings.labels("document") != "") & (papers != "")).tolist()
    file, document, sentence = (
        findings.labels(n).tolist() for n in ("file", "document", "sentence")
    )
    start, line = (
        findings.numbers("start").tolist(),
        np.nan_to_num(findings.numbers("row")).tolist(),
    )
    copies: dict[Copy, list[int]] = {}
    seen = set()
    for row in from_text:
        # Two rows of a table may well hold the same few words about one paper.
        is_short = len(sentence[row]) < _TELLING_SENTENCE
        key = file[row], document[row], start[row], sentence[row], line[row] * is_short
        repeats[row] = key in seen
        if key not in seen:
            seen.add(key)
            copies.setdefault((file[row], document[row]), []).append(row)
    if len(copies) < 2:
        return repeats, papers
    printed = (np.abs(findings.numbers(name)) for name in ("p", "statistic", "estimate"))
    results = list(
        zip(*(np.nan_to_num(column, nan=-1).tolist() for column in printed), strict=True)
    )
    for article in _articles(findings, copies, results):
        fullest, *others = sorted(article, key=lambda copy: -len(copies[copy]))
        known = Counter(results[row] for row in copies[fullest])
        for rows in (copies[copy] for copy in others):
            own = Counter(results[row] for row in rows)
            # What shares few results, such as a supplement, adds the rest.
            is_copy = 2 * (own & known).total() >= len(rows)
            repeats[rows] = [is_copy or results[row] in known for row in rows]
            papers[rows] = papers[copies[fullest][0]]
            known |= own
    return repeats, papers


def _articles(
    findings: Findings, copies: Mapping[Copy, Sequence[int]], results: Sequence[Hashable]
) -> Iterator[list[Copy]]:
    """The copies of each article that has several."""
    articles: dict[Copy, list[Copy]] = {}
    for link in _links(findings, copies, results):
        larger, smaller = sorted((articles.setdefault(c, [c]) for c in link), key=len, reverse=True)
        if larger is not smaller:
            larger += smaller
            articles |= dict.fromkeys(smaller, larger)
    for article in {id(article): article for article in articles.values()}.values():
        yield sorted(article, key=lambda copy: copies[copy][0])


def _links(
    findings: Findings, copies: Mapping[Copy, Sequence[int]], results: Sequence[Hashable]
) -> Iterator[tuple[Copy, Copy]]:
    paper, doi, pmid, sentence = map(findings.labels, ("paper", "doi", "pmid", "sentence"))
    detail = np.fmax(findings.numbers("df1"), findings.numbers("ci_low"))
    first: dict[Hashable, Copy] = {}
    for copy, rows in copies.items():
        row = rows[0]
        names = {paper[row].lower(), doi[row], pmid[row]} - {""}
        yield from ((first[n], copy) for n in names if first.setdefault(n, copy) != copy)
        if copy[0] != copy[1]:
            # A record that lacks an identifier is known by its sentences.
            words = "".join(filter(str.isalnum, "".join(sentence[r] for r in rows[:3]))).lower()
            other = first.setdefault((words,), copy)
            theirs = copies[other][0]
            is_distinct = (doi[row] and doi[theirs]) or (pmid[row] and pmid[theirs])
            if other[0] != copy[0] and len(words) > _TELLING_SENTENCE and not is_distinct:
                yield other, copy
            continue
        # A whole paper is known by its tests, even as a preprint under another DOI.
        tests = {(results[r], detail[r]) for r in rows if not isnan(detail[r])}
        for other, shared in Counter(first.setdefault(test, copy) for test in tests).items():
            theirs = (
                sum(not isnan(detail[r]) for r in copies[other]) if shared >= _FEWEST_SHARED else 0
            )
            if other != copy and theirs and 2 * shared > min(len(tests), theirs):
                yield other, copy
