"""A result's figures. Its subject says which apply, and draws them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from replicast.core.atomic import PathLike, check_destination, replacing
from replicast.errors import InputError
from replicast.render.figures.canvas import drawing_into
from replicast.render.figures.drawing import Drawing, as_gif
from replicast.render.figures.style import house_style
from replicast.render.phrases import listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from replicast.render.result import Result

__all__ = ["Drawing", "animate", "draw", "figure_names", "write_figure"]

_ONLY_GIF = "Only the main figure of `simulate filter` is a GIF. Write .png, .svg or .pdf."


def figure_names(result: Result) -> list[str]:
    """The figures that apply to this result, the main one first."""
    return list(result._figures())


def draw(result: Result, name: str | None = None, ax: Axes | None = None) -> Drawing:
    """The named figure, or the main one."""
    figures = result._figures()
    if not figures:
        raise InputError("This result has no figure.")
    name = next(iter(figures)) if name is None else name
    if name not in figures:
        choices = listed(list(figures), most=len(figures), last="or")
        raise InputError(f"This result has no figure named {name!r}. Choose {choices}.")
    with house_style(), drawing_into(ax):
        canvas = figures[name]()
        return Drawing(name, canvas.title, canvas.alt, canvas.finish())


def animate(result: Result) -> bytes:
    """A GIF, whose last frame is the main figure."""
    if not (frames := result._animation()):
        raise InputError(_ONLY_GIF)
    with house_style():
        return as_gif(Drawing("", frame.title, frame.alt, frame.finish()) for frame in frames)


def write_figure(result: Result, path: PathLike, name: str | None = None) -> Drawing:
    """Write a figure in the format that the path's suffix names."""
    check_destination(path, (".png", ".svg", ".pdf", ".gif"))
    drawing, form = draw(result, name), Path(path).suffix.lower().removeprefix(".")
    if form == "gif" and drawing.name != figure_names(result)[0]:
        raise InputError(_ONLY_GIF)
    contents = animate(result) if form == "gif" else drawing.to_bytes(form)
    with replacing(path) as file:
        file.write(contents)
    return drawing
