"""The figures of `design`."""

import math
from functools import partial

import numpy as np

from replicast.pooling.design import DesignResult
from replicast.pooling.models.power import analyse, signal_for_power
from replicast.pooling.words.design import errors_in_words, whole
from replicast.render.figures.canvas import Canvas
from replicast.render.figures.panel import Panel
from replicast.render.figures.rows import Mark, Row, draw_rows, evenly, note_thinning, point
from replicast.render.figures.scales import as_percent, linear, plain, shares
from replicast.render.figures.style import BLUE, MARGIN, ORANGE, RIGHT, WIDTH
from replicast.render.likelihood import never_certain
from replicast.render.phrases import number, percent
from replicast.render.result import Figures

_MOST_EXAGGERATION = 1000.0


def figures(result: DesignResult) -> Figures:
    return {"power": partial(_one if result.effect.size == 1 else _several, result)}


def _times(ratio: float) -> str:
    return f"{number(ratio, 2)}×"


def _one(result: DesignResult) -> Canvas:
    effect, power, type_s, type_m = (
        abs(part.item()) for part in (result.effect, result.power, result.type_s, result.type_m)
    )
    se, df = result.se.item(), result.df.item()
    reach = max(1.25 * effect / se, signal_for_power(0.99, df, result.alpha).item())
    signals = np.linspace(0, reach, 201)[1:]
    effects, curves = signals * se, analyse(signals, df, result.alpha)
    units = ", as Fisher z" if result.scale in ("r", "fisher-z") else ""
    canvas = Canvas(
        f"This study's chance of a significant result is {never_certain(power)}",
        f"That assumes a true effect of {number(effect)}{units}. {errors_in_words(type_s, type_m)}",
        "Three curves show power, exaggeration and the chance of a wrong sign over true effects.",
    )
    x = linear(f"Size of the true effect{units}", 0, effects, margin=0)
    panel = Panel(canvas, x, shares("Chance of a significant result (power)", margin=0.02), 140)
    panel.level(result.target_power)
    panel.curve(effects, curves.power)
    panel.dot(effect, power)
    panel.label(effect, power, f"This study: {never_certain(power)}", BLUE, gap=7, bold=True)
    panel.label(x.high, result.target_power, f"Target: {percent(result.target_power)}")

    top = canvas.y + 14
    most = max(1.25 * type_m, 5) if type_m < _MOST_EXAGGERATION else 5
    ratios = linear(
        "Exaggeration when significant (Type M)", 0, most, form=lambda r: f"{plain(r)}×"
    )
    signs = linear("Wrong sign when significant (Type S)", 0, 0.5, form=as_percent)
    for y, curve, value, form, left, right in (
        (ratios, curves.type_m, type_m, _times, MARGIN, WIDTH / 2 - 12),
        (signs, curves.type_s, type_s, never_certain, WIDTH / 2 + 12, RIGHT),
    ):
        canvas.y = top
        panel = Panel(canvas, x, y, 90, left, right)
        panel.curve(effects, curve, ORANGE)
        if value <= y.high:
            panel.dot(effect, value, ORANGE)
            panel.label(effect, value, form(value), ORANGE, gap=7, bold=True)
    return canvas


def _several(result: DesignResult) -> Canvas:
    power, target = result.power, result.target_power
    canvas = Canvas(
        f"{percent(target)} power is reached by {(power >= target).sum():,} of {len(power):,} "
        "designs",
        "On the right: the power, and how many times too large a significant result would be.",
        f"A row for each design shows its power, from {percent(power.min())} to "
        f"{percent(power.max())}.",
    )
    rows = [
        Row(
            f"effect {result.effect[at]:.3g}, "
            + (
                f"se {result.se[at]:.3g}"
                if math.isnan(result.n[at])
                else f"n = {whole(result.n[at])}"
            ),
            [Mark(point(power[at]))],
            f"{percent(power[at])}, {_times(result.type_m[at])}",
        )
        for at in evenly(len(power))
    ]
    draw_rows(canvas, shares("Chance of a significant result (power)"), rows, reference=target)
    note_thinning(canvas, len(power), "designs")
    return canvas
