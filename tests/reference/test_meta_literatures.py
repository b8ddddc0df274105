"""Agreement with metafor 3.8-1, clubSandwich 0.5.8 and RoBMA 3.6.1 on published literatures."""

import json

import numpy as np
import pandas as pd
import pytest

import replicast


@pytest.fixture(scope="module")
def peer(shared):
    return json.loads((shared / "reference/metafor_literatures.json").read_text())


@pytest.fixture
def data(shared):
    return lambda name: pd.read_csv(shared / f"data/meta/{name}.csv")


@pytest.mark.parametrize(
    "case",
    [
        *("bcg_RR", "bcg_OR", "bcg_RD", "egger2001_OR"),
        *("normand1999_SMD", "normand1999_MD"),
        "molloy2014_ZCOR",
    ],
)
def test_pools_of_computed_effects(peer, data, case):
    (name, measure), wanted = case.split("_"), peer["effects"][case]
    measure = None if measure == "ZCOR" else measure.lower()
    reml = replicast.meta(data(name), measure=measure, complete=True).reml
    theirs = [wanted[key] for key in ("coef", "low", "high", "tau2")]
    assert (*reml.mean, reml.tau2) == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize("case", ["bcg_RR_ablat", "bcg_RR_alloc", "lehmann2018_Preregistered"])
def test_moderators(peer, data, case):
    (name, *_, moderator), wanted = case.split("_"), peer["moderators"][case]
    result = replicast.meta(data(name), moderator=moderator, complete=True)
    ours = np.transpose([result.meta_regression.intercept, *result.moderators.values()])
    assert ours == pytest.approx(np.array([wanted[k] for k in ("coef", "low", "high")]), abs=1e-4)
    assert result.meta_regression.tau2 == pytest.approx(wanted["tau2"], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "cluster"),
    [("assink2016", None), ("konstantopoulos2011", "district"), ("mccurdy2020", None)],
)
def test_three_levels_with_cr2(peer, data, name, cluster):
    wanted, result = peer["clustered"][name], replicast.meta(data(name), cluster=cluster)
    assert result.cluster == wanted["cluster"]
    keys = ("mean", "cr2_low", "cr2_high", "se", "between", "within", "cr2_se", "cr2_df")
    ours = (*result.shown.face_value, result.reml.se, *result.three_level[1:])
    assert ours == pytest.approx([wanted[key] for key in keys], abs=1e-4)
    assert result.pools[0].weights @ result.sites.estimate == pytest.approx(
        wanted["mean"], abs=1e-4
    )
    assert result.bayes.mean == pytest.approx(result.reml.mean, abs=0.02)


# conf_int(rma.mv(yi, vi, mods = ~ deltype + year, random = ~ 1 | study/esid), vcov = "CR2")
def test_moderators_with_clusters(data):
    result = replicast.meta(data("assink2016"), moderator=["deltype", "year"], complete=True)
    assert result.moderators == {
        "deltype[general]": pytest.approx((0.709391, 0.454894, 0.963889), abs=1e-5),
        "deltype[overt]": pytest.approx((0.505395, 0.079537, 0.931252), abs=1e-5),
        "year": pytest.approx((-0.037962, -0.102766, 0.026841), abs=1e-5),
    }


# leave1out(rma(yi, vi, test = "knha")), and the QMp of mods = ~ alloc
def test_leaving_one_out_and_the_joint_test(data):
    result = replicast.meta(data("bcg"), moderator="alloc", complete=True)
    each = result.leave_one_out.mean
    assert each.value[[0, 3, 7]] == pytest.approx([-0.70708, -0.62841, -0.79477], abs=1e-5)
    assert each.low[[0, 3, 7]] == pytest.approx([-1.13408, -1.02885, -1.19600], abs=1e-5)
    assert result.meta_regression.p == pytest.approx(0.413384, abs=1e-5)


def test_small_study_effects(peer, data):
    for key, table, measure in (
        ("lehmann2018", data("lehmann2018"), None),
        ("egger2001_OR_first_15", data("egger2001")[:15], "or"),
    ):
        ours = replicast.meta(table, measure=measure, complete=True).to_dict()["small_study"]
        wanted = peer["small_study"][key]
        assert {name: ours[name] for name in wanted} == pytest.approx(wanted, abs=1e-8)


def test_the_trial_after_magnesium_is_sized_from_the_corrected_effect(data):
    result = replicast.meta(data("egger2001")[:15], measure="or", selection=True)
    assert result.bayes.mean.value == pytest.approx(-0.88, abs=0.01)
    assert result.design.effect == pytest.approx(-0.36, abs=0.01)
    # That trial found +.06.
    assert result.adjusted.mean.low < 0.06 < result.adjusted.mean.high


# RoBMA(y = , se = ): Belle by bridge sampling, the others by "ss", which gives Belle .146 and .53.
@pytest.mark.parametrize(
    ("literature", "mean", "effect", "bias"),
    [("Belle", 0.150, 0.56, 0.92), ("Rabelo", 0.127, 0.53, 1.0), ("Blanken", 0.017, 0.19, 1.0)],
)
def test_robma(data, literature, mean, effect, bias):
    table = data("kvarven").groupby("literature").get_group(literature)[["estimate", "se"]]
    found = replicast.meta(table, prior="robma").adjusted
    assert found.mean.value == pytest.approx(mean, abs=0.01)
    assert (found.prob_effect, found.prob_bias) == pytest.approx((effect, bias), abs=0.03)
