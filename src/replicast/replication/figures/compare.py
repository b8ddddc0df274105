"""An original beside its repeat, or what many repeats did to the odds."""

import numpy as np

from replicast.core.estimates import Estimate
from replicast.numerics.tails import with_limits
from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.panel import Panel
from replicast.render.figures.rows import Mark, Row, draw_rows
from replicast.render.figures.scales import linear, logarithmic, shares
from replicast.render.figures.style import AMBER, BLUE, GHOST, GREEN, INK, MUTED, ORANGE
from replicast.render.likelihood import never_certain
from replicast.render.phrases import interval_name, with_interval
from replicast.replication.compare import Comparison
from replicast.replication.words.calibrated import confidence
from replicast.replication.words.compare import COUNTED_AS, counts, headline, shown, units
from replicast.replication.words.finding import terms_of

_MARKS = {
    "replicated": (BLUE, "o"),
    "smaller": (GREEN, "s"),
    "inconclusive": (AMBER, "D"),
    "failed": (ORANGE, "X"),
    "reversed": (INK, "v"),
    "no claim": (GHOST, "P"),
}
_GUTTERS = (128.0, 112.0)


def comparison(result: Comparison) -> Canvas:
    canvas = _one(result) if len(result.n) == 1 else _many(result)
    canvas.caution(confidence(result, result._repeat))
    return canvas


def _one(result: Comparison) -> Canvas:
    (name, convert), repeat = units(result), terms_of(result).repeat
    before, after = result.real_before[0], result.real_after[0]

    def row(label: str, three: tuple[float, ...], colour: str, is_study: bool) -> Row:
        value, (low, high) = three[0], sorted(three[1:], key=convert)
        limits = f"{shown(result, low)} to {shown(result, high)}"
        mark = Mark(Estimate(*map(convert, (value, low, high))), colour, hollow=not is_study)
        return Row(label, [mark], f"{shown(result, value)} ({limits})" if is_study else limits)

    original, again = (
        with_limits(estimate, se, result.level)
        for estimate, se in zip(result._estimates[:, 0], result._ses[:, 0], strict=True)
    )
    rows = [
        row("The original", original, ORANGE, True),
        row(f"The {repeat}", again, BLUE, True),
        row("Expected at face value", result._prediction[0], ORANGE, False),
        row("Expected from past repeats", result._usual_repeat[0], MUTED, False),
    ]
    canvas = Canvas(
        headline(result),
        f"The chance that the effect is real goes from {never_certain(before.value)} to "
        f"{never_certain(after.value)}. Lines are {interval_name(result.level)}s.",
        " ".join(f"{each.label}: {each.note}." for each in rows),
    )
    label, null = f"The {name}; the dashed line is no effect", convert(0)
    values = np.array([null, *(value for each in rows for value in each.marks[0].estimate)])
    scale = linear(label, values.min() - 1e-3 * np.ptp(values), values)
    if name == "ratio" and values.max() > 5 * values.min():
        scale = logarithmic(label, max(values.min(), 1e-3) / 1.1, min(values.max(), 1e3) * 1.1)
    draw_rows(canvas, scale, rows, height=22, reference=null, gutters=_GUTTERS)
    canvas.y += 14
    chances = [
        Row(
            f"{when} the {repeat}",
            [Mark(chance, colour, "bar")],
            with_interval(chance, never_certain),
        )
        for when, chance, colour in (("Before", before, GHOST), ("After", after, BLUE))
    ]
    draw_rows(
        canvas, shares("Chance that the effect is real"), chances, height=22, gutters=_GUTTERS
    )
    return canvas


def _many(result: Comparison) -> Canvas:
    found, total = counts(result), len(result.n)
    keys = {v: Key(f"{COUNTED_AS[v].capitalize()} ({n:,})", *_MARKS[v]) for v, n in found.items()}
    canvas = Canvas(
        f"{found.get('replicated', 0) + found.get('smaller', 0):,} of {total:,} pairs replicated",
        "Each mark is a pair. Above the dashed line, the repeat made a real effect more likely.",
        f"By verdict: {'; '.join(key.label for key in keys.values())}.",
    )
    canvas.legend(*keys.values())
    before = shares("Chance that the effect is real, before the repeat", margin=0.03)
    panel = Panel(canvas, before, shares("The same chance, after it", margin=0.03), height=250)
    panel.diagonal()
    for verdict, key in keys.items():
        rows = result.verdict == verdict
        x, y = result.real_before.value[rows], result.real_after.value[rows]
        panel.cloud(x, y, key.colour, total, key.mark)
    return canvas
