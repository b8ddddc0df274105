"""The filter is learned from the results. Each world is simulated test by test."""

import numpy as np
import pytest
from scipy import stats

import replicast


def run(count, levels=(0.05,), nulls=0.3, shape=2, seed=0, one_tailed=False):
    """The p-values that pass a level drawn from `levels`, and the true ERR and EDR."""
    rng = np.random.default_rng(seed)
    effect = rng.gamma(shape, 1, count) * (rng.random(count) >= nulls)
    z, critical = rng.normal(effect), stats.norm.isf(0.05 if one_tailed else 0.025)
    p = stats.norm.sf(z) if one_tailed else 2 * stats.norm.sf(np.abs(z))
    shown = p < rng.choice(levels, count)
    err = stats.norm.sf(critical - effect)[shown & (p < 0.05)].mean()
    return p[shown], err, np.mean(p < 0.05)


def holds(estimate, truth):
    return estimate.low - 1e-4 <= truth <= estimate.high


def words(result):
    return " ".join(repr(result).split())


@pytest.mark.parametrize("level", [0.02, 0.01, 0.005, 0.001])
@pytest.mark.parametrize("decimals", [4, 17])
def test_nulls_behind_a_stricter_filter_are_noise(level, decimals):
    p = np.random.default_rng(1).uniform(0, level, 1000)
    result = replicast.audit({"p": [f"{x:.{decimals}f}" for x in p]})
    assert result.to_dict()["selection_alpha"] == level
    assert holds(result.zcurve.err, 0.025)
    assert result.zcurve.err.value < 0.07
    assert result.zcurve.false_discovery_risk.high > 0.99
    assert "all had to pass p < " + str(level)[1:] in words(result)
    assert not result.tests.show_effects()


def test_a_gap_survives_rounding_to_two_decimals():
    p, err, _ = run(8000, [0.01])
    result = replicast.audit({"p": [f"{x:.2f}" if x > 0.005 else f"{x:.4f}" for x in p]})
    assert result.selection_alpha == 0.01
    assert holds(result.zcurve.err, err)


@pytest.mark.parametrize(
    ("levels", "shape"),
    [((0.05, 0.01), 2), ((0.05, 0.001, 0.001), 1.5), ((0.05, 5e-8), 4), ((5e-8,), 4)],
)
def test_a_filter_on_all_or_a_share_is_found_and_allowed_for(levels, shape):
    p, err, edr = run(20_000, levels, shape=shape)
    result = replicast.audit({"p": p})
    assert result.selection_alpha == levels[-1]
    assert holds(result.zcurve.err, err)
    assert holds(result.zcurve.edr, edr)


def test_the_usual_filter_is_seldom_taken_for_a_stricter_one():
    found = [replicast.audit({"p": run(1500, seed=seed)[0]}).selection_alpha for seed in range(30)]
    assert found.count(0.05) >= 28


def test_a_small_group_inherits_the_filter_of_the_whole():
    p = np.random.default_rng(2).uniform(0, 0.01, 600)
    result = replicast.audit({"p": p, "part": ["few"] * 10 + ["rest"] * 590}, by="part")
    assert holds(result.groups[0].methods["zcurve"].err, 0.025)


def test_other_methods_own_up_to_a_filter_that_they_ignore():
    p = np.random.default_rng(3).uniform(0, 0.01, 300)
    result = replicast.audit({"p": p}, method="zcurve-classic")
    assert (result.selection_alpha, result.confidence.grade) == (0.01, "low")
    assert "does not allow for" in result.confidence.reason


@pytest.mark.parametrize("nulls", [0.3, 1])
def test_one_tailed_results_count_by_their_own_rule(nulls):
    p, err, edr = run(40_000, one_tailed=True, nulls=nulls)
    fit = replicast.audit({"p": p, "one_tailed": np.full(len(p), True)}).zcurve
    assert fit.odr.value == 1
    assert holds(fit.err, err)
    assert fit.edr.low - 0.003 <= edr <= fit.edr.high


def test_a_one_tailed_result_in_the_wrong_direction_is_not_significant():
    table = {"p": [0.04, 0.98, 0.06], "one_tailed": [True] * 3}
    assert replicast.audit(table).to_frame()["significant"].tolist() == [True, False, False]


def test_non_significant_results_narrow_edr_where_they_are_all_there():
    p, err, edr = run(6000, [1])
    result = replicast.audit({"p": p})
    fit, before = result.zcurve, result.zcurve.edr_from_significant
    assert before == replicast.audit({"p": p[p < 0.05]}).zcurve.edr
    assert holds(fit.edr, edr)
    assert holds(fit.err, err)
    assert fit.edr.high - fit.edr.low < (before.high - before.low) / 2
    assert "narrows the interval of the discovery rate" in words(result)
    assert result.confidence.grade == "medium"


def test_half_of_the_non_significant_results_are_not_taken_for_all():
    assert replicast.audit({"p": run(6000, [1, 0.05])[0]}).zcurve.edr_from_significant is None


def test_only_a_complete_literature_that_the_results_bear_out_is_graded_high():
    whole, selected = (replicast.audit({"p": run(4000, [x])[0]}, complete=True) for x in (1, 0.05))
    assert whole.confidence.grade == "high"
    assert holds(whole.zcurve.edr, whole.zcurve.odr.value)
    assert selected.confidence.grade == "medium"
    assert "complete=True was set aside" in words(selected)


def test_a_heap_widens_the_intervals_to_hold_the_honest_results():
    p, err, _ = run(4000)
    heap = np.random.default_rng(4).uniform(0.025, 0.05, 500)
    result = replicast.audit({"p": np.append(p, heap)})
    assert result.confidence.grade == "low"
    assert result.zcurve.err.value < err - 0.1
    assert holds(result.zcurve.err, err)


def test_the_files_that_went_wrong(shared):
    files = shared / "cases" / "files"
    nulls, stopped, small_df = (
        replicast.audit(files / f"{name}.csv")
        for name in ("nulls_kept_at_01", "optional_stopping", "nulls_df20")
    )
    assert nulls.selection_alpha == 0.01
    assert holds(nulls.zcurve.err, 0.025)
    assert holds(small_df.zcurve.err, 0.025)
    assert stopped.confidence.grade == "medium"
    assert "stopped a study at significance" in stopped.confidence.reason
    assert stopped.zcurve.without_just_significant.err > stopped.zcurve.err.high
