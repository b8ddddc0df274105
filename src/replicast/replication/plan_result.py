"""How large must the repeat be?"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from replicast.core.estimates import Columns, Estimate, Estimates, Records
from replicast.core.findings import Findings
from replicast.errors import InputError
from replicast.numerics.arrays import Floats
from replicast.render.result import Figures
from replicast.render.summary import Summary
from replicast.replication.forecast_result import CalibratedResult
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.forecast_inputs import FEWEST_N, Asked
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.pairs import SIGNIFICANT_Z
from replicast.replication.models.predict import Questions, predict

_LARGEST_N = 1e12


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Plan(CalibratedResult):
    power: float
    replication_n: int | None
    ceiling: Estimate
    """The chance of success of an endlessly large repeat."""
    naive_n: int | None
    """What a power calculation at the reported effect asks for."""
    at_naive_n: Estimate | None
    sizes: Floats
    curve: Estimates
    naive_curve: Floats

    @property
    def depends_on_n(self) -> bool:
        return True

    def _answer(self) -> Mapping[str, Any]:
        return {
            "power": self.power,
            "replication_n": self.replication_n,
            "ceiling": self.ceiling.value,
            "ceiling_interval": self.ceiling[1:],
            "naive_replication_n": self.naive_n,
            "replicates_at_naive_n": self.at_naive_n,
            "curve": Records(self._table()),
            **self.grounds(),
        }

    def _table(self) -> Columns:
        sizes = self.sizes.astype(np.int64)
        return {
            "replication_n": sizes,
            **self.curve.columns("replicates"),
            "naive_power": self.naive_curve,
        }

    def _summary(self) -> Summary:
        from replicast.replication.words.plan import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.replication.figures.plan import figures

        return figures(self)


def plan_repeat(
    findings: Findings, calibration: Calibration, power: float, level: float, scale: str | None
) -> Plan:
    asked = Asked.of(findings, calibration, scale)
    if len(asked.n) > 1:
        raise InputError(
            f"{findings.account.source} holds {len(asked.n):,} findings, and a plan is for one. "
            "Pass its sentence, or use --p and --n."
        )

    def chance(sizes: Floats) -> Estimates:
        same = Questions._make(np.repeat(column, len(sizes)) for column in asked.questions)
        repeats = same._replace(se_r=asked.se_at(sizes))
        return predict(calibration, repeats, Outcome(), level).replicates

    needed = _smallest_n(chance, power)
    # Of a bound, the usual calculation takes the edge.
    effect = float(asked.questions.z_low[0] * asked.questions.se[0])
    distance = max(SIGNIFICANT_Z + float(ndtri(power)), 1e-9)
    naive_n = max(math.ceil(asked.n_at(effect / distance)[0]), FEWEST_N) if effect else None
    smallest = min(asked.n[0] / 4, (needed or math.inf) / 2)
    largest = max(50 * asked.n[0], 2 * (needed or 0))
    sizes = np.unique(np.geomspace(max(smallest, FEWEST_N), largest, 40).round())
    return Plan(
        asked=asked,
        calibration=calibration,
        outcome=Outcome(),
        power=power,
        replication_n=needed,
        ceiling=chance(np.array([_LARGEST_N]))[0],
        naive_n=naive_n,
        at_naive_n=chance(np.array([float(naive_n)]))[0] if naive_n else None,
        sizes=sizes,
        curve=chance(sizes),
        naive_curve=ndtr(effect / asked.se_at(sizes) - SIGNIFICANT_Z),
        account=asked.findings.account,
        level=level,
    )


def _smallest_n(chance: Callable[[Floats], Estimates], power: float) -> int | None:
    low, high = FEWEST_N - 1.0, _LARGEST_N
    if chance(np.array([high])).value[0] < power:
        return None
    while high - low > 1:
        sizes = np.unique(np.geomspace(low + 1, high - 1, 7)[1:-1].round())
        enough = chance(sizes).value >= power
        high = sizes[enough].min(initial=high)
        low = sizes[sizes < high].max(initial=low)
    return int(high)
