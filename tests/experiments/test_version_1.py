"""Priors as release 0.1.0 stored them, from simulated data and with six replicates each.

They are never rewritten. `answers.json` has what that release made of a few new tests with each.
"""

import json
from pathlib import Path

import pytest

import replicast

STORED = Path(__file__).with_name("version_1")
ANSWERS = json.loads((STORED / "answers.json").read_text())


def assert_same(found, expected):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_same(found[key], value)
    else:
        assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kind", ANSWERS)
def test_a_stored_prior_gives_the_answers_that_it_gave(kind, tmp_path):
    expected, copy = ANSWERS[kind], tmp_path / "copy.json"
    first = replicast.ab(expected["table"], prior=STORED / f"{kind}.json", save=copy)
    for found in (first.to_dict(), replicast.ab(expected["table"], prior=copy).to_dict()):
        assert_same(found["winners"], expected["winners"])
        for test, answer in zip(found["tests"], expected["tests"], strict=True):
            assert_same(test, answer)
