"""Files as release 0.1.0 stored them, from simulated data and cut to a few draws.

They are never rewritten: every later release has to give the answers that that one gave.
"""

from pathlib import Path

import numpy as np
import pytest

import replicast
from replicast.replication.calibrations import load_calibration
from replicast.replication.calibrations.file import write_calibration

STORED = Path(__file__).with_name("version_1")


@pytest.mark.parametrize(
    ("model", "real", "convinced"),
    [("default", 0.799459, 0.336866), ("mixture", 0.684006, 0.304406)],
)
def test_calibrations(model, real, convinced):
    finding = {"p": 0.01, "n": 100, "field": "social", "outcome": "convinced"}
    result = replicast.forecast(**finding, calibration=STORED / f"{model}.json")
    assert result.real.value == pytest.approx([real], abs=1e-6)
    # The link to a user's own outcome is drawn at random, here only 16 times.
    assert result.replicates.value == pytest.approx([convinced], abs=0.02)
    assert result.record.pairs == 120


@pytest.mark.parametrize(
    ("p", "field", "expected"),
    [
        ("<.05", "social", [0.82449852, 0.83073153, 0.25030563]),
        (1e-9, "other", [0.93239653, 0.95830851, 0.43249649]),
        ("ns", "economics", [0.36425644, 0.26606091, 0.02582161]),
    ],
)
def test_a_migrated_default_keeps_its_answers_when_written_again(p, field, expected, tmp_path):
    write_calibration(load_calibration(STORED / "default.json"), tmp_path / "again.json")
    for path in (STORED / "default.json", tmp_path / "again.json"):
        found = replicast.forecast(
            p=p, n=80, field=field, replication_n=5000, secondary_data=True, calibration=path
        )
        values = [float(each) for each in (found.real, found.replicates, found.effect)]
        assert values == pytest.approx(expected, abs=1e-7)


def test_ab_prior():
    result = replicast.ab(prior=STORED / "prior.json", control="400/10000", treatment="470/10000")
    assert result.lift.value == pytest.approx([0.095373], abs=1e-6)


def test_findings():
    found = replicast.forecast(STORED / "findings.csv").to_frame()
    assert found.z.tolist() == pytest.approx([2.071662, np.nan, 2.640094], nan_ok=True)
    assert (found.n[0], found.p_relation[1]) == (100, "<")
