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
    rate = np.square(noncentralities) / 2
    terms = np.arange(int(rate.max() + 10 * np.sqrt(rate.max())) + 30)[:, None]
    poisson = np.exp(special.xlogy(terms, rate) - rate - special.gammaln(terms + 1))
    a, b, y = df / 2, terms[:-1] + 0.5, df / (df + np.square(t))
    rises = np.exp(a * np.log(y) + special.xlog1py(b, -y) - np.log(b) - special.betaln(a, b))
    beta_tails = np.cumsum(np.vstack([special.betainc(a, 0.5, y), rises]), axis=0)
    tail: Floats = beta_tails.T @ poisson
    return tail


def t_of(z: ArrayLike, df: float) -> Floats:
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


@dataclass(frozen=True, eq=False)
class Components:
    """Tests whose z has the given `means`, and a last kind that is certain to be significant.

    A t-test belongs to the component with the same power. Weights are always shares of the
    results beyond `window`, with the components on the last axis.
    """

    means: Floats
    alpha: float
    window: float
    """The |z| at which the fitted results begin."""
    dfs: tuple[float, ...] = (np.inf,)
    df_shares: tuple[float, ...] = (1.0,)

    @classmethod
    def fine(cls, alpha: float, window: float, dfs: Floats, df_counts: Floats) -> Self:
        total = df_counts.sum()
        step = next(step for most, step in _STEPS.items() if round(total) <= most)
        last = round((tails.critical_z(alpha) + _REACH) / step) * step
        means = np.append(np.arange(0, last + step / 2, step), [last + 0.5, last + 1])
        return cls(means, alpha, window, tuple(dfs.tolist()), tuple((df_counts / total).tolist()))

    @property
    def threshold(self) -> float:
        return tails.critical_z(self.alpha)

    def tail(self, z: ArrayLike, df: float = np.inf) -> Floats:
        """The chance that a test of each component has a larger |z|: (z, components)."""
        edges = np.atleast_1d(np.asarray(z, dtype=np.float64))
        finite = np.isfinite(edges)
        tail = np.zeros((len(edges), len(self.means) + 1))
        tail[finite, -1] = 1
        if np.isinf(df):
            tail[finite, :-1] = folded_tail(edges[finite], self.means)
        else:
            shifts = _matching_noncentralities(tuple(self.means), df, self.threshold)
            tail[finite, :-1] = folded_t_tail(t_of(edges[finite], df), df, shifts)
        return tail

    def likelihood(self, low: Floats, high: Floats, df: float = np.inf) -> Floats:
        """The chance of each range of |z|, given a result beyond the window."""
        tail = self.tail(np.concatenate([[self.window], low, high]), df)
        inside, (lower, upper) = tail[0], np.split(tail[1:], 2)
        chances: Floats = np.maximum(lower - upper, 0) / inside
        return chances

    def results_beyond(self, z: ArrayLike) -> Floats:
        """How many results exceed each z, for one beyond the window: (z, components)."""
        edges = np.append(self.window, z)
        by_df = np.array([self.tail(edges, df) for df in self.dfs])
        return np.tensordot(self.df_shares, by_df[:, 1:] / by_df[:, :1], 1)

    @cached_property
    def rates(self) -> dict[str, tuple[Floats, Floats]]:
        """ERR and EDR, each as the numerator and denominator that weights are multiplied with."""
        tests, significant = self.results_beyond([0.0, self.threshold])
        return {"err": (significant * self.repeats, significant), "edr": (significant, tests)}

    @property
    def repeats(self) -> Floats:
        """The chance that an exact repeat is significant in the direction of the true effect."""
        return np.append(special.ndtr(self.means - self.threshold), 1)

    def single_powers(self, deviances: Floats) -> tuple[Floats, Floats]:
        """The weights and deviance of literatures with one power, from each component's deviance.

        Mixing two neighbours would add a spread that large samples reject. The deviance is nearly
        quadratic in the mean, so it is interpolated instead.
        """
        means, deviances = self.means, deviances[:-1]
        fine = np.linspace(0, means[-1], _SINGLE_POWERS)
        right = np.searchsorted(means, fine).clip(1)
        bend = np.interp(fine, means, np.gradient(np.gradient(deviances, means), means))
        sag = bend / 2 * (fine - means[right - 1]) * (means[right] - fine)
        power, places = special.ndtr(fine - self.threshold), np.arange(len(means) + 1)
        place = np.interp(power, self.repeats, places)
        weights = np.maximum(1 - np.abs(place[:, None] - places), 0)
        return weights, np.interp(fine, means, deviances) - sag

    def rate(self, name: str, weights: Floats) -> Floats:
        numerator, denominator = self.rates[name]
        return (weights @ numerator) / (weights @ denominator)


def certain_from(alpha: float, df: float) -> float:
    """The |z| past which larger values say no more about power."""
    threshold = tails.critical_z(alpha)
    if np.isinf(df):
        return threshold + _REACH
    critical = float(t_of(threshold, df))
    return float(tails.z_from_t(critical + _REACH * np.sqrt(1 + critical**2 / (2 * df)), df))
