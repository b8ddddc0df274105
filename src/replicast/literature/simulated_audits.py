"""Audits of simulated literatures, scored against the truth."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from replicast.core.estimates import Columns
from replicast.core.findings import Findings
from replicast.core.parallel import run_tasks
from replicast.literature.models.worlds import World, as_printed
from replicast.literature.models.zcurve.classic import fit_classic
from replicast.literature.models.zcurve.default import fit_zcurve
from replicast.numerics.arrays import Floats, blocks
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary

METHODS = ("zcurve", "zcurve-classic")
RATES = ("err", "edr")
CLASSIC_REPLICATES = 250
_RUNS_A_TASK = 10


class Score(NamedTuple):
    mean: float
    rmse: float
    coverage: float
    width: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class SimulatedLiterature(Result):
    world: World
    n: int
    findings: Findings
    """The literature of the first run."""
    estimates: Floats
    """(runs, METHODS, RATES, 3): value, low and high."""

    @property
    def scores(self) -> dict[str, dict[str, Score]]:
        if not len(self.estimates):
            return {}
        value, low, high = np.moveaxis(self.estimates, -1, 0)
        truth = np.array([self.world.truth.err, self.world.truth.edr])
        covered = (low <= truth + 1e-9) & (truth - 1e-9 <= high)
        mean, square, coverage, width = np.mean(
            [value, np.square(value - truth), covered, high - low], axis=1
        )
        scores = np.stack([mean, np.sqrt(square), coverage, width], axis=-1).tolist()
        return {
            method: {rate: Score(*score) for rate, score in zip(RATES, row, strict=True)}
            for method, row in zip(METHODS, scores, strict=True)
        }

    def _answer(self) -> Mapping[str, Any]:
        return {
            "world": asdict(self.world),
            "truth": self.world.truth,
            "significant": self.n,
            "published": len(self.findings),
            "runs": len(self.estimates),
            "scores": self.scores,
        }

    def _table(self) -> Columns:
        return as_printed(self.findings)

    def _summary(self) -> Summary:
        from replicast.literature.words.simulated_literature import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.literature.figures.simulated_literature import figures

        return figures(self)


def simulate_literature(
    world: World,
    n: int,
    runs: int,
    *,
    level: float = 0.95,
    seed: int = 0,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> SimulatedLiterature:
    tasks = (range(runs)[batch] for batch in blocks(runs, 1, _RUNS_A_TASK))
    work = partial(_audit_runs, world, n, level, seed)
    estimates: list[Floats] = []
    for done in run_tasks(work, tasks, workers=workers, scheduler=scheduler):
        estimates += done
        if progress:
            progress(len(estimates), runs)
    findings = world.publish(n, np.random.default_rng([seed, 0]))
    return SimulatedLiterature(
        world=world,
        n=n,
        findings=findings,
        estimates=np.reshape(estimates, (runs, len(METHODS), len(RATES), 3)),
        account=findings.account,
        level=level,
    )


def _audit_runs(world: World, n: int, level: float, seed: int, runs: range) -> list[Floats]:
    estimates = []
    for run in runs:
        findings = world.publish(n, np.random.default_rng([seed, run]))
        fits = (
            fit_zcurve(findings, level=level),
            fit_classic(findings, level=level, seed=seed + run, replicates=CLASSIC_REPLICATES),
        )
        estimates.append(np.array([[fit.err, fit.edr] for fit in fits]))
    return estimates
