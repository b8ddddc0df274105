"""A fitted z-curve, and all that follows from its weights."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate, Estimates
from replicast.core.findings import Findings
from replicast.errors import InputError
from replicast.literature.models.papers import Papers
from replicast.literature.models.zcurve.bounds import RUNGS, SAME_RUNG
from replicast.literature.models.zcurve.cells import degrees_of_freedom
from replicast.literature.models.zcurve.components import Components, certain_from, folded_tail
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Floats
from replicast.numerics.simplex import fit_weights

_HEAP_WIDTH = 0.28
"""In z: from p = .05 to .025."""


class Excess(NamedTuple):
    share: float
    """Of the fitted results, those that a heap just above the threshold accounts for."""
    p_value: float


def excess_near_threshold(
    components: Components,
    likelihood: Floats,
    counts: Floats,
    ranges: tuple[Floats, Floats],
    variance_ratio: float,
) -> Excess:
    """A likelihood-ratio test of one more component, spread evenly over the heap.

    The rows of `likelihood` are the chances of the `ranges` of |z|.
    """
    low, high = ranges
    end = max(components.threshold + _HEAP_WIDTH, components.window + _HEAP_WIDTH / 2)
    heap = np.maximum(np.minimum(high, end) - low, 0) / (end - components.window)
    wider = fit_weights(np.column_stack([likelihood, heap]), counts)
    gain = float(wider.log_likelihood - fit_weights(likelihood, counts).log_likelihood)
    # Halving p, as is usual for one weight at zero, fails where others are at zero too.
    p_value = float(special.chdtrc(1, max(2 * gain, 0) / variance_ratio))
    return Excess(round(float(wider.weights[-1]), 6), p_value)


FEWEST_RESULTS = 10
NEGLIGIBLE_MEAN = 1.0
"""An effect is negligible up to one standard error, which is 17% power at α = .05."""
ROOTS = np.linspace(0, 3.8, 39)
"""Normal quantiles at which a fit gives its upper limit of EDR, for the test against ODR."""


class SafeAlpha(NamedTuple):
    """The largest α that holds the false discovery risk under `target`; NaN if none does."""

    target: float
    alpha: float
    cautious_alpha: float
    """The same for every set of weights within the intervals."""


@dataclass(frozen=True, kw_only=True, eq=False)
class ZCurve:
    """A fitted z-curve.

    Attributes
    ----------
    err, edr, odr
        The expected replication rate, and the expected and observed discovery rates.
    false_discovery_risk, negligible_effect_risk
        The largest share of significant results that can have no effect, or a negligible one.
    file_drawer_ratio
        Non-significant tests for each significant one.
    safe_alpha
        The `alpha` that holds the risk under `target`, and a `cautious_alpha` that is sure to.
    """

    method: str
    components: Components
    weights: Floats
    plausible: Floats
    """(sets, components): weights that span the intervals."""
    err: Estimate
    edr: Estimate
    odr: Estimate
    edr_ceilings: Floats
    """The upper limit of EDR at each of `ROOTS`."""
    odr_floors: Floats
    check_excess: Callable[[], Excess]
    """Run on demand, since simulations do not need it."""
    significant: int
    fitted: int
    """The significant results that shape the curve. Others are too close to α, or too vague."""
    papers: int | None
    shortfall: float
    """A proven bound on the log-likelihood that other weights could add."""
    risk_target: float = 0.05
    ladder_shares: tuple[float, ...] = (0.0, 0.0)
    """Of `p < .05` and of `p < .01`, the share that is read as the nearest ceiling."""
    bounds: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """ERR and EDR under each treatment of bounds that the reports leave open."""

    @property
    def alpha(self) -> float:
        return self.components.alpha

    @cached_property
    def excess(self) -> Excess:
        return self.check_excess()

    @property
    def false_discovery_risk(self) -> Estimate:
        return self._risk(self.alpha)

    @property
    def negligible_effect_risk(self) -> Estimate:
        return self._risk(float(folded_tail(self.components.threshold, NEGLIGIBLE_MEAN)[0]))

    @property
    def file_drawer_ratio(self) -> Estimate:
        return Estimate(1 / self.edr.value - 1, 1 / self.edr.high - 1, 1 / self.edr.low - 1)

    def _risk(self, null_power: float) -> Estimate:
        value, high, low = soric_bound(np.array(self.edr), null_power).tolist()
        return Estimate(value, low, high)

    @property
    def estimates(self) -> dict[str, Estimate]:
        risks = ("false_discovery_risk", "negligible_effect_risk", "file_drawer_ratio")
        return {name: getattr(self, name) for name in ("err", "edr", "odr", *risks)}

    @property
    def selection_p_value(self) -> float:
        """One-sided, against ODR being no higher than EDR. It stops at 0.0001 and at 0.5."""
        room = np.hypot(self.edr_ceilings - self.edr.value, self.odr.value - self.odr_floors)
        root = np.interp(self.odr.value - self.edr.value, np.maximum.accumulate(room), ROOTS)
        return max(float(special.ndtr(-root)), 1e-4)

    def risk_at(self, alphas: Floats) -> Estimates:
        """The false discovery risk if only results below each stricter α counted."""
        results = self.components.results_beyond(np.append(0, tails.z_from_p(alphas)))
        counts = np.vstack([self.weights, self.plausible]) @ results.T
        risk = soric_bound(counts[:, 1:] / counts[:, :1], alphas)
        return Estimates(risk[0], risk.min(axis=0), risk.max(axis=0))

    @cached_property
    def safe_alpha(self) -> SafeAlpha:
        alphas = self.alpha * np.geomspace(1, 1e-5, 241)
        risk = self.risk_at(alphas)
        value, cautious = (
            float(next(iter(alphas[curve <= self.risk_target]), np.nan))
            for curve in (risk.value, risk.high)
        )
        return SafeAlpha(self.risk_target, value, cautious)

    def density(self, edges: Floats) -> Estimates:
        """The curve between `edges` of |z|, in significant results per unit of z, with its band.

        Below the threshold it stands for the tests that were run, whether published or not.
        """
        results = self.components.results_beyond(np.append(self.components.threshold, edges))
        counts = np.vstack([self.weights, self.plausible]) @ results.T
        heights = -np.diff(counts[:, 1:]) / counts[:, :1] / np.diff(edges)
        return Estimates(heights[0], heights.min(axis=0), heights.max(axis=0))

    def chance_of_repeat(self, findings: Findings) -> Estimates:
        """For each significant finding, the chance that an exact repeat is significant too."""
        sets = np.vstack([self.weights, self.plausible]).T
        chances = np.empty((3, len(findings)))
        dfs = degrees_of_freedom(findings)
        if self.components.dfs == (np.inf,):
            dfs = np.broadcast_to(np.inf, len(findings))

        def summary(low: Floats, high: Floats, df: float) -> Floats:
            likelihood = self.components.likelihood(low, high, df) + 1e-300
            chance = (likelihood * self.components.repeats) @ sets / (likelihood @ sets)
            return np.array([chance[:, 0], chance.min(axis=1), chance.max(axis=1)])

        for df in np.unique(dfs):
            edges = np.linspace(self.components.threshold, certain_from(self.alpha, df), 100)
            curves = summary(edges, np.append(edges[1:], np.inf), df)
            middles, rows = edges + (edges[1] - edges[0]) / 2, dfs == df
            chances[:, rows] = [np.interp(findings.z[rows], middles, curve) for curve in curves]
        bound = findings.is_bound
        low, which = np.unique(findings.z_low[bound], return_inverse=True)
        low = np.minimum(low, certain_from(self.alpha, np.inf))
        of_bounds = summary(low, np.full(len(low), np.inf), np.inf)
        for (rung, above), share in zip(pairwise(RUNGS[:, None]), self.ladder_shares, strict=True):
            at_rung = np.abs(low - rung) < SAME_RUNG
            of_bounds[:, at_rung] += share * (summary(rung, above, np.inf) - of_bounds[:, at_rung])
        chances[:, bound] = of_bounds[:, which]
        return Estimates(*chances)

    def answer(self) -> dict[str, Any]:
        return {
            **self.estimates,
            "selection_p_value": self.selection_p_value,
            "just_significant_excess": self.excess,
            "safe_alpha": self.safe_alpha,
            "bounds": self.bounds,
            "counts": {
                "significant": self.significant,
                "fitted": self.fitted,
                "papers": self.papers,
            },
            "components": {"means": self.components.means, "weights": self.weights},
            "diagnostics": {"window": self.components.window, "shortfall": self.shortfall},
        }


def soric_bound(discovery_rate: Floats, null_power: Floats | float) -> Floats:
    """The most that can be false among discoveries: it assumes perfect power for all else."""
    return np.clip((1 / discovery_rate - 1) * null_power / (1 - null_power), 0, 1)


def check_enough(fitted: int, significant: Bools, alpha: float) -> None:
    if fitted < FEWEST_RESULTS:
        count = int(significant.sum())
        vague = f", and {fitted} of those precise enough to fit" if fitted < count else ""
        raise InputError(
            f"Too few significant results: of {len(significant):,}, {count:,} are significant at "
            f"α = {alpha:g}{vague}. A z-curve needs at least {FEWEST_RESULTS}. "
            "Add more results, with their p-values."
        )


def observed_rate(significant: Bools, papers: Papers, level: float) -> tuple[Estimate, Floats]:
    """ODR with Wilson's continuity-corrected interval, and its lower limit at each of `ROOTS`."""
    total = papers.weights.sum()
    share = min(float(papers.weights[significant].sum() / total), 1.0)
    size = total / papers.variance_ratio(significant.astype(np.float64))

    def floor(rate: float, root: Floats) -> Floats:
        rate = max(rate - 0.5 / size, 0)
        reach = root * np.sqrt(rate * (1 - rate) / size + np.square(root / size) / 4)
        limit: Floats = (rate + root**2 / (2 * size) - reach) / (1 + root**2 / size)
        return np.maximum(limit, 0)

    root = np.array(tails.critical_z(1 - level))
    interval = float(floor(share, root)), 1 - float(floor(1 - share, root))
    return Estimate(share, *interval), floor(share, ROOTS)
