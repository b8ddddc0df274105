import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import stats

import replicast
from replicast.core.options import Options
from replicast.documents.inputs import read_findings
from replicast.literature.models.shape_tests import shape_tests
from replicast.literature.models.worlds import World
from replicast.render.figures import figure_names


def of(**columns):
    return shape_tests(read_findings([columns], Options()), 0.05, 0.05, 0)


def test_bem_gets_an_answer(shared, cli):
    file = shared / "data" / "literature" / "bem2011.txt"
    result = replicast.audit(file)
    assert result.tests.tiva[1:] == pytest.approx((0.199, 0.0057), rel=0.005)
    assert result.tests.excess_significance.observed == 9
    assert (result.zcurve, figure_names(result), len(result.to_frame())) == (None, ["p-curve"], 10)
    assert "Of 10 results, 9 are significant" in cli("audit", file).words
    assert "only one paper" in cli("audit", file).words
    assert "too good to be the whole story" in cli("audit", file).words


def test_glucose_is_noise_in_every_account(shared):
    result = replicast.audit(shared / "data" / "literature" / "glucose.txt")
    assert result.tests.p_curve[:2] == pytest.approx((28, -0.83), abs=0.005)
    assert result.tests.show_effects() is False
    assert result.forecast.replicates.value <= result.zcurve.err.value < 0.1
    assert result.forecast.replicates.high <= result.zcurve.err.high


def test_p_curve_agrees_with_its_definition():
    t, df = np.array([2.241, 2.617, 3.305, 2.098, 4.113]), np.array([83, 20, 40, 150, 12])
    p, critical = 2 * stats.t.sf(t, df), stats.t.isf(0.025, df) ** 2
    grid = np.linspace(1, 4, 3001)
    shifts = [
        np.interp(1 / 3, stats.ncf.sf(c, 1, d, grid), grid)
        for c, d in zip(critical, df, strict=True)
    ]
    shares = p / 0.05, p[p < 0.025] / 0.025, 1 - 3 * stats.ncf.sf(t**2, 1, df, shifts)
    expected = [stats.norm.ppf(each).sum() / np.sqrt(len(each)) for each in shares]
    curve = of(t=t, df=df).p_curve
    assert (curve.z, curve.half_z, curve.flat_z) == pytest.approx(expected, abs=0.01)
    assert (sum(curve.shares), sum(curve.shares_at_33)) == pytest.approx((1, 1))


@pytest.mark.parametrize(
    "style", [{}, {"decimals": 3, "rounded": 0.5, "ceilings": 0.3}, {"per_paper": 5}]
)
def test_nulls_seldom_look_real(style):
    world, rng = World(null_share=1, **style), np.random.default_rng(0)
    found = [shape_tests(world.publish(150, rng), 0.05, 0.05, 0).p_curve for _ in range(200)]
    assert np.mean([[c.p < 0.05, c.half_p < 0.05] for c in found], axis=0).max() <= 0.08


@pytest.mark.parametrize(("count", "mean"), [(8, 0), (8, 2.2), (400, 0), (400, 3.2)])
def test_honest_results_seldom_look_selected(count, mean):
    world, rng = World(null_share=0, mean=mean, sd=0, publication=1), np.random.default_rng(1)
    everything = world.publish(100_000 if mean else 10_000, rng)
    samples = (everything.take(rng.choice(len(everything), count)) for _ in range(200))
    found = [[test.p < 0.05 for test in shape_tests(each, 0.05, 0.05, 0)[1:]] for each in samples]
    assert np.mean(found, axis=0).max() <= 0.08


def test_the_caliper_ignores_a_rounding_heap_and_copies_but_not_a_filter():
    rng = np.random.default_rng(2)
    z, se = np.abs(rng.normal(0, 2.5, 50_000)), rng.uniform(1.5, 9, 50_000)
    heaped = np.round(z * se) / np.round(se)
    assert np.sum(abs(heaped - 2.01) < 0.05) > 2 * np.sum(abs(heaped - 1.91) < 0.05)
    assert of(z=heaped).caliper.p > 0.05
    selected = z[(z > 1.96) | (rng.random(len(z)) < 0.3)][:1000]
    alone = of(z=selected).caliper.p
    assert alone < 0.01
    assert of(z=selected.repeat(5), paper=np.arange(1000).repeat(5)).caliper.p >= alone / 1.01


REPORTS = st.sampled_from(["<.05", "<.001", "ns", ">.05", ".05", ".01", "0", "1", ".049", ".3"])


@settings(max_examples=40)
@given(st.lists(REPORTS | st.floats(1e-300, 1).map(repr), min_size=1, max_size=25))
def test_any_few_reports_get_an_answer(p):
    result = replicast.audit({"p": p})
    answer = result.to_dict()
    assert all(test["p"] is None or 0 <= test["p"] <= 1 for test in answer["tests"].values())
    assert "nan" not in repr(result).split()
