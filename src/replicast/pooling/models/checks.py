"""What a reviewer asks of a pool: do small studies differ, and does one row drive the result?"""

from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate, Estimates
from replicast.numerics.arrays import Bools, Floats, Labels
from replicast.numerics.roots import find_root
from replicast.pooling.models.regression import NO_MISFIT, fit_regression
from replicast.pooling.models.reml import Reml, fit_reml, scan_of_taus
from replicast.pooling.models.sites import Sites, se_nodes

_SUSPECT_Z = 3
_OUTLIER_P = 0.01
_AROUND = np.array([[-1], [0], [1]])
_DRIVING_Z = 2
_FEWEST_FOR_OUTLIERS = 4


class SmallStudy(NamedTuple):
    """Weighted regressions on the se (PET) and its square (PEESE). NaN where se's are all alike."""

    egger_p: float
    """Two-sided, of the slope on the se."""
    pet: float
    """The effect at an se of zero, as is `peese`."""
    pet_se: float
    peese: float
    peese_se: float
    df: int


class LeaveOneOut(NamedTuple):
    """The REML mean without each site, or each cluster."""

    site: Labels
    mean: Estimates
    shift: Floats
    """How far the whole pool's mean is from it, in halves of its 95% interval."""


class Suspects(NamedTuple):
    """Rows that are far from the others, or that the result hangs on."""

    sites: list[str]
    rows: list[int]
    """Of the table. Empty where a site is a cluster, or a set of trials."""
    outlying: bool
    drive_result: bool
    """Whether the pool's mean is outside the interval that the others give."""
    mean_without: Estimate

    @property
    def names(self) -> list[str]:
        """With their rows, since names repeat."""
        places = zip_longest(self.sites, (f"row {row}" for row in self.rows))
        return [name if row in (None, name) else f"{name} ({row})" for name, row in places]


def small_study(sites: Sites) -> SmallStudy:
    """A cluster counts once, with the mean of its effects and the precision of one of them."""
    units = sites.by_cluster(0)
    se = units.se * np.sqrt(np.bincount(sites.codes)) if sites.is_clustered else units.se
    df, weights = len(se) - 2, np.square(se.min() / se)
    if df < 1 or np.ptp(se) < 1e-9 * se.max():
        return SmallStudy(np.nan, np.nan, np.nan, np.nan, np.nan, df)
    weights /= weights.sum()
    x = (se / se.max()) ** np.array([[1], [2]])
    centre, mean = x @ weights, weights @ units.estimate
    x, y = x - centre[:, None], units.estimate - mean
    spread = np.square(x) @ weights
    slope = x * y @ weights / spread
    noise = np.square(y - slope[:, None] * x) @ weights / df
    pet, peese = (mean - slope * centre).tolist()
    pet_se, peese_se = np.sqrt(noise * (1 + centre**2 / spread)).tolist()
    has_noise = noise[0] > NO_MISFIT * se.min() ** 2 / len(se)
    t = abs(slope[0]) * np.sqrt(spread[0] / noise[0]) if has_noise else np.nan
    return SmallStudy(2 * float(special.stdtr(df, -t)), pet, pet_se, peese, peese_se, df)


def leave_one_out(sites: Sites, whole: float, level: float) -> LeaveOneOut | None:
    """Every fit at once, each from the other sites' sums at a few standard errors."""
    if (df := len(sites) - 2) < 1:
        return None
    unit, centre = sites.typical_se, np.median(sites.estimate)
    y, (nodes, to_nodes) = (sites.estimate - centre) / unit, se_nodes(sites.se / unit, per_unit=9)
    own = (y ** np.arange(3)[:, None])[:, :, None] * to_nodes
    # From both ends, since subtracting a wild row from the total would lose the others.
    sums, v = np.zeros_like(own), np.square(nodes)
    sums[:, 1:] += own[:, :-1].cumsum(axis=1)
    sums[:, :-1] += own[:, :0:-1].cumsum(axis=1)[:, ::-1]
    scan = np.square(scan_of_taus(y, v))
    precision, first, second = sums @ (1 / (v[:, None] + scan))
    deviance = (
        second - first**2 / precision + np.log(precision) + sums[0] @ np.log(v[:, None] + scan)
    )
    low, start, high = scan[np.clip(deviance.argmin(axis=1) + _AROUND, 0, len(scan) - 1)]

    def falling(tau2: Floats) -> tuple[Floats, float]:
        weights = 1 / (v + tau2[:, None])
        (precision, first), squares = np.vecdot(sums[:2], weights), np.vecdot(sums, weights**2)
        mean = first / precision
        pulls = squares[2] - mean * (2 * squares[1] - mean * squares[0])
        return precision - squares[0] / precision - pulls, np.nan

    tau2 = find_root(falling, low, high, start, 1e-6 * high)
    precision, first, second = np.vecdot(sums, 1 / (v + tau2[:, None]))
    mean, misfit, se = (
        centre + unit * first / precision,
        second - first**2 / precision,
        unit / precision**0.5,
    )
    adjusted = se * np.sqrt(np.where(misfit > NO_MISFIT, misfit / df, 1))
    reach = special.stdtrit(df, (1 + level) / 2) * adjusted
    shift = abs(mean - whole) / (special.stdtrit(df, 0.975) * np.maximum(se, adjusted))
    return LeaveOneOut(sites.name, Estimates(mean, mean - reach, mean + reach), shift)


def find_suspects(
    sites: Sites, reml: Reml, each: LeaveOneOut | None, level: float
) -> Suspects | None:
    if (outlying := _outliers(sites)).any():
        rest = sites[~outlying]
        nested = fit_regression(rest, np.ones((len(rest), 1))) if rest.is_clustered else None
        without = fit_reml(rest, level, nested)
        shift = abs(without.mean.value - reml.mean.value) / max(
            without.se, without.se_knapp_hartung
        )
        return Suspects(*_places(sites[outlying]), True, shift > _DRIVING_Z, without.mean)
    if each and each.shift.max() > 1:
        worst = int(each.shift.argmax())
        rows = [] if sites.is_clustered else _places(sites[np.array([worst])])[1]
        return Suspects([each.site[worst]], rows, False, True, each.mean[worst])
    return None


def _places(sites: Sites) -> tuple[list[str], list[int]]:
    return sites.name.tolist(), [] if sites.rows.dtype == object else sites.rows.tolist()


def _outliers(sites: Sites) -> Bools:
    """Suspects are set aside together and judged by the rest, so that none hides another."""
    gaps = np.abs(sites.estimate - np.median(sites.estimate))
    suspect: Bools = gaps > _SUSPECT_Z * np.hypot(sites.se, 1.48 * np.median(gaps))
    others = sites[~suspect].independent
    if not suspect.any() or others < _FEWEST_FOR_OUTLIERS or suspect.mean() > 0.3:
        return np.zeros_like(suspect)
    rest = fit_reml(sites[~suspect], 0.95)
    t = abs(sites.estimate - rest.mean.value) / np.sqrt(sites.se**2 + rest.tau2 + rest.se**2)
    return suspect & (2 * special.stdtr(others - 1, -t) < _OUTLIER_P / len(sites))
