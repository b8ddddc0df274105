"""A result's figures. The module named by its `kind` says which apply, and draws them."""

from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from replicast.atomic import PathLike, check_destination, replacing
from replicast.errors import InputError
from replicast.result import Result
from replicast.show.figures.drawing import Drawing
from replicast.show.figures.sheet import Sheet
from replicast.show.figures.style import house_style
from replicast.show.phrases import listed

__all__ = ["Drawing", "animate", "draw", "figure_names", "write_figure"]

_ONLY_GIF = "Only the main figure of `simulate filter` is a GIF. Write .png, .svg or .pdf."


def figure_names(result: Result) -> list[str]:
    """The figures that apply to this result, the main one first."""
    return list(_figures(result))


def draw(result: Result, name: str | None = None) -> Drawing:
    """The named figure, or the main one."""
    figures = _figures(result)
    if not figures:
        raise InputError("This result has no figure.")
    name = next(iter(figures)) if name is None else name
    if name not in figures:
        choices = listed(list(figures), most=len(figures), last="or")
        raise InputError(f"This result has no figure named {name!r}. Choose {choices}.")
    with house_style():
        sheet = figures[name]()
        return Drawing(name, sheet.title, sheet.alt, sheet.finish())


def animate(result: Result) -> bytes:
    """The publication filter as a GIF, whose last frame is the figure `filter`."""
    from replicast.checks.toy_world import ToyWorld
    from replicast.show.figures.animation import as_gif
    from replicast.show.figures.toy_world import frames

    if not isinstance(result, ToyWorld):
        raise InputError(_ONLY_GIF)
    with house_style():
        return as_gif(frames(result))


def write_figure(result: Result, path: PathLike, name: str | None = None) -> Drawing:
    """Write a figure in the format that the path's suffix names."""
    check_destination(path, (".png", ".svg", ".pdf", ".gif"))
    drawing, form = draw(result, name), Path(path).suffix.lower().removeprefix(".")
    if form == "gif" and drawing.name != "filter":
        raise InputError(_ONLY_GIF)
    contents = animate(result) if form == "gif" else drawing.to_bytes(form)
    with replacing(path) as file:
        file.write(contents)
    return drawing


def _figures(result: Result) -> Mapping[str, Callable[[], Sheet]]:
    module = f"{__name__}.{result.kind}"
    return import_module(module).figures(result) if find_spec(module) else {}
