import numpy as np
import pytest

from replicast.core.options import Layout
from replicast.errors import InputError
from replicast.pooling.formula import parse_formula
from replicast.pooling.trials import read_trials

TABLE = {
    "Lab": ["a", "a", "a", "b", "b", "b"],
    "y": ["1", "2", "", "4", "5", "7"],
    "x": [1.0, 2, 3, 10, 20, 30],
    "mood": ["sad", "Calm", "glad", "Sad", "sad", "glad"],
    "id": [1, 2, 1, 2, 1, 2],
}


def read(formula, **changes):
    return read_trials(TABLE | changes, parse_formula(formula), Layout(), None, None)


def test_scale_standardises_over_the_whole_file_and_gaps_are_counted():
    trials, x = read("y ~ scale(x) + (1|id)"), np.array(TABLE["x"])
    assert trials.fixed[:, 1] == pytest.approx(np.delete((x - x.mean()) / x.std(ddof=1), 2))
    assert trials.account.excluded == {"no y": 1}
    assert trials.account.places == {"no y": (3,)}


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        ("y ~ mood * x", "(Intercept) moodglad moodsad x moodglad:x moodsad:x"),
        ("y ~ 0 + mood + factor(id)", "moodCalm moodglad moodsad factor(id)2"),
        ("y ~ mood:x", "(Intercept) moodCalm:x moodglad:x moodsad:x"),
    ],
)
def test_factors_are_coded_as_r_codes_them(formula, names):
    assert read(formula).names == names.split()


def test_a_term_is_found_by_any_unambiguous_spelling():
    trials = read("y ~ scale(x) * factor(id) + mood")
    found = [trials.names[trials.column_of(term)] for term in (None, "x", "id:x", "intercept")]
    assert found == ["scale(x)", "scale(x)", "scale(x):factor(id)2", "(Intercept)"]
    with pytest.raises(InputError, match="moodglad, moodsad"):
        trials.column_of("mood")


@pytest.mark.parametrize(
    ("formula", "changes", "message"),
    [
        ("y ~ close", {}, "names 'close', but the columns .* are Lab, y, x"),
        (
            "y ~ x",
            {"x": ["1", "2", "3", "4o", "5", "6"]},
            "row 4, column 'x': '4o' is not a number",
        ),
        ("y ~ log(x)", {"x": [1, 0, 3, 4, 5, 6]}, "row 2, column 'x': '0' has no log"),
        ("y ~ scale(x)", {"x": [2] * 6}, "never varies"),
        ("mood ~ x", {}, "'sad' is not a number"),
    ],
)
def test_bad_columns_are_named(formula, changes, message):
    with pytest.raises(InputError, match=message):
        read(formula, **changes)
