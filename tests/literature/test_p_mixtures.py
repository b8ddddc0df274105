import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import optimize, special, stats

from replicast import InputError
from replicast.core.estimates import plain
from replicast.core.options import Options
from replicast.core.rounding import fitting_window
from replicast.documents.inputs import read_findings
from replicast.literature.models.p_mixtures.methods import METHODS, chances
from replicast.literature.models.p_mixtures.reports import all_cells, significant_cells
from replicast.literature.words import p_mixtures as words
from replicast.numerics.tails import critical_z, p_from_z


def fit(method, alpha=0.05, level=0.95, **columns):
    return METHODS[method](read_findings([columns], Options()), alpha=alpha, level=level, seed=0)


def share_of(found):
    return next(iter(found.estimates.values()))


def beta_world(rng, n, share=0.3, alpha=0.05):
    real = stats.beta(0.3, 60)
    p = real.ppf(rng.random(n) * real.cdf(alpha))
    return np.where(rng.random(n) < share, alpha * rng.random(n), p)


def probit_world(rng, n, share=0.3):
    q = stats.truncnorm.rvs(
        -np.inf, (special.ndtri(0.05) + 2.8) / 0.7, -2.8, 0.7, n, random_state=rng
    )
    return np.where(rng.random(n) < share, 0.05 * rng.random(n), special.ndtr(q))


def filtered_world(rng, n):
    z = rng.normal(0, np.where(rng.random(n) < 0.6, 1, np.hypot(1, 3)))
    return z[(np.abs(z) > 1.96) | (rng.random(n) < 0.25)]


def as_printed(p):
    """Two decimals above .01, three below, and a bound where that would give zero."""
    return [f"{x:.2f}" if x >= 0.015 else f"{x:.3f}" if x >= 0.0005 else "<.0005" for x in p]


@pytest.mark.parametrize("alpha", [0.005, 0.05, 0.3])
def test_jager_leek_finds_the_maximum_of_the_unpooled_likelihood(alpha):
    p = beta_world(np.random.default_rng(1), 3000, alpha=alpha)

    def cost(x):
        real = stats.beta(x[1], np.exp(x[2]))
        return -np.log(x[0] / alpha + (1 - x[0]) * real.pdf(p) / real.cdf(alpha)).sum()

    limits = [(0, 1), (0.01, 1), (0, np.log(25 / alpha))]
    climbs = (optimize.minimize(cost, [0.3, 0.3, b], bounds=limits, tol=1e-12) for b in (2, 4, 6.5))
    best = min(climbs, key=lambda climb: climb.fun)
    found = fit("jager-leek", alpha=alpha, p=p)
    assert share_of(found).value == pytest.approx(best.x[0], abs=0.004)
    assert (
        cost([share_of(found).value, found.details["a"], np.log(found.details["b"])])
        < best.fun + 0.01
    )


def test_jager_leek_intervals_cover():
    found = [fit("jager-leek", p=beta_world(np.random.default_rng(s), 800)) for s in range(40)]
    assert sum(share_of(f).low <= 0.3 <= share_of(f).high for f in found) >= 35


def test_ending_the_window_at_a_whole_cell_recovers_the_rate_under_rounding():
    found = fit("jager-leek", p=as_printed(beta_world(np.random.default_rng(2), 100_000)))
    assert found.details["whole_cells_end"] == pytest.approx(0.045)
    assert found.details["whole_cells_rate"] == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("method", ["bmm", "alt-bmm"])
@pytest.mark.parametrize("report", [np.asarray, as_printed])
def test_probit_mixtures_recover_their_truth(method, report):
    found = fit(method, p=report(probit_world(np.random.default_rng(3), 40_000)))
    values = [estimate.value for estimate in found.estimates.values()]
    assert values == pytest.approx([0.3, -2.8, 0.7], abs=0.04)


def test_bum_recovers_its_truth_from_rounded_reports():
    rng = np.random.default_rng(4)
    p = np.where(rng.random(30_000) < 0.6, rng.random(30_000), rng.beta(0.2, 1, 30_000))
    found = fit("bum", p=as_printed(p))
    assert share_of(found).low < 0.6 < share_of(found).high < share_of(found).low + 0.04


@pytest.mark.parametrize("is_printed", [False, True])
def test_filter_recovers_its_truth(is_printed):
    z = filtered_world(np.random.default_rng(5), 100_000)
    found = fit("filter", **({"p": as_printed(p_from_z(z))} if is_printed else {"z": z}))
    values = [estimate.value for estimate in found.estimates.values()][:3]
    assert values == pytest.approx([0.6, 3, 0.25], rel=0.06)


def test_chances_of_one_finding_match_a_simulation():
    found = chances(2.5, np.array(0.5), np.array(1.0), 0.05)
    assert found == pytest.approx((0.771, 0.232, 0.2225), abs=5e-4)
    rng = np.random.default_rng(6)
    effect = rng.normal(size=4_000_000) * (rng.random(4_000_000) < 0.5)
    effect = effect[np.abs(rng.normal(effect) - 2.5) < 0.1]
    repeat = rng.normal(effect)
    seen = [np.mean(effect != 0), np.mean(np.abs(repeat) > 1.96), np.mean(repeat > 1.96)]
    assert found == pytest.approx(seen, abs=0.01)


@pytest.mark.parametrize("method", METHODS)
def test_listing_each_result_five_times_changes_nothing(method):
    z = filtered_world(np.random.default_rng(7), 1500)
    paper = np.arange(len(z)).astype(str)
    once, often = fit(method, z=z), fit(method, z=np.repeat(z, 5), paper=np.repeat(paper, 5))
    assert share_of(often) == pytest.approx(share_of(once), abs=0.005)


@pytest.mark.parametrize("method", METHODS)
def test_picture_words_and_level(method):
    p = as_printed(p_from_z(filtered_world(np.random.default_rng(8), 2000)))
    found, narrow = fit(method, p=p), fit(method, level=0.5, p=p)
    assert share_of(narrow).value == share_of(found).value
    assert share_of(narrow).high < share_of(found).high

    picture = found.picture
    curve = (picture.null + picture.real).sum() * (picture.x[1] - picture.x[0])
    assert picture.observed @ np.diff(picture.edges) == pytest.approx(curve, abs=0.01)
    assert 0.9 < curve < 1 + 1e-6
    assert (picture.located <= picture.observed + 1e-9).all()

    assert plain(found.answer())["counts"]["read"] == len(p)
    assert method in words.answer(found)
    assert f"{found.account.used:,}" in words.methods(found)
    assert len(list(words.table(found).rows)) == len(found.estimates)
    assert words.confidence(found).grade != "high"
    assert ("artefact" in " ".join(words.notes(found))) == (method == "bmm")


def test_every_exclusion_is_counted():
    reports = [".02"] * 20 + [".05", "<.05", "ns", ".30", ">.05", ".047", "<.10"]
    findings = read_findings([{"p": reports}], Options())
    cells = significant_cells(findings, 0.05, fitting_window(findings, 0.05))
    assert cells.account.excluded == {
        "not significant": 3,
        "may or may not be significant": 2,
        "says only that p is below 0.05": 1,
        "above p = 0.045, where rounding blurs the threshold": 1,
    }
    assert cells.account.used == cells.count.sum() == 20


@pytest.mark.parametrize("method", METHODS)
def test_too_few_results_are_refused_with_the_counts(method):
    with pytest.raises(InputError, match=r"has 4 .* at least 10"):
        fit(method, z=[2.5, 3, 3.5, 4, 1, 0.2])


@pytest.mark.parametrize("method", METHODS)
def test_bounds_alone_are_refused(method):
    with pytest.raises(InputError, match="only bounds"):
        fit(method, p=["<.001"] * 30 + ["ns"] * 30)


@pytest.mark.parametrize("method", ["bum", "filter"])
def test_methods_for_all_results_refuse_a_selected_literature(method):
    with pytest.raises(InputError, match="0 non-significant"):
        fit(method, z=np.linspace(2, 5, 100))


def test_cells_do_not_grow_with_the_rows():
    z = np.random.default_rng(9).normal(2, 2, 300_000)
    cells = all_cells(read_findings([{"z": z}], Options()), 0.05)
    assert len(cells.count) < 450
    assert cells.count @ cells.low == pytest.approx(np.abs(z).sum())
    assert cells.count[cells.low > critical_z(0.05)].sum() == np.sum(np.abs(z) > critical_z(0.05))


@settings(max_examples=15)
@given(
    st.lists(st.floats(2, 60) | st.just(np.inf), min_size=1, max_size=30),
    st.sampled_from(list(METHODS)),
)
def test_any_literature_gives_an_ordered_share(extra, method):
    share = share_of(fit(method, z=[*np.linspace(0, 3.5, 30), *extra]))
    assert 0 <= share.low <= share.value <= share.high <= 1


@pytest.mark.parametrize("seed", range(4))
def test_pure_noise_is_not_read_as_free_of_false_discoveries(seed):
    p = np.random.default_rng(seed).uniform(0, 0.05, 1000)
    assert share_of(fit("jager-leek", p=p)).value == 1
