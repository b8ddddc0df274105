"""A pair of axes on a canvas, with the marks that many figures share and labels that keep apart."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.ticker import NullLocator
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from replicast.core.estimates import Estimates
from replicast.numerics.arrays import Floats
from replicast.render.figures.canvas import Align, Canvas, rectangles, text_box
from replicast.render.figures.lettering import width_of
from replicast.render.figures.scales import Scale
from replicast.render.figures.style import BLUE, GHOST, INK, MARGIN, MUTED, PAPER, RIGHT, SMALL

DASHES = (0, (3, 2))
RASTER_FROM = 1000
"""Beyond this many marks, a vector file holds them as one image, and stays small and quick."""


class Panel:
    """Takes the canvas from its `y` down: the y label, the axes, the ticks and the x label."""

    def __init__(
        self,
        canvas: Canvas,
        x: Scale,
        y: Scale,
        height: float = 210,
        left: float = MARGIN,
        right: float = RIGHT,
    ) -> None:
        self.canvas, self.x, self.y = canvas, x, y
        if y.label:
            canvas.paragraph(y.label, colour=INK, left=left, right=right)
            canvas.y += 9
        if y.names:
            left += max(width_of(name, SMALL) for name in y.names) + 6
        self.x = x = _thinned(x, right - left)
        self.place = Bbox.from_extents(left, canvas.y, right, canvas.y + height)
        self.axes = axes = canvas.axes(self.place)
        if x.is_log:
            axes.set_xscale("log")
            axes.xaxis.set_minor_locator(NullLocator())
        axes.set_xticks(x.ticks, x.names)
        axes.set_yticks(y.ticks, y.names)
        axes.set(xlim=(x.low, x.high), ylim=(y.low, y.high))
        axes.yaxis.grid(True)
        self._taken: list[Bbox] = []
        self._ink: list[Any] = []
        canvas.y += height + (21 if x.names else 6)
        canvas.paragraph(x.label, colour=INK, left=left, right=right, align="center")

    def at(self, x: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
        """Where points of the data lie on the canvas."""
        place = self.place
        return place.x0 + self.x.share(x) * place.width, place.y1 - self.y.share(y) * place.height

    def curve(self, x: ArrayLike, y: ArrayLike, colour: str = BLUE, **style: Any) -> None:
        self.axes.plot(x, y, color=colour, **{"linewidth": 2, **style})
        sides = self.at(x, y)
        steps, along = np.arange(len(sides[0])), np.linspace(0, len(sides[0]) - 1, 150)
        self._ink.extend(np.transpose([np.interp(along, steps, side) for side in sides]))

    def band(self, x: ArrayLike, curve: Estimates, colour: str = BLUE) -> None:
        """A curve within its interval."""
        self.axes.fill_between(x, curve.low, curve.high, color=colour, alpha=0.18, linewidth=0)
        self.curve(x, curve.value, colour)

    def bars(self, edges: Floats, heights: Floats, colour: str, base: Floats | float = 0) -> None:
        """A histogram, as one shape with a hairline between its bars."""
        lefts, rights = (edges[:-1] + way * np.diff(edges) for way in (0.04, 0.96))
        bottoms, tops = np.broadcast_arrays(base, base + heights)
        self.axes.add_artist(rectangles(lefts, rights, bottoms, tops, colour))

    def level(self, y: float, colour: str = GHOST) -> None:
        self.curve([self.x.low, self.x.high], [y, y], colour, linewidth=0.9, linestyle=DASHES)

    def upright(self, x: float, colour: str = GHOST) -> None:
        self.curve([x, x], [self.y.low, self.y.high], colour, linewidth=0.9, linestyle=DASHES)

    def diagonal(self) -> None:
        ends = [max(self.x.low, self.y.low), min(self.x.high, self.y.high)]
        self.curve(ends, ends, MUTED, linewidth=0.9, linestyle=DASHES)

    def dot(
        self,
        x: float,
        y: float,
        colour: str = BLUE,
        size: float = 8,
        marker: str = "o",
        hollow: bool = False,
    ) -> None:
        self.axes.plot(
            x,
            y,
            marker=marker,
            markersize=size,
            markerfacecolor=PAPER if hollow else colour,
            markeredgecolor=colour if hollow else PAPER,
            zorder=3 if hollow else 4,
            clip_on=False,
        )
        across, down = self.at(x, y)
        self._taken.append(Bbox.from_bounds(across - size / 2, down - size / 2, size, size))

    def cloud(self, x: ArrayLike, y: ArrayLike, colour: str, among: int, marker: str = "o") -> None:
        """Points that get smaller and fainter as the panel's total, `among`, grows."""
        self.axes.plot(
            x,
            y,
            linestyle="none",
            marker=marker,
            markersize=np.clip(14 / max(among, 1) ** 0.22, 2, 7),
            color=colour,
            markeredgewidth=0,
            alpha=np.clip(2.6 / max(among, 1) ** 0.25, 0.3, 0.85),
            rasterized=among > RASTER_FROM,
        )
        self._ink.extend(np.transpose(self.at(x, y))[:: 1 + among // RASTER_FROM])

    def label(
        self,
        x: float,
        y: float,
        words: str,
        colour: str = MUTED,
        gap: float = 4,
        bold: bool = False,
    ) -> None:
        """Write beside a point, at the nearest place that is clear of labels, dots and curves."""
        points = np.reshape(self._ink, (-1, 2))
        taken = np.reshape([box.extents for box in self._taken], (-1, 4))
        spots = list(_spots(*self.at(x, y), gap))
        boxes = np.array([text_box(*s[:2], words, SMALL, bold, s[2]).extents for s in spots])
        low, high = boxes[:, None, :2] - 1, boxes[:, None, 2:] + 1
        inside = Bbox.from_extents(*(self.place.extents + np.array([0, -5, 5, 0])))
        is_out = ((low < inside.min) | (high > inside.max)).any(axis=(1, 2))
        is_crossed = ((low < points) & (points < high)).all(axis=2).any(axis=1)
        overlaps = ((low < taken[:, 2:]) & (taken[:, :2] < high)).all(axis=2).sum(axis=1)
        best = np.argmin(1000 * is_out + 50 * overlaps + 3.5 * is_crossed + [s[3] for s in spots])
        across, down, align, ring = spots[best]
        backing = {"facecolor": PAPER, "alpha": 0.85, "linewidth": 0, "pad": 0.5}
        box = self.canvas.text(
            across,
            down,
            words,
            SMALL,
            colour,
            bold=bold,
            align=align,
            bbox=backing if is_crossed[best] else None,
        )
        self._taken.append(box)
        if ring > 2:
            start = self.at(x, y)
            end = np.clip(start, box.min, box.max)
            self.canvas.line([start[0], end[0]], [start[1], end[1]], colour, linewidth=0.4)


def _spots(x: float, y: float, gap: float) -> Iterator[tuple[float, float, Align, int]]:
    """Places for a label, each with its alignment and how many rings out it lies."""
    for ring in range(9):
        reach = gap + 4 * ring
        slant = 0.7 * reach
        yield x + reach, y, "left", ring
        yield x - reach, y, "right", ring
        for way in (-1, 1):
            yield x - slant, y + way * (slant + 5), "right", ring
            yield x + slant, y + way * (slant + 5), "left", ring
            yield x, y + way * (reach + 5), "center", ring


def _thinned(scale: Scale, length: float) -> Scale:
    """Drop ticks until their labels neither touch nor run off the canvas."""
    ticks = [
        (tick, name)
        for tick, name in zip(scale.ticks, scale.names, strict=True)
        if width_of(name, SMALL) / 2 < MARGIN - 2 + length * (0.5 - abs(scale.share(tick) - 0.5))
    ]
    while any(
        (scale.share(right) - scale.share(left)) * length < width_of(one + other, SMALL) / 2 + 11
        for (left, one), (right, other) in pairwise(ticks)
    ):
        zero = next((place for place, (tick, _) in enumerate(ticks) if tick == 0), 0)
        ticks = ticks[zero % 2 :: 2]
    return scale._replace(ticks=[tick for tick, _ in ticks], names=[name for _, name in ticks])
