"""Sentences about p-curve and the tests of selection."""

import math

from replicast.literature.models.shape_tests import ShapeTests
from replicast.literature.models.zcurve.curve import ZCurve
from replicast.render.phrases import MISSING, counted, fixed, p_of_test
from replicast.render.summary import TextTable

METHODS = (
    "We also ran p-curve (Simonsohn, Simmons and Nelson 2015), Schimmack's test of insufficient "
    "variance, a test of excess significance (Ioannidis and Trikalinos 2007) and a caliper test "
    "(Gerber and Malhotra 2008), where the reports allowed them."
)


def together(tests: ShapeTests, curve: ZCurve | None) -> str:
    effects = {
        True: "These results show signs of real effects",
        False: "These results look like noise, or like effects too weak for such studies",
        None: "These results do not settle whether there are real effects",
    }[found := tests.show_effects()]
    if not (tests.show_selection() or (curve and curve.selection_p_value < 0.01)):
        return f"{effects}, and they give no clear sign of selection."
    return (
        f"{effects}, {'but' if found else 'and'} they are too good to be the whole story: weaker "
        "ones were left out, or were pushed into significance."
    )


def table(tests: ShapeTests) -> TextTable:
    curve, tiva, excess, caliper = tests
    each = [
        ("p-curve", "Are there real effects?", f"z = {fixed(curve.z)}", curve.p),
        (
            "Half p-curve",
            "… judging by the stronger half?",
            f"z = {fixed(curve.half_z)}",
            curve.half_p,
        ),
        ("Flatness", "Is power below 33%?", f"z = {fixed(curve.flat_z)}", curve.flat_p),
        ("TIVA", "Are the results too much alike?", f"variance {fixed(tiva.variance)}", tiva.p),
        (
            "Excess significance",
            "Are too many significant?",
            f"{excess.observed:,.0f}, for {excess.expected:,.1f} expected",
            excess.p,
        ),
        (
            "Caliper",
            "Do they jump at the threshold?",
            f"{caliper.above:,} just past it, {caliper.below:,} just short",
            caliper.p,
        ),
    ]
    rows = [
        (name, question, *((MISSING, MISSING) if math.isnan(p) else (found, p_of_test(p))))
        for name, question, found, p in each
    ]
    return TextTable("Tests (a small p means yes)", ("Test", "Question", "Found", "p"), rows)


def diagnostics(tests: ShapeTests) -> list[str]:
    curve = tests.p_curve
    used = (
        f"p-curve: {counted(curve.results, 'result')} with a two-tailed p below {curve.p_below:g}."
    )
    return [used] if curve.results else []
