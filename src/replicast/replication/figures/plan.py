"""The chance of a significant repeat against its size, and a ranking of candidates."""

from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.lettering import shorten
from replicast.render.figures.panel import DASHES, Panel
from replicast.render.figures.rows import MOST_ROWS, Mark, Row, draw_rows, point
from replicast.render.figures.scales import linear, logarithmic, shares
from replicast.render.figures.style import BLUE, GHOST, ORANGE, PALE_BLUE
from replicast.render.phrases import counted, interval_name, percent
from replicast.replication.plan import Plan, Ranking
from replicast.replication.words.calibrated import confidence
from replicast.replication.words.finding import finding_in_words, name_of, terms_of


def sample_size(result: Plan) -> Canvas:
    target, ceiling = f"{result.power * 100:g}%", percent(result.ceiling.value)
    needed, naive, at_naive = (
        result.replication_n,
        result.naive_replication_n,
        result.replicates_at_naive_n,
    )
    usual, suggested = "", result._sizes.at_suggested.replicates.value[0]
    if needed is None:
        usual = f" If the effect is real, n = {result.suggested_n:,} is enough."
    if at_naive is not None:
        usual += (
            f" The usual power calculation asks for n = {naive:,}, where the chance is "
            f"{percent(at_naive.value)}."
        )
    canvas = Canvas(
        f"No repeat is large enough for a chance of {target}: the limit is {ceiling}"
        if needed is None
        else f"The repeat needs n = {needed:,} for a chance of {target}",
        f"For one finding ({shorten(finding_in_words(result), 36, 1)}).{usual}",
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
        result.sizes,
        result._naive_power(result.sizes),
        ORANGE,
        linewidth=1.4,
        linestyle=DASHES,
        clip_on=False,
    )
    panel.band(result.sizes, result.curve)
    marks = [(needed or result.suggested_n, result.power if needed else suggested, BLUE)]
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


def ranking(result: Ranking) -> Canvas:
    order, chosen, sizes = result._order[:MOST_ROWS], result.chosen, result.suggested_n
    worth, participants = 1000 * result.information / sizes, terms_of(result).participants
    rows = [
        Row(
            name_of(result.used, row),
            [Mark(point(worth[row]), BLUE if chosen is None or chosen[row] else GHOST, "bar")],
            f"n = {sizes[row]:,.0f}",
        )
        for row in order
    ]
    canvas = Canvas(
        f"A repeat of “{shorten(rows[0].label, 30, 1)}” teaches the most for its size"
        if chosen is None
        else f"{result.budget:,.0f} {participants} pay for {chosen.sum():,} of "
        f"{counted(len(sizes), 'repeat')}",
        f"Each size has a chance of {result.power * 100:g}% to find the effect, if that is real.",
        f"Bars rank the candidates, from {rows[0].label} down to {rows[-1].label}.",
    )
    if chosen is not None:
        canvas.legend(Key("Chosen", BLUE), Key("Not chosen", GHOST))
    draw_rows(canvas, linear(f"Bits learned for each 1,000 {participants}", 0, worth), rows)
    shown = f" Shown are the first {len(rows)} of {len(sizes):,}." * (len(rows) < len(sizes))
    canvas.footnote(f"One bit settles a toss-up on whether the effect is real.{shown}")
    canvas.caution(confidence(result))
    return canvas
