"""The figures of `forecast`."""

from collections.abc import Callable
from functools import partial

from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.icons import Hundreds
from replicast.render.figures.lettering import shorten
from replicast.render.figures.rows import MOST_ROWS, Mark, Row, draw_rows
from replicast.render.figures.scales import shares
from replicast.render.figures.strips import word_strips
from replicast.render.figures.style import BLUE, BODY, GREEN, INK, MARGIN, MUTED, RIGHT, SMALL
from replicast.render.likelihood import in_words, never_certain
from replicast.render.phrases import counted, in_100, interval_name, percent, span
from replicast.replication.figures.ladder import readers_table, risk_ladder
from replicast.replication.figures.record import track_record
from replicast.replication.figures.shelves import shelves
from replicast.replication.forecast import Forecast
from replicast.replication.words.calibrated import confidence
from replicast.replication.words.finding import finding_in_words, is_from_text, name_of, terms_of
from replicast.replication.words.forecast import named_chances, repeat_size
from replicast.replication.words.pair_model import success_in_words


def figures(result: Forecast) -> dict[str, Callable[[], Canvas]]:
    found: dict[str, Callable[[], Canvas]] = {"chances": partial(_chances, result)}
    if len(result.n) == 1:
        found["words"] = partial(_words, result)
    elif is_from_text(result.used):
        # A paper's results test different things, and have no average.
        found["chances"] = partial(_each, result)
    else:
        real, fields = result.real.value, result.used.labels("field")
        found["shelves"] = partial(shelves, real, fields, "finding", "findings", "its p and n")
    found |= {"ladder": partial(risk_ladder, result), "table": partial(readers_table, result)}
    if result.record:
        found["track-record"] = partial(track_record, result.record, result.level)
    return found


def _subject(result: Forecast) -> str:
    inputs = result._inputs
    if len(inputs.n) > 1:
        return f"The average of {len(inputs.n):,} findings."
    return (
        f"One finding ({shorten(finding_in_words(result), 36, 1)}), repeated {repeat_size(result)}."
    )


def _chances(result: Forecast) -> Canvas:
    real, replicates = result.real.mean(), result.replicates.mean()
    success = success_in_words(result._outcome.name)
    canvas = Canvas(
        f"Of 100 {terms_of(result).findings} like {'this one' if len(result.n) == 1 else 'these'}, "
        f"{in_100(real.value)} are real and {in_100(replicates.value)} would replicate",
        _subject(result),
        f"Two arrays of 100 icons show the plausible ranges: {span(real, never_certain)} real, and "
        f"{span(replicates, never_certain)} that would {success}.",
    )
    top, width = canvas.y, 200.0
    for left, colour, chance, name in (
        (MARGIN, BLUE, real, "The effect is real"),
        (RIGHT - width, GREEN, replicates, "A repeat succeeds"),
    ):
        words = in_words(chance.value)
        number = canvas.text(left, top + 15, words.number, 24, colour, bold=True)
        canvas.text(number.x1 + 8, top + 9, name, BODY, INK, bold=True)
        canvas.text(number.x1 + 8, top + 21, words.word, BODY, MUTED)
        icons = Hundreds(canvas, colour, pitch=width / 10)
        icons.add(left, top + 36, chance)
        icons.draw()
        plausible = f"Plausible range: {span(chance, never_certain)}"
        canvas.text(left + 1, top + width + 46, plausible, SMALL)
    canvas.y = top + width + 62
    Hundreds(canvas, MUTED, pitch=10).legend()
    grade = confidence(result).grade
    canvas.paragraph(
        f"To succeed is to {success}. Ranges are {interval_name(result.level)}s, learned from "
        f"{counted(result._calibration.training.pairs, 'pair')} of original and repeat. Confidence "
        f"in the model: {grade}."
    )
    return canvas


def _each(result: Forecast) -> Canvas:
    found, again = result.used, result.replicates.value
    rows = [
        Row(
            name_of(found, row),
            [Mark(result.real[row]), Mark(result.replicates[row], GREEN, "s")],
            f"{percent(result.real.value[row])}, {percent(again[row])}",
        )
        for row in range(min(len(found), MOST_ROWS))
    ]
    canvas = Canvas(
        f"The chance of replicating runs from {percent(again.min())} to {percent(again.max())}",
        f"Each of {len(found):,} results has a forecast of its own. Lines are "
        f"{interval_name(result.level)}s."
        + f" Shown are the first {len(rows)}."
        * (len(rows) < len(found)),
        " ".join(f"{row.label}: {row.note}." for row in rows),
    )
    canvas.legend(Key("The effect is real", BLUE, "o"), Key("A repeat succeeds", GREEN, "s"))
    draw_rows(canvas, shares("Chance"), rows, height=20)
    canvas.caution(confidence(result))
    return canvas


def _words(result: Forecast) -> Canvas:
    strips = named_chances(result)
    canvas = Canvas(
        f"A repeat is {in_words(result.replicates.value[0])} to succeed",
        f"{_subject(result)} Lines are {interval_name(result.level)}s.",
        " ".join(f"{name}: {in_words(chance.value)}." for name, chance in strips.items()),
    )
    word_strips(canvas, strips)
    canvas.caution(confidence(result))
    return canvas
