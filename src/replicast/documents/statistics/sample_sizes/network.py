"""The small network that scores candidates. scripts/sample_sizes.py fits it.

It uses only what NumPy's arrays and PyTorch's share, so that fitting and reading run one code.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from replicast.documents.statistics.sample_sizes.evidence import (
    AFTER,
    BEFORE,
    FROM_NOUN,
    NEIGHBOURS,
    Evidence,
)

_NEVER = 1e4
_NEAREST = [(offset, offset + 1) for offset in range(-3, 2)]
_STRETCHES = [*_NEAREST, (-7, 0), (-BEFORE, 0), (0, 5), (0, 12), (0, AFTER)]
_STRETCHES += [(AFTER, AFTER + 1), (AFTER + 1, AFTER + 2), (AFTER + 1, AFTER + FROM_NOUN)]
_OFFSETS = np.arange(-BEFORE, AFTER + FROM_NOUN)
POOLING = np.array(
    [((start <= _OFFSETS) & (end > _OFFSETS)) / (end - start) ** 0.4 for start, end in _STRETCHES],
    dtype=np.float32,
)
"""The nearest words count one by one. A verb may stand anywhere, so the rest count in bags."""


class Scores(NamedTuple):
    """In logs, against 0 for a passage that states no sample. A sum adds those of its groups."""

    whole: Any
    first_group: Any
    next_group: Any
    """For each candidate and each of its neighbours."""
    last_group: Any


def scores_of(
    evidence: Evidence, weights: Mapping[str, Any], thinned: Callable[[Any], Any] = lambda x: x
) -> Scores:
    """`thinned` is the dropout of fitting."""
    words, own, is_barred, neighbours, is_linked, pairs, previous = evidence
    context = (weights["pooling"] @ weights["meanings"][words]).reshape(len(words), -1)
    alone = (thinned(context) @ weights["context"] + own @ weights["own"] + weights["bias"]).clip(0)
    earlier, later = alone @ weights["earlier"] + weights["pair_bias"], alone @ weights["later"]
    together = (earlier[:, None] + later[neighbours] + pairs @ weights["pairs"]).clip(0)
    together = together * is_linked[:, :, None]
    # A count is less likely the sample if a better one stands next to it.
    ahead, behind = together.sum(1), together[previous, range(NEIGHBOURS)].sum(1)
    beside = alone @ weights["alone"] + ahead @ weights["ahead"] + behind @ weights["behind"]
    roles = (alone + beside.clip(0)) @ weights["roles"] + weights["role_bias"]
    roles = roles - _NEVER * is_barred[:, None]
    link = together @ weights["link"] + roles[:, 2][neighbours] - _NEVER * ~is_linked
    return Scores(roles[:, 0], roles[:, 1], link, roles[:, 3])
