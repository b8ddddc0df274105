"""The figure of `check`: its three checks, one under another."""

from collections.abc import Callable
from functools import partial

from replicast.checks.check import Check
from replicast.checks.recovery import SHARE
from replicast.checks.sensitivity import BASELINE
from replicast.result import Estimate
from replicast.show.figures.rows import Mark, Row, draw_rows, point
from replicast.show.figures.scales import shares
from replicast.show.figures.sheet import Key, Sheet
from replicast.show.figures.style import BLUE, INK, ORANGE
from replicast.show.phrases import interval_name, listed, percent, with_interval

_GUTTERS = (136.0, 92.0)


def figures(result: Check) -> dict[str, Callable[[], Sheet]]:
    return {"checks": partial(_checks, result)}


def _checks(result: Check) -> Sheet:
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
    sheet = Sheet(
        f"The model passes {sum(passed for _, passed, _ in parts)} of 3 checks",
        f"For the model “{result.model.name}”. A cross marks each weakness.",
        " ".join(verdicts),
    )
    for verdict, (_, _, draw) in zip(verdicts, parts, strict=True):
        sheet.y += 8
        sheet.heading(verdict)
        draw(sheet, result)
    return sheet


def _mark(estimate: Estimate, is_weak: bool) -> Mark:
    return Mark(estimate, ORANGE, "X") if is_weak else Mark(estimate)


def _priors(sheet: Sheet, result: Check) -> None:
    rows = [
        Row(
            name.replace("_", " "),
            [_mark(point(seen.share_below), not seen.is_plausible)],
            percent(seen.share_below),
        )
        for name, seen in result.prior_predictive.items()
    ]
    scale = shares("Simulated worlds below the data")
    draw_rows(sheet, scale, rows, gutters=_GUTTERS)


def _recovery(sheet: Sheet, result: Check) -> None:
    recovery = result.recovery
    sheet.legend(Key("Truth", INK, "D", hollow=True), Key("Mean estimate", BLUE, "o"))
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
    draw_rows(sheet, shares("Real among published"), rows, height=22, gutters=_GUTTERS)
    if recovery.poorly_covered:
        sheet.paragraph(f"Its intervals too often miss {listed(recovery.poorly_covered, most=4)}.")


def _sensitivity(sheet: Sheet, result: Check) -> None:
    rows = [
        Row(name, [_mark(share, name in result.influential)], with_interval(share, percent))
        for name, (share, _, _) in result.sensitivity.items()
    ]
    scale = shares(f"Real among published, {interval_name(result.level)}")
    fitted = result.sensitivity[BASELINE].real_among_published.value
    draw_rows(sheet, scale, rows, reference=fitted, gutters=_GUTTERS)
