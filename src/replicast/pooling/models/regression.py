"""Meta-regression by REML: with Knapp-Hartung errors, or for clusters three levels and CR2."""

from typing import NamedTuple

import numpy as np
from scipy import special

from replicast.core.estimates import Estimates
from replicast.errors import ConvergenceError
from replicast.numerics.arrays import Floats, Ints, blocks
from replicast.numerics.proposal import climb
from replicast.pooling.models.sites import Sites

NO_MISFIT = 1e-12
_MOST_CLIMBS = 60
# The climb expects a prior's curvature, and would crawl over a likelihood as flat as this can be.
_SHARPENING = 1000
_NO_VARIANCE = 1e-5


class Regression(NamedTuple):
    """The first four have a value for each column."""

    coefficients: Floats
    model_se: Floats
    se: Floats
    """Knapp-Hartung or CR2."""
    df: Floats
    between: float
    """The variance of true effects between clusters; 0 without clusters."""
    within: float
    p: float
    """That the columns after the first explain nothing. NaN for several of them with clusters."""

    def estimates(self, level: float) -> Estimates:
        reach = special.stdtrit(self.df, (1 + level) / 2) * self.se
        return Estimates(self.coefficients, self.coefficients - reach, self.coefficients + reach)


def fit_regression(sites: Sites, columns: Floats) -> Regression:
    """`columns` is (sites, columns) of full rank, and starts with the intercept."""
    order, unit, centre = np.argsort(sites.codes), sites.robust_spread, np.median(sites.estimate)
    firsts = np.flatnonzero(np.diff(sites.codes[order], prepend=-1))
    x, triangle = np.linalg.qr(columns[order])
    back, df = unit * np.linalg.inv(triangle), len(x) - x.shape[1]
    y, v = (sites.estimate[order] - centre) / unit, np.square(sites.se[order] / unit)
    data = np.column_stack([x, y])
    within, between = _best_variances(data, v, firsts, sites.is_clustered)
    (products,), _ = _products(data, v, firsts, np.array([[within], [between]]))
    covariance = np.linalg.inv(products[:-1, :-1]).astype(np.float64)
    fitted = covariance @ products[:-1, -1]
    coefficients, residuals = back @ fitted, y - x @ fitted
    coefficients[0] += centre
    model = back @ covariance @ back.T
    model_se, slopes = np.sqrt(model.diagonal()), coefficients[1:]
    if sites.is_clustered:
        se, dfs = _cr2(x, residuals, v + within, between, firsts, covariance, back)
        # Identical estimates would give the interval no width.
        se = np.where(se > NO_MISFIT**0.5 * model_se, se, model_se)
        p = 2 * special.stdtr(dfs[1], -abs(slopes[0]) / se[1]) if len(slopes) == 1 else np.nan
    else:
        misfit = float(np.square(residuals) @ (1 / (v + within)))
        factor = misfit / df if misfit > NO_MISFIT else 1.0
        se, dfs = model_se * factor**0.5, np.full(len(model), float(df))
        wald = slopes @ np.linalg.solve(factor * model[1:, 1:], slopes)
        p = special.fdtrc(len(slopes), df, wald / len(slopes))
    return Regression(
        coefficients, model_se, se, dfs, between * unit**2, within * unit**2, float(p)
    )


def _products(data: Floats, v: Floats, firsts: Ints, variances: Floats) -> tuple[Floats, Floats]:
    """data' V⁻¹ data and log |V|, for each column (within, between) of `variances`."""
    weights = 1 / (v + variances[0, :, None])
    weighted = weights[:, :, None] * data
    sums = np.add.reduceat(weighted, firsts, axis=1)
    growth = 1 + variances[1, :, None] * np.add.reduceat(weights, firsts, axis=1)
    shared = (sums * (variances[1, :, None] / growth)[:, :, None]).mT @ sums
    return weighted.mT @ data - shared, np.log(growth).sum(axis=1) - np.log(weights).sum(axis=1)


def _best_variances(data: Floats, v: Floats, firsts: Ints, nested: bool) -> tuple[float, float]:
    """The search is over signed standard deviations, in which zero is no boundary."""
    least = np.sqrt(np.quantile(v, 0.1))

    def variances(points: Floats) -> Floats:
        sds = least * np.sinh(np.clip(points, -40, 40))
        squares: Floats = np.square(sds if nested else np.vstack([sds, 0 * sds]))
        return squares

    def restricted(points: Floats) -> Floats:
        found = np.empty(points.shape[1])
        for part in blocks(len(found), data.size, 100_000):
            products, spread = _products(data, v, firsts, variances(points[:, part]))
            signs, fixed = np.linalg.slogdet(products[:, :-1, :-1])
            whole = np.linalg.slogdet(products)[1]
            with np.errstate(all="ignore"):
                height = -0.5 * _SHARPENING * (spread + fixed + np.exp(whole - fixed))
            found[part] = np.where((signs > 0) & np.isfinite(height), height, -np.inf)
        return found

    # The likelihood can have several peaks, so a scan chooses the hill.
    axis = np.linspace(0.05, np.arcsinh(np.ptp(data[:, -1]) / least) + 0.1, 9 if nested else 48)
    grid = np.reshape(np.meshgrid(*[axis] * (1 + nested)), (1 + nested, -1))
    point, height = grid[:, restricted(grid).argmax()][None], -np.inf
    for _ in range(_MOST_CLIMBS):
        point, (reached,), _ = climb(restricted, point)
        if reached - height < 1e-8 * _SHARPENING:
            within, between = variances(np.where(abs(point) < _NO_VARIANCE, 0, point).T)[:, 0]
            return float(within), float(between)
        height = reached
    raise ConvergenceError("The variances of the model could not be found. Check for wild values.")


def _cr2(
    x: Floats,
    residuals: Floats,
    own: Floats,
    between: float,
    firsts: Ints,
    covariance: Floats,
    contrasts: Floats,
) -> tuple[Floats, Floats]:
    """Errors and Satterthwaite df of each row of `contrasts` (Pustejovsky and Tipton 2018)."""
    sizes = np.diff(firsts, append=len(x))
    scores, spreads, leverages = [], [], []
    alike = (firsts[sizes == size, None] + np.arange(size) for size in np.unique(sizes))
    for rows in (same[at] for same in alike for at in blocks(len(same), same.shape[1] ** 2)):
        part, model = x[rows], own[rows][:, :, None] * np.eye(rows.shape[1]) + between
        root = np.linalg.cholesky(model)
        values, axes = np.linalg.eigh(root.mT @ (model - part @ covariance @ part.mT) @ root)
        # A cluster that alone determines a coefficient leaves no residual in that direction.
        is_there = values > 1e-10 * own[rows].min(axis=1, keepdims=True) ** 2
        scales = is_there / np.sqrt(np.where(is_there, values, 1))
        axes = root @ axes
        influence = np.linalg.solve(model, part @ covariance @ contrasts.T)
        corrected = (axes * scales[:, None]) @ (axes.mT @ influence)
        scores.append((corrected * residuals[rows][:, :, None]).sum(axis=1))
        spreads.append((corrected * (model @ corrected)).sum(axis=1))
        leverages.append(corrected.mT @ part @ np.linalg.cholesky(covariance))
    spread, leverage = np.vstack(spreads), np.vstack(leverages).swapaxes(0, 1)
    lost = np.square(leverage).sum(axis=2).T
    across = np.square(leverage.mT @ leverage).sum(axis=(1, 2))
    squares = (spread * (spread - 2 * lost)).sum(axis=0) + across
    with np.errstate(all="ignore"):
        df = np.fmax(np.square((spread - lost).sum(axis=0)) / squares, 1)
    return np.sqrt(np.square(np.vstack(scores)).sum(axis=0)), df
