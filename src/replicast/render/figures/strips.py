"""Probabilities on the IPCC's scale of words."""

from collections.abc import Mapping

from replicast.core.estimates import Estimate
from replicast.render.figures.canvas import Canvas
from replicast.render.figures.lettering import width_of, wrap
from replicast.render.figures.style import (
    BLUE,
    BODY,
    FAINT,
    MARGIN,
    MUTED,
    PALE_BLUE,
    PAPER,
    RIGHT,
    SMALL,
    WASH,
)
from replicast.render.likelihood import SCALE, band_of, in_words

_THICKNESS = 13.0


def word_strips(canvas: Canvas, chances: Mapping[str, Estimate]) -> None:
    """A strip for each statement, with its band lit, a dot for its chance and a line for doubt."""
    for statement, chance in chances.items():
        verdict = str(in_words(chance.value))
        room = RIGHT - MARGIN - width_of(verdict, BODY, bold=True) - 12
        canvas.text(MARGIN, canvas.y + 6, statement, room=room)
        canvas.text(RIGHT, canvas.y + 6, verdict, colour=BLUE, bold=True, align="right")
        canvas.y += 15
        for place, band in enumerate(SCALE):
            colour = PALE_BLUE if band == band_of(chance.value) else FAINT if place % 2 else WASH
            canvas.box(_x(band.low), canvas.y, _x(band.high) - _x(band.low), _THICKNESS, colour)
        middle = canvas.y + _THICKNESS / 2
        canvas.line([_x(chance.low), _x(chance.high)], [middle] * 2, BLUE, linewidth=1.6)
        canvas.line(
            [_x(chance.value)], [middle], BLUE, marker="o", markersize=10, markeredgecolor=PAPER
        )
        canvas.y += _THICKNESS + 9
    for band in SCALE[1:]:
        canvas.text(_x(band.low), canvas.y, f"{band.low:.0%}", SMALL, MUTED, align="center")
    for band in SCALE[1:-1]:
        for line, words in enumerate(wrap(band.word, _x(band.high) - _x(band.low), SMALL)):
            y = canvas.y + 12 + 10.5 * line
            canvas.text(_x((band.low + band.high) / 2), y, words, SMALL, align="center")
    canvas.y += 26
    canvas.footnote(
        f"The words are the IPCC's. Up to 1% is “{SCALE[0].word}”, and from 99% “{SCALE[-1].word}”."
    )


def _x(probability: float) -> float:
    return MARGIN + probability * (RIGHT - MARGIN)
