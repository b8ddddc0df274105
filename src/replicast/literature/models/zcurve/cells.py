"""Reports pooled into cells of |z| whose edges are those of rounded p-values.

`p = .02` then fills one cell, together with every exact value that would be printed so. That stays
right where the number of decimals depends on the value, as it does in most journals' styles.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from replicast.core.findings import Findings
from replicast.core.rounding import SLACK, fitting_window, last_trusted, splits_no_report
from replicast.literature.models.zcurve.components import certain_from
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Floats, Ints

_DF_STEPS = 240
_AT_FILTERS = tails.z_from_p([0.0105, 0.0055, 0.00105])


@dataclass(frozen=True, eq=False)
class Bounds:
    """Distinct reports such as `p < .01`, as ranges of |z|, with the weight of each."""

    low: Floats
    high: Floats
    counts: Floats


@dataclass(frozen=True, eq=False)
class Cells:
    threshold: float
    edges: Floats
    """Each cell's lower edge. The first is the window; the last cell has no upper end."""
    dfs: Floats
    """The `kinds_of_test` that occur, always ending with infinity."""
    counts: Floats
    """(dfs, edges): the weight of the results that have a value."""
    highs: Floats
    """(dfs, edges): each cell's upper edge. With few df, the cells end sooner."""
    bounds: Bounds
    places: Ints
    """For each result, its place in the flattened counts followed by the bounds."""
    hundredths: Floats
    """The weight of the reports `p = .01` and of `p = .02`."""
    fitted: int
    """How many results are certainly inside the window."""

    def above(self, z: float) -> Self:
        """The cells from the first edge at `z` or beyond. `places` no longer applies to them."""
        first = np.searchsorted(self.edges[:-1], z - SLACK)
        edges, counts, highs = (part[..., first:] for part in (self.edges, self.counts, self.highs))
        return replace(self, edges=edges, counts=counts, highs=highs)


def degrees_of_freedom(findings: Findings) -> Floats:
    """Of each t, r or F(1, df) test, pooled in even steps of 1/df. Infinity for the others."""
    if "df1" not in findings.columns:
        return np.broadcast_to(np.inf, len(findings))
    test, first = findings.labels("test"), findings.numbers("df1")
    df = np.where((test == "F") & (first == 1), findings.numbers("df2"), np.nan)
    df = np.where((test == "t") | (test == "r"), first, df)
    df = np.where((df > 0) & ~findings.is_bound, np.maximum(np.round(df), 1), np.inf)
    with np.errstate(divide="ignore"):
        return np.where(df < 16, df, _DF_STEPS / np.round(_DF_STEPS / df))


def kinds_of_test(findings: Findings) -> Floats:
    """The degrees of freedom, negative for a one-tailed test."""
    df, one_tailed = degrees_of_freedom(findings), findings.flags("z_of_one_tail")
    return np.where(one_tailed & ~findings.is_bound, -df, df) if one_tailed.any() else df


def _cell_edges(findings: Findings, alpha: float, top: float, whole: bool) -> Floats:
    threshold, window = tails.critical_z(alpha), fitting_window(findings, alpha)
    units = 10.0 ** -np.arange(2, 100)[:, None]
    coarse = tails.z_from_p(units * [1.5, 0.5]).ravel()
    fine = tails.z_from_p(
        np.append(units * [4.5, 3.5, 2.5], [0.65, 0.45, 0.35, 0.25, 0.15, 0.095, 0.075, 0.055])
    )
    # Where rounding allows, cells also end at the usual filters: .01, .005 and .001.
    extra = [edge for edge in _AT_FILTERS if splits_no_report(findings, edge)]
    if _AT_FILTERS[1] in extra:
        coarse = np.delete(coarse, 1)
    edges = np.sort(np.concatenate([coarse, fine[fine < threshold + 1.1], extra]))
    below = np.append(0, edges[edges < threshold - SLACK]) if whole else np.empty(0)
    return np.concatenate([below, [window], edges[(edges > window + SLACK) & (edges < top)]])


def pool(
    everything: Findings, rows: Bools, weights: Floats, alpha: float, strictest: float, whole: bool
) -> Cells:
    """Pool these rows, far enough up to see past a filter at the level `strictest`.

    Unless the `whole` range is wanted, what lies below the fitting window is left out.
    """
    dfs, kinds = _numbered(kinds_of_test(everything)[rows])
    findings = replace(everything, columns={}).take(rows)
    edges = _cell_edges(findings, alpha, certain_from(strictest, np.inf), whole)
    end = last_trusted(findings, everything.numbers("p")[rows] == 0)
    edges = edges[edges < max(end, edges[0]) + SLACK]
    bound = findings.is_bound
    beyond = weight_beyond(edges, findings, np.where(bound, 0, weights), kinds, len(dfs))
    tops = np.searchsorted(edges, [certain_from(strictest, df) for df in dfs], "right") - 1
    beyond[np.arange(len(edges)) > tops[:, None]] = 0
    counts = np.maximum(-np.diff(beyond, append=0), 0)

    places = np.searchsorted(edges[1:], findings.z, "right")
    np.minimum(places, tops[kinds], out=places)
    places += kinds * len(edges)
    low, high, which = distinct_ranges(findings.z_low[bound], findings.z_high[bound], edges[-1])
    bounds = Bounds(low, high, np.bincount(which, weights[bound]).astype(np.float64))
    places[bound] = counts.size + which
    highs = np.where(np.arange(len(edges)) < tops[:, None], np.append(edges[1:], np.inf), np.inf)
    hundredths = np.array([weights @ _printed_as(findings, p) for p in (0.01, 0.02)])
    threshold, fitted = tails.critical_z(alpha), _count_inside(findings, edges[0])
    return Cells(threshold, edges, dfs, counts, highs, bounds, places, hundredths, fitted)


def _numbered(df: Floats) -> tuple[Floats, Ints]:
    dfs = np.unique(np.append(df[df < np.inf], np.inf))
    return dfs, np.searchsorted(dfs, df) if len(dfs) > 1 else np.broadcast_to(0, len(df))


def _printed_as(findings: Findings, p: float) -> Bools:
    """Which findings give this p to two decimals."""
    low, high = tails.z_from_p([p + 0.005, p - 0.005])
    spans: Bools = (np.abs(findings.z_low - low) < SLACK) & (findings.z_high > high - SLACK)
    return spans & ~findings.is_bound


def _count_inside(findings: Findings, window: float) -> int:
    """None count if they say no more than that they are inside."""
    inside = np.fmax(findings.z_low, findings.z) >= window - SLACK
    says_more = inside & ~(findings.is_bound & (findings.z_low < window + SLACK))
    return int(inside.sum()) if says_more.any() else 0


def distinct_ranges(
    low: Floats, high: Floats, top: float, steps: int = 1000
) -> tuple[Floats, Floats, Ints]:
    """The ranges that differ by a step or more below `top`, and which of them each row has."""
    low, high = np.minimum(low, top), np.where(high > top, np.inf, high)
    keys = np.round(low * steps) * 1e6 + np.round(np.minimum(high, top + 1) * steps)
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return low[first], high[first], which


def weight_beyond(
    edges: Floats, findings: Findings, weights: Floats, kinds: Ints | int = 0, kind_count: int = 1
) -> Floats:
    """(kinds, edges): the weight above each edge. A rounded value is spread over its range."""
    width = len(edges) + 1
    passed = np.searchsorted(edges, findings.z_low + SLACK, "right")
    whole = np.bincount(kinds * width + passed, weights, kind_count * width).reshape(-1, width)
    beyond = np.cumsum(whole[:, :0:-1], axis=1, dtype=np.float64)[:, ::-1]
    uppers = np.append(edges, np.inf)
    rows = np.flatnonzero((findings.z_high - SLACK > uppers[passed]) & (weights > 0))
    kind, edge = np.broadcast_to(kinds, len(weights))[rows], passed[rows]
    while len(rows):
        low, high = findings.z_low[rows], findings.z_high[rows]
        np.add.at(beyond, (kind, edge), weights[rows] * (1 - (edges[edge] - low) / (high - low)))
        further = high - SLACK > uppers[edge + 1]
        rows, kind, edge = rows[further], kind[further], edge[further] + 1
    return beyond
