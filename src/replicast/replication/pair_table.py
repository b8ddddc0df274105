"""A table with a row for each original and its repeat."""

from collections.abc import Sequence

import numpy as np

from replicast.core.options import Layout, Source
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Floats
from replicast.replication import rpp
from replicast.replication.models.pairs import JUST_SIGNIFICANT_P, SIGNIFICANT_Z, Pairs
from replicast.spelling import spelled
from replicast.tables.findings import CONTEXT_ROLES, STATISTIC_ROLES, has_statistic, read_statistics
from replicast.tables.roles import Roles
from replicast.tables.table import Table, read_table

_ARMS = {"_o": ("orig", "original"), "_r": ("rep", "repeat", "replication")}
_LARGEST_FISHER_Z = 30


def _spellings(names: Sequence[str], suffix: str) -> list[str]:
    """`standard error (original)`, `original se`, and last `se_o`, since `No.` spells `n_o` too."""
    return [
        spelling
        for name in names
        for spelling in (
            *(joined for arm in _ARMS[suffix] for joined in (name + arm, arm + name)),
            name + suffix,
        )
    ]


PAIR_ROLES: Roles = {
    **{
        role + suffix: _spellings([role, *synonyms], suffix)
        for role, synonyms in STATISTIC_ROLES.items()
        for suffix in _ARMS
    },
    **CONTEXT_ROLES,
    "same_sign": ("same direction",),
    "study": ("study id", "study num", "id"),
    "project": (),
    "fold": (),
}


def read_pairs(source: Source, layout: Layout | None = None, outcome: str | None = None) -> Pairs:
    """Pairs from a table of them, or from the Reproducibility Project's master file.

    `outcome` names a yes/no column of the user's own.
    """
    roles = {**PAIR_ROLES, **rpp.ROLES, "outcome": [outcome] if outcome else []}
    table = read_table(source, roles, layout)
    if outcome and not table.has("outcome"):
        raise table.lacks(f"the yes/no column {outcome!r} that {spelled('outcome')} names")
    if table.has(*rpp.ROLES):
        return rpp.prepare(table)
    if not _has_arm(table, "_o") or not (outcome or _has_arm(table, "_r")):
        raise table.lacks(
            "estimate and se, z and n, t and df, r and n, or p and n, each ending in _o for the "
            "original and _r for the repeat"
        )
    estimate_o, se_o, bound_o = _read_arm(table, "_o")
    estimate_r, se_r, bound_r = _read_arm(table, "_r")
    own = np.full(len(table), np.nan)
    if outcome:
        own = np.where(table.labels("outcome") == "", np.nan, table.flags("outcome"))
    numbered = table.rows.astype(str).astype(object)
    pairs = Pairs(
        estimate_o=np.abs(estimate_o),
        se_o=_as_presented(table, np.abs(estimate_o), se_o),
        estimate_r=estimate_r * _orientation(table, estimate_o, estimate_r),
        se_r=se_r,
        study=table.labels("study") if table.has("study") else numbered,
        field=table.labels("field", merge_case=True),
        project=table.labels("project", merge_case=True),
        paper=table.labels("paper"),
        fold=table.labels("fold"),
        secondary_data=table.flags("secondary_data"),
        own_outcome=own,
        row=table.rows,
        account=table.account,
    )
    pairs = pairs.exclude(bound_o | bound_r, "a p is only a bound")
    pairs = pairs.exclude(np.isnan(pairs.z_o), "the original lacks a statistic or its n")
    incomplete = pairs.has_repeat & np.isnan(pairs.se_r)
    return pairs.exclude(incomplete, "the repeat lacks its se or n")


def _has_arm(table: Table, suffix: str) -> bool:
    ways = ("estimate n", "z n", "p n", "t df", "r n", "estimate se", "estimate variance")
    return any(table.has(*(role + suffix for role in way.split())) for way in ways) or (
        table.has("estimate" + suffix) and has_statistic(table, suffix)
    )


def _read_arm(table: Table, suffix: str) -> tuple[Floats, Floats, Bools]:
    """Fisher z with its se, and where the row has nothing but a bound on p."""
    reading, columns = read_statistics(table, suffix)
    given, given_se, statistic, df, n, sign = (
        columns.get(name, np.full(len(table), np.nan))
        for name in ("estimate", "se", "statistic", "df1", "n", "sign")
    )
    table.refuse(n <= 3, "n" + suffix, "is too small. A study needs an n of 4 or more.")
    table.refuse(df <= 1, "df" + suffix, "is too small. A test needs 2 or more.")
    table.refuse(
        np.abs(given) > _LARGEST_FISHER_Z,
        "estimate" + suffix,
        "is too large for a Fisher z. Convert the estimates, or give z and n instead.",
    )
    table.refuse(np.isinf(reading.z), "z" + suffix, "is not finite. Give the exact value.")
    if "p" in columns:
        impossible = np.isnan(reading.low) & ((columns["p"] < 0) | (columns["p"] > 1))
        table.refuse(impossible, "p" + suffix, "is not a p-value. A p lies between 0 and 1.")
    is_t = columns.get("test", np.array("")) == "t"
    se = tails.fisher_se(np.where(is_t, df + 2, n))
    r = np.where(is_t, statistic / np.hypot(statistic, np.sqrt(df)), statistic)
    estimate = np.where(np.isnan(given), np.arctanh(r), given)
    is_measured = ~np.isnan(estimate)
    if suffix == "_o":
        # The filter acted on the original's p, so its se has to agree with that p.
        is_tested = is_measured & (reading.z > 0) & (estimate != 0)
        se[is_tested] = np.abs(estimate[is_tested]) / reading.z[is_tested]
    se = np.where(np.isnan(given + given_se), se, given_se)
    signed_z = np.where(sign < 0, -reading.z, reading.z)
    if suffix == "_r" and not table.has("same_sign"):
        table.refuse(
            np.isnan(sign) & ~np.isnan(reading.z),
            "p_r",
            "has no direction. Add a yes/no column same_sign, or give a signed statistic.",
        )
    # Without an se the value is only a marker that the arm exists.
    estimate = np.where(is_measured, estimate, signed_z * np.nan_to_num(se, nan=1))
    return estimate, se, np.isnan(estimate) & ~np.isnan(reading.low)


def _orientation(table: Table, estimate_o: Floats, estimate_r: Floats) -> Floats:
    """What each repeat is multiplied by, so that positive means the original's direction."""
    flips = np.where(estimate_o < 0, -1.0, 1.0)
    if (flipped := int((flips < 0).sum())) > 0:
        table.note(f"Both signs were reversed where the original was negative ({flipped:,}).")
    if not table.has("same_sign"):
        return flips
    stated = np.where(table.flags("same_sign"), 1, -1) * np.sign(estimate_r)
    return np.where(table.labels("same_sign") == "", flips, stated)


def _as_presented(table: Table, estimate: Floats, se: Floats) -> Floats:
    """The se that keeps an original significant where its reported p says that it was."""
    if not table.has("p_o"):
        return se
    p, relation, _ = table.p_values("p_o")
    z = estimate / se
    presented = (p <= 0.05) & ~np.isin(relation, (">", ">=")) & ~table.flags("one_tailed_o")
    moved = presented & (z < SIGNIFICANT_Z + 1e-9) & (z >= tails.critical_z(0.1))
    if moved.any():
        table.note(
            f"Originals reported as significant that recompute to p of .05 to .10 were put at "
            f"p = {JUST_SIGNIFICANT_P} ({int(moved.sum()):,})."
        )
    return np.where(moved, estimate / tails.critical_z(JUST_SIGNIFICANT_P), se)
