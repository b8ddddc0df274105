"""From the scores of candidates to the likeliest total of each passage."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from replicast.documents.statistics.counts import PER_GROUP
from replicast.documents.statistics.sample_sizes.candidates import Candidates, keyed_by_passage
from replicast.documents.statistics.sample_sizes.evidence import NEIGHBOURS
from replicast.documents.statistics.sample_sizes.network import Scores
from replicast.documents.statistics.search import compiled
from replicast.numerics.arrays import Floats, Ints

MOST_GROUPS = 5

_LEAST_CHANCE, _LEAST_IF_BARE = 0.2, 0.5
_NEGLIGIBLE_SCORE = -4
_SMALL = 100
_NOUN = (
    r"(?: (?!(?:of|in|to|for|with|and|or|on|at|by|from|was|were|had|who|as|is) )[A-Za-z][\w/'-]*+)"
    r"{1,6}?(?:(?<=[^su]s)|(?<=men)|(?<=ldren)|(?<=ople)|(?<=mice))"
)


class SampleSize(NamedTuple):
    n: int
    words: str
    chance: float
    """That `n` is the sample, as the network sees it."""

    @property
    def is_bare(self) -> bool:
        """Whether no word says what is counted."""
        return not (self.words[-1].isalpha() or "=" in self.words or self.words[0].isalpha())


def likeliest(found: Candidates, scores: Scores) -> Iterator[tuple[int, SampleSize]]:
    """Readings that give one total support each other."""
    logs, totals, previous = _best_sums(found.values * found.groups, scores)
    more, last = np.nonzero(logs > _NEGLIGIBLE_SCORE)
    odds = np.exp(logs[more, last], dtype=float)
    total, passage = totals[more, last], found.passage[last]
    _, alike = np.unique(keyed_by_passage(passage, total), return_inverse=True)
    chance = np.bincount(alike, odds)[alike] / (1 + np.bincount(passage, odds))[passage]
    order = np.lexsort((-odds, -chance, passage))
    best = order[np.unique(passage[order], return_index=True)[1]]
    best = best[chance[best] >= _LEAST_CHANCE]
    for at, n, sure, steps, row in zip(
        *(column[best].tolist() for column in (passage, total, chance, more, last)), strict=True
    ):
        words = _words_at(found, row)
        for step in range(steps, 0, -1):
            row = previous[step, row]
            words = f"{_words_at(found, row)} + {words}"
        size = SampleSize(n, words, sure)
        # A small number that counts nothing is as likely a score.
        if sure >= _LEAST_IF_BARE or n >= _SMALL or not size.is_bare:
            yield at, size


def _best_sums(values: Ints, scores: Scores) -> tuple[Floats, Ints, Ints]:
    """For each number of groups and each last group: the best score, total and group before it."""
    rows = np.arange(len(values))
    behind = rows[:, None] - np.arange(1, NEIGHBOURS + 1)
    links = np.where(behind >= 0, scores.next_group[behind.clip(0), range(NEIGHBOURS)], -np.inf)
    behind = behind.clip(0)
    logs, totals, previous = [scores.whole], [values], [rows]
    so_far, largest = scores.first_group, values
    for groups in range(2, MOST_GROUPS + 1):
        ways = so_far[behind] + links
        best = rows * NEIGHBOURS + ways.argmax(axis=1)
        so_far = ways.take(best)
        previous.append(behind.take(best))
        totals.append(totals[-1][previous[-1]] + values)
        largest = np.maximum(largest[previous[-1]], values)
        # 300 + 160 + 140 counts a trial and its arms.
        is_twice = (totals[-1] == 2 * largest) & (groups > 2)
        logs.append(np.where(is_twice, -np.inf, so_far + scores.last_group))
    return np.array(logs), np.array(totals), np.array(previous)


def _words_at(found: Candidates, row: int) -> str:
    """A count with what it counts."""
    text, start, end = found.text, found.starts.item(row), found.ends.item(row)
    if rest := compiled(PER_GROUP if found.groups.item(row) > 1 else _NOUN).match(text, end):
        end = rest.end()
    before = text[max(start - 4, 0) : start].replace(" ", "")
    symbol = f"{before[-2]} = " if before.endswith(("n=", "N=")) else ""
    return symbol + text[start:end]
