"""The figures of `audit`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from replicast.literature.audit import Audit
from replicast.literature.figures.zcurve import risk_against_alpha, z_curve
from replicast.literature.models.zcurve.curve import ZCurve
from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.lettering import brief
from replicast.render.figures.panel import DASHES, Panel
from replicast.render.figures.rows import Mark, Row, draw_rows, evenly, note_thinning
from replicast.render.figures.scales import as_percent, counts, linear, shares
from replicast.render.figures.style import BLUE, FAINT, GHOST, GREEN, INK, ORANGE
from replicast.render.phrases import counted, in_100, interval_name, percent, span, with_interval

if TYPE_CHECKING:
    from replicast.literature.models.p_mixtures.mixture import MixtureFit

_MEANINGS = {
    "err": "The chance that an exact repeat is significant",
    "false_discovery_rate": "The share of significant results that are false",
    "null_share": "The share of tests with no effect",
}
_FALSE_SHARES = ("false_discovery_risk", "false_discovery_rate")


def figures(result: Audit) -> dict[str, Callable[[], Canvas]]:
    found: dict[str, Callable[[], Canvas]] = {}
    method = next(iter(result.methods))
    if sum(method in group.methods for group in result.groups) > 1:
        found["groups"] = partial(_groups, result, method)
    for name, fit in result.methods.items():
        if isinstance(fit, ZCurve):
            found[name] = partial(z_curve, result, fit)
            found.setdefault("risk", partial(risk_against_alpha, result, fit))
        else:
            found[name] = partial(_mixture, fit)
    if len(_false_shares(result)) > 1:
        found["methods"] = partial(_methods, result)
    return found


def _groups(result: Audit, method: str) -> Canvas:
    key = next(iter(result.methods[method].estimates))
    fitted = {
        g.group: g.methods[method].estimates[key] for g in result.groups if method in g.methods
    }
    lowest, *_, highest = sorted(fitted, key=lambda name: fitted[name].value)
    gaps = [d.difference for d in result.differences if (d.method, d.quantity) == (method, key)]
    clear = sum(gap.low > 0 or gap.high < 0 for gap in gaps)
    canvas = Canvas(
        f"{_MEANINGS[key]} {'differs' if clear else 'does not clearly differ'} by "
        f"{brief(str(result.by))}",
        f"It runs from {percent(fitted[lowest].value)} for {brief(lowest)} to "
        f"{percent(fitted[highest].value)} for {brief(highest)}. The gap is clear in {clear:,} of "
        f"{counted(len(gaps), 'comparison')}, with no allowance for their number.",
        f"A row for each of {len(fitted):,} groups shows its estimate by {method}.",
    )
    has_edr = key == "err"
    if has_edr:
        canvas.legend(
            Key("Exact repeats that are significant (ERR)", BLUE, "o"),
            Key("Tests run that were significant (EDR)", GREEN, "s", hollow=True),
        )
    rows = []
    shown = [(g.group, g.methods) for at in evenly(len(result.groups)) for g in [result.groups[at]]]
    for label, fits in (*shown, ("All", result.methods)):
        is_whole = fits is result.methods
        if fit := fits.get(method):
            marks = [Mark(fit.estimates[key])]
            marks += [Mark(fit.estimates["edr"], GREEN, "s", True)] if has_edr else []
            rows.append(Row(label, marks, with_interval(marks[0].estimate, percent), is_whole))
        else:
            rows.append(Row(label, note="no estimate"))
    whole = result.methods[method].estimates[key].value
    scale = shares(f"Estimate by {method}, with {interval_name(result.level)}")
    draw_rows(canvas, scale, rows, height=22 if has_edr else 16, reference=whole)
    note_thinning(canvas, len(result.groups), "groups")
    return canvas


def _mixture(fit: "MixtureFit") -> Canvas:
    # Imported late, since the mixtures load an optimiser.
    from replicast.literature.words.p_mixtures import confidence

    picture, (key, share) = fit.picture, next(iter(fit.estimates.items()))
    what = "tests have no effect" if key == "null_share" else "significant results are false"
    canvas = Canvas(
        f"By the “{fit.method}” model, {in_100(share.value)} in 100 {what}",
        f"The {interval_name(fit.level)} is {span(share, percent)}. The model splits "
        f"{fit.account.used:,} results into those with no effect and those with a real one.",
        "A histogram of the results lies under the fitted curve and its two parts.",
    )
    spread = picture.observed - picture.located
    canvas.legend(
        Key("Reported", GHOST),
        *[Key("Rounded or a bound", FAINT)] * bool(spread.max() > 0.01 * picture.observed.max()),
        Key("No effect", ORANGE, "hatch"),
        Key("Real effects", BLUE, "dashes"),
        Key("Both", INK, "line"),
    )
    label = "p-value" if picture.axis == "p" else "Strength of the evidence (|z|)"
    x = linear(label, picture.edges, margin=0)
    # A curve of p-values has no top, so the frame follows it only so far.
    tallest, fitted = picture.observed.max(), picture.null + picture.real
    top = 1.05 * np.clip(fitted.max(), tallest, (1.05 if picture.axis == "p" else 2) * tallest)
    per_unit = fit.account.used * float(np.diff(picture.edges)[0])
    panel = Panel(canvas, x, counts("Number of results", top, per_unit))
    panel.bars(picture.edges, picture.located, GHOST)
    panel.bars(picture.edges, spread, FAINT, base=picture.located)
    panel.axes.fill_between(
        picture.x, picture.null, facecolor="none", edgecolor=ORANGE, hatch="/////", linewidth=1.2
    )
    panel.curve(picture.x, fitted, INK, linewidth=1.5)
    panel.curve(picture.x, picture.real, linewidth=1.5, linestyle=DASHES)
    canvas.caution(confidence(fit))
    return canvas


def _false_shares(result: Audit) -> list[Row]:
    return [
        Row(
            method + " (at most)" * (key == "false_discovery_risk"),
            [Mark(share, marker="<" if key == "false_discovery_risk" else "o")],
            with_interval(share, percent),
        )
        for method, fit in result.methods.items()
        for key, share in fit.estimates.items()
        if key in _FALSE_SHARES
    ]


def _methods(result: Audit) -> Canvas:
    rows = _false_shares(result)
    found = [row.marks[0].estimate for row in rows]
    canvas = Canvas(
        f"The share of false positives is put at {percent(min(found).value)} to "
        f"{percent(max(found).value)}, depending on the method",
        "A weak real effect looks much like no effect, and each method tells them apart by its own "
        f"assumption. Lines are {interval_name(result.level)}s.",
        " ".join(f"{row.label}: {row.note}." for row in rows),
    )
    scale = linear("False among significant results", 0, found, form=as_percent, margin=0.01)
    draw_rows(canvas, scale, rows, height=20)
    return canvas
