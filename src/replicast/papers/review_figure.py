"""The figure of `review`."""

from collections.abc import Callable
from functools import partial

from replicast.papers.review import Review
from replicast.papers.reviewed import Claim
from replicast.papers.words.review import has_forecast, name_of, quotation
from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.rows import Mark, Row, draw_rows, evenly, note_thinning
from replicast.render.figures.scales import shares
from replicast.render.figures.style import BLUE, GREEN
from replicast.render.phrases import interval_name, percent

_MOST_QUOTED = 6


def figures(result: Review) -> dict[str, Callable[[], Canvas]]:
    return {"claims": partial(_claims, result)}


def _row(label: str, claim: Claim) -> Row:
    if not has_forecast(claim):
        return Row(label, note="no forecast" if claim.significant else "not significant")
    marks = [Mark(claim.real, BLUE), Mark(claim.replicates, GREEN, "s")]
    return Row(label, marks, f"{percent(claim.replicates.value)} replicate")


def _claims(result: Review) -> Canvas:
    papers = result.papers
    if result._is_one:
        named = [
            (f"No. {c.number}{f', {c.study}' * bool(c.study)}", c) for c in papers[0].main_claims
        ]
    else:
        named = [(name_of(p), p.main_claims[0]) for p in papers if p.main_claims]
        named.sort(key=lambda one: -one[1].replicates.value if has_forecast(one[1]) else 1)
    rows = [_row(*named[at]) for at in evenly(len(named))] or [Row("No main claim")]
    title = (
        "Would the main claims replicate?" if len(named) != 1 else "Would the main claim replicate?"
    )
    canvas = Canvas(
        title,
        f"How findings of this strength fared when repeated, with {interval_name(result.level)}s.",
        " ".join(f"{row.label}: {row.note}." for row in rows),
    )
    canvas.legend(Key("The effect is real", BLUE, "o"), Key("A repeat succeeds", GREEN, "s"))
    draw_rows(canvas, shares("Chance"), rows, height=24)
    note_thinning(canvas, len(named), "papers")
    for label, claim in named[:_MOST_QUOTED] if result._is_one else ():
        canvas.footnote(f"{label}: {quotation(claim, 150)}")
    if any(paper.replications for paper in papers):
        canvas.footnote("Past replications are on record, and count for more than these forecasts.")
    canvas.caution(result.confidence)
    return canvas
