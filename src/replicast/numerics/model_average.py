"""The posterior engine over many small models at once, each weighted by its evidence."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from replicast.errors import ConvergenceError
from replicast.numerics import psis
from replicast.numerics.arrays import Floats, Ints
from replicast.numerics.posterior import Diagnostics
from replicast.numerics.proposal import StudentT, climb
from replicast.numerics.weighted import effective_size, normalise

JointDensity = Callable[[Ints, Floats], Floats]
"""Log of prior odds, prior and likelihood, from ascending models and (dimensions, points)."""

_PILOT, _FEWEST = 128, 48
_MOST_ROUNDS = 6
_ENOUGH_TO_ADAPT = 25
_NEGLIGIBLE = 1e-9
# The models' weights lie on plateaus of their own, which Pareto k can take for a heavy tail.
_AMPLE_ESS = 4000
# Models lie this far apart on a coordinate of their own, so that no two climbs are merged.
_SPACING = 10


class ModelDraws(NamedTuple):
    log_evidence: Floats
    """Of each model, with its prior odds."""
    model: Ints
    points: Floats
    """(dimensions, draws)."""
    within: Floats
    """Each draw's weight within its own model."""
    diagnostics: Diagnostics


def sample_models(
    density: JointDensity,
    starts: Floats,
    wanted: Callable[[Floats], Floats],
    seed: int,
    draws: int = 8192,
) -> ModelDraws:
    """Importance sampling from a Student-t for each model, or `ConvergenceError`.

    `starts` is (models, dimensions), and a dimension that a model lacks needs a standard normal.
    `wanted` turns the log evidence into the mixture of models that the draws must represent.
    """

    def finite(model: Ints, points: Floats) -> Floats:
        with np.errstate(all="ignore"):
            found = density(model, points)
        return np.where(np.isfinite(found), found, -1e100)

    def numbered(points: Floats) -> Floats:
        return finite(np.rint(points[0] / _SPACING).astype(np.intp), points[1:])

    rng, models = np.random.default_rng(seed), np.arange(len(starts))
    peaks, _, curvatures = climb(numbered, np.column_stack([_SPACING * models, starts]))
    roots = np.linalg.cholesky(np.linalg.inv(curvatures[:, 1:, 1:])).astype(np.float64)
    proposals = list(map(StudentT, peaks[:, 1:], roots))
    counts = np.full(len(models), _PILOT)
    for attempt in range(_MOST_ROUNDS):
        parts = [proposal.draw(rng, n) for proposal, n in zip(proposals, counts, strict=True)]
        model, points, firsts = models.repeat(counts), np.hstack(parts), counts.cumsum() - counts
        proposed = np.concatenate(list(map(StudentT.log_density, proposals, parts)))
        log_weights = finite(model, points) - proposed
        totals = np.logaddexp.reduceat(log_weights, firsts)
        log_evidence, log_weights = totals - np.log(counts), log_weights - totals[model]
        shares = wanted(log_evidence)
        if attempt:
            (mixed,), (k,) = psis.smooth(log_weights[None] + np.log(shares + 1e-300)[model])
            diagnostics = Diagnostics(float(effective_size(mixed)), float(k), "importance")
            if diagnostics.is_reliable or diagnostics.ess > _AMPLE_ESS:
                return ModelDraws(log_evidence, model, points, np.exp(log_weights), diagnostics)
            draws *= 2
        for at in np.flatnonzero(shares > _NEGLIGIBLE):
            proposals[at] = _adapted(parts[at], log_weights[firsts[at] :][: counts[at]])
        # The root gives a model that the pilot underrates the draws to show it.
        counts = _FEWEST + (draws * np.sqrt(shares) / np.sqrt(shares).sum()).astype(np.intp)
    raise ConvergenceError(
        f"The average over models did not converge (effective sample size {diagnostics.ess:.0f})."
    )


def _adapted(points: Floats, log_weights: Floats) -> StudentT:
    """A few dominant points would collapse a proposal, so their weights are flattened first."""
    while effective_size(weights := normalise(log_weights)) < _ENOUGH_TO_ADAPT:
        log_weights = np.maximum(log_weights, log_weights.max() - 50) * 0.7
    return StudentT.matching(points, weights)
