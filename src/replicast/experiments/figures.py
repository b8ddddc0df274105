"""The figures of `ab`."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from replicast.core.estimates import Estimate
from replicast.experiments.result import AbResult
from replicast.experiments.words import (
    as_shown,
    confidence,
    in_percent,
    is_clear,
    lift_form,
    surest_first,
    units,
)
from replicast.numerics.tails import with_limits
from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.panel import Panel
from replicast.render.figures.rows import Mark, Row, draw_rows, point
from replicast.render.figures.scales import Scale, as_percent, linear, plain
from replicast.render.figures.style import BLUE, GHOST, ORANGE, SKY
from replicast.render.phrases import counted, interval_name, with_interval

_MOST_ROWS = 15


def figures(result: AbResult) -> dict[str, Callable[[], Canvas]]:
    if result.groups:
        return _of_groups(result)
    found: dict[str, Callable[[], Canvas]] = {}
    if result.winners.count or len(result.lift) == 1:
        found["claimed"] = partial(_claimed, result)
    if len(result.lift) > 1:
        found["tests"] = partial(_tests, result)
    if result.winners.count > 1:
        found["winners"] = partial(_winners, result)
    return found


def _of_groups(result: AbResult) -> dict[str, Callable[[], Canvas]]:
    """Groups share one figure where their lifts share a scale."""
    found: dict[str, Callable[[], Canvas]] = {}
    groups = {name: group for name, group in result.groups.items() if group.winners.count}
    if groups and all(group.prior.scale == "log-ratio" for group in groups.values()):
        found["groups"] = partial(_groups, result, groups)
    for name, group in list(result.groups.items())[:_MOST_ROWS]:
        kind, draw = next(iter(figures(group).items()))
        found[f"{kind}-{name}"] = (
            partial(_claimed, group, f"{result._by} {name}: ") if kind == "claimed" else draw
        )
    return found


def _groups(result: AbResult, groups: dict[str, AbResult]) -> Canvas:
    clear = sum(is_clear(group, group.forecast) for group in groups.values())
    shown = list(groups.items())[:_MOST_ROWS]
    canvas = Canvas(
        f"The winners' gain is clear in {clear} of {counted(len(result.groups), 'group')}",
        f"Each row is the average lift of one group's winners, with its "
        f"{interval_name(result.level)}."
        + f" These are the first {len(shown)}."
        * (len(shown) < len(groups)),
        "A row for each group shows its winners' claimed and corrected lifts.",
    )
    rows = [(name, group.winners.claimed, group.forecast) for name, group in shown]
    _draw_both_lifts(canvas, shown[0][1], rows)
    canvas.caution(result.confidence)
    return canvas


def _draw_both_lifts(
    canvas: Canvas, like: AbResult, lifts: list[tuple[str, float, Estimate]]
) -> None:
    canvas.legend(Key("Claimed", ORANGE, "^"), Key("Corrected", BLUE, "o"))
    rows = []
    for name, claimed, lift in lifts:
        marks = [_mark(like, point(claimed), ORANGE, "^"), _mark(like, lift, BLUE, "o")]
        rows.append(Row(name, marks, with_interval(lift, lift_form(like))))
    scale = _scale(like, "Lift", [[claimed, *lift] for _, claimed, lift in lifts])
    draw_rows(canvas, scale, rows, height=19, reference=0)


def _scale(result: AbResult, label: str, *lifts: ArrayLike) -> Scale:
    form = as_percent if in_percent(result) else plain
    return linear(label, 0, *(as_shown(result, some) for some in lifts), form=form)


def _mark(result: AbResult, lift: Estimate, colour: str, marker: str) -> Mark:
    return Mark(Estimate(*as_shown(result, lift)), colour, marker)


def _claimed(result: AbResult, group: str = "") -> Canvas:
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
        f"{group}{who} {form(claimed)}{' on average' * (count > 1)}: expect {form(forecast.value)}",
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
    canvas.caution(confidence(result))
    return canvas


def _tests(result: AbResult) -> Canvas:
    claimed, lift, won = result.claimed, result.lift.value, result.winner
    count, gains = result.winners.count, result.winners.expected_positive
    canvas = Canvas(
        f"{count:,} of {len(won):,} {units(result)} won, and at a cautious count {gains:,.0f} of "
        "those are truly gains"
        if count
        else f"None of these {len(won):,} {units(result)} won",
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
    across, up = as_shown(result, [claimed, lift])
    for key, rows in zip(keys, (~won, won), strict=True):
        panel.cloud(across[rows], up[rows], key.colour, int(rows.sum()), key.mark)
    corner = 0.92 * min(x.high, y.high)
    panel.label(corner, corner, "If claims were true")
    outside = (across != across.clip(x.low, x.high)) | (up != up.clip(y.low, y.high))
    if beyond := int(outside.sum()):
        canvas.footnote(f"Beyond the axes: {counted(beyond, 'test')}.")
    canvas.caution(confidence(result))
    return canvas


def _winners(result: AbResult) -> Canvas:
    form, lift, won = lift_form(result), result.lift, np.flatnonzero(result.winner)
    shown = surest_first(result)[: min(len(won), _MOST_ROWS)]
    clear = sum(is_clear(result, lift[at]) for at in won.tolist())
    canvas = Canvas(
        f"After correction, the gain is clear for {clear:,} of {len(won):,} winners",
        f"A gain is clear when its {interval_name(result.level)} does not reach zero."
        + f" These are the {len(shown)} surest." * (len(shown) < len(won)),
        "A row for each winner shows both lifts. The surest claims "
        f"{form(result.claimed[shown[0]])}, corrected to {form(lift.value[shown[0]])}.",
    )
    name = result._setting.table.name
    _draw_both_lifts(
        canvas, result, [(name(at), result.claimed[at], lift[at]) for at in shown.tolist()]
    )
    canvas.caution(confidence(result))
    return canvas
