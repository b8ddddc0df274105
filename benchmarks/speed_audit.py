"""Both z-curves beside R's zcurve, each with its intervals, and ten million rows from Parquet."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import replicast
from benchmarks.timing import DATA, REPLICAST, best_time, report, run_process, run_r
from replicast.numerics.tails import p_from_z

# The peer needs minutes for 1,000 replicates of the larger files, so it runs this many.
PEER_REPLICATES = {"osc_z.csv": 1000, "sim_1000.csv": 100, "sim_10000.csv": 12}
ZCURVE = """
suppressMessages(library(zcurve))
given <- commandArgs(TRUE)
z <- read.csv(given[1])$z
replicates <- as.integer(given[2])
seconds <- function(bootstrap) {
  set.seed(1)
  sum(system.time(suppressWarnings(zcurve(z, bootstrap = bootstrap)))[1:2])
}
fit <- seconds(FALSE)
whole <- fit + (seconds(replicates) - fit) * 1000 / replicates
cat(jsonlite::toJSON(list(seconds = whole), auto_unbox = TRUE))
"""
ROWS = 10_000_000


def beside_the_peer() -> None:
    for name, replicates in PEER_REPLICATES.items():
        file = DATA / "literature" / name
        peer_seconds = (run_r("zcurve", ZCURVE, file, replicates) or {}).get("seconds")
        peer = "zcurve" if replicates == 1000 else f"zcurve (scaled from {replicates} replicates)"
        n = len(pd.read_csv(file))
        for method in ("zcurve-classic", "zcurve"):
            seconds = best_time(partial(replicast.audit, file, method=method))
            report(f"{method}, n = {n:,}, with intervals", seconds, peer, peer_seconds)
            whole, _ = run_process(REPLICAST, "audit", file, "--method", method)
            report("the same, as a whole command", whole, peer, peer_seconds)


def large_tables() -> None:
    rng = np.random.default_rng(0)
    z = rng.normal(rng.gamma(2, 1, ROWS), 1)
    tables = {
        "z": {"z": z},
        "rounded p in papers": {"p": p_from_z(z).round(3), "paper": np.arange(ROWS) // 4},
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, columns in tables.items():
            file = Path(folder) / "table.parquet"
            pd.DataFrame(columns).to_parquet(file)
            seconds, megabytes = run_process(REPLICAST, "audit", file)
            report(f"ten million rows, {name}, command ({megabytes:,.0f} MB)", seconds)


def main() -> None:
    beside_the_peer()
    seconds, _ = run_process(REPLICAST, "audit", DATA / "text" / "medline_1000.nbib")
    report("1,000 MEDLINE records, command", seconds)
    large_tables()


if __name__ == "__main__":
    main()
