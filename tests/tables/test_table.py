import gzip

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, strategies as st

from replicast import InputError
from replicast.core import reading as text
from replicast.core.options import Layout
from replicast.tables import values
from replicast.tables.table import read_table

ROLES = {"p": ["p value"], "n": ["sample size"], "field": [], "z": []}
CLEAN = "field,p,n\nSozial é,0.012,1204\nkognitiv,<.001,48\n"


def contents(source, **layout):
    table = read_table(source, ROLES, Layout(**layout))
    p, relation, _ = table.p_values("p")
    columns = table.labels("field"), p, relation, table.numbers("n", counts=True)
    return [column.tolist() for column in columns]


EXPECTED = [["Sozial é", "kognitiv"], [0.012, 0.001], ["=", "<"], [1204, 48]]


@pytest.fixture
def write(tmp_path):
    def to_file(content, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return tmp_path / name

    return to_file


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace("1204", "1.204"),
        CLEAN.replace("\n", "\r\n"),
        "Field;P-Value;Sample Size\nSozial é;0,012;1.204\nkognitiv;<,001;48\n",
        "sep=;\nfield;p;n\nSozial é;p = .012*;1 204\nkognitiv;p < .001;48\n",
        'field,p,n\n"Sozial é",1.2E-02,"1,204"\nkognitiv,<0.001,48',
        "Results, by field\n\n,,\nfield, p, n\n\n Sozial é , 0·012, 1204\n,,\nkognitiv, < .001, "
        "48\n\n",
        CLEAN + "Total,,1252\n\nSource: our survey\n",
        CLEAN.replace("kog", "field,p,n\nkog"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(write, content, encoding):
    assert contents(write(content, encoding=encoding)) == EXPECTED


def test_frames_parquet_gzip_and_workbooks(tmp_path):
    data = {"field": ["Sozial é", "kognitiv"], "p": ["0.012", "<.001"], "n": [1204, 48]}
    frame = pd.DataFrame(data)
    frame.to_parquet(tmp_path / "t.parquet")
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["Our notes"]}).to_excel(book, sheet_name="Notes")
        frame.assign(p=[0.012, "<.001"]).to_excel(book, sheet_name="Data", startrow=3, startcol=1)
    for source in (data, frame, pl.DataFrame(data), pa.table(data), *tmp_path.iterdir()):
        assert contents(source) == EXPECTED


def test_two_sheets_that_both_fit_need_a_choice(tmp_path):
    path = tmp_path / "t.xlsx"
    with pd.ExcelWriter(path) as book:
        for name, z in (("A", 1), ("B", 2)):
            pd.DataFrame({"z": [z]}).to_excel(book, sheet_name=name)
    with pytest.raises(InputError, match="sheet=: A, B"):
        read_table(path, ROLES)
    assert read_table(path, ROLES, Layout(sheet="b")).numbers("z").tolist() == [2]


def test_one_column_of_decimal_commas(write):
    assert read_table(write("z\n2,5\n3,125\n-1\n"), ROLES).numbers("z").tolist() == [2.5, 3.125, -1]


def test_an_ambiguous_number_is_not_guessed(write):
    path = write('z,field\n"2,345",a\n"1,200",b\n')
    with pytest.raises(InputError, match=r"row 2, column 'z': '2,345'.*decimal="):
        read_table(path, ROLES).numbers("z")
    assert read_table(path, ROLES, Layout(decimal=",")).numbers("z").tolist() == [2.345, 1.2]


def test_every_row_and_column_is_accounted_for(write):
    table = read_table(write("Title\nz,extra\n1,a\nz,extra\n\n2,b\nTotal,3\n"), ROLES)
    assert table.numbers("z").tolist() == [1, 2]
    account = table.account
    assert (account.read, account.used, table.rows.tolist()) == (4, 2, [3, 6])
    assert account.places == {"a repeat of the header": (4,), "a total": (7,)}
    assert (account.columns, account.ignored) == ({"z": "z"}, ("extra",))


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        ("", "is empty"),
        ("z,n\n", "no rows of data"),
        ("z,n\n2,5,40\n", "row 2 has 3 cells under 2 headers"),
        ("z,n\n1,4\nlarge,5\n", "row 3, column 'z': 'large' is not a number"),
        ("z,n\ninf,5\n", "is not finite"),
        ("z,z\n1,2\n", "more than one column"),
        ('z\tfield\n1\ta\n1\t"open\n2\tb\n', "quotation marks"),
        ('z,field\n1,"open\n2,b\n', "quotation marks"),
    ],
)
def test_bad_files_get_one_message(write, content, phrase):
    with pytest.raises(InputError, match=phrase):
        read_table(write(content), ROLES).numbers("z")


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.csv.gz"])
def test_a_damaged_file(write, name):
    with pytest.raises(InputError, match="cannot be read"):
        read_table(write("not what it says", name), ROLES)


def test_a_named_column(write):
    path = write("score,z\n5,1\n")
    assert read_table(path, ROLES, Layout({"z": "Score"})).numbers("z").tolist() == [5]
    with pytest.raises(InputError, match="needs the column 'scor'"):
        read_table(path, ROLES, Layout({"z": "scor"}))
    with pytest.raises(InputError, match="not a role"):
        read_table(path, ROLES, Layout({"zed": "score"}))


def test_the_size_limit_holds_after_decompression(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MOST_BYTES", 1000)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"z\n" + b"1\n" * 5000))
    with pytest.raises(InputError, match="holds more than"):
        read_table(tmp_path / "t.csv.gz", ROLES)


@given(st.floats(-1e9, 1e9), st.sampled_from(["", ",", " ", "'"]), st.integers(1, 6), st.booleans())
def test_a_printed_number_reads_back(value, thousands, decimals, uses_comma):
    printed = f"{value:,.{decimals}f}".replace(",", thousands).replace("-", "−")
    printed = printed.translate(str.maketrans(".,", ",.")) if uses_comma else printed
    assert values.number(printed, ".,"[uses_comma]) == round(value, decimals)


def test_printed_precision_of_p():
    typed = {"p": [".03", "0.030", "0.1", "0", ".000", "3e-4", "0.01234567", 0.05]}
    decimals = read_table(typed, ROLES).p_values("p")[2]
    assert decimals.tolist() == [2, 3, 2, 2, 3, 4, np.inf, 2]


def test_a_column_of_three_decimals_keeps_them_where_zeros_were_dropped():
    p = np.arange(60) / 1000
    assert set(read_table({"p": p}, ROLES).p_values("p")[2]) == {3}
    mixed = np.concatenate([p, np.tile([0.01, 0.02, 0.03, 0.04], 6)])
    assert read_table({"p": mixed}, ROLES).p_values("p")[2][-1] == 2
