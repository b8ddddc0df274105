"""Fit, track record and check. PYMC_PYTHON names a Python with PyMC and nutpie."""

import json
import os
import subprocess
import tempfile
from itertools import count
from pathlib import Path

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
    # PyMC is timed without reading the file, too.
    seeds, table = count(), pd.read_csv(RPP)
    fit = best_time(lambda: replicast.fit(table, model="mixture", seed=next(seeds)), 10)
    report("fit, mixture, 76 pairs", fit, "PyMC", peer.get("fit"))
    folds = best_time(lambda: replicast.track_record(table, model="mixture", seed=next(seeds)), 10)
    report("fit and ten folds", folds, "PyMC", (peer and peer["fit"] + peer["folds"]) or None)


def many_pairs(folder):
    for size in (100, 1000, 10_000):
        path = write_input("fit", size, folder)
        for verb, model in (("fit", "mixture"), ("fit", "default"), ("track-record", "mixture")):
            seconds, memory = run_process(REPLICAST, verb, path, "--model", model)
            report(f"command: {verb}, {model}, {size:,} pairs ({memory:.0f} MB)", seconds)
    hard = DATA.parent / "cases" / "files" / "slow_fit.csv"
    report(
        "command: fit, 1,000 pairs in 11 fields and 8 projects",
        run_process(REPLICAST, "fit", hard)[0],
    )
    report("command: check, 480 pairs", run_process(REPLICAST, "check", CORPUS)[0])


def whole_analysis():
    for model in ("naive", "filter", "mixture"):
        replicast.track_record(RPP, model=model)
    replicast.check(RPP, model="mixture")


def main():
    against_pymc()
    report("three track records and check, 76 pairs", best_time(whole_analysis, 1))
    seconds, memory = run_process(REPLICAST, "track-record", CORPUS, "--by", "project")
    report(f"command: track-record, default, eight projects ({memory:.0f} MB)", seconds)
    with tempfile.TemporaryDirectory() as folder:
        many_pairs(Path(folder))
