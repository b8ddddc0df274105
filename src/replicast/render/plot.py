"""A result as a matplotlib figure."""

from matplotlib.figure import Figure

from replicast.core.atomic import PathLike
from replicast.errors import InputError
from replicast.render.figures import draw, write_figure
from replicast.render.result import Result


def plot(result: Result, name: str | None = None, output: PathLike | None = None) -> Figure:
    """Draw one of a result's figures. It shows in a notebook, and needs no display.

    Parameters
    ----------
    result
        What any analysis returned.
    name
        Which figure; the main one by default. An unknown name is answered with the choices.
    output
        Also write it, as .png, .svg or .pdf; `simulate("filter")` can also be a .gif.
    """
    if not isinstance(result, Result):
        raise InputError(
            f"plot was given a {type(result).__name__}. Pass what an analysis returned, as in "
            "replicast.plot(replicast.forecast(p=0.03, n=80))."
        )
    return (draw(result, name) if output is None else write_figure(result, output, name)).figure
