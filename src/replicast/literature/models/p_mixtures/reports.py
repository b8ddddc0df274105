"""Choosing the reports that a model can use, and pooling them into a few hundred cells."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from replicast.core.account import Account
from replicast.core.findings import Findings
from replicast.core.rounding import SLACK, is_significant, may_be_either
from replicast.errors import InputError
from replicast.literature.models.papers import paper_codes
from replicast.numerics.arrays import Floats, Ints
from replicast.numerics.tails import critical_z, p_from_z

FEWEST = 10
# In log(1 + z): cells are .018 wide at z = 2 and .04 at z = 6.
_CELL_WIDTH = 0.006
# A p converts to an infinite z once 1 - p/2 rounds to 1, which is only known to happen above here.
_INFINITE_FROM = 8.0


@dataclass(frozen=True, eq=False)
class PooledReports:
    """Reports of |z| above `edge`. A cell is a point where `low` equals `high`."""

    low: Floats
    high: Floats
    count: Floats
    edge: float
    cell_of_row: Ints
    paper_of_row: Ints | None
    """None where no paper has two rows."""
    account: Account

    @cached_property
    def intervals(self) -> tuple[Floats, Ints]:
        """The distinct ends of the cells that are not points, and where each cell's two are.

        The whole window comes last, as one more interval.
        """
        ends = np.array([self.low, self.high])[:, self.low < self.high]
        edges, places = np.unique(np.column_stack([ends, (self.edge, np.inf)]), return_inverse=True)
        return edges, places


def significant_cells(findings: Findings, alpha: float, edge: float) -> PooledReports:
    """The reports that lie wholly above `edge`, which is at or just above the critical z."""
    critical = critical_z(alpha)
    low, high, is_bound = findings.z_low, findings.z_high, findings.is_bound
    only_significant = is_bound & np.isinf(high) & (np.abs(low - critical) < SLACK)
    reasons = {
        "may or may not be significant": may_be_either(findings, alpha),
        "not significant": ~is_significant(findings, alpha),
        f"says only that p is below {alpha:g}": only_significant,
        f"above p = {p_from_z(edge):.3g}, where rounding blurs the threshold": low < edge - SLACK,
    }
    account, used = findings.account, np.ones(len(findings), dtype=bool)
    for reason, rows in reasons.items():
        account = account.exclude(reason, findings.places(rows & used))
        used &= ~rows
    if used.sum() < FEWEST:
        raise InputError(
            f"{account.source or 'The input'} has {used.sum():,} usable results with p below "
            f"{alpha:g}, out of {len(findings):,}. This method needs at least {FEWEST}."
        )
    return _pool(replace(findings.take(used), account=account), edge, critical)


def all_cells(findings: Findings, alpha: float) -> PooledReports:
    """Every report, for the models that need results on both sides of the threshold."""
    below, above = np.bincount(
        is_significant(findings, alpha)[~may_be_either(findings, alpha)], minlength=2
    )
    if min(below, above) < FEWEST:
        raise InputError(
            f"{findings.account.source or 'The input'} has {above:,} significant and {below:,} "
            f"non-significant results. This method needs at least {FEWEST} of each."
        )
    return _pool(findings, 0.0, critical_z(alpha))


def _pool(findings: Findings, edge: float, critical: float) -> PooledReports:
    """Each cell lies at the mean of its reports, and no cell of points straddles `critical`."""
    low, high, account = np.maximum(findings.z_low, edge), findings.z_high, findings.account
    if not np.any((low > 0) & np.isfinite(high)):
        raise InputError(
            f"{account.source or 'The input'} has only bounds, such as p < .001, which leave the "
            "shape of the p-values open. This method needs some reported values."
        )
    low = np.where(np.isinf(low), _INFINITE_FROM, low)
    start, end = ((np.log1p(z) - np.log1p(critical)) / _CELL_WIDTH for z in (low, high))
    is_open, is_point = np.isinf(high), end - start < 0.5
    low, high = (np.where(is_point, (low + high) / 2, z) for z in (low, high))
    first = np.floor(np.where(is_point, (start + end) / 2, start) + SLACK)
    span = np.select([is_point, is_open], [0, 1], 2 + np.ceil(end - SLACK) - first)
    _, cell_of_row = np.unique(first * (span.max() + 1) + span, return_inverse=True)
    count = np.bincount(cell_of_row).astype(np.float64)
    low, high = (np.bincount(cell_of_row, z) / count for z in (low, high))
    papers = paper_codes(findings)
    if papers is not None and np.bincount(papers).max() == 1:
        papers = None
    return PooledReports(low, high, count, edge, cell_of_row, papers, account)
