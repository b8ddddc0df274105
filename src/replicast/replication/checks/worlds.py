"""Simulated worlds: could they have given these data, and is their known truth found again?"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, expit, log_ndtr, ndtri_exp

from replicast.core.estimates import Estimate
from replicast.core.parallel import all_cores, run_tasks
from replicast.numerics.arrays import Bools, Floats, Ints, blocks
from replicast.numerics.posterior import Draws, Posterior, draw_prior
from replicast.numerics.proposal import StudentT
from replicast.numerics.weighted import mean_and_interval, normalise
from replicast.replication.checks.held_out import REFIT_DRAWS
from replicast.replication.models.likelihood import Likelihood
from replicast.replication.models.model import PairModel
from replicast.replication.models.pairs import SIGNIFICANT_Z, Pairs

_WORLDS = 1000
SHARE = "real_among_published"
SCEPTICAL_SHARE = 0.45
# Worlds times pairs times parameters: about two seconds, which repays starting workers.
_WORK_FOR_ALL_CORES = 40_000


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


class Comparison(NamedTuple):
    observed: float
    simulated: Estimate
    share_below: float
    """Of the simulated worlds, with ties counting half."""

    @property
    def is_plausible(self) -> bool:
        return 0.01 <= self.share_below <= 0.99


def prior_predictive(
    model: PairModel, pairs: Pairs, level: float, rng: np.random.Generator
) -> dict[str, Comparison]:
    worlds = np.arange(_WORLDS)
    parts = [
        _statistics(
            pairs,
            *simulate_pairs(model, draw_prior(model.priors, len(worlds[some]), rng), pairs, rng),
        )
        for some in blocks(_WORLDS, len(pairs), 50_000)
    ]
    comparisons = {}
    for name, (seen,) in _statistics(
        pairs, pairs.estimate_o[:, None], pairs.estimate_r[:, None]
    ).items():
        simulated = np.concatenate([part[name] for part in parts])
        below = ((simulated < seen).mean() + (simulated <= seen).mean()) / 2
        comparisons[name] = Comparison(
            float(seen), Estimate.from_draws(simulated, level), float(below)
        )
    return comparisons


def _statistics(pairs: Pairs, original: Floats, repeat: Floats) -> dict[str, Floats]:
    """Originals that an unfiltered model makes negative are read in their own direction."""
    repeat = (repeat * np.sign(original))[pairs.has_repeat]
    original, se_r = np.abs(original), pairs.se_r[pairs.has_repeat, None]
    return {
        "successes": (repeat > SIGNIFICANT_Z * se_r).sum(axis=0, dtype=float),
        "marginal_originals": (original <= SIGNIFICANT_Z * pairs.se_o[:, None]).sum(
            axis=0, dtype=float
        ),
        "mean_original_effect": original.mean(axis=0),
        "mean_repeat_effect": repeat.mean(axis=0),
    }


class Recovered(NamedTuple):
    truth: float
    mean_estimate: float
    coverage: float


class Sceptical(NamedTuple):
    """Worlds in which most published findings are not real."""

    truth: float
    mean_estimate: float
    se: float
    coverage: float
    misled: float
    """The share of them in which the model was 95% sure that most are real."""

    @property
    def lean(self) -> float:
        """The bias of the estimate, where it exceeds two standard errors and .03; otherwise 0."""
        bias = self.mean_estimate - self.truth
        return bias if abs(bias) > max(2 * self.se, 0.03) else 0.0


class Recovery(NamedTuple):
    worlds: int
    parameters: Mapping[str, Recovered]
    poorly_covered: list[str]
    sceptical: Sceptical


def recovery(
    likelihood: Likelihood,
    posterior: Posterior,
    worlds: int,
    level: float,
    rng: np.random.Generator,
    tick: Callable[[], None],
) -> Recovery:
    means = {name: np.array([draws @ posterior.weights]) for name, draws in posterior.draws.items()}
    start = posterior.proposal()
    is_long = worlds * len(likelihood.pairs) * len(means) > _WORK_FOR_ALL_CORES
    workers = min(all_cores(), worlds) if is_long else 1

    def refit(truth: Draws) -> tuple[Floats, Floats, Bools, Floats]:
        """The true values, then for each world its estimates, hits and P(most are real)."""
        true = np.concatenate([*truth.values(), likelihood.real_among_published(truth)[0]])
        found, sure = np.empty((worlds, 3, len(true))), np.empty(worlds)
        fit_world = partial(_fit_world, likelihood, truth, start, level)
        for world, outcome in enumerate(run_tasks(fit_world, rng.spawn(worlds), workers=workers)):
            found[world], sure[world] = outcome
            tick()
        return true, found[:, 0], (found[:, 1] <= true) & (true <= found[:, 2]), sure

    true, estimates, hits, _ = refit(means)
    rows = zip(
        true.tolist(), estimates.mean(axis=0).tolist(), hits.mean(axis=0).tolist(), strict=True
    )
    parameters = dict(zip([*means, SHARE], map(Recovered._make, rows), strict=True))
    # So few hits that chance would explain them for no parameter in 19 checks out of 20.
    is_poor = bdtr(hits.sum(axis=0), worlds, level) < 0.05 / len(parameters)
    true, estimates, hits, sure = refit(_sceptical_truth(likelihood, means))
    sceptical = Sceptical(
        float(true[-1]),
        float(estimates[:, -1].mean()),
        float(estimates[:, -1].std(ddof=1) / np.sqrt(worlds)),
        float(hits[:, -1].mean()),
        float((sure > 0.95).mean()),
    )
    poor = [name for name, missed in zip(parameters, is_poor, strict=True) if missed]
    return Recovery(worlds, parameters, poor, sceptical)


def _fit_world(
    slots: Likelihood, truth: Draws, start: StudentT, level: float, rng: np.random.Generator
) -> tuple[Floats, float]:
    world = Likelihood(slots.model, simulate_world(slots.model, truth, slots.pairs, rng))
    draws = world.posterior(int(rng.integers(2**32)), REFIT_DRAWS, start).equal_draws(
        REFIT_DRAWS // 2
    )
    (share,) = world.real_among_published(draws)
    return mean_and_interval(np.array([*draws.values(), share]), level), float((share > 0.5).mean())


def _sceptical_truth(likelihood: Likelihood, means: Draws) -> Draws:
    """Give every field one share of effects, at which the published share is as wanted."""

    def with_shares(shares: Floats) -> Draws:
        return {
            name: shares
            if name.startswith(("real_share", "effect_share"))
            else np.repeat(value, len(shares))
            for name, value in means.items()
        }

    shares = expit(np.linspace(-12, 12, 481))
    (published,) = likelihood.real_among_published(with_shares(shares))
    return with_shares(np.interp([SCEPTICAL_SHARE], published, shares))
