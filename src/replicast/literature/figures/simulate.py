"""The figures of `simulate`."""

from collections.abc import Iterator

import numpy as np

from replicast.core.estimates import Estimate
from replicast.literature.models.recovery import METHODS, RATES, SCENARIO_METHODS, SCENARIOS
from replicast.literature.simulate import Scenarios, SimulatedLiterature, ToyWorld
from replicast.literature.words.simulate import NAMES
from replicast.numerics.arrays import Floats
from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.panel import DASHES, Panel
from replicast.render.figures.rows import Mark, Row, draw_rows
from replicast.render.figures.scales import linear, shares, unmarked
from replicast.render.figures.style import (
    BLUE,
    GHOST,
    INK,
    MARGIN,
    MUTED,
    ORANGE,
    RIGHT,
    SKY,
    SMALL,
    WASH,
    WIDTH,
)
from replicast.render.phrases import counted, fixed, interval_name, percent

_HEADINGS = {"err": "Replication rate (ERR)", "edr": "Discovery rate (EDR)"}
_GUTTERS = (70.0, 128.0)


def recovery(result: SimulatedLiterature) -> Canvas:
    truth, scores, runs = result.world.truth, result.scores, len(result._estimates)
    found = scores[METHODS[0]]
    canvas = Canvas(
        f"Simulated: z-curve puts the replication rate at {percent(found['err'].mean)}, where the "
        f"truth is {percent(truth.err)}",
        f"The average estimate and {interval_name(result.level)} over "
        f"{counted(runs, 'literature')} of {result.n:,} significant results. The dashed line is "
        "the truth.",
        f"It puts the discovery rate at {percent(found['edr'].mean)}, where the truth is "
        f"{percent(truth.edr)}.",
    )
    for rate, averages in zip(
        RATES, np.swapaxes(result._estimates.mean(axis=0), 0, 1), strict=True
    ):
        canvas.y += 4
        canvas.heading(f"{_HEADINGS[rate]}: truly {percent(getattr(truth, rate))}")
        rows = [
            Row(
                method,
                [Mark(Estimate(*mean))],
                f"holds the truth in {percent(scores[method][rate].coverage)}",
            )
            for method, mean in zip(METHODS, averages, strict=True)
        ]
        draw_rows(
            canvas, shares(""), rows, height=20, reference=getattr(truth, rate), gutters=_GUTTERS
        )
    return canvas


_MARKS = ((BLUE, "o"), (SKY, "s"), (ORANGE, "^"))


def scenarios(result: Scenarios) -> Canvas:
    ours, theirs = result.rmse[:, 0], result.rmse[:, -1]
    canvas = Canvas(
        f"Simulated: z-curve comes closer to the truth than Jager and Leek's method in "
        f"{(ours < theirs).sum()} of {len(SCENARIOS)} scenarios",
        "Each panel shows the estimated false discovery rate against the true one, for one way of "
        "printing p-values. z-curve estimates a ceiling on that rate.",
        "Their root mean square errors are, in turn, "
        + "; ".join(
            f"{s}: {fixed(a)} and {fixed(b)}"
            for s, a, b in zip(SCENARIOS, ours, theirs, strict=True)
        )
        + ".",
    )
    keys = [Key(method, *mark) for method, mark in zip(SCENARIO_METHODS, _MARKS, strict=True)]
    canvas.legend(*keys, Key("The truth", MUTED, "dashes"))
    top = canvas.y
    for place, scenario in enumerate(SCENARIOS):
        canvas.y = top = top if place % 2 else canvas.y + 12
        left, right = (WIDTH / 2 + 10, RIGHT) if place % 2 else (MARGIN, WIDTH / 2 - 10)
        x = shares("True false discovery rate", margin=0.03)
        y = shares(f"{scenario}: {NAMES[scenario]}", margin=0.03)
        panel = Panel(canvas, x, y, 140, left, right)
        panel.diagonal()
        for column, key in reversed(list(enumerate(keys))):
            estimates = result.estimates[:, place, column]
            panel.cloud(result.true_rates, estimates, key.colour, 5 * len(estimates), key.mark)
    return canvas


_MOST_DOTS = 1200
_FRAMES, _STILLS = 14, 4
_COLUMNS = (44, 56, 70, 90, 120, 160, 220, 300, 420, 600)
_TALLEST_PILE = 0.34
"""As a share of the width."""
_CAPTION = 30.0


def piles(result: ToyWorld) -> Canvas:
    return _frame(result, len(result.found))


def frames(result: ToyWorld) -> Iterator[Canvas]:
    """Canvases of one size, with ever more studies."""
    return (_frame(result, first) for first in _stages(result, _FRAMES))


def _stages(result: ToyWorld, most: int) -> list[int]:
    """Few studies at first, while each can still be followed."""
    shares = np.square(np.arange(1, most + 1) / most)
    return sorted({int(count) for count in np.ceil(len(result.found) * shares)})


def _step(result: ToyWorld) -> int:
    return -(-len(result.found) // _MOST_DOTS)


def _titled(result: ToyWorld) -> Canvas:
    everything, published = (result.averages(published=only) for only in (False, True))
    dot = "an honest study" if _step(result) == 1 else f"{_step(result):,} honest studies"
    canvas = Canvas(
        f"Simulated: published studies find an effect of {fixed(published.found)}, where the "
        f"truth is {fixed(published.true)}"
        if published.studies
        else "Simulated: no study was published",
        f"Each dot is {dot}. Together, all {everything.studies:,} find {fixed(everything.found)} "
        f"where the truth is {fixed(everything.true)}. These are not real data.",
        f"All studies pile up above, and the {published.studies:,} published ones below.",
    )
    canvas.legend(
        Key("Published", ORANGE, "o"),
        Key("Left in the drawer", GHOST, "o"),
        Key("Average found", INK, "line"),
        Key("True average", BLUE, "dashes"),
    )
    return canvas


def _frame(result: ToyWorld, first: int) -> Canvas:
    canvas = _titled(result)
    _piles(canvas, result, first, MARGIN, RIGHT)
    return canvas


def stills(result: ToyWorld) -> Canvas:
    canvas = _titled(result)
    top = canvas.y
    for place, first in enumerate(_stages(result, _STILLS)):
        canvas.y = top = top if place % 2 else canvas.y + 8
        left, right = (WIDTH / 2 + 10, RIGHT) if place % 2 else (MARGIN, WIDTH / 2 - 10)
        _piles(canvas, result, first, left, right)
    return canvas


def _piles(canvas: Canvas, result: ToyWorld, first: int, left: float, right: float) -> None:
    """The first studies, in a frame that would hold them all. The y axis is in points."""
    step, width = _step(result), right - left
    found, published = result.found[::step], result.published[::step]
    scale = linear("Effect found (Cohen's d)", result.found, -0.3, 2 * result.threshold)
    for columns in _COLUMNS:
        unit, pitch = (scale.high - scale.low) / columns, width / columns
        column = np.floor((found - result.threshold) / unit)
        if (_stack(column).max() + 1) * pitch <= _TALLEST_PILE * width:
            break
    x, so_far = result.threshold + (column + 0.5) * unit, np.arange(len(found)) * step < first
    above, below = _stack(column), _stack(column[published])
    low, high = (max((rank.max(initial=0) + 1) * pitch, 24) + 4 for rank in (below, above))
    base = low + _CAPTION + 6
    panel = Panel(
        canvas, scale, unmarked(base + high + _CAPTION), base + high + _CAPTION, left, right
    )

    def dots(x: Floats, y: Floats, colour: str) -> None:
        panel.axes.plot(x, y, "o", color=colour, markersize=0.88 * pitch, markeredgewidth=0)

    for rows, colour in ((so_far & ~published, GHOST), (so_far & published, ORANGE)):
        dots(x[rows], base + (above[rows] + 0.5) * pitch, colour)
    dots(x[published & so_far], (below[so_far[published]] + 0.5) * pitch, ORANGE)
    panel.curve([scale.low, scale.high], [base, base], GHOST, linewidth=0.8)
    for only, floor, height in ((False, base, high), (True, 0.0, low)):
        zone = [result.threshold, scale.high]
        panel.axes.fill_between(zone, floor, floor + height, color=WASH, linewidth=0, zorder=0)
        studies, mean, truth = result.averages(published=only, first=first)
        y = panel.at(0, floor + height)[1]
        name = f"{studies:,} published" if only else f"{counted(studies, 'study', 'studies')} run"
        canvas.text(left, y - 20, name, bold=True)
        if studies:
            canvas.text(left, y - 8, f"Found {fixed(mean)}, truth {fixed(truth)}", SMALL, INK)
            panel.curve([mean] * 2, [floor, floor + height], INK, linewidth=1.4)
            panel.curve([truth] * 2, [floor, floor + height], linewidth=1.6, linestyle=DASHES)
    canvas.text(
        right - 4, panel.place.y0 + _CAPTION + 8, "Significant", SMALL, MUTED, align="right"
    )


def _stack(column: Floats) -> Floats:
    """How many earlier dots lie in each dot's column."""
    order = np.argsort(column, kind="stable")
    rank = np.empty(len(column))
    rank[order] = np.arange(len(column)) - np.searchsorted(column[order], column[order])
    return rank
