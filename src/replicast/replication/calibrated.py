"""What the answers of `forecast` and `plan` share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from replicast.core.findings import Findings
from replicast.numerics.arrays import Bools, Floats
from replicast.render.result import Result
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.forecast_inputs import ForecastInputs
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.record import Record


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CalibratedResult(Result):
    """An answer about findings that rests on a calibration.

    Attributes
    ----------
    calibration
        Its name.
    used
        The findings that the answer is about: those that were read and not excluded.
    n
        Each finding's sample size, whether given or assumed.
    assumed
        For each assumption that was made, which findings needed it.
    record
        How the calibration fared on repeats that it had not seen, or None.
    """

    _inputs: ForecastInputs
    _calibration: Calibration
    _outcome: Outcome

    @property
    def calibration(self) -> str:
        return self._calibration.name

    @property
    def used(self) -> Findings:
        return self._inputs.findings

    @property
    def n(self) -> Floats:
        return self._inputs.n

    @property
    def assumed(self) -> dict[str, Bools]:
        return self._inputs.assumed

    @property
    def record(self) -> Record | None:
        return self._calibration.records.get(self._outcome.name)

    @property
    def _depends_on_n(self) -> bool:
        """A repeat of the same size fares alike at any n, but one of a set size does not."""
        return bool((~np.isnan(self.used.numbers("replication_n"))).any())

    def _grounds(self) -> dict[str, Any]:
        return {
            "calibration": self.calibration,
            "model": self._calibration.model.name,
            "outcome": self._outcome.name,
            "trained_on": self._calibration.training,
            "track_record": self.record,
            "assumed": {name: rows.sum() for name, rows in self.assumed.items()},
            "outside_the_data": {name: rows.sum() for name, rows in self._inputs.outside.items()},
        }
