"""The forecast form. Its answer draws no figure, so that it keeps up with the slider."""

import io
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from flask import Blueprint, Response, abort, request, send_file
from markupsafe import escape

import replicast
from replicast.errors import InputError, ReplicastError
from replicast.papers.reviewed import Claim
from replicast.render.export import write_table_to
from replicast.render.phrases import percent
from replicast.render.report import report_view
from replicast.render.report.layout import PAGE_ROWS, render
from replicast.render.report.view import TRACK_RECORD, View, picture_of
from replicast.replication.calibrations import SHIPPED
from replicast.replication.forecast import Forecast
from replicast.web.forms import FORECAST
from replicast.web.inputs import problem, typed_in
from replicast.web.panels import ShownResult, results_panel

routes = Blueprint("forecasts", __name__)


@routes.post("/forecast")
def answer() -> dict[str, Any]:
    keywords, choices = _question(typed_in(request.form))
    result = replicast.forecast(**keywords)
    view = View.of(result, PAGE_ROWS)
    return {
        "choices": choices,
        "opening": render("opening", view),
        "notes": render("notes", view),
        "grounds": render("grounds", view),
        "appendix": render("appendix", view),
        "needed": escape(_size_needed(keywords)),
        "n": _n_in_words(result),
        "replication_n": round(result.replication_n[0]),
        "calibration": keywords.get("calibration", SHIPPED[0]),
    }


@routes.post("/forecast/report")
def report() -> Response:
    page = render("report", report_view(_forecast()))
    return send_file(io.BytesIO(page.encode()), as_attachment=True, download_name="forecast.html")


@routes.post("/forecast/table")
def table() -> Response:
    file = io.BytesIO()
    write_table_to(_forecast()._frames(), file, ".csv")
    return send_file(io.BytesIO(file.getvalue()), as_attachment=True, download_name="forecast.csv")


@routes.get("/track-record/<calibration>")
def track_record(calibration: str) -> str:
    if calibration not in SHIPPED:
        abort(404)
    return _track_record(calibration)


@routes.errorhandler(ReplicastError)
def refuse(error: ReplicastError) -> tuple[dict[str, str], int]:
    return problem(error, "sentence" if "sentence" in request.form else "p"), 422


def warm_up() -> None:
    """Load what the first answer needs, so that it is as quick as the rest."""
    keywords, _ = _question({"sentence": FORECAST.example["sentence"]})
    render("opening", View.of(replicast.forecast(**keywords), PAGE_ROWS))
    _size_needed(keywords)


def _n_in_words(result: Forecast) -> str:
    """What stands in for a sample size that was not typed."""
    if len(result.n) > 1:
        return ""
    origin = "assumed" if "typical_n" in result.assumed else "from the sentence"
    return f"{result.n[0]:,.0f}, {origin}"


@cache
def _track_record(calibration: str) -> str:
    result = replicast.forecast(p=0.01, calibration=calibration)
    return render("figures", [picture_of(result, TRACK_RECORD)])


def _forecast() -> Forecast:
    return replicast.forecast(**_question(typed_in(request.form))[0])


def _question(typed: Mapping[str, str]) -> tuple[dict[str, Any], str]:
    """The forecast's keywords and, for a text with several results, the choice among them."""
    keywords = FORECAST.keywords(typed)
    if not keywords.keys() - {"n", "field", "replication_n"}:
        way = "sentence" if "sentence" in typed else "p"
        example = "t(98) = 2.10, p = .038" if way == "sentence" else ".03 or <.001"
        raise InputError(f"is empty. Write it like {example}.", option=way)
    if not (claims := _claims(keywords["sentence"]) if "sentence" in keywords else ()):
        return keywords, ""
    chosen = keywords.setdefault("which", claims[0][0])
    shown = [ShownResult.of(claim, number, number == chosen) for number, claim in claims]
    return keywords, results_panel(FORECAST, "which", shown, typed)


@lru_cache(maxsize=1)
def _claims(text: str) -> list[tuple[int, Claim]]:
    """Each result with its number in a forecast, the main one first. None for a lone result."""
    starts = replicast.forecast(sentence=text).used.numbers("start").tolist()
    claims = replicast.review(text=text).papers[0].claims if len(starts) > 1 else ()
    return [(starts.index(claim.start) + 1, claim) for claim in claims if claim.start in starts]


def _size_needed(keywords: Mapping[str, Any]) -> str:
    if "outcome" in keywords:
        return ""
    plan = replicast.plan(**{name: keywords[name] for name in keywords.keys() - {"replication_n"}})
    if not isinstance(plan, replicast.Plan):
        return ""
    wanted, best = percent(plan.power), percent(plan.ceiling.value)
    if plan.replication_n is None:
        return f"No size is enough for a chance of {wanted}: the best is {best}."
    return f"A chance of {wanted} takes n = {plan.replication_n:,}."
