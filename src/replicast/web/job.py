"""One analysis of uploaded files, as the worker process runs it."""

import io
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import chdir
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import replicast
from replicast.errors import ReplicastError
from replicast.render.export import write_table_to
from replicast.render.report.layout import PAGE_ROWS, REPORT_ROWS, render
from replicast.render.report.view import View, drawings_of
from replicast.render.result import Result
from replicast.spelling import spelling
from replicast.web.columns import chosen_columns, columns_panel
from replicast.web.forms import FORMS, on_the_page, problem


class Job(NamedTuple):
    verb: str
    folder: Path
    names: Sequence[str]
    typed: Mapping[str, str]

    @property
    def events(self) -> Path:
        """What the page is told, line by line. No upload's name starts with a dot."""
        return self.folder / ".events"


def event(**parts: Any) -> bytes:
    return json.dumps(parts).encode() + b"\n"


def warm_up() -> None:
    for verb in FORMS:
        getattr(replicast, verb)
    import_module("replicast.render.figures")
    import_module("pandas")


def run(job: Job) -> None:
    # Inside the folder, messages, tables and the report's command name files as their owner does.
    with job.events.open("ab", buffering=0) as events, chdir(job.folder), spelling(on_the_page):
        _analyse(job, lambda **parts: events.write(event(**parts)))


def _analyse(job: Job, tell: Callable[..., object]) -> None:
    form = FORMS[job.verb]
    paths = [Path(name) for name in job.names]
    try:
        result: Result = getattr(replicast, job.verb)(
            *paths,
            **form.keywords(job.typed),
            column=chosen_columns(form, job.typed),
            progress=lambda done, total: tell(done=done, total=total),
        )
    except ReplicastError as error:
        tell(columns=columns_panel(form, paths, job.typed, None), **problem(error, "files"))
        return
    view = View.of(result, REPORT_ROWS)
    shown = replace(view, tables=[table.first(PAGE_ROWS) for table in view.tables])
    tell(
        columns=columns_panel(form, paths, job.typed, result.account),
        opening=render("opening", shown),
        grounds="".join(render(part, shown) for part in ("grounds", "record", "appendix")),
    )
    view = replace(view, pictures=drawings_of(result))
    tell(figures=render("figures", view.pictures))
    table = io.BytesIO()
    write_table_to(result._frames(), table, ".csv")
    tell(report=render("report", view), table=table.getvalue().decode())
