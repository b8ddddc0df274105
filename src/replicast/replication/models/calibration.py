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


class Training(NamedTuple):
    """The data behind a calibration."""

    source: str
    sha256: str
    about: str
    pairs: int
    fields: Mapping[str, int]
    projects: Mapping[str, int]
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

    @cached_property
    def prepared(self) -> Draws:
        return self.model.prepare(self.draws)

    def outcome(self, name: str) -> Outcome:
        own = self.own_outcome
        return own if own and own.name.casefold() == name.casefold() else Outcome(name)
