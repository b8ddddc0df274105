"""How an audited literature would fare in real repeats: the forecast, capped by the curve."""

from typing import NamedTuple

import numpy as np

import replicast
from replicast.core.estimates import Estimate
from replicast.core.findings import FEWEST_N, Findings
from replicast.core.options import Options
from replicast.core.rounding import is_significant
from replicast.literature.models.zcurve.cells import degrees_of_freedom
from replicast.literature.models.zcurve.curve import ZCurve

_MOST_FORECASTS = 300
_BY_CHANCE = 0.025


class RealRepeats(NamedTuple):
    """The mean calibrated forecast where n is known, held down to what the z-curve allows."""

    replicates: Estimate
    findings: int
    calibration: str


def real_repeats(findings: Findings, curve: ZCurve, options: Options) -> RealRepeats | None:
    """The calibration knows results that were significant at .05, and forecasts that level."""
    if curve.alpha != 0.05 or not findings.columns.keys() & {"n", "df1"}:
        return None
    n = findings.numbers("n")
    n = np.where(np.isnan(n), degrees_of_freedom(findings) + 2, n)
    rows = np.flatnonzero(is_significant(findings, 0.05) & np.isfinite(n) & (n >= FEWEST_N))
    if not len(rows):
        return None
    # Evenly spaced in z, a few hundred give the mean of any number.
    ranks = (np.arange(min(len(rows), _MOST_FORECASTS)) + 0.5) / min(len(rows), _MOST_FORECASTS)
    chosen = findings.take(rows[np.argsort(findings.z_low[rows])[(ranks * len(rows)).astype(int)]])
    forecast = replicast.forecast(chosen, level=options.level)
    real, exact = forecast.replicates.mean(), forecast.replicates_exact.mean()
    # The record knows how much real repeats lose, but only the curve knows this literature.
    kept = np.clip((real.value - _BY_CHANCE) / max(exact.value - _BY_CHANCE, 1e-9), 0, 1)
    ceiling = _BY_CHANCE + kept * (np.array(curve.err) - _BY_CHANCE)
    return RealRepeats(
        Estimate(*np.minimum(real, ceiling).tolist()), len(rows), forecast.calibration
    )
