import numpy as np
import pytest
from scipy import stats

from replicast.literature.models.zcurve.components import Components, folded_t_tail
from replicast.numerics.tails import critical_z


@pytest.mark.parametrize("df", [1, 4, 30, 480])
def test_folded_t_tail_is_the_noncentral_f_tail(df):
    t, shifts = np.array([0.0, 0.5, 2.0, 5.0]), np.array([0.3, 2.0, 9.0])
    expected = stats.ncf.sf(t[:, None] ** 2, 1, df, shifts**2)
    assert folded_t_tail(t, df, shifts) == pytest.approx(expected, rel=1e-7)


def test_a_huge_noncentrality_needs_no_long_series():
    t, shifts = np.array([50.0, 600.0]), np.array([45.0, 700.0])
    expected = stats.ncf.sf(t[:, None] ** 2, 1, 1, shifts**2)
    assert folded_t_tail(t, 1, shifts) == pytest.approx(expected, abs=1e-3)
    assert folded_t_tail(t, 1, np.array([1e9])) == pytest.approx(1)


def test_far_tail_of_the_null_keeps_its_digits():
    found = folded_t_tail(np.array([9.0]), 361, np.array([0.0]))
    assert found[0, 0] == pytest.approx(2 * stats.t.sf(9, 361), rel=1e-9)


@pytest.mark.parametrize("df", [2, 10, 60])
def test_a_component_has_one_power_at_any_df(df):
    threshold = critical_z(0.05)
    components = Components.fine(0.05, threshold, np.array([df]), np.array([1.0]), 6)
    assert components.tail(threshold, df) == pytest.approx(components.tail(threshold), abs=5e-4)
