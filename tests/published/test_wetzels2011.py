"""The 855 t-tests of Wetzels et al. (2011), under the mixtures of Gronau et al. (2017).

The expected values come from an independent fit to this file. Schimmack and Brunner published
.40, .11 and 2.83 for all results, and .22, .11 and 1.17 without those past five sigma.
"""

import numpy as np
import pytest

from replicast.core.options import Options
from replicast.documents.inputs import read_findings
from replicast.literature.models.p_mixtures.methods import METHODS


@pytest.fixture(scope="module")
def findings(shared):
    return read_findings([shared / "data" / "literature" / "wetzels2011.csv"], Options())


def fit(method, findings):
    return METHODS[method](findings, alpha=0.05, level=0.95, seed=0)


@pytest.mark.parametrize(
    ("largest_z", "capped", "free", "sd"), [(np.inf, 0.454, 0.115, 2.83), (5, 0.224, 0.117, 1.17)]
)
def test_the_cap_inflates_the_rate(findings, largest_z, capped, free, sd):
    kept = findings.exclude(findings.z > largest_z, "past five sigma")
    bmm, alt = fit("bmm", kept).estimates, fit("alt-bmm", kept).estimates
    assert bmm["false_discovery_rate"].value == pytest.approx(capped, abs=0.003)
    assert alt["false_discovery_rate"].value == pytest.approx(free, abs=0.003)
    assert alt["sd"].value == pytest.approx(sd, abs=0.01)


def test_counts_and_bum(findings):
    assert fit("bmm", findings).account.used == 593
    bum = fit("bum", findings)
    assert bum.account.used == 855
    assert bum.estimates["null_share"].value == pytest.approx(0, abs=1e-6)
