"""Each original's effect against its repeat's."""

import numpy as np

from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.panel import Panel
from replicast.render.figures.scales import linear
from replicast.render.figures.style import BLUE, GHOST, ORANGE
from replicast.render.phrases import counted, fixed
from replicast.replication.models.pairs import SIGNIFICANT_Z, Pairs


def original_against_repeat(pairs: Pairs) -> Canvas:
    pairs = pairs.take(pairs.has_repeat)
    original, repeat = np.tanh(pairs.estimate_o), np.tanh(pairs.estimate_r)
    again = pairs.estimate_r > SIGNIFICANT_Z * pairs.se_r
    canvas = Canvas(
        f"{(repeat < original).sum():,} of {counted(len(pairs), 'repeat')} found a smaller effect "
        "than the original",
        f"The median correlation was {fixed(np.median(original))} in the originals and "
        f"{fixed(np.median(repeat))} in the repeats.",
        f"A scatter plot has a point for each pair; {again.sum():,} repeats were significant in "
        "the same direction.",
    )
    keys = (
        Key(f"Significant again ({again.sum():,})", BLUE, "o"),
        Key(f"Not significant, or reversed ({(~again).sum():,})", ORANGE, "X"),
    )
    canvas.legend(*keys)
    x = linear("Effect in the original, as a correlation", 0, original)
    y = linear("Effect in the repeat", -0.05, original, repeat)
    panel = Panel(canvas, x, y, height=270)
    panel.diagonal()
    panel.curve([x.low, x.high], [0, 0], GHOST, linewidth=0.9)
    for key, rows in zip(keys, (again, ~again), strict=True):
        panel.cloud(original[rows], repeat[rows], key.colour, len(pairs), key.mark)
    panel.label(0.95 * x.high, 0.95 * x.high, "Same effect in both")
    panel.label(x.high, 0, "No effect in the repeat")
    return canvas
