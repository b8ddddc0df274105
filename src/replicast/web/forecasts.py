"""The forecast form. Its answer draws no figure, so that it keeps up with the slider."""

import io
import re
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
from replicast.replication.forecast_result import Forecast
from replicast.web.wording import for_the_page, problem

LONGEST_TEXT = 20_000
LABELS = {
    "sentence": "Sentence",
    "p": "p-value",
    "n": "Sample size",
    "field": "Field",
    "replication_n": "Size of the repeat",
    "calibration": "Calibration",
}
_COUNT = re.compile(r"\d{1,12}|\d{1,3}([,.'’\s])\d{3}(?:\1\d{3}){0,2}")

routes = Blueprint("forecasts", __name__)


@routes.post("/forecast")
def answer() -> dict[str, Any]:
    result = _forecast(request.form)
    view = for_the_page(View.of(result, PAGE_ROWS), LABELS)
    return {
        "opening": render("opening", view),
        "grounds": render("grounds", view) + render("appendix", view),
        "n": _n_in_words(result),
        "replication_n": round(result.asked.replication_n[0]),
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
def refuse(error: ReplicastError) -> tuple[dict[str, object], int]:
    return problem(error, LABELS, "sentence" if "sentence" in request.form else "p"), 422


def warm_up() -> None:
    """Load what the first answer needs, so that it is as quick as the rest."""
    render("opening", View.of(_forecast({"sentence": "t(98) = 2.10, p = .038"}), PAGE_ROWS))


def _n_in_words(result: Forecast) -> str:
    """What stands in for a sample size that was not typed."""
    if len(result.asked.n) > 1:
        return ""
    origin = "assumed" if "typical_n" in result.asked.assumed else "from the sentence"
    return f"{result.asked.n[0]:,.0f}, {origin}"


@cache
def _track_record(calibration: str) -> str:
    result = replicast.forecast(p=0.01, calibration=calibration)
    return render("figures", [picture_of(result, TRACK_RECORD)])


def _forecast(typed: Mapping[str, str]) -> Forecast:
    calibration = typed.get("calibration", SHIPPED[0])
    # Any other name would be read as a path.
    if calibration not in SHIPPED:
        raise InputError(f"--calibration must be {' or '.join(SHIPPED)}.")
    way = "sentence" if "sentence" in typed else "p"
    text = typed.get(way, "").strip()
    if not text:
        example = "t(98) = 2.10, p = .038" if way == "sentence" else ".03 or <.001"
        raise InputError(f"--{way} is empty. Write it like {example}.")
    if len(text) > LONGEST_TEXT:
        raise InputError(f"--{way} is over {LONGEST_TEXT:,} characters long. Shorten it.")
    return replicast.forecast(
        sentence=text if way == "sentence" else None,
        p=text if way == "p" else None,
        n=_count(typed, "n"),
        field=typed.get("field") or None,
        replication_n=_count(typed, "replication_n"),
        calibration=calibration,
    )


def _count(typed: Mapping[str, str], name: str) -> int | None:
    text = typed.get(name, "").strip()
    if text and not _COUNT.fullmatch(text):
        flag = "--" + name.replace("_", "-")
        raise InputError(f"{flag} is {text[:40]!r}. Give a whole number, like 80.")
    return int(re.sub(r"\D", "", text)) if text else None
