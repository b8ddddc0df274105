"""Estimates in labelled rows along one axis, each with its interval and its numbers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from replicast.core.estimates import Estimate
from replicast.render.figures.canvas import Canvas
from replicast.render.figures.lettering import width_of
from replicast.render.figures.panel import Panel
from replicast.render.figures.scales import Scale, unmarked
from replicast.render.figures.style import BLUE, INK, MARGIN, MUTED, PAPER, RIGHT, SMALL

MOST_ROWS = 40
_WIDEST_LABEL, _NARROWEST_LABEL, _NARROWEST_AXIS, _GAP = 138.0, 50.0, 130.0, 12.0


class Mark(NamedTuple):
    estimate: Estimate
    colour: str = BLUE
    marker: str = "o"
    """A matplotlib marker, or `bar` for a bar from zero."""
    hollow: bool = False


class Row(NamedTuple):
    label: str
    marks: Sequence[Mark] = ()
    """Several are set one under another."""
    note: str = ""
    bold: bool = False


def point(value: float) -> Estimate:
    """A value without an interval."""
    return Estimate(value, value, value)


def draw_rows(
    canvas: Canvas,
    scale: Scale,
    rows: Sequence[Row],
    *,
    height: float = 16.0,
    reference: float | None = None,
    gutters: tuple[float, float] | None = None,
) -> Panel:
    """`gutters` fixes the widths of labels and notes, so that several sets of rows line up."""
    labels, notes = gutters or _gutters(rows)
    left, right = MARGIN + labels + _GAP, RIGHT - notes - _GAP
    places = unmarked(high=-0.5, low=len(rows) - 0.4)
    panel = Panel(canvas, scale, places, height * len(rows), left, right)
    panel.axes.xaxis.grid(True)
    if reference is not None:
        panel.upright(reference, MUTED)
    alike: dict[tuple[str, str, bool], list[tuple[float, ...]]] = {}
    for place, row in enumerate(rows):
        y = panel.at(scale.low, place)[1]
        canvas.text(MARGIN, y, row.label, SMALL, bold=row.bold, room=labels)
        colour = INK if row.bold else MUTED
        canvas.text(RIGHT, y, row.note, SMALL, colour, bold=row.bold, align="right")
        for order, mark in enumerate(row.marks):
            shift = 0.3 * (order - (len(row.marks) - 1) / 2)
            alike.setdefault(mark[1:], []).append((place + shift, *mark.estimate))
    for (colour, marker, hollow), marks in alike.items():
        y, value, low, high = np.transpose(marks)
        if marker == "bar":
            panel.axes.barh(y, value, 0.62, color=colour)
            panel.axes.hlines(y[low < high], low[low < high], high[low < high], INK, linewidth=1.2)
            continue
        panel.axes.hlines(y, low, high, colour, linewidth=1.0 if hollow else 1.5)
        for is_cut, edge, arrow in (
            (low < scale.low, scale.low, "<"),
            (high > scale.high, scale.high, ">"),
        ):
            if is_cut.any():
                edges = np.full(is_cut.sum(), edge)
                panel.axes.plot(edges, y[is_cut], arrow, color=colour, ms=3, clip_on=False)
        face = PAPER if hollow else colour
        size = 4 if hollow else 5.5
        panel.axes.plot(value, y, marker, color=colour, mfc=face, ms=size, clip_on=False)
    return panel


def _gutters(rows: Sequence[Row]) -> tuple[float, float]:
    """Labels give way where space is short. Numbers are never shortened."""
    labels = max(width_of(row.label, SMALL, row.bold) for row in rows)
    notes = max(width_of(row.note, SMALL, row.bold) for row in rows)
    spare = RIGHT - MARGIN - 2 * _GAP - _NARROWEST_AXIS - notes
    return min(labels, _WIDEST_LABEL, max(spare, _NARROWEST_LABEL)), notes


def evenly(count: int) -> list[int]:
    """Which of a sorted list to show: all, or as many as fit, from the first to the last."""
    return [round(at) for at in np.linspace(0, count - 1, min(count, MOST_ROWS))]


def note_thinning(canvas: Canvas, count: int, plural: str) -> None:
    if count > MOST_ROWS:
        canvas.footnote(
            f"Shown are {MOST_ROWS} of {count:,} {plural}, evenly spaced from first to last. The "
            "table has them all."
        )
