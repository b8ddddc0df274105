"""The figures of `forecast`."""

from collections.abc import Callable
from functools import partial

from replicast.models.forecast import Forecast
from replicast.show.figures.icons import Hundreds
from replicast.show.figures.ladder import readers_table, risk_ladder
from replicast.show.figures.lettering import shorten
from replicast.show.figures.record import track_record
from replicast.show.figures.sheet import Sheet
from replicast.show.figures.shelves import shelves
from replicast.show.figures.strips import word_strips
from replicast.show.figures.style import BLUE, BODY, GREEN, INK, MARGIN, MUTED, RIGHT, SMALL
from replicast.show.likelihood_words import in_words, never_certain
from replicast.show.phrases import counted, in_100, interval_name, span
from replicast.show.words.calibrated import confidence, finding_in_words
from replicast.show.words.forecast import named_chances, repeat_size
from replicast.show.words.pair_model import success_in_words


def figures(result: Forecast) -> dict[str, Callable[[], Sheet]]:
    found: dict[str, Callable[[], Sheet]] = {"chances": partial(_chances, result)}
    if len(result.asked.n) == 1:
        found["words"] = partial(_words, result)
    else:
        real, fields = result.predictions.real.value, result.asked.findings.labels("field")
        found["shelves"] = partial(shelves, real, fields, "finding", "findings", "its p and n")
    found |= {"ladder": partial(risk_ladder, result), "table": partial(readers_table, result)}
    if result.record:
        found["track-record"] = partial(track_record, result.record, result.level)
    return found


def _subject(result: Forecast) -> str:
    asked = result.asked
    if len(asked.n) > 1:
        return f"The average of {len(asked.n):,} findings."
    return (
        f"One finding ({shorten(finding_in_words(asked), 36, 1)}), repeated {repeat_size(result)}."
    )


def _chances(result: Forecast) -> Sheet:
    real, replicates = result.predictions.real.mean(), result.predictions.replicates.mean()
    success = success_in_words(result.outcome.name)
    sheet = Sheet(
        f"Of 100 findings like {'this one' if len(result.asked.n) == 1 else 'these'}, "
        f"{in_100(real.value)} are real and {in_100(replicates.value)} would replicate",
        _subject(result),
        f"Two arrays of 100 icons show the plausible ranges: {span(real, never_certain)} real, and "
        f"{span(replicates, never_certain)} that would {success}.",
    )
    top, width = sheet.y, 200.0
    for left, colour, chance, name in (
        (MARGIN, BLUE, real, "The effect is real"),
        (RIGHT - width, GREEN, replicates, "A repeat succeeds"),
    ):
        words = in_words(chance.value)
        number = sheet.text(left, top + 15, words.number, 24, colour, bold=True)
        sheet.text(number.x1 + 8, top + 9, name, BODY, INK, bold=True)
        sheet.text(number.x1 + 8, top + 21, words.word, BODY, MUTED)
        icons = Hundreds(sheet, colour, pitch=width / 10)
        icons.add(left, top + 36, chance)
        icons.draw()
        plausible = f"Plausible range: {span(chance, never_certain)}"
        sheet.text(left + 1, top + width + 46, plausible, SMALL)
    sheet.y = top + width + 62
    Hundreds(sheet, MUTED, pitch=10).legend()
    grade = confidence(result).grade
    sheet.paragraph(
        f"To succeed is to {success}. Ranges are {interval_name(result.level)}s, learned from "
        f"{counted(result.calibration.training.pairs, 'pair')} of original and repeat. Confidence "
        f"in the model: {grade}."
    )
    return sheet


def _words(result: Forecast) -> Sheet:
    strips = named_chances(result)
    sheet = Sheet(
        f"A repeat is {in_words(result.predictions.replicates.value[0])} to succeed",
        f"{_subject(result)} Lines are {interval_name(result.level)}s.",
        " ".join(f"{name}: {in_words(chance.value)}." for name, chance in strips.items()),
    )
    word_strips(sheet, strips)
    sheet.caution(confidence(result))
    return sheet
