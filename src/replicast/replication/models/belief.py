"""What an original says about its repeat. Arrays are (studies, draws), or broadcast to that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from replicast.numerics.arrays import Floats

Values = Floats | float


class Explanation(NamedTuple):
    """One way in which the original may have come about.

    Its share times its density at the original is `scale * exp(exponent) / √2π`; the two parts
    stay apart so that nothing underflows. Under it the repeat's true effect is normal.
    """

    scale: Floats
    exponent: Floats
    mean: Values
    variance: Values


@dataclass(frozen=True)
class Belief:
    explanations: Sequence[Explanation]
    """A real effect comes first."""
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

    def log_density(self, divisor: Values = 1.0) -> Floats:
        """Of the original, over `divisor`."""
        _, total, top = self._original
        density: Floats = top + np.log(total / divisor) - np.log(2 * np.pi) / 2
        return density

    def log_density_with(self, estimate_r: Floats, se_r: Floats, divisor: Values = 1.0) -> Floats:
        """Of the original and its repeat together, over `divisor`."""
        _, total, top = self._both(estimate_r, se_r)
        total /= divisor
        top += np.log(total, out=total)
        top -= np.log(2 * np.pi)
        return top

    def log_density_of_repeat(self, estimate_r: Floats, se_r: Floats) -> Floats:
        """Given the original."""
        _, total, top = self._original
        density = self.log_density_with(estimate_r, se_r, total)
        density -= top - np.log(2 * np.pi) / 2
        return density

    def real_given(self, estimate_r: Floats, se_r: Floats) -> Floats:
        terms, total, _ = self._both(estimate_r, se_r)
        return terms[0] / total

    def _both(self, estimate_r: Floats, se_r: Floats) -> tuple[list[Floats], Floats, Floats]:
        parts = []
        for way in self.explanations:
            precision = 1 / (way.variance + se_r * se_r)
            miss = np.square(estimate_r - way.mean) * precision
            miss *= -0.5
            miss += way.exponent
            parts.append((way.scale * np.sqrt(precision), miss))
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
        real, *others = self.explanations
        ways = [
            real._replace(mean=self.effect_mean, variance=self.effect_variance),
            *(way._replace(mean=0.0, variance=0.0) for way in others),
        ]
        return Belief(ways, self.effect_mean, self.effect_variance)

    def right_sign(self) -> Floats:
        """The chance of a true effect in the original's direction."""
        return self.chances[0] * ndtr(self.effect_mean / np.sqrt(self.effect_variance))

    def repeat_moments(self) -> tuple[Floats, Floats]:
        """The mean and the mean square of the repeat's true effect."""
        ways = list(zip(self.chances, self.explanations, strict=True))
        return (
            _add([chance * way.mean for chance, way in ways]),
            _add([chance * (way.mean * way.mean + way.variance) for chance, way in ways]),
        )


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
