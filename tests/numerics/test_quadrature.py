import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats

from replicast.numerics.normal_mixture import NormalMixture
from replicast.numerics.quadrature import integrate_scale
from replicast.numerics.roots import find_root

SHARES = np.array([0.001, 0.025, 0.5, 0.975, 0.999])


@pytest.mark.parametrize(
    "truth",
    [
        stats.halfnorm(scale=1e-5),
        stats.halfnorm(scale=40),
        stats.halfcauchy(scale=2),
        stats.gamma(1e6, scale=1e-3),
        stats.uniform(0.5, 2),
    ],
    ids=["tiny", "wide", "heavy tail", "narrow peak", "bounded"],
)
def test_known_densities_are_recovered(truth):
    low, high = truth.support()
    found = integrate_scale(truth.logpdf, 1.0, low, min(high, 1e12))
    assert found.weights.sum() == pytest.approx(1)
    assert found.quantile(SHARES) == pytest.approx(truth.ppf(SHARES), rel=1e-6)
    points = truth.ppf(SHARES[1:-1])
    assert found.pdf(points) == pytest.approx(truth.pdf(points), rel=1e-5)


@given(
    st.lists(
        st.tuples(st.floats(0.01, 1), st.floats(-50, 50), st.floats(0.01, 100)),
        min_size=1,
        max_size=6,
    )
)
def test_mixture_quantiles_invert_its_distribution(components):
    weights, means, sds = np.array(components).T
    mixture = NormalMixture(weights / weights.sum(), means, sds)
    found = mixture.quantile(SHARES)
    below = stats.norm.cdf(found[:, None], means, sds) @ mixture.weights
    assert below == pytest.approx(SHARES, abs=1e-6)


def test_roots_are_found_where_newton_alone_would_diverge():
    roots = np.array([-3.0, 0.5, 40.0])

    def rising(x):
        return np.arctan(x - roots), 1 / (1 + (x - roots) ** 2)

    assert find_root(rising, -100, 100, np.full(3, 90.0), 1e-12) == pytest.approx(roots)
    bisected = find_root(lambda x: (x - roots, np.nan), -100, 100, np.zeros(3), 1e-10)
    assert bisected == pytest.approx(roots)
