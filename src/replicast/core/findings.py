"""The one table that sentences, papers, spreadsheet rows and command-line flags all become."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from replicast.core.account import Account, Places, combine, distinct_sources
from replicast.numerics.arrays import Bools, Column, Floats, Ints, Labels
from replicast.numerics.tails import LOG_2, critical_z, log_p_from_z, z_from_log_p

FEWEST_N = 4
"""The smallest sample whose Fisher z has a standard error."""
NOT_A_DISCOVERY_CLAIM = {
    "adjusted": "p adjusted for multiple tests",
    "trend": "test of trend or interaction",
    "noninferiority": "non-inferiority or equivalence test",
}
"""Flag columns whose p does not stand for a plain test of an effect, with the words for each."""


class Reading(NamedTuple):
    """What reports say about |z|: a point, NaN for a mere bound, and the range they stand for."""

    z: Floats
    low: Floats
    high: Floats


def reading_of_p(
    log_p: Floats, relation: Labels, decimals: ArrayLike, one_tailed: Bools | None = None
) -> Reading:
    """The |z| behind p-values printed to `decimals` places (infinity if exact).

    `p = .03` stands for .025 to .035, `p < .001` has no upper z, and a printed zero is a bound.
    A one-tailed p is doubled; above one half, it is an effect in the other direction. `low` is NaN
    where there is no p.
    """
    if one_tailed is not None and one_tailed.any():
        opposite = one_tailed & (relation == "=") & (log_p > -LOG_2) & (log_p < 0)
        log_p = log_p.copy()
        log_p[opposite] = np.log(-np.expm1(log_p[opposite]))
        reading = reading_of_p(log_p, relation, decimals)
        for z in reading:
            z[one_tailed] = z_from_log_p(log_p_from_z(z[one_tailed]) + LOG_2)
        return reading
    log_half_unit = -LOG_2 - np.asarray(decimals) * np.log(10)
    with np.errstate(divide="ignore", invalid="ignore"):
        log_largest = np.logaddexp(log_p, log_half_unit)
        log_smallest = log_p + np.log1p(-np.exp(np.minimum(log_half_unit - log_p, 0)))
    below = (relation == "<") | (relation == "<=")
    above = (relation == ">") | (relation == ">=")
    unstated = relation == "ns"
    zero = np.isneginf(log_p)
    z = z_from_log_p(log_p)
    low = np.where(below & ~zero, z, z_from_log_p(log_largest))
    high = np.where(above, z, z_from_log_p(log_smallest))
    low[(above & ~np.isnan(log_p)) | unstated] = 0
    high[below] = np.inf
    high[unstated] = critical_z(0.05)
    z[below | above | unstated | zero] = np.nan
    return Reading(z, low, high)


@dataclass(frozen=True, eq=False)
class Findings:
    """Columns of one length, a row for each finding.

    `z`, `z_low` and `z_high` are the `Reading`, always two-sided and without sign. Other columns
    are present only where the input has them, so a bare column of z costs no more than itself:

    - as printed: `p`, `p_relation`, `p_decimals`, `test`, `statistic`, `df1`, `df2`, `estimate`,
      `se`, `ci_low`, `ci_high`, `ci_level`. A t or r test has its degrees of freedom in `df1`;
    - the study: `sign` (1, -1 or NaN), `n`, `replication_n`, `field`, `paper`, `secondary_data`;
    - flags: `one_tailed` and those of `NOT_A_DISCOVERY_CLAIM`;
    - from text: `estimate_scale`, `statistic_relation`, and the check of p in `consistent`,
      `decision_error`, `p_computed` and `discrepancy`;
    - the place: `row`, or `document`, `section`, `start`, `end`, `text` and `sentence`; and
      `file`, where there are several;
    - the record: `journal`, `year`, `publication_type`, and any column that a user names.

    Numbers are floats with NaN for missing, flags are booleans, and labels are objects with "".
    """

    z: Floats
    z_low: Floats
    z_high: Floats
    columns: Mapping[str, Column]
    account: Account

    def __len__(self) -> int:
        return len(self.z)

    @property
    def is_bound(self) -> Bools:
        return np.isnan(self.z)

    def numbers(self, name: str) -> Floats:
        return self._column(name, np.array(np.nan))

    def labels(self, name: str) -> Labels:
        return self._column(name, np.array("", dtype=object))

    def flags(self, name: str) -> Bools:
        return self._column(name, np.array(False))

    def _column(self, name: str, missing: Column) -> Column:
        return self.columns[name] if name in self.columns else np.broadcast_to(missing, len(self))

    def with_columns(self, **columns: Column) -> Self:
        return replace(self, columns={**self.columns, **columns})

    def note(self, *sentences: str) -> Self:
        return replace(self, account=self.account.note(*sentences))

    def take(self, rows: Ints | Bools) -> Self:
        """Some of the rows, under the same account. Use `exclude` to leave rows out of a result."""
        columns = {name: column[rows] for name, column in self.columns.items()}
        return type(self)(self.z[rows], self.z_low[rows], self.z_high[rows], columns, self.account)

    def exclude(self, rows: Bools, reason: str) -> Self:
        """Leave out `rows`, and count them in the account."""
        if not rows.any():
            return self
        account = self.account.exclude(reason, self.places(rows))
        return replace(self.take(~rows), account=account)

    def places(self, rows: Bools) -> Places:
        """Where a user finds each of `rows`."""
        blank = np.broadcast_to(np.array("", dtype=object), int(np.count_nonzero(rows)))
        named = (
            self.columns[n][rows] if n in self.columns else blank for n in ("document", "file")
        )
        return Places(self.numbers("row")[rows], *named)


def without_unusable(findings: Findings) -> Findings:
    p = findings.numbers("p")
    impossible = np.isnan(findings.z_low) & ((p < 0) | (p > 1))
    findings = findings.exclude(impossible, "p is not between 0 and 1")
    return findings.exclude(np.isnan(findings.z_low), "no usable statistic")


def concatenate(parts: Sequence[Findings]) -> Findings:
    """Stack tables. A column that only some have is missing in the others."""
    if len(parts) == 1:
        return parts[0]
    names = distinct_sources([part.account for part in parts])
    are_several = sum(bool(part.account.source) for part in parts) > 1
    parts = [
        part.with_columns(file=np.broadcast_to(np.array(name, dtype=object), len(part)))
        if len(part.account.tables) == 1 and are_several
        else part
        for part, name in zip(parts, names, strict=True)
    ]
    kinds = {name: column.dtype.kind for part in parts for name, column in part.columns.items()}
    getters = {"b": Findings.flags, "O": Findings.labels}
    return Findings(
        np.concatenate([part.z for part in parts]),
        np.concatenate([part.z_low for part in parts]),
        np.concatenate([part.z_high for part in parts]),
        {
            name: np.concatenate([getters.get(kind, Findings.numbers)(p, name) for p in parts])
            for name, kind in kinds.items()
        },
        combine([part.account for part in parts]),
    )
