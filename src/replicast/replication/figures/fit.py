"""The figures of `fit`."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np

from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.lettering import brief
from replicast.render.figures.panel import Panel
from replicast.render.figures.rows import MOST_ROWS, Mark, Row, draw_rows, point
from replicast.render.figures.scales import linear, shares
from replicast.render.figures.strips import word_strips
from replicast.render.figures.style import BLUE, GHOST, ORANGE
from replicast.render.likelihood import in_words
from replicast.render.phrases import (
    counted,
    fixed,
    in_100,
    interval_name,
    percent,
    span,
    with_interval,
)
from replicast.replication.figures.shelves import shelves
from replicast.replication.fit import PairFit
from replicast.replication.models.pairs import SIGNIFICANT_Z, Pairs

_MOST_STRIPS = 12


def figures(result: PairFit) -> dict[str, Callable[[], Canvas]]:
    pairs = result._pairs
    found: dict[str, Callable[[], Canvas]] = {
        "shelves": partial(_shelves, result),
        "fields": partial(_fields, result),
        "words": partial(_words, result),
        "repeats": partial(original_against_repeat, pairs),
    }
    if not _fields_differ(result):
        del found["fields"]
    if not pairs.has_repeat.any():
        del found["repeats"]
    return found


def _shelves(result: PairFit) -> Canvas:
    given = "the original and its repeat" + ", if it has one" * (not result._pairs.has_repeat.all())
    canvas = shelves(result.real, result._pairs.field, "study", "studies", given)
    canvas.caution(result.confidence)
    return canvas


def _fields_differ(result: PairFit) -> bool:
    """A model without fields gives each much the same share, and rows of them would say nothing."""
    each = [share.value for name, share in result.real_among_published.items() if name != "all"]
    return len(each) > 1 and max(each) - min(each) >= 0.01


def _largest_fields(result: PairFit, most: int) -> list[str]:
    """From the highest share of real findings to the lowest."""
    share = result.real_among_published
    sizes = Counter(
        name for name in result._pairs.field.tolist() if name in share and name != "all"
    )
    return sorted((name for name, _ in sizes.most_common(most)), key=lambda f: -share[f].value)


def _left_out(canvas: Canvas, result: PairFit, shown: int) -> None:
    if shown < (total := len(result.real_among_published) - 1):
        canvas.footnote(f"These are the {shown} largest of {total:,} fields.")


def _fields(result: PairFit) -> Canvas:
    share, names = result.real_among_published, _largest_fields(result, MOST_ROWS)
    whole = share["all"]
    canvas = Canvas(
        f"Of 100 published findings like these, {in_100(whole.value)} reflect a real effect",
        f"The estimate runs from {percent(share[names[-1]].value)} in {brief(names[-1])} to "
        f"{percent(share[names[0]].value)} in {brief(names[0])}. Lines are "
        f"{interval_name(result.level)}s.",
        f"A row for each field shows its share; the whole is {span(whole, percent)}.",
    )
    rows = [Row(name, [Mark(share[name])], with_interval(share[name], percent)) for name in names]
    rows.append(Row("All fields", [Mark(whole, marker="D")], with_interval(whole, percent), True))
    draw_rows(canvas, shares("Real among published findings"), rows, reference=whole.value)
    _left_out(canvas, result, len(names))
    canvas.caution(result.confidence)
    return canvas


def _words(result: PairFit) -> Canvas:
    chances = result.most_are_real
    names = _largest_fields(result, _MOST_STRIPS) if _fields_differ(result) else []
    strips = {"All findings": chances["all"], **{name: chances[name] for name in names}}
    canvas = Canvas(
        f"It is {in_words(chances['all'])} that most of these findings are real",
        "The chance that more than half of published findings like these reflect a real effect.",
        " ".join(f"{brief(name)}: {in_words(chance)}." for name, chance in strips.items()),
    )
    word_strips(canvas, {name: point(chance) for name, chance in strips.items()})
    if names:
        _left_out(canvas, result, len(names))
    canvas.caution(result.confidence)
    return canvas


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
