"""Timing and reporting for every benchmark."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
REPLICAST = str(Path(sys.executable).with_name("replicast"))
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def best_time(work: Callable[[], object], repeats: int = 5, warm_up: bool = True) -> float:
    """The shortest of several runs, in seconds."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_process(*command: object) -> tuple[float, float]:
    """Seconds and peak megabytes of one whole process."""
    # A child's peak starts at its parent's size, so a bare interpreter launches it.
    launched = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    seconds, kilobytes = map(float, subprocess.check_output(launched).split())
    return seconds, kilobytes / 1024


def run_r(package: str, script: str, *arguments: object) -> dict | None:
    """Run R code that prints one JSON object last. None where R or `package` is not installed."""
    check = ["Rscript", "-e", f"library({package}); library(jsonlite)"]
    if not shutil.which("Rscript") or subprocess.run(check, capture_output=True).returncode:
        return None
    command = ["Rscript", "-e", script, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def report(work: str, seconds: float, peer: str = "", peer_seconds: float | None = None) -> None:
    line = f"{work:<62}{seconds:9.4f} s"
    if peer and peer_seconds is None:
        line += f"   {peer} is not installed"
    elif peer:
        line += f"   {peer} {peer_seconds:.3f} s, ratio {peer_seconds / seconds:,.1f}"
    print(line, flush=True)
