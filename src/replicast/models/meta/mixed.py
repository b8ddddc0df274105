"""One site's linear mixed model by REML. The only module that knows mixedlm."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from replicast.errors import ConvergenceError
from replicast.numerics.arrays import Column, Floats, Ints

RandomTerm = tuple[str, Ints, Floats]
"""A grouping's name, each trial's level, and (trials, columns) whose effects may correlate."""

_RANK_TOLERANCE = 1e-9
# L-BFGS-B first takes a step of length one, which at lme4's scale lands on the stationary point
# at zero. Shrinking the random columns makes that step small, and halves the evaluations.
_SHRINK = 0.03
_TYPICAL_RELATIVE_SD = 0.15
_SINGULAR_BELOW = 1e-3
_MOST_RESTARTS = 4
_NO_GAIN = 1e-4
_QUICK: dict[str, Any] = {
    "optimizer": "L-BFGS-B",
    "use_analytic_gradient": True,
    "optCtrl": {"gtol": 1e-4, "ftol": 1e-13},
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
    return basis * len(columns) ** 0.5


def _residual(column: Floats, basis: Floats) -> Floats:
    residual: Floats = column - basis @ (column @ basis) / len(column)
    return residual


def _fit_mixed(response: Floats, design: Floats, random: Sequence[RandomTerm]) -> SiteFit:
    import pandas as pd

    # The formula that mixedlm reads holds no text of the user's: every name is made here.
    data: dict[str, Column] = {f"x{index}": column for index, column in enumerate(design.T)}
    terms, widths = list(data), []
    for index, (name, levels, columns) in enumerate(random):
        distinct, data[f"g{index}"] = np.unique(levels, return_inverse=True)
        basis = _basis(columns)
        if len(distinct) < 2:
            raise ConvergenceError(f"it has only one {name}")
        if len(distinct) * basis.shape[1] >= len(response):
            raise ConvergenceError(f"it has too few trials for each {name}")
        if block := {f"z{index}c{j}": _SHRINK * column for j, column in enumerate(basis.T)}:
            data |= block
            terms.append(f"(0 + {' + '.join(block)} | g{index})")
            widths.append(len(block))
    if not widths:
        raise ConvergenceError("its random slopes are all zero")
    frame = pd.DataFrame({"y": response, **data})
    return _optimise(f"y ~ 0 + {' + '.join(terms)}", frame, widths)


def _optimise(formula: str, frame: Any, widths: Sequence[int]) -> SiteFit:
    """lme4's θ holds the lower triangle of each random part's Cholesky factor."""
    from mixedlm import lmer, lmerControl

    on_diagonal = np.concatenate([np.equal(*np.tril_indices(width)) for width in widths])

    def attempt(start: Floats, **control: Any) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return lmer(formula, frame, start=start, control=lmerControl(**control))

    def is_singular(model: Any) -> bool:
        return bool(model.theta[on_diagonal].min() * _SHRINK < _SINGULAR_BELOW)

    try:
        best = attempt(on_diagonal * _TYPICAL_RELATIVE_SD / _SHRINK, **_QUICK)
        for _ in range(_MOST_RESTARTS):
            # With correlated effects, a zero on the diagonal can be a false optimum.
            if best.converged and (on_diagonal.all() or not is_singular(best)):
                break
            again = attempt(_off_the_boundary(best.theta, widths), **_QUICK)
            if best.converged and again.deviance > best.deviance - _NO_GAIN:
                break
            best = again
        if not best.converged:
            best = attempt(best.theta)
        se = float(np.sqrt(best.vcov()[0, 0]))
    except (RuntimeError, ValueError) as error:
        raise ConvergenceError("its mixed model could not be computed") from error
    if not best.converged:
        raise ConvergenceError("its mixed model did not converge")
    return SiteFit(float(best.beta[0]), se, is_singular(best))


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
