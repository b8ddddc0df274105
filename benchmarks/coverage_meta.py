"""How often `meta`'s 95% intervals at face value hold the truth, under its own model."""

from itertools import product

import numpy as np

import replicast

WORLDS = 1000
MEAN = 0.2


def main() -> None:
    rng = np.random.default_rng(0)
    print("sites     τ   Bayes mean   REML mean   Bayes new site   REML new site")
    for count, tau in product((2, 5, 10, 40), (0.05, 0.2, 0.6)):
        hits = []
        for _ in range(WORLDS):
            se = rng.uniform(0.1, 0.3, count)
            table = {"estimate": rng.normal(MEAN, np.hypot(se, tau)), "se": se}
            pool, new = replicast.meta(table, complete=True).pools[0], rng.normal(MEAN, tau)
            fits = (pool.bayes, pool.reml)
            hits.append(
                [fit.mean.low < MEAN < fit.mean.high for fit in fits]
                + [fit.prediction.low < new < fit.prediction.high for fit in fits]
            )
        print(
            f"{count:5}{tau:6}" + "".join(f"{s:14.3f}" for s in np.mean(hits, axis=0)), flush=True
        )
