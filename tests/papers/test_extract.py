"""The `extract` command as people run it."""

import csv
import gzip
import io

import pytest

import replicast

TEXT = "Recall rose, t(28) = 2.20, p = .036. Speed rose, F(1, 40) = 2.10, p = .03."
KEYS = {"document", "start", "end", "text", "p", "p_relation", "test", "df", "statistic"}
KEYS |= {"estimate", "ci", "ci_level", "z", "consistent"}


def test_json(cli):
    first, second = cli("extract", TEXT, "--json").json["findings"]
    assert first.keys() >= KEYS
    assert (first["estimate"], first["ci"], first["consistent"]) == (None, None, True)
    assert (second["df"], second["consistent"], second["decision_error"]) == ([1, 40], False, True)


def test_words(cli):
    words = cli("extract", TEXT).words
    assert "Found 2 results in 1 document" in words
    assert "in 1 of the 2 that can be checked, and that changes significance in 1" in words
    assert "recomputed p = 0.16" in words
    assert "Found no results" in cli("extract", "There is nothing to see here.").words


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        gzip.compress(f"PMID- 1\nAB  - {TEXT}".encode()),
        f'pmid,text\n1,"{TEXT}"'.encode(),
    ],
    ids=["text", "gzipped records", "table"],
)
def test_standard_input(cli, monkeypatch, data):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    findings = cli("extract", "-", "--json").json["findings"]
    assert [(f["file"], f["p"]) for f in findings] == [("standard input", p) for p in (0.036, 0.03)]


def test_output_is_never_an_input_nor_a_formula(cli, tmp_path):
    (tmp_path / "a.txt").write_text("=SUM(A1) rose (p = .02).")
    output = tmp_path / "out.csv"
    for _ in range(2):
        assert cli("extract", tmp_path, "--output", output, "--json").json["counts"]["read"] == 1
    (row,) = csv.DictReader(io.StringIO(output.read_text("utf-8-sig")))
    assert row["sentence"].startswith("'=SUM")
    assert "would be overwritten" in cli("extract", output, "--output", output).err
    assert "Give it to audit" in cli("extract", output).err


def test_text_is_never_taken_for_a_file(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    assert replicast.extract(text=str(tmp_path / "a.txt")).totals.findings == 0


def test_bad_options(cli, tmp_path):
    assert "--workers is 0" in cli("extract", TEXT, "--workers", 0).err
    assert "needs files" in cli("extract", TEXT, "--parts", tmp_path / "parts").err
    assert "--keep names 'p'" in cli("extract", TEXT, "--keep", "p").err
    assert "--sheet cannot apply" in cli("extract", TEXT, "--sheet", "a").err
    assert "--workers cannot" in cli("extract", TEXT, "--workers", 2, "--scheduler", "a").err
    assert "is empty" in cli("extract", tmp_path).err
    assert cli("extract").status == 2
