"""Known biases of the z-curve of Bartoš and Schimmack (2022), and their absence in the default."""

from dataclasses import replace

import numpy as np
import pytest

from replicast.core.options import Options
from replicast.documents.inputs import read_findings
from replicast.literature.models.worlds import World
from replicast.literature.models.zcurve.classic import fit_classic
from replicast.literature.models.zcurve.curve import soric_bound
from replicast.literature.models.zcurve.default import fit_zcurve


def literature(n, **world):
    return World(**world).publish(n, np.random.default_rng(0))


def classic(findings):
    return fit_classic(findings, replicates=1)


def test_soric_bound():
    assert soric_bound(np.array(0.30), 0.05) == pytest.approx(0.123, abs=5e-4)


def test_a_mean_between_two_components():
    world = World(null_share=0, mean=2.5, sd=0)
    samples = [world.publish(100_000, np.random.default_rng(seed)) for seed in range(8)]
    assert np.mean([classic(f).edr.value for f in samples]) == pytest.approx(0.62, abs=0.01)
    assert np.mean([fit_zcurve(f).edr.value for f in samples]) == pytest.approx(0.71, abs=0.03)


@pytest.mark.parametrize(
    ("df", "noncentrality", "biased"), [(10, 2.169, 0.32), (20, 2.059, 0.41), (50, 1.998, 0.46)]
)
def test_power_of_one_half_at_small_df(df, noncentrality, biased):
    findings = literature(30_000, null_share=0, mean=noncentrality, sd=0, df=df)
    assert classic(findings).err.value == pytest.approx(biased, abs=0.015)
    assert fit_zcurve(findings).err.value == pytest.approx(0.5, abs=0.015)


def test_the_bootstrap_collapses_when_a_few_nulls_go_unseen():
    world = World(null_share=0.3, mean=4.1, sd=0)
    samples = [world.publish(100, np.random.default_rng(seed)) for seed in range(30)]
    assert sum(fit_classic(f, replicates=200).edr.low > world.truth.edr for f in samples) >= 5
    assert sum(fit_zcurve(f).edr.low > world.truth.edr for f in samples) <= 1


def test_half_of_the_reports_at_two_decimals():
    """The true EDR is .34."""
    p = literature(200_000, publication=1).numbers("p")
    findings = read_findings([{"p": np.where(np.arange(len(p)) % 2, p, p.round(2))}], Options())
    at_05 = findings.numbers("p") == 0.05
    trimmed = replace(findings, z_low=np.where(at_05, 1.95997, findings.z_low))
    halved = trimmed.take(~at_05 | (np.arange(len(p)) % 4 == 0))
    edrs = [classic(each).edr.value for each in (findings, trimmed, halved)]
    assert edrs == pytest.approx([0.62, 0.19, 0.42], abs=0.06)
    assert fit_zcurve(findings).edr.value == pytest.approx(0.34, abs=0.06)


def test_a_fifth_of_the_reports_at_the_nearest_ceiling():
    readings = fit_zcurve(literature(200_000, ceilings=0.2)).bounds
    assert readings["open"]["edr"] > readings["nearest"]["edr"] + 0.04
    assert readings["habits"]["edr"] == pytest.approx(0.34, abs=0.05)
