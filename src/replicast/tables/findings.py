"""A table with a row for each finding."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

import numpy as np

from replicast.core.account import Account
from replicast.core.findings import (
    NOT_A_DISCOVERY_CLAIM,
    Findings,
    Reading,
)
from replicast.core.options import Layout, Scale
from replicast.core.paper_labels import paper_of
from replicast.numerics.arrays import Column, Floats
from replicast.tables.effects import ARM_ROLES
from replicast.tables.grid import Grid
from replicast.tables.identifiers import row_labels
from replicast.tables.rows import read_rows
from replicast.tables.table import Table
from replicast.tables.vocabulary import (
    STATISTIC_ROLES as STATISTIC_ROLES,
    Roles,
    simplify,
)

CONTEXT_ROLES: Roles = {
    "paper": (
        *("pmid", "pubmed id", "medline pmid", "doi", "paper id", "article", "article id"),
        *("pm", "di"),
    ),
    "field": ("discipline",),
    "secondary_data": (),
    "original_authors": (),
}
FINDING_ROLES: Roles = {
    **STATISTIC_ROLES,
    **CONTEXT_ROLES,
    "replication_n": ("n replication", "repeat n"),
    "z_low": (),
    "z_high": (),
    "text": (
        *("abstract", "sentence", "result", "full text", "body", "raw result", "abstract text"),
        *("abstract note", "ab"),
    ),
    "journal": (
        "journal name",
        "journal title",
        "source title",
        "publication title",
        "source",
        "so",
    ),
    "year": (
        "publication year",
        "pub year",
        "published year",
        "pub date",
        "publication date",
        "py",
    ),
    "publication_type": ("document type", "article type", "item type", "doctype", "dt"),
    **dict.fromkeys(NOT_A_DISCOVERY_CLAIM, ()),
}
NEEDED = "estimate with se or an interval, z, t and df, F and two df, chi2 and df, r and n, or p"
_WAYS = (
    *("estimate se", "estimate variance", "estimate ci_low ci_high", "estimate ci", "z", "t df"),
    *("t df2", "f df1 df2", "f df df2", "chi2 df", "chi2 df1", "r n", "p"),
)


def finding_roles(keep: Sequence[str] = ()) -> Roles:
    return {**dict.fromkeys(keep, ()), **FINDING_ROLES, **ARM_ROLES}


def names_a_statistic(roles: Container[str]) -> bool:
    """Whether headers alone show a table of findings."""
    return any(all(role in roles for role in way.split()) for way in _WAYS)


def has_statistic(table: Table, arm: str = "") -> bool:
    """Whether some row could be read, by the headers and the first cells."""
    if names_a_statistic({role.removesuffix(arm) for role in table.places if role.endswith(arm)}):
        return True
    first = table.sample(1 + len(table) // 1000)
    first = Table(first.grid, first.places, first.layout, first.off)
    return not np.isnan(read_rows(first, arm).reading.low).all()


def every_row(table: Table, keep: Sequence[str] = ()) -> Findings:
    """A finding for each row that is one, with NaN in `z_low` where it has no usable statistic."""
    with table.checking():
        if table.has("z_low", "z_high", "z"):
            (reading, columns), unusable = _stored_reading(table), {}
        else:
            rows = read_rows(table)
            reading, columns, unusable = rows.reading, rows.columns, rows.unusable
        p = columns.get("p", np.zeros(1))
        impossible = np.isnan(reading.low) & ((p < 0) | (p > 1))
        # A few such values are slips of a scrape. Many mean that the column holds something else.
        if impossible.sum() > len(table) / 100:
            table.refuse(impossible, "p", "is not a p-value. A p lies between 0 and 1.")
        columns = columns | _context(table, keep)
    findings = Findings(*reading, columns, table.account)
    for reason, lost in unusable.items():
        findings = findings.exclude(
            lost[np.searchsorted(table.rows, findings.columns["row"])], reason
        )
    return findings


def findings_of_options(given: Mapping[str, Column], scale: Scale | None = None) -> Findings:
    """Arrays of one length under the names of their roles, or `d`. Such a p is exact."""
    headers, columns = list(given), list(given.values())
    rows = np.arange(1, len(columns[0]) + 1)
    grid = Grid(headers, columns.__getitem__, rows, Account("", len(rows)))
    chosen = {"estimate" if name == "d" else name: name for name in headers}
    places = {role: [headers.index(name)] for role, name in chosen.items()}
    table = Table(grid, places, Layout(chosen, decimal=".", scale=scale), holds_options=True)
    found = read_rows(table)
    return Findings(*found.reading, found.columns, grid.account.note(*table.notes))


def sample_sizes(table: Table, role: str) -> Floats:
    n = table.numbers(role, counts=True)
    table.refuse(n <= 0, role, "is not a sample size. Correct it, or empty the cell.")
    return n


def _context(table: Table, keep: Sequence[str]) -> dict[str, Column]:
    columns: dict[str, Column] = {"row": table.rows}
    if not table.has("z_low") and (labels := row_labels(table.grid)) is not None:
        columns["label"] = labels
    if table.has("replication_n"):
        columns["replication_n"] = sample_sizes(table, "replication_n")
    for name in ("secondary_data", "original_authors", *NOT_A_DISCOVERY_CLAIM):
        if table.has(name):
            columns[name] = table.flags(name)
    if "source" in map(str.lower, table.grid.headers) and "reportedp" in "".join(
        map(simplify, table.grid.headers)
    ):
        # statcheck calls the paper its source.
        source = [header.lower() for header in table.grid.headers].index("source")
        table = replace(table, places={"paper": [source], **table.places})
    for name in ("paper", "field", *keep):
        if table.has(name):
            columns[name] = table.labels(
                name,
                merge_case=name != "paper",
                unify=paper_of if name == "paper" and not table.has("z_low") else None,
            )
        elif name in keep:
            raise table.lacks(f"the column {name!r}")
    if "paper" in columns and "paper" not in keep and not any(columns["paper"]):
        del columns["paper"]
    return columns


def _stored_reading(table: Table) -> tuple[Reading, dict[str, Column]]:
    """A table that replicast wrote already holds its readings."""
    z, low = table.numbers("z"), table.numbers("z_low")
    high = table.numbers("z_high", infinite=True)
    columns = {"sign": np.sign(z)} | ({"n": sample_sizes(table, "n")} if table.has("n") else {})
    return Reading(np.abs(z), low, np.where(np.isnan(high), np.inf, high)), columns
