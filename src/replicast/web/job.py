"""One analysis that a form asks for, as the worker process runs it."""

import io
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import chdir, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import replicast
from replicast.core.datasets import resolve
from replicast.documents.formats import ARTICLE_SUFFIXES
from replicast.errors import ReplicastError
from replicast.render.export import write_table_to
from replicast.render.report.layout import PAGE_ROWS, REPORT_ROWS, render
from replicast.render.report.view import View, drawings_of
from replicast.render.result import Result
from replicast.spelling import spelling
from replicast.web.forms import FORMS
from replicast.web.inputs import on_the_page, problem
from replicast.web.panels import ShownResult, chosen_columns, columns_panel, results_panel

_MOST_BYTES_OF_AN_ARTICLE = 2_000_000


class Job(NamedTuple):
    verb: str
    folder: Path
    uploads: Mapping[str, Sequence[str]]
    """For each file input, the names of its files in `inside`."""
    typed: Mapping[str, str]

    @property
    def inside(self) -> Path:
        return self.folder / "uploads"

    @property
    def events(self) -> Path:
        """What the page is told, line by line."""
        return self.folder / "events"

    @property
    def sources(self) -> list[Path | str]:
        if "example" in self.typed:
            return [FORMS[self.verb].example["example"]]
        return [Path(name) for name in self.uploads["files"]]


def event(**parts: Any) -> bytes:
    return json.dumps(parts).encode() + b"\n"


def warm_up() -> None:
    for verb in FORMS:
        getattr(replicast, verb)
    import_module("replicast.render.figures")
    import_module("pandas")


def run(job: Job) -> None:
    # Inside the folder, messages, tables and the report's command name files as their owner does.
    with job.events.open("ab", buffering=0) as events, chdir(job.inside), spelling(on_the_page):
        _analyse(job, lambda **parts: events.write(event(**parts)))


def _analyse(job: Job, tell: Callable[..., object]) -> None:
    form, typed = FORMS[job.verb], job.typed
    paths = [Path(str(resolve(source))) for source in job.sources]
    if job.verb == "audit" and _is_one_paper(paths):
        tell(instead="review")
        return
    try:
        result: Result = getattr(replicast, job.verb)(
            *job.sources,
            **form.keywords(typed),
            **{name: Path(file) for name in form.files for file in job.uploads[name]},
            column=chosen_columns(typed),
            progress=lambda done, total: tell(done=done, total=total),
        )
    except ReplicastError as error:
        tell(columns=columns_panel(form, paths, typed, None), **problem(error, "files"))
        return
    view = View.of(result, REPORT_ROWS)
    shown = replace(view, tables=[table.first(PAGE_ROWS) for table in view.tables])
    tell(
        columns=columns_panel(form, paths, typed, result.account) if paths else "",
        choices=_claims_panel(result, typed),
        opening=render("opening", shown),
        notes=render("notes", shown),
        grounds=render("grounds", shown) + render("record", shown),
        appendix=render("appendix", shown),
        prior=_learned_prior(job, result),
    )
    view = replace(view, pictures=drawings_of(result))
    tell(figures=render("figures", view.pictures))
    table = io.BytesIO()
    write_table_to(result._frames(), table, ".csv")
    is_cut = any(len(table.rows) > PAGE_ROWS for table in view.tables)
    tell(
        report=render("report", view),
        table=table.getvalue().decode(),
        appendix=render("appendix", view) if is_cut else "",
    )


def _is_one_paper(paths: Sequence[Path]) -> bool:
    """One paper is no literature. XML may hold one article, or many records."""
    if len(paths) != 1 or (suffix := paths[0].suffix.lower()) not in ARTICLE_SUFFIXES:
        return False
    if suffix != ".xml":
        return True
    with suppress(ReplicastError):
        is_small = paths[0].stat().st_size < _MOST_BYTES_OF_AN_ARTICLE
        return is_small and replicast.extract(paths[0]).totals.documents == 1
    return False


def _claims_panel(result: Result, typed: Mapping[str, str]) -> str:
    if not isinstance(result, replicast.Review) or len(result.papers) != 1:
        return ""
    claims = [ShownResult.of(c, c.number, c.main) for c in result.papers[0].claims]
    return results_panel(FORMS["review"], "claim", claims, typed)


def _learned_prior(job: Job, result: Result) -> str:
    if not isinstance(result, replicast.AbResult) or result.groups or job.uploads["prior"]:
        return ""
    result.save_prior(job.folder / "prior.json")
    return (job.folder / "prior.json").read_text("utf-8")
