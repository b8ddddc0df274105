"""A result's figures. The module named by its `kind` says which apply, and draws each on a sheet."""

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

__all__ = ["Drawing", "draw", "figure_names", "write_figure"]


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


def write_figure(result: Result, path: PathLike, name: str | None = None) -> Drawing:
    """Write a figure in the format that the path's suffix names."""
    check_destination(path, (".png", ".svg", ".pdf"))
    drawing = draw(result, name)
    contents = drawing.to_bytes(Path(path).suffix.lower().removeprefix("."))
    with replacing(path) as file:
        file.write(contents)
    return drawing


def _figures(result: Result) -> Mapping[str, Callable[[], Sheet]]:
    module = f"{__name__}.{result.kind}"
    return import_module(module).figures(result) if find_spec(module) else {}
