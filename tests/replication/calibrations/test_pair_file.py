import hashlib
import json
import os

import pytest

import replicast
from replicast import InputError
from replicast.core.datasets import locate
from replicast.replication.calibrations import load_calibration
from replicast.replication.calibrations.file import write_calibration


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "mine.json"
    write_calibration(load_calibration("rpp2015"), path)
    return path


def test_a_saved_fit_records_its_origin_and_keeps_its_posterior(tmp_path):
    path = tmp_path / "mine.json"
    prior = {"effect_sd": "half-normal(0.2)"}
    fit = replicast.fit("simulated-pairs", model="mixture", prior=prior, save=path)
    stored = json.loads(path.read_text())
    assert (stored["version"], stored["model"]) == (2, "mixture")
    assert stored["priors"]["effect_sd"] == "half-normal(0.2)"
    assert (
        stored["data"]["sha256"]
        == hashlib.sha256(locate("simulated-pairs").read_bytes()).hexdigest()
    )
    assert os.sep not in stored["data"]["source"]
    assert len(stored["track_record"]["significant"]["by_project"]) == 4
    for name, draws in load_calibration(path).draws.items():
        assert draws.mean() == pytest.approx(fit.parameters[name].value, abs=0.04 * draws.std())


def test_reading_and_writing_loses_nothing(saved):
    again = saved.with_name("again.json")
    write_calibration(load_calibration(saved), again)
    assert again.read_bytes() == saved.read_bytes()


def test_too_few_repeats_for_a_record_is_said(tmp_path):
    path = tmp_path / "few.json"
    replicast.fit({"z_o": [3, 2], "n_o": [40, 50], "z_r": [1, 2], "n_r": [80, 90]}, save=path)
    assert "no track record" in " ".join(repr(replicast.forecast(p=0.01, calibration=path)).split())


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        (lambda stored: stored.update(version=3), "Upgrade replicast"),
        (lambda stored: stored.update(format="replicast prior"), "not a calibration"),
        (lambda stored: stored.pop("draws"), "damaged"),
        (lambda stored: stored["draws"]["site_sd"].pop(), "damaged"),
        (lambda stored: stored["draws"]["site_sd"].__setitem__(0, -1), "damaged"),
        (lambda stored: stored["track_record"]["significant"]["scores"].pop("model"), "damaged"),
        (lambda stored: stored["data"].update(median_n="many"), "damaged"),
        (lambda stored: stored.update(steps=[0.1, 0.05]), "damaged"),
    ],
)
def test_a_damaged_or_newer_file_gets_a_remedy(saved, change, phrase):
    stored = json.loads(saved.read_text())
    change(stored)
    saved.write_text(json.dumps(stored))
    with pytest.raises(InputError, match=f"mine.json.*{phrase}"):
        load_calibration(saved)


@pytest.mark.parametrize("content", [b"", b"[1]", b'{"format": "replicast cal', b"\xff\xfe\x00"])
def test_a_file_that_is_no_json_object(saved, content):
    saved.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        load_calibration(saved)
