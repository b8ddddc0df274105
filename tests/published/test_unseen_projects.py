"""The default model on the public pairs, with each project wholly unseen."""

import numpy as np
import pandas as pd
import pytest

import replicast
from replicast.replication.calibrations import load_calibration


def read(shared, *names):
    return pd.concat(
        [pd.read_csv(shared / f"data/pairs/{n}.csv") for n in names], ignore_index=True
    )


def test_psychology_and_the_social_sciences(shared):
    result = replicast.track_record(read(shared, "corpus", "fred"), by="project")
    assert result.record.differences["p005_rule"].beats
    # A model with no filter reaches .206. This guards the .209 of docs/calibrations.md.
    assert result.scores["model"].brier <= 0.2095
    assert 0.85 <= result.scores["model"].slope <= 1.15
    assert np.nanstd(result.misses) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(
    ("field", "names"),
    [("social", ("corpus", "fred")), ("medicine", ("cochrane",)), ("biology", ("biology",))],
)
def test_each_shipped_record_is_of_its_own_pairs_and_beats_the_rule(shared, field, names):
    shipped, pairs = load_calibration("default"), read(shared, *names)
    record = shipped.record_for("significant", shipped.model.field_code(field))
    assert record.pairs == len(pairs)
    assert record.scores["model"].observed == (pairs.z_r > 1.959964).sum()
    assert record.differences["p005_rule"].beats
    # Having seen these pairs, the calibration must do no worse than its record says.
    seen = replicast.track_record(pairs, calibration="default").scores["model"]
    assert record.scores["model"].brier - 0.015 < seen.brier < record.scores["model"].brier + 0.001


def test_the_next_trial(shared):
    scores = replicast.track_record(read(shared, "cochrane"), calibration="default").scores["model"]
    assert scores.brier <= 0.24
    assert scores.expected == pytest.approx(scores.observed, rel=0.05)
