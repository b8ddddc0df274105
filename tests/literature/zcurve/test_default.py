import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import optimize, stats

from replicast.errors import InputError
from replicast.literature.models.zcurve import profile
from replicast.literature.models.zcurve.classic import fit_classic
from replicast.literature.models.zcurve.default import fit_zcurve
from replicast.literature.models.zcurve.histogram import histogram
from replicast.numerics.simplex import fit_weights
from replicast.numerics.tails import p_from_z

ERR, EDR = 0.6617, 0.3396


def nearest(p):
    return "<.001" if p < 0.001 else "<.01" if p < 0.01 else "<.05"


def journal_style(p):
    return "<.001" if p < 0.001 else f"{p:.3f}" if p < 0.01 else f"{p:.2f}"


STYLES = {
    "exact": lambda p, u: p,
    "half at two decimals": lambda p, u: f"{p:.2f}" if u < 0.5 else p,
    "decimals that depend on p": lambda p, u: journal_style(p),
    "three decimals and a floor": lambda p, u: "<.001" if p < 0.001 else f"{p:.3f}",
    "<.01 for 0.00": lambda p, u: p if u < 0.5 else "<.01" if p < 0.005 else f"{p:.2f}",
    "<.01 below .01": lambda p, u: p if u < 0.5 else "<.01" if p < 0.01 else f"{p:.2f}",
    "nearest ceiling": lambda p, u: nearest(p) if u < 0.2 else p,
    "<.05 for anything": lambda p, u: "<.05" if u < 0.3 else p,
    "four decimals in a spreadsheet": lambda p, u: round(p, 4),
}


@pytest.mark.parametrize("style", STYLES)
def test_the_truth_survives_the_way_p_is_printed(style, significant_z, table):
    p, habit = p_from_z(significant_z(40_000)), np.random.default_rng(1).random(40_000)
    printed = np.array(list(map(STYLES[style], p.tolist(), habit)), dtype=object)
    fit = fit_zcurve(table(p=printed))
    assert fit.err.value == pytest.approx(ERR, abs=0.02)
    assert fit.edr.value == pytest.approx(EDR, abs=0.08)
    assert fit.err.low < ERR < fit.err.high
    assert fit.edr.low < EDR < fit.edr.high


def test_interval_spans_every_reading_of_the_bounds(significant_z, table):
    p = p_from_z(significant_z(20_000)).tolist()
    fit = fit_zcurve(table(p=[nearest(x) if i % 3 == 0 else repr(x) for i, x in enumerate(p)]))
    assert fit.bounds["open"]["err"] > fit.bounds["nearest"]["err"] + 0.03
    assert all(fit.err.low < rates["err"] < fit.err.high for rates in fit.bounds.values())
    chances = fit.chance_of_repeat(table(p=["<.05", ".011", ".049", "<.001"])).value
    assert chances[2] < chances[0] < chances[1] + 0.05 < chances[3]


def test_a_floor_may_hide_values_far_above_six(table):
    fit = fit_zcurve(table(p=["<.001"] * 200))
    assert fit.err.value > 0.99
    assert fit.err.high == 1


def test_z_printed_to_two_decimals_gives_the_exact_answer(significant_z, table):
    z = significant_z(40_000)
    exact, rounded = fit_zcurve(table(z=z)), fit_zcurve(table(z=z.round(2)))
    assert rounded.edr.value == pytest.approx(exact.edr.value, abs=0.03)


def test_one_power_between_two_components_is_covered_in_a_large_sample(table):
    samples = np.random.default_rng(7).normal(4.15, 1, (10, 70_000))
    power = stats.norm.sf(stats.norm.isf(0.025) - 4.15)
    assert sum(fit_zcurve(table(z=z)).err.high > power for z in samples) >= 9


def test_t_tests_of_mixed_df_give_their_true_power(table):
    rng = np.random.default_rng(2)
    df = rng.choice([6, 12, 25, 90], 30_000)
    t = rng.normal(2.5, 1, len(df)) / np.sqrt(rng.chisquare(df) / df)
    power = stats.nct.sf(stats.t.isf(0.025, [6, 12, 25, 90]), [6, 12, 25, 90], 2.5)
    assert fit_zcurve(table(t=t, df=df)).err.value == pytest.approx(
        power @ power / power.sum(), abs=0.02
    )


@pytest.mark.parametrize("fit", [fit_zcurve, fit_classic])
def test_listing_each_result_five_times_changes_no_estimate(fit, significant_z, table):
    z, paper = np.append(significant_z(200), [0.5, 1.2]), np.arange(202) // 2
    once, five = (fit(table(z=z.repeat(k), paper=paper.repeat(k))) for k in (1, 5))
    for key, estimate in once.estimates.items():
        assert five.estimates[key] == pytest.approx(estimate, abs=1e-5)


def test_copies_within_papers_are_worth_one_result_and_independent_results_more(
    significant_z, table
):
    z, paper = significant_z(1000), np.arange(1000) // 5
    alone, copies = (
        fit_zcurve(table(z=z[:200])),
        fit_zcurve(table(z=z[:200].repeat(5), paper=paper)),
    )
    assert copies.edr == pytest.approx(alone.edr, abs=1e-5)
    independent = fit_zcurve(table(z=z, paper=paper)).err
    assert independent.high - independent.low < 0.7 * (alone.err.high - alone.err.low)


def test_profile_limit_is_the_constrained_optimum():
    rng = np.random.default_rng(3)
    likelihood = stats.norm.pdf(rng.normal(rng.choice([0, 2, 4], 80))[:, None], np.arange(5))
    counts, top = np.ones(80), np.linspace(0.1, 1, 5) ** 2
    best = fit_weights(likelihood).weights
    (upward,) = profile.trace(likelihood, counts, best, -top[None], 5)
    limits = [
        {"type": "eq", "fun": lambda w: w.sum() - 1},
        {
            "type": "ineq",
            "fun": lambda w: 4 - 2 * np.log(likelihood @ best / (likelihood @ w)).sum(),
        },
    ]
    direct = optimize.minimize(lambda w: -top @ w, best, bounds=[(0, 1)] * 5, constraints=limits)
    assert upward.at(np.array(2.0)) @ top == pytest.approx(-direct.fun, abs=1e-3)


def test_a_heap_below_05_is_noticed_and_an_honest_literature_is_not(significant_z, table):
    z, heap = significant_z(1000), np.random.default_rng(4).uniform(1.96, 2.2, 300)
    assert fit_zcurve(table(z=z)).excess.p_value > 0.05
    assert fit_zcurve(table(z=np.append(z, heap))).excess.p_value < 0.001


def test_selection_is_found_only_where_it_happened(table):
    z = np.abs(np.random.default_rng(5).normal(1.5, 1, 3000))
    assert fit_zcurve(table(z=z)).selection_p_value > 0.05
    assert fit_zcurve(table(z=z[(z > 1.96) | (np.arange(3000) % 5 == 0)])).selection_p_value < 0.001


def test_risk_at_stricter_alphas_and_chances_follow_from_a_known_mixture(table):
    rng = np.random.default_rng(6)
    fit = fit_zcurve(table(z=rng.normal(rng.choice([0, 4], 400_000, p=[0.8, 0.2]))))
    discovery = 0.8 * 0.01 + 0.2 * stats.norm.sf(2.5758 - 4)
    assert fit.risk_at(np.array([0.01])).value == pytest.approx((1 / discovery - 1) / 99, rel=0.06)
    assert fit.risk_at(np.array([fit.safe_alpha.alpha])).value == pytest.approx(0.05, abs=0.003)
    null, real = 0.8 * 2 * stats.norm.pdf(2.5), 0.2 * stats.norm.pdf(1.5)
    chance = (null * 0.025 + real * stats.norm.sf(1.96 - 4)) / (null + real)
    assert fit.chance_of_repeat(table(z=[2.5])).value == pytest.approx(chance, abs=0.03)


def test_bars_and_curve_share_a_scale(significant_z, table):
    findings = table(p=[journal_style(p) for p in p_from_z(significant_z(20_000))])
    fit = fit_zcurve(findings)
    bars = histogram(findings, fit)
    heights, right = bars.reported + bars.bounded, bars.edges[:-1] > 1.95
    assert heights @ np.diff(bars.edges) + bars.beyond == pytest.approx(1)
    assert heights[right] == pytest.approx(fit.density(bars.edges).value[right], abs=0.05)


@pytest.mark.parametrize("p", [["<.05"] * 40, [".05"] * 40, [".01"] * 9 + [".3"] * 40])
def test_reports_that_say_too_little_are_refused_with_their_counts(p, table):
    with pytest.raises(InputError, match=f"Of these {len(p)}, (40|9) are significant"):
        fit_zcurve(table(p=p))


@settings(max_examples=25)
@given(st.lists(st.floats(2.01, 12), min_size=10, max_size=60), st.floats(0.5, 0.9))
def test_intervals_nest_around_an_estimate_that_ignores_level_and_order(table, z, level):
    wide, narrow = fit_zcurve(table(z=z)), fit_zcurve(table(z=z[::-1]), level=level)
    for key in ("err", "edr", "odr", "false_discovery_risk"):
        outer, inner = wide.estimates[key], narrow.estimates[key]
        assert inner.value == pytest.approx(outer.value, abs=1e-6)
        ordered = [0, outer.low, inner.low, inner.value, inner.high, outer.high, 1]
        assert (np.diff(ordered) > -1e-6).all()
