"""A table with a row for each finding."""

from collections.abc import Container, Sequence

import numpy as np

from replicast.findings import NOT_A_DISCOVERY_CLAIM, Findings, Reading, reading_of_p
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Column, Floats
from replicast.read.layout import Layout, Source
from replicast.read.roles import Roles
from replicast.read.table import Table, read_table

ESTIMATE_ROLES: Roles = {
    "estimate": ("yi", "effect", "effect size", "es", "est", "beta", "b", "coef", "coefficient"),
    "se": ("sei", "standard error", "std error", "std err", "se estimate"),
    "variance": ("vi", "var", "v", "sampling variance"),
    "ci_low": ("ci lower", "lower", "ci lb", "conf low", "lower ci", "lcl", "lci", "ll"),
    "ci_high": ("ci upper", "upper", "ci ub", "conf high", "upper ci", "ucl", "uci", "ul"),
    "ci_level": ("conf level", "confidence level"),
}
STATISTIC_ROLES: Roles = {
    **ESTIMATE_ROLES,
    "z": ("z value", "z score", "z stat", "z statistic", "zval"),
    "t": ("t value", "t stat", "t statistic", "tval"),
    "df": ("degrees of freedom", "dof", "df error"),
    "r": ("ri", "correlation", "cor", "pearson r"),
    "p": ("p value", "p values", "pval", "p two sided", "p two tailed", "sig", "sig 2 tailed"),
    "truncated": ("pvalue truncated", "censored"),
    "p_relation": ("p comparison", "p operator"),
    "p_decimals": (),
    "one_tailed": ("one sided",),
    "n": ("ni", "sample size", "total n", "n total", "participants"),
}
CONTEXT_ROLES: Roles = {
    "paper": ("pmid", "pubmed id", "doi", "paper id", "article", "article id"),
    "field": ("discipline",),
    "secondary_data": (),
}
FINDING_ROLES: Roles = {
    **STATISTIC_ROLES,
    **CONTEXT_ROLES,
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


def read_finding_table(
    source: Source, layout: Layout | None = None, keep: Sequence[str] = ()
) -> Findings:
    """One finding a row. The columns named in `keep` come along as labels."""
    return findings_of(read_table(source, finding_roles(keep), layout), keep)


def finding_roles(keep: Sequence[str] = ()) -> Roles:
    return {**dict.fromkeys(keep, ()), **FINDING_ROLES}


def findings_of(table: Table, keep: Sequence[str] = ()) -> Findings:
    if not has_statistic(table):
        raise table.lacks(NEEDED)
    return without_unusable(every_row(table, keep))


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


def standard_errors(table: Table, suffix: str = "") -> Floats:
    """From `se`, else `variance`, else the interval; NaN where a row has none of them."""
    se = np.full(len(table), np.nan)
    for role, power in (("se" + suffix, 1), ("variance" + suffix, 0.5)):
        if table.has(role) and np.isnan(se).any():
            spread = np.where(np.isnan(se), table.numbers(role), np.nan)
            table.refuse(spread <= 0, role, "must be above zero. Correct it, or empty the cell.")
            se = np.where(np.isnan(se), spread**power, se)
    if table.has("ci_low" + suffix, "ci_high" + suffix) and np.isnan(se).any():
        low, high = table.numbers("ci_low" + suffix), table.numbers("ci_high" + suffix)
        table.refuse(np.isnan(se) & (high <= low), "ci_high" + suffix, "must exceed ci_low.")
        level = np.nan_to_num(table.numbers("ci_level" + suffix), nan=0.95)
        level = np.where(level > 1, level / 100, level)
        table.refuse((level <= 0) | (level >= 1), "ci_level" + suffix, "is no level. Write 0.95.")
        se = np.where(np.isnan(se), tails.se_from_interval(low, high, level), se)
    return se


def read_statistics(table: Table, suffix: str = "") -> tuple[Reading, dict[str, Column]]:
    """Read each row by the first statistic that it has. `low` is NaN where it has none."""
    signed = np.full(len(table), np.nan)
    columns: dict[str, Column] = {}
    if table.has("n" + suffix):
        columns["n"] = sample_sizes(table, "n" + suffix)
    if table.has("z_low" + suffix, "z_high" + suffix, "z" + suffix):
        return _stored_reading(table, columns)
    if table.has("estimate" + suffix):
        estimate, se = table.numbers("estimate" + suffix), standard_errors(table, suffix)
        columns |= {"estimate": estimate, "se": se}
        signed = _estimates_as_z(table, suffix, estimate, se)
    if table.has("z" + suffix) and (open_rows := np.isnan(signed)).any():
        signed = np.where(open_rows, table.numbers("z" + suffix, infinite=True), signed)
    for test, needs in (("t", "df"), ("r", "n")):
        if table.has(test + suffix, needs + suffix) and np.isnan(signed).any():
            signed = _add_test(table, test, suffix, signed, columns)
    columns["sign"] = np.sign(np.where(np.isnan(signed), columns.get("estimate", np.nan), signed))
    z = np.abs(signed)
    reading = Reading(z, z, z)
    if table.has("p" + suffix) and (open_rows := np.isnan(z)).any():
        from_p = _read_p(table, suffix, open_rows, columns)
        reading = Reading(*(np.where(open_rows, part, z) for part in from_p))
    return reading, columns


def _estimates_as_z(table: Table, suffix: str, estimate: Floats, se: Floats) -> Floats:
    if table.has("se" + suffix) or table.has("variance" + suffix):
        return estimate / se
    low, high = interval_limits(table, estimate, suffix)
    if intervals_are_ratios(estimate, low, high):
        table.note("The intervals are symmetric in logs, so estimates were read as ratios.")
        return np.log(estimate) / (se * np.log(high / low) / (high - low))
    return estimate / se


def interval_limits(table: Table, estimate: Floats, suffix: str = "") -> tuple[Floats, Floats]:
    low, high = table.numbers("ci_low" + suffix), table.numbers("ci_high" + suffix)
    outside = (estimate < low) | (estimate > high)
    table.refuse(outside, "estimate" + suffix, "lies outside its own interval. Correct the row.")
    return low, high


def intervals_are_ratios(estimate: Floats, low: Floats, high: Floats) -> bool:
    """An interval that is symmetric in logs belongs to a ratio, whose null is 1."""
    whole = ~np.isnan(estimate + low + high) & (high > low)
    estimate, low, high = estimate[whole], low[whole], high[whole]
    if not (whole.any() and (low > 0).all()):
        return False
    from_mean = np.abs(estimate - (low + high) / 2) / (high - low)
    from_geometric_mean = np.abs(estimate - np.sqrt(low * high)) / (high - low)
    return bool(from_geometric_mean.sum() < from_mean.sum() / 2)


def _add_test(
    table: Table, test: str, suffix: str, signed: Floats, columns: dict[str, Column]
) -> Floats:
    statistic = t = table.numbers(test + suffix)
    open_rows = np.isnan(signed)
    if test == "t":
        df = table.numbers("df" + suffix)
        table.refuse(open_rows & (df <= 0), "df" + suffix, "must be above zero. Correct it.")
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
    relation[table.flags("truncated" + suffix) & (relation == "=")] = "<"
    if table.has("p_decimals" + suffix):
        given = table.numbers("p_decimals" + suffix, infinite=True)
        decimals = np.where(np.isnan(given), decimals, given)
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
