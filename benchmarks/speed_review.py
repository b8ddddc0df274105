"""`review` as a command, on a PDF of 17 pages with 120 tests and on one of 22 pages."""

import os

from benchmarks.timing import DATA, REPLICAST, report, run_process


def main():
    os.environ["REPLICAST_DATA"] = str(DATA)
    for name in ("pdf/twin_published.pdf", "nuijten2016.pdf", "jats_tables"):
        seconds = min(run_process(REPLICAST, "review", DATA / "text" / name)[0] for _ in range(3))
        report(f"review {name}, with the look-up of replications", seconds)
