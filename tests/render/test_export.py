import errno
import os

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import replicast
from replicast import InputError
from replicast.render.export import write_table

TEXT = ["=1+1", "@SUM(A1)", "+cmd", "-2", "\t=1", "plain é", "="]


def test_text_cannot_become_a_formula(tmp_path):
    frame = pd.DataFrame({"=name": TEXT, "value": -1.5})
    for suffix in (".csv", ".xlsx", ".parquet"):
        write_table([frame[:3], frame[3:]], tmp_path / f"t{suffix}")
    from_csv = pd.read_csv(tmp_path / "t.csv")
    assert from_csv["'=name"].tolist() == [f"'{text}" for text in TEXT[:5]] + TEXT[5:]
    assert (from_csv.value == -1.5).all()
    rows = (
        CalamineWorkbook.from_path(tmp_path / "t.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert [row[0] for row in rows] == ["=name", *TEXT]
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "t.parquet"), frame)


@pytest.mark.parametrize(
    ("fault", "seen"),
    [
        (OSError(errno.ENOSPC, "No space left"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(
    tmp_path, monkeypatch, fault, seen
):
    def fail(_):
        raise fault

    path = tmp_path / "out.csv"
    path.write_text("earlier")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(seen):
        replicast.forecast(p=0.01, output=path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_bad_destination_is_refused_before_the_work(cli, tmp_path):
    assert ".csv or .xlsx or .parquet" in cli("fit", "missing.csv", "--output", "x.txt").err
    assert "no folder" in cli("fit", "missing.csv", "--output", tmp_path / "no" / "x.csv").err


def test_users_text_cannot_drive_the_terminal():
    shown = repr(replicast.forecast(p=0.01, field="\x1b[2J[bold]x"))
    assert "\x1b" not in shown
    assert "[bold]x" in shown


def test_a_workbook_keeps_every_kind_of_cell(tmp_path):
    frame = pd.DataFrame(
        {
            "number": [1 / 3, None, float("inf")],
            "text": ["<a & b>\n c ", "_x0041_", None],
            "flag": pd.array([True, None, False]),
            "id": [2**60, 1, 2],
        }
    )
    write_table([frame], tmp_path / "t.xlsx")
    sheet = CalamineWorkbook.from_path(tmp_path / "t.xlsx").get_sheet_by_index(0)
    assert sheet.to_python()[1:] == [
        [1 / 3, "<a & b>\n c ", True, str(2**60)],
        ["", "_x0041_", "", 1],
        ["inf", "", False, 2],
    ]
