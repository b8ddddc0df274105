"""Priors. Each maps the whole real line onto its support, so that engines work unconstrained."""

import math
import re
from abc import ABC, abstractmethod
from dataclasses import astuple, dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from replicast.errors import InputError
from replicast.numerics.arrays import Floats
from replicast.numerics.tails import z_from_log_p

# Keeps shares away from exactly 0 and 1, where their logs are infinite.
_EDGE = 1e-15


@dataclass(frozen=True)
class Prior(ABC):
    """Unless it says otherwise, a prior maps a standard normal `u` through its own quantiles."""

    name: ClassVar[str]

    @abstractmethod
    def value(self, u: Floats) -> Floats: ...

    @abstractmethod
    def log_density(self, value: Floats) -> Floats:
        """Up to a constant."""

    @property
    @abstractmethod
    def support(self) -> tuple[float, float]: ...

    @property
    @abstractmethod
    def is_proper(self) -> bool: ...

    def log_density_u(self, u: Floats, value: Floats) -> Floats:
        """The density of `u`, relative to the standard normal's."""
        return np.zeros_like(u)

    def draw_u(self, rng: np.random.Generator, count: int) -> Floats:
        return rng.standard_normal(count)

    def __str__(self) -> str:
        return f"{self.name}({', '.join(f'{argument:g}' for argument in astuple(self))})"


@dataclass(frozen=True)
class Normal(Prior):
    name = "normal"
    mean: float
    sd: float

    def value(self, u: Floats) -> Floats:
        return self.mean + self.sd * u

    def log_density(self, value: Floats) -> Floats:
        return -0.5 * np.square((value - self.mean) / self.sd)

    @property
    def support(self) -> tuple[float, float]:
        return -math.inf, math.inf

    @property
    def is_proper(self) -> bool:
        return self.sd > 0


@dataclass(frozen=True)
class HalfNormal(Prior):
    name = "half-normal"
    sd: float

    def value(self, u: Floats) -> Floats:
        return self.sd * (z_from_log_p(special.log_ndtr(-u)) + _EDGE)

    def log_density(self, value: Floats) -> Floats:
        return -0.5 * np.square(value / self.sd)

    @property
    def support(self) -> tuple[float, float]:
        return 0, math.inf

    @property
    def is_proper(self) -> bool:
        return self.sd > 0


@dataclass(frozen=True)
class HalfCauchy(Prior):
    name = "half-cauchy"
    scale: float

    def value(self, u: Floats) -> Floats:
        return self.scale * np.tan(np.pi / 2 * _share(u))

    def log_density(self, value: Floats) -> Floats:
        return -np.log1p(np.square(value / self.scale))

    @property
    def support(self) -> tuple[float, float]:
        return 0, math.inf

    @property
    def is_proper(self) -> bool:
        return self.scale > 0


@dataclass(frozen=True)
class Uniform(Prior):
    name = "uniform"
    low: float
    high: float

    def value(self, u: Floats) -> Floats:
        return self.low + (self.high - self.low) * _share(u)

    def log_density(self, value: Floats) -> Floats:
        return np.where((self.low <= value) & (value <= self.high), 0, -np.inf)

    @property
    def support(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def is_proper(self) -> bool:
        return self.low < self.high


@dataclass(frozen=True)
class Beta(Prior):
    """On the probit scale: its own quantile function would cost more than most likelihoods."""

    name = "beta"
    a: float
    b: float

    def value(self, u: Floats) -> Floats:
        return _share(u)

    def log_density(self, value: Floats) -> Floats:
        density: Floats = (self.a - 1) * np.log(value) + (self.b - 1) * np.log1p(-value)
        return density

    def log_density_u(self, u: Floats, value: Floats) -> Floats:
        return self.log_density(value) - float(special.betaln(self.a, self.b))

    def draw_u(self, rng: np.random.Generator, count: int) -> Floats:
        return special.ndtri(np.clip(rng.beta(self.a, self.b, count), _EDGE, 1 - _EDGE))

    @property
    def support(self) -> tuple[float, float]:
        return 0, 1

    @property
    def is_proper(self) -> bool:
        return self.a > 0 and self.b > 0


def _share(u: Floats) -> Floats:
    return np.clip(special.ndtr(u), _EDGE, 1 - _EDGE)


def parse_prior(text: str) -> Prior:
    """The prior that `str(prior)` prints."""
    kinds = (Normal, HalfNormal, HalfCauchy, Uniform, Beta)
    families = {kind.name.replace("-", ""): kind for kind in kinds}
    try:
        name, inside = re.sub(r"[\s_]|(?<=half)-", "", text.lower()).removesuffix(")").split("(")
        arguments = [float(argument) for argument in inside.split(",")]
        prior: Prior = families[name](*arguments)
        if prior.is_proper and all(map(math.isfinite, arguments)):
            return prior
    except (KeyError, TypeError, ValueError):
        pass
    raise InputError(
        f"{text!r} is not a prior. Write normal(mean, sd), half-normal(sd), half-cauchy(scale), "
        "uniform(low, high) or beta(a, b), with positive spreads."
    )
