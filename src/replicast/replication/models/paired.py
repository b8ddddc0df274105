"""An original and its repeat on one scale, signed so that the original is positive."""

from typing import Literal, NamedTuple, Self

import numpy as np

from replicast.core.findings import Findings
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Floats, Labels
from replicast.replication.models.forecast_inputs import implied_n

Direction = Literal["same", "opposite", "signed"]
# Standard errors this far from what the sample sizes imply are in different units.
MOST_DISAGREEMENT = 3.0
_KINDS = {
    **dict.fromkeys(("ratio", "reduction", "log-ratio"), "log-ratio"),
    **dict.fromkeys(("correlation", "fisher-z"), "fisher-z"),
    "d": "d",
}


class Effects(NamedTuple):
    """Sizes without sign. `se` is NaN where a study does not give one."""

    size: Floats
    se: Floats
    scale: Labels
    """log-ratio, fisher-z, d, or "" for units that are not known."""

    @classmethod
    def as_reported(cls, study: Findings) -> Self:
        printed = study.labels("estimate_scale")
        estimate, low, high = (
            _symmetric(study.numbers(name), printed) for name in ("estimate", "ci_low", "ci_high")
        )
        level = np.nan_to_num(study.numbers("ci_level"), nan=0.95)
        by_interval = np.abs(tails.se_from_interval(low, high, level))
        is_plain = ~np.isin(printed, ("ratio", "reduction", "correlation")) | (estimate == 0)
        own = np.where(is_plain & ~np.isnan(study.numbers("se")), study.numbers("se"), by_interval)
        of_two_groups = np.where(printed == "d", 2 / np.sqrt(size_of(study)), np.nan)
        # The se has to agree with the study's own test, unless the estimate is too near 0 to say.
        with np.errstate(divide="ignore", invalid="ignore"):
            tested = np.abs(estimate) / study.z
        se = np.where(np.isnan(own) | ((study.z > 1) & (tested > 0)), tested, own)
        se = np.where(np.isnan(se), of_two_groups, se)
        is_given = ~np.isnan(np.fmax(study.numbers("se"), by_interval))
        is_given |= np.abs(se / of_two_groups - 1) < 0.25
        se = np.where(is_given & (se > 0) & (se < np.inf), se, np.nan)
        scale = np.array([_KINDS.get(name, "") for name in printed], dtype=object)
        return cls(np.where(np.isfinite(estimate), np.abs(estimate), study.z * se), se, scale)

    @classmethod
    def as_correlation(cls, study: Findings) -> Self:
        n, test, value = size_of(study), study.labels("test"), np.abs(study.numbers("statistic"))
        is_f = (test == "F") & (study.numbers("df1") == 1)
        df = np.where(is_f, study.numbers("df2"), study.numbers("df1"))
        with np.errstate(divide="ignore", invalid="ignore"):
            se = tails.fisher_se(n)
            t = np.select([test == "t", is_f], [value, np.sqrt(value)], np.nan)
            size = np.where(test == "r", np.arctanh(value), np.arcsinh(t / np.sqrt(df)))
        # Degrees of freedom far from n, as in a mixed model, give no correlation of that sample.
        is_exact = np.isfinite(size) & ~(np.abs(n - 2 - df) > 2)
        return cls(np.where(is_exact, size, study.z * se), se, np.full(len(n), "fisher-z", object))


def _symmetric(printed: Floats, scale: Labels) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.select(
            [scale == "ratio", scale == "reduction", scale == "correlation"],
            [np.log(printed), -np.log1p(-printed / 100), np.arctanh(printed)],
            printed,
        )


def size_of(study: Findings) -> Floats:
    return np.where(np.isnan(study.numbers("n")), implied_n(study), study.numbers("n"))


def on_one_scale(original: Findings, repeat: Findings) -> tuple[Effects, Effects, Bools]:
    """Their own units where they share them, else correlations; and where they share them."""
    first, second = Effects.as_reported(original), Effects.as_reported(repeat)
    disagreement = np.log(first.se / second.se * np.sqrt(size_of(original) / size_of(repeat)))
    clash = (first.scale == "") & (np.abs(disagreement) > np.log(MOST_DISAGREEMENT))
    shared = (first.scale == second.scale) & ~np.isnan(first.se + second.se) & ~clash
    both = (
        Effects._make(map(np.where, [shared] * 3, own, Effects.as_correlation(study)))
        for own, study in ((first, original), (second, repeat))
    )
    return next(both), next(both), shared


def reported_sign(study: Findings) -> Floats:
    """A fall by a third is a ratio below 1."""
    sign = study.numbers("sign")
    return np.where(study.labels("estimate_scale") == "reduction", -sign, sign)


def agreement(original: Findings, repeat: Findings, direction: Direction | None) -> Floats:
    """1 where a repeat points the original's way, -1 where it does not, and NaN where unknown."""
    first, second = reported_sign(original), reported_sign(repeat)
    first = np.where((original.z == 0) | (np.isnan(first) & (direction == "signed")), 1, first)
    signs = np.where(repeat.z == 0, 1, first * second)
    stated = repeat.numbers("same_sign")
    signs = np.where(
        np.isnan(stated), np.where(repeat.flags("sign_unknown"), np.nan, signs), stated
    )
    if direction in (None, "signed"):
        return signs
    # One pair is as its user says. In a table, the word fills in what the rows leave open.
    return np.where(np.isnan(signs) | (len(signs) == 1), 1 if direction == "same" else -1, signs)
