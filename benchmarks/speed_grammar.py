"""Reading and checking the statistics in real text beside statcheck, in processor time.

Set STATCHECK_PYTHON to an interpreter that has PyPI's statcheck and pandas 2 to time that too.
"""

import json
import os
import subprocess
import tempfile
import time
import timeit
from pathlib import Path

from benchmarks.accuracy_extraction import abstracts, psychology_papers
from benchmarks.timing import report, run_r
from replicast.documents.statistics import Context, in_context, scan, tabulate

CHARACTERS = 2_000_000

# Both peers stop with an error on some real texts. Such a text costs them only the time until then.
R_PEER = """\
suppressMessages(library(statcheck))
texts <- jsonlite::fromJSON(commandArgs(TRUE)[1])
check <- function(text) try(suppressWarnings(statcheck(text, messages = FALSE)), silent = TRUE)
run <- function() system.time(capture.output(for (text in texts) check(text)))[["user.self"]]
cat(jsonlite::toJSON(list(seconds = min(run(), run(), run())), auto_unbox = TRUE, digits = 6))
"""
PYTHON_PEER = """
import contextlib, json, sys, time
from statcheck.st import statcheck
def run(texts):
    start = time.process_time()
    for text in texts:
        with contextlib.suppress(Exception):
            statcheck([text], messages=False)
    return time.process_time() - start
texts = json.load(open(sys.argv[1]))
print("\\n", min(run(texts) for _ in range(3)))
"""
AWKWARD = [
    "p = ",
    "p < .05, ",
    "t(1",
    "t(20) = 2.1, ",
    "95% CI ",
    "1.5 (1.1-2.0) ",
    "OR 1.5, 95% CI 1-2 vs ",
    "r = .1, ",
    "b = 1, SE = ",
    "P for ",
    "1,1",
    "0",
    " ",
    "(",
    "=",
    ". 1",
    "\n",
]


def first_characters(texts):
    taken, size = [], 0
    for text in texts:
        if size >= CHARACTERS:
            break
        taken.append(text)
        size += len(text)
    return taken


def read_and_check(texts):
    return tabulate(in_context([Context(scan(text).found, text) for text in texts]))


def processor_time(work, *arguments):
    return min(timeit.repeat(lambda: work(*arguments), timer=time.process_time, repeat=5, number=1))


def growth():
    """Time for ten times the text, on repeats of the pieces most likely to trip a pattern."""
    times = {
        piece: [processor_time(scan, piece * (size // len(piece))) for size in (10_000, 100_000)]
        for piece in AWKWARD
    }
    steepest = max(long / short for short, long in times.values())
    slowest = max(long for _, long in times.values())
    report(f"100 kB of the worst repeat; 10 times the text, {steepest:.0f} times the time", slowest)


def python_peer(path):
    if not (python := os.environ.get("STATCHECK_PYTHON")):
        return None
    done = subprocess.run([python, "-c", PYTHON_PEER, path], capture_output=True, check=True)
    return float(done.stdout.split()[-1])


def main():
    papers = list(psychology_papers().values())
    corpora = {"psychology papers": papers, "medical abstracts": abstracts().values()}
    for name, corpus in corpora.items():
        texts = first_characters(corpus)
        seconds = processor_time(read_and_check, texts)
        work = f"2 MB of {name}, {len(read_and_check(texts)[0].z):,} findings"
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "texts.json")
            path.write_text(json.dumps(texts))
            peer = run_r("statcheck", R_PEER, path)
            report(work, seconds, "statcheck (R)", peer and peer["seconds"])
            report(work, seconds, "statcheck (PyPI)", python_peer(path))
    growth()
