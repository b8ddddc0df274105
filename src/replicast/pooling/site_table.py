"""A table with a row for each study or site: its effect, its labels and its moderators."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from replicast.core.account import Account
from replicast.core.options import Layout, Source
from replicast.errors import InputError
from replicast.numerics.arrays import Bools, Column, Floats, Ints, Labels
from replicast.spelling import spelled
from replicast.tables import values
from replicast.tables.effects import ARM_ROLES, Measure
from replicast.tables.identifiers import label_column
from replicast.tables.roles import match_roles
from replicast.tables.rows import Rows, read_rows
from replicast.tables.table import NO_COLUMN, Table, read_table
from replicast.tables.vocabulary import STATISTIC_ROLES, STUDY_NAMES, Roles, simplify

Shown = Literal["linear", "log", "fisher-z"]

SITE_ROLES: Roles = {"site": ("site", *STUDY_NAMES), "by": ()}
_ROLES = {**STATISTIC_ROLES, **ARM_ROLES}
_CLUSTERS = ("paper", "paper id", "article", "article id", "study", "study id", "doi", "pmid")
_PLACE = re.compile(r"lab(?!el)|site|cent(re|er)|school|team")
_INTERVAL = re.compile(r"\W+\d\d ?% ?CI\W*$")
_SCALES: dict[str, Shown] = {"log-ratio": "log", "fisher-z": "fisher-z"}
_LARGEST = 1e100
_WIDEST_RATIO = 1e12
_NEEDED = (
    "a row for each study with estimate and se (or variance, or an interval; or r and n; or the "
    "counts or means of two arms)"
)


@dataclass(frozen=True)
class SiteTable:
    """The usable rows of a table. Without their columns, `group` and `cluster` are ""."""

    site: Labels
    group: Labels
    cluster: Labels
    estimate: Floats
    se: Floats
    n: Floats
    rows: Ints
    moderators: dict[str, Column]
    """By header: numbers, or else labels."""
    effect_name: str
    scale: Shown
    measure: str
    as_printed: bool
    """Whether the table holds this scale itself, and not ratios, correlations or arms."""
    cluster_name: str | None
    unit: Literal["site", "study"]
    account: Account


def read_site_table(
    source: Source,
    layout: Layout,
    site: str | None,
    by: str | None,
    *,
    measure: Measure | None = None,
    cluster: str | None = None,
    moderators: Sequence[str] = (),
) -> SiteTable:
    table = _with_labels(read_with_sites(source, _ROLES, layout, site, by))
    with table.checking():
        rows = read_rows(table, for_pooling=True, measure=measure)
        by_header = dict(_moderator(table, name) for name in moderators)
    if not rows.name or np.isnan(rows.se).all():
        raise _nothing_to_pool(table, rows)
    names, groups = table.labels("site"), table.labels("by", merge_case=True)
    gaps = {**rows.unusable, "no estimate": np.isnan(rows.estimate)}
    gaps["no standard error"] = np.isnan(rows.se)
    for header, column in (({table.header("by"): groups} if by else {}) | by_header).items():
        gaps[f"no {header}"] = column == "" if column.dtype == object else np.isnan(column)
    kept = ~np.any(list(gaps.values()), axis=0)
    _check_sizes(table, rows.estimate[kept], rows.se[kept])
    cluster_name, clusters = _clusters(table, cluster, groups, kept)
    is_place = table.has("site") and bool(_PLACE.match(simplify(table.header("site"))))
    if cluster is None and (is_place or not cluster_name):
        _check_repeats(table, names, groups, kept)
    account, left = table.account, np.ones(len(table), dtype=bool)
    for reason, missing in gaps.items():
        account = account.exclude(reason, table.rows[missing & left])
        left &= ~missing
    labels = zip(names, clusters, table.rows, strict=True)
    shown = np.array([name or paper or f"row {row}" for name, paper, row in labels], dtype=object)
    scale = _SCALES.get(rows.scale, "linear")
    as_printed = (
        "estimate" in rows.columns
        and np.array_equal(rows.columns["estimate"][kept], rows.estimate[kept])
        and rows.name != rows.measure
    )
    prefix = {"log": "log ", "fisher-z": "Fisher z of "}.get(scale, "")
    return SiteTable(
        site=shown[kept],
        group=groups[kept],
        cluster=clusters[kept],
        estimate=rows.estimate[kept],
        se=rows.se[kept],
        n=rows.n[kept],
        rows=table.rows[kept],
        moderators={header: column[kept] for header, column in by_header.items()},
        effect_name=prefix * (not as_printed) + _INTERVAL.sub("", rows.name),
        scale=scale,
        measure=rows.measure,
        as_printed=as_printed,
        cluster_name=cluster_name,
        unit="site" if is_place else "study",
        account=account,
    )


def read_with_sites(
    source: Source, roles: Roles, layout: Layout, site: str | None, by: str | None
) -> Table:
    """A table with the roles "site" and "by" besides `roles`. The site "none" means no column."""
    named = {role: name for role, name in (("site", site), ("by", by)) if name}
    chosen = {"by": NO_COLUMN, **layout.column, **named}
    return read_table(source, {**SITE_ROLES, **roles}, replace(layout, column=chosen))


def _with_labels(table: Table) -> Table:
    """Whatever its header, a column that tells the rows apart names them."""
    if table.has("site") or "site" in table.off or (at := label_column(table.grid)) is None:
        return table
    labels = [label for label in map(values.label, table.grid.column(at).tolist()) if label]
    is_distinct = len(set(labels)) == len(labels) > 0
    return replace(table, places={**table.places, "site": [at]}) if is_distinct else table


def _named(table: Table, role: str, name: str) -> Table:
    if not (places := match_roles(table.grid.headers, {}, {role: name})):
        raise table.lacks(f"the column {name!r}")
    return replace(table, places=places)


def _moderator(table: Table, name: str) -> tuple[str, Column]:
    role = f"moderator {name}"
    named = _named(table, role, name)
    is_numeric = named.holds_numbers(role)
    return named.header(role), (
        named.numbers(role) if is_numeric else named.labels(role, merge_case=True)
    )


def _clusters(
    table: Table, name: str | None, groups: Labels, kept: Bools
) -> tuple[str | None, Labels]:
    """The user's column, or else the first of papers or studies in which a label is repeated."""
    if name is None and "site" not in table.off:
        present = set(map(simplify, table.grid.headers))
        for known in (known for known in _CLUSTERS if simplify(known) in present):
            labels = _named(table, "cluster", known).sample(1).labels("cluster")
            if "year" in present and known == "study":
                # One author's studies of different years are different studies.
                years = _named(table, "year", "year").sample(1).labels("year")
                labels = np.where(labels == "", "", labels + " " + years)
            if _repeats(labels[kept], groups[kept]):
                name = known
                break
    if name is None or name == NO_COLUMN:
        return None, table.labels("cluster")
    named = _named(table, "cluster", name)
    return named.header("cluster"), named.labels("cluster")


def _repeats(names: Labels, groups: Labels) -> int:
    pairs = Counter(pair for pair in zip(groups, names, strict=True) if pair[1])
    return sum(count for count in pairs.values() if count > 1)


def _nothing_to_pool(table: Table, rows: Rows) -> InputError:
    if not rows.name and not np.isnan(rows.reading.low).all():
        return InputError(
            f"{table.source} has tests, but not the size and direction of their effects. Add a "
            "column estimate, or give t and df."
        )
    return InputError(
        f"{table.lacks(_NEEDED)} For a row for each trial, give {spelled('formula')}."
    )


def _check_sizes(table: Table, estimate: Floats, se: Floats) -> None:
    if not len(se):
        raise InputError(f"{table.source}: no row has both an estimate and its standard error.")
    largest = max(np.abs(estimate).max(), se.max())
    if largest > _LARGEST or se.min() < max(1 / _LARGEST, largest / _WIDEST_RATIO):
        raise InputError(
            f"{table.source} has a standard error of {se.min():.3g} beside values up to "
            f"{largest:.3g}, which is too extreme to pool. Check the units."
        )


def _check_repeats(table: Table, names: Labels, groups: Labels, kept: Bools) -> None:
    """Several effects from each site are not independent. Name the columns that part them."""
    if 2 * (repeated := _repeats(names[kept], groups[kept])) <= kept.sum():
        if repeated:
            table.note(f"{repeated:,} rows share a name; each counted as its own study.")
        return
    keys, parting = list(zip(groups[kept], names[kept], strict=True)), {}
    for index, header in enumerate(table.grid.headers):
        labels = list(map(values.label, table.grid.column(index)[kept].tolist()))
        if len(set(zip(keys, labels, strict=True))) == len(keys) >= 2 * len(set(labels)):
            parting[header] = len(set(labels))
    fewest = [spelled("by", h) for h, n in parting.items() if n == min(parting.values())]
    apart = f"{' or '.join(fewest)} to pool each group apart, " * bool(
        fewest and not table.has("by")
    )
    header = table.header("site")
    raise InputError(
        f"{table.source}: most names in column {header!r} have several rows. Give {apart}"
        f"{spelled('cluster', header)} to pool them all as related, or {spelled('site', 'none')} "
        "if every row is an independent study."
    )
