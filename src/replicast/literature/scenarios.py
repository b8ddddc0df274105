"""The four reporting scenarios of Schimmack and Bartoš (2023): z-curve against Jager and Leek."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from replicast.core.account import Account
from replicast.core.estimates import Columns, Records
from replicast.core.parallel import run_tasks
from replicast.literature.models.p_mixtures import METHODS as MIXTURES
from replicast.literature.models.worlds import ALPHA, World
from replicast.literature.models.zcurve.classic import fit_classic
from replicast.literature.models.zcurve.default import fit_zcurve
from replicast.numerics.arrays import Floats
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary

SCENARIOS: dict[str, dict[str, Any]] = {
    "A": {},
    "B": {"decimals": 3},
    "C": {"decimals": 3, "rounded": 0.2},
    "D": {"decimals": 3, "rounded": 0.2, "ceilings": 0.2},
}
METHODS = ("zcurve", "zcurve-classic", "jager-leek")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Scenarios(Result):
    world: World
    """Gives the real effects."""
    n: int
    true_rates: Floats
    """The false discovery rates, from 0 to 1."""
    estimates: Floats
    """(true_rates, SCENARIOS, METHODS). A z-curve's estimate is its false discovery risk."""

    @property
    def bias(self) -> Floats:
        """(SCENARIOS, METHODS)"""
        bias: Floats = self.estimates.mean(axis=0) - self.true_rates.mean()
        return bias

    @property
    def rmse(self) -> Floats:
        errors = self.estimates - self.true_rates[:, None, None]
        rmse: Floats = np.sqrt(np.square(errors).mean(axis=0))
        return rmse

    def _answer(self) -> Mapping[str, Any]:
        scores = {
            scenario: {
                method: {"rmse": self.rmse[row, column], "bias": self.bias[row, column]}
                for column, method in enumerate(METHODS)
            }
            for row, scenario in enumerate(SCENARIOS)
        }
        return {"significant": self.n, "scores": scores, "estimates": Records(self._table())}

    def _table(self) -> Columns:
        rates, scenarios = zip(*product(self.true_rates.tolist(), SCENARIOS), strict=True)
        by_method = dict(zip(METHODS, self.estimates.reshape(-1, len(METHODS)).T, strict=True))
        return {"scenario": scenarios, "true_rate": rates, **by_method}

    def _summary(self) -> Summary:
        from replicast.literature.words.scenarios import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.literature.figures.scenarios import figures

        return figures(self)


def run_scenarios(
    world: World,
    n: int,
    steps: int,
    *,
    level: float = 0.95,
    seed: int = 0,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Scenarios:
    rates = np.round(np.linspace(0, 1, steps), 10)
    work, estimates = partial(_estimate, world, n, seed), []
    for done in run_tasks(work, enumerate(rates.tolist()), workers=workers, scheduler=scheduler):
        estimates.append(done)
        if progress:
            progress(len(estimates), steps)
    return Scenarios(
        world=world,
        n=n,
        true_rates=rates,
        estimates=np.array(estimates),
        account=Account("", n * steps),
        level=level,
    )


def _estimate(world: World, n: int, seed: int, task: tuple[int, float]) -> list[list[float]]:
    """The same p-values, printed in each of the four ways."""
    step, rate = task
    power = replace(world, null_share=0).truth.edr
    world = replace(world, null_share=rate * power / (rate * power + (1 - rate) * ALPHA))
    estimates = []
    for printing in SCENARIOS.values():
        findings = replace(world, **printing).publish(n, np.random.default_rng([seed, step]))
        curves = fit_zcurve(findings), fit_classic(findings, replicates=1)
        beta = MIXTURES["jager-leek"](findings, alpha=ALPHA, level=0.95, seed=seed)
        risks = [curve.estimates["false_discovery_risk"].value for curve in curves]
        estimates.append([*risks, beta.estimates["false_discovery_rate"].value])
    return estimates
