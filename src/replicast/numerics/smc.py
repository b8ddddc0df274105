"""Tempered sequential Monte Carlo, for posteriors that one Student-t cannot cover."""

from dataclasses import dataclass

import numpy as np

from replicast.errors import ConvergenceError
from replicast.numerics.arrays import Floats
from replicast.numerics.proposal import LogDensity, TMixture
from replicast.numerics.weighted import effective_size, normalise, resample

_MOST_STAGES = 100
# The correlation at which a stage has mixed, and the most moves that it may take to get there.
_ON_THE_WAY = 0.3, 24
_AT_THE_END = 0.15, 100


@dataclass
class _Particles:
    points: Floats
    log_start: Floats
    log_target: Floats


def temper(
    start: LogDensity, target: LogDensity, points: Floats, rng: np.random.Generator
) -> tuple[Floats, float]:
    """Carry draws of `start` to `target`: equally weighted draws, and their effective size."""
    particles, heat = _Particles(points, start(points), target(points)), 0.0
    count = points.shape[1]
    for _ in range(_MOST_STAGES):
        gap = particles.log_target - particles.log_start
        rise = _largest_rise(gap, 1 - heat)
        is_last = rise == 1 - heat
        heat += rise
        kept = resample(normalise(rise * gap), count, rng.random())
        particles = _Particles(
            particles.points[:, kept], particles.log_start[kept], particles.log_target[kept]
        )
        memory = _mix(
            particles, start, target, heat, rng, *(_AT_THE_END if is_last else _ON_THE_WAY)
        )
        if is_last:
            return particles.points, count * (1 - memory) / (1 + memory)
    raise ConvergenceError("The sampler did not reach the posterior. Try narrower priors.")


def _largest_rise(gap: Floats, most: float) -> float:
    """The largest step of the temperature that keeps half of the live particles effective."""
    wanted = np.isfinite(gap).sum() / 2
    rise = most
    while rise > 1e-12 and effective_size(normalise(rise * gap)) < wanted:
        rise *= 0.8
    return rise


def _mix(
    particles: _Particles,
    start: LogDensity,
    target: LogDensity,
    heat: float,
    rng: np.random.Generator,
    until: float,
    most_moves: int,
) -> float:
    """Make Metropolis moves until no coordinate correlates more than `until` with where it began.

    Independent proposals from a mixture follow bends and jump between modes. Differences of two
    other particles, of random length, serve where those are too often refused.
    """
    size, count = particles.points.shape
    origin = _standardise(particles.points)
    memory = 1.0
    for move in range(most_moves):
        points = particles.points
        if move % 3 < 2:
            # Each half's proposal is fitted to the other half, so no particle attracts itself.
            halves = np.split(rng.permutation(count), 2)
            proposed, log_odds = np.empty_like(points), np.empty(count)
            for own, other in (halves, halves[::-1]):
                cover = TMixture.covering(points[:, other], rng)
                proposed[:, own] = fresh = cover.draw(rng, len(own))
                log_odds[own] = cover.log_density(points[:, own]) - cover.log_density(fresh)
        else:
            lengths = np.where(rng.random(count) < 0.3, 1, 10 ** rng.uniform(-2, 0, count))
            others = points[:, rng.permutation(count)] - points[:, rng.permutation(count)]
            proposed = points + lengths * others + 1e-9 * rng.standard_normal((size, count))
            log_odds = np.zeros(count)
        log_start, log_target = start(proposed), target(proposed)
        log_odds += (1 - heat) * (log_start - particles.log_start)
        log_odds += heat * (log_target - particles.log_target)
        taken = -rng.standard_exponential(count) < log_odds
        particles.points = np.where(taken, proposed, points)
        particles.log_start = np.where(taken, log_start, particles.log_start)
        particles.log_target = np.where(taken, log_target, particles.log_target)
        memory = float(np.abs((origin * _standardise(particles.points)).mean(axis=1)).max())
        if move and memory < until:
            break
    return memory


def _standardise(points: Floats) -> Floats:
    """Each coordinate and its square, which notices particles that are stuck in a tail."""
    centred = points - points.mean(axis=1, keepdims=True)
    centred = np.vstack([centred, np.square(centred) - centred.var(axis=1, keepdims=True)])
    standard: Floats = centred / (centred.std(axis=1, keepdims=True) + 1e-300)
    return standard
