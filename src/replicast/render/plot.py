"""A result as a matplotlib figure."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from replicast.core.atomic import PathLike
from replicast.errors import InputError
from replicast.render.figures import draw, write_figure
from replicast.render.result import Result


def plot(
    result: Result,
    name: str | None = None,
    output: PathLike | None = None,
    *,
    ax: Axes | None = None,
) -> Figure:
    """Draw one of a result's figures. It shows in a notebook, and needs no display.

    Parameters
    ----------
    result
        What any analysis returned.
    name
        Which figure; the main one by default. An unknown name is answered with the choices.
    output
        Also write it, as .png, .svg or .pdf; `simulate("filter")` can also be a .gif.
    ax
        Draw it into these matplotlib axes, scaled to fit, as one part of a figure of your own.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> left, right = Figure(figsize=(12, 5)).subplots(1, 2)
    >>> figure = replicast.plot(replicast.meta("simulated-labs"), "forest", ax=left)
    >>> figure is left.figure
    True
    """
    if not isinstance(result, Result):
        raise InputError(
            f"plot was given a {type(result).__name__}. Pass what an analysis returned, as in "
            "replicast.plot(replicast.forecast(p=0.03, n=80))."
        )
    written = None if output is None else write_figure(result, output, name)
    return (written if written and ax is None else draw(result, name, ax)).figure
