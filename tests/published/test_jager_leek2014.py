"""Jager and Leek (2014), on the 12,162 of their p-values that lie below .05.

swfdr stops its EM early, at .142. The maximum of the same likelihood, found directly in R, is
.13127, with a = .15079, b = 7.603 and a log-likelihood of 5578.657.
"""

from dataclasses import replace

import numpy as np
import pytest

from replicast.core.options import Options
from replicast.documents.inputs import read_findings
from replicast.literature.models.p_mixtures.methods import METHODS


@pytest.fixture(scope="module")
def findings(shared):
    return read_findings([shared / "data" / "literature" / "jager_leek2014.csv"], Options())


def fit(findings):
    return METHODS["jager-leek"](findings, alpha=0.05, level=0.95, seed=0)


def test_maximum_with_three_decimals_taken_as_exact_like_the_authors(findings):
    exact = (findings.numbers("p_decimals") > 2) & ~findings.is_bound
    low, high = (np.where(exact, findings.z, end) for end in (findings.z_low, findings.z_high))
    found = fit(replace(findings, z_low=low, z_high=high))
    assert found.estimates["false_discovery_rate"].value == pytest.approx(0.13127, abs=1e-4)
    assert (found.details["a"], found.details["b"]) == pytest.approx((0.15079, 7.603), rel=1e-3)
    assert found.diagnostics["log_likelihood"] == pytest.approx(5578.657, abs=0.05)


def test_every_report_as_an_interval_gives_nearly_the_same(findings):
    found = fit(findings)
    rate = found.estimates["false_discovery_rate"]
    assert found.account.used == 12_162
    assert rate.value == pytest.approx(0.1313, abs=0.001)
    assert rate.low < 0.142 < rate.high
