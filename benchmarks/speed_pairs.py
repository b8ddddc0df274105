"""Fit, track record, forecast, plan and check. PYMC_PYTHON names a Python with PyMC and nutpie."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

import replicast
from benchmarks.inputs import write_input
from benchmarks.timing import DATA, REPLICAST, best_time, report, run_process

RPP, CORPUS = DATA / "pairs" / "rpp_pairs.csv", DATA / "pairs" / "corpus.csv"


def against_pymc():
    peer = {}
    if python := os.environ.get("PYMC_PYTHON"):
        script = Path(__file__).with_name("pymc_mixture.py")
        peer = json.loads(subprocess.check_output([python, script, RPP]).splitlines()[-1])
        ours = replicast.fit(RPP, model="mixture").parameters["effect_sd"].value
        assert abs(ours - peer["effect_sd"]) < 0.01, "the two fits disagree"
    seeds = count()
    fit = best_time(lambda: replicast.fit(RPP, model="mixture", seed=next(seeds)), 10)
    report("fit, mixture, 76 pairs", fit, "PyMC", peer.get("fit"))
    folds = best_time(lambda: replicast.track_record(RPP, model="mixture", seed=next(seeds)), 10)
    report("fit and ten folds", folds, "PyMC", (peer and peer["fit"] + peer["folds"]) or None)


def start_up():
    commands = {
        "forecast --p --n": [REPLICAST, "forecast", "--p", 0.03, "--n", 80, "--field", "social"],
        "forecast SENTENCE": [REPLICAST, "forecast", "t(98) = 2.10, p = .038"],
        "plan --p --n": [REPLICAST, "plan", "--p", 0.001, "--n", 80],
        "track-record, mixture": [REPLICAST, "track-record", RPP, "--model", "mixture"],
    }
    floor = best_time(lambda: run_process(sys.executable, "-c", "import scipy.special"), 10)
    for name, command in commands.items():
        seconds = best_time(partial(run_process, *command), 10)
        report(f"command: {name} ({seconds / floor:.2f} x import scipy.special)", seconds)


def many_findings(folder):
    rng = np.random.default_rng(0)
    fields = [*replicast.forecast(p=0.01).calibration.model.fields, "geology"]
    for size in (100, 10_000, 100_000):
        n = np.round(20 + rng.lognormal(4.5, 1.2, size))
        table = pd.DataFrame({"z": 1.96 + rng.exponential(1.5, size), "n": n})
        report(f"forecast, {size:,} findings", best_time(partial(replicast.forecast, table), 1))
    table = table.assign(field=rng.choice(fields, size), replication_n=n * rng.uniform(1, 4, size))
    report(
        "  in 12 fields, each with its own repeat", best_time(lambda: replicast.forecast(table), 1)
    )
    table.to_csv(folder / "findings.csv", index=False)
    command = REPLICAST, "forecast", folder / "findings.csv", "--output", folder / "out.parquet"
    seconds, memory = run_process(*command)
    report(f"  the same, as a command ({memory:.0f} MB)", seconds)


def many_pairs(folder):
    for size in (100, 1000, 10_000):
        path = write_input("fit", size, folder)
        for verb, model in (("fit", "mixture"), ("fit", "default"), ("track-record", "mixture")):
            seconds, memory = run_process(REPLICAST, verb, path, "--model", model)
            report(f"command: {verb}, {model}, {size:,} pairs ({memory:.0f} MB)", seconds)


def whole_analysis():
    for model in ("naive", "filter", "mixture"):
        replicast.track_record(RPP, model=model)
    replicast.check(RPP, model="mixture")


def main():
    against_pymc()
    start_up()
    report("three track records and check, 76 pairs", best_time(whole_analysis, 1))
    seconds, memory = run_process(REPLICAST, "track-record", CORPUS, "--by", "project")
    report(f"command: track-record, default, eight projects ({memory:.0f} MB)", seconds)
    with tempfile.TemporaryDirectory() as folder:
        many_findings(Path(folder))
        many_pairs(Path(folder))
