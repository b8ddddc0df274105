"""The published criteria of replication success, and the one verdict that they add up to."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr, ndtri

from replicast.numerics.arrays import Bools, Floats, Labels
from replicast.replication.models.pairs import SIGNIFICANT_Z

ALPHA = 0.05
SCEPTICAL_LEVEL = 0.025
STRONG_EVIDENCE = 10.0
"""A Bayes factor beyond this, either way, settles the matter."""
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_Z_AT_33_POWER = SIGNIFICANT_Z + float(ndtri(0.33))


class Criteria(NamedTuple):
    """Each has an entry for each pair. docs/methods/compare.md defines them."""

    sceptical_p: Floats
    prediction_p: Floats
    small_telescopes_p: Floats
    bayes_factor: Floats

    @classmethod
    def of(cls, estimate_o: Floats, se_o: Floats, estimate_r: Floats, se_r: Floats) -> Self:
        """Both estimates are in the same units, and signed so that the original is positive."""
        z_o, z_r, spread = estimate_o / se_o, estimate_r / se_r, np.hypot(se_o, se_r)
        gap = (estimate_r - estimate_o) / spread
        with np.errstate(over="ignore"):
            bayes_factor = np.exp((z_r * z_r - gap * gap) / 2) * se_r / spread
        return cls(
            ndtr(-_sceptical_z(z_o, z_r, np.square(se_o / se_r)) * np.sqrt(_GOLDEN_RATIO)),
            2 * ndtr(-np.abs(gap)),
            ndtr(z_r - _Z_AT_33_POWER * se_o / se_r),
            bayes_factor,
        )


def _sceptical_z(z_o: Floats, z_r: Floats, c: Floats) -> Floats:
    """The root of (z_o²/z² − 1)(z_r²/z² − 1) = c, in a form that stays exact at c = 1."""
    product = z_o * z_r
    root = np.hypot(z_o * z_o - z_r * z_r, 2 * np.sqrt(c) * product)
    z: Floats = product * np.sqrt(2 / np.maximum(z_o * z_o + z_r * z_r + root, 1e-300))
    return z


def verdicts(criteria: Criteria, is_claim: Bools, z_r: Floats, is_smaller: Bools) -> Labels:
    """A repeat that is not significant has failed only if it is evidence against the original."""
    falls_short = (criteria.small_telescopes_p < ALPHA) | (
        is_smaller & (criteria.prediction_p < ALPHA)
    )
    significant = z_r > SIGNIFICANT_Z
    rules = {
        "no claim": ~is_claim,
        "reversed": z_r < -SIGNIFICANT_Z,
        "smaller": significant & falls_short,
        "replicated": significant,
        "failed": falls_short | (criteria.bayes_factor < 1 / STRONG_EVIDENCE),
    }
    return np.select(list(rules.values()), list(rules), "inconclusive").astype(object)
