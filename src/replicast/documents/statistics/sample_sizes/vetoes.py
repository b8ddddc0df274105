"""Counts that are too plainly no sample to be left to the network, which sees them as context."""

import numpy as np

from replicast.documents.statistics.sample_sizes.candidates import Candidates
from replicast.documents.statistics.sample_sizes.cues import are
from replicast.numerics.arrays import Bools

_FEW_CARERS = 100


def are_no_sample(found: Candidates) -> Bools:
    """Those lost, cited or screened, a pretest's, a rate, and the few who treated the sample."""
    opening = np.searchsorted(found.words.starts, found.offsets - 1)[found.passage, None]
    before = found.cues[np.maximum(found.first_words[:, None] - 1 - np.arange(5), opening)]
    noun, verb, second = found.cues.take(found.nouns + np.arange(3)[:, None], mode="clip")
    fate = np.where(are("were", verb), second, verb)

    def is_followed_by(others: Bools) -> Bools:
        last = np.zeros(len(found.offsets), np.intp)
        last[found.passage[others]] = found.starts[others]
        is_followed: Bools = found.starts < last[found.passage]
        return is_followed

    is_first = np.diff(found.passage, prepend=-1) > 0
    is_pool, is_sample = (are(k, before[:, 0]) | are(k, fate) for k in ("pool", "sample"))
    are_none: Bools = (
        are("removal", before[:, 0])
        | are("loss", fate)
        | are("citation", before).any(axis=1)
        | (are("trial run", before).any(axis=1) & ~is_first)
        | (are("rate", verb) & (found.groups == 1))
        | (is_pool & is_followed_by(is_sample))
        | (
            are("carers", noun)
            & (found.values < _FEW_CARERS)
            & is_followed_by(are("cared for", noun))
        )
    )
    return are_none
