"""How well forecasts did on repeats that the model had not seen, beside simple rules."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from replicast.numerics import scoring
from replicast.numerics.arrays import Bools, Floats, Labels
from replicast.numerics.tails import critical_z
from replicast.replication.models.likelihood import paper_codes
from replicast.replication.models.model import FIELDS_APART
from replicast.replication.models.pairs import Pairs

_BINS = 5
_P005_Z = critical_z(0.005)


class Scores(NamedTuple):
    brier: float
    log_score: float
    auc: float
    expected: float
    observed: float
    expected_sd: float
    slope: float
    slope_se: float
    intercept: float

    @classmethod
    def of(cls, probability: Floats, success: Floats) -> Self:
        intercept, slope, slope_se = scoring.calibration_line(probability, success)
        return cls(
            brier=float(scoring.brier_scores(probability, success).mean()),
            log_score=float(scoring.log_scores(probability, success).mean()),
            auc=scoring.auc(probability, success),
            expected=float(probability.sum()),
            observed=int(success.sum()),
            expected_sd=math.sqrt(probability @ (1 - probability)),
            slope=slope,
            slope_se=slope_se,
            intercept=intercept,
        )

    @property
    def verdict(self) -> str:
        excess = self.expected - self.observed
        if abs(excess) <= self.expected_sd:
            return "about right"
        degree = "a little too" if abs(excess) <= 2 * self.expected_sd else "too"
        return f"{degree} {'hopeful' if excess > 0 else 'cautious'}"


class Difference(NamedTuple):
    """The model's score minus a rule's, pair by pair."""

    brier: float
    brier_se: float
    log_score: float
    log_score_se: float

    @property
    def beats(self) -> bool:
        return -self.brier > 2 * self.brier_se

    @property
    def loses(self) -> bool:
        return self.brier > 2 * self.brier_se


class GroupScores(NamedTuple):
    pairs: float
    expected: float
    observed: float
    brier: float
    rule_brier: float
    """Of the p ≤ .005 rule."""


class Bin(NamedTuple):
    """The pairs whose forecast fell in one fifth of the range from 0 to 1."""

    pairs: float
    successes: float
    forecast: float


class Record(NamedTuple):
    scheme: str
    """`folds`, `calibration`, or the column whose groups were held out in turn."""
    outcome: str
    pairs: int
    scores: Mapping[str, Scores]
    """Of `model` and of each rule."""
    differences: Mapping[str, Difference]
    by_field: Mapping[str, GroupScores]
    by_project: Mapping[str, GroupScores]
    bins: Mapping[str, Sequence[Bin]]
    """Of `model`, `p005_rule` and, in a calibration, `no_filter`."""

    @property
    def is_proven(self) -> bool:
        """Well calibrated, and really better than the p ≤ .005 rule."""
        model = self.scores["model"]
        is_calibrated = abs(model.slope - 1) < 0.2 and not model.verdict.startswith("too")
        return is_calibrated and self.differences["p005_rule"].beats

    @classmethod
    def of(
        cls,
        scheme: str,
        outcome: str,
        pairs: Pairs,
        forecasts: Mapping[str, Floats],
        success: Floats,
    ) -> Self:
        papers = paper_codes(pairs)
        brier = {name: scoring.brier_scores(p, success) for name, p in forecasts.items()}
        log = {name: scoring.log_scores(p, success) for name, p in forecasts.items()}

        def by(labels: Labels) -> dict[str, GroupScores]:
            return {
                name: GroupScores(
                    int((rows := labels == name).sum()),
                    float(forecasts["model"][rows].sum()),
                    int(success[rows].sum()),
                    float(brier["model"][rows].mean()),
                    float(brier["p005_rule"][rows].mean()),
                )
                for name in sorted(set(labels) - {""})
            }

        differences = {
            rule: Difference(
                *scoring.mean_and_se(brier["model"] - brier[rule], papers),
                *scoring.mean_and_se(log["model"] - log[rule], papers),
            )
            for rule in forecasts
            if rule != "model"
        }
        scores = {name: Scores.of(probability, success) for name, probability in forecasts.items()}
        bins = {name: binned(forecasts[name], success) for name in ("model", "p005_rule")}
        fields, projects = by(pairs.field), by(pairs.project)
        return cls(scheme, outcome, len(pairs), scores, differences, fields, projects, bins)


def binned(probability: Floats, success: Floats) -> list[Bin]:
    places = np.minimum(probability * _BINS, _BINS - 1).astype(int)
    members = (places == place for place in np.unique(places))
    return [Bin(int(m.sum()), int(success[m].sum()), float(probability[m].mean())) for m in members]


class Rules(NamedTuple):
    """Rates of success in the training pairs."""

    base_rate: float
    field_rates: Mapping[str, float]
    below_p005: float
    above_p005: float
    apart: Mapping[str, "Rules"] = {}
    """Each of `FIELDS_APART` has rules of its own, and is left out of the others'."""

    @classmethod
    def learn(cls, pairs: Pairs, success: Floats) -> "Rules":
        """`success` is NaN where it is unknown or hidden."""
        known, strong = ~np.isnan(success), pairs.z_o >= _P005_Z
        names = sorted(set(pairs.field[known]))

        def among(rows: Bools) -> "Rules":
            base = _rate(success[rows], 0.5)
            each = {name: rows & (pairs.field == name) for name in names}
            fields = {n.casefold(): _rate(success[r], base) for n, r in each.items() if r.any()}
            below, above = (_rate(success[rows & side], base) for side in (strong, ~strong))
            return cls(base, fields, below, above)

        apart = [name for name in names if name.casefold() in FIELDS_APART]
        others = known & ~np.isin(pairs.field, apart)
        own = {name.casefold(): among(known & (pairs.field == name)) for name in apart}
        return among(others if others.any() else known)._replace(apart=own)

    def forecasts(self, pairs: Pairs) -> dict[str, Floats]:
        each = [(self.apart.get(name, self), name) for name in map(str.casefold, pairs.field)]
        rates = [(r.base_rate, r.field_rates.get(name, r.base_rate), *r[2:4]) for r, name in each]
        base, by_field, below, above = np.transpose(rates)
        rule = np.where(pairs.z_o >= _P005_Z, below, above)
        return {"base_rate": base, "field_rate": by_field, "p005_rule": rule}


def _rate(success: Floats, otherwise: float) -> float:
    """Half a case away from 0 and 1, so that no rule claims certainty."""
    count = len(success)
    return min(max(float(success.sum()), 0.5), count - 0.5) / count if count else otherwise
