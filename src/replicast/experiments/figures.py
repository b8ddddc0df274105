"""The figures of `ab`."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from replicast.core.estimates import Estimate
from replicast.experiments.ab import AbResult
from replicast.experiments.words import lift_form
from replicast.numerics.arrays import Floats
from replicast.numerics.tails import with_limits
from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.panel import Panel
from replicast.render.figures.rows import Mark, Row, draw_rows, point
from replicast.render.figures.scales import Scale, as_percent, linear, plain
from replicast.render.figures.style import BLUE, GHOST, ORANGE, SKY
from replicast.render.phrases import counted, interval_name, with_interval

_MOST_WINNERS = 15
_LARGEST_LOG_RATIO = 20


def figures(result: AbResult) -> dict[str, Callable[[], Canvas]]:
    found: dict[str, Callable[[], Canvas]] = {}
    if result.winners.count or len(result.lift) == 1:
        found["claimed"] = partial(_claimed, result)
    if len(result.lift) > 1:
        found["tests"] = partial(_tests, result)
    if result.winners.count > 1:
        found["winners"] = partial(_winners, result)
    return found


def _shown(result: AbResult, lifts: ArrayLike) -> Floats:
    """Log ratios are drawn as gains, and other lifts as they are."""
    lifts = np.asarray(lifts, dtype=float)
    is_ratio = result.prior.scale == "log-ratio"
    return np.expm1(np.minimum(lifts, _LARGEST_LOG_RATIO)) if is_ratio else lifts


def _scale(result: AbResult, label: str, *lifts: ArrayLike) -> Scale:
    form = as_percent if result.prior.scale == "log-ratio" else plain
    return linear(label, 0, *(_shown(result, some) for some in lifts), form=form)


def _mark(result: AbResult, lift: Estimate, colour: str, marker: str) -> Mark:
    return Mark(Estimate(*_shown(result, lift)), colour, marker)


def _claimed(result: AbResult) -> Canvas:
    form, count, score = lift_form(result), result.winners.count, result.holdout_score
    claimed, forecast = result.winners.claimed, result.forecast
    who = f"{count:,} winners claim" if count > 1 else "The winner claims"
    if len(result.lift) == 1:
        who, claimed, forecast = "This test claims", float(result.claimed[0]), result.lift[0]
    bars = [("Claimed", point(claimed), ORANGE), ("Corrected for luck", forecast, SKY)]
    checked = ""
    if score:
        holdout = Estimate(*with_limits(score.holdout, score.se, result.level))
        bars.append(("Found in holdouts", holdout, GHOST))
        checked = f" Fresh data on {counted(score.winners, 'winner')} showed {form(score.holdout)}."
    canvas = Canvas(
        f"{who} {form(claimed)}{' on average' * (count > 1)}: expect {form(forecast.value)}",
        f"A test's result is its true lift plus luck, and winners were luckier than most.{checked}",
        f"Bars compare the claimed lift with the corrected one, {with_interval(forecast, form)}.",
    )
    rows = [
        Row(
            name,
            [_mark(result, lift, colour, "bar")],
            with_interval(lift, form) if lift.low < lift.high else form(lift.value),
            bold=colour == SKY,
        )
        for name, lift, colour in bars
    ]
    draw_rows(canvas, _scale(result, "Lift", [lift for _, lift, _ in bars]), rows, height=34)
    canvas.footnote(f"Lines are {interval_name(result.level)}s.")
    canvas.caution(result._summary().confidence)
    return canvas


def _tests(result: AbResult) -> Canvas:
    claimed, lift, won = result.claimed, result.lift.value, result.winner
    count, gains = result.winners.count, result.winners.expected_positive
    canvas = Canvas(
        f"{count:,} of {len(won):,} tests won, and about {gains:,.0f} of those are truly gains"
        if count
        else f"None of these {len(won):,} tests won",
        "The noisier a test, the further its claim is pulled towards what is usual.",
        "A scatter plot shows each test's corrected lift against its claimed lift.",
    )
    keys = Key("Did not win", GHOST, "o"), Key("Won", BLUE, "D")
    canvas.legend(*keys)
    # The wildest claims of a large archive would squeeze the rest into a corner.
    ends = np.quantile(claimed, [0.002, 0.995] if len(won) > 200 else [0, 1])
    inside = (ends[0] <= claimed) & (claimed <= ends[1])
    x = _scale(result, "Claimed lift", ends)
    y = _scale(result, "Corrected lift", lift[inside], ends / 3)
    panel = Panel(canvas, x, y, height=250)
    panel.diagonal()
    across, up = _shown(result, [claimed, lift])
    for key, rows in zip(keys, (~won, won), strict=True):
        panel.cloud(across[rows], up[rows], key.colour, int(rows.sum()), key.mark)
    corner = 0.92 * min(x.high, y.high)
    panel.label(corner, corner, "If claims were true")
    outside = (across != across.clip(x.low, x.high)) | (up != up.clip(y.low, y.high))
    if beyond := int(outside.sum()):
        canvas.footnote(f"Beyond the axes: {counted(beyond, 'test')}.")
    canvas.caution(result._summary().confidence)
    return canvas


def _winners(result: AbResult) -> Canvas:
    form, lift, won = lift_form(result), result.lift, np.flatnonzero(result.winner)
    shown = won[np.argsort(-lift.low[won], kind="stable")[:_MOST_WINNERS]]
    canvas = Canvas(
        f"After correction, the gain is clear for {(lift.low[won] > 0).sum():,} of {len(won):,} "
        "winners",
        f"A gain is clear when its {interval_name(result.level)} lies above zero."
        + f" These are the {len(shown)} surest." * (len(shown) < len(won)),
        "A row for each winner shows both lifts. The surest claims "
        f"{form(result.claimed[shown[0]])}, corrected to {form(lift.value[shown[0]])}.",
    )
    canvas.legend(Key("Claimed", ORANGE, "^"), Key("Corrected", BLUE, "o"))
    rows = []
    for at in shown:
        claim = _mark(result, point(result.claimed[at]), ORANGE, "^")
        marks = [claim, _mark(result, lift[at], BLUE, "o")]
        rows.append(Row(result._data.name(at), marks, with_interval(lift[at], form)))
    scale = _scale(result, "Lift", result.claimed[shown], lift.low[shown], lift.high[shown])
    draw_rows(canvas, scale, rows, height=19, reference=0)
    canvas.caution(result._summary().confidence)
    return canvas
