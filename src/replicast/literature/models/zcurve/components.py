"""The components of a z-curve: kinds of test that differ in power."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from replicast.numerics import tails
from replicast.numerics.arrays import Floats

_STEPS = {5_000: 0.2, 80_000: 0.1, np.inf: 0.05}
"""The grid's step for up to so many results. Its bias must shrink as their noise does."""
_SINGLE_POWERS = 2000
_LONGEST_SERIES = 40.0
_REACH = 4.0
"""This far above the threshold, a result is as good as certain to repeat."""


def folded_tail(z: ArrayLike, means: ArrayLike) -> Floats:
    """The chance that |N(mean, 1)| exceeds z: (z, means)."""
    edge, centre = np.asarray(z, dtype=np.float64)[..., None], np.asarray(means)
    tail: Floats = special.ndtr(centre - edge) + special.ndtr(-centre - edge)
    return tail


def folded_t_tail(t: Floats, df: float, noncentralities: Floats) -> Floats:
    """The chance that a noncentral |t| exceeds each finite `t`: (t, noncentralities).

    A Poisson mixture of beta tails. Every term is positive, so far tails keep their digits.
    """
    rate = np.square(np.minimum(noncentralities, _LONGEST_SERIES)) / 2
    terms = np.arange(int(rate.max() + 10 * np.sqrt(rate.max())) + 30)[:, None]
    poisson = np.exp(special.xlogy(terms, rate) - rate - special.gammaln(terms + 1))
    a, b, y = df / 2, terms[:-1] + 0.5, df / (df + np.square(t))
    rises = np.exp(a * np.log(y) + special.xlog1py(b, -y) - np.log(b) - special.betaln(a, b))
    beta_tails = np.cumsum(np.vstack([special.betainc(a, 0.5, y), rises]), axis=0)
    tail: Floats = beta_tails.T @ poisson
    if (far := noncentralities > _LONGEST_SERIES).any():
        # The series would be endless, and the numerator's noise no longer matters.
        ratio = np.square(noncentralities[far] / np.maximum(t, 1e-9)[:, None])
        tail[:, far] = special.chdtr(df, df * ratio)
    return tail


def t_of(z: ArrayLike, df: float | Floats) -> Floats:
    """The |t| with the same p."""
    return np.abs(special.stdtrit(df, special.ndtr(-np.asarray(z, dtype=np.float64))))


@lru_cache(maxsize=512)
def _matching_noncentralities(means: tuple[float, ...], df: float, threshold: float) -> Floats:
    """For each normal mean, the noncentrality that gives a t-test the same power."""
    critical = t_of([threshold], df)
    trials = np.linspace(0, 1, 200) ** 2 * (critical[0] * (1 + 5 / np.sqrt(df)) + 7)
    wanted = special.ndtri(folded_tail(threshold, means))
    reached = special.ndtri(np.minimum(folded_t_tail(critical, df, trials)[0], 1 - 1e-9))
    matching: Floats = np.sqrt(np.interp(wanted, reached, np.square(trials)))
    return matching


def _one_tail(z: Floats, df: float, means: Floats, threshold: float) -> Floats:
    """The chance that the |z| of a one-tailed p exceeds each `z`, at the power of each mean.

    It is exact for a normal statistic and for a null, and else the usual approximation to t.
    """
    p = tails.p_from_z(np.append(threshold, z)).clip(1e-300, 1 - 1e-16)
    edge, spread = -special.ndtri(p), np.sqrt(1 + np.square(special.stdtrit(df, p)) / (2 * df))
    shifts = (special.ndtri(folded_tail(threshold, means).clip(0, 1 - 1e-12)) + edge[0]) * spread[0]
    tail: Floats = special.ndtr(shifts / spread[1:, None] - edge[1:, None])
    return tail


@dataclass(frozen=True, eq=False)
class Components:
    """Tests whose z has the given `means`, and a last kind that is certain to be significant.

    A t-test belongs to the component with the same power. Each of `filters` has its own set of
    components, so that a mixture of filters is as linear in the weights as a mixture of powers.
    Weights are always shares of the results beyond `window`, with the components on the last axis.
    """

    means: Floats
    alpha: float
    window: float
    """The |z| at which the fitted results begin."""
    dfs: tuple[float, ...] = (np.inf,)
    df_shares: tuple[float, ...] = (1.0,)
    filters: tuple[float, ...] = (0.0,)
    """Each is the |z| that a test must exceed to be reported."""

    @classmethod
    def fine(cls, alpha: float, window: float, dfs: Floats, df_counts: Floats, top: float) -> Self:
        total = max(df_counts.sum(), 1e-300)
        step = next(step for most, step in _STEPS.items() if round(total) <= most)
        last = round(top / step) * step
        means = np.append(np.arange(0, last + step / 2, step), [last + 0.5, last + 1])
        return cls(means, alpha, window, tuple(dfs.tolist()), tuple((df_counts / total).tolist()))

    @property
    def threshold(self) -> float:
        return tails.critical_z(self.alpha)

    @property
    def is_strict(self) -> bool:
        return max(self.filters) > self.threshold

    @cached_property
    def floors(self) -> Floats:
        """Each component's filter."""
        return np.repeat(self.filters, len(self.means) + 1)

    def tail(self, z: ArrayLike, df: float = np.inf) -> Floats:
        """The chance that a test of each power has a larger |z|: (z, powers)."""
        edges = np.atleast_1d(np.asarray(z, dtype=np.float64))
        finite = np.isfinite(edges)
        tail = np.zeros((len(edges), len(self.means) + 1))
        tail[finite, -1] = 1
        if df < 0:
            tail[finite, :-1] = _one_tail(edges[finite], -df, self.means, self.threshold)
        elif np.isinf(df):
            tail[finite, :-1] = folded_tail(edges[finite], self.means)
        else:
            shifts = _matching_noncentralities(tuple(self.means), df, self.threshold)
            tail[finite, :-1] = folded_t_tail(t_of(edges[finite], df), df, shifts)
        return tail

    def beyond(self, z: ArrayLike, df: float = np.inf, *, reported: bool = True) -> Floats:
        """Results, or else tests, above each z for one result in the window: (z, components)."""
        count = len(self.filters)
        tail = self.tail(
            np.append(np.maximum(self.filters, self.window), np.append(self.filters, z)), df
        )
        inside, passed = tail[: 2 * count].reshape(2, -1)
        tests = np.tile(tail[2 * count :], count)
        relative: Floats = (np.minimum(tests, passed) if reported else tests) / inside
        return relative

    def likelihood(self, low: Floats, high: Floats, df: float = np.inf) -> Floats:
        """The chance of each range of |z|, given a result beyond the window."""
        ends = self.beyond(np.append(low, high), df)
        return np.maximum(ends[: len(low)] - ends[len(low) :], 0)

    def results_beyond(self, z: ArrayLike, *, reported: bool = True) -> Floats:
        """As `beyond`, over the degrees of freedom that occur."""
        by_df = (self.beyond(z, df, reported=reported) for df in self.dfs)
        return np.asarray(
            sum(share * part for share, part in zip(self.df_shares, by_df, strict=True))
        )

    def null_results(self, z: Floats, mean: float = 0.0) -> Floats:
        """The most results above each z that can come from tests with this mean: (z, components).

        It is Sorić's bound at each component's own filter: all other tests are taken to pass it.
        """
        edges, places = np.unique(np.maximum(z[:, None], self.floors), return_inverse=True)
        tests = self.results_beyond(np.append(0, edges), reported=False)
        power = folded_tail(edges, mean)
        most = (tests[0] - tests[1:]) * power / (1 - power)
        return np.take_along_axis(most, places.reshape(len(z), -1), axis=0)

    @cached_property
    def rates(self) -> dict[str, tuple[Floats, Floats]]:
        """Each rate as the numerator and denominator that weights are multiplied with."""
        tests, passing = self.results_beyond([0.0, self.threshold], reported=False)
        if not self.is_strict:
            return {"err": (passing * self.repeats, passing), "edr": (passing, tests)}
        # Behind a stricter filter the risk no longer follows from EDR.
        results = self.results_beyond(self.threshold)[0]
        return {
            "err": (results * self.repeats, results),
            "edr": (passing, tests),
            "risk": (self.null_results(np.array([self.threshold]))[0], results),
        }

    @cached_property
    def repeats(self) -> Floats:
        """The chance that an exact repeat is significant in the direction of the true effect."""
        right, wrong = (special.ndtr(way * self.means - self.threshold) for way in (1, -1))
        one_tailed = np.dot(self.df_shares, np.less(self.dfs, 0))
        return np.tile(np.append(right + one_tailed * wrong, 1), len(self.filters))

    @cached_property
    def prior(self) -> Floats:
        """Significant results spread evenly over the powers, then passed through the filters."""
        passing = self.tail(np.maximum(self.filters, max(self.threshold, self.window)))
        passing /= self.tail(self.threshold)
        prior: Floats = passing.ravel() / passing.sum()
        return prior

    def single_powers(self, deviances: Floats) -> tuple[Floats, Floats]:
        """Literatures with one power: their places among the components, and their deviances.

        Mixing two neighbours would add a spread that large samples reject. The deviance is nearly
        quadratic in the mean, so it is interpolated instead.
        """
        means = self.means
        fine = np.linspace(0, means[-1], _SINGLE_POWERS)
        right = np.searchsorted(means, fine).clip(1)
        bend = np.interp(fine, means, np.gradient(np.gradient(deviances, means), means))
        sag = bend / 2 * (fine - means[right - 1]) * (means[right] - fine)
        power, powers = (special.ndtr(each - self.threshold) for each in (fine, means))
        return np.interp(power, powers, np.arange(len(means))), np.interp(
            fine, means, deviances
        ) - sag

    def rate(self, name: str, weights: Floats) -> Floats:
        numerator, denominator = self.rates[name]
        return (weights @ numerator) / (weights @ denominator)


def certain_from(alpha: float, df: float) -> float:
    """The |z| past which larger values say no more about power."""
    threshold, df = tails.critical_z(alpha), abs(df)
    if np.isinf(df):
        return threshold + _REACH
    critical = float(t_of(threshold, df))
    return float(tails.z_from_t(critical + _REACH * np.sqrt(1 + critical**2 / (2 * df)), df))
