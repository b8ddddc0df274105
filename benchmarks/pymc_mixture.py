"""The `mixture` model in PyMC with nutpie, as a peer. Run by `speed_pairs` in PyMC's own Python.

Prints the seconds for one fit and for ten folds, with compilation left out.
"""

import json
import sys
import time

import numpy as np
import nutpie
import pandas as pd
import pymc as pm
from scipy.special import ndtri


def normal(value, mean, variance):
    return pm.logp(pm.Normal.dist(mean, pm.math.sqrt(variance)), value)


def compile_model(pairs):
    y_o, s_o, y_r, s_r = (pairs[c].to_numpy() for c in ("estimate_o", "se_o", "estimate_r", "se_r"))
    high, low = ndtri([0.975, 0.95])
    with pm.Model() as model:
        seen = pm.Data("seen", np.ones(len(pairs)))
        share = pm.Beta("real_share", 1, 1, shape=2)[pd.factorize(pairs.field, sort=True)[0]]
        mean, sd = pm.Normal("effect_mean", 0.2, 0.2), pm.HalfNormal("effect_sd", 0.3)
        kept, site = pm.Beta("repeat_fraction", 4, 2), pm.HalfNormal("site_sd", 0.1)
        weight = pm.Beta("marginal_weight", 2, 2)
        total = sd**2 + s_o**2
        pull = sd**2 / total
        repeat = normal(
            y_r, kept * (mean + pull * (y_o - mean)), kept**2 * pull * s_o**2 + site**2 + s_r**2
        )
        real = pm.math.log(share) + normal(y_o, mean, total) + seen * repeat
        null = pm.math.log(1 - share) + normal(y_o, 0, s_o**2) + seen * normal(y_r, 0, s_r**2)
        above = [pm.math.invprobit((mean - z * s_o) / pm.math.sqrt(total)) for z in (high, low)]
        passes = share * (above[0] + weight * (above[1] - above[0]))
        passes += (1 - share) * 0.025 * (1 + weight)
        marginal = (y_o / s_o <= high).sum() * pm.math.log(weight)
        pm.Potential(
            "pairs", (pm.math.logaddexp(real, null) - pm.math.log(passes)).sum() + marginal
        )
    return nutpie.compile_pymc_model(model)


def timed_fit(compiled, seed):
    start = time.perf_counter()
    trace = nutpie.sample(compiled, draws=1000, chains=4, seed=seed, progress_bar=False)
    return time.perf_counter() - start, trace


if __name__ == "__main__":
    table = pd.read_csv(sys.argv[1])
    whole = compile_model(table)
    one_fit, draws = min((timed_fit(whole, seed) for seed in range(4)), key=lambda run: run[0])
    masks = [(table.fold != fold).to_numpy(float) for fold in table.fold.unique()]
    folds = min(
        sum(timed_fit(whole.with_data(seen=m), seed)[0] for m in masks) for seed in range(2)
    )
    effect_sd = float(draws.posterior["effect_sd"].mean())
    print(json.dumps({"fit": one_fit, "folds": folds, "effect_sd": effect_sd}))
