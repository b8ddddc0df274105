"""What all pair models share: nulls among effects, a mixture of normals, and a step filter."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from replicast.errors import InputError
from replicast.numerics.arrays import Bools, Floats, Ints, Labels, group, loosely
from replicast.numerics.posterior import Draws
from replicast.numerics.priors import Beta, Prior
from replicast.numerics.tails import z_from_p
from replicast.replication.models.belief import Belief, Explanation, Values
from replicast.replication.models.pairs import Pairs

STEPS = (0.05, 0.10)
UNKNOWN = -1
"""The code of a field that the model has not seen. It picks a table's last row."""
_FIELD_SYNONYMS = {
    "marketing": "business",
    "management": "business",
    "political science": "politics",
    "experimental economics": "economics",
    "experimental philosophy": "philosophy",
}


class Studies(NamedTuple):
    """Originals. `estimate` and `se` are (studies, 1), to broadcast against draws."""

    estimate: Floats
    se: Floats
    field: Ints
    secondary_data: Bools

    def take(self, rows: slice | Ints | Bools) -> "Studies":
        return Studies._make(column[rows] for column in self)


class Effects(NamedTuple):
    """One normal component of the effects that are not null."""

    weight: Values
    mean: Values
    variance: Floats


class Repeats(NamedTuple):
    """A share of those effects, with the normal law of their repeats' true effect."""

    share: Values
    mean: Values
    variance: Values


@dataclass(frozen=True, kw_only=True)
class PairModel(ABC):
    name: str
    fields: tuple[str, ...] = ()
    steps: tuple[float, ...] = STEPS
    """Two-sided p-values. Below the first an original has weight 1, and above the last 0."""
    chosen_priors: Mapping[str, Prior] = field(default_factory=dict)

    @abstractmethod
    def own_priors(self) -> dict[str, Prior]:
        """The default priors, the filter's aside."""

    @abstractmethod
    def tables(self, draws: Draws) -> dict[str, Floats]:
        """What is worth computing once for all studies. The last axis runs over draws."""

    @abstractmethod
    def effect_share(self, draws: Draws, studies: Studies) -> Floats:
        """The share of studies that are not null, before the filter."""

    @abstractmethod
    def effects(self, draws: Draws, se: Floats) -> Sequence[Effects]:
        """The widest component comes last."""

    @abstractmethod
    def repeats(
        self, draws: Draws, studies: Studies, mean: Floats, variance: Floats
    ) -> Sequence[Repeats]:
        """Given the mean and variance of the original's true effect. Real effects come first."""

    @property
    def is_filtered(self) -> bool:
        return True

    @property
    def counts_papers_once(self) -> bool:
        return False

    @cached_property
    def weight_names(self) -> list[str]:
        steps = self.steps[1:] if self.is_filtered else ()
        return ["marginal_weight" if p == 0.1 else f"weight[{p:g}]" for p in steps]

    @cached_property
    def thresholds(self) -> Floats:
        return z_from_p(self.steps)

    @cached_property
    def priors(self) -> dict[str, Prior]:
        """A chosen prior for `real_share` serves every `real_share[...]` that has none itself."""
        priors = self.own_priors() | dict.fromkeys(self.weight_names, Beta(2, 2))
        for chosen in sorted(self.chosen_priors, key=len):
            prior = self.chosen_priors[chosen]
            names = [name for name in priors if chosen in (name, name.partition("[")[0])]
            if not names:
                raise InputError(
                    f"cannot apply: the model {self.name} has no parameter {chosen!r}. "
                    f"It has {', '.join(priors)}.",
                    option="prior",
                )
            low, high = priors[names[0]].support
            if prior.support[0] < low or prior.support[1] > high:
                raise InputError(
                    f"cannot apply: {chosen} lies between {low} and {high}, but {prior} reaches "
                    f"outside that. Choose a prior like {priors[names[0]]}.",
                    option="prior",
                )
            priors |= dict.fromkeys(names, prior)
        return priors

    def prepare(self, draws: Draws) -> Draws:
        """The draws with their tables: what every method that takes `draws` expects."""
        count = len(next(iter(draws.values())))
        bands = np.array([np.ones(count), *(draws[name] for name in self.weight_names)])
        return {**draws, **self.tables(draws), "band_weights": bands}

    def studies(
        self, estimate: Floats, se: Floats, fields: Labels, secondary_data: Bools
    ) -> Studies:
        codes, names = group(fields)
        known = np.array([self.field_code(name) for name in names], dtype=np.intp)
        return Studies(estimate[:, None], se[:, None], known[codes], secondary_data)

    def originals(self, pairs: Pairs) -> Studies:
        return self.studies(pairs.estimate_o, pairs.se_o, pairs.field, pairs.secondary_data)

    def field_code(self, name: str) -> int:
        known, name = list(map(loosely, self.fields)), loosely(name)
        spellings = (name, name.removesuffix(" psychology"), _FIELD_SYNONYMS.get(name))
        return next((known.index(s) for s in spellings if s in known), UNKNOWN)

    def belief(self, draws: Draws, studies: Studies) -> Belief:
        """The filter cancels here: it changes what is learned, not the reading of one study."""
        estimate, se = studies.estimate, studies.se
        scale, exponent, mean, variance = _update(self.effects(draws, se), estimate, se)
        share = self.effect_share(draws, studies)
        scale = scale * share
        ways = self.repeats(draws, studies, mean, variance)
        explanations = [
            Explanation(scale * way.share if len(ways) > 1 else scale, exponent, *way[1:])
            for way in ways
        ]
        null = Explanation((1 - share) / se, -0.5 * np.square(estimate / se), 0.0, 0.0)
        return Belief([*explanations, null], mean, variance)

    def bands(self, z: Floats) -> Ints:
        """0 for the most significant band, and `len(steps)` where nothing is published."""
        # p = .05 is marginal, and p = .10 still is.
        edges = self.thresholds + np.append(np.full(len(self.steps) - 1, 1e-9), -1e-9)
        return np.searchsorted(-edges, -z)

    def null_passes(self, draws: Draws) -> Floats:
        """The chance that a null study is published."""
        if not self.is_filtered:
            return np.ones(draws["band_weights"].shape[1])
        return np.diff(self.steps, prepend=0) / 2 @ draws["band_weights"]

    def effect_passes(self, draws: Draws, se: Floats) -> Floats:
        """The chance that a study with an effect is published."""
        weights = draws["band_weights"]
        if not self.is_filtered:
            return np.ones((len(se), weights.shape[1]))
        drops = -np.diff(weights, axis=0, append=0)
        chance = np.zeros((len(se), weights.shape[1]))
        for part in self.effects(draws, se):
            spread = np.sqrt(part.variance + se * se)
            for drop, z in zip(drops, self.thresholds, strict=True):
                chance += part.weight * drop * ndtr((part.mean - z * se) / spread)
        return chance


def _update(
    effects: Sequence[Effects], estimate: Floats, se: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """The original's density as scale and exponent, and its true effect's mean and variance."""
    noise = se * se
    parts = []
    for weight, mean, variance in effects:
        precision = 1 / (variance + noise)
        offset, kept = estimate - mean, variance * precision
        # In place: these lines are most of the time of a fit.
        exponent, pulled = offset * precision, kept * offset
        exponent *= offset
        exponent *= -0.5
        pulled += mean
        kept *= noise
        parts.append((weight * np.sqrt(precision, out=precision), exponent, pulled, kept))
    if len(parts) == 1:
        return parts[0]
    scale, top, mean, variance = parts.pop()
    first, second = scale * mean, scale * (mean * mean + variance)
    for weight, exponent, mean, variance in parts:
        weight *= np.exp(exponent - top)
        scale += weight
        first += weight * mean
        second += weight * (mean * mean + variance)
    mean = first / scale
    return scale, top, mean, second / scale - mean * mean
