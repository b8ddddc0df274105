"""Would this finding replicate?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from replicast.core.estimates import Columns, Estimate, Records
from replicast.core.findings import Findings
from replicast.errors import InputError
from replicast.numerics.arrays import Column, Floats
from replicast.numerics.tails import fisher_se, z_from_p
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.forecast_inputs import Asked
from replicast.replication.models.outcomes import BUILT_IN, Outcome
from replicast.replication.models.predict import Predictions, Questions, predict
from replicast.replication.models.record import Record

_CONTEXT = ("row", "document", "paper", "text", "field", "p", "p_relation")
LADDER_P = (0.049, 0.01, 0.001, 0.0001)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CalibratedResult(Result):
    """An answer about findings that rests on a calibration."""

    asked: Asked
    calibration: Calibration
    outcome: Outcome

    @property
    def record(self) -> Record | None:
        return self.calibration.records.get(self.outcome.name)

    @property
    def depends_on_n(self) -> bool:
        """A repeat of the same size fares alike at any n, but one of a set size does not."""
        return bool((~np.isnan(self.asked.findings.numbers("replication_n"))).any())

    def grounds(self) -> dict[str, Any]:
        return {
            "calibration": self.calibration.name,
            "model": self.calibration.model.name,
            "outcome": self.outcome.name,
            "trained_on": self.calibration.training,
            "track_record": self.record,
            "assumed": {name: rows.sum() for name, rows in self.asked.assumed.items()},
            "outside_the_data": {name: rows.sum() for name, rows in self.asked.outside.items()},
        }


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Forecast(CalibratedResult):
    predictions: Predictions

    @property
    def reported_effect(self) -> Floats:
        """Fisher z, or NaN for a bound."""
        questions = self.asked.questions
        return np.where(self.asked.findings.is_bound, np.nan, questions.z_low * questions.se)

    def ladder(self, field: str, n: float) -> Predictions:
        """The same forecast at each of `LADDER_P`, for comparison."""
        z, each = z_from_p(LADDER_P), np.ones(len(LADDER_P), dtype=np.intp)
        se, code = fisher_se(n * each), self.calibration.model.field_code(field)
        questions = Questions(z, z, se, se, code * each, each == 0)
        return predict(self.calibration, questions, self.outcome, self.level)

    def _context(self) -> dict[str, Column]:
        asked, columns = self.asked, self.asked.findings.columns
        outside = np.full(len(asked.n), "", dtype=object)
        for name, rows in asked.outside.items():
            outside[rows] = [f"{others} {name}".lstrip() for others in outside[rows]]
        return {
            **{name: columns[name] for name in _CONTEXT if name in columns},
            "z": asked.findings.z,
            "n": asked.n,
            "replication_n": asked.replication_n,
            "outside": outside,
        }

    def _answer(self) -> Mapping[str, Any]:
        findings = Records({**self._context(), **self.predictions._asdict()})
        return {**self.grounds(), "findings": findings}

    def _table(self) -> Columns:
        columns = self._context()
        for name, estimates in self.predictions._asdict().items():
            columns |= estimates.columns(name)
        return columns

    def _summary(self) -> Summary:
        from replicast.replication.words.forecast import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.replication.figures.forecast import figures

        return figures(self)


def _known_outcome(calibration: Calibration, name: str) -> Outcome:
    outcome = calibration.outcome(name)
    if outcome.is_own and not outcome.counts:
        raise InputError(
            f"--outcome is {name!r}, which the calibration {calibration.name} has not learned. "
            f"Choose from {', '.join(calibration.rules or BUILT_IN)}, or run "
            f"`replicast fit PAIRS --outcome COLUMN --save FILE.json`."
        )
    return outcome


def forecast_findings(
    findings: Findings,
    calibration: Calibration,
    level: float,
    outcome: str = "significant",
    scale: str | None = None,
) -> Forecast:
    asked, wanted = Asked.of(findings, calibration, scale), _known_outcome(calibration, outcome)
    return Forecast(
        asked=asked,
        calibration=calibration,
        outcome=wanted,
        predictions=predict(calibration, asked.questions, wanted, level),
        account=asked.findings.account,
        level=level,
    )


def chance_of_replicating(findings: Findings, calibration: Calibration, level: float) -> Estimate:
    return forecast_findings(findings, calibration, level).predictions.replicates.mean()
