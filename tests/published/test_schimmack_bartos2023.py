"""Schimmack and Bartoš (2023): their scraped p-values, and their simulation."""

import pytest

import replicast


def test_abstracts(shared):
    """With one p an abstract: ODR .76, ERR .75, and EDR about .37, or .6 if p = .05 is dropped."""
    file = shared / "data" / "literature" / "schimmack_bartos2023.csv"
    default, classic = replicast.audit(file, method=["zcurve", "zcurve-classic"]).methods.values()
    assert default.odr.value == pytest.approx(0.76, abs=0.015)
    assert default.edr.value == pytest.approx(0.37, abs=0.02)
    assert default.err.low < 0.75 < default.err.high
    assert classic.err.value == pytest.approx(0.75, abs=0.015)
    assert classic.edr.value == pytest.approx(0.6, abs=0.06)


def test_four_scenarios():
    result = replicast.simulate("scenarios", runs=6, n=5000)
    default, classic, jager_leek = result.rmse.T
    assert default.mean() < jager_leek.mean()
    assert classic[0] < jager_leek[0]
    high_rates_under_d = result.estimates[-2:, -1].mean(axis=0) - result.true_rates[-2:].mean()
    assert abs(high_rates_under_d[0]) < 0.1
    assert (high_rates_under_d[1:] < -0.1).all()
    assert len(result.to_frame()) == 24
    assert f"{(default < jager_leek).sum()} of the 4 scenarios" in " ".join(repr(result).split())
