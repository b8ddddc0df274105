"""zcurve-classic beside R's zcurve 2.4.3: `zcurve(z)`, continued to the optimum."""

import numpy as np
import pandas as pd
import pytest

import replicast


def classic(source, **options):
    return replicast.audit(source, method="zcurve-classic", **options).zcurve


# The share above z = 6 is taken among significant results.
@pytest.mark.parametrize(
    ("file", "err", "edr", "risk"),
    [
        ("osc_z.csv", 0.6183, 0.3870, 0.0834),
        ("sim_1000.csv", 0.6772, 0.2612, 0.1489),
        ("sim_10000.csv", 0.6691, 0.2954, 0.1256),
    ],
)
def test_estimates(shared, file, err, edr, risk):
    found = classic(shared / "data" / "literature" / file).estimates
    values = [found[key].value for key in ("err", "edr", "false_discovery_risk")]
    assert values == pytest.approx([err, edr, risk], abs=5e-4)


def test_intervals(shared):
    fit = classic(shared / "data" / "literature" / "osc_z.csv")
    assert fit.odr == pytest.approx((0.944444, 0.869236, 0.979368), abs=1e-6)
    # 1,000 fully solved replicates gave .483 to .718 and .127 to .658, before padding.
    assert fit.err[1:] == pytest.approx((0.453, 0.748), abs=0.02)
    assert fit.edr[1:] == pytest.approx((0.077, 0.708), abs=0.02)


def test_bounds_may_lie_above_six(shared):
    """The package keeps them below, for a share of .006 above six and an EDR of .597."""
    fit = classic(shared / "data" / "literature" / "jager_leek2014.csv", papers="ignore")
    assert (fit.weights[-1], fit.edr.value) == pytest.approx((0.173, 0.564), abs=0.01)


def test_results_that_are_not_significant_change_only_the_odr(shared):
    z = pd.read_csv(shared / "data" / "literature" / "sim_1000.csv")["z"].to_numpy()
    alone, diluted = classic({"z": z}), classic({"z": np.append(z, np.linspace(0, 1.9, 1000))})
    assert (diluted.err, diluted.edr, diluted.odr.value) == (alone.err, alone.edr, 0.5)


def test_papers_are_resampled(shared):
    """The package gives 200 one-result papers an interval of no width."""
    z = pd.read_csv(shared / "data" / "literature" / "sim_1000.csv")["z"].to_numpy()[:200]
    papers = classic({"z": z.repeat(5), "paper": np.arange(200).repeat(5)})
    assert papers.edr == pytest.approx(classic({"z": z}).edr, abs=0.03)
