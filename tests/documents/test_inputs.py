"""Every kind of input gives analyses the same findings."""

import subprocess
import sys

import numpy as np
import pytest

import replicast
from replicast import InputError
from replicast.core.options import Options
from replicast.documents.accounting import read_sentence
from replicast.documents.inputs import read_findings

RECORD = (
    "PMID- {0}\nDP  - 200{0}\nJT  - Memory\nAB  - Recall rose, t(28) = -2.20, p = .036. Risk fell "
    "(HR 0.78, 95% CI 0.65 to 0.94), also by dose (P for trend < .001). Of all, 12% (95% CI 10% "
    "to 14%) left. It held, z = 1.80, p = .036, one-tailed.\n\n"
)


def read(*sources, **keywords):
    return read_findings(sources, Options(), **keywords)


@pytest.fixture
def records(tmp_path):
    path = tmp_path / "records.nbib"
    path.write_text("".join(map(RECORD.format, (1, 2))))
    return path


@pytest.mark.parametrize("form", ["result", "frame", "parts", ".csv", ".xlsx", ".parquet"])
def test_what_extract_gives_reads_as_the_papers_do(records, tmp_path, form):
    output = tmp_path / f"out{form if '.' in form else '.csv'}"
    result = replicast.extract(records, output=output, parts=tmp_path / "parts")
    stored = {"result": result, "frame": result.to_frame(), "parts": tmp_path / "parts"}
    direct, again = read(records, keep=["year"]), read(stored.get(form, output), keep=["year"])
    assert direct.labels("year").tolist() == ["2001"] * 4 + ["2002"] * 4
    assert again.account.excluded == direct.account.excluded == {"no usable statistic": 2}
    assert again.columns.keys() == direct.columns.keys()
    for name in "z", "z_low", "z_high":
        np.testing.assert_allclose(getattr(again, name), getattr(direct, name), rtol=1e-14)
    for name, column in direct.columns.items():
        if column.dtype == float:
            np.testing.assert_allclose(again.columns[name], column, rtol=1e-14, err_msg=name)
        else:
            assert again.columns[name].tolist() == column.tolist(), name


def test_statistics_come_before_text_and_rows_keep_their_order():
    table = {
        "z": [np.nan, 3.0, np.nan, np.nan],
        "n": [40, 50, 60, 70],
        "arm": ["a", "b", "c", "d"],
        "text": ["It rose, z = 2.00, and fell, z = 2.50.", "z = 9.00", "No numbers.", ""],
    }
    findings = read(table, keep=["arm"])
    assert findings.z.tolist() == [2, 2.5, 3]
    assert findings.numbers("n").tolist() == [40, 40, 50]
    assert findings.labels("arm").tolist() == ["a", "a", "b"]
    assert findings.account.places == {"no result in the text": (3,), "no usable statistic": (4,)}
    assert findings.account.used == 3


@pytest.mark.parametrize(
    ("text", "papers"),
    [
        ("paper\tz\nA\t2.0\nB\t2.5\n", ["A", "B"]),
        ("z\n2.0\n2.5\n", ["", ""]),
        ("# Tests\nA: z=2.0\nz=2.5\n", ["A", ""]),
        (
            "Abstract\nIt rose, z = 2.0, p = .046, and fell, z = 2.50, p = .012.\n",
            ["a.txt", "a.txt"],
        ),
    ],
    ids=["table", "column", "lines", "prose"],
)
def test_a_txt_file_is_told_by_its_contents(tmp_path, monkeypatch, text, papers):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text(text)
    findings = read("a.txt")
    assert findings.z == pytest.approx([2, 2.5], abs=0.01)
    assert findings.labels("paper").tolist() == papers


def test_a_folder_of_everything(records, tmp_path):
    (tmp_path / "again.nbib").write_text(RECORD.format(2))
    (tmp_path / "table.csv").write_text("z\n2.0\n")
    (tmp_path / "other.csv").write_text("a,b\n1,2\n")
    (tmp_path / "torn.pdf").write_text("%PDF-")
    findings = read(tmp_path)
    assert len(findings) == findings.account.used == 9
    assert findings.account.excluded == {
        "a table that could not be read": 1,
        "a file not read in full (damaged)": 1,
        "no usable statistic": 3,
        "a repeat of an article already read": 4,
    }


def test_what_was_named_must_be_there(records):
    with pytest.raises(InputError, match="no such file"):
        read(records, "typo.csv")
    with pytest.raises(InputError, match="no column 'arm'"):
        read(records, keep=["arm"])


def test_a_sentence():
    assert read_sentence("t(98) = 2.10, p = .038").numbers("df1").tolist() == [98]
    with pytest.raises(InputError, match="has no test result"):
        read_sentence("It worked.")


def test_a_sentence_loads_no_reader_of_files():
    script = (
        "import sys; from replicast.documents.accounting import read_sentence;"
        "read_sentence('z = 2.5');"
        "print({'pandas', 'pyarrow', 'lxml', 'pypdfium2', 'replicast.tables'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
