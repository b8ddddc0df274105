"""One site's linear mixed model by REML. The only module that knows mixedlm."""

import math
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from replicast.errors import ConvergenceError
from replicast.numerics.arrays import Bools, Floats, Ints

RandomTerm = tuple[str, Ints, Floats]
"""A grouping's name, each trial's level, and (trials, columns) whose effects may correlate."""

_RANK_TOLERANCE = 1e-9
# L-BFGS-B first takes a step of length one, which at lme4's scale lands on the stationary point
# at zero. Shrinking the random columns makes that step small, and halves the evaluations.
_SHRINK = 0.03
_TYPICAL_RELATIVE_SD = 0.15
_LARGE_RELATIVE_SD = 10
_SINGULAR_BELOW = 1e-3
_NUDGE = 3e-3
_MOST_RESTARTS = 4
_NO_GAIN = 1e-4
_QUICK: dict[str, Any] = {
    "method": "L-BFGS-B",
    "restart_edge": False,
    "use_analytic_gradient": True,
    "options": {"gtol": 1e-4, "ftol": 1e-13},
}


class SiteFit(NamedTuple):
    estimate: float
    se: float
    singular: bool


def fit_site(response: Floats, fixed: Floats, term: int, random: Sequence[RandomTerm]) -> SiteFit:
    """The coefficient of column `term`. A `ConvergenceError` says why there is none."""
    # Orthogonal columns in standard units give the same coefficient whatever the user's units.
    others = _basis(np.delete(fixed, term, axis=1))
    target = _residual(fixed[:, term], others)
    if _size(target) <= _RANK_TOLERANCE * _size(fixed[:, term]):
        raise ConvergenceError("the term does not vary apart from the other terms")
    design = np.column_stack([target / _size(target), others])
    residuals, df = _residual(response, design), len(response) - design.shape[1]
    if df < 1:
        raise ConvergenceError("it has too few trials")
    if _size(residuals) <= 1e-12 * _size(response):
        raise ConvergenceError("the outcome has no noise left to measure")
    slope, unit = target @ response / (target @ target), _size(residuals) / _size(target)
    if not random:
        return SiteFit(float(slope), unit / df**0.5, singular=False)
    fit = _fit_mixed(residuals / _size(residuals), design, random)
    return SiteFit(float(slope) + unit * fit.estimate, unit * fit.se, fit.singular)


def _size(column: Floats) -> float:
    return float(np.sqrt(np.square(column).mean()))


def _basis(columns: Floats) -> Floats:
    """Orthogonal columns of size one that span `columns`."""
    sizes = np.abs(columns).max(axis=0, initial=0)
    vectors, values, _ = np.linalg.svd(columns[:, sizes > 0] / sizes[sizes > 0], False)
    basis: Floats = vectors[:, values > _RANK_TOLERANCE * values.max(initial=0)]
    return basis * math.sqrt(len(columns))


def _residual(column: Floats, basis: Floats) -> Floats:
    residual: Floats = column - basis @ (column @ basis) / len(column)
    return residual


def _fit_mixed(response: Floats, design: Floats, random: Sequence[RandomTerm]) -> SiteFit:
    from mixedlm import parse_formula
    from mixedlm.estimation import LMMOptimizer
    from mixedlm.models import LmerResult

    matrices = _matrices(response, design, random)
    widths = [part.n_terms for part in matrices.random_structures]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            best, singular = _optimise(LMMOptimizer(matrices), widths)
            # The matrices hold the model, so the formula is a mere label.
            fit = LmerResult(parse_formula("y ~ 1"), matrices, REML=True, **vars(best))
            se = float(np.sqrt(fit.vcov()[0, 0]))
    except (RuntimeError, ValueError) as error:
        raise ConvergenceError("its mixed model could not be computed") from error
    if not best.converged:
        raise ConvergenceError("its mixed model did not converge")
    return SiteFit(float(best.beta[0]), se, singular)


def _matrices(response: Floats, design: Floats, random: Sequence[RandomTerm]) -> Any:
    """mixedlm gets numbers only: no formula, and no name of the user's."""
    from mixedlm.matrices.design import ModelMatrices, RandomEffectStructure
    from scipy import sparse

    count, parts, blocks = len(response), [], []
    for name, levels, columns in random:
        (distinct, codes), basis = np.unique(levels, return_inverse=True), _basis(columns)
        size, width = len(distinct), basis.shape[1]
        if size < 2:
            raise ConvergenceError(f"it has only one {name}")
        if size * width >= count:
            raise ConvergenceError(f"it has too few trials for each {name}")
        if width:
            places = (codes[:, None] * width + np.arange(width)).ravel()
            entries = _SHRINK * basis.ravel(), places, np.arange(count + 1) * width
            blocks.append(sparse.csr_matrix(entries, shape=(count, size * width)))
            parts.append(RandomEffectStructure("", [""] * width, size, width, True, {}))
    if not parts:
        raise ConvergenceError("its random slopes are all zero")
    z, fixed = sparse.hstack(blocks).tocsc(), design.shape[1]
    return ModelMatrices(
        y=response,
        X=design,
        Z=z,
        fixed_names=[""] * fixed,
        random_structures=parts,
        n_obs=count,
        n_fixed=fixed,
        n_random=z.shape[1],
        weights=np.ones(count),
        offset=np.zeros(count),
    )


def _optimise(optimizer: Any, widths: Sequence[int]) -> tuple[Any, bool]:
    """The fit, and whether it is singular. θ holds each random part's Cholesky factor, by rows."""
    on_diagonal = np.concatenate([np.equal(*np.tril_indices(width)) for width in widths])

    def zeros(theta: Floats) -> Bools:
        found: Bools = on_diagonal & (theta * _SHRINK < _SINGULAR_BELOW)
        return found

    def may_be_false(fit: Any) -> bool:
        """The deviance is flat at a zero, whether or not that is its minimum."""
        if not on_diagonal.all():
            return bool(zeros(fit.theta).any())
        nudges = _NUDGE / _SHRINK * np.eye(len(fit.theta))[zeros(fit.theta)]
        return any(optimizer.objective(fit.theta + nudge) < fit.deviance for nudge in nudges)

    best = optimizer.optimize(on_diagonal * _TYPICAL_RELATIVE_SD / _SHRINK, **_QUICK)
    for _ in range(_MOST_RESTARTS):
        if best.converged and not may_be_false(best):
            break
        again = optimizer.optimize(_off_the_boundary(best.theta, widths), **_QUICK)
        if best.converged and again.deviance > best.deviance - _NO_GAIN:
            break
        best = again
    # Where random effects dwarf the noise, the deviance is too flat for the test of its gradient.
    if not best.converged or np.abs(best.theta).max() * _SHRINK > _LARGE_RELATIVE_SD:
        best = optimizer.optimize(best.theta, method="auto")
    return best, bool(zeros(best.theta).any())


def _off_the_boundary(theta: Floats, widths: Sequence[int]) -> Floats:
    """The same covariances with a little variance added in every direction."""
    parts = []
    for width in widths:
        factor, lower = np.zeros((width, width)), np.tril_indices(width)
        factor[lower], theta = np.split(theta, [len(lower[0])])
        covariance = factor @ factor.T
        added = np.eye(width) * (1 + 0.01 * covariance.trace() / width)
        parts.append(np.linalg.cholesky(covariance + added)[lower])
    return np.concatenate(parts)
