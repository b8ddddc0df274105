"""What it can mean for a repeat to succeed."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from replicast.numerics.arrays import Floats
from replicast.replication.models.belief import Belief
from replicast.replication.models.model import Studies
from replicast.replication.models.pairs import SIGNIFICANT_Z, Pairs

BUILT_IN = ("significant", "same-sign", "inside-interval")


@dataclass(frozen=True)
class Outcome:
    """One of `BUILT_IN`, or a yes/no column of the user's.

    Such a column is forecast through significance: `counts` holds its yeses and noes among
    significant repeats and among the others. Without counts the two are taken to be the same.
    """

    name: str = "significant"
    counts: tuple[int, ...] = ()

    @property
    def is_own(self) -> bool:
        return self.name not in BUILT_IN

    def happened(self, pairs: Pairs) -> Floats:
        """1, 0 or NaN for each pair."""
        if self.is_own:
            return pairs.own_outcome
        match self.name:
            case "same-sign":
                success = pairs.estimate_r > 0
            case "inside-interval":
                success = np.abs(pairs.estimate_r - pairs.estimate_o) < SIGNIFICANT_Z * pairs.se_o
            case _:
                success = pairs.estimate_r > SIGNIFICANT_Z * pairs.se_r
        # Without its sign a repeat is still known to be significant or not.
        is_known = pairs.has_repeat & (pairs.sign_known | (self.name == "significant"))
        return np.where(is_known, success, np.nan)

    def learned_from(self, pairs: Pairs) -> Self:
        if not self.is_own:
            return self
        significant = Outcome().happened(pairs)
        cells = ((significant == a) & (pairs.own_outcome == b) for a in (1, 0) for b in (1, 0))
        return replace(self, counts=tuple(int(cell.sum()) for cell in cells))

    def chance(self, belief: Belief, studies: Studies, se_r: Floats) -> Floats:
        if self.name == "same-sign":
            return belief.repeat_exceeds(0.0, se_r)
        if self.name == "inside-interval":
            reach = SIGNIFICANT_Z * studies.se
            above_low = belief.repeat_exceeds(studies.estimate - reach, se_r)
            return above_low - belief.repeat_exceeds(studies.estimate + reach, se_r)
        significant = belief.repeat_exceeds(SIGNIFICANT_Z * se_r, se_r)
        if not self.counts:
            return significant
        yes, no = np.reshape(self.counts, (2, 2)).T[:, :, None] + 0.5
        given, otherwise = np.random.default_rng(0).beta(yes, no, (2, significant.shape[1]))
        linked: Floats = otherwise + (given - otherwise) * significant
        return linked
