import json

import numpy as np
import pytest
from hypothesis import given, strategies as st

from replicast.core.options import Layout
from replicast.errors import InputError
from replicast.tables.effects import ARM_ROLES, arm_columns, from_counts, read_effects
from replicast.tables.table import read_table

COUNTS = {"ai": [4, 0, 0], "n1i": [20, 15, 10], "ci": [9, 3, 0], "n2i": [22, 14, 12]}
MEANS = {"m1": [5, 6], "sd1": [1, 2], "n1": [9, 8], "m2": [4, 4], "sd2": [1, 1], "n2": [9, 7]}


def read(source, measure=None, **column):
    return read_effects(read_table(source, ARM_ROLES, Layout(column)), measure)


@pytest.mark.parametrize(
    "case", ["bcg_RR", "bcg_OR", "bcg_RD", "egger2001_OR", "normand1999_SMD", "normand1999_MD"]
)
def test_effects_are_metafors(shared, case):
    peer = json.loads((shared / "reference/metafor_literatures.json").read_text())["effects"][case]
    name, measure = case.split("_")
    found = read(shared / f"data/meta/{name}.csv", measure.lower())
    assert found.estimate == pytest.approx(peer["yi"], rel=1e-8)
    assert found.se**2 == pytest.approx(peer["vi"], rel=1e-8)


# metafor 3.8-1: escalc(measure, ai = ai, n1i = n1i, ci = ci, n2i = n2i)
@pytest.mark.parametrize(
    ("measure", "yi", "vi"),
    [
        ("rr", [-0.71562, -2.010449, 0.167054], [0.265657, 2.156548, 3.832168]),
        ("or", [-1.01857, -2.244403, 0.174353], [0.500534, 2.437187, 4.175238]),
        ("rd", [-0.209091, -0.202083, 0.006993], [0.018988, 0.013818, 0.006789]),
    ],
)
def test_zero_cells_are_treated_as_metafor_treats_them(measure, yi, vi):
    found = read(COUNTS, measure)
    assert found.estimate == pytest.approx(yi, abs=1e-6)
    assert found.se**2 == pytest.approx(vi, abs=1e-6)


@pytest.mark.parametrize(
    ("headers", "order"),
    [
        ("event.e,n.e,event.c,n.c", "0123"),
        ("Events 1,Total 1,Events 2,Total 2", "0123"),
        ("Events,Total,Events,Total", "0123"),
        ("Control cases,Control N,Experimental cases,Experimental N", "2301"),
        ("deaths_placebo,n_placebo,deaths_aspirin,n_aspirin", "2301"),
        ("Ee,Ne,Ec,Nc", "0123"),
        ("e1,n1,e2,n2", "0123"),
        ("deaths_old,n_old,deaths_new,n_new", "2301"),
        ("events0,n0,events1,n1", "2301"),
        ("No. of events (usual care),Sample size (usual care),nEventsCBT,nCBT", "2301"),
        ("Events (no screening),N (no screening),Events (intervention),N (intervention)", "2301"),
        ("Events (no treatment),N (no treatment),Events (surgery),N (surgery)", "2301"),
        ("Events (no aspirin),N (no aspirin),Events (aspirin),N (aspirin)", "2301"),
        ("ControlEvents,ControlTotal,TreatEvents,TreatTotal", "2301"),
    ],
)
def test_the_control_is_found_wherever_it_stands(headers, order):
    roles = ("treatment_events", "treatment_n", "control_events", "control_n")
    found = arm_columns(headers.split(","))
    assert "".join(str(found[role]) for role in roles) == order


@pytest.mark.parametrize(
    "headers", ["site,n,m,d,sed", "mean_pre,sd_pre,n_pre,mean_post,sd_post,n_post", "events,total"]
)
def test_other_tables_have_no_arms(headers):
    assert arm_columns(headers.split(",")) == {}


@pytest.mark.parametrize(
    "table",
    [
        {"Placebo": ["9/22", "3/14", "0/12"], "Drug": ["4/20", "0 / 15", "0/10 (0%)"]},
        {"Surgery n/N": ["4/20", "0/15", "0/10"], "Rest n/N": ["9/22", "3/14", "0/12"]},
        {"a": [4, 0, 0], "b": [16, 15, 10], "c": [9, 3, 0], "d": [13, 11, 12]},
    ],
)
def test_fractions_and_lettered_cells_are_counts(table):
    assert read(table).estimate.tolist() == read(COUNTS).estimate.tolist()


def test_a_sex_ratio_is_no_outcome():
    assert read({"Drug M/F": ["4/20", "3/5"], "Control M/F": ["9/22", "3/14"]}) is None


def test_columns_can_be_named_outright():
    table = dict(zip("wxyz", COUNTS.values(), strict=True))
    named = {"treatment_events": "w", "treatment_n": "x", "control_events": "y", "control_n": "z"}
    assert read(table) is None
    assert read(table, **named).estimate.tolist() == read(COUNTS).estimate.tolist()


@pytest.mark.parametrize(
    ("table", "measure", "message"),
    [
        (COUNTS | {"ci": [9, 30, 0]}, None, "row 2, column 'ci'.*more than its arm's total"),
        (COUNTS | {"ai": [0.2, 0, 0]}, None, "row 1, column 'ai'.*no count"),
        (COUNTS, "g", "holds counts: choose from rr, or, rd"),
        (MEANS | {"sd2": [1, -1]}, None, "row 2, column 'sd2'"),
    ],
)
def test_impossible_cells_are_named(table, measure, message):
    with pytest.raises(InputError, match=message):
        read(table, measure)


@given(st.lists(st.integers(0, 50), min_size=4, max_size=4), st.sampled_from(["rr", "or", "rd"]))
def test_swapping_the_arms_changes_only_the_sign(cells, measure):
    events = np.array(cells[:2], float)[:, None]
    n = events + np.array(cells[2:])[:, None] + (events == 0)
    one, other = from_counts(events, n, measure), from_counts(events[::-1], n[::-1], measure)
    assert one.estimate == pytest.approx(-other.estimate)
    assert 0 < one.se == pytest.approx(other.se)
