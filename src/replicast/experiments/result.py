"""An archive of A/B tests with its lifts corrected, and scored on holdouts where it has them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from replicast.core.estimates import Columns, Estimate, Estimates, Records
from replicast.experiments.models.correction import Correction
from replicast.experiments.models.prior import LiftPrior
from replicast.numerics.arrays import Bools, Column, Floats, Ints, Labels
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary

Basis = Literal["archive", "winners", "detected-winners", "saved"]
"""Where the prior came from. `detected-winners`: the archive turned out to lack its losers."""


class HoldoutScore(NamedTuple):
    """The forecasts of the winners that have a holdout, against what those holdouts showed."""

    winners: int
    holdout: float
    se: float
    """The sampling error of `holdout`."""
    claimed: float
    forecast: float
    claimed_rmse: float
    forecast_rmse: float
    confirmed: int
    expected_confirmed: float


def score_holdouts(
    claimed: Floats, forecast: Correction, holdout: tuple[Floats, Floats], critical: float
) -> HoldoutScore:
    lift, se = holdout
    claimed_rmse, forecast_rmse = (
        float(np.sqrt(np.mean(np.square(guess - lift)))) for guess in (claimed, forecast.lift.value)
    )
    return HoldoutScore(
        winners=len(lift),
        holdout=float(lift.mean()),
        se=float(np.linalg.norm(se)) / len(lift),
        claimed=float(claimed.mean()),
        forecast=forecast.winners.value,
        claimed_rmse=claimed_rmse,
        forecast_rmse=forecast_rmse,
        confirmed=int(np.count_nonzero(lift / se > critical)),
        expected_confirmed=float(forecast.prob_confirmed.sum()),
    )


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class AbResult(Result):
    """Arrays have an entry for each usable test. Lifts are on `prior.scale`."""

    data: Literal["counts", "means", "estimates"]
    alpha: float
    prior: LiftPrior
    basis: Basis
    rows: Ints
    names: Labels | None
    claimed: Floats
    se: Floats
    winner: Bools
    lift: Estimates
    prob_positive: Floats
    prob_confirmed: Floats
    holdout_n: int | None
    holdout_ratio: float
    """`prob_confirmed` is for `holdout_n` in each arm, or else for this multiple of the test."""
    forecast: Estimate
    """The winners' mean true lift."""
    holdout: Floats | None
    """The lift that each holdout showed; NaN for a test without one."""
    score: HoldoutScore | None

    @property
    def winners(self) -> int:
        return int(np.count_nonzero(self.winner))

    @property
    def claimed_mean(self) -> float:
        return float(self.claimed[self.winner].mean()) if self.winners else np.nan

    def _answer(self) -> Mapping[str, Any]:
        count, won = self.winners, self.winner
        return {
            "winners": {
                "count": count,
                "claimed": self.claimed_mean,
                "forecast": self.forecast,
                "holdout": self.score.holdout if self.score else None,
                "claimed_total": self.claimed_mean * count,
                "forecast_total": Estimate(*(count * part for part in self.forecast)),
                "expected_positive": self.prob_positive[won].sum(),
                "expected_confirmed": self.prob_confirmed[won].sum(),
            },
            "holdout_score": self.score,
            "scale": self.prior.scale,
            "alpha": self.alpha,
            "prior": {
                "basis": self.basis,
                "tests": self.prior.tests,
                "threshold": self.prior.threshold,
                "means": self.prior.means,
                "sds": self.prior.sds,
                "weights": self.prior.weights,
            },
            "tests": Records(self._columns({"lift": self.lift})),
        }

    def _table(self) -> Columns:
        return self._columns(self.lift.columns("lift"))

    def _columns(self, lift: Mapping[str, Column | Estimates]) -> dict[str, Any]:
        columns = {
            "row": self.rows,
            "test": self.names,
            "winner": self.winner,
            "claimed": self.claimed,
            "se": self.se,
            **lift,
            "prob_positive": self.prob_positive,
            "prob_confirmed": self.prob_confirmed,
            "holdout": self.holdout,
        }
        return {name: column for name, column in columns.items() if column is not None}

    def _summary(self) -> Summary:
        from replicast.experiments.words import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.experiments.figures import figures

        return figures(self)
