"""The p-value mixtures beside swfdr, and on millions of rows."""

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.timing import DATA, REPLICAST, best_time, report, run_process, run_r
from replicast.core.options import Options
from replicast.documents.inputs import read_findings
from replicast.literature.models.p_mixtures.methods import METHODS

JAGER_LEEK = DATA / "literature" / "jager_leek2014.csv"
SWFDR = """
library(swfdr)
d <- subset(read.csv(commandArgs(TRUE)[1]), pvalue < 0.05)
rounded <- as.numeric(d$pvalueTruncated == 0 & d$pvalue == round(d$pvalue, 2))
time <- system.time(fit <- calculateSwfdr(d$pvalue, d$pvalueTruncated, rounded))
cat(jsonlite::toJSON(list(seconds = time[["elapsed"]], rate = fit$pi0), auto_unbox = TRUE))
"""


def seconds(method, findings, repeats=5):
    """The fit alone, under the limit on threads that every analysis sets."""
    with threadpool_limits(1, "blas"):
        return best_time(lambda: METHODS[method](findings, alpha=0.05, level=0.95, seed=0), repeats)


def main():
    peer = (run_r("swfdr", SWFDR, JAGER_LEEK) or {}).get("seconds")
    medical = read_findings([JAGER_LEEK], Options())
    work = "jager-leek, 12,162 p-values, with its interval"
    report(work, seconds("jager-leek", medical), "swfdr", peer)
    whole, _ = run_process(REPLICAST, "audit", JAGER_LEEK, "--method", "jager-leek")
    report("the same, as a whole command", whole, "swfdr", peer)

    wetzels = read_findings([DATA / "literature" / "wetzels2011.csv"], Options())
    many = read_findings([{"z": np.random.default_rng(0).standard_t(5, 3_000_000) * 2}], Options())
    for method in METHODS:
        report(f"{method}, 855 t-tests", seconds(method, wetzels))
        report(f"{method}, 3,000,000 z-statistics", seconds(method, many, 1))
