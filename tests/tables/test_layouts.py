"""Tables laid out for people: two-row headers, merged cells, several sheets, aligned columns."""

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import replicast
from replicast import InputError
from replicast.core.options import Options
from replicast.core.reading import decode
from replicast.documents.inputs import read_findings
from replicast.experiments.table import read_ab_export
from replicast.replication.pair_table import read_pairs
from replicast.tables import delimited, values


def read(source, **options):
    return read_findings([source], Options(**options))


@pytest.fixture
def write(tmp_path):
    def to_file(content, name="table.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return to_file


@pytest.fixture
def workbook(tmp_path):
    def to_file(sheets, change=lambda *sheets: None):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for index, row in enumerate(rows):
                    sheet.write_row(index, 0, row)
            change(*book.worksheets())
        return tmp_path / "book.xlsx"

    return to_file


@pytest.mark.parametrize("groups", ["Control,,Treatment,", "Control,Control,Treatment,Treatment"])
def test_a_header_of_two_rows(write, groups):
    text = f"Test,{groups}\n,Visitors,Clicks,Visitors,Clicks\na,90,3,80,4\n"
    export = read_ab_export(write(text))
    table = export.groups[""]
    assert (table.columns.T.tolist(), table.labels["test"].tolist()) == ([[90, 3, 80, 4]], ["a"])
    assert export.account.notes == ("Rows 1 and 2 were read as one header.",)


def test_a_group_that_adds_nothing_is_left_out(write):
    findings = read(write("Paper,Main result,\n,p,n\na,.03,40\n"))
    assert findings.account.columns == {"p": "p", "n": "n", "paper": "Paper"}


def test_cells_merged_down_a_papers_rows(workbook):
    rows = [["paper", "z", "n"], ["", 2.1], ["", 2.5], ["B", 3, ""]]

    def merge(sheet):
        sheet.merge_range("A2:A3", "A")
        sheet.merge_range("C2:C3", 40)

    findings = read(workbook({"Data": rows}, merge))
    assert findings.labels("paper").tolist() == ["A", "A", "B"]
    np.testing.assert_array_equal(findings.numbers("n"), [40, 40, np.nan])


def test_a_codebook_and_a_hidden_sheet_are_not_the_table(workbook):
    sheets = {
        "Data": [["z"], [2.5]],
        "Codebook": [["z", "the statistic"], ["n", "the sample"]],
        "Old": [["z", "n"], [9, 10]],
    }
    path = workbook(sheets, lambda *sheets: sheets[-1].hide())
    assert read(path).z.tolist() == [2.5]
    assert read(path, sheet="old").z.tolist() == [9]


def test_one_more_column_does_not_choose_between_sheets(workbook):
    path = workbook({"A": [["z", "n", "field"], [2, 40, "social"]], "B": [["z", "n"], [3, 50]]})
    for sheet in (None, 0):
        with pytest.raises(InputError, match="sheet=: A, B"):
            read(path, sheet=sheet)


@pytest.mark.parametrize(
    "content",
    [
        "  p    n\n0.03   40\n0.001  50\n",
        '"p" "n"\n"1" 0.03 40\n"2" 0.001 50\n',
        "p\tn\n1\t0.03\t40\n2\t0.001\t50\n",
        "| p | n |\n|---|---:|\n| .03 | 40 |\n| .001 | 50 |\n",
        "```csv\np,n\n.03,40\n.001,50\n```\n",
        "p-value (two-tailed),Sample size (N)\n3%,40\n1 × 10⁻³,50\n",
    ],
)
def test_text_tables_from_r_chats_and_papers(write, content):
    expected = replicast.forecast({"p": [0.03, 0.001], "n": [40, 50]}).to_frame().replicates
    found = replicast.forecast(write(content, "table.txt")).to_frame().replicates
    assert found.tolist() == expected.tolist()


def test_known_words_in_a_cell_do_not_make_spaces_the_separator(write):
    with pytest.raises(InputError, match="its columns are id, remark"):
        read(write('id,remark\n1,"the p and n differ"\n2,none\n'))


def test_full_width_letters_and_digits(write):
    findings = read(write("ｐ,ｎ\n０．０３,４０\n"))
    assert (findings.numbers("p").tolist(), findings.numbers("n").tolist()) == ([0.03], [40])


def test_a_footnote_mark_is_no_digit():
    assert values.number("0.42**", ".") == 0.42
    with pytest.raises(ValueError, match="²"):
        values.p_value(".03²")


def test_round_counts_in_a_semicolon_file(write):
    findings = read(write("z;n\n2;1.000\n3;12.000\n"))
    assert findings.numbers("n").tolist() == [1000, 12000]


def test_a_last_row_that_is_not_significant_is_no_note(write):
    assert len(read(write("p,n\n.03,40\nnot significant,\n"))) == 2


def test_a_row_number_is_no_sample_size(write):
    header = "No.,r_original,n_original,r_replication,n_replication"
    assert read_pairs(write(f"{header}\n7,.4,40,.1,100\n")).account.columns["n_o"] == "n_original"


def test_frames_as_pandas_and_numpy_hand_them_over():
    labs = pd.DataFrame({"lab": ["a", "b"], "estimate": [0.1, 0.2], "se": 0.1}).set_index("lab")
    assert [site["site"] for site in replicast.meta(labs).to_dict()["sites"]] == ["a", "b"]
    expected = read({"p": [0.05]}).z_low.tolist()
    for source in (
        pd.Series([0.05], name="p"),
        {"p": np.array([0.05], dtype=np.float32)},
        {"p": np.ma.array([0.05, 0.01], mask=[False, True])},
    ):
        assert read(source).z_low.tolist() == expected


def test_an_identifier_that_passed_through_floats(write):
    papers = read(write("z,pmid\n2,123.0\n3,123\n")).labels("paper")
    assert papers.tolist() == ["123", "123"]


def test_the_first_accent_may_come_late():
    text = "0.01,abc\n" * 60_000 + "Müller"
    assert decode(text.encode("cp1252"), "late.csv") == text


@pytest.mark.parametrize("limit", ["MOST_LINES", "MOST_CELLS"])
def test_a_text_table_is_refused_before_it_is_split(write, monkeypatch, limit):
    monkeypatch.setattr(delimited, limit, 10)
    with pytest.raises(InputError, match="Save it as Parquet"):
        read(write("z,n\n" + '2,"40\n' * 11))


@pytest.mark.parametrize("rows", [1, 2, 50])
def test_a_lone_column_of_sentences_keeps_its_punctuation(tmp_path, rows):
    sentence = "Death was rarer (HR 0.82; 95% CI 0.68 to 0.98), as hoped."
    (file := tmp_path / "abstracts.csv").write_text("\n".join(["text", *[sentence] * rows]))
    assert replicast.extract(file).to_frame()["sentence"].tolist() == [sentence] * rows


def test_a_frame_has_the_checksum_that_stored_calibrations_know():
    result = replicast.forecast({"p": [0.01, 0.03], "field": ["social", "économie"]})
    assert result.account.sha256.startswith("20c31afd2633139c")  # As in version 0.1.0.
