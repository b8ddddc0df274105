"""The chance of a significant repeat against its size."""

from collections.abc import Callable
from functools import partial

from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.lettering import shorten
from replicast.render.figures.panel import DASHES, Panel
from replicast.render.figures.scales import logarithmic, shares
from replicast.render.figures.style import BLUE, ORANGE, PALE_BLUE
from replicast.render.phrases import interval_name, percent
from replicast.replication.plan import Plan
from replicast.replication.words.calibrated import confidence, finding_in_words


def figures(result: Plan) -> dict[str, Callable[[], Canvas]]:
    return {"sample-size": partial(_sample_size, result)}


def _sample_size(result: Plan) -> Canvas:
    target, ceiling = f"{result.power * 100:g}%", percent(result.ceiling.value)
    needed, naive, at_naive = (
        result.replication_n,
        result.naive_replication_n,
        result.replicates_at_naive_n,
    )
    usual = ""
    if at_naive is not None:
        usual = (
            f" The usual power calculation asks for n = {naive:,}, where the chance is "
            f"{percent(at_naive.value)}."
        )
    canvas = Canvas(
        f"No repeat is large enough for a chance of {target}: the limit is {ceiling}"
        if needed is None
        else f"The repeat needs n = {needed:,} for a chance of {target}",
        f"For one finding ({shorten(finding_in_words(result._inputs), 36, 1)}).{usual}",
        "A curve shows the chance of a significant repeat as its size grows, from "
        f"{percent(result.curve.value[0])} at n = {result.sizes[0]:,.0f} towards {ceiling}.",
    )
    canvas.legend(
        Key("Forecast", BLUE, "line"),
        Key(interval_name(result.level), PALE_BLUE),
        Key("If the reported effect were exactly true", ORANGE, "dashes"),
    )
    sizes = logarithmic("Sample size of the repeat", result.sizes[0], result.sizes[-1])
    chances = shares("Chance that the repeat is significant, in the same direction")
    panel = Panel(canvas, sizes, chances)
    panel.level(result.power)
    panel.curve(
        result.sizes, result._naive_curve, ORANGE, linewidth=1.4, linestyle=DASHES, clip_on=False
    )
    panel.band(result.sizes, result.curve)
    marks = [(needed, result.power, BLUE)] if needed else []
    if naive and at_naive:
        marks.append((naive, at_naive.value, ORANGE))
    marks = [mark for mark in marks if sizes.low <= mark[0] <= sizes.high]
    for n, chance, colour in marks:
        panel.dot(n, chance, colour)
    for n, chance, colour in marks:
        panel.label(n, chance, f"n = {n:,}: {percent(chance)}", colour, gap=7, bold=True)
    panel.label(sizes.high, result.power, f"Target: {target}")
    canvas.caution(confidence(result))
    return canvas
