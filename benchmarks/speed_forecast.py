"""Forecast, plan and compare: starting the command, one move of the page's slider, and tables."""

import sys
from functools import partial

import numpy as np

import replicast
from benchmarks.timing import REPLICAST, best_time, report, run_process

SENTENCE, REPEAT = "t(98) = 2.10, p = .038", "t(298) = 1.10, p = .27"
FIELDS = ["social", "cognitive", "economics", "medicine", "biology", "geology"]


def start_up():
    commands = {
        "forecast --p --n": ["forecast", "--p", 0.03, "--n", 80, "--field", "social"],
        "forecast SENTENCE": ["forecast", SENTENCE],
        "plan --p --n": ["plan", "--p", 0.001, "--n", 80],
        "compare SENTENCE SENTENCE": ["compare", SENTENCE, REPEAT],
    }
    floor = best_time(lambda: run_process(sys.executable, "-c", "import scipy.special"), 10)
    for name, command in commands.items():
        seconds = best_time(partial(run_process, REPLICAST, *command), 10)
        report(f"command: {name} ({seconds / floor:.2f} x import scipy.special)", seconds)


def slider():
    def move(**finding):
        replicast.forecast(**finding, field="cognitive", replication_n=300)
        return replicast.plan(**finding, field="cognitive", power=0.6).replication_n

    for finding in ({"p": 0.01, "n": 80}, {"sentence": SENTENCE}, {"p": "<.001", "n": 80}):
        report(f"forecast and plan of {finding}", best_time(partial(move, **finding), 20))


def tables(size):
    rng = np.random.default_rng(0)
    n, z = np.round(20 + rng.lognormal(4.5, 1.2, size)), 1.96 + rng.exponential(1.5, size)
    findings = {"z": z, "n": n, "field": rng.choice(FIELDS, size)}
    n_r = np.round(n * rng.uniform(1, 4, size))
    pairs = {"z_o": z, "n_o": n, "z_r": rng.normal(1.5, 1.5, size), "n_r": n_r}
    work = {
        "forecast": lambda: replicast.forecast(findings | {"replication_n": n_r}).to_frame(),
        "plan with a budget": lambda: replicast.plan(findings, budget=10_000).to_frame(),
        "compare": lambda: replicast.compare(pairs).to_frame(),
    }
    for name, run in work.items():
        report(f"{name}, {size:,} rows", best_time(run, 1, warm_up=size < 1000))


def main():
    start_up()
    slider()
    for size in (100, 10_000):
        tables(size)


if __name__ == "__main__":
    main()
