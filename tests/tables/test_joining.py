"""A result's table lines up with the table that was given."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import replicast
from replicast import InputError
from replicast.core.options import Layout, Options
from replicast.documents.inputs import read_findings
from replicast.render.joining import joined
from replicast.tables import identifiers
from replicast.verbs.layout import refuse_idle_layout

STUDIES = {"key": [7, 3, 9], "z": [2.5, np.nan, 3.5], "n": [40, 50, 60], "age": [1.5, 2.5, 3.1]}


@pytest.mark.parametrize("few_rows", [0, 10])
def test_index_labels_and_excluded_rows_are_kept(tmp_path, monkeypatch, few_rows):
    monkeypatch.setattr(identifiers, "_FEW_ROWS", few_rows)
    given = pd.DataFrame(STUDIES, index=["c", "a", "b"])
    result = replicast.forecast(given, output=tmp_path / "out.csv")
    frame = result.to_frame()
    assert (list(frame.index), list(frame.key)) == (["c", "a", "b"], [7, 3, 9])
    assert frame.excluded.fillna("").tolist() == ["", "no usable statistic", ""]
    assert frame.replicates.isna().tolist() == [False, True, False]
    assert "age" not in frame
    assert pd.read_csv(tmp_path / "out.csv")["index"].tolist() == ["c", "a", "b"]
    (copy,) = pickle.loads(pickle.dumps(result.account)).tables
    assert copy.labels()["key"].tolist() == [7, 3, 9]


def test_a_named_index_and_a_name_that_the_result_uses(tmp_path):
    given = pd.DataFrame(STUDIES).assign(real=list("xyz"), lab="A").set_index(["lab", "key"])
    frame = replicast.forecast(given, output=tmp_path / "out.parquet").to_frame()
    assert frame.index.equals(given.index)
    assert frame.input_real.tolist() == list("xyz")
    assert pd.read_parquet(tmp_path / "out.parquet").key.tolist() == [7, 3, 9]


def test_rows_of_a_file_keep_their_line_and_their_zeros(tmp_path):
    (tmp_path / "t.csv").write_text("id,code,z,n\n1,007,2.5,40\nid,code,z,n\n\n2,010,3,50\n")
    frame = replicast.forecast(tmp_path / "t.csv").to_frame()
    assert frame.row.tolist() == [2, 3, 5]
    assert (frame.id.dropna().tolist(), frame.code.dropna().tolist()) == ([1, 2], ["007", "010"])
    assert frame.excluded[1] == "a repeat of the header"


def test_rows_of_several_tables_are_told_apart():
    findings = read_findings([STUDIES, STUDIES | {"key": [1, 2, 4]}], Options())
    findings = findings.exclude(np.arange(4) == 3, "too late")
    columns = {"row": findings.columns["row"], "file": findings.columns["file"], "z": findings.z}
    frame = joined(columns, findings.account, keep_index=True)
    assert frame.key.tolist() == [7, 3, 9, 1, 2, 4]
    assert frame.z.notna().tolist() == [True, False, True, True, False, False]
    assert frame.excluded[5] == "too late"


def test_a_lazy_frame():
    eager, lazy = pl.DataFrame(STUDIES), pl.LazyFrame(STUDIES)
    assert replicast.forecast(lazy).to_frame().equals(replicast.forecast(eager).to_frame())


@pytest.mark.parametrize(
    ("sources", "option"),
    [
        (["a.csv", STUDIES], {"sheet": "A"}),
        ([STUDIES, "a.xlsx", "a.parquet"], {"encoding": "latin-1"}),
        (["a.pdf", "t(28) = 2.1"], {"decimal": ","}),
        ([None], {"column": {"p": "x"}}),
    ],
)
def test_an_option_must_apply_to_some_input(sources, option):
    with pytest.raises(InputError, match="cannot apply") as refusal:
        refuse_idle_layout(sources, Layout(**option))
    assert refusal.value.option in option
    refuse_idle_layout([*sources, ["b.xlsx", "b.txt"]], Layout(**option))
