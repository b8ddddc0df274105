"""How far a pool can be trusted."""

from collections.abc import Iterator

import numpy as np

from replicast.pooling.meta import MetaResult
from replicast.pooling.pool import Pool
from replicast.render.phrases import listed
from replicast.render.summary import Confidence
from replicast.spelling import spelled

CLEAR = 0.975
_FEW = 5
_ENOUGH = 10
_ENOUGH_TO_ADJUST = 20
_LIKELY_BIAS, _UNLIKELY_BIAS = 0.9, 1 / 3
# A true effect of this many standard errors is significant four times in five.
_WELL_POWERED = 2.8
# The se of a log ratio with about five events in each arm.
_FEW_EVENTS = 0.6


def grade(result: MetaResult) -> Confidence:
    """The first of the weakest verdicts, over all groups."""
    verdicts = [(found, pool) for pool in result.pools for found in _verdicts(result, pool)]
    worst, pool = min(verdicts, key=lambda verdict: verdict[0].rank)
    is_local = result.by and worst.grade != "high"
    return worst._replace(reason=f"{pool.name}: {worst.reason}") if is_local else worst


def _verdicts(result: MetaResult, pool: Pool) -> Iterator[Confidence]:
    sites, suspects, units = pool.sites, pool.suspects, pool.display.units
    counted = f"{sites.independent} {'clusters' if sites.is_clustered else units}"
    if sites.independent < _FEW:
        yield Confidence("low", f"With {counted}, how much they differ is mostly an assumption.")
    if suspects and suspects.drive_result:
        yield Confidence("low", f"The result hangs on {listed(suspects.names, most=3)}.")
    if suspects:
        yield Confidence(
            "medium", "The model assumes a bell curve of effects, and some lie far out."
        )
    if result.failed:
        yield Confidence("medium", "Sites that could not be fitted are missing from the pool.")
    if sites.independent < _ENOUGH:
        yield Confidence("medium", f"With {counted}, how much they differ is only roughly known.")
    if pool.display.scale == "log" and sites.typical_se > _FEW_EVENTS:
        yield Confidence("medium", "Each ratio is taken as normal in logs, but events seem few.")
    if not sites.is_clustered and np.ptp(sites.se) and (np.diff(sites.se) == 0).mean() >= 0.5:
        reason = "Rows are taken as independent, but neighbours share their standard errors."
        yield Confidence("medium", f"{reason} If they share samples, give {spelled('cluster')}.")
    yield _of_adjusted(pool) if pool.adjusted else _of_complete(result, pool)


def _of_adjusted(pool: Pool) -> Confidence:
    assert pool.adjusted
    (_, low, high), bias, face = pool.mean, pool.adjusted.prob_bias, pool.face_value
    least = max(low, -high, 0)
    if bias > _LIKELY_BIAS and not least and face.low * face.high > 0:
        return Confidence("low", "Bias could explain the whole effect, and its form is assumed.")
    if bias > _LIKELY_BIAS:
        return Confidence("medium", "The results look filtered, and the filter's form is assumed.")
    # A gradual filter can pass for none. It is harmless only where it had little to choose from,
    # or where the interval already reaches down to no effect.
    if pool.sites.independent >= _ENOUGH_TO_ADJUST:
        if least > _WELL_POWERED * pool.sites.typical_se and bias < 0.5:
            return Confidence("high", "The results are too strong for a filter to matter much.")
        if face.low * face.high < 0 and bias < _UNLIKELY_BIAS:
            return Confidence(
                "high", "There are many results, and no effect for a filter to inflate."
            )
    return Confidence("medium", "These data cannot rule out a filter, and its form is assumed.")


def _of_complete(result: MetaResult, pool: Pool) -> Confidence:
    if pool.selection and not pool.selection.fit:
        return Confidence("medium", "Selective publication could not be measured or ruled out.")
    if pool.selection and pool.selection.fit and pool.selection.fit.p < 0.05 / len(result.pools):
        return Confidence(
            "low", "The studies seem picked for their results, which biases the average."
        )
    if (pool.bayes.certainty >= CLEAR) != (pool.reml.p <= 0.05):
        return Confidence(
            "medium", "Two standard methods disagree on whether the direction is settled."
        )
    reason = (
        "Taken as complete and independent, the results are many enough, and two methods agree."
    )
    return Confidence("high", reason)
