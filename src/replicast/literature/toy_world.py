"""A toy world in which honest studies and a publication filter inflate the published effect."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from replicast.core.account import Account
from replicast.core.estimates import Columns, Records
from replicast.literature.models.worlds import ALPHA, World
from replicast.numerics.arrays import Bools, Floats
from replicast.numerics.tails import critical_z
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary

PARTICIPANTS = 100
SE: float = 2 / PARTICIPANTS**0.5
"""Of Cohen's d, for two groups of equal size."""


class Averages(NamedTuple):
    """NaN without a study."""

    studies: int
    found: float
    true: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ToyWorld(Result):
    """Effects are Cohen's d, a study each, in the order in which they were run."""

    world: World
    true: Floats
    found: Floats
    published: Bools

    @property
    def threshold(self) -> float:
        """A study that finds more than this is significant."""
        return critical_z(ALPHA) * SE

    def averages(self, *, published: bool, first: int | None = None) -> Averages:
        """Over all, or only the published, of the `first` studies."""
        rows = np.flatnonzero((self.published | (not published))[:first])
        if not len(rows):
            return Averages(0, np.nan, np.nan)
        return Averages(len(rows), float(self.found[rows].mean()), float(self.true[rows].mean()))

    def _answer(self) -> Mapping[str, Any]:
        return {
            "all": self.averages(published=False),
            "published": self.averages(published=True),
            "studies": Records(self._table()),
        }

    def _table(self) -> Columns:
        return {
            "study": np.arange(1, len(self.found) + 1),
            "true_effect": self.true,
            "estimate": self.found,
            "se": np.full(len(self.found), SE),
            "published": self.published,
        }

    def _summary(self) -> Summary:
        from replicast.literature.words.toy_world import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.literature.figures.toy_world import figures

        return figures(self)

    def _animation(self) -> Iterable[Any]:
        from replicast.literature.figures.toy_world import frames

        return frames(self)


def run_studies(world: World, n: int, *, level: float = 0.95, seed: int = 0) -> ToyWorld:
    """A study appears if it is significant in the hoped-for direction, or else by luck."""
    rng = np.random.default_rng(seed)
    effects, shares = world.kinds
    true = rng.choice(effects, n, p=shares)
    z = true + rng.normal(size=n)
    return ToyWorld(
        world=world,
        true=true * SE,
        found=z * SE,
        published=(z > critical_z(ALPHA)) | (rng.random(n) < world.publication),
        account=Account("", n),
        level=level,
    )
