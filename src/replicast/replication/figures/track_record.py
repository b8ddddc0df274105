"""The figures of `track-record`."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit, logit

from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.panel import Panel
from replicast.render.figures.scales import shares, unmarked
from replicast.render.figures.style import BLUE, GHOST, GREEN, PALE_BLUE
from replicast.render.phrases import counted, fixed, interval_name, span, three_decimals
from replicast.replication.figures import record
from replicast.replication.figures.fit import original_against_repeat
from replicast.replication.models.record import Bin
from replicast.replication.track_record import TrackRecord

_MOST_GROUPS, _FEWEST_IN_A_GROUP = 10, 12


def figures(result: TrackRecord) -> dict[str, Callable[[], Canvas]]:
    found: dict[str, Callable[[], Canvas]] = {
        "track-record": partial(_track_record, result),
        "reliability": partial(_reliability, result),
    }
    if result._pairs.has_repeat.any():
        found["repeats"] = partial(original_against_repeat, result._pairs)
    return found


def _track_record(result: TrackRecord) -> Canvas:
    no_filter = result._no_filter_bins if result._model.is_filtered else None
    return record.track_record(result.record, result.level, no_filter)


def _reliability(result: TrackRecord) -> Canvas:
    scores, chance, success = result.record.scores["model"], result.probability, result.success
    count = int(np.clip(len(chance) // _FEWEST_IN_A_GROUP, 1, _MOST_GROUPS))
    has_line = not math.isnan(scores.slope)
    canvas = Canvas(
        f"The calibration slope is {fixed(scores.slope)} ({span(result.slope, fixed)}), where 1 is "
        "ideal"
        if has_line
        else f"No calibration slope can be fitted to {counted(len(chance), 'repeat')}",
        f"Brier score {three_decimals(scores.brier)}, log score "
        f"{three_decimals(scores.log_score)}, AUC {three_decimals(scores.auc)}"
        f"{f', intercept {fixed(scores.intercept)}' * has_line}.",
        f"A reliability diagram of {counted(len(chance), 'forecast')} in "
        f"{counted(count, 'group')}, above their histogram.",
    )
    canvas.legend(
        Key(f"Groups of equal size, with {interval_name(result.level)}s", BLUE, "o"),
        *[Key("Logistic fit on the log-odds", GREEN, "line")] * has_line,
    )
    panel = record.forecast_panel(canvas, height=230, x_label="")
    if has_line:
        x = np.linspace(chance.min(), chance.max(), 80).clip(1e-4, 1 - 1e-4)
        panel.curve(x, expit(scores.intercept + scores.slope * logit(x)), GREEN)
    for rows in np.array_split(np.argsort(chance, kind="stable"), count):
        some = Bin(len(rows), success[rows].sum(), chance[rows].mean())
        share = record.observed_share(some, result.level)
        panel.curve([some.forecast] * 2, [share.low, share.high], linewidth=1.1)
        panel.dot(some.forecast, share.value)
    panel.label(0.04, 0.04, "Perfect calibration", gap=8)

    edges = np.linspace(0, 1, 41)
    wins, losses = (np.histogram(chance[success == o], edges)[0].astype(float) for o in (1, 0))
    canvas.legend(Key("Forecasts whose repeat succeeded", PALE_BLUE), Key("… or failed", GHOST))
    x_scale = shares("Forecast chance of success", steps=5, margin=0.02)
    below = Panel(canvas, x_scale, unmarked((wins + losses).max()), 42, left=panel.place.x0)
    below.bars(edges, losses, GHOST)
    below.bars(edges, wins, PALE_BLUE, base=losses)
    return canvas
