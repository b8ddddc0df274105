import hashlib
import io
import json
import os

import pandas as pd
import pytest
from lxml import html

import replicast
from replicast.core.datasets import locate
from replicast.web.forms import FORMS

LABS = b"lab,estimate,se\nOslo,.2,.1\nLima,.3,.15\nPune,.1,.12\n"


def paper(first):
    tests = (
        f"Study {at} worked, t(48) = {2.1 + 0.07 * at:.2f}." for at in range(first, first + 15)
    )
    return " ".join(tests).encode()


def answer_of(told):
    assert "error" not in told, told["error"]
    return html.fromstring(told["opening"]).find_class("rc-answer")[0].text_content()


def options_of(told, name):
    [select] = html.fromstring(told["columns"]).xpath(f"//select[@name='{name}']")
    return [option.text for option in select]


def kept_files(scratch):
    return [path for path in scratch.rglob("*") if path.is_file()]


@pytest.mark.parametrize("verb", ["audit", "meta", "ab", "plan"])
def test_an_upload_gives_the_librarys_answer_report_and_table(client, upload, scratch, verb):
    path = locate(FORMS[verb].example["example"])
    contents = path.read_bytes()
    told = upload(verb, ("my data.csv", contents))
    result = getattr(replicast, verb)(path)
    assert answer_of(told) == " ".join(result._summary().answer)
    assert "<img" in told["figures"]
    report = html.fromstring(told["report"]).text_content()
    assert f"replicast {verb} 'my data.csv'" in report
    assert hashlib.sha256(contents).hexdigest() in report
    table, numbers = (
        pd.read_csv(io.StringIO(told["table"])),
        result.to_frame().select_dtypes("float"),
    )
    pd.testing.assert_frame_equal(table[numbers.columns], numbers)
    assert scratch.name not in json.dumps(told)
    assert not kept_files(scratch)


def test_unknown_columns_can_be_named(upload):
    odd = ("odd.csv", LABS.replace(b"lab,estimate,se", b"where,gain,doubt"))
    told = upload("meta", odd)
    assert told["error"].startswith("odd.csv needs")
    assert "--" not in told["error"]
    assert options_of(told, "column-estimate") == ["–", "where", "gain", "doubt"]
    told = upload("meta", odd, **{"column-estimate": "gain", "column-se": "doubt"})
    assert answer_of(told) == answer_of(
        upload("meta", ("labs.csv", LABS.replace(b"lab", b"where")))
    )


def test_a_wrongly_recognised_column_can_be_dropped(upload):
    rows = "".join(f"{0.04 / at:.5f},{at}\n" for at in range(1, 30))
    depths = ("cells.csv", f"p,z\n{rows}".encode())
    assert options_of(upload("audit", depths), "column-z")[0] == "z"
    corrected = upload("audit", depths, **{"column-z": "none"})
    assert answer_of(corrected) == answer_of(
        upload("audit", ("c.csv", f"p,depth\n{rows}".encode()))
    )


def test_papers_of_one_name_all_count_and_are_listed_with_their_sentences(upload, scratch):
    papers = [("paper.txt", paper(0)), ("paper.txt", paper(15)), ("torn.pdf", b"%PDF-1.4 torn")]
    told = upload("audit", *papers, each_finding="on")
    report = html.fromstring(told["report"]).text_content()
    assert "Study 29 worked, t(48) = 4.13." in report
    assert "torn.pdf" in report
    assert "torn.pdf" in told["columns"]
    assert set(pd.read_csv(io.StringIO(told["table"]))["document"]) == {
        "paper.txt",
        "paper (2).txt",
    }
    assert "journal" in options_of(told, "by")
    assert scratch.name not in json.dumps(told)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("folder/labs.csv", "labs.csv"),
        ("../labs.csv", "labs.csv"),
        ("Größe 効果 $1$.CSV", "Größe 効果 $1$.CSV"),
        ("-labs: <b>.csv", "-labs: <b>.csv"),
        ("é" * 300 + ".csv", "é" * 117 + ".csv"),
    ],
)
def test_a_file_keeps_its_name_as_far_as_is_safe(upload, scratch, name, shown):
    assert upload("meta", (name, b"a,b\n1,2\n"))["error"].startswith(f"{shown} needs")
    assert not kept_files(scratch)


def test_an_options_error_goes_beside_it(upload):
    told = upload("meta", ("labs.csv", LABS), original="Z")
    assert told["input"] == "original"
    assert told["error"].startswith("“Original study” is 'Z'")


def test_a_form_cannot_name_files_to_read_or_write(upload, tmp_path):
    target = tmp_path / "written.csv"
    assert answer_of(upload("meta", ("labs.csv", LABS), output=str(target)))
    assert not target.exists()


def test_wrong_kinds_and_numbers_of_files_are_refused(upload):
    assert "cannot be read here: labs.py" in upload("meta", ("labs.py", LABS))["error"]
    assert upload("meta", ("a.csv", LABS), ("b.csv", LABS))["error"] == "Choose one file."
    assert "nothing to read" in upload("audit")["error"]


def test_uploads_are_limited_in_size(client, upload, monkeypatch):
    monkeypatch.setitem(client.application.config, "MAX_CONTENT_LENGTH", 1000)
    assert "200 MB at a time" in upload("meta", ("labs.csv", LABS * 100))["error"]


def test_a_choice_of_effects_names_the_input(upload):
    told = upload("meta", ("two.csv", b"lab,yi_r,vi_r,yi_d,vi_d\nOslo,1,1,2,2\nLima,2,1,3,2\n"))
    assert "“Estimate” set to yi_r or “Estimate” set to yi_d" in told["error"]


def test_the_page_outlives_a_crash_of_its_worker(upload, scratch, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("replicast.web.worker.run", lambda job: os._exit(1))
        assert "The analysis failed" in upload("meta", ("labs.csv", LABS))["error"]
    assert not kept_files(scratch)
    assert "3 sites" in answer_of(upload("meta", ("labs.csv", LABS)))


def test_progress_is_told(client, upload):
    told = upload("audit", ("a.csv", locate("simulated-literature").read_bytes()), by="journal")
    assert told["done"] == told["total"] == 3


def test_an_abandoned_analysis_leaves_nothing_and_blocks_nothing(client, upload, scratch):
    files = [(io.BytesIO(locate("simulated-literature").read_bytes()), "a.csv")]
    response = client.post("/analyse/audit", data={"files": files, "method": "all", "by": "year"})
    next(iter(response.response))
    assert kept_files(scratch)
    response.close()
    assert not kept_files(scratch)
    assert "3 sites" in answer_of(upload("meta", ("labs.csv", LABS)))
