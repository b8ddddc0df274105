"""The parts of the reader of sample sizes, each against a plain way of doing the same."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given, strategies as st

from benchmarks.labelled_sizes import labelled_sizes
from replicast.documents.statistics.sample_sizes import sample_sizes
from replicast.documents.statistics.sample_sizes.cues import _CUES, are, cues_of
from replicast.documents.statistics.sample_sizes.evidence import NEIGHBOURS
from replicast.documents.statistics.sample_sizes.network import Scores
from replicast.documents.statistics.sample_sizes.totals import MOST_GROUPS, _best_sums
from replicast.documents.statistics.sample_sizes.words import keys_of, words_of
from replicast.documents.statistics.studies import stated_in

PIECES = ["We", " tested ", "80", " people", "1,204", "2.5", " and ", "(n = ", ")", ". ", "Ninety"]
PIECES += [" million", "-", " per group", "\x01", "é", "\n", "9" * 30, "2005", "٣", " hundred"]
PIECES += [" et al", " died"]
passages = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(st.text("ab0 1,(é\n-", max_size=30))
def test_words_are_runs_of_letters_numbers_and_single_marks(text):
    starts, ends, _ = words_of(text)
    expected = re.finditer(r"[a-z]+|\d+(?:,\d+)*|\S", text)
    assert list(zip(starts, ends, strict=True)) == [word.span() for word in expected]


@pytest.mark.parametrize("kind", _CUES)
def test_no_cue_is_lost_to_another_in_its_slot(kind):
    assert are(kind, cues_of(keys_of(_CUES[kind]))).all()
    assert not are(kind, cues_of(keys_of("zebra apples tested7 ?"))[[0, 1, 3, 4]]).any()


@pytest.mark.parametrize("seed", range(5))
def test_the_best_sums_are_those_of_trying_every_chain(seed):
    rng, count = np.random.default_rng(seed), 9
    values, (whole, first, last) = rng.integers(4, 999, count), rng.normal(size=(3, count))
    links = rng.normal(size=(count, NEIGHBOURS))
    logs, totals, _ = _best_sums(values, Scores(whole, first, links, last))
    for length in range(2, MOST_GROUPS + 1):
        scored = [
            (
                first[c[0]]
                + sum(links[a, b - a - 1] for a, b in itertools.pairwise(c))
                + last[c[-1]],
                c,
            )
            for c in itertools.combinations(range(count), length)
            if max(np.diff(c)) <= NEIGHBOURS
        ]
        score, chain = max(scored)
        assert logs[length - 1].max() == pytest.approx(score)
        assert totals[length - 1, chain[-1]] == values[list(chain)].sum()


@given(st.lists(passages, max_size=5))
def test_a_passage_reads_the_same_among_others(some):
    for passage, among in zip(some, sample_sizes(some), strict=True):
        (alone,) = sample_sizes([passage])
        assert (alone and alone[:2]) == (among and among[:2])
        assert not alone or (0 < alone.chance <= 1 and "\x01" not in alone.words)


@pytest.mark.parametrize(
    ("text", "n", "words"),
    [
        ("Eighty-four healthy students took part.", 84, "Eighty-four healthy students"),
        ("We compared 300 cases with 500 controls.", 800, "300 cases + 500 controls"),
        ("We used data from a trial (n = 1, 334) of back pain.", 1334, "n = 1, 334"),
        ("We followed a cohort of 1.2 million adults.", 1_200_000, "1.2 million adults"),
        ("Ninety students took part. We drew on a pretest with 50 people.", 90, "Ninety students"),
    ],
)
def test_a_size_comes_with_its_words(text, n, words):
    assert stated_in([text])[0][:2] == (n, words)


def test_nine_in_ten_abstracts_that_were_kept_out_of_the_fit(shared):
    tested = [one for one in labelled_sizes("test") if one.is_abstract and one.totals]
    sizes = zip(stated_in([one.text for one in tested]), tested, strict=True)
    assert np.mean([bool(size) and size.n in map(sum, one.totals) for size, one in sizes]) >= 0.9


@pytest.mark.parametrize(
    "test",
    [
        "F[1, 46] = 6.20",
        "F{1, 46} = 6.20",
        "F[2, 146] < 1",
        "t[46] = 2.50",
        "r[46] = .35",
        "t = 2.50, df = 46",
        "t=2.50, DF=46",
        "F = 6.20, d.f. = 1, 46",
        "t = 2.50, 46 df",
        "t = 2.50 with 46 degrees of freedom",
    ],
)
def test_degrees_of_freedom_count_nobody(test):
    result = f"Design affected comfort ({test}, p = .016)."
    unstated, stated = stated_in([result, f"We tested 48 adults. {result}"])
    assert not unstated
    assert stated.n == 48
