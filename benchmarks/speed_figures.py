"""Each result's figures through the library, and whole reports and the GIF as processes."""

import tempfile
from functools import partial
from pathlib import Path

import replicast
from benchmarks.timing import DATA, REPLICAST, best_time, report, run_process
from replicast.render.figures import animate, draw, figure_names
from replicast.render.result import Result

_FILES = (
    ("fit", "pairs/rpp_pairs.csv"),
    ("fit", "pairs/corpus.csv"),
    ("track-record", "pairs/rpp_pairs.csv"),
    ("audit", "literature/jager_leek2014.csv"),
    ("meta", "labs/meta_bcg.csv"),
    ("ab", "ab/upworthy_split.csv"),
)


def _draw_all(result: Result, form: str) -> None:
    for name in figure_names(result):
        draw(result, name).to_bytes(form)


def _process(work: str, *arguments: object) -> None:
    report(work, min(run_process(REPLICAST, *arguments)[0] for _ in range(2)))


def main() -> None:
    jobs = [("forecast", ("forecast", "--p", 0.03, "--n", 80), replicast.forecast(p=0.03, n=80))]
    for verb, name in _FILES:
        result = getattr(replicast, verb.replace("-", "_"))(DATA / name)
        jobs.append((f"{verb} {Path(name).name}", (verb, DATA / name), result))
    with tempfile.TemporaryDirectory() as folder:
        for work, arguments, result in jobs:
            for form in ("svg", "png"):
                seconds = best_time(partial(_draw_all, result, form), repeats=2)
                report(f"{work}: {len(figure_names(result))} figures as {form}", seconds)
            _process(f"{work}: command alone", *arguments)
            _process(f"{work}: command with --report", *arguments, "--report", f"{folder}/r.html")
        report("the filter's GIF", best_time(partial(animate, replicast.simulate("filter")), 2))
        _process("the filter's GIF: command", "simulate", "filter", "--figure", f"{folder}/f.gif")


if __name__ == "__main__":
    main()
