"""Maximum-likelihood mixture weights, by a primal-dual interior point, many problems at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from replicast.errors import ConvergenceError
from replicast.numerics.arrays import Floats, Ints, blocks

_MOST_ITERATIONS = 100
_TO_BOUNDARY = 0.995
_CELLS_AT_ONCE = 65_536
_FINEST_BY_CELL = 1e-8

Newton = Callable[[Floats, Floats, Floats], Floats]
"""From each problem's factors, barrier and gradient to its step."""


class MixtureWeights(NamedTuple):
    """Each field has the leading shape of the counts."""

    weights: Floats
    """(..., components), summing to one."""
    log_likelihood: Floats
    shortfall: Floats
    """A proven bound on the log-likelihood that any other weights could add."""
    iterations: int


def fit_weights(
    likelihood: Floats,
    counts: ArrayLike | None = None,
    *,
    cost: Floats | None = None,
    recost: Callable[[Floats, Ints], Floats] | None = None,
    tolerance: float = 1e-9,
) -> MixtureWeights:
    """Maximise `counts @ log(likelihood @ weights)` over weights that sum to one.

    `likelihood` is (cells, components), its rows on any scale. `counts` is (cells,), one each by
    default, or (problems, cells). A positive `cost`, (components,) or (problems, components), is
    each component's chance of being observed at all: the likelihood is then divided by
    `cost @ weights`. Raises ConvergenceError unless every problem ends within `tolerance`, for
    each unit of count, of its maximum.

    Where cells differ in that chance, `recost` gives the cost anew at each step, from the weights
    and the numbers of the problems still unsolved. The result is then a stationary point.
    """
    cells, components = likelihood.shape
    given = np.ones(cells) if counts is None else np.asarray(counts, dtype=np.float64)
    batch = given.reshape(-1, cells)
    totals = batch.sum(axis=1)
    scale = likelihood.max(axis=1)
    if not ((scale > 0).all() and np.isfinite(scale).all() and (totals > 0).all()):
        raise ConvergenceError("The mixture has no data, or data that no component can produce.")
    scaled, shares = likelihood / scale[:, None], batch / totals[:, None]
    costs = np.broadcast_to(1.0 if cost is None else cost, (len(batch), components))
    newton = _newton_of(scaled, len(batch), tolerance)
    parts = [
        _solve(scaled, newton, shares[rows], costs[rows], tolerance, recost, rows.start)
        for rows in blocks(len(batch), cells, _CELLS_AT_ONCE)
    ]
    masses, gaps, iterations = zip(*parts, strict=True)
    mass = np.concatenate(masses)
    log_likelihood = (batch * np.log(mass @ scaled.T)).sum(axis=1) + batch @ np.log(scale)
    shape = given.shape[:-1]
    return MixtureWeights(
        (mass / mass.sum(axis=1, keepdims=True)).reshape(*shape, components),
        log_likelihood.reshape(shape),
        (np.concatenate(gaps) * totals).reshape(shape),
        max(iterations),
    )


def _newton_of(likelihood: Floats, problems: int, tolerance: float) -> Newton:
    """Each problem's matrix is `likelihood.T @ diag(factors) @ likelihood + diag(barrier)`."""
    cells, components = likelihood.shape
    # With few cells Woodbury's identity gives a smaller system, which is a little less exact.
    by_cell = 1.2 * cells < components and tolerance >= _FINEST_BY_CELL
    basis = likelihood.T if by_cell else likelihood
    size = basis.shape[1]
    # With many problems, one large product beats many small ones.
    pairs = (
        (basis[:, :, None] * basis[:, None, :]).reshape(len(basis), -1) if problems >= 8 else None
    )

    def solve(inner: Floats, diagonal: Floats, right: Floats) -> Floats:
        matrix = (basis.T * inner[:, None, :]) @ basis if pairs is None else inner @ pairs
        matrix.reshape(len(right), -1)[:, :: size + 1] += diagonal
        return np.asarray(np.linalg.solve(matrix.reshape(-1, size, size), right[..., None])[..., 0])

    def solve_by_cell(factors: Floats, barrier: Floats, right: Floats) -> Floats:
        inverse = 1 / np.maximum(factors, 1e-200)
        return (right - solve(1 / barrier, inverse, right / barrier @ basis) @ likelihood) / barrier

    return solve_by_cell if by_cell else solve


def _solve(
    likelihood: Floats,
    newton: Newton,
    shares: Floats,
    cost: Floats,
    tolerance: float,
    recost: Callable[[Floats, Ints], Floats] | None,
    first: int,
) -> tuple[Floats, Floats, int]:
    """Minimise `cost @ x - shares @ log(likelihood @ x)` over x ≥ 0, where `cost @ x` ends at 1."""
    components = likelihood.shape[1]
    solved, gaps = np.empty(cost.shape), np.empty(len(cost))
    unsolved = np.arange(len(cost))
    mass, slack = 1 / (components * cost), cost.copy()
    centring = np.full((len(cost), 1), 0.2)
    most = _MOST_ITERATIONS * (1 if recost is None else 30)
    for iteration in range(most):
        if recost is not None:
            cost = recost(mass, first + unsolved)
        inverse = 1 / (mass @ likelihood.T)
        ratio = shares * inverse
        pull = ratio @ likelihood
        spent = (mass * cost).sum(axis=1)
        # Lindsay's bound: no mixture gains more than the steepest single component promises.
        gap = (pull / cost).max(axis=1) * spent - 1
        if (done := gap < tolerance).any():
            solved[unsolved[done]] = mass[done] / spent[done, None]
            gaps[unsolved[done]] = np.maximum(gap[done], 0)
            if done.all():
                return solved, gaps, iteration
            state = (unsolved, mass, slack, centring, shares, cost, inverse, ratio, pull)
            unsolved, mass, slack, centring, shares, cost, inverse, ratio, pull = (
                part[~done] for part in state
            )
        barrier = np.maximum((mass * slack).mean(axis=1, keepdims=True), 1e-30)
        target = centring * barrier / mass
        step = newton(ratio * inverse, slack / mass, pull - cost + target)
        slack_step = target - slack * (1 + step / mass)
        reach = np.minimum(_reach(mass, step), _reach(slack, slack_step))
        mass, slack = mass + reach * step, slack + reach * slack_step
        centring = np.clip(np.square(1 - reach), 0.02, 0.5)
    raise ConvergenceError(f"The mixture weights did not settle in {most} iterations.")


def _reach(point: Floats, step: Floats) -> Floats:
    """How much of a step keeps every coordinate positive."""
    fall = (-step / point).max(axis=1, keepdims=True)
    reach: Floats = _TO_BOUNDARY / np.maximum(fall, _TO_BOUNDARY)
    return reach
