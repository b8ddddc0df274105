"""Simulated pairs: each study's slot, at its own precision and field, refilled by the model."""

from dataclasses import replace

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from replicast.numerics.arrays import Floats, Ints
from replicast.numerics.posterior import Draws
from replicast.numerics.weighted import normalise
from replicast.replication.models.model import PairModel
from replicast.replication.models.pairs import Pairs


def simulate_pairs(
    model: PairModel, draws: Draws, pairs: Pairs, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The estimates of originals and of repeats, as (pairs, worlds), with a world for each draw.

    Drawing a component and a band of the filter first is the same as running studies until one
    is published, and takes no longer where publication is rare.
    """
    draws, studies = model.prepare(draws), model.originals(pairs)
    share, se = model.effect_share(draws, studies), studies.se
    parts = [(share * w, mean, variance) for w, mean, variance in model.effects(draws, se)]
    weights, means, variances = (
        np.stack([np.broadcast_to(value, share.shape) for value in values], axis=-1)[..., None]
        for values in zip(*parts, (1 - share, 0.0, 0.0), strict=True)
    )
    sds = np.sqrt(variances + np.square(se)[..., None, None])
    edges = np.append(np.inf, model.thresholds if model.is_filtered else -np.inf)
    log_above = log_ndtr((means - edges * se[..., None, None]) / sds)
    outer, inner = log_above[..., :-1], log_above[..., 1:]
    with np.errstate(divide="ignore"):
        log_mass = inner + np.log1p(-np.exp(outer - inner))
        log_chance = np.log(weights * draws["band_weights"].T[:, None, :]) + log_mass
    chosen = _choose(normalise(log_chance.reshape(*share.shape, -1)), rng)
    outer, log_mass, mean, sd = (
        _take(np.broadcast_to(values, log_mass.shape).reshape(*share.shape, -1), chosen)
        for values in (outer, log_mass, means, sds)
    )
    log_tail = np.logaddexp(outer, log_mass - rng.standard_exponential(share.shape))
    original = mean - sd * ndtri_exp(log_tail)

    belief = model.belief(draws, studies._replace(estimate=original))
    chosen = _choose(np.stack(belief.chances, axis=-1), rng)
    mean, variance = (
        _take(np.stack([np.broadcast_to(value, share.shape) for value in values], axis=-1), chosen)
        for values in zip(*(way[2:] for way in belief.explanations), strict=True)
    )
    spread = np.sqrt(variance + np.square(pairs.se_r)[:, None])
    return original, mean + spread * rng.standard_normal(share.shape)


def simulate_world(model: PairModel, truth: Draws, pairs: Pairs, rng: np.random.Generator) -> Pairs:
    original, repeat = simulate_pairs(model, truth, pairs, rng)
    return replace(pairs, estimate_o=original[:, 0], estimate_r=repeat[:, 0])


def _choose(chances: Floats, rng: np.random.Generator) -> Ints:
    below = np.cumsum(chances[..., :-1], axis=-1) < rng.random(chances.shape[:-1])[..., None]
    chosen: Ints = below.sum(axis=-1)
    return chosen


def _take(values: Floats, chosen: Ints) -> Floats:
    return np.take_along_axis(values, chosen[..., None], axis=-1)[..., 0]
