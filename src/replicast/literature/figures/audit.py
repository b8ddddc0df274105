"""The figures of `audit`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from replicast.literature.audit import Audit
from replicast.literature.figures.shape_tests import p_curve
from replicast.literature.figures.zcurve import risk_against_alpha, z_curve
from replicast.literature.models.groups import GroupTest
from replicast.literature.models.zcurve.curve import ZCurve
from replicast.literature.words.audit import MEANINGS, confidence
from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.lettering import brief
from replicast.render.figures.panel import DASHES, Panel
from replicast.render.figures.rows import Mark, Row, draw_rows
from replicast.render.figures.scales import as_percent, counts, linear, shares
from replicast.render.figures.style import BLUE, FAINT, GHOST, GREEN, INK, ORANGE
from replicast.render.phrases import (
    in_100,
    interval_name,
    listed,
    p_of_test,
    percent,
    span,
    with_interval,
)

if TYPE_CHECKING:
    from replicast.literature.models.p_mixtures.mixture import MixtureFit

_FALSE_SHARES = ("false_discovery_risk", "false_discovery_rate")


def figures(result: Audit) -> dict[str, Callable[[], Canvas]]:
    found: dict[str, Callable[[], Canvas]] = {}
    if result.group_test:
        found["groups"] = partial(_groups, result, result.group_test)
    for name, fit in result.methods.items():
        if isinstance(fit, ZCurve):
            found[name] = partial(z_curve, result, fit)
            found.setdefault("risk", partial(risk_against_alpha, result, fit))
        else:
            found[name] = partial(_mixture, result, fit)
    if len(_false_shares(result)) > 1:
        found["methods"] = partial(_methods, result)
    return found | {"p-curve": partial(p_curve, result)}


def _groups(result: Audit, test: GroupTest) -> Canvas:
    method, key = test.method, test.quantity
    fits = {g.group: g.methods[method] for g in result.groups if method in g.methods}
    fitted = {name: fit.estimates[key] for name, fit in fits.items()}
    lowest, *_, highest = sorted(fitted, key=lambda name: fitted[name].value)
    clear = {*test.above_the_rest, *test.below_the_rest}
    canvas = Canvas(
        f"{MEANINGS[key]} {'differs' if test.p < 0.05 else 'does not clearly differ'} by "
        f"{brief(str(result.by))}",
        f"It runs from {percent(fitted[lowest].value)} for {brief(lowest)} to "
        f"{percent(fitted[highest].value)} for {brief(highest)} (p {p_of_test(test.p, '= ')} for "
        f"any difference).{' Groups in bold stand out from the rest.' * bool(clear)}",
        f"A row for each of {len(fitted):,} groups shows its estimate by {method}.",
    )
    has_edr = key == "err"
    if has_edr:
        canvas.legend(
            Key("Exact repeats that are significant (ERR)", BLUE, "o"),
            Key("Tests run that were significant (EDR)", GREEN, "s", hollow=True),
        )
    rows = []
    for label, fit in (*fits.items(), ("All", result.methods[method])):
        marks = [Mark(fit.estimates[key])]
        marks += [Mark(fit.estimates["edr"], GREEN, "s", True)] if has_edr else []
        rows.append(Row(label, marks, with_interval(marks[0].estimate, percent), label in clear))
    whole = result.methods[method].estimates[key].value
    scale = shares(f"Estimate by {method}, with {interval_name(result.level)}")
    draw_rows(canvas, scale, rows, height=22 if has_edr and len(rows) < 30 else 14, reference=whole)
    if unfitted := [brief(group.group) for group in result.groups if group.group not in fits]:
        canvas.footnote(f"No estimate for {listed(unfitted, most=8)}.")
    return canvas


def _mixture(result: Audit, fit: "MixtureFit") -> Canvas:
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
    canvas.caution(confidence(result, fit))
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
