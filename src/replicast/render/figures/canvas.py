"""A page that is filled from the top down, in points, so that no layout pass is needed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, Literal, NamedTuple, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import Collection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, Transform

from replicast.numerics.arrays import Floats
from replicast.render.figures.drawing import NotebookFigure
from replicast.render.figures.lettering import balanced_room, printable, shorten, width_of, wrap
from replicast.render.figures.style import (
    BODY,
    FONT,
    INK,
    LEADING,
    MARGIN,
    MUTED,
    PAPER,
    RIGHT,
    SMALL,
    TITLE,
    WIDTH,
)
from replicast.render.summary import Confidence

Align = Literal["left", "center", "right"]
_ALIGNED = {"left": 0.0, "center": 0.5, "right": 1.0}
_SWATCH = 16.0
_host: ContextVar[Axes | None] = ContextVar("host", default=None)


@contextmanager
def drawing_into(ax: Axes | None) -> Iterator[None]:
    """A canvas that is begun in this block fills the user's axes, not a figure of its own."""
    token = _host.set(ax)
    try:
        yield
    finally:
        _host.reset(token)


class Key(NamedTuple):
    """An entry of a legend. `mark` is `box`, `hatch`, `line`, `dashes` or a matplotlib marker."""

    label: str
    colour: str
    mark: str = "box"
    hollow: bool = False


class Canvas:
    """x runs from the left edge and y down from the top. `y` is where the next thing goes."""

    def __init__(self, title: str, subtitle: str, shows: str) -> None:
        self.title = printable(title)
        self.alt = printable(f"{title}{'' if title.endswith('?') else '.'} {subtitle} {shows}")
        self._host = _host.get() or NotebookFigure(facecolor=PAPER)
        self._to_shares = Affine2D()
        if isinstance(self._host, Axes):
            self._host.clear()
            self._host.set_axis_off()
            self.points = self._to_shares + self._host.transAxes
        else:
            FigureCanvasAgg(self._host)
            self.points = self._to_shares + self._host.transFigure
        self._places: list[tuple[Axes, Bbox]] = []
        self.y = MARGIN - 4
        room = balanced_room(title, RIGHT - MARGIN, TITLE, bold=True)
        self.paragraph(title, TITLE, INK, bold=True, right=MARGIN + room, leading=1.3)
        self.y += 3
        self.paragraph(subtitle, BODY, right=MARGIN + balanced_room(subtitle, RIGHT - MARGIN, BODY))
        self.y += 10

    def text(
        self,
        x: float,
        y: float,
        words: str,
        size: float = BODY,
        colour: str = INK,
        *,
        bold: bool = False,
        align: Align = "left",
        room: float = WIDTH,
        **style: Any,
    ) -> Bbox:
        """One line, centred on `y` and shortened to `room`. Returns the space that it takes."""
        words = shorten(words, room, size, bold)
        box = text_box(x, y, words, size, bold, align)
        if not words:
            return box
        self._host.text(
            x,
            y + 0.35 * size,
            words,
            size=size,
            color=colour,
            weight="bold" if bold else "normal",
            ha=align,
            transform=self.points,
            **style,
        )
        return box

    def paragraph(
        self,
        words: str,
        size: float = SMALL,
        colour: str = MUTED,
        *,
        bold: bool = False,
        left: float = MARGIN,
        right: float = RIGHT,
        align: Align = "left",
        leading: float = LEADING,
    ) -> None:
        x = left + (right - left) * _ALIGNED[align]
        for line in wrap(words, right - left, size, bold):
            self.text(x, self.y + size * leading / 2, line, size, colour, bold=bold, align=align)
            self.y += size * leading

    def heading(self, words: str) -> None:
        self.paragraph(words, BODY, INK, bold=True)
        self.y += 4

    def footnote(self, words: str) -> None:
        self.y += 8
        self.paragraph(words)

    def caution(self, confidence: Confidence | None) -> None:
        """A figure travels without its report, so one from a doubtful model says so itself."""
        if confidence and confidence.grade == "low":
            self.footnote(f"Confidence in the model: low. {confidence.reason}")
            self.alt += " Confidence in the model is low."

    def add(self, artist: Artist) -> None:
        """An artist that has no transform of its own is placed in points."""
        if not artist.is_transform_set():
            artist.set_transform(self.points)
        self._host.add_artist(artist)

    def line(self, x: Sequence[float], y: Sequence[float], colour: str, **style: Any) -> None:
        self.add(Line2D(x, y, color=colour, **{"linewidth": 0.8, **style}))

    def box(
        self, x: float, y: float, width: float, height: float, colour: str, **style: Any
    ) -> None:
        self.add(Rectangle((x, y), width, height, facecolor=colour, **{"linewidth": 0, **style}))

    def bars(self, x: Floats, y: float, lengths: Floats, thickness: float, colour: str) -> None:
        """Bars that start at each of `x`, centred on `y`."""
        top, bottom = np.full_like(x, y - thickness / 2), np.full_like(x, y + thickness / 2)
        self.add(rectangles(x, x + lengths, top, bottom, colour))

    def legend(self, *keys: Key) -> None:
        x, line = MARGIN, SMALL * 1.7
        for key in keys:
            lead = (_SWATCH if key.mark in ("line", "dashes") else 9) + 4
            if x > MARGIN and x + lead + width_of(key.label, SMALL) > RIGHT:
                x, self.y = MARGIN, self.y + line
            self._swatch(x, self.y + line / 2, key)
            room = RIGHT - x - lead
            x = self.text(x + lead, self.y + line / 2, key.label, SMALL, room=room).x1 + 13
        self.y += line + 7

    def _swatch(self, x: float, y: float, key: Key) -> None:
        if key.mark == "box":
            self.box(x, y - 4.5, 9, 9, key.colour)
        elif key.mark == "hatch":
            self.box(x, y - 4.5, 9, 9, PAPER, hatch="//////", edgecolor=key.colour, linewidth=0.5)
        elif key.mark in ("line", "dashes"):
            dashes = "-" if key.mark == "line" else (0, (3, 2))
            self.line([x, x + _SWATCH], [y, y], key.colour, linewidth=1.6, linestyle=dashes)
        else:
            face = PAPER if key.hollow else key.colour
            self.line([x + 4.5], [y], key.colour, marker=key.mark, markerfacecolor=face)

    def axes(self, place: Bbox) -> Axes:
        add = self._host.inset_axes if isinstance(self._host, Axes) else self._host.add_axes
        axes = add((0, 0, 1, 1), zorder=0)
        self._places.append((axes, place))
        return axes

    def finish(self) -> Figure:
        """Cut the page off below what was drawn."""
        host, height = self._host, 2 * round((self.y + MARGIN - 4) / 2)
        self._to_shares.clear().scale(1 / WIDTH, -1 / height).translate(0, 1)
        if isinstance(host, Axes):
            return self._fit_into(host, height)
        host.set_size_inches(WIDTH / 72, height / 72)
        for axes, place in self._places:
            axes.set_position(_upright(place, self._to_shares))
        return host

    def _fit_into(self, host: Axes, height: float) -> Figure:
        figure = cast(Figure, host.get_figure(root=True))
        host.set_box_aspect(height / WIDTH)
        for axes, place in self._places:
            axes.set_axes_locator(partial(_located, place, self.points))
        for part in host.get_children():
            part.set_in_layout(False)
        # A layout engine decides the room only when the figure is drawn.
        if figure.get_layout_engine():
            figure.draw_without_rendering()
        host.apply_aspect()
        _scale_marks(host, host.bbox.width * 72 / figure.dpi / WIDTH)
        return figure


def _upright(place: Bbox, transform: Transform) -> Bbox:
    """A place on the canvas, whose y runs down, in other coordinates."""
    return Bbox(transform.transform([(place.x0, place.y1), (place.x1, place.y0)]))


def _located(place: Bbox, points: Transform, axes: Axes, _: object) -> Bbox:
    return _upright(place, points - axes.figure.transSubfigure)


def _scale_marks(host: Axes, factor: float) -> None:
    """Type, lines and markers are sized in points, and do not shrink with their places."""
    for part in host.findobj():
        if isinstance(part, Text):
            part.set_fontsize(factor * float(part.get_fontsize()))
            # The house style, which names the fonts, ends before the user's figure is drawn.
            part.set_fontfamily(FONT)
        elif isinstance(part, Line2D | Patch | Collection):
            part.set_linewidth(factor * float(np.mean(part.get_linewidth())))
        if isinstance(part, Line2D):
            part.set_markersize(factor * part.get_markersize())


def text_box(x: float, y: float, words: str, size: float, bold: bool, align: Align) -> Bbox:
    width = width_of(words, size, bold)
    return Bbox.from_bounds(x - width * _ALIGNED[align], y - 0.62 * size, width, 1.24 * size)


def rectangles(x0: Floats, x1: Floats, y0: Floats, y1: Floats, colour: str) -> PathPatch:
    """Many rectangles as one shape."""
    corners = np.transpose([[x0, x0, x1, x1], [y0, y1, y1, y0]])
    shape = Path.make_compound_path_from_polys(corners)
    return PathPatch(shape, facecolor=colour, linewidth=0, zorder=0.9)
