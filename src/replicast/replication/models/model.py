"""What all pair models share: nulls among effects, a mixture of normals, and a step filter."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple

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
"""The code of a field or project that the model has not seen. It picks a table's last row."""
AVERAGE = -2
"""The code of a pair that belongs to no one field or project, and so has no effect of one."""
FIELDS_APART = ("medicine", "biology")
"""Their repeats are of another kind: the next trial, or an experiment on a few animals."""
_FIELD_SYNONYMS = {
    "marketing": "business",
    "management": "business",
    "political science": "politics",
    "experimental economics": "economics",
    "experimental philosophy": "philosophy",
    **dict.fromkeys(("medical", "clinical trial", "clinical trials", "trial"), "medicine"),
    **dict.fromkeys(("preclinical", "cancer biology", "life sciences", "biomedicine"), "biology"),
}


class Studies(NamedTuple):
    """Originals. `estimate` and `se` are (studies, 1), to broadcast against draws."""

    estimate: Floats
    se: Floats
    field: Ints
    project: Ints
    secondary_data: Bools
    original_authors: Bools

    def take(self, rows: slice | Ints | Bools) -> "Studies":
        return Studies._make(column[rows] for column in self)


class Effects(NamedTuple):
    """One normal component of the effects that are not null."""

    weight: Values
    mean: Values
    variance: Floats


class Repeats(NamedTuple):
    """A share of the real effects, with the normal law of their repeats' true effect."""

    share: Values
    mean: Values
    variance: Values


@dataclass(frozen=True, kw_only=True)
class PairModel(ABC):
    FLAGS: ClassVar = {"secondary_data": "secondary_bias", "original_authors": "authors_gain"}
    """The yes/no columns that a model can learn from, and the parameter of each."""
    WEIGHT_PRIOR: ClassVar = Beta(2, 2)

    name: str
    fields: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    unprojected: tuple[str, ...] = ()
    """Fields whose pairs come from no project, so that they average over projects already."""
    lone_fields: tuple[str, ...] = ()
    """Fields seen in hardly more than one project, which cannot be told from that project."""
    flags: tuple[str, ...] = ()
    """Those of `FLAGS` that its pairs had."""
    steps: tuple[float, ...] = STEPS
    """Two-sided p-values. Below the first an original has weight 1, and above the last 0."""
    chosen_priors: Mapping[str, Prior | float] = field(default_factory=dict)
    """A number holds its parameter constant."""

    @abstractmethod
    def own_priors(self) -> dict[str, Prior]:
        """The default priors, the filter's aside."""

    @abstractmethod
    def tables(self, draws: Draws) -> dict[str, Floats]:
        """What is worth computing once for all studies. The last axis runs over draws."""

    @abstractmethod
    def shares(self, draws: Draws, studies: Studies) -> tuple[Floats, Values]:
        """The share of studies that are not null before the filter, and the share of those, with
        such a z, that is real and not bias."""

    @abstractmethod
    def effects(self, draws: Draws, se: Floats) -> Sequence[Effects]:
        """The widest component comes last."""

    @abstractmethod
    def repeats(
        self, draws: Draws, studies: Studies, mean: Floats, variance: Floats
    ) -> Sequence[Repeats]:
        """Given the mean and variance of the original's real effect."""

    def biased_variance(self, draws: Draws, mean: Floats, variance: Floats) -> Values:
        """Of the true effect in a biased original's repeat."""
        return 0.0

    def own_constants(self) -> dict[str, float]:
        """The parameters that are held constant unless a prior is chosen for them."""
        return {}

    @property
    def is_filtered(self) -> bool:
        return True

    @property
    def pools_groups(self) -> bool:
        """Whether it knows that pairs of one paper, or of one project, are alike."""
        return False

    @property
    def has_bias(self) -> bool:
        return "biased_share" in self.settings

    def tells(self, flag: str) -> bool:
        return self.settings.get(self.FLAGS[flag], 0) != 0

    @cached_property
    def weight_names(self) -> list[str]:
        steps = self.steps[1:] if self.is_filtered else ()
        return ["marginal_weight" if p == 0.1 else f"weight[{p:g}]" for p in steps]

    @cached_property
    def thresholds(self) -> Floats:
        return z_from_p(self.steps)

    @cached_property
    def settings(self) -> dict[str, Prior | float]:
        """A chosen prior for `real_share` serves every `real_share[...]` that has none itself."""
        usual = self.own_priors() | dict.fromkeys(self.weight_names, self.WEIGHT_PRIOR)
        settings: dict[str, Prior | float] = {**usual, **self.own_constants()}
        for chosen in sorted(self.chosen_priors, key=len):
            prior = self.chosen_priors[chosen]
            names = [name for name in usual if chosen in (name, name.partition("[")[0])]
            if not names:
                families = dict.fromkeys(name.partition("[")[0] for name in usual)
                raise InputError(
                    f"cannot apply: the model {self.name} has no parameter {chosen!r}. "
                    f"It has {', '.join(families)}.",
                    option="prior",
                )
            low, high = usual[names[0]].support
            least, most = prior.support if isinstance(prior, Prior) else (prior, prior)
            if not low <= least <= most <= high:
                raise InputError(
                    f"cannot apply: {chosen} lies between {low} and {high}, but {prior} reaches "
                    f"outside that. Choose a prior like {usual[names[0]]}.",
                    option="prior",
                )
            settings |= dict.fromkeys(names, prior)
        if settings["effect_sd"] == 0 or not any(isinstance(s, Prior) for s in settings.values()):
            remedy = "Leave a parameter free, and effect_sd above 0."
            raise InputError(f"leaves nothing to fit. {remedy}", option="prior")
        return settings

    @cached_property
    def priors(self) -> dict[str, Prior]:
        return {name: prior for name, prior in self.settings.items() if isinstance(prior, Prior)}

    @cached_property
    def constants(self) -> dict[str, float]:
        return {name: at for name, at in self.settings.items() if not isinstance(at, Prior)}

    def prepare(self, draws: Draws) -> Draws:
        """The draws with their tables: what every method that takes `draws` expects."""
        ones = np.ones_like(next(iter(draws.values())))
        draws = {**{name: value * ones for name, value in self.constants.items()}, **draws}
        return {**draws, **self.tables(draws), "band_weights": self.band_weights(draws)}

    def band_weights(self, draws: Draws) -> Floats:
        ones = np.ones_like(next(iter(draws.values())))
        values: dict[str, Values] = {**self.constants, **draws}
        return np.array([ones, *(values[name] * ones for name in self.weight_names)])

    def originals(self, pairs: Pairs) -> Studies:
        """The pairs as a fit sees them, each in its own project."""
        field, (codes, names) = self.field_codes(pairs.field), group(pairs.project)
        projects = [self.projects.index(p) if p in self.projects else AVERAGE for p in names]
        return Studies(
            pairs.estimate_o[:, None],
            pairs.se_o[:, None],
            np.where((field == UNKNOWN) & self.pools_groups, AVERAGE, field),
            np.array(projects)[codes],
            pairs.secondary_data,
            pairs.original_authors,
        )

    def newcomers(self, pairs: Pairs) -> Studies:
        """The pairs as a forecast sees them."""
        field = self.field_codes(pairs.field)
        return self.originals(pairs)._replace(field=field, project=self.new_projects(field))

    def new_projects(self, field: Ints) -> Ints:
        """A new finding belongs to a project that the model has not seen."""
        unprojected = [self.fields.index(name) for name in self.unprojected]
        return np.where(np.isin(field, unprojected), AVERAGE, UNKNOWN)

    def field_codes(self, labels: Labels) -> Ints:
        codes, names = group(labels)
        return np.array([self.field_code(name) for name in names], dtype=np.intp)[codes]

    def field_code(self, name: str) -> int:
        known, name = list(map(loosely, self.fields)), loosely(name)
        spellings = (name, name.removesuffix(" psychology"), _FIELD_SYNONYMS.get(name))
        return next((known.index(s) for s in spellings if s in known), UNKNOWN)

    def belief(self, draws: Draws, studies: Studies) -> Belief:
        """The filter cancels here: it changes what is learned, not the reading of one study."""
        estimate, se = studies.estimate, studies.se
        share, unbiased = self.shares(draws, studies)
        scale, exponent, mean, variance = _update(self.effects(draws, se), estimate, se)
        scale, ways = scale * share, self.repeats(draws, studies, mean, variance)
        if self.has_bias:
            real, spread = scale * unbiased, self.biased_variance(draws, mean, variance)
            explanations = [Explanation(real * way.share, exponent, *way[1:]) for way in ways]
            explanations.append(Explanation(scale - real, exponent, 0.0, spread))
        else:
            explanations = [Explanation(scale, exponent, *way[1:]) for way in ways]
        null = Explanation((1 - share) / se, -0.5 * np.square(estimate / se), 0.0, 0.0)
        return Belief([*explanations, null], len(ways), share, mean, variance)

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
