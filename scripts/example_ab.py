"""Write the data set `simulated-ab`: 400 tests of conversion rates, each with a holdout.

Three ideas in five change almost nothing. The others have heavy-tailed lifts, more often losses.
"""

from pathlib import Path

import numpy as np
import pandas as pd

TESTS = 400
FILE = Path(__file__).parents[1] / "src" / "replicast" / "core" / "data" / "simulated_ab.csv"


def main():
    rng = np.random.default_rng(0)
    matters = rng.random(TESTS) < 0.4
    lift = np.where(matters, 0.1 * rng.standard_t(4, TESTS) - 0.01, rng.normal(0, 0.01, TESTS))
    rate = 0.04 * rng.lognormal(0, 0.4, TESTS)
    size = 10_000 * rng.lognormal(0, 0.5, TESTS)
    table = {"test": [f"test-{number:03}" for number in range(1, TESTS + 1)]}
    for prefix in ("", "holdout_"):
        for arm, chance in (("control", rate), ("treatment", rate * np.exp(lift))):
            n = table[f"{prefix}{arm}_n"] = rng.poisson(size)
            table[f"{prefix}{arm}_successes"] = rng.binomial(n, chance)
    pd.DataFrame(table).to_csv(FILE, index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
