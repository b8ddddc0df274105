"""Literatures whose truth is known, printed as journals print them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from replicast.core.account import Account
from replicast.core.findings import Findings, reading_of_p
from replicast.errors import InputError
from replicast.literature.models.zcurve.components import folded_t_tail, folded_tail, t_of
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Column, Floats, Ints
from replicast.spelling import spelled

ALPHA = 0.05
_THRESHOLD = tails.critical_z(ALPHA)
_CEILINGS = np.array([0.001, 0.01, 0.05])
_KINDS = 100
_MOST_PUBLISHED = 20_000_000
_LIMITS = {
    **dict.fromkeys(("null_share", "publication", "correlation", "rounded", "ceilings"), (0, 1)),
    "mean": (0, 10),
    "sd": (0, 5),
    "df": (2, 1e6),
    "per_paper": (1, 1000),
    "decimals": (2, 6),
}


class Truth(NamedTuple):
    err: float
    edr: float
    false_discovery_rate: float


@dataclass(frozen=True, kw_only=True)
class World:
    """How tests are run, selected and printed."""

    null_share: float = 0.3
    """Of the tests that are run."""
    mean: float = 2.0
    sd: float = 1.41
    """Real effects, in standard errors, follow a gamma distribution with this mean and sd."""
    df: float | None = None
    """Makes the tests t-tests."""
    publication: float = 0.0
    """The chance that a non-significant result is published."""
    per_paper: int = 1
    """The mean number of a paper's significant results. They test one effect."""
    correlation: float = 0.5
    """Between the errors of one paper's results."""
    decimals: int | None = None
    """Of a printed p. Smaller values become a bound, such as `<.001`."""
    rounded: float = 0.0
    """The share printed to two decimals, with `<.01` for a zero."""
    ceilings: float = 0.0
    """The share printed as the nearest of `<.05`, `<.01` and `<.001`."""

    def __post_init__(self) -> None:
        for name, (least, most) in _LIMITS.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                remedy = f"Give a number from {least:g} to {most:g}."
                raise InputError(f"is {value:g}. {remedy}", option=name)

    @cached_property
    def kinds(self) -> tuple[Floats, Floats]:
        """The effects that occur, the null first, and their shares of the tests."""
        real = np.array([self.mean])
        if self.sd > 0 and self.mean > 0:
            shape, ranks = (self.mean / self.sd) ** 2, (np.arange(_KINDS) + 0.5) / _KINDS
            real = special.gammaincinv(shape, ranks) * self.mean / shape
        shares = np.full(len(real), (1 - self.null_share) / len(real))
        return np.append(0, real), np.append(self.null_share, shares)

    @cached_property
    def _tails(self) -> tuple[Floats, Floats]:
        """A grid of |z| from 0, through the threshold, and each kind's chance of exceeding it."""
        effects, _ = self.kinds
        z = _THRESHOLD / 200 * np.arange(102 * min(effects.max() + 7, 30), dtype=np.float64)
        if self.df is None:
            return z, folded_tail(z, effects)
        return z, folded_t_tail(t_of(z, self.df), self.df, effects)

    @property
    def _power(self) -> Floats:
        power: Floats = self._tails[1][200]
        return power

    @cached_property
    def truth(self) -> Truth:
        effects, shares = self.kinds
        wrong_way = special.ndtr(-effects - _THRESHOLD)
        if self.df is not None:
            scales = np.sqrt(special.chdtri(self.df, (np.arange(2000) + 0.5) / 2000) / self.df)
            critical = t_of(_THRESHOLD, self.df)
            wrong_way = special.ndtr(-effects - critical * scales[:, None]).mean(axis=0)
        found = shares * self._power
        err = found @ (self._power - wrong_way) / found.sum()
        return Truth(float(err), float(found.sum()), float(found @ (effects == 0) / found.sum()))

    def publish(self, n: int, rng: np.random.Generator) -> Findings:
        """`n` significant results, then the published others. `true_mean` holds the truth."""
        if n * (1 + (1 / self.truth.edr - 1) * self.publication) > _MOST_PUBLISHED:
            raise InputError(
                f"This world would publish over {_MOST_PUBLISHED:,} results. "
                f"Lower {spelled('n')} or {spelled('publication')}."
            )
        effects, shares = self.kinds
        sizes = 1 + rng.poisson(self.per_paper - 1, n)
        paper = np.repeat(np.arange(n), sizes)[:n]
        kind = _choose(shares * self._power, n, rng)[paper]
        shared, own = rng.normal(size=n)[paper], rng.normal(size=n)
        error = np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * own
        tail = self._power[kind] * special.ndtr(error)

        published = (paper[-1] + 1) * (1 / self.truth.edr - 1) * self.publication
        missed = _choose(shares * np.maximum(1 - self._power, 1e-300), rng.poisson(published), rng)
        kind, paper = np.append(kind, missed), np.append(paper, n + np.arange(len(missed)))
        z = self._quantiles(kind, np.append(tail, rng.uniform(self._power[missed], 1)))
        columns: dict[str, Column] = {"true_mean": effects[kind], "row": np.arange(1, len(z) + 1)}
        if self.per_paper > 1:
            columns["paper"] = np.char.add("paper-", (paper + 1).astype(str)).astype(object)
        return self._print(z, columns, rng)

    def _quantiles(self, kind: Ints, tail: Floats) -> Floats:
        grid, tail_table = self._tails
        z = np.empty(len(kind))
        for each in np.unique(kind):
            rows = kind == each
            z[rows] = np.interp(-tail[rows], -tail_table[:, each], grid)
        return z

    def _print(self, z: Floats, columns: dict[str, Column], rng: np.random.Generator) -> Findings:
        exact = tails.p_from_z(z)
        decimals = np.where(rng.random(len(z)) < self.rounded, 2, self.decimals or np.inf)
        p, bound = _round(exact, decimals)
        capped = (rng.random(len(z)) < self.ceilings) & (exact < ALPHA)
        p[capped] = _CEILINGS[np.searchsorted(_CEILINGS, exact[capped])]
        decimals[capped] = np.where(p[capped] < 0.01, 3, 2)
        relation = np.array(["=", "<"], dtype=object)[(bound | capped).astype(np.intp)]
        columns |= {"p": p, "p_relation": relation, "p_decimals": decimals}
        if self.df is not None:
            # A t is printed only beside an exact p, or there would be nothing to round.
            shown = np.isinf(decimals)
            columns["test"] = np.array(["", "t"], dtype=object)[shown.astype(np.intp)]
            columns["statistic"] = np.where(shown, t_of(z, self.df), np.nan)
            columns["df1"] = np.where(shown, self.df, np.nan)
        return Findings(*reading_of_p(np.log(p), relation, decimals), columns, Account("", len(z)))


def _choose(weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    return rng.choice(len(weights), count, p=weights / weights.sum())


def _round(p: Floats, decimals: Floats) -> tuple[Floats, Bools]:
    """Two decimals hide a zero after rounding; more are first compared with the floor."""
    printed, bound = p.copy(), np.zeros(len(p), dtype=bool)
    for places in np.unique(decimals[np.isfinite(decimals)]).astype(int):
        rows, unit = decimals == places, 10.0**-places
        bound[rows] = p[rows] < (unit / 2 if places == 2 else unit)
        printed[rows] = np.maximum(np.round(p[rows], places), unit)
    return printed, bound


def as_printed(findings: Findings) -> dict[str, Column]:
    """A simulated literature as the columns of a table that `audit` reads."""
    columns = findings.columns
    table = {"paper": columns["paper"]} if "paper" in columns else {}
    if "statistic" in columns:
        table |= {"t": columns["statistic"], "df": columns["df1"]}
    p, decimals = columns["p"], columns["p_decimals"]
    if np.isfinite(decimals).any():
        reports = zip(columns["p_relation"], p.tolist(), decimals.tolist(), strict=True)
        p = np.array([_report(*report) for report in reports], dtype=object)
    return {**table, "p": p, "true_mean": columns["true_mean"]}


def _report(relation: str, p: float, decimals: float) -> str:
    return repr(p) if np.isinf(decimals) else f"{relation.strip('=')}{p:.{decimals:.0f}f}"
