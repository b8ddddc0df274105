"""What an original says about its repeat. Arrays are (studies, draws), or broadcast to that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr

from replicast.numerics.arrays import Bools, Floats

Values = Floats | float
_LOG_2PI = math.log(2 * math.pi)


class Explanation(NamedTuple):
    """One way in which the original may have come about.

    Its share times its density at the original is `scale * exp(exponent) / √2π`; the two parts
    stay apart so that nothing underflows. Under it the repeat's true effect is normal.
    """

    scale: Floats
    exponent: Floats
    mean: Values
    variance: Values


class Repeat(NamedTuple):
    """What repeats found, as (studies, 1)."""

    estimate: Floats
    se: Floats
    unsigned: Bools | None = None
    """Where only the size of the estimate is known."""


@dataclass(frozen=True)
class Belief:
    explanations: Sequence[Explanation]
    reals: int
    """How many of them, the first, are of a real effect."""
    effect_share: Floats
    """Of such studies, the share that is not null before the filter."""
    effect_mean: Floats
    effect_variance: Floats
    """Of the original's own true effect, if that is real."""

    @cached_property
    def _original(self) -> tuple[list[Floats], Floats, Floats]:
        return _terms([(way.scale, way.exponent) for way in self.explanations])

    @cached_property
    def chances(self) -> list[Floats]:
        """Of each explanation, given the original."""
        terms, total, _ = self._original
        return [term / total for term in terms]

    @property
    def real(self) -> Floats:
        return _add(self.chances[: self.reals])

    def log_density(self, divisor: Values = 1.0) -> Floats:
        """Of the original, over `divisor`."""
        _, total, top = self._original
        density: Floats = top + np.log(total / divisor) - _LOG_2PI / 2
        return density

    def log_density_with(self, repeat: Repeat, divisor: Values = 1.0) -> Floats:
        """Of the original and its repeat together, over `divisor`."""
        _, total, top = self._both(repeat)
        total /= divisor
        top += np.log(total, out=total)
        top -= _LOG_2PI
        return top

    def log_density_of_repeat(self, repeat: Repeat) -> Floats:
        """Given the original."""
        _, total, top = self._original
        density = self.log_density_with(repeat, total)
        density -= top - _LOG_2PI / 2
        return density

    def real_given(self, repeat: Repeat) -> Floats:
        terms, total, _ = self._both(repeat)
        return _add(terms[: self.reals]) / total

    def _both(self, repeat: Repeat) -> tuple[list[Floats], Floats, Floats]:
        parts = []
        estimate, se, unsigned = repeat
        for way in self.explanations:
            precision = 1 / (way.variance + se * se)
            scale = way.scale * np.sqrt(precision)
            if unsigned is not None:
                # The side that is nearer the mean, and the other side relative to that.
                size = np.abs(repeat.estimate)
                estimate = np.where(unsigned, np.copysign(size, way.mean), repeat.estimate)
                scale = scale * (1 + unsigned * np.exp(-2 * size * abs(way.mean) * precision))
            miss = np.square(estimate - way.mean) * precision
            miss *= -0.5
            parts.append((scale, miss + way.exponent))
        return _terms(parts)

    def repeat_exceeds(self, threshold: Values, se_r: Floats) -> Floats:
        """The chance that a repeat's estimate is above `threshold`."""
        terms = [
            chance * ndtr((way.mean - threshold) / np.sqrt(way.variance + se_r * se_r))
            for chance, way in zip(self.chances, self.explanations, strict=True)
        ]
        return _add(terms)

    def exact(self) -> "Belief":
        """The same belief about a repeat that keeps the whole true effect and adds nothing."""
        real, *others = self.explanations[self.reals - 1 :]
        scale = _add([way.scale for way in self.explanations[: self.reals]])
        ways = [
            Explanation(scale, real.exponent, self.effect_mean, self.effect_variance),
            *(way._replace(mean=0.0, variance=0.0) for way in others),
        ]
        return replace(self, explanations=ways, reals=1)

    def unreversed(self, repeat: Repeat) -> "Belief":
        """The same belief, in which an effect is real only if its repeat's is in its direction.

        Otherwise a reversal, which no null can explain, would prove the original real. It serves
        only for the densities of this `repeat`.
        """
        reals, noise = self.explanations[: self.reals], repeat.se * repeat.se
        scale = _add([way.scale for way in reals]) + 1e-300
        positive = _add([way.scale * ndtr(way.mean / np.sqrt(way.variance)) for way in reals])
        ways = []
        for way in reals:
            spread = np.sqrt(way.variance * noise * (way.variance + noise))
            shift = log_ndtr((way.mean * noise + repeat.estimate * way.variance) / spread)
            shift -= np.log(positive / scale + 1e-300)
            if repeat.unsigned is not None:
                shift *= ~repeat.unsigned
            ways.append(way._replace(exponent=way.exponent + shift))
        return replace(self, explanations=[*ways, *self.explanations[self.reals :]])

    def right_sign(self) -> Floats:
        """The chance of a true effect in the original's direction."""
        return self.real * ndtr(self.effect_mean / np.sqrt(self.effect_variance))

    def standardised_miss(self, repeat: Repeat) -> Floats:
        """Each repeat's estimate minus its forecast over all draws, in that forecast's sds."""
        ways = list(zip(self.chances, self.explanations, strict=True))
        mean = _add([chance * way.mean for chance, way in ways]).mean(axis=1, keepdims=True)
        square = _add([chance * (way.mean * way.mean + way.variance) for chance, way in ways])
        variance = square.mean(axis=1, keepdims=True) - mean * mean + repeat.se * repeat.se
        misses: Floats = (repeat.estimate - mean) / np.sqrt(variance)
        return (misses if repeat.unsigned is None else np.where(repeat.unsigned, np.nan, misses))[
            :, 0
        ]


def _add(terms: Sequence[Floats]) -> Floats:
    return reduce(np.add, terms)


def _terms(parts: Sequence[tuple[Floats, Floats]]) -> tuple[list[Floats], Floats, Floats]:
    """Each `scale * exp(exponent)` and their sum, relative to the largest exponent, and that."""
    top = reduce(np.maximum, (exponent for _, exponent in parts))
    terms = []
    for scale, exponent in parts:
        term = exponent - top
        np.exp(term, out=term)
        term *= scale
        terms.append(term)
    return terms, _add(terms), top
