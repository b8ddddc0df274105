import numpy as np
import pytest

import replicast
from replicast.replication.calibrations import load_calibration


@pytest.fixture(scope="module")
def record(shared):
    return replicast.track_record(shared / "data/pairs/corpus.csv", by="project")


def test_default_model_on_held_out_projects(record):
    scores = record.record.scores
    assert scores["model"].brier <= 0.203
    assert scores["model"].auc >= 0.74
    assert 0.85 <= scores["model"].slope <= 1.15
    assert scores["base_rate"].brier == pytest.approx(0.256, abs=0.001)
    assert scores["p005_rule"].brier == pytest.approx(0.232, abs=0.001)
    assert np.std(record.misses) == pytest.approx(1, abs=0.1)


def test_the_shipped_default_carries_that_record(record):
    shipped = load_calibration("default")
    assert shipped.training.sha256 == record.account.sha256
    for project, group in shipped.records["significant"].by_project.items():
        assert group.brier == pytest.approx(record.record.by_project[project].brier, abs=0.003)
