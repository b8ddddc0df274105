"""A track record for any reader: what was forecast against what happened, in five bins."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv

from replicast.core.estimates import Estimate
from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.panel import Panel
from replicast.render.figures.scales import shares
from replicast.render.figures.style import AMBER, BLUE, GHOST, MUTED
from replicast.render.phrases import counted, interval_name, listed, percent
from replicast.replication.models.record import Bin, Record
from replicast.replication.words.pair_model import held_out, spread_in_words, success_in_words

_GHOSTS = {
    "p005_rule": Key("Simple rule: trust p ≤ .005", GHOST, "s", hollow=True),
    "no_filter": Key("Model with no publication filter", AMBER, "^", hollow=True),
}


def track_record(record: Record, level: float, no_filter: Sequence[Bin] | None = None) -> Canvas:
    scores, bins = record.scores["model"], record.bins["model"]
    each = [f"{_tally(b)} at a forecast of {percent(b.forecast)}" for b in bins]
    canvas = Canvas(
        f"The model expected {scores.expected:,.0f} of {counted(record.pairs, 'repeat')} to "
        f"succeed, and {scores.observed:,.0f} did: {scores.verdict}",
        f"{_against_rule(record)} {spread_in_words(record)}",
        f"Dots compare forecasts with outcomes. The successes were {listed(each)}.",
    )
    known = {**record.bins, **({"no_filter": no_filter} if no_filter else {})}
    ghosts = {key: known[name] for name, key in _GHOSTS.items() if name in known}
    canvas.legend(Key("The model", BLUE, "o"), *ghosts)
    panel = forecast_panel(canvas, height=270)
    largest = max(b.pairs for some in known.values() for b in some)
    for key, some in ghosts.items():
        forecast, seen = np.transpose([(b.forecast, b.successes / b.pairs) for b in some])
        panel.axes.plot(forecast, seen, color=key.colour, linewidth=0.8, alpha=0.55)
        for b, y in zip(some, seen, strict=True):
            panel.dot(b.forecast, y, key.colour, 0.75 * _size(b, largest), key.mark, hollow=True)
    for b in bins:
        share = observed_share(b, level)
        panel.curve([b.forecast] * 2, [share.low, share.high], linewidth=1.5)
        panel.dot(b.forecast, share.value, size=_size(b, largest))
    for b in bins:
        gap = _size(b, largest) / 2 + 3
        panel.label(b.forecast, b.successes / b.pairs, _tally(b), BLUE, gap, bold=True)
    label_diagonal(panel)
    canvas.footnote(
        f"To succeed is to {success_in_words(record.outcome)}. Larger dots hold more repeats, and "
        f"lines are {interval_name(level)}s. Scored with {held_out(record)}."
    )
    return canvas


def forecast_panel(
    canvas: Canvas, height: float, x_label: str = "Forecast chance of success"
) -> Panel:
    panel = Panel(
        canvas,
        shares(x_label, steps=5, margin=0.02),
        shares("Share of repeats that succeeded", steps=5, margin=0.03),
        height,
    )
    panel.diagonal()
    return panel


def label_diagonal(panel: Panel) -> None:
    panel.label(0.04, 0.04, "Perfect forecasts", MUTED, gap=8)
    panel.label(0.0, 0.95, "Above it: too cautious", MUTED)
    panel.label(1.0, 0.06, "Below it: too hopeful", MUTED)


def observed_share(some: Bin, level: float) -> Estimate:
    """With Jeffreys' interval, stretched to hold a share of 0 or 1."""
    share, failures = some.successes / some.pairs, some.pairs - some.successes
    low, high = betaincinv(some.successes + 0.5, failures + 0.5, [0.5 - level / 2, 0.5 + level / 2])
    return Estimate(share, min(low, share), max(high, share))


def _tally(some: Bin) -> str:
    return f"{some.successes:,.0f} of {some.pairs:,.0f}"


def _size(some: Bin, largest: float) -> float:
    return max(6.0, 21 * float(np.sqrt(some.pairs / largest)))


def _against_rule(record: Record) -> str:
    gain, rule = record.differences["p005_rule"], "the simple rule of trusting p ≤ .005"
    if gain.beats or gain.loses:
        return f"It clearly {'beat' if gain.beats else 'lost to'} {rule}."
    return f"It did not clearly beat {rule}."
