"""A result as HTML: a self-contained report, or a cell's output in a notebook."""

from __future__ import annotations

from typing import TYPE_CHECKING

from replicast.core.atomic import PathLike, replacing
from replicast.render.report.layout import NOTEBOOK_ROWS, REPORT_ROWS, render
from replicast.render.report.view import View, drawings_of

if TYPE_CHECKING:
    from replicast.render.result import Result


def report_view(result: Result) -> View:
    return View.of(result, REPORT_ROWS, drawings_of(result))


def write_report(result: Result, path: PathLike) -> None:
    page = render("report", report_view(result))
    with replacing(path) as file:
        # A file's name can hold bytes that are no text.
        file.write(page.encode(errors="replace"))


def as_notebook_html(result: Result) -> str:
    return str(render("notebook", View.of(result, NOTEBOOK_ROWS, drawings_of(result, most=1))))
