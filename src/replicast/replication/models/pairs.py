"""Pairs of an original study and its repeat."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from replicast.core.account import Account
from replicast.numerics.arrays import Bools, Column, Floats, Ints, Labels
from replicast.numerics.tails import critical_z
from replicast.replication.models.belief import Repeat

SIGNIFICANT_Z = critical_z(0.05)
JUST_SIGNIFICANT_P = 0.0499
"""Where a result is put that was presented as significant but recomputes to just above .05."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Pairs:
    """Columns of one length. Effects are Fisher z, signed so that each original is positive.

    An original without a repeat has NaN in `estimate_r` and `se_r`. A missing label is "".
    """

    estimate_o: Floats
    se_o: Floats
    estimate_r: Floats
    se_r: Floats
    study: Labels
    field: Labels
    project: Labels
    paper: Labels
    fold: Labels
    secondary_data: Bools
    original_authors: Bools
    sign_known: Bools
    """False where only the size of `estimate_r` is known."""
    own_outcome: Floats
    """The user's yes/no column as 1, 0 or NaN."""
    row: Ints
    account: Account

    def __len__(self) -> int:
        return len(self.estimate_o)

    @property
    def z_o(self) -> Floats:
        return self.estimate_o / self.se_o

    @property
    def has_repeat(self) -> Bools:
        return ~np.isnan(self.estimate_r)

    def columns(self, name_scale: bool = False) -> dict[str, Column]:
        labels = [name for name in ("field", "project", "paper") if any(getattr(self, name))]
        effects = ("estimate_o", "se_o", "estimate_r", "se_r")
        return {
            **{name: getattr(self, name) for name in ("row", "study", *labels)},
            **{name + "_fisher_z" * name_scale: getattr(self, name) for name in effects},
        }

    def take(self, rows: Ints | Bools) -> Self:
        names = (column.name for column in fields(self) if column.name != "account")
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    def repeats(self, rows: slice | Ints = slice(None)) -> Repeat:
        unsigned = ~self.sign_known[rows, None]
        estimate, se = self.estimate_r[rows, None], self.se_r[rows, None]
        return Repeat(estimate, se, unsigned if unsigned.any() else None)

    def exclude(self, rows: Bools, reason: str) -> Self:
        return replace(self.take(~rows), account=self.account.exclude(reason, self.row[rows]))

    def without_repeats(self, hidden: Ints | Bools) -> Self:
        estimate_r = self.estimate_r.copy()
        estimate_r[hidden] = np.nan
        return replace(self, estimate_r=estimate_r)
