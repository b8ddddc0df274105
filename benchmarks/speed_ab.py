"""`ab` on the Upworthy archive, on one new test, and on large simulated archives."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import replicast
from benchmarks.timing import DATA, REPLICAST, best_time, report, run_process
from benchmarks.worlds_ab import World

UPWORTHY = DATA / "ab" / "upworthy_split.csv"


def main():
    report("Upworthy, 8,613 tests", best_time(partial(replicast.ab, UPWORTHY)))
    winners_only = partial(replicast.ab, UPWORTHY, winners_only=True)
    report("Upworthy, learned from its 617 winners", best_time(winners_only))
    with tempfile.TemporaryDirectory() as folder:
        prior, archive = Path(folder, "prior.json"), Path(folder, "archive.parquet")
        whole, _ = run_process(REPLICAST, "ab", UPWORTHY, "--save", prior)
        report("Upworthy, as a whole command", whole)
        arms = ("--control", "20/2000", "--treatment", "36/2000")
        whole, _ = run_process(REPLICAST, "ab", "--prior", prior, *arms)
        report("one new test, as a whole command", whole)
        for name, world, tests in (
            ("counts", World("heavy", successes=2000), 200_000),
            ("tiny counts", World("heavy", successes=10, rate=0.005, rates=0.4), 200_000),
            ("estimates", World("zeros", kept=0.5), 200_000),
            ("four variants each", World("zeros", successes=200, variants=4), 50_000),
        ):
            pd.DataFrame(world.draw(np.random.default_rng(0), tests)[1]).to_parquet(archive)
            whole, megabytes = run_process(REPLICAST, "ab", archive)
            report(f"200,000 rows ({name}), command, {megabytes:.0f} MB", whole)
