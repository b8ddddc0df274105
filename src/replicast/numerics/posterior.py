"""The posterior engine: adaptive importance sampling that moves on to SMC when it has to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from replicast.errors import ConvergenceError
from replicast.numerics import psis
from replicast.numerics.arrays import Bools, Floats
from replicast.numerics.priors import Prior
from replicast.numerics.proposal import (
    FEW_PARAMETERS,
    StudentT,
    TMixture,
    find_modes,
    sobol_t,
    spread_starts,
)
from replicast.numerics.smc import temper
from replicast.numerics.weighted import effective_size, normalise, resample

Draws = Mapping[str, Floats]
"""Each parameter's draws, as arrays of one length."""
LogLikelihood = Callable[[Draws], Floats]

LEAST_ESS = 400
_MOST_ROUNDS, _MOST_PASSES = 5, 4


class Diagnostics(NamedTuple):
    ess: float
    pareto_k: float
    """Of the draws' weights: 0 after SMC, whose draws count equally."""
    method: Literal["importance", "smc"]

    @property
    def is_reliable(self) -> bool:
        return self.ess >= LEAST_ESS and self.pareto_k <= psis.RELIABLE_K


@dataclass(frozen=True, eq=False)
class Posterior:
    draws: Draws
    weights: Floats
    """Smoothed and normalised."""
    log_weights: Floats
    """Raw: a reweighting starts from these, so that its Pareto k judges both steps."""
    diagnostics: Diagnostics
    points: Floats
    """The draws on the unconstrained scale, as (parameters, draws)."""

    def proposal(self, log_ratio: Floats | float = 0.0) -> StudentT:
        """A start for fitting a similar posterior: about this one times exp(`log_ratio`)."""
        weights = _flattened(normalise(self.log_weights + log_ratio), len(self.points))
        return StudentT.matching(self.points, weights)

    def reweighted(self, log_ratio: Floats) -> Self | None:
        """The posterior times exp(`log_ratio`), or None where these draws cannot stand for it."""
        log_weights = self.log_weights + log_ratio
        if not np.isfinite(log_weights.max()):
            return None
        weights, diagnostics = _diagnose(log_weights)
        if self.diagnostics.method == "smc":
            kept = self.diagnostics.ess / effective_size(self.weights)
            diagnostics = Diagnostics(float(diagnostics.ess * kept), diagnostics.pareto_k, "smc")
        if not diagnostics.is_reliable:
            return None
        return replace(self, weights=weights, log_weights=log_weights, diagnostics=diagnostics)

    def chance(self, event: Bools) -> float:
        return chance_of(event, self.weights)

    def thinned(self, count: int) -> tuple[Draws, Floats]:
        """At most `count` draws, with their weights."""
        if count >= len(self.weights):
            return self.draws, self.weights
        return self.equal_draws(count), np.full(count, 1 / count)

    def equal_draws(self, count: int) -> dict[str, Floats]:
        kept = resample(self.weights, count)
        return {name: draws[kept] for name, draws in self.draws.items()}


@dataclass(frozen=True)
class _Target:
    """A posterior on the unconstrained scale. Points are (parameters, draws)."""

    priors: Mapping[str, Prior]
    log_likelihood: LogLikelihood

    def draw_prior(self, rng: np.random.Generator, count: int) -> Floats:
        return np.array([prior.draw_u(rng, count) for prior in self.priors.values()])

    def values(self, points: Floats) -> dict[str, Floats]:
        return {name: p.value(u) for (name, p), u in zip(self.priors.items(), points, strict=True)}

    def log_prior(self, points: Floats, values: Draws) -> Floats:
        total: Floats = -0.5 * (np.square(points).sum(axis=0) + len(points) * np.log(2 * np.pi))
        for (name, prior), u in zip(self.priors.items(), points, strict=True):
            total += prior.log_density_u(u, values[name])
        return total

    def evaluate(self, points: Floats) -> tuple[Draws, Floats]:
        # Far out in a proposal's tails a likelihood may underflow. Such a draw has no weight.
        with np.errstate(all="ignore"):
            values = self.values(points)
            density = self.log_prior(points, values) + self.log_likelihood(values)
        return values, np.where(np.isfinite(density), density, -np.inf)

    def __call__(self, points: Floats) -> Floats:
        return self.evaluate(points)[1]


def sample_posterior(
    priors: Mapping[str, Prior],
    log_likelihood: LogLikelihood,
    *,
    seed: int = 0,
    draws: int = 8192,
    method: Literal["auto", "smc"] = "auto",
    start: StudentT | None = None,
    roughly: LogLikelihood | None = None,
) -> Posterior:
    """Draw from prior times likelihood, or raise `ConvergenceError`.

    `log_likelihood` returns one value a draw, and keeps its own memory small by working in
    blocks. `draws` is a power of two. A `start` replaces the search for modes. `roughly` is a
    quicker likelihood, within about .001, which then does all but that search.
    """
    rng, exact = np.random.default_rng(seed), _Target(priors, log_likelihood)
    target, is_small = _Target(priors, roughly or log_likelihood), len(priors) <= FEW_PARAMETERS
    if start is None:
        modes = find_modes(exact, spread_starts(target, target.draw_prior(rng, 128)))
    else:
        # In many dimensions, draws alone would take long to move a proposal.
        modes = [start] if is_small else find_modes(exact, start.centre[None], start.root)
    if not np.isfinite(target(modes[0].centre[:, None])[0]):
        raise ConvergenceError("These data are impossible under the model and its priors.")
    if len(modes) == 1 and method == "auto":
        proposal = _adapt(target, modes[0], rng)
        for _ in range(_MOST_PASSES):
            posterior = _by_importance(target, proposal, draws, rng)
            if posterior.diagnostics.is_reliable:
                return posterior
            # A near miss has many more draws than a pilot, so its moments make a better proposal.
            proposal = _moved(proposal, posterior.points, normalise(posterior.log_weights))
            if posterior.diagnostics.ess < LEAST_ESS / (4 if is_small else 20):
                break
            draws *= 2 if posterior.diagnostics.ess < LEAST_ESS else 1
        modes = [proposal]
    particles = draws // 2 if is_small else min(draws // 2, 2048)
    for count in (particles, 4 * particles):
        posterior = _by_smc(target, modes, count, rng)
        if posterior.diagnostics.is_reliable:
            return posterior
    raise ConvergenceError(
        f"The fit did not converge (effective sample size {posterior.diagnostics.ess:.0f}). "
        "Try a simpler model or narrower priors."
    )


def chance_of(event: Bools, weights: Floats) -> float:
    """Never 0 or 1, which a finite number of draws cannot show."""
    least = 0.1 / len(weights)
    return float(np.clip(event @ weights, least, 1 - least))


def draw_prior(priors: Mapping[str, Prior], count: int, rng: np.random.Generator) -> Draws:
    return {name: prior.value(prior.draw_u(rng, count)) for name, prior in priors.items()}


def _diagnose(log_weights: Floats) -> tuple[Floats, Diagnostics]:
    (weights,), (k,) = psis.smooth(log_weights[None])
    return weights, Diagnostics(float(effective_size(weights)), float(k), "importance")


def _flattened(weights: Floats, size: int) -> Floats:
    """A few dominant points would collapse a proposal."""
    while effective_size(weights) < min(np.count_nonzero(weights) / 2, 10 * size, 100):
        weights = weights**0.8 / (weights**0.8).sum()
    return weights


def _moved(proposal: StudentT, points: Floats, weights: Floats) -> StudentT:
    move = StudentT.matching if len(points) <= FEW_PARAMETERS else proposal.towards
    return move(points, _flattened(weights, len(points)))


def _adapt(target: _Target, proposal: StudentT, rng: np.random.Generator) -> StudentT:
    size = len(target.priors)
    # Enough points to estimate a covariance, in a power of two to keep Sobol's balance.
    pilot = sobol_t(size, 2 ** int(np.ceil(np.log2(np.clip(30 * size, 512, 4096)))), rng)
    for _ in range(_MOST_ROUNDS):
        points = proposal.place(pilot)
        log_weights = target(points) - proposal.log_density(points)
        weights = normalise(log_weights)
        proposal = _moved(proposal, points, weights)
        if effective_size(weights) > max(pilot.shape[1] / 8, min(15 * size, 150)):
            break
    return proposal


def _by_importance(
    target: _Target, proposal: StudentT, count: int, rng: np.random.Generator
) -> Posterior:
    points = proposal.place(sobol_t(len(target.priors), count, rng))
    values, density = target.evaluate(points)
    log_weights = density - proposal.log_density(points)
    weights, diagnostics = _diagnose(log_weights)
    return Posterior(values, weights, log_weights, diagnostics, points)


def _by_smc(
    target: _Target, modes: list[StudentT], count: int, rng: np.random.Generator
) -> Posterior:
    """Start from the known modes, with a quarter from the prior for whatever they miss."""
    known = TMixture(modes)

    def start(points: Floats) -> Floats:
        prior = target.log_prior(points, target.values(points))
        mixed: Floats = np.logaddexp(np.log(3) + known.log_density(points), prior)
        return mixed

    points = np.hstack([known.draw(rng, 3 * count // 4), target.draw_prior(rng, count // 4)])
    points, ess = temper(start, target, points, rng)
    diagnostics = Diagnostics(ess, 0.0, "smc")
    equal = np.zeros(count)
    return Posterior(target.values(points), normalise(equal), equal, diagnostics, points)
