"""A fitted z-curve, and all that follows from its weights."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate, Estimates
from replicast.core.findings import Findings
from replicast.core.rounding import as_reported
from replicast.errors import InputError
from replicast.literature.models.papers import Papers
from replicast.literature.models.zcurve.bounds import RUNGS, SAME_RUNG
from replicast.literature.models.zcurve.cells import kinds_of_test
from replicast.literature.models.zcurve.components import Components, certain_from, folded_tail
from replicast.literature.models.zcurve.filters import NO_FILTERS, Excess, Filters
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Floats

FEWEST_RESULTS = 10
NEGLIGIBLE_MEAN = 1.0
"""An effect is negligible up to one standard error, which is 17% power at α = .05."""
ROOTS = np.linspace(0, 3.8, 39)
"""Normal quantiles at which a fit gives its upper limit of EDR, for the test against ODR."""


class TooFewError(InputError):
    """There are too few significant results for a curve."""


class SetAside(NamedTuple):
    """The rates that follow from the results below `p_below` alone."""

    p_below: float
    err: float
    edr: float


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
    without_just_significant
        `err` and `edr` from the results below `p_below` alone. None if those are too few.
    edr_from_significant
        Where the non-significant results are all there and were used: EDR without them.
    """

    method: str
    components: Components
    weights: Floats
    plausible: Floats
    """(sets, components): weights that span the intervals."""
    at_risk_limits: Floats
    """Those of them that span the risk's."""
    err: Estimate
    edr: Estimate
    odr: Estimate
    edr_ceilings: Floats
    """The upper limit of EDR at each of `ROOTS`."""
    odr_floors: Floats
    excess: Excess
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
    filters: Filters = NO_FILTERS
    without_just_significant: SetAside | None = None
    is_complete: bool = False
    """Whether the user says that every test is here, and the results bear that out."""
    edr_from_significant: Estimate | None = None

    @property
    def alpha(self) -> float:
        return self.components.alpha

    @property
    def false_discovery_risk(self) -> Estimate:
        return self._risk(0.0)

    @property
    def negligible_effect_risk(self) -> Estimate:
        return self._risk(NEGLIGIBLE_MEAN)

    @property
    def file_drawer_ratio(self) -> Estimate:
        return Estimate(1 / self.edr.value - 1, 1 / self.edr.high - 1, 1 / self.edr.low - 1)

    def _risk(self, mean: float) -> Estimate:
        if self.components.is_strict:
            return self._risks(np.array([self.components.threshold]), mean)[0]
        power = float(folded_tail(self.components.threshold, mean)[0])
        value, high, low = soric_bound(np.array(self.edr), power).tolist()
        return Estimate(value, low, high)

    def _risks(self, z: Floats, mean: float = 0.0) -> Estimates:
        nulls, results = self.components.null_results(z, mean), self.components.results_beyond(z)
        sets = np.vstack([self.weights, self.at_risk_limits])
        return _spanned(np.clip((sets @ nulls.T) / (sets @ results.T), 0, 1))

    @cached_property
    def _sets(self) -> Floats:
        return np.vstack([self.weights, self.plausible])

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
        return self._risks(tails.z_from_p(alphas))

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

        It stands for the tests that were run, whether they passed their filter or not.
        """
        curve = self.components.results_beyond(edges, reported=False)
        significant = self.components.results_beyond(self.components.threshold)
        heights = -np.diff(self._sets @ curve.T) / (self._sets @ significant.T) / np.diff(edges)
        return _spanned(heights)

    def chance_of_repeat(self, findings: Findings) -> Estimates:
        """For each significant finding, the chance that an exact repeat is significant too."""
        findings, sets = as_reported(findings), self._sets.T
        chances = np.empty((3, len(findings)))
        dfs = kinds_of_test(findings)
        if self.components.dfs == (np.inf,):
            dfs = np.broadcast_to(np.inf, len(findings))

        start = max(self.components.threshold, self.components.filters[0])
        strictest = float(tails.p_from_z(max(start, *self.components.filters)))

        def summary(low: Floats, high: Floats, df: float) -> Floats:
            likelihood = self.components.likelihood(low, high, df) + 1e-300
            chance = (likelihood * self.components.repeats) @ sets / (likelihood @ sets)
            return np.array([chance[:, 0], chance.min(axis=1), chance.max(axis=1)])

        for df in np.unique(dfs):
            edges = np.linspace(start, certain_from(strictest, df), 100)
            curves = summary(edges, np.append(edges[1:], np.inf), df)
            middles, rows = edges + (edges[1] - edges[0]) / 2, dfs == df
            chances[:, rows] = [np.interp(findings.z[rows], middles, curve) for curve in curves]
        bound = findings.is_bound
        low, which = np.unique(findings.z_low[bound], return_inverse=True)
        low = np.minimum(low, certain_from(strictest, np.inf))
        of_bounds = summary(low, np.full(len(low), np.inf), np.inf)
        for (rung, above), share in zip(pairwise(RUNGS[:, None]), self.ladder_shares, strict=True):
            at_rung = np.abs(low - rung) < SAME_RUNG
            of_bounds[:, at_rung] += share * (summary(rung, above, np.inf) - of_bounds[:, at_rung])
        chances[:, bound] = of_bounds[:, which]
        return Estimates(*chances)

    def answer(self) -> dict[str, Any]:
        by_power = self.weights.reshape(len(self.components.filters), -1).sum(axis=0)
        return {
            **self.estimates,
            "selection_p_value": self.selection_p_value,
            "just_significant_excess": self.excess,
            "without_just_significant": self.without_just_significant,
            "edr_from_significant": self.edr_from_significant,
            "safe_alpha": self.safe_alpha,
            "bounds": self.bounds,
            "counts": {
                "significant": self.significant,
                "fitted": self.fitted,
                "papers": self.papers,
            },
            "components": {"means": self.components.means, "weights": by_power},
            "diagnostics": {"window": self.components.window, "shortfall": self.shortfall},
        }


def _spanned(values: Floats) -> Estimates:
    """From the values under the estimated weights, and then under all plausible ones."""
    return Estimates(values[0], values.min(axis=0), values.max(axis=0))


def soric_bound(discovery_rate: Floats, null_power: Floats | float) -> Floats:
    """The most that can be false among discoveries: it assumes perfect power for all else."""
    return np.clip((1 / discovery_rate - 1) * null_power / (1 - null_power), 0, 1)


def check_enough(fitted: int, significant: Bools, alpha: float) -> None:
    if fitted < FEWEST_RESULTS:
        count = int(significant.sum())
        vague = f", but only {fitted} of those say enough to be fitted" if fitted < count else ""
        raise TooFewError(
            f"A z-curve needs {FEWEST_RESULTS} significant results. Of these {len(significant):,}, "
            f"{count:,} {'is' if count == 1 else 'are'} significant at α = {alpha:g}{vague}."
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
