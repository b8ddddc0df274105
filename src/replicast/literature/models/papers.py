"""Results that come from one paper: their weights, and what their likeness costs in precision."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from replicast.core.findings import Findings
from replicast.numerics.arrays import Bools, Floats, Ints, clusters

FEWEST_PAPERS = 3
"""With fewer, the differences between papers cannot be measured."""


def paper_codes(findings: Findings) -> Ints | None:
    """A number for each paper, None where papers are unknown. An unlabelled row stands alone."""
    labels = findings.columns.get("paper")
    return labels if labels is None or labels.dtype.kind == "i" else clusters(labels)


@dataclass(frozen=True, eq=False)
class Papers:
    """Each paper has a weight of one, shared among its results."""

    weights: Floats
    units: Ints | None
    """Which results vary together; None if all are independent."""
    count: int | None
    """How many papers there are, if that is known."""

    @classmethod
    def of(cls, findings: Findings, significant: Bools) -> Self:
        codes = paper_codes(findings)
        if codes is None:
            return cls(np.broadcast_to(1.0, len(findings)), None, None)
        count = int(np.count_nonzero(np.bincount(codes)))
        if np.count_nonzero(np.bincount(codes[significant])) < FEWEST_PAPERS:
            # Results stand in for papers. Only a value that is listed again is no new evidence.
            values = np.where(findings.z_low == findings.z_high, findings.z, -np.arange(len(codes)))
            codes = np.unique(codes + 1j * np.minimum(values, 1e6), return_inverse=True)[1]
        sizes = np.bincount(codes)
        return cls(1 / sizes[codes], codes if sizes.max() > 1 else None, count)

    def take(self, rows: Bools) -> Self:
        units = None if self.units is None else self.units[rows]
        return type(self)(self.weights[rows], units, self.count)

    def variance_ratio(self, scores: Floats) -> float:
        """The variance of a weighted sum of scores, over that of as many independent results.

        It is largest if a paper's results are all alike: one, where they share a weight of one (Rao
        and Scott 1981). It is raised, as Student's t is, for having been estimated from few papers.
        """
        if self.units is None:
            return 1.0
        worst = max(np.square(np.bincount(self.units, self.weights)).sum() / self.weights.sum(), 1)
        centred = self.weights * (scores - self.weights @ scores / self.weights.sum())
        spread = centred @ (centred / self.weights)
        if spread < 1e-20:
            return float(worst)
        totals = np.square(np.bincount(self.units, centred))
        # Satterthwaite's degrees of freedom, with 3 for the kurtosis of a normal total.
        df = 3 * totals.sum() ** 2 / max(np.square(totals).sum(), 1e-300)
        df = max(min(df, np.count_nonzero(totals)) - 1, 2)
        caution = (special.stdtrit(df, 0.975) / special.ndtri(0.975)) ** 2 * (df + 1) / df
        return float(np.clip(caution * totals.sum() / spread, self.weights.min() / 10, worst))
