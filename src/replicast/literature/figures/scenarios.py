"""Each method's estimate against the truth, in the four ways of printing p-values."""

from collections.abc import Callable
from functools import partial

from replicast.literature.scenarios import METHODS, SCENARIOS, Scenarios
from replicast.literature.words.scenarios import NAMES
from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.panel import Panel
from replicast.render.figures.scales import shares
from replicast.render.figures.style import BLUE, MARGIN, MUTED, ORANGE, RIGHT, SKY, WIDTH
from replicast.render.phrases import fixed

_MARKS = ((BLUE, "o"), (SKY, "s"), (ORANGE, "^"))


def figures(result: Scenarios) -> dict[str, Callable[[], Canvas]]:
    return {"scenarios": partial(_scenarios, result)}


def _scenarios(result: Scenarios) -> Canvas:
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
    keys = [Key(method, *mark) for method, mark in zip(METHODS, _MARKS, strict=True)]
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
