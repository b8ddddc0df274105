"""Agreement with bayesmeta 3.4, metafor 5.0-1, lme4 1.1-31 and retrodesign 0.2.2."""

import json

import pytest

import replicast


@pytest.fixture
def reference(shared):
    return lambda name: json.loads((shared / "reference" / f"{name}.json").read_text())


@pytest.fixture
def pool(shared):
    return lambda name, **options: replicast.meta(
        shared / f"data/labs/{name}.csv", **options
    ).pools[0]


@pytest.mark.parametrize("name", ["eight_schools", "bcg"])
def test_bayesmeta(reference, pool, name):
    peer = reference("bayesmeta")[name]["quadrature"]
    bayes = pool(f"meta_{name}", prior={"mean": "normal(0, 10)", "tau": "half-normal(10)"}).bayes
    ours = [bayes.mean, bayes.tau, bayes.prediction]
    ours += [bayes.shrunken[row] for row in range(len(bayes.shrunken))]
    theirs = [peer["mu"], peer["tau"], peer["predictive"], *peer["theta"]]
    for found, wanted in zip(ours, theirs, strict=True):
        assert found == pytest.approx((wanted["mean"], wanted["lower"], wanted["upper"]), abs=1e-4)
    assert bayes.mean_sd == pytest.approx(peer["mu"]["sd"], abs=1e-4)
    assert bayes.tau_median == pytest.approx(peer["tau"]["median"], abs=1e-4)


@pytest.mark.parametrize("name", ["eight_schools", "bcg", "hackshaw1998", "baskerville2012"])
def test_metafor_reml(reference, pool, name):
    fits, reml = reference("metafor")["rma"][name], pool(f"meta_{name}").reml
    peer = fits["REML_knha"]
    ours = (*reml.mean, *reml.prediction[1:], reml.se_knapp_hartung, reml.se, reml.i2)
    theirs = (peer["mu"], *peer["ci"], *peer["prediction"], peer["se"], fits["REML_z"]["se"])
    assert ours == pytest.approx((*theirs, peer["I2"] / 100), abs=1e-5)
    tests = [peer[key] for key in ("tau2", "p", "Q", "Q_p")]
    assert (reml.tau2, reml.p, reml.q, reml.q_p) == pytest.approx(tests, abs=1e-5)
    # metafor finds these limits to about 1e-4, and stops searching at 100.
    assert (reml.tau2_low, min(reml.tau2_high, 100)) == pytest.approx(peer["tau2_ci"], abs=1e-4)


@pytest.mark.parametrize("name", ["hackshaw1998", "baskerville2012"])
@pytest.mark.parametrize("steps", ["0.025_1", "0.025_0.5_1", "0.025_0.1_0.5_1"])
def test_metafor_selmodel(reference, pool, name, steps):
    peer = reference("metafor")["selmodel"][name][steps]
    selection = pool(f"meta_{name}", steps=peer["steps"]).selection
    assert list(selection.counts) == peer["k_per_step"]
    if peer["warnings"]:
        assert selection.fit is None
        assert selection.problem == "no study has a one-sided p between 0.5 and 1"
        return
    fit = selection.fit
    ours = (*fit.mean, fit.se, fit.tau2, fit.likelihood_ratio, fit.p)
    theirs = (peer["mu"], *peer["ci"], peer["se"], peer["tau2"], peer["LRT"], peer["LRT_p"])
    assert ours == pytest.approx(theirs, abs=1e-3)
    assert [weight.value for weight in fit.weights] == pytest.approx(peer["delta"][1:], abs=1e-3)


@pytest.mark.parametrize("outcome", ["y", "y_interior"])
def test_lme4(reference, pool, outcome):
    labs = reference("lme4").get(outcome, reference("lme4"))["labs_tight"]
    sites = pool("nine_labs", formula=f"{outcome} ~ zcloze + (1|subject) + (zcloze||item)").sites
    assert sites.estimate == pytest.approx([lab["slope"] for lab in labs], rel=1e-3)
    assert sites.se == pytest.approx([lab["se"] for lab in labs], rel=1e-3)
    assert sites.singular.tolist() == [lab["singular"] for lab in labs]


def test_retrodesign(reference):
    for case in reference("retrodesign")["cases"]:
        found = replicast.design(case["A"], se=case["s"], df=case["df"]).to_dict()
        wanted = case["closed_form"] or case["noncentral_t"]
        # R sums its noncentral t only to an absolute error of 1e-12.
        floor = 1e-12 if case["df"] else 0
        assert {key: found[key] for key in wanted} == pytest.approx(wanted, rel=1e-8, abs=floor)
