"""Simulation-based calibration (Talts et al. 2018) of the posterior engine on the pair models.

Parameters come from the priors and pairs from the parameters. If the engine is right, the share
of the posterior that lies below the truth is uniform.
"""

from collections import Counter

import numpy as np
from scipy import stats

from replicast import ConvergenceError
from replicast.core.datasets import locate
from replicast.numerics.posterior import draw_prior
from replicast.replication.checks.worlds import simulate_world
from replicast.replication.models.choice import set_up
from replicast.replication.models.likelihood import Likelihood
from replicast.replication.pair_table import read_pairs

WORLDS = {"mixture": 1000, "default": 500}


def main():
    for name, worlds in WORLDS.items():
        model, slots = set_up(name, read_pairs(locate("simulated-pairs")).take(np.arange(60)))
        rng, methods, ranks = np.random.default_rng(0), Counter(), []
        for seed in range(worlds):
            truth = draw_prior(model.priors, 1, rng)
            world = simulate_world(model, truth, slots, rng)
            try:
                posterior = Likelihood(model, world).posterior(seed, 4096)
            except ConvergenceError:
                methods["no answer"] += 1
                continue
            methods[posterior.diagnostics.method] += 1
            ranks.append([posterior.chance(posterior.draws[p] < truth[p]) for p in truth])
        print(f"{name}: {worlds} worlds of {len(slots)} pairs, {dict(methods)}")
        for parameter, rank in zip(model.priors, np.transpose(ranks), strict=True):
            covered, uniform = (np.abs(rank - 0.5) < 0.475).mean(), stats.kstest(rank, "uniform")
            print(
                f"  {parameter:<24} 95% coverage {covered:.3f}  uniformity p {uniform.pvalue:.3f}"
            )
