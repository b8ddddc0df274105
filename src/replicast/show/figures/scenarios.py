"""Each method's estimate against the truth, in the four ways of printing p-values."""

from collections.abc import Callable
from functools import partial

from replicast.checks.scenarios import METHODS, SCENARIOS, Scenarios
from replicast.show.figures.panel import Panel
from replicast.show.figures.scales import shares
from replicast.show.figures.sheet import Key, Sheet
from replicast.show.figures.style import BLUE, MARGIN, MUTED, ORANGE, RIGHT, SKY, WIDTH
from replicast.show.phrases import fixed
from replicast.show.words.scenarios import NAMES

_MARKS = ((BLUE, "o"), (SKY, "s"), (ORANGE, "^"))


def figures(result: Scenarios) -> dict[str, Callable[[], Sheet]]:
    return {"scenarios": partial(_scenarios, result)}


def _scenarios(result: Scenarios) -> Sheet:
    ours, theirs = result.rmse[:, 0], result.rmse[:, -1]
    sheet = Sheet(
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
    sheet.legend(*keys, Key("The truth", MUTED, "dashes"))
    top = sheet.y
    for place, scenario in enumerate(SCENARIOS):
        sheet.y = top = top if place % 2 else sheet.y + 12
        left, right = (WIDTH / 2 + 10, RIGHT) if place % 2 else (MARGIN, WIDTH / 2 - 10)
        x = shares("True false discovery rate", margin=0.03)
        y = shares(f"{scenario}: {NAMES[scenario]}", margin=0.03)
        panel = Panel(sheet, x, y, 140, left, right)
        panel.diagonal()
        for column, key in reversed(list(enumerate(keys))):
            estimates = result.estimates[:, place, column]
            panel.cloud(result.true_rates, estimates, key.colour, 5 * len(estimates), key.mark)
    return sheet
