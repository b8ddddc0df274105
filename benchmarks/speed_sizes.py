"""Every command through the library and as a process, on small and large input.

`speed_page` does the same for the page. `pubmed` goes at the rate that NCBI allows.
"""

import tempfile
from pathlib import Path

import replicast
from benchmarks.inputs import write_input
from benchmarks.timing import REPLICAST, best_time, run_process

SIZES = {
    "forecast": (10, 10_000),
    "plan": (10, 1000),
    "compare": (10, 10_000),
    "review": (1, 1000),
    "fit": (100, 10_000),
    "track-record": (100, 1000),
    "check": (50, 500),
    "extract": (10, 50_000),
    "audit": (50, 10_000),
    "meta": (25, 2000),
    "ab": (100, 10_000),
}
WITHOUT_A_FILE = [
    ("design", "one design", {"effect": 0.11, "se": 0.072}),
    ("simulate", "1,000 results", {"n": 1000}),
]


def measure(verb, size, *inputs, **options):
    def call():
        # Some of a result is worked out only when it is shown.
        return repr(getattr(replicast, verb.replace("-", "_"))(*inputs, **options))

    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    whole, megabytes = run_process(REPLICAST, verb, *inputs, *flags)
    if whole < 5:
        whole, library = (
            min(whole, run_process(REPLICAST, verb, *inputs, *flags)[0]),
            best_time(call, 2),
        )
    else:
        library = best_time(call, 1, warm_up=False)
    print(f"| `{verb}` | {size} | {library:.3f} | {whole:.2f} | {megabytes:.0f} |", flush=True)


def main():
    print("| Command | Input | Library, s | Command, s | Peak, MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for verb, sizes in SIZES.items():
            for rows in sizes:
                measure(verb, f"{rows:,} rows", write_input(verb, rows, Path(folder)))
    for verb, size, options in WITHOUT_A_FILE:
        measure(verb, size, **options)
