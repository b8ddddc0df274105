"""How often the z-curves' 95% intervals hold the true ERR and EDR, as a Markdown table.

`python -m benchmarks.coverage_zcurve [RUNS]`; 500 runs take about 15 minutes of one core.
"""

import sys

import numpy as np

from replicast.literature.models.recovery import METHODS, RATES, Score, audit_run
from replicast.literature.models.worlds import World

WORLDS = {
    "one power, z = 1.3": World(null_share=0, mean=1.3, sd=0),
    "one power, z = 2.5": World(null_share=0, mean=2.5, sd=0),
    "one power, z = 4.1": World(null_share=0, mean=4.1, sd=0),
    "heterogeneous": World(),
    "90% nulls": World(null_share=0.9, mean=2.8, sd=0.8),
    "z = 4.1, 20% nulls": World(null_share=0.2, mean=4.1, sd=0),
    "one power, df 10": World(null_share=0, mean=2.17, sd=0, df=10),
    "heterogeneous, df 20": World(df=20),
    "half at two decimals": World(rounded=0.5, publication=0.5),
    "20% ceilings": World(ceilings=0.2),
    "rounded and ceilings": World(decimals=3, rounded=0.2, ceilings=0.2),
    "five results a paper": World(per_paper=5),
}
SIZES = (50, 300, 3000)
SEED = 1


def main(runs: int = 500) -> None:
    quantities = ("truth", "coverage", "width", "RMSE")
    header = ["World", "n", *(f"{rate.upper()} {name}" for rate in RATES for name in quantities)]
    print(f"Each cell: {' / '.join(METHODS)}\n")
    print_row(header)
    print_row(["---"] * len(header))
    table = []
    for name, world in WORLDS.items():
        for n in SIZES:
            done = np.array([audit_run(world, n, 0.95, SEED, run) for run in range(runs)])
            scores = [[Score.of(done[:, m, r], world.truth[r]) for m in (0, 1)] for r in (0, 1)]
            table.append([[(s.coverage, s.width, s.rmse) for s in pair] for pair in scores])
            print_row([name, f"{n:,}", *cells([f"{x:.2f}" for x in world.truth[:2]], table[-1])])
    print_row(["**mean**", "", *cells(["", ""], np.mean(table, axis=0))])
    lowest = np.min(table, axis=0)[:, 0, 0]
    print(f"\nLowest coverage of the default: ERR {lowest[0]:.1%}, EDR {lowest[1]:.1%}")


def cells(truths: list[str], scores: object) -> list[str]:
    found = []
    for truth, (ours, classic) in zip(truths, scores, strict=True):
        found += [
            truth,
            f"{ours[0] * 100:.1f} / {classic[0] * 100:.1f}",
            f"{ours[1]:.2f} / {classic[1]:.2f}",
            f"{ours[2]:.3f} / {classic[2]:.3f}",
        ]
    return found


def print_row(row: list[str]) -> None:
    print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
