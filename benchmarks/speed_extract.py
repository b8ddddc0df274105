"""`extract` on whole files: each format, workers, memory, and PubMed's baseline by projection.

The large files are real records, repeated. speed_grammar times the reading of text alone.
"""

import gzip
import re
import shutil
import tempfile
import time
from pathlib import Path

import replicast
from benchmarks.timing import DATA, REPLICAST, best_time, report, run_process, run_r
from replicast.core.parallel import all_cores

TEXT = DATA / "text"
SAMPLES = (
    *("psychsci_0956797620955209.pdf", "nuijten2016.pdf", "nuijten2016.html", "jats"),
    *("pdf/twin_published.pdf", "pdf/regressions_a.pdf", "jats_tables"),
    *("medline_1000.nbib", "pubmed_176.ris", "medline16n0902.xml.gz", "pubmed_result_2019.xml"),
    "jager_leek2014_abstracts.csv.gz",
)
BASELINE_RECORDS, RECORDS_A_FILE = 38_000_000, 30_000
R_PEER = """
suppressMessages(library(statcheck))
seconds <- system.time(capture.output(checkHTMLdir(commandArgs(TRUE)[1], messages = FALSE)))
cat("\n", jsonlite::toJSON(list(seconds = seconds[["elapsed"]]), auto_unbox = TRUE))
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        memory(Path(name))
        formats(Path(name))
        scale(Path(name))


def formats(folder: Path) -> None:
    for name in SAMPLES:
        report(f"library, {name}", best_time(lambda n=name: replicast.extract(TEXT / n), 3))
    report("command, one PDF", run_process(REPLICAST, "extract", TEXT / SAMPLES[0])[0])
    pages = folder / "pages"
    pages.mkdir()
    for number in range(30):
        shutil.copy(TEXT / "nuijten2016.html", pages / f"{number}.html")
    peer = run_r("statcheck", R_PEER, pages)
    for way, seconds in (
        ("library", best_time(lambda: replicast.extract(pages, workers=1), 3)),
        ("command", run_process(REPLICAST, "extract", pages, "--workers", 1)[0]),
    ):
        report(f"{way}, 30 HTML papers, one core", seconds, "statcheck", peer and peer["seconds"])


def memory(folder: Path) -> None:
    records = (TEXT / "medline_1000.nbib").read_bytes()
    for copies in 120, 300:
        path = folder / "trials.nbib"
        with path.open("wb") as file:
            file.writelines([records] * copies)
        output = folder / "findings.parquet"
        seconds, peak = run_process(REPLICAST, "extract", path, "--output", output)
        report(f"command, {copies},000 MEDLINE records: peak {peak:.0f} MB", seconds)
    alone = run_process(REPLICAST, "extract", path, "--output", output, "--workers", 1)[0]
    report(
        f"the same with one worker: {all_cores()} are {alone / seconds:.2f} times as fast", alone
    )


def scale(folder: Path) -> None:
    """A file like one of the baseline's: 30,000 records of PubMed XML, gzipped."""
    xml = (TEXT / "pubmed_result_2019.xml").read_bytes()
    records = re.findall(rb"<PubmedArticle>.*?</PubmedArticle>", xml, re.DOTALL)
    path = folder / "baseline.xml.gz"
    with gzip.open(path, "wb", compresslevel=6) as file:
        file.write(b"<PubmedArticleSet>\n")
        file.writelines(records[n % len(records)] for n in range(RECORDS_A_FILE))
        file.write(b"</PubmedArticleSet>\n")
    seconds = {}
    for workers in sorted({1, all_cores()}):
        start, own = time.perf_counter(), time.process_time()
        replicast.extract(path, workers=workers)
        seconds[workers], own = time.perf_counter() - start, time.process_time() - own
        gain = seconds[1] / seconds[workers]
        work = f"one file, {workers} workers: {gain:.2f} times, parent busy {own:.1f} s"
        report(work, seconds[workers])
    # These records report few results. At worst, each has a leading journal's abstract.
    dense = best_time(lambda: replicast.extract(TEXT / SAMPLES[-1], workers=1), 1) / 5322
    sparse = seconds[1] / RECORDS_A_FILE
    low, high = (BASELINE_RECORDS * each / 3600 for each in (sparse, sparse + dense))
    print(f"PubMed's baseline, {BASELINE_RECORDS:,} records: {low:.1f} to {high:.1f} core-hours")


if __name__ == "__main__":
    main()
