"""The forecast form. Its answer draws no figure, so that it keeps up with the slider."""

import io
from collections.abc import Mapping
from functools import cache
from typing import Any

from flask import Blueprint, Response, abort, request, send_file

import replicast
from replicast.errors import InputError, ReplicastError
from replicast.render.export import write_table_to
from replicast.render.report import report_view
from replicast.render.report.layout import PAGE_ROWS, render
from replicast.render.report.view import TRACK_RECORD, View, picture_of
from replicast.replication.calibrations import SHIPPED
from replicast.replication.forecast import Forecast
from replicast.web.forms import FORECAST, problem

LONGEST_TEXT = 20_000

routes = Blueprint("forecasts", __name__)


@routes.post("/forecast")
def answer() -> dict[str, Any]:
    result = _forecast(request.form)
    view = View.of(result, PAGE_ROWS)
    return {
        "opening": render("opening", view),
        "grounds": render("grounds", view) + render("appendix", view),
        "n": _n_in_words(result),
        "replication_n": round(result.replication_n[0]),
    }


@routes.post("/forecast/report")
def report() -> Response:
    page = render("report", report_view(_forecast(request.form)))
    return send_file(io.BytesIO(page.encode()), as_attachment=True, download_name="forecast.html")


@routes.post("/forecast/table")
def table() -> Response:
    file = io.BytesIO()
    write_table_to(_forecast(request.form)._frames(), file, ".csv")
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
    render("opening", View.of(_forecast({"sentence": "t(98) = 2.10, p = .038"}), PAGE_ROWS))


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


def _forecast(typed: Mapping[str, str]) -> Forecast:
    calibration = typed.get("calibration", SHIPPED[0])
    # Any other name would be read as a path.
    if calibration not in SHIPPED:
        raise InputError(f"must be {' or '.join(SHIPPED)}.", option="calibration")
    way = "sentence" if "sentence" in typed else "p"
    text = typed.get(way, "").strip()
    if not text:
        example = "t(98) = 2.10, p = .038" if way == "sentence" else ".03 or <.001"
        raise InputError(f"is empty. Write it like {example}.", option=way)
    if len(text) > LONGEST_TEXT:
        raise InputError(f"is over {LONGEST_TEXT:,} characters long. Shorten it.", option=way)
    return replicast.forecast(**FORECAST.keywords(typed), calibration=calibration)
