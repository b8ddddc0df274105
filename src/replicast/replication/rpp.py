"""Pairs from the master file of the Reproducibility Project: Psychology."""

from contextlib import suppress

import numpy as np

from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Floats
from replicast.replication.models.pairs import JUST_SIGNIFICANT_P, Pairs
from replicast.tables import values as cells
from replicast.tables.roles import Roles
from replicast.tables.table import Table

ROLES: Roles = {
    **{
        f"rpp_{role}_{arm.lower()}": [f"T_{header}..{arm}."]
        for arm in "OR"
        for role, header in (
            ("r", "r"),
            ("n", "N"),
            ("test", "Test.Statistic"),
            ("df1", "df1"),
            ("df2", "df2"),
        )
    },
    "rpp_p": ["T_pval_USE..O."],
    "rpp_reported_p": ["Reported P-value (O)"],
    "rpp_field": ["Discipline (O)"],
}


def prepare(table: Table) -> Pairs:
    r_o, r_r = table.numbers("rpp_r_o"), table.numbers("rpp_r_r")
    (n_o, several_o), (n_r, several_r) = _size(table, "o"), _size(table, "r")
    p, study = table.numbers("rpp_p"), table.labels("study")
    moved = (p > 0.05) & (p <= 0.1) & ~_reported_as_marginal(table) & ~np.isnan(r_o + r_r)
    if moved.any():
        table.note(
            f"Studies {', '.join(study[moved])} were presented as significant but recompute to "
            f"just above .05, and were put at p = {JUST_SIGNIFICANT_P}."
        )
    # Studies that were never repeated include impossible correlations.
    with np.errstate(invalid="ignore", divide="ignore"):
        estimate_o = np.arctanh(np.abs(r_o))
        se_o = estimate_o / tails.z_from_p(np.where(moved, JUST_SIGNIFICANT_P, p))
        estimate_r, se_r = np.arctanh(r_r) * np.sign(r_o), tails.fisher_se(n_r)
    blank = np.full(len(table), "", dtype=object)
    pairs = Pairs(
        estimate_o=estimate_o,
        se_o=np.where(np.isnan(p), tails.fisher_se(np.maximum(n_o, 4)), se_o),
        estimate_r=estimate_r,
        se_r=se_r,
        study=study,
        field=np.array([name.lower() for name in table.labels("rpp_field")], dtype=object),
        project=blank,
        paper=blank,
        fold=blank,
        secondary_data=np.zeros(len(table), dtype=bool),
        original_authors=np.zeros(len(table), dtype=bool),
        sign_known=np.ones(len(table), dtype=bool),
        own_outcome=np.full(len(table), np.nan),
        row=table.rows,
        account=table.account,
    )
    incomplete = np.isnan(r_o + r_r)
    pairs = pairs.exclude(incomplete, "no effect size for both the original and a repeat")
    return pairs.exclude((several_o | several_r)[~incomplete], "several df, so no direction")


def _size(table: Table, arm: str) -> tuple[Floats, Bools]:
    """Each study's n, and whether its test has several numerator df."""
    test = table.labels(f"rpp_test_{arm}")
    df1, df2 = table.numbers(f"rpp_df1_{arm}"), table.numbers(f"rpp_df2_{arm}")
    n = np.where(np.isin(test, ("t", "F")), df2 + 2, table.numbers(f"rpp_n_{arm}"))
    return n, np.isin(test, ("F", "Chi2")) & (df1 > 1)


def _reported_as_marginal(table: Table) -> Bools:
    reported = np.full(len(table), np.nan)
    for row, cell in enumerate(table.labels("rpp_reported_p")):
        # The column also holds words, and values of p-rep.
        with suppress(ValueError):
            reported[row] = cells.p_value(cell).p
    return (reported > 0.05) & (reported <= 0.1)
