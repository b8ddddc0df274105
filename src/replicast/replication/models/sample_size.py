"""How large a repeat must be, and how much a repeat of that size would teach."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import entr, ndtr, ndtri

from replicast.core.estimates import Estimates
from replicast.core.findings import FEWEST_N
from replicast.numerics.arrays import Bools, Floats, Ints, blocks
from replicast.numerics.normal_mixture import NormalMixture
from replicast.numerics.tails import fisher_se, n_from_fisher_se
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.forecast_inputs import ForecastInputs
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.pairs import SIGNIFICANT_Z
from replicast.replication.models.predict import Predictions, predict, repeat_effects

ENDLESS_N = 1e12
_CUTS, _ROUNDS = 8, 8
_ATTEMPTS, _ROUGHNESS, _SETTLED = 6, 0.02, 1e-3
# Doubt is left only by a repeat whose z is not far from zero, so the nodes crowd there.
_STEP = 0.125
_STRETCHED = np.arange(-48, 49) * _STEP


@dataclass(frozen=True, eq=False)
class Sizes:
    """Each has an entry for each finding, and is worked out when it is first asked for."""

    inputs: ForecastInputs
    calibration: Calibration
    power: float
    level: float

    @cached_property
    def needed(self) -> Floats:
        """The smallest size at which a repeat succeeds with the wanted chance, or NaN."""
        ceiling = self._each(lambda part: part.success(np.array([[ENDLESS_N]]))[:, 0])
        if (np.abs(ceiling - self.power) < _ROUGHNESS).any():
            ceiling = self.ceiling.value
        rows, wanted = np.flatnonzero(ceiling > self.power), np.full(len(ceiling), self.power)
        sizes = np.full(len(ceiling), np.nan)
        # The few normals of `_Repeats` are a little off the full forecast, which has the last word.
        for attempt in range(_ATTEMPTS if len(rows) else 0):
            if attempt:
                wanted[rows] -= self.forecast(rows, sizes[rows]).replicates.value - self.power
            before = np.ceil(sizes[rows])
            is_open = np.isin(np.arange(len(sizes)), rows)
            for part in (part.only(is_open[part.rows]) for part in self._parts):
                sizes[part.rows] = _smallest(part.success, wanted[part.rows])
            # Near the ceiling sizes are vast, and their last digits mean nothing.
            rows = rows[~(np.abs(np.ceil(sizes[rows]) - before) <= before * _SETTLED)]
            if not len(rows):
                break
        whole: Floats = np.ceil(sizes)
        return whole

    @cached_property
    def suggested(self) -> Floats:
        """The smallest at which it does so, if the effect is real and has the reported sign."""
        return np.ceil(self._each(lambda part: part.size_to_find(self.power)))

    @cached_property
    def information(self) -> Floats:
        """The bits that a repeat of that size is expected to give on whether it is real."""
        return self._each(lambda part: part.information(self.suggested[part.rows]))

    @cached_property
    def at_suggested(self) -> Predictions:
        return self.forecast(np.arange(len(self.inputs.n)), self.suggested)

    @cached_property
    def ceiling(self) -> Estimates:
        # One ratio of precisions for all lets a large table be interpolated.
        same = self.inputs.predictors
        endless = same._replace(se_r=same.se / np.sqrt(ENDLESS_N))
        return predict(self.calibration, endless, Outcome(), self.level).replicates

    def forecast(self, rows: Ints, sizes: Floats) -> Predictions:
        return predict(self.calibration, self.inputs.repeated(rows, sizes), Outcome(), self.level)

    @cached_property
    def _parts(self) -> list["_Repeats"]:
        return list(_Repeats.in_blocks(self.inputs, self.calibration))

    def _each(self, work_out: Callable[["_Repeats"], Floats]) -> Floats:
        values = np.empty(len(self.inputs.n))
        for part in self._parts:
            values[part.rows] = work_out(part)
        return values


def naive_size(inputs: ForecastInputs, power: float) -> Floats:
    """What a power calculation at the reported effect asks for. Of a bound it takes the edge."""
    distance = max(SIGNIFICANT_Z + float(ndtri(power)), 1e-9)
    with np.errstate(divide="ignore"):
        n = n_from_fisher_se(inputs.predictors.z_low * fisher_se(inputs.n) / distance)
    return np.where(n < ENDLESS_N, np.maximum(np.ceil(n), FEWEST_N), np.nan)


def within_budget(sizes: Floats, order: Ints, budget: float) -> Bools:
    """Go down the ranking, and take each repeat that still fits."""
    chosen = np.zeros(len(sizes), dtype=bool)
    for row, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        if size <= budget:
            chosen[row], budget = True, budget - size
    return chosen


@dataclass(frozen=True)
class _Repeats:
    """The true effects of some findings' repeats: (findings, 1, components)."""

    rows: Ints
    effects: NormalMixture
    is_real: Bools

    @classmethod
    def in_blocks(cls, inputs: ForecastInputs, calibration: Calibration) -> Iterator[Self]:
        is_bound = inputs.findings.is_bound
        # A bound has many more components, which the others need not pay for.
        for alike, width in ((np.flatnonzero(~is_bound), 8), (np.flatnonzero(is_bound), 256)):
            for rows in (alike[block] for block in blocks(len(alike), width)):
                same = inputs.repeated(rows, inputs.n[rows])
                found, is_real = repeat_effects(calibration, same)
                # In these units a repeat's standard error depends on its size alone.
                unit = inputs.design[rows, None]
                parts = (found.weights, found.means / unit, found.sds / unit)
                yield cls(rows, NormalMixture(*(part[:, None] for part in parts)), is_real)

    def only(self, kept: Bools) -> Self:
        parts = (self.effects.weights, self.effects.means, self.effects.sds)
        return type(self)(self.rows[kept], NormalMixture(*(p[kept] for p in parts)), self.is_real)

    @property
    def _real(self) -> NormalMixture:
        """Its weights add up to the chance that the effect is real."""
        effects = self.effects
        return NormalMixture(effects.weights * self.is_real, effects.means, effects.sds)

    def success(self, sizes: Floats) -> Floats:
        return _success(self.effects, sizes)

    def size_to_find(self, power: float) -> Floats:
        real = self._real
        is_there = _success(real, np.full((len(self.rows), 1), ENDLESS_N))[:, 0]
        return _smallest(lambda sizes: _success(real, sizes), power * is_there)

    def information(self, sizes: Floats) -> Floats:
        """The mutual information of "real" and the repeat's estimate."""
        se = fisher_se(sizes)[:, None]
        estimates, widths = np.sinh(_STRETCHED) * se, np.cosh(_STRETCHED) * _STEP * se
        real = self._real
        density = self.effects.plus_noise(se[..., None]).pdf(estimates) + 1e-300
        after = real.plus_noise(se[..., None]).pdf(estimates) / density
        left = (_doubt(after) * density * widths).sum(axis=1)
        bits: Floats = np.maximum(_doubt(real.weights.sum(axis=(1, 2))) - left, 0)
        return bits


def _success(effects: NormalMixture, sizes: Floats) -> Floats:
    se = fisher_se(sizes)[..., None]
    each = ndtr((effects.means - SIGNIFICANT_Z * se) / np.hypot(effects.sds, se))
    chance: Floats = np.vecdot(each, effects.weights)
    return chance


def _doubt(chance: Floats) -> Floats:
    chance = chance.clip(0, 1)
    bits: Floats = (entr(chance) + entr(1 - chance)) / np.log(2)
    return bits


def _smallest(chance: Callable[[Floats], Floats], wanted: Floats) -> Floats:
    """Narrow down the log of the size, several cuts at a time."""
    low, width = np.full(len(wanted), np.log(FEWEST_N - 0.5)), np.log(ENDLESS_N)
    for _ in range(_ROUNDS):
        width /= _CUTS
        cuts = low[:, None] + width * np.arange(1, _CUTS)
        low += width * (chance(np.exp(cuts)) < wanted[:, None]).sum(axis=1)
    sizes: Floats = np.exp(low + width)
    return sizes
