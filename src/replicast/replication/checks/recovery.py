"""Does the model find the truth again in worlds where the truth is known?"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, expit

from replicast.core.parallel import all_cores, run_tasks
from replicast.numerics.arrays import Bools, Floats
from replicast.numerics.posterior import Draws, Posterior
from replicast.numerics.proposal import StudentT
from replicast.numerics.weighted import mean_and_interval
from replicast.replication.checks.held_out import REFIT_DRAWS
from replicast.replication.checks.worlds import simulate_world
from replicast.replication.models.likelihood import Likelihood

SHARE = "real_among_published"
SCEPTICAL_SHARE = 0.45
# Worlds times pairs times parameters: about two seconds, which repays starting workers.
_WORK_FOR_ALL_CORES = 40_000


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
        true = np.concatenate([*truth.values(), _share(likelihood, truth)])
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


def _share(likelihood: Likelihood, draws: Draws) -> Floats:
    share: Floats = likelihood.real_among_published(draws, np.ones((1, len(likelihood.pairs))))[0]
    return share


def _fit_world(
    slots: Likelihood, truth: Draws, start: StudentT, level: float, rng: np.random.Generator
) -> tuple[Floats, float]:
    world = Likelihood(slots.model, simulate_world(slots.model, truth, slots.pairs, rng))
    draws = world.posterior(int(rng.integers(2**32)), REFIT_DRAWS, start).equal_draws(
        REFIT_DRAWS // 2
    )
    share = _share(world, draws)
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
    return with_shares(
        np.interp([SCEPTICAL_SHARE], _share(likelihood, with_shares(shares)), shares)
    )
