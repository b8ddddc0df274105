"""An archive pooled into cells, and the filters that it may have passed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from replicast.experiments.models.trials import Chance, CountTrials, NormalTrials, Trials
from replicast.numerics.arrays import Bools, Floats, Ints

_LOG_SE_STEP = 0.35
_FEW_CELLS, _MANY_CELLS, _TESTS_FOR_CHANCES = 500, 2000, 600


class Bar(NamedTuple):
    """The z that a test must pass to be sure of a place in the archive."""

    z: float
    two_sided: bool = False

    def fails(self, z: Floats) -> Bools:
        return (np.abs(z) if self.two_sided else z) <= self.z


class Cells:
    """Tests alike in z and precision, each group represented by its most central test."""

    def __init__(self, trials: Trials, bars: Sequence[Bar]) -> None:
        z, log_se = trials.z, np.log(trials.normal.se)
        # Steps of z widen beyond about 5, where shrinkage hardly depends on them.
        across = 5 * np.arcsinh(z / 5) / (0.2 if len(z) < 30_000 else 0.1)
        step = max(min(_LOG_SE_STEP, 0.5 * log_se.std()), np.ptp(log_se) / 30, 0.05)
        down = (log_se - log_se.min()) / step
        sides = sum(bar.fails(z) << at for at, bar in enumerate(bars))
        # Few successes fall on a lattice, whose points must not be merged if they are few too.
        is_lattice = isinstance(trials, CountTrials) and np.median(log_se) > np.log(0.1)
        # The more winners, the smaller the error that merging may add to their mean.
        most = np.clip(np.count_nonzero(z > bars[0].z), _FEW_CELLS, _MANY_CELLS)
        for fineness in (8, 4, 2, 1) if is_lattice else (1,):
            key = np.floor(across * fineness) * 256 + np.floor(down * fineness)
            _, self.of_test, sizes = np.unique(
                key * 2 ** len(bars) + sides, return_inverse=True, return_counts=True
            )
            if len(sizes) <= most:
                break
        distance = sum(
            np.square(place - (np.bincount(self.of_test, place) / sizes)[self.of_test])
            for place in (across, down)
        )
        # The two tests of a pair are equally central. Neither side may be favoured.
        side = np.where(self.of_test % 2, z, -z)
        central = np.lexsort((side, np.round(distance, 9), self.of_test))[sizes.cumsum() - sizes]
        self.trials, self.counts, self.bars = trials.take(central), sizes.astype(np.float64), bars
        steps, stratum = np.unique(np.floor(max(3, fineness) * down[central]), return_inverse=True)
        self.strata = np.eye(len(steps))[stratum]
        """Narrow ranges of precision, as (cells, strata)."""
        # A count's chance of winning jumps about with its total, so it is averaged over many tests.
        of_stratum = stratum[self.of_test]
        members = np.bincount(of_stratum)
        wanted = np.minimum(members, 1 + members * _TESTS_FOR_CHANCES // len(z))
        places = [
            start + (2 * np.arange(some) + 1) * size // (2 * some)
            for start, size, some in zip(members.cumsum() - members, members, wanted, strict=True)
        ]
        self.sample = trials.take(np.lexsort((log_se, of_stratum))[np.concatenate(places)])
        self._average = np.repeat(np.diag(1 / wanted), wanted, axis=1)
        normal = self.sample.normal
        self.typical = NormalTrials(*(self._average @ part for part in vars(normal).values()))
        """A test for each stratum."""
        self._chances: dict[tuple[float, int], tuple[Chance, Floats]] = {}

    def chance(self, z: float, side: int, means: Floats, sds: Floats, kept: float) -> Floats:
        """Of a z beyond this one, above (`side` 1) or below its negative, for each stratum.

        The components are those of `sample`. Some totals of successes pass more easily than their
        neighbours, so they abound where few losers are `kept`, and must count for less.
        """
        if (z, side) not in self._chances:
            trials = self.sample if side > 0 else self.sample.mirrored
            of_each, se = trials.chance_above(z), trials.normal.se[:, None]
            ease = of_each(se / 2, se / 2)[:, 0]
            # No test that can hardly pass may take over its stratum.
            self._chances[z, side] = of_each, np.maximum(ease, ease.mean() / 3 + 1e-12)
        of_each, ease = self._chances[z, side]
        shares = self._average / (kept + (1 - kept) * ease)
        chance: Floats = shares @ of_each(side * means, sds) / shares.sum(axis=1, keepdims=True)
        return chance


class Filters(NamedTuple):
    """One for each of several fits."""

    bars: Ints
    """Its place in `Cells.bars`."""
    kept: Floats
    """The share of the tests that fail the bar and are still in the archive."""

    def take(self, rows: Ints | Bools) -> "Filters":
        return Filters(self.bars[rows], self.kept[rows])

    @property
    def typical(self) -> "Filters":
        """The commonest bar, with its middle share of losers."""
        bar = np.bincount(self.bars).argmax()
        return Filters(np.array([bar]), np.array([np.median(self.kept[self.bars == bar])]))
