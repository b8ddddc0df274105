"""What the network sees of each candidate: its words, its size, and how it stands to the others."""

from typing import Any, NamedTuple

import numpy as np

from replicast.documents.statistics.sample_sizes.candidates import Candidates, keyed_by_passage
from replicast.documents.statistics.sample_sizes.cues import BORDER
from replicast.documents.statistics.sample_sizes.vetoes import are_no_sample
from replicast.documents.statistics.sample_sizes.words import Keys, Vocabulary, keys_of
from replicast.numerics.arrays import Bools, Column, Ints

BEFORE, AFTER = 16, 24
"""The words around a candidate that are read, as far as its sentence goes."""
FROM_NOUN = 4
"""These words are read once more, from the noun on, however many adjectives precede it."""
NEIGHBOURS = 5
"""The next group of a sum is among this many candidates."""

_YEARS = 1900, 2030


class Evidence(NamedTuple):
    """Arrays with a row for each candidate. They are PyTorch's while the network is fitted."""

    words: Any
    """Numbers in the vocabulary, or 0 beyond the sentence."""
    own: Any
    is_barred: Any
    neighbours: Any
    """The rows of the next candidates."""
    is_linked: Any
    """Whether each of them is in the same passage."""
    pairs: Any
    previous: Any
    """The rows of the candidates whose first, second or later neighbour it is."""


def evidence_of(found: Candidates, vocabulary: Vocabulary) -> Evidence:
    windows, sentence, in_brackets = _windows(found)
    rows = np.arange(len(windows))
    ahead = rows[:, None] + np.arange(1, NEIGHBOURS + 1)
    neighbours = np.minimum(ahead, rows[-1])
    is_linked = (ahead == neighbours) & (found.passage[neighbours] == found.passage[:, None])
    sums = _Sums(found, neighbours, is_linked)

    def gap(values: Column) -> Column:
        gaps: Column = values[neighbours] - values[:, None]
        return gaps

    growth, sentences = gap(np.log(found.values)), gap(sentence)
    pairs = (
        growth.clip(-3, 3) / 2,
        np.abs(growth).clip(0, 3) / 2,
        np.abs(growth) < 0.1,
        growth == 0,
        growth > 0,
        np.log1p(gap(found.starts)) / 2 - 2,
        np.log(ahead - rows[:, None]),
        sentences == 0,
        sentences == 1,
        gap(in_brackets.astype(int)) == 0,
        *(gap(windows[:, BEFORE + offset]) == 0 for offset in (-1, 0, 1, AFTER)),
        sums.of_pair,
        sums.of_run,
        sums.holds_neighbour,
    )
    is_barred = are_no_sample(found)
    own = (*_of_size(found), *_of_place(found), *sums.of_candidate, in_brackets, is_barred)
    return Evidence(
        vocabulary.numbers_of(windows),
        np.array(own, dtype=np.float32).T,
        is_barred,
        neighbours,
        is_linked,
        np.array(pairs, dtype=np.float32).transpose(1, 2, 0),
        # In place of those before the first stands the last, which is linked to nothing.
        (2 * rows[:, None] - ahead).clip(-1),
    )


def _windows(found: Candidates) -> tuple[Keys, Ints, Bools]:
    """The keys of the words around each candidate, its sentence, and whether it is in brackets."""
    keys, first, following = found.words.keys, found.first_words, found.next_words
    stop, border, opening, closing = keys_of(f".{BORDER}()")
    is_border = keys == border
    stops = np.flatnonzero(is_border | (keys == stop))
    sentence = np.searchsorted(stops, first)
    places = np.c_[
        first[:, None] + np.arange(-BEFORE, 0),
        following[:, None] + np.arange(AFTER),
        found.nouns[:, None] + np.arange(FROM_NOUN),
    ]
    is_inside = (places >= stops[sentence - 1, None]) & (places <= stops[sentence, None])
    brackets = np.flatnonzero(is_border | (keys == opening) | (keys == closing))
    in_brackets = keys[brackets[np.searchsorted(brackets, first) - 1]] == opening
    return keys.take(places, mode="clip") * is_inside, sentence, in_brackets


class _Sums:
    """Which candidates add up to another of their passage, as two arms do to their trial."""

    def __init__(self, found: Candidates, neighbours: Ints, is_linked: Bools) -> None:
        codes = keyed_by_passage(found.passage, found.values)
        stated, first, which, times = np.unique(codes, True, True, True)
        parts = found.values[neighbours]
        totals = codes[:, None] + np.array([parts, parts.cumsum(axis=1)])
        places = np.searchsorted(stated, totals)
        is_stated = is_linked & (stated.take(places, mode="clip") == totals)
        self.of_pair, self.of_run = is_stated
        with_next = found.values + found.values[neighbours[:, 0]] * is_linked[:, 0]
        self.holds_neighbour = (with_next[neighbours] == found.values[:, None]) & (
            with_next > found.values
        )[neighbours]
        is_total = np.zeros(len(stated), bool)
        is_total[places[is_stated]] = True
        is_repeat = first[which] < np.arange(len(codes))
        self.of_candidate = is_total[which], is_stated.any(axis=(0, 2)), times[which] > 1, is_repeat


def _of_size(found: Candidates) -> tuple[Column, ...]:
    values, size = found.values, np.log(found.values)
    is_year = (values >= _YEARS[0]) & (values <= _YEARS[1]) & (found.ends - found.starts == 4)
    # Raising each passage above the last lets one pass find the largest so far in all of them.
    floor = 64 * found.passage
    so_far = np.maximum.accumulate(size * ~is_year + floor) - floor
    largest = so_far[np.searchsorted(found.passage, found.passage, "right") - 1]
    return (
        size / 5 - 1,
        *(values < bound for bound in (10, 20, 50, 1000)),
        *(values % unit == 0 for unit in (10, 100, 1000)),
        is_year,
        found.groups > 1,
        *(size > rival - 1e-6 for rival in (so_far, largest)),
        *((rival - size).clip(0, 5) / 2 for rival in (so_far, largest)),
    )


def _of_place(found: Candidates) -> tuple[Column, ...]:
    earlier = np.arange(len(found.passage)) - np.searchsorted(found.passage, found.passage)
    place = found.starts - found.offsets[found.passage]
    length = np.diff(found.offsets)[found.passage]
    return (
        found.nouns < found.next_words,
        earlier == 0,
        np.log1p(earlier) / 2,
        np.log1p(place) / 4 - 1,
        place / length,
        np.log(length) / 3 - 2,
    )
