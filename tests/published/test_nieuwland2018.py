"""Nieuwland et al. 2018, as reanalysed by Vasishth: nine labs, fitted one by one and pooled."""

import pandas as pd
import pytest


# The mean, its sd, τ and P(mean > 0) under flat priors, by quadrature on lme4's estimates.
# Vasishth reported means of .11 and .07, with P = .93 and .88.
@pytest.mark.parametrize(
    ("outcome", "mean", "sd", "tau", "positive"),
    [("base100", 0.1119, 0.0752, 0.111, 0.937), ("prestim", 0.0749, 0.0666, 0.119, 0.885)],
)
def test_the_labs_and_their_pool(cli, shared, monkeypatch, outcome, mean, sd, tau, positive):
    monkeypatch.setenv("REPLICAST_DATA", str(shared / "data"))
    formula = f"{outcome} ~ scale(cloze) + (1|subject) + (scale(cloze)||item)"
    options = ["--formula", formula, "--site", "lab", "--prior", "flat", "--json"]
    found = cli("meta", "nieuwland", *options).json
    lme4 = (
        pd.read_csv(shared / "reference/lme4_nieuwland.csv").groupby("outcome").get_group(outcome)
    )
    sites = pd.DataFrame(found["sites"])
    assert sites["site"].tolist() == lme4["lab"].tolist()
    for column in ("estimate", "se"):
        assert sites[column].tolist() == pytest.approx(lme4[column].tolist(), rel=1e-3)
    bayes = found["bayes"]
    assert (bayes["mean"]["value"], bayes["mean_sd"]) == pytest.approx((mean, sd), abs=5e-5)
    assert (bayes["tau"]["value"], bayes["prob_positive"]) == pytest.approx(
        (tau, positive), abs=5e-4
    )
