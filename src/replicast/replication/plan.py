"""How large must the repeat be?"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from scipy.special import ndtr, ndtri

from replicast.core.atomic import PathLike
from replicast.core.estimates import Columns, Estimate, Estimates, Records
from replicast.core.options import CommonWithFiles, Numbers, Options, Source, check_share
from replicast.errors import InputError
from replicast.numerics.arrays import Floats
from replicast.render.result import Figures
from replicast.render.summary import Summary
from replicast.replication.calibrated import CalibratedResult
from replicast.replication.calibrations import load_calibration
from replicast.replication.given import PValues, given_findings
from replicast.replication.models.forecast_inputs import FEWEST_N, ForecastInputs, Scale
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.pairs import SIGNIFICANT_Z
from replicast.replication.models.predict import Predictors, predict
from replicast.spelling import spelled
from replicast.verbs.analysis import analysis

_LARGEST_N = 1e12


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Plan(CalibratedResult):
    """The size that a repeat needs.

    Attributes
    ----------
    replication_n
        The smallest size at which the chance of success reaches `power`, or None.
    ceiling
        The chance of success of an endlessly large repeat.
    naive_replication_n, replicates_at_naive_n
        What a power calculation at the reported effect asks for, and the chance that it gives.
    sizes, curve
        A range of sizes, and the chance of success at each.
    """

    power: float
    replication_n: int | None
    ceiling: Estimate
    naive_replication_n: int | None
    replicates_at_naive_n: Estimate | None
    sizes: Floats
    curve: Estimates
    _naive_curve: Floats

    @property
    def _depends_on_n(self) -> bool:
        return True

    def _answer(self) -> Mapping[str, Any]:
        return {
            "power": self.power,
            "replication_n": self.replication_n,
            "ceiling": self.ceiling.value,
            "ceiling_interval": self.ceiling[1:],
            "naive_replication_n": self.naive_replication_n,
            "replicates_at_naive_n": self.replicates_at_naive_n,
            "curve": Records(self._table()),
            **self._grounds(),
        }

    def _table(self) -> Columns:
        sizes = self.sizes.astype(np.int64)
        return {
            "replication_n": sizes,
            **self.curve.columns("replicates"),
            "naive_power": self._naive_curve,
        }

    def _summary(self) -> Summary:
        from replicast.replication.words.plan import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.replication.figures.plan import figures

        return figures(self)


@analysis
def plan(
    finding: Source | None = None,
    *,
    power: float = 0.8,
    sentence: str | None = None,
    p: PValues | None = None,
    n: Numbers | None = None,
    z: Numbers | None = None,
    t: Numbers | None = None,
    df: Numbers | None = None,
    r: Numbers | None = None,
    estimate: Numbers | None = None,
    se: Numbers | None = None,
    scale: Scale | None = None,
    field: str | None = None,
    secondary_data: bool = False,
    calibration: PathLike = "default",
    **common: Unpack[CommonWithFiles],
) -> Plan:
    """How large must the repeat be?

    Allows for an effect that the publication filter has inflated, or that is not there.

    Example: replicast plan --p 0.001 --n 80 --field cognitive

    Parameters
    ----------
    finding
        A sentence such as "t(98) = 2.10, p = .038".
    power
        The wanted chance of a significant repeat.
    sentence
        Text that holds the result, and is never taken for a file name.
    p
        Two-sided p-value, or a bound such as <.001.
    n
        Total sample size.
    z
        z-statistic.
    t
        t-statistic, with its df.
    df
        Degrees of freedom.
    r
        Correlation, with its n.
    estimate
        Estimate in any units, with its se.
    se
        Standard error.
    scale
        The estimate's units, where they are one of these.
    field
        Field of research, such as social, cognitive or economics.
    secondary_data
        The repeat uses existing data, as in most observational research.
    calibration
        default, rpp2015, or a file that `fit` saved.

    Returns
    -------
    Plan

    Examples
    --------
    >>> replicast.plan(p=0.04, n=60, field="social").replication_n is None
    True
    """
    options = Options(**common)
    check_share("power", power, example=0.8)
    findings = given_findings(
        finding,
        sentence,
        {"p": p, "z": z, "t": t, "df": df, "r": r, "estimate": estimate, "se": se},
        options,
        field=field,
        secondary_data=secondary_data,
        n=n,
    )
    fitted = load_calibration(calibration)
    inputs = ForecastInputs.of(findings, fitted, scale)
    if len(inputs.n) > 1:
        raise InputError(
            f"{findings.account.source or 'The input'} holds {len(inputs.n):,} findings, and a "
            f"plan is for one. Pass its sentence, or use {spelled('p')} and {spelled('n')}."
        )

    def chance(sizes: Floats) -> Estimates:
        same = Predictors._make(np.repeat(column, len(sizes)) for column in inputs.predictors)
        repeats = same._replace(se_r=inputs.se_at(sizes))
        return predict(fitted, repeats, Outcome(), options.level).replicates

    needed = _smallest_n(chance, power)
    # Of a bound, the usual calculation takes the edge.
    effect = float(inputs.predictors.z_low[0] * inputs.predictors.se[0])
    distance = max(SIGNIFICANT_Z + float(ndtri(power)), 1e-9)
    naive_n = max(math.ceil(inputs.n_at(effect / distance)[0]), FEWEST_N) if effect else None
    smallest = min(inputs.n[0] / 4, (needed or math.inf) / 2)
    largest = max(50 * inputs.n[0], 2 * (needed or 0))
    sizes = np.unique(np.geomspace(max(smallest, FEWEST_N), largest, 40).round())
    return Plan(
        _inputs=inputs,
        _calibration=fitted,
        _outcome=Outcome(),
        power=power,
        replication_n=needed,
        ceiling=chance(np.array([_LARGEST_N]))[0],
        naive_replication_n=naive_n,
        replicates_at_naive_n=chance(np.array([float(naive_n)]))[0] if naive_n else None,
        sizes=sizes,
        curve=chance(sizes),
        _naive_curve=ndtr(effect / inputs.se_at(sizes) - SIGNIFICANT_Z),
        account=inputs.findings.account,
        level=options.level,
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
