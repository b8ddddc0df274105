"""What the network sees of each candidate: its words, its size, and how it stands to the others."""

from typing import Any, NamedTuple

import numpy as np

from replicast.documents.statistics.sample_sizes.candidates import Candidates
from replicast.documents.statistics.sample_sizes.cues import BORDER, are
from replicast.documents.statistics.sample_sizes.words import Keys, Vocabulary, keys_of
from replicast.numerics.arrays import Bools, Column, Ints

BEFORE, AFTER = 16, 24
"""The words around a candidate that are read, as far as its sentence goes."""
FROM_NOUN = 4
NEIGHBOURS = 5
"""The next group of a sum is among this many candidates."""

_FEW_CARERS = 100
_YEARS = 1900, 2030
_LARGEST = 2**40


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
    is_barred = _are_no_sample(found)
    own = (*_of_size(found), *_of_place(found), *sums.of_candidate, in_brackets, is_barred)
    return Evidence(
        vocabulary.numbers_of(windows),
        np.array(own, dtype=np.float32).T,
        is_barred,
        neighbours,
        is_linked,
        np.array(pairs, dtype=np.float32).transpose(1, 2, 0),
        # Those before the first are the last, which are linked to nothing so far ahead.
        (2 * rows[:, None] - ahead).clip(-1),
    )


class _Sums:
    """Which candidates add up to another of their passage, as two arms do to their trial."""

    def __init__(self, found: Candidates, neighbours: Ints, is_linked: Bools) -> None:
        codes = found.passage * _LARGEST + found.values
        stated, first, which, times = np.unique(codes, True, True, True)
        parts = found.values[neighbours]
        totals = codes[:, None] + np.array([parts, parts.cumsum(axis=1)])
        places = np.searchsorted(stated, totals)
        is_stated = is_linked & (stated.take(places, mode="clip") == totals)
        self.of_pair, self.of_run = is_stated
        self.holds_neighbour = (
            parts + found.values.take(neighbours + 1, mode="clip")
        ) == found.values[:, None]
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


def _are_no_sample(found: Candidates) -> Bools:
    """What the words say too plainly to leave to the network."""
    before = found.cues.take(found.first_words[:, None] - 1 - np.arange(5), mode="clip")
    noun, verb, second = found.cues.take(found.nouns + np.arange(3)[:, None], mode="clip")
    fate = np.where(are("were", verb), second, verb)

    def is_followed_by(others: Bools) -> Bools:
        last = np.zeros(len(found.offsets), np.intp)
        last[found.passage[others]] = found.starts[others]
        is_followed: Bools = found.starts < last[found.passage]
        return is_followed

    is_first = np.diff(found.passage, prepend=-1) > 0
    is_pool, is_sample = (are(k, before[:, 0]) | are(k, fate) for k in ("pool", "sample"))
    are_none: Bools = (
        are("removal", before[:, 0])
        | are("loss", fate)
        | are("citation", before).any(axis=1)
        | (are("trial run", before).any(axis=1) & ~is_first)
        | (are("rate", verb) & (found.groups == 1))
        | (is_pool & is_followed_by(is_sample))
        | (
            are("carers", noun)
            & (found.values < _FEW_CARERS)
            & is_followed_by(are("cared for", noun))
        )
    )
    return are_none
