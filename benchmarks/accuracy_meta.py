"""How far `meta`'s averages are from a later many-lab repeat, or from a review's largest trial."""

import numpy as np
import pandas as pd

import replicast
from benchmarks.timing import DATA


def main() -> None:
    print("data                    pools  estimate     bias   RMSE  holds the later result")
    for file, label, later in (
        ("kvarven.csv", "literature", "replication"),
        ("cochrane_largest.csv", "review", "largest_estimate"),
    ):
        table = pd.read_csv(DATA / "meta" / file)
        result = replicast.meta(table[[label, "estimate", "se"]], by=label)
        truth = table.groupby(label)[later].first().loc[list(result.groups)]
        sign = np.sign([pool.bayes.mean.value for pool in result.pools])
        for name, fit in (("face value", "bayes"), ("adjusted", "adjusted")):
            value, low, high = np.transpose([getattr(pool, fit).mean for pool in result.pools])
            miss = (value - truth) * sign
            holds = ((low <= truth) & (truth <= high)).mean()
            figures = f"{miss.mean():7.3f}{np.square(miss).mean() ** 0.5:7.3f}{holds:6.2f}"
            print(f"{file:24}{len(miss):5}  {name:10}{figures}")
