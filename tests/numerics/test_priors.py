import numpy as np
import pytest
from scipy import stats

from replicast import InputError
from replicast.numerics.posterior import sample_posterior
from replicast.numerics.priors import parse_prior


@pytest.mark.parametrize(
    ("text", "law"),
    [
        ("normal(-1, 2)", stats.norm(-1, 2)),
        ("Half_Normal(.3)", stats.halfnorm(scale=0.3)),
        ("half-cauchy(2)", stats.halfcauchy(scale=2)),
        ("uniform(1, 4)", stats.uniform(1, 3)),
        ("beta(4, 2)", stats.beta(4, 2)),
    ],
)
def test_without_data_the_engine_returns_the_prior(text, law):
    prior = parse_prior(text)
    posterior = sample_posterior({"x": prior}, lambda draws: np.zeros(len(draws["x"])))
    for share in (0.05, 0.5, 0.9):
        below = posterior.chance(posterior.draws["x"] < law.ppf(share))
        assert below == pytest.approx(share, abs=0.01)
    points = law.ppf([0.2, 0.7])
    assert np.diff(prior.log_density(points)) == pytest.approx(np.diff(law.logpdf(points)))
    assert parse_prior(str(prior)) == prior


@pytest.mark.parametrize("text", ["gamma(1, 1)", "beta(0, 1)", "normal(1)", "normal(0, inf)", ""])
def test_a_bad_prior_lists_the_good_ones(text):
    with pytest.raises(InputError, match="half-normal"):
        parse_prior(text)
