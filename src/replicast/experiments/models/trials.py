"""What each test says about its true lift: counts by their own likelihood, or normal estimates."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy import special

from replicast.numerics.arrays import Bools, Floats, Ints

_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(5)
_NEWTON_STEPS = 3
_BISECTIONS = 24
_TINY = 1e-300
LARGEST_LIFT = 20

Sizes = tuple[Floats, Floats]
"""A repeat's control and treatment arms, as multiples of each test's."""
Chance = Callable[[Floats, Floats], Floats]
"""From the components' means and sds to a probability, as (tests, components)."""


class Update(NamedTuple):
    """Each test under each normal component of a prior, as (tests, components)."""

    log_evidence: Floats
    """Up to a constant for each test."""
    mean: Floats
    variance: Floats


@dataclass(frozen=True, eq=False)
class Trials(ABC):
    """Arrays of one length, an entry for each test."""

    sign: ClassVar[int] = 1
    """What turns these lifts into changes in the number of successes."""

    @property
    @abstractmethod
    def observed(self) -> tuple[Floats, Floats]:
        """The lift that each test claims, and its standard error."""

    @property
    @abstractmethod
    def normal(self) -> "NormalTrials":
        """The nearest normal estimates whose se does not depend on which arm did better."""

    @property
    @abstractmethod
    def mirrored(self) -> "Trials":
        """With gains and losses exchanged."""

    @abstractmethod
    def update(self, means: Floats, sds: Floats) -> Update:
        """The components are (components,) or (tests, components)."""

    def update_narrow(self, means: Floats, sds: Floats) -> Update:
        """The same, and perhaps quicker, for components that each span few lifts."""
        return self.update(means, sds)

    @abstractmethod
    def chance_above(self, threshold: float) -> Chance:
        """Of a z above `threshold`, which is 0 or more."""

    @abstractmethod
    def repeat_bar(self, lift: Floats, sizes: Sizes, critical: float) -> tuple[Floats, Floats]:
        """The lift that a repeat must show to win, and its standard error near `lift`."""

    @property
    def z(self) -> Floats:
        lift, se = self.observed
        return lift / se

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def take(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True, eq=False)
class NormalTrials(Trials):
    lift: Floats
    se: Floats
    control_share: Floats
    """The control arm's part of the variance."""

    @classmethod
    def from_estimates(cls, estimate: Floats, se: Floats) -> Self:
        return cls(estimate, se, np.full(len(se), 0.5))

    @classmethod
    def from_means(cls, means: Floats, sds: Floats, sizes: Floats, *, relative: bool) -> Self:
        """Each is (2, tests), the control first. A relative lift is the log ratio of the means."""
        variances = np.square(sds / means if relative else sds) / sizes
        control, treatment = np.log(means) if relative else means
        total = variances.sum(axis=0)
        return cls(treatment - control, np.sqrt(total), variances[0] / total)

    @property
    def observed(self) -> tuple[Floats, Floats]:
        return self.lift, self.se

    @property
    def normal(self) -> Self:
        return self

    @property
    def mirrored(self) -> Self:
        return type(self)(-self.lift, self.se, self.control_share)

    def update(self, means: Floats, sds: Floats) -> Update:
        noise, gap = np.square(self.se[:, None]), self.lift[:, None] - means
        total = noise + np.square(sds)
        kept = np.square(sds) / total
        return Update(-(np.log(total) + gap * gap / total) / 2, means + kept * gap, kept * noise)

    def chance_above(self, threshold: float) -> Chance:
        se = self.se[:, None]
        return lambda means, sds: special.ndtr((means - threshold * se) / np.hypot(se, sds))

    def repeat_bar(self, lift: Floats, sizes: Sizes, critical: float) -> tuple[Floats, Floats]:
        se = self.se * np.sqrt(self.control_share / sizes[0] + (1 - self.control_share) / sizes[1])
        return critical * se, se


@dataclass(frozen=True, eq=False)
class CountTrials(Trials):
    """The lift is the log risk ratio, and its likelihood that of two binomials.

    The control's rate is profiled out. For rare successes that gives the binomial likelihood of
    the treatment's share of all successes; unlike that one, it also holds at high rates.
    """

    control_n: Floats
    control_successes: Floats
    treatment_n: Floats
    treatment_successes: Floats

    @cached_property
    def observed(self) -> tuple[Floats, Floats]:
        """With half a success and half a failure added to each arm."""
        a, b = self.treatment_successes + 0.5, self.control_successes + 0.5
        treated, controls = self.treatment_n + 1, self.control_n + 1
        variance = (treated - a) / (treated * a) + (controls - b) / (controls * b)
        return np.log(a / treated * controls / b), np.sqrt(variance)

    @cached_property
    def normal(self) -> NormalTrials:
        """On the arcsine scale an arm's noise is the same whatever its rate (Anscombe 1948)."""
        n = self.control_n + self.treatment_n
        rate = (self.control_successes + self.treatment_successes + 0.5) / (n + 1)
        control, treatment = (
            2 * np.arcsin(np.sqrt((successes + 3 / 8) / (size + 3 / 4)))
            for successes, size in (
                (self.control_successes, self.control_n),
                (self.treatment_successes, self.treatment_n),
            )
        )
        slope = np.sqrt((1 - rate) / rate)
        se = slope * np.sqrt(1 / self.control_n + 1 / self.treatment_n)
        share = (self.treatment_n if self.sign > 0 else self.control_n) / n
        return NormalTrials(slope * (treatment - control), se, share)

    @property
    def mirrored(self) -> "CountTrials":
        arms = self.treatment_n, self.treatment_successes, self.control_n, self.control_successes
        return (_SwappedCounts if self.sign > 0 else CountTrials)(*arms)

    def update_narrow(self, means: Floats, sds: Floats) -> Update:
        """Across a narrow component, the log-likelihood is a parabola."""
        curve, precision = _Likelihood(self), 1 / np.square(sds)
        lift, se = (part[:, None] for part in self.observed)
        offset = (lift - means) / (1 + se * se * precision)
        centre = np.clip(means + offset, -LARGEST_LIFT, LARGEST_LIFT)
        rates = curve.rates(centre)
        score, information = curve.slope(centre, rates)
        pull, variance = score - offset * precision, 1 / (information + precision)
        rise = pull * pull * variance - offset * offset * precision + np.log(variance * precision)
        return Update(curve.height(centre, rates) + rise / 2, centre + pull * variance, variance)

    def update(self, means: Floats, sds: Floats) -> Update:
        """Find each posterior's mode by Newton's method, and integrate around it."""
        curve, precision = _Likelihood(self), 1 / np.square(sds)
        centre = NormalTrials.from_estimates(*self.observed).update(means, sds).mean
        for _ in range(_NEWTON_STEPS):
            score, information = curve.slope(centre)
            step = (score - (centre - means) * precision) / (information + precision)
            centre = centre + np.clip(step, -1, 1)
        width = 1 / np.sqrt(information + precision)
        lifts = centre + width * _NODES[:, None, None]
        heights = curve.height(lifts) - np.square(lifts - means) * (precision / 2)
        heights += (np.log(_NODE_WEIGHTS) + np.square(_NODES) / 2)[:, None, None]
        top = heights.max(axis=0)
        total, first, second = np.tensordot(
            _NODES ** np.arange(3)[:, None], np.exp(heights - top), 1
        )
        shift = first / total
        variance = np.maximum(second / total - shift * shift, 0.01) * np.square(width)
        return Update(top + np.log(total * width / sds), centre + width * shift, variance)

    def chance_above(self, threshold: float) -> Chance:
        """Given each test's total of successes, from the table that just fails to pass.

        A tail area is Φ of the signed root of the deviance at its edge; here the deviance
        includes the component's, so that the lift is integrated out.
        """
        n = self.treatment_n + self.control_n
        total = self.treatment_successes + self.control_successes
        least, most = np.maximum(total - self.control_n, 0), np.minimum(total, self.treatment_n)
        # An empty control has so large an se that one success in it can raise the z.
        top = np.maximum(most - 1, least)
        top = np.where(self._with_treatment_successes(top).z > threshold, top, most)
        top = np.where(self.z > threshold, self.treatment_successes, top)
        can_pass = self._with_treatment_successes(top).z > threshold
        fewest = np.floor(self._crossing(threshold, least, top)) + 1
        # Half a count for continuity, and sixths for skew and spread (Peizer and Pratt 1968).
        edge = self._with_treatment_successes(np.minimum(fewest, most) - 0.5)
        curve, best = _Likelihood(edge), edge._raw_lift[:, None]
        peak, information = curve.height(best), curve.slope(best)[1]
        rarer = np.minimum(total, n - total)[:, None]
        evening = 2 * rarer / (rarer + 1 / 6)

        def chance(means: Floats, sds: Floats) -> Floats:
            found = edge.update_narrow(means, sds)
            reached = found.log_evidence - np.log(found.variance / np.square(sds)) / 2
            root = np.sign(means - best) * np.sqrt(np.maximum(evening * (peak - reached), 0))
            root -= curve.skew(found.mean) / 6 / np.sqrt(information + np.square(information * sds))
            return np.where(can_pass[:, None], special.ndtr(root), 0)

        return chance

    def repeat_bar(self, lift: Floats, sizes: Sizes, critical: float) -> tuple[Floats, Floats]:
        control, treatment = (rate[:, 0] for rate in _Likelihood(self).rates(lift[:, None]))
        first, second = sizes[:: self.sign]
        controls, treated = self.control_n * first, self.treatment_n * second
        repeat = CountTrials(
            controls, controls * control + 1e-6, treated, treated * treatment + 1e-6
        )
        edge = repeat._with_treatment_successes(repeat._edge(critical))
        curve, bar = _Likelihood(edge), edge._raw_lift
        deviance = 2 * (curve.height(bar[:, None]) - curve.height(lift[:, None]))[:, 0]
        # The se that reproduces this deviance; at the bar itself, that of the curvature.
        local = 1 / _Likelihood(repeat).slope(lift[:, None])[1][:, 0]
        se = np.sqrt((np.square(bar - lift) + local / 100) / (np.maximum(deviance, 0) + 1 / 100))
        return np.where(edge.z > critical - 0.01, bar, np.inf), se

    @property
    def _raw_lift(self) -> Floats:
        treatment = np.log(self.treatment_successes / self.treatment_n)
        lift: Floats = treatment - np.log(self.control_successes / self.control_n)
        return lift

    def _with_treatment_successes(self, successes: Floats) -> Self:
        rest = self.control_successes + self.treatment_successes - successes
        return type(self)(self.control_n, rest, self.treatment_n, successes)

    def _edge(self, threshold: float) -> Floats:
        """How many of all the successes the treatment needs for a z of `threshold`."""
        total = self.treatment_successes + self.control_successes
        loses = total * self.treatment_n / (self.treatment_n + self.control_n)
        wins = np.where(
            self.z > threshold, self.treatment_successes, np.minimum(total, self.treatment_n)
        )
        return self._crossing(threshold, loses, wins)

    def _crossing(self, threshold: float, loses: Floats, wins: Floats) -> Floats:
        for _ in range(_BISECTIONS):
            middle = (wins + loses) / 2
            won = self._with_treatment_successes(middle).z > threshold
            wins, loses = np.where(won, middle, wins), np.where(won, loses, middle)
        return (wins + loses) / 2


class _SwappedCounts(CountTrials):
    """The real control is in the treatment's place."""

    sign = -1


class _Likelihood:
    """The profile log-likelihood of lifts given as (..., tests, components)."""

    def __init__(self, trials: CountTrials) -> None:
        self._b, self._a = trials.control_successes[:, None], trials.treatment_successes[:, None]
        # An arm without a failure would put a corner in the likelihood, where its rate reaches 1.
        self._b_failed = np.maximum(trials.control_n[:, None] - self._b, 0.5)
        self._a_failed = np.maximum(trials.treatment_n[:, None] - self._a, 0.5)

    def rates(self, lift: Floats) -> tuple[Floats, Floats]:
        """The likeliest rates of control and treatment (Miettinen and Nurminen 1985)."""
        ratio, successes = np.exp(lift), self._a + self._b
        one, other = ratio * (successes + self._a_failed), successes + self._b_failed
        root = np.sqrt(np.square(one - other) + ratio * (4 * self._a_failed * self._b_failed))
        control = 2 * successes / (one + other + root)
        return control, control * ratio

    def height(self, lift: Floats, rates: tuple[Floats, Floats] | None = None) -> Floats:
        control, treatment = rates or self.rates(lift)
        successes = (self._a + self._b) * np.log(control + _TINY) + self._a * lift
        failures = self._b_failed * np.log1p(-control) + self._a_failed * np.log1p(-treatment)
        height: Floats = successes + failures
        return height

    def skew(self, lift: Floats) -> Floats:
        """Of the treatment's successes, given the total: the third cumulant over the second."""
        control, treatment = self.rates(np.clip(lift, -LARGEST_LIFT, LARGEST_LIFT))
        b_variance = (self._b + self._b_failed) * control * (1 - control)
        a_variance = (self._a + self._a_failed) * treatment * (1 - treatment)
        share = a_variance / (a_variance + b_variance + _TINY)
        skew: Floats = (1 - share) ** 2 * (1 - 2 * treatment) - share**2 * (1 - 2 * control)
        return skew

    def slope(
        self, lift: Floats, rates: tuple[Floats, Floats] | None = None
    ) -> tuple[Floats, Floats]:
        """The first derivative, and minus the second."""
        b_odds, a_odds = (rate / (1 - rate) for rate in rates or self.rates(lift))
        b_bend = self._b_failed * b_odds * (1 + b_odds)
        a_bend = self._a_failed * a_odds * (1 + a_odds)
        b_score, a_score = self._b - self._b_failed * b_odds, self._a - self._a_failed * a_odds
        # Either arm gives the slope. This average leans on the one with less rounding error.
        both = a_bend + b_bend + _TINY
        return (a_score * b_bend - b_score * a_bend) / both, a_bend * b_bend / both
