"""Titles and marks say what the result says."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from replicast.core.estimates import Estimate
from replicast.render.figures import draw, figure_names
from replicast.render.figures.icons import icon_states
from replicast.render.likelihood import band_of, in_words
from replicast.replication.figures.record import observed_share
from replicast.replication.models.record import Bin


def texts(drawing):
    return [text.get_text() for text in drawing.figure.texts]


@pytest.mark.parametrize(
    ("chance", "words"),
    [
        (0.0, "exceptionally unlikely (<1%)"),
        (0.002, "exceptionally unlikely (<1%)"),
        (0.104, "very unlikely (10%)"),
        (0.334, "unlikely (33%)"),
        (0.336, "about as likely as not (34%)"),
        (0.654, "about as likely as not (65%)"),
        (0.656, "likely (66%)"),
        (0.896, "very likely (90%)"),
        (0.9999, "virtually certain (>99%)"),
    ],
)
def test_words_of_the_scale(chance, words):
    assert str(in_words(chance)) == words


@given(st.floats(0, 1) | st.integers(0, 200).map(lambda half: half / 200))
def test_the_printed_number_lies_in_the_band_of_its_word(chance):
    band, printed = band_of(chance), int(in_words(chance).number.strip("<>%")) / 100
    assert band.low <= printed <= band.high


def test_icons_are_solid_to_the_low_end_and_hatched_to_the_high_end():
    assert np.bincount(icon_states(Estimate(0.37, 0.23, 0.55))).tolist() == [23, 14, 18, 45]


def test_a_bins_range_is_jeffreys():
    # R: qbeta(c(.025, .975), 4.5, 12.5)
    assert observed_share(Bin(16, 4, 0.3), 0.95) == pytest.approx((0.25, 0.0908, 0.4907), abs=1e-4)
    assert observed_share(Bin(3, 0, 0.3), 0.95).low == 0


def test_forecast(example):
    result = example("forecast")
    real, again = (round(100 * chance.value[0]) for chance in (result.real, result.replicates))
    assert figure_names(result) == ["chances", "words", "ladder", "table", "track-record"]
    assert f"about {real} are real and about {again} would replicate" in draw(result).title
    ladder = result._ladder("social", 80).replicates.value
    assert f"at p = .049, about {100 * ladder[0]:.0f} replicate" in draw(result, "ladder").title


def test_track_record_gives_counts_ghosts_and_both_verdicts(example):
    drawing = draw(example("record, real"))
    assert drawing.title.endswith("of 76 repeats to succeed, and 26 did: about right")
    assert "did not clearly beat the simple rule" in drawing.alt
    assert "too spread out" in drawing.alt
    tallies = [words.split(" of ") for words in texts(drawing) if words[0].isdigit()]
    assert np.array([t for t in tallies if len(t) == 2], dtype=int).sum(axis=0).tolist() == [26, 76]
    assert {"Simple rule: trust p ≤ .005", "Model with no publication filter"} < set(texts(drawing))


def test_shelves_count_the_sure_and_the_doubtful_and_name_no_study(example):
    result = example("fit, real")
    drawing, sure, doubtful = draw(result), (result.real > 0.9).sum(), (result.real < 0.1).sum()
    assert drawing.title == (
        f"Of 76 studies, {sure} are over 90% likely to be real and {doubtful} under 10%"
    )
    counts = [int(words) for words in texts(drawing) if words.isdigit()]
    assert (len(counts), sum(counts)) == (6, 76)


@pytest.mark.parametrize(
    ("case", "name", "opening"),
    [
        ("plan", None, "The repeat needs n = "),
        ("plan, out of reach", None, "No repeat is large enough for a chance of 80%"),
        ("record, 5", "reliability", "No calibration slope can be fitted to 5 repeats"),
        (
            "meta, real",
            "posterior",
            "At face value, the average effect is virtually certain (>99%) to be negative",
        ),
        ("design", None, "This study's chance of a significant result is 8%"),
        ("ab, real", None, "617 winners claim +151% on average: expect +6"),
        ("ab, no winner", None, "None of these 200 tests won"),
        ("extract", None, "Of 2 p-values that can be checked, 1 disagrees"),
        ("extract, nothing", None, "No p-value could be checked"),
        ("filter", "contact-sheet", "Simulated: published studies find"),
    ],
)
def test_titles(example, case, name, opening):
    assert draw(example(case), name).title.startswith(opening)


def test_an_audit_has_a_figure_for_each_method_and_leads_with_its_groups(example):
    result = example("audit, real")
    assert set(figure_names(result)) == {*result.methods, "risk", "methods", "p-curve"}
    assert f"about {100 * result.zcurve.err.value:.0f} would be" in draw(result).title
    assert figure_names(example("audit, 5,000"))[0] == "groups"


def test_a_figure_from_a_doubtful_model_says_so(example):
    warning = "Confidence in the model: low."
    assert warning in " ".join(texts(draw(example("fit, 5"))))
    assert warning in " ".join(texts(draw(example("audit, real"), "bmm")))
    assert warning not in " ".join(texts(draw(example("fit, real"))))
