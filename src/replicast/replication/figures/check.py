"""The figure of `check`: its three checks, one under another."""

from collections.abc import Callable
from functools import partial

from replicast.core.estimates import Estimate
from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.rows import Mark, Row, draw_rows, point
from replicast.render.figures.scales import shares
from replicast.render.figures.style import BLUE, INK, ORANGE
from replicast.render.phrases import interval_name, listed, percent, with_interval
from replicast.replication.check import Check
from replicast.replication.checks.sensitivity import BASELINE
from replicast.replication.checks.worlds import SHARE

_GUTTERS = (136.0, 92.0)


def figures(result: Check) -> dict[str, Callable[[], Canvas]]:
    return {"checks": partial(_checks, result)}


def _checks(result: Check) -> Canvas:
    recovery = result.recovery
    parts = (
        ("Could it have produced these data?", not result.implausible, _priors),
        (
            "Does it find a known truth?",
            not (recovery.poorly_covered or recovery.sceptical.lean),
            _recovery,
        ),
        ("Does its answer survive other assumptions?", not result.influential, _sensitivity),
    )
    verdicts = [f"{question} {'Yes' if passed else 'Not fully'}." for question, passed, _ in parts]
    canvas = Canvas(
        f"The model passes {sum(passed for _, passed, _ in parts)} of 3 checks",
        f"For the model “{result._model.name}”. A cross marks each weakness.",
        " ".join(verdicts),
    )
    for verdict, (_, _, draw) in zip(verdicts, parts, strict=True):
        canvas.y += 8
        canvas.heading(verdict)
        draw(canvas, result)
    return canvas


def _mark(estimate: Estimate, is_weak: bool) -> Mark:
    return Mark(estimate, ORANGE, "X") if is_weak else Mark(estimate)


def _priors(canvas: Canvas, result: Check) -> None:
    rows = [
        Row(
            name.replace("_", " "),
            [_mark(point(seen.share_below), not seen.is_plausible)],
            percent(seen.share_below),
        )
        for name, seen in result.prior_predictive.items()
    ]
    scale = shares("Simulated worlds below the data")
    draw_rows(canvas, scale, rows, gutters=_GUTTERS)


def _recovery(canvas: Canvas, result: Check) -> None:
    recovery = result.recovery
    canvas.legend(Key("Truth", INK, "D", hollow=True), Key("Mean estimate", BLUE, "o"))
    rows = [
        Row(
            name,
            [Mark(point(found.truth), INK, "D", True), _mark(point(found.mean_estimate), is_weak)],
            f"{percent(found.mean_estimate)} for a true {percent(found.truth)}",
        )
        for name, found, is_weak in (
            ("worlds like the fit", recovery.parameters[SHARE], SHARE in recovery.poorly_covered),
            ("sceptical worlds", recovery.sceptical, bool(recovery.sceptical.lean)),
        )
    ]
    draw_rows(canvas, shares("Real among published"), rows, height=22, gutters=_GUTTERS)
    if recovery.poorly_covered:
        canvas.paragraph(f"Its intervals too often miss {listed(recovery.poorly_covered, most=4)}.")


def _sensitivity(canvas: Canvas, result: Check) -> None:
    rows = [
        Row(name, [_mark(share, name in result.influential)], with_interval(share, percent))
        for name, (share, _, _) in result.sensitivity.items()
    ]
    scale = shares(f"Real among published, {interval_name(result.level)}")
    fitted = result.sensitivity[BASELINE].real_among_published.value
    draw_rows(canvas, scale, rows, reference=fitted, gutters=_GUTTERS)
