"""The figure of `extract`."""

from collections.abc import Callable
from functools import partial

from replicast.papers.extract import Counts, Extraction
from replicast.render.figures.canvas import Canvas
from replicast.render.figures.rows import Mark, Row, draw_rows, point
from replicast.render.figures.scales import linear
from replicast.render.figures.style import AMBER, BLUE, FAINT, GHOST, ORANGE
from replicast.render.phrases import counted


def figures(result: Extraction) -> dict[str, Callable[[], Canvas]]:
    return {"consistency": partial(_consistency, result.totals)}


def _consistency(totals: Counts) -> Canvas:
    checkable = f"{counted(totals.checked, 'p-value')} that can be checked"
    title = f"Of {checkable}, {totals.inconsistent:,} " + (
        "disagrees with its statistic"
        if totals.inconsistent == 1
        else "disagree with their statistic"
    )
    if not totals.checked:
        title = "No p-value could be checked against its statistic"
    bars = {
        "p agrees": (totals.checked - totals.inconsistent, BLUE),
        "p disagrees": (totals.inconsistent - totals.decision_errors, AMBER),
        "p disagrees on significance": (totals.decision_errors, ORANGE),
        "Nothing to check it against": (totals.findings - totals.checked, GHOST),
        "Could not be read": (totals.unread, FAINT),
    }
    canvas = Canvas(
        title,
        f"Found {counted(totals.findings, 'result')} in {counted(totals.documents, 'document')}."
        + " A disagreement is a reason to look, and no proof of error." * bool(totals.inconsistent),
        "Bars count them. " + " ".join(f"{name}: {count:,}." for name, (count, _) in bars.items()),
    )
    rows = [
        Row(name, [Mark(point(count), colour, "bar")], f"{count:,}")
        for name, (count, colour) in bars.items()
    ]
    counts = [count for count, _ in bars.values()]
    draw_rows(canvas, linear("Results", 0, 1, counts, whole=True), rows, height=24)
    return canvas
