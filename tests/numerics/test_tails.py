import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import integrate, stats

from replicast.numerics import tails


@given(st.floats(0, 1e4))
def test_z_survives_the_trip_through_log_p(z):
    assert tails.z_from_log_p(tails.log_p_from_z(z)) == pytest.approx(z, rel=1e-9, abs=1e-9)


@given(st.floats(-12, 12), st.floats(1, 1e4))
def test_t_matches_scipy(t, df):
    assert np.exp(tails.log_p_from_t(t, df)) == pytest.approx(2 * stats.t.sf(abs(t), df), rel=1e-6)


@pytest.mark.parametrize(
    ("found", "law", "value"),
    [
        (tails.log_p_from_f(4000, 3, 900), stats.f(3, 900), 4000),
        (tails.log_p_from_f(2500, 1, 1e7), stats.f(1, 1e7), 2500),
        (tails.log_p_from_chi2(3000, 5), stats.chi2(5), 3000),
    ],
)
def test_tails_beyond_floating_point_match_integration(found, law, value):
    top = law.logpdf(value)
    area = integrate.quad(lambda x: np.exp(law.logpdf(x) - top), value, value + 600)[0]
    assert found < -700
    assert found == pytest.approx(top + np.log(area), abs=2e-3)


def test_effect_sizes_and_intervals():
    assert tails.r_from_d(0.5) == pytest.approx(0.2425356)
    assert tails.se_from_interval(-2.241403, 2.241403, 0.975) == pytest.approx(1)
    assert tails.n_from_fisher_se(tails.fisher_se(40)) == pytest.approx(40)
