"""A fitted pair model, with all that a forecast says about where it came from."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from replicast.numerics.posterior import Diagnostics, Draws
from replicast.numerics.tails import n_from_fisher_se
from replicast.replication.models.model import PairModel
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.pairs import Pairs
from replicast.replication.models.record import Record, Rules

BOUND_RATIOS: Mapping[float, tuple[float, ...]] = {
    0.001: (1, 1.1, 1.3, 1.7, 2, 2.6, 3.1, 3.4, 3.9, 5.4, 12, 33, 50, 1400, 3e5, 1e6),
    0.01: (1, 1, 1, 1.1, 1.2, 1.4, 1.5, 1.6, 1.8, 2.2, 2.6, 3.2, 4.5, 12, 220, 1.9e5),
}
"""For `p < b` with b above the key, evenly spaced quantiles of b over the actual p.

Authors who can write a stricter bound mostly do. From scripts/bound_ratios.py.
"""


class Training(NamedTuple):
    """The data behind a calibration."""

    source: str
    sha256: str
    about: str
    pairs: int
    fields: Mapping[str, int]
    projects: Mapping[str, int]
    projects_by_field: Mapping[str, int]
    smallest_n: float
    median_n: float
    largest_n: float
    largest_z: float

    @classmethod
    def of(cls, pairs: Pairs, about: str) -> Self:
        n = n_from_fisher_se(pairs.se_o)
        fields, projects = (
            {name: int((labels == name).sum()) for name in sorted(set(labels) - {""})}
            for labels in (pairs.field, pairs.project)
        )
        return cls(
            Path(pairs.account.source).name,
            pairs.account.sha256,
            about,
            len(pairs),
            fields,
            projects,
            {name: len(set(pairs.project[pairs.field == name]) - {""}) for name in fields},
            round(n.min()),
            round(float(np.median(n))),
            round(n.max()),
            float(pairs.z_o.max()),
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Calibration:
    name: str
    model: PairModel
    draws: Draws
    """Equally weighted."""
    diagnostics: Diagnostics
    training: Training
    own_outcome: Outcome | None
    rules: Mapping[str, Rules]
    """For each outcome."""
    records: Mapping[str, Record]
    """For each outcome; empty where there were too few repeats to hold any out."""
    field_records: Mapping[str, Mapping[str, Record]]
    """The same for each of `FIELDS_APART` that it has. `records` then leaves those out."""
    bound_ratios: Mapping[float, tuple[float, ...]]
    """As `BOUND_RATIOS`. Where it is empty, a bound stands for every p below it."""

    @cached_property
    def prepared(self) -> Draws:
        return self.model.prepare(self.draws)

    @property
    def size(self) -> int:
        return len(next(iter(self.draws.values())))

    def record_for(self, outcome: str, field: int) -> Record | None:
        name = self.model.fields[field] if field >= 0 else ""
        return self.field_records.get(name, self.records).get(outcome)

    def outcome(self, name: str) -> Outcome:
        own = self.own_outcome
        return own if own and own.name.casefold() == name.casefold() else Outcome(name)
