"""Audits of simulated literatures, to set beside their truth."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from replicast.literature.models.worlds import ALPHA, World
from replicast.literature.models.zcurve.classic import fit_classic
from replicast.literature.models.zcurve.default import fit_zcurve
from replicast.numerics.arrays import Floats

METHODS = ("zcurve", "zcurve-classic")
RATES = ("err", "edr")
CLASSIC_REPLICATES = 250
SCENARIOS: dict[str, dict[str, Any]] = {
    "A": {},
    "B": {"decimals": 3},
    "C": {"decimals": 3, "rounded": 0.2},
    "D": {"decimals": 3, "rounded": 0.2, "ceilings": 0.2},
}
"""The ways of printing p in Schimmack and Bartoš (2023)."""
SCENARIO_METHODS = (*METHODS, "jager-leek")


class Score(NamedTuple):
    mean: float
    rmse: float
    coverage: float
    width: float

    @classmethod
    def of(cls, estimates: Floats, truth: float) -> "Score":
        """From (runs, 3): value, low and high."""
        value, low, high = estimates.T
        covered = (low <= truth + 1e-9) & (truth - 1e-9 <= high)
        rmse = np.sqrt(np.square(value - truth).mean())
        return cls(*map(float, (value.mean(), rmse, covered.mean(), (high - low).mean())))


def audit_run(world: World, n: int, level: float, seed: int, run: int) -> Floats:
    """(METHODS, RATES, 3)"""
    findings = world.publish(n, np.random.default_rng([seed, run]))
    fits = (
        fit_zcurve(findings, level=level),
        fit_classic(findings, level=level, seed=seed + run, replicates=CLASSIC_REPLICATES),
    )
    return np.array([[fit.err, fit.edr] for fit in fits])


def audit_scenarios(world: World, n: int, rates: Floats, seed: int, run: int) -> Floats:
    """(SCENARIOS, SCENARIO_METHODS): the same p-values, printed in each of the four ways."""
    from replicast.literature.models.p_mixtures.methods import jager_leek

    rate, power = float(rates[run]), replace(world, null_share=0).truth.edr
    world = replace(world, null_share=rate * power / (rate * power + (1 - rate) * ALPHA))
    estimates = []
    for printing in SCENARIOS.values():
        findings = replace(world, **printing).publish(n, np.random.default_rng([seed, run]))
        curves = fit_zcurve(findings), fit_classic(findings, replicates=1)
        beta = jager_leek(findings, alpha=ALPHA, level=0.95, seed=seed)
        risks = [curve.false_discovery_risk.value for curve in curves]
        estimates.append([*risks, beta.false_discovery_rate.value])
    return np.array(estimates)
