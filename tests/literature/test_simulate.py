import numpy as np
import pytest
from scipy import stats

import replicast
from replicast import InputError
from replicast.literature.models.worlds import World


def test_truth_agrees_with_quadrature_in_r():
    """30% nulls and Gamma(2, 1) effects."""
    assert World(sd=2**0.5).truth == pytest.approx((0.66166, 0.33964, 0.04416), abs=5e-4)


def test_t_tests_follow_the_truncated_noncentral_t():
    world = World(null_share=0, mean=2, sd=0, df=8)
    t = world.publish(5000, np.random.default_rng(0)).numbers("statistic")
    power = stats.ncf.sf(stats.t.isf(0.025, 8) ** 2, 1, 8, 4)
    assert stats.kstest(stats.ncf.sf(t**2, 1, 8, 4) / power, "uniform").pvalue > 0.01
    assert world.truth.err == pytest.approx(stats.nct.sf(stats.t.isf(0.025, 8), 8, 2), abs=1e-4)


def test_publishing_everything_shows_the_discovery_rate():
    z = World(publication=1).publish(20_000, np.random.default_rng(0)).z
    assert (z > 1.96).mean() == pytest.approx(World().truth.edr, abs=0.01)


def test_the_written_literature_audits_as_the_simulation_did(cli, tmp_path):
    file = tmp_path / "literature.csv"
    world = ["--decimals", 3, "--rounded", 0.2, "--ceilings", 0.2, "--per-paper", 3]
    simulated = cli("simulate", *world, "--publication", 0.3, "--output", file, "--json").json
    audited = cli("audit", file, "--json").json["methods"]["zcurve"]
    assert audited["edr"]["value"] == pytest.approx(simulated["scores"]["zcurve"]["edr"]["mean"])


def test_runs_cover_the_truth_with_any_number_of_workers():
    one, two = (replicast.simulate(n=100, runs=20, workers=workers) for workers in (1, 2))
    assert one.scores == two.scores
    assert one.scores["zcurve"]["edr"].coverage >= 0.9
    assert "In 20 such literatures" in " ".join(repr(one).split())


def test_the_filter_inflates_as_the_truncated_normal_says():
    toy = replicast.simulate("filter", n=100_000, null_share=0, mean=1, sd=0)
    assert toy.averages(published=False).found == pytest.approx(0.2, abs=0.003)
    inflated = 0.2 * stats.truncnorm.mean(0.96, np.inf, loc=1)
    assert toy.averages(published=True)[1:] == pytest.approx((inflated, 0.2), abs=0.003)
    assert toy.averages(published=True, first=50).studies == toy.published[:50].sum()
    assert "Nobody cheated" in " ".join(repr(toy).split())


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("galaxy", {}, "Choose 'literature'"),
        ("filter", {"rounded": 0.5}, "rounded= cannot apply"),
        ("literature", {"null_share": 30}, "null_share= is 30"),
        ("literature", {"n": 10**7, "publication": 1}, "Lower n= or publication="),
        ("literature", {"n": 3}, "n= is 3"),
        ("literature", {"correlation": 0.2}, "correlation= cannot apply"),
    ],
)
def test_bad_options(kind, options, message):
    with pytest.raises(InputError, match=message):
        replicast.simulate(kind, **options)
