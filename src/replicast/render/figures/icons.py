"""Arrays of 100 discs, and jars that are partly filled. Each kind is drawn as one collection."""

from functools import cache
from typing import Any, cast

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, AffineDeltaTransform
from numpy.typing import ArrayLike

from replicast.core.estimates import Estimate
from replicast.numerics.arrays import Floats, Ints
from replicast.render.figures.canvas import Canvas
from replicast.render.figures.lettering import width_of
from replicast.render.figures.panel import RASTER_FROM
from replicast.render.figures.style import BLUE, FAINT, GHOST, MARGIN, PAPER, SMALL

_SOLID, _HATCHED, _LIGHTLY_HATCHED, _EMPTY = range(4)
_RADIUS = 0.42
_FILL_LEVELS = 25
JAR_HEIGHT = 1.75
"""In multiples of the distance between two jars."""
_BODY = 1.36


class Hundreds:
    """Arrays of 100, filled like text: solid to an interval's low end, hatched to its high end.

    The hatching turns lighter at the estimate itself.
    """

    def __init__(self, canvas: Canvas, colour: str, pitch: float, across: int = 10) -> None:
        self._canvas, self._colour, self._pitch, self._across = canvas, colour, pitch, across
        self.width, self.height = across * pitch, 100 // across * pitch
        self._runs: dict[tuple[int, int], list[tuple[float, float]]] = {}

    def add(self, x: float, y: float, chance: Estimate) -> None:
        for row, states in enumerate(icon_states(chance).reshape(-1, self._across)):
            for state, start, length in np.transpose(np.unique(states, True, False, True)).tolist():
                self._run(state, length, x + start * self._pitch, y + row * self._pitch)

    def legend(self) -> None:
        canvas, x = self._canvas, MARGIN
        keys = Hundreds(canvas, self._colour, pitch=10)
        for state, words in enumerate(
            ("To the low end", "To the best estimate", "To the high end")
        ):
            keys._run(state, 1, x, canvas.y)
            canvas.text(x + 14, canvas.y + 5, words, SMALL)
            x += 27 + width_of(words, SMALL)
        keys.draw()
        canvas.y += 20

    def draw(self) -> None:
        colour, thin = self._colour, min(0.085 * self._pitch, 1.1)
        styles: dict[int, dict[str, Any]] = {
            _SOLID: {"facecolor": colour, "edgecolor": colour},
            _HATCHED: {"facecolor": _tint(colour, 0.42), "edgecolor": colour},
            _LIGHTLY_HATCHED: {"facecolor": PAPER, "edgecolor": _tint(colour, 0.55)},
            _EMPTY: {"facecolor": FAINT, "edgecolor": FAINT},
        }
        for (state, length), corners in self._runs.items():
            shape = _discs(length, state in (_HATCHED, _LIGHTLY_HATCHED))
            _stamp(self._canvas, shape, self._pitch, corners, linewidth=thin, **styles[state])

    def _run(self, state: int, length: int, x: float, y: float) -> None:
        self._runs.setdefault((state, length), []).append((x, y))


def icon_states(chance: Estimate) -> Ints:
    """For each of 100 icons, how many of the low end, the estimate and the high end precede it."""
    ends = np.sort(np.round(np.multiply(chance, 100)))
    states: Ints = (np.arange(100)[:, None] >= ends).sum(axis=1)
    return states


def jars(canvas: Canvas, corners: Floats, fills: Floats, pitch: float) -> None:
    """Stand a jar on each of `corners`, filled to that share."""
    is_many = len(fills) > RASTER_FROM
    levels, flat = np.round(fills * _FILL_LEVELS), {"linewidth": 0, "rasterized": is_many}
    jar = _jar(_BODY)
    _stamp(canvas, jar, pitch, corners, facecolor=FAINT, **flat)
    for level in np.unique(levels[levels > 0]):
        liquid = _jar(_BODY * level / _FILL_LEVELS)
        _stamp(canvas, liquid, pitch, corners[levels == level], facecolor=BLUE, **flat)
    if not is_many:
        lid = Path.unit_rectangle().transformed(Affine2D().scale(0.5, 0.13).translate(0.25, -1.54))
        _stamp(canvas, lid, pitch, corners, facecolor=GHOST, **flat)


def _stamp(canvas: Canvas, shape: Path, size: float, corners: ArrayLike, **style: Any) -> None:
    stamps = PathCollection(
        [shape], offsets=np.asarray(corners), offset_transform=canvas.points, snap=False, **style
    )
    stretch = AffineDeltaTransform(cast(Affine2D, canvas.points))
    stamps.set_transform(Affine2D().scale(size) + stretch)
    canvas.add(stamps)


def _jar(height: float) -> Path:
    """A jar with sloping shoulders, cut off at `height`."""
    heights = np.minimum([0, _BODY - 0.1, _BODY], height)
    halves = np.interp(heights, [_BODY - 0.1, _BODY], [0.4, 0.3])
    right = np.column_stack([0.5 + halves, -heights])
    left = np.column_stack([0.5 - halves, -heights])
    return Path(np.vstack([right, left[::-1], right[:1]]), closed=True)


@cache
def _discs(count: int, is_hatched: bool) -> Path:
    """A row of discs, one unit apart. Hatching is part of the shape, so it is alike in each."""
    parts = [Path.circle((0, 0), _RADIUS)]
    for offset in (-0.2, 0.0, 0.2) if is_hatched else ():
        reach = np.sqrt(_RADIUS**2 - offset**2)
        parts.append(Path([(offset, -reach), (offset, reach)]))
    disc = Path.make_compound_path(*parts).transformed(Affine2D().rotate_deg(45))
    return Path.make_compound_path(
        *(disc.transformed(Affine2D().translate(place + 0.5, 0.5)) for place in range(count))
    )


def _tint(colour: str, strength: float) -> tuple[float, ...]:
    return tuple(1 - strength * (1 - part) for part in to_rgb(colour))
