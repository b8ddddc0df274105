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
    explained: Floats = basis @ (column @ basis) / len(column)
    return column - explained


def _fit_mixed(response: Floats, design: Floats, random: Sequence[RandomTerm]) -> SiteFit:
    import pandas as pd

    # The formula that mixedlm reads holds no text of the user's: every name is made here.
    data: dict[str, Column] = {f"x{index}": column for index, column in enumerate(design.T)}
    terms, on_diagonal = list(data), []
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
            on_diagonal += np.equal(*np.tril_indices(len(block))).tolist()
    if not on_diagonal:
        raise ConvergenceError("its random slopes are all zero")
    frame = pd.DataFrame({"y": response, **data})
    return _optimise(f"y ~ 0 + {' + '.join(terms)}", frame, np.array(on_diagonal))


def _optimise(formula: str, frame: Any, on_diagonal: Column) -> SiteFit:
    from mixedlm import lmer, lmerControl

    def attempt(relative_sd: float, **control: Any) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            start = on_diagonal * relative_sd / _SHRINK
            return lmer(formula, frame, start=start, control=lmerControl(**control))

    def is_singular(model: Any) -> bool:
        return bool(model.theta[on_diagonal].min() * _SHRINK < _SINGULAR_BELOW)

    try:
        fits = [attempt(_TYPICAL_RELATIVE_SD, **_QUICK)]
        # Correlated effects can have several optima on the boundary.
        if not fits[0].converged or (is_singular(fits[0]) and not on_diagonal.all()):
            fits.append(attempt(1.0, **_QUICK))
        if not any(fit.converged for fit in fits):
            fits.append(attempt(1.0))
        if converged := [fit for fit in fits if fit.converged]:
            best = min(converged, key=lambda fit: fit.deviance)
            return SiteFit(
                float(best.beta[0]), float(np.sqrt(best.vcov()[0, 0])), is_singular(best)
            )
    except (RuntimeError, ValueError) as error:
        raise ConvergenceError("its mixed model could not be computed") from error
    raise ConvergenceError("its mixed model did not converge")
