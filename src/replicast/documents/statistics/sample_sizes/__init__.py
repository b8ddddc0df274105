"""The size of a sample as a passage states it: `80 people`, `300 cases and 500 controls`.

A passage counts many things: those screened, each arm, those who died. A fitted network scores
each count as the whole sample and as one of its groups. The likeliest total is taken.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from replicast.documents.statistics.sample_sizes.candidates import candidates_of
from replicast.documents.statistics.sample_sizes.evidence import evidence_of
from replicast.documents.statistics.sample_sizes.network import POOLING, scores_of
from replicast.documents.statistics.sample_sizes.totals import SampleSize, likeliest
from replicast.documents.statistics.sample_sizes.words import Vocabulary
from replicast.numerics.arrays import Column

__all__ = ["WEIGHTS", "SampleSize", "sample_sizes"]

WEIGHTS = Path(__file__).with_name("weights.npz")
_CHARACTERS_AT_ONCE = 120_000


def sample_sizes(passages: Sequence[str]) -> list[SampleSize | None]:
    """For each passage of plain, unwrapped text. Many at once cost far less than one at a time."""
    sizes: list[SampleSize | None] = [None] * len(passages)
    batch = np.cumsum([0, *map(len, passages)])[:-1] // _CHARACTERS_AT_ONCE
    firsts = np.unique(batch, return_index=True)[1].tolist()
    for first, end in zip(firsts, [*firsts[1:], len(passages)], strict=False):
        found = candidates_of(passages[first:end])
        if len(found.values):
            vocabulary, weights = _fitted()
            for at, size in likeliest(found, scores_of(evidence_of(found, vocabulary), weights)):
                sizes[first + at] = size
    return sizes


@cache
def _fitted() -> tuple[Vocabulary, dict[str, Column]]:
    with np.load(WEIGHTS) as file:
        weights = {name: file[name].astype(np.float32) for name in file if name != "keys"}
        return Vocabulary(file["keys"]), weights | {"pooling": POOLING}
