"""Simulated worlds: could they have given these data, and is their known truth found again?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, expit, log_ndtr, ndtri_exp

from replicast.core.estimates import Estimate
from replicast.numerics.arrays import Bools, Floats, Ints, blocks
from replicast.numerics.posterior import Draws, Posterior, draw_prior
from replicast.numerics.proposal import StudentT
from replicast.numerics.weighted import mean_and_interval, normalise
from replicast.replication.models.likelihood import Likelihood
from replicast.replication.models.model import PairModel
from replicast.replication.models.pairs import SIGNIFICANT_Z, Pairs

_WORLDS = 1000
SHARE = "real_among_published"
SCEPTICAL_SHARE = 0.45
_DRAWS_A_WORLD = 2048


def simulate_pairs(
    model: PairModel, draws: Draws, pairs: Pairs, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The estimates of originals and of repeats, as (pairs, worlds), with a world for each draw.

    Drawing a component and a band of the filter first is the same as running studies until one
    is published, and takes no longer where publication is rare.
    """
    draws, studies = model.prepare(draws), model.originals(pairs)
    se, count = studies.se, draws["band_weights"].shape[1]
    share = np.broadcast_to(model.shares(draws, studies)[0], (len(pairs), count))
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
    # Simulated pairs are independent, so none shares a paper.
    alone = np.full(len(pairs), "", dtype=object)
    return replace(pairs, estimate_o=original[:, 0], estimate_r=repeat[:, 0], paper=alone)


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
    pulled_by_prior: list[str]
    """Those of them whose truth lies far out in their prior. An interval holds the truth as often
    as it says on average over the prior, and less often there."""
    sceptical: Sceptical


class Refit(NamedTuple):
    """One world. Arrays run over the parameters, and then the share real."""

    truth: Floats
    estimate: Floats
    is_covered: Bools
    most_are_real: float


def truths(likelihood: Likelihood, posterior: Posterior) -> tuple[Draws, Draws]:
    """A world like the fitted one, and the same with most published findings not real."""
    means = {name: np.array([draws @ posterior.weights]) for name, draws in posterior.draws.items()}
    lever = "biased_share" if likelihood.model.has_bias else "real_share"

    def with_shares(shares: Floats) -> Draws:
        return {
            name: shares if name.startswith(lever) else np.repeat(value, len(shares))
            for name, value in means.items()
        }

    shares = expit(np.linspace(-12, 12, 481))
    (published,) = likelihood.real_among_published(with_shares(shares))
    order = np.argsort(published)
    return means, with_shares(np.interp([SCEPTICAL_SHARE], published[order], shares[order]))


def refit_world(
    slots: Likelihood, truth: Draws, start: StudentT, level: float, rng: np.random.Generator
) -> Refit:
    world = Likelihood(slots.model, simulate_world(slots.model, truth, slots.pairs, rng))
    draws = world.posterior(int(rng.integers(2**32)), _DRAWS_A_WORLD, start).equal_draws(
        _DRAWS_A_WORLD // 2
    )
    true = np.concatenate([*truth.values(), world.real_among_published(truth)[0]])
    (share,) = world.real_among_published(draws)
    estimate, low, high = mean_and_interval(np.array([*draws.values(), share]), level)
    return Refit(true, estimate, (low <= true) & (true <= high), float((share > 0.5).mean()))


def recovery(
    model: PairModel, alike: Sequence[Refit], doubtful: Sequence[Refit], level: float
) -> Recovery:
    true, estimates, hits, _ = map(np.array, zip(*alike, strict=True))
    rows = np.mean([true, estimates, hits], axis=1).T.tolist()
    parameters = dict(zip([*model.priors, SHARE], map(Recovered._make, rows), strict=True))
    # So few hits that chance would explain them for no parameter in 19 checks out of 20.
    is_poor = bdtr(hits.sum(axis=0), len(alike), level) < 0.05 / len(parameters)
    poor = [name for name, missed in zip(parameters, is_poor, strict=True) if missed]
    prior = draw_prior(model.priors, _WORLDS, np.random.default_rng(0))
    below = {name: (draws < parameters[name].truth).mean() for name, draws in prior.items()}
    pulled = [name for name in poor if abs(below.get(name, 0.5) - 0.5) > 0.45]
    true, estimates, hits, sure = map(np.array, zip(*doubtful, strict=True))
    sceptical = Sceptical(
        float(true[:, -1].mean()),
        float(estimates[:, -1].mean()),
        float((estimates - true)[:, -1].std(ddof=1) / np.sqrt(len(doubtful))),
        float(hits[:, -1].mean()),
        float((sure > 0.95).mean()),
    )
    return Recovery(len(alike), parameters, poor, pulled, sceptical)
