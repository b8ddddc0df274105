import numpy as np
import pytest
from scipy import special

import replicast
from replicast.core.rounding import p_decimals


@pytest.mark.parametrize("alpha", [0.05, 0.01])
@pytest.mark.parametrize("method", ["bmm", "alt-bmm"])
def test_the_mixtures_window_follows_alpha(method, alpha):
    """Half of p >= .005 are printed to two decimals, and 30% of the significant ones are false."""
    rng = np.random.default_rng(1)
    real = special.ndtr(rng.normal(-3.2, 0.7, 100_000))
    p = np.append(rng.uniform(0, alpha, 9_000), real[real < alpha][:21_000])
    rounded = (p >= 0.005) & (rng.random(len(p)) < 0.5)
    printed = [f"{x:.2f}" if short else f"{x:.17g}" for x, short in zip(p, rounded, strict=True)]
    answer = replicast.audit({"p": printed}, method=method, alpha=alpha).to_dict()
    assert answer["methods"][method]["false_discovery_rate"]["value"] == pytest.approx(
        0.3, abs=0.05
    )


def test_a_zero_has_the_decimals_of_its_column():
    p = np.array([0, 0.012, 0.034, 0.047])
    assert p_decimals(p, np.full(4, np.nan), np.full(4, True))[0] == 3


def test_a_forecast_reads_a_zero_as_an_audit_does():
    p = [0, *np.random.default_rng(0).uniform(0, 0.05, 50)]
    found = replicast.forecast({"p": p, "n": [80] * len(p)})
    assert found.replicates[0] == replicast.forecast(p="<5e-17", n=80).replicates[0]
