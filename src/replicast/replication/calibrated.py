"""What the answers of `forecast`, `plan` and `compare` share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from replicast.core.estimates import Estimates
from replicast.core.findings import Findings
from replicast.numerics.arrays import Bools, Column, Floats
from replicast.render.result import Result
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.forecast_inputs import ForecastInputs
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.record import Record

FAR_LARGER = 10
"""Few repeats on record are more than this many times the size of their original."""
_AS_READ = (
    *("file", "row", "label", "document", "page", "paper", "sentence", "text"),
    *("field", "p", "p_relation", "consistent"),
)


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
    _is_about_the_past: ClassVar[bool] = False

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
        return self._calibration.record_for(self._outcome.name, self._main_field)

    @property
    def _main_field(self) -> int:
        """The code of the field that most of the findings are from."""
        codes, counts = np.unique(self._inputs.predictors.field, return_counts=True)
        return int(codes[counts.argmax()])

    @property
    def _repeat_n(self) -> Floats:
        """The size of each repeat that is spoken of, or NaN for "the same size"."""
        return self.used.numbers("replication_n")

    def _as_read(self) -> dict[str, Column]:
        columns = self.used.columns
        return {name: columns[name] for name in _AS_READ if name in columns} | {"z": self.used.z}

    def _outside(self) -> Column:
        names = np.full(len(self.n), "", dtype=object)
        for name, rows in self._inputs.outside.items():
            names[rows] = [f"{others} {name}".lstrip() for others in names[rows]]
        return names

    @staticmethod
    def _flat(columns: Mapping[str, Column | Estimates]) -> dict[str, Column]:
        """For the table, which is joined with the user's own labels."""
        flat: dict[str, Column] = {}
        for name, column in columns.items():
            flat |= column.columns(name) if isinstance(column, Estimates) else {name: column}
        return {name: column for name, column in flat.items() if name != "label"}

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
