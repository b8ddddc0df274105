"""A table with a row for each original and its repeat."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from replicast.core.options import Layout, Source
from replicast.errors import InputError
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Floats
from replicast.replication import rpp
from replicast.replication.models.pairs import JUST_SIGNIFICANT_P, SIGNIFICANT_Z, Pairs
from replicast.spelling import spelled
from replicast.tables.findings import CONTEXT_ROLES, STATISTIC_ROLES
from replicast.tables.roles import Roles
from replicast.tables.rows import read_rows
from replicast.tables.table import Table, read_table

_ARMS = {"_o": ("orig", "original"), "_r": ("rep", "repeat", "replication")}
_LARGEST_FISHER_Z = 30
_NO_DIRECTION = "several df, so no direction"


class _Arm(NamedTuple):
    """The originals or the repeats, as Fisher z."""

    estimate: Floats
    se: Floats
    lacks_sign: Bools
    unusable: dict[str, Bools]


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
    "sign_known": ("direction known",),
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
    original, repeat = _read_arm(table, "_o"), _read_arm(table, "_r")
    if not (_is_there(table, original, "_o") and (outcome or _is_there(table, repeat, "_r"))):
        raise table.lacks(
            "estimate and se, z and n, t and df, r and n, or p and n, each ending in _o for the "
            "original and _r for the repeat"
        )
    (estimate_o, se_o, *_), (estimate_r, se_r, *_) = original, repeat
    sign_known = table.flags("sign_known") | (table.labels("sign_known") == "")
    if not sign_known.all():
        table.note(
            f"Repeats of unknown sign count for either direction in a fit, and are scored as "
            f"written ({int((~sign_known).sum()):,})."
        )
    is_unsigned = repeat.lacks_sign & sign_known & ~repeat.unusable[_NO_DIRECTION]
    if is_unsigned.any() and not table.has("same_sign"):
        raise InputError(
            f"{table.source}, row {table.rows[is_unsigned.argmax()]}: the repeat has no direction. "
            "Add a yes/no column same_sign, give a signed statistic, or set sign_known to 0."
        )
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
        original_authors=table.flags("original_authors"),
        sign_known=sign_known,
        own_outcome=own,
        row=table.rows,
        account=table.account,
    )
    for reason, lost in (*original.unusable.items(), *repeat.unusable.items()):
        pairs = pairs.exclude(np.isin(pairs.row, table.rows[lost]), reason)
    pairs = pairs.exclude(np.isnan(pairs.z_o), "the original lacks a statistic or its n")
    incomplete = pairs.has_repeat & np.isnan(pairs.se_r)
    return pairs.exclude(incomplete, "the repeat lacks its se or n")


def _is_there(table: Table, arm: _Arm, suffix: str) -> bool:
    """Whether any row can be read, or else the headers promise it."""
    ways = ("estimate n", "z n", "p n", "t df", "r n", "estimate se", "estimate variance")
    is_promised = any(table.has(*(role + suffix for role in way.split())) for way in ways)
    return is_promised or not np.isnan(arm.estimate + arm.se).all()


def _read_arm(table: Table, arm: str) -> _Arm:
    rows = read_rows(table, arm, presumed="fisher-z")
    nothing, reading = np.full(len(table), np.nan), rows.reading
    statistic, df1, df2, p = (
        rows.columns.get(name, nothing) for name in ("statistic", "df1", "df2", "p")
    )
    test = rows.columns.get("test", np.array(""))
    # An estimate in other units, such as d or an odds ratio, enters through its z and n.
    given, given_se = (rows.estimate, rows.se) if rows.scale in ("", "fisher-z") else (nothing,) * 2
    df = np.select([test == "t", (test == "F") & (df1 == 1)], [df1, df2], np.nan)
    with table.checking():
        table.refuse(rows.n <= 3, "n" + arm, "is too small. A study needs an n of 4 or more.")
        table.refuse(df <= 1, "df" + arm, "is too small. A test needs 2 or more.")
        table.refuse(
            np.abs(given) > _LARGEST_FISHER_Z,
            "estimate" + arm,
            "is too large for a Fisher z. Convert the estimates, or give z and n instead.",
        )
        table.refuse(np.isinf(reading.z), "z" + arm, "is not finite. Give the exact value.")
        impossible = np.isnan(reading.low) & ((p < 0) | (p > 1))
        table.refuse(impossible, "p" + arm, "is not a p-value. A p lies between 0 and 1.")
    sign, se = rows.columns["sign"], tails.fisher_se(np.where(np.isnan(df), rows.n, df + 2))
    t = np.where(test == "F", np.sqrt(np.abs(statistic)), np.abs(statistic))
    size = np.where(
        test == "r", np.arctanh(np.where(test == "r", t, 0)), np.arcsinh(t / np.sqrt(df))
    )
    estimate = np.where(np.isnan(given), np.where(sign < 0, -size, size), given)
    is_measured = ~np.isnan(estimate)
    if arm == "_o":
        # The filter acted on the original's p, so its se has to agree with that p.
        is_tested = is_measured & (reading.z > 0) & (estimate != 0)
        se[is_tested] = np.abs(estimate[is_tested]) / reading.z[is_tested]
    se = np.where(np.isnan(given + given_se), se, given_se)
    # Without an se the value is only a marker that the arm exists.
    estimate = np.where(is_measured, estimate, rows.signed_z * np.nan_to_num(se, nan=1))
    unusable = {
        **rows.unusable,
        "a p is only a bound": np.isnan(estimate) & ~np.isnan(reading.low),
        _NO_DIRECTION: np.isin(test, ("F", "chi2")) & (df1 > 1),
    }
    return _Arm(estimate, se, np.isnan(sign) & (reading.z > 0), unusable)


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
