import csv
import io
import shlex
import subprocess
import sys

import pytest
from lxml import html

import replicast
from replicast.replication.calibrations import SHIPPED
from replicast.web.inputs import LONGEST_TEXT

SENTENCE = "t(98) = 2.10, p = .038"


def answer_of(response):
    assert response.status_code == 200, response.json
    return html.fromstring(response.json["opening"]).find_class("rc-answer")[0].text_content()


@pytest.mark.parametrize(
    ("typed", "keywords"),
    [
        ({"sentence": SENTENCE}, {"sentence": SENTENCE}),
        ({"p": ".03", "n": "80", "field": "social"}, {"p": 0.03, "n": 80, "field": "social"}),
        ({"p": "0,03", "n": "1.204"}, {"p": 0.03, "n": 1204}),
        ({"p": " < .001", "n": "1,204", "field": ""}, {"p": "<.001", "n": 1204}),
        (
            {"p": ".01", "n": "50", "replication_n": "12 000", "calibration": "rpp2015"},
            {"p": 0.01, "n": 50, "replication_n": 12_000, "calibration": "rpp2015"},
        ),
    ],
)
def test_the_answer_is_the_librarys(client, typed, keywords):
    expected = " ".join(replicast.forecast(**keywords)._summary().answer)
    assert answer_of(client.post("/forecast", data=typed)) == expected


@pytest.mark.parametrize(
    ("typed", "place", "words"),
    [
        ({"p": "3"}, "p", "“p-value” is 3"),
        ({"p": ""}, "p", "is empty"),
        ({"p": ".03", "n": "many"}, "n", "“Sample size” is 'many'"),
        ({"p": ".03", "n": "80.5"}, "n", "whole number"),
        ({"p": ".03", "n": "2"}, "n", "4 or more"),
        ({"p": ".03", "replication_n": "1"}, "replication_n", "4 or more"),
        ({"sentence": "It worked."}, "sentence", "has no test result"),
        ({"sentence": "x" * (LONGEST_TEXT + 1)}, "sentence", "Shorten it"),
    ],
)
def test_an_error_names_its_input(client, typed, place, words):
    response = client.post("/forecast", data=typed)
    assert (response.status_code, response.json["input"]) == (422, place)
    assert words in response.json["error"]
    assert "--" not in response.json["error"]


def test_typed_text_is_never_a_path_or_a_data_set(client, tmp_path):
    table = tmp_path / "findings.csv"
    table.write_text("p,n\n.01,50\n")
    for text in (str(table), "simulated-literature"):
        assert (
            "has no test result" in client.post("/forecast", data={"sentence": text}).json["error"]
        )
    response = client.post("/forecast", data={"p": ".03", "calibration": str(table)})
    assert response.json["input"] == "calibration"
    assert client.get("/track-record/findings.csv").status_code == 404


def test_an_assumed_sample_size_is_shown_as_such(client):
    assert client.post("/forecast", data={"p": ".03"}).json["n"].endswith(", assumed")
    assert (
        client.post("/forecast", data={"sentence": SENTENCE}).json["n"] == "100, from the sentence"
    )


def test_notes_name_inputs_and_not_flags(client):
    notes = client.post("/forecast", data={"p": ".03"}).json["notes"]
    assert "“Sample size”" in notes
    assert "--" not in notes


@pytest.mark.parametrize("calibration", SHIPPED)
def test_each_calibration_shows_its_track_record(client, calibration):
    image = html.fromstring(client.get(f"/track-record/{calibration}").text).find(".//img")
    record = replicast.forecast(p=0.03, calibration=calibration).record
    assert str(record.pairs) in image.get("alt")


def test_the_table_downloads(client):
    response = client.post("/forecast/table", data={"p": ".03", "n": "80"})
    [row] = csv.DictReader(io.StringIO(response.data.decode("utf-8-sig")))
    assert float(row["real"]) == pytest.approx(replicast.forecast(p=0.03, n=80).real[0][0])


def test_the_reports_command_gives_the_same_answer(client, cli):
    typed = {"sentence": SENTENCE, "field": "social", "replication_n": "300"}
    report = html.fromstring(client.post("/forecast/report", data=typed).data)
    _, *arguments = shlex.split(report.find(".//code").text)
    assert answer_of(client.post("/forecast", data=typed)) in cli(*arguments).words


def test_an_answer_needs_no_matplotlib():
    script = (
        "import sys, replicast.web.serve as s; s.warm_up(); sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
