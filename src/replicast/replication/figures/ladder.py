"""The forecast across p-values and fields: as arrays of icons, and as a news reader's table."""

from typing import NamedTuple

import numpy as np

from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.icons import Hundreds
from replicast.render.figures.lettering import brief, width_of
from replicast.render.figures.style import (
    BLUE,
    BODY,
    FAINT,
    GREEN,
    INK,
    MARGIN,
    MUTED,
    RIGHT,
    SMALL,
    WASH,
)
from replicast.render.phrases import in_100, interval_name, p_number, percent
from replicast.replication.forecast import LADDER_P, Forecast
from replicast.replication.models.predict import Predictions
from replicast.replication.words.pair_model import success_in_words

_MOST_FIELDS, _MOST_SQUARE_ROWS = 12, 3
_NO_FIELD = "fields on average"
_HEADS = [f"p = {p_number(p)}" for p in LADDER_P]


class _Rung(NamedTuple):
    name: str
    chances: Predictions
    is_own: bool


def _rungs(result: Forecast) -> tuple[float, list[_Rung]]:
    """The n, and a row a field. The first is the reader's own, and the title speaks of it."""
    calibration, n = result._calibration, float(np.median(result.n))
    fields, sizes = calibration.model.fields, calibration.training.fields
    codes = np.unique(result._inputs.predictors.field)
    own = fields[codes[0]] if len(codes) == 1 and 0 <= codes[0] < len(fields) else ""
    others = sorted(set(fields) - {own}, key=lambda field: (-sizes.get(field, 0), field))
    rungs = [_Rung(f, result._ladder(f, n), False) for f in others[:_MOST_FIELDS]]
    rungs.sort(key=lambda rung: -rung.chances.replicates.value.sum())
    return n, [_Rung(own or _NO_FIELD, result._ladder(own, n), True), *rungs]


def _setting(result: Forecast, n: float, rungs: list[_Rung]) -> str:
    known = len(result._calibration.model.fields)
    where = "" if rungs[0].name == _NO_FIELD else f" in the field “{brief(rungs[0].name)}”"
    return (
        f"That is for n = {n:,.0f}{where}, and a repeat of the same size. To replicate is to "
        f"{success_in_words(result._outcome.name)}."
        + f" Shown are the largest of {known:,} fields."
        * (len(rungs) < known)
    )


def risk_ladder(result: Forecast) -> Canvas:
    n, rungs = _rungs(result)
    own = rungs[0].chances.replicates.value
    canvas = Canvas(
        f"Of 100 findings at {_HEADS[0]}, {in_100(own[0])} replicate; at {_HEADS[-1]}, "
        f"{in_100(own[-1])} do",
        _setting(result, n, rungs),
        "Arrays of 100 icons show how many replicate. " + _in_sentences(rungs, ("replicates",)),
    )
    is_square = len(rungs) <= _MOST_SQUARE_ROWS
    step = (RIGHT - MARGIN + 12) / len(_HEADS)
    across = 10 if is_square else 20
    icons = Hundreds(canvas, GREEN, (step - 12) / across, across)
    icons.legend()
    for column, head in enumerate(_HEADS):
        canvas.text(MARGIN + column * step, canvas.y + 5, head, 10, bold=True)
    canvas.y += 14
    for name, chances, is_own in rungs:
        canvas.line([MARGIN, RIGHT], [canvas.y] * 2, FAINT)
        canvas.text(MARGIN, canvas.y + 9, name, bold=is_own, room=RIGHT - MARGIN)
        canvas.y += 16
        for column in range(len(_HEADS)):
            chance, x = chances.replicates[column], MARGIN + column * step
            icons.add(x, canvas.y, chance)
            counts = "{:.0f} ({:.0f} to {:.0f})".format(*np.multiply(chance, 100))
            canvas.text(x, canvas.y + icons.height + 7, counts, SMALL, INK if is_own else MUTED)
        canvas.y += icons.height + 16
    icons.draw()
    canvas.paragraph(f"Numbers are out of 100, with {interval_name(result.level)}s.")
    return canvas


def readers_table(result: Forecast) -> Canvas:
    n, rungs = _rungs(result)
    own = rungs[0].chances
    canvas = Canvas(
        f"Of findings at {_HEADS[0]}, {percent(own.real.value[0])} are real and "
        f"{percent(own.replicates.value[0])} replicate",
        f"{_setting(result, n, rungs)} A real effect can be too small for a repeat to find.",
        f"A table by field and p-value. {_in_sentences(rungs, ('real', 'replicates'))}",
    )
    canvas.legend(Key("Real (upper bar)", BLUE), Key("Replicates (lower bar)", GREEN))
    names = min(max(width_of(rung.name, BODY, rung.is_own) for rung in rungs), 100) + 0.1
    left = MARGIN + names + 12
    step = (RIGHT - left + 8) / len(_HEADS)
    for column, head in enumerate(_HEADS):
        canvas.text(left + column * step, canvas.y + 5, head, bold=True)
    canvas.y += 14
    for name, chances, is_own in rungs:
        canvas.line([MARGIN, RIGHT], [canvas.y] * 2, FAINT)
        canvas.text(MARGIN, canvas.y + 15, name, bold=is_own, room=names)
        for y, colour, values in (
            (canvas.y + 9.5, BLUE, chances.real.value),
            (canvas.y + 20.5, GREEN, chances.replicates.value),
        ):
            starts, length = left + 28 + step * np.arange(len(values)), step - 38
            canvas.bars(starts, y, np.full(len(values), length), 7, WASH)
            canvas.bars(starts, y, length * values, 7, colour)
            for x, value in zip(starts, values, strict=True):
                canvas.text(x - 3, y, percent(value), SMALL, colour, align="right")
        canvas.y += 30
    return canvas


def _in_sentences(rungs: list[_Rung], quantities: tuple[str, ...]) -> str:
    def figures(rung: _Rung) -> str:
        return "; ".join(
            f"{name} {', '.join(map(percent, getattr(rung.chances, name).value))}"
            for name in quantities
        )

    rows = " ".join(f"{brief(rung.name)}: {figures(rung)}." for rung in rungs)
    return f"At {', '.join(_HEADS)} in turn. {rows}"
