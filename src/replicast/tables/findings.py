"""A table with a row for each finding."""

from collections.abc import Container, Sequence

import numpy as np

from replicast.core.findings import NOT_A_DISCOVERY_CLAIM, Findings, Reading, reading_of_p
from replicast.errors import InputError
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Column, Floats
from replicast.spelling import spelled
from replicast.tables.estimates import RATIOS, estimates_as_z
from replicast.tables.roles import Roles
from replicast.tables.table import Table

_ROWS_COMPARED = 10_000
_FEWEST_CONFLICTS = 3


def _limit_names(side: str) -> list[str]:
    forms = ("ci {}", "{}", "{} ci", "{} limit", "{} bound", "95 ci {}", "{} 95 ci", "{} 95")
    return [form.format(side) for form in forms]


ESTIMATE_ROLES: Roles = {
    "estimate": ("yi", "effect", "effect size", "es", "est", "b", "beta", "coef", "coefficient"),
    "se": ("sei", "standard error", "std error", "std err", "se estimate"),
    "variance": ("vi", "var", "v", "sampling variance"),
    "ci_low": (*_limit_names("lower"), "ci lb", "conf low", "lcl", "lci", "ll"),
    "ci_high": (*_limit_names("upper"), "ci ub", "conf high", "ucl", "uci", "ul"),
    "ci_level": ("conf level", "confidence level"),
}
STATISTIC_ROLES: Roles = {
    **ESTIMATE_ROLES,
    "z": ("z value", "z score", "z stat", "z statistic", "zval"),
    "t": ("t value", "t stat", "t statistic", "tval"),
    "df": ("degrees of freedom", "dof", "df error"),
    "r": ("ri", "correlation", "cor", "pearson r"),
    "p": (
        *("p value", "p values", "pval", "p", "p two sided", "p two tailed", "p 2 tailed"),
        *("p value two sided", "p value two tailed", "sig", "sig 2 tailed"),
    ),
    "truncated": ("pvalue truncated", "censored"),
    "p_relation": ("p comparison", "p operator"),
    "p_decimals": (),
    "one_tailed": ("one sided",),
    "n": ("ni", "sample size", "sample size n", "total n", "n total", "participants"),
}
CONTEXT_ROLES: Roles = {
    "paper": ("pmid", "pubmed id", "doi", "paper id", "article", "article id"),
    "field": ("discipline",),
    "secondary_data": (),
}
FINDING_ROLES: Roles = {
    **STATISTIC_ROLES,
    **CONTEXT_ROLES,
    "estimate": (*ESTIMATE_ROLES["estimate"], *RATIOS),
    "replication_n": ("n replication", "repeat n"),
    "z_low": (),
    "z_high": (),
    "text": ("abstract", "sentence", "result", "full text", "body", "raw result", "abstract text"),
    "journal": ("journal name", "journal title", "source title", "publication title"),
    "year": ("publication year", "pub year", "pub date"),
    "publication_type": ("document type", "article type"),
    **dict.fromkeys(NOT_A_DISCOVERY_CLAIM, ()),
}
NEEDED = "estimate and se, z, t and df, r and n, or p"
_RELATIONS = ("=", "<", "<=", ">", ">=", "ns", "")


def finding_roles(keep: Sequence[str] = ()) -> Roles:
    return {**dict.fromkeys(keep, ()), **FINDING_ROLES}


def without_unusable(findings: Findings) -> Findings:
    p = findings.numbers("p")
    impossible = np.isnan(findings.z_low) & ((p < 0) | (p > 1))
    findings = findings.exclude(impossible, "p is not between 0 and 1")
    return findings.exclude(np.isnan(findings.z_low), "no usable statistic")


def every_row(table: Table, keep: Sequence[str] = ()) -> Findings:
    """A finding for each row, with NaN in `z_low` where the row has no usable statistic."""
    reading, columns = read_statistics(table)
    columns["row"] = table.rows
    if table.has("replication_n"):
        columns["replication_n"] = sample_sizes(table, "replication_n")
    for name in ("secondary_data", *NOT_A_DISCOVERY_CLAIM):
        if table.has(name):
            columns[name] = table.flags(name)
    for name in ("paper", "field", *keep):
        if table.has(name):
            columns[name] = table.labels(name, merge_case=name != "paper")
        elif name in keep:
            raise table.lacks(f"the column {name!r}")
    p = columns.get("p", np.zeros(1))
    impossible = np.isnan(reading.low) & ((p < 0) | (p > 1))
    # A few such values are slips of a scrape. Many mean that the column holds something else.
    if impossible.sum() > len(table) / 100:
        table.refuse(impossible, "p", "is not a p-value. A p lies between 0 and 1.")
    return Findings(*reading, columns, table.account)


def has_statistic(table: Table, suffix: str = "") -> bool:
    return names_a_statistic(table.places, suffix)


def names_a_statistic(roles: Container[str], suffix: str = "") -> bool:
    ways = ["estimate se", "estimate variance", "estimate ci_low ci_high", "z", "t df", "r n", "p"]
    return any(all(role + suffix in roles for role in way.split()) for way in ways)


def sample_sizes(table: Table, role: str) -> Floats:
    n = table.numbers(role, counts=True)
    table.refuse(n <= 0, role, "is not a sample size. Correct it, or empty the cell.")
    return n


def read_statistics(table: Table, suffix: str = "") -> tuple[Reading, dict[str, Column]]:
    """Read each row by the first statistic that it has. `low` is NaN where it has none."""
    signed = np.full(len(table), np.nan)
    columns: dict[str, Column] = {}
    if table.has("n" + suffix):
        columns["n"] = sample_sizes(table, "n" + suffix)
    if table.has("z_low" + suffix, "z_high" + suffix, "z" + suffix):
        return _stored_reading(table, columns)
    origin: dict[str, Bools] = {}
    for role in ("estimate", "z", "t", "r"):
        if table.has(role + suffix) and (open_rows := np.isnan(signed)).any():
            signed = _add_statistic(table, role, suffix, signed, columns)
            origin[role + suffix] = (open_rows & ~np.isnan(signed))[:_ROWS_COMPARED]
    columns["sign"] = np.sign(np.where(np.isnan(signed), columns.get("estimate", np.nan), signed))
    z = np.abs(signed)
    reading = Reading(z, z, z)
    if table.has("p" + suffix):
        _compare_with_p(table, suffix, z[:_ROWS_COMPARED], origin)
    if table.has("p" + suffix) and (open_rows := np.isnan(z)).any():
        from_p = _read_p(table, suffix, open_rows, columns)
        reading = Reading(*(np.where(open_rows, part, z) for part in from_p))
    return reading, columns


def _add_statistic(
    table: Table, role: str, suffix: str, signed: Floats, columns: dict[str, Column]
) -> Floats:
    """Fill the rows of `signed` that are still open from the column `role`."""
    if role == "estimate":
        has_other = names_a_statistic(table.places.keys() - {role + suffix}, suffix)
        return estimates_as_z(table, suffix, columns, has_other)
    if role == "z":
        return np.where(np.isnan(signed), table.numbers("z" + suffix, infinite=True), signed)
    if table.has(("df" if role == "t" else "n") + suffix):
        return _add_test(table, role, suffix, signed, columns)
    return signed


def _compare_with_p(table: Table, suffix: str, z: Floats, origin: dict[str, Bools]) -> None:
    """A `t` may be a time and a `z` a coordinate. The p beside them gives that away."""
    if not any(rows.any() for rows in origin.values()):
        return
    try:
        _, low, high = _read_p(table.head(len(z)), suffix, ~np.isnan(z), {})
    except InputError:
        return
    # Room for one tail, few degrees of freedom, rounding, and .001 typed for anything smaller.
    is_off = (z < 0.8 * low - 0.6) | ((z > 1.2 * high + 0.5) & (high < tails.critical_z(0.001)))
    p = table.header("p" + suffix)
    for role, rows in origin.items():
        conflicts, name = rows & is_off, table.header(role)
        if not conflicts.any():
            continue
        first, count = table.rows[conflicts.argmax()], int(conflicts.sum())
        compared = int((rows & ~np.isnan(low)).sum())
        if count >= _FEWEST_CONFLICTS and 2 * count > compared and role not in table.layout.column:
            raise InputError(
                f"{table.source}, row {first}: the columns {name!r} and {p!r} contradict each "
                f"other, here and in most rows. Give {spelled('column', {role: 'none'})} to read "
                f"{p!r}, or {spelled('column', {'p' + suffix: 'none'})} to read {name!r}."
            )
        table.note(f"Where {name!r} contradicts {p!r}, first in row {first}, {name!r} was read.")


def _add_test(
    table: Table, test: str, suffix: str, signed: Floats, columns: dict[str, Column]
) -> Floats:
    statistic = t = table.numbers(test + suffix)
    open_rows = np.isnan(signed)
    if test == "t":
        df = table.numbers("df" + suffix)
        table.refuse(open_rows & (df <= 0), "df" + suffix, "must be above zero. Correct it.")
        # The two df of an F test, such as 1,40, would pass for a decimal comma.
        two_df = open_rows & (df > 1) & (df < 2)
        table.refuse(two_df, "df" + suffix, "is not the df of a t test. Give that one number.")
    else:
        df = columns["n"] - 2
        bad = open_rows & (np.abs(statistic) >= 1)
        table.refuse(bad, "r" + suffix, "is not a usable r. It must lie between -1 and 1.")
        table.refuse(open_rows & (df < 2), "n" + suffix, "is too small. An r needs 4 or more.")
        t = tails.t_from_r(statistic, df)
    taken = open_rows & ~np.isnan(statistic + df)
    columns["test"] = np.where(taken, np.array(test, dtype=object), columns.get("test", ""))
    columns["statistic"] = np.where(taken, statistic, columns.get("statistic", np.nan))
    columns["df1"] = np.where(taken, df, columns.get("df1", np.nan))
    return np.where(taken, tails.z_from_t(t, df), signed)


def _read_p(table: Table, suffix: str, wanted: Bools, columns: dict[str, Column]) -> Reading:
    p, relation, decimals = table.p_values("p" + suffix)
    if table.has("p_relation" + suffix):
        stated = table.labels("p_relation" + suffix)
        unknown = wanted & ~np.isin(stated, _RELATIONS)
        table.refuse(unknown, "p_relation" + suffix, "is not one of =, <, <=, >, >= and ns.")
        relation = np.where(stated == "", relation, stated)
    if np.isin(p[~np.isnan(p)], (0, 1)).all() and (p == 0).any():
        table.refuse(
            wanted & (p == 1), "p" + suffix, "is a yes or no. Name the column of p-values."
        )
    is_bound = table.flags("truncated" + suffix) | table.header("p" + suffix).endswith("<")
    relation[is_bound & (relation == "=")] = "<"
    if table.has("p_decimals" + suffix):
        given = table.numbers("p_decimals" + suffix, infinite=True)
        decimals = np.where(np.isnan(given), decimals, given)
    if (zero := wanted & (p == 0) & (relation == "=") & np.isfinite(decimals)).any():
        table.note(f"A p of 0 was read as p < {0.5 / 10 ** decimals[zero].min():.1g}.")
    columns |= {"p": p, "p_relation": relation, "p_decimals": decimals}
    with np.errstate(divide="ignore"):
        log_p = np.log(np.where((p >= 0) & (p <= 1), p, np.nan))
    if table.has("one_tailed" + suffix):
        columns["one_tailed"] = table.flags("one_tailed" + suffix)
    return reading_of_p(log_p, relation, decimals, columns.get("one_tailed"))


def _stored_reading(table: Table, columns: dict[str, Column]) -> tuple[Reading, dict[str, Column]]:
    """A table that replicast wrote already holds its readings."""
    z, low = table.numbers("z"), table.numbers("z_low")
    high = table.numbers("z_high", infinite=True)
    columns["sign"] = np.sign(z)
    return Reading(np.abs(z), low, np.where(np.isnan(high), np.inf, high)), columns
