"""Two-class models of a literature's p-values: a share of nulls, and one family of real effects."""

from collections.abc import Callable, Mapping

from replicast.literature.models.p_mixtures.beta import bum, jager_leek
from replicast.literature.models.p_mixtures.filtered import publication_filter
from replicast.literature.models.p_mixtures.fit import MixtureFit
from replicast.literature.models.p_mixtures.probit import alt_bmm, bmm

__all__ = ["METHODS", "MixtureFit"]

METHODS: Mapping[str, Callable[..., MixtureFit]] = {
    "jager-leek": jager_leek,
    "bmm": bmm,
    "alt-bmm": alt_bmm,
    "bum": bum,
    "filter": publication_filter,
}
"""Each is called as `method(findings, alpha=, level=, seed=)`."""
