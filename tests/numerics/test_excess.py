import numpy as np
import pytest
from scipy import stats

from replicast.numerics.excess import excess_significance


def test_equal_powers_give_the_binomial_tail():
    found = excess_significance(np.full(8, 0.3))
    assert found == pytest.approx((8, 8 * stats.norm.cdf(0.3), stats.norm.cdf(0.3) ** 8))


def test_a_failure_is_counted():
    power = stats.norm.cdf([0.2, 0.5, -0.4])
    at_least_two = sum(np.prod(np.where(np.arange(3) == i, 1 - power, power)) for i in range(4))
    assert excess_significance(np.array([0.2, 0.5, -0.4])).p == pytest.approx(at_least_two)


@pytest.mark.parametrize("count", [5, 12, 13, 40, 1000])
@pytest.mark.parametrize("mean", [0, 2, 2.7, 3.2, 4])
def test_honest_sets_raise_few_false_alarms(count, mean):
    z = np.abs(np.random.default_rng(count).normal(mean, 1, (400, count)))
    assert np.mean([excess_significance(each - 1.96).p < 0.05 for each in z]) <= 0.06


def test_selected_sets_are_noticed_and_copies_add_nothing():
    z = np.random.default_rng(0).normal(1.5, 1, 200)
    margins = z[z > 1.96] - 1.96
    copies = excess_significance(margins.repeat(5), np.full(5 * len(margins), 0.2))
    assert copies == pytest.approx(excess_significance(margins))
    assert copies.p < 0.001
