"""A table with a row for each site: which columns hold its estimate, and on what scale."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from replicast.core.account import Account
from replicast.core.options import Layout, Source
from replicast.errors import InputError
from replicast.numerics import tails
from replicast.numerics.arrays import Floats, Ints, Labels
from replicast.pooling.site_labels import read_with_sites
from replicast.spelling import spelled
from replicast.tables import values
from replicast.tables.estimates import (
    RATIOS,
    interval_limits,
    intervals_are_ratios,
    log_ratios,
    ratio_without_interval,
    standard_errors,
)
from replicast.tables.findings import ESTIMATE_ROLES, STATISTIC_ROLES, sample_sizes
from replicast.tables.roles import Roles, match_roles, simplify
from replicast.tables.table import Table

_ROLES: Roles = {**ESTIMATE_ROLES, "r": STATISTIC_ROLES["r"], "n": STATISTIC_ROLES["n"]}
_SPREADS = ("se", "variance", "ci_low", "ci_high")
_GENERAL = tuple(map(simplify, ("estimate", *ESTIMATE_ROLES["estimate"])))
_MEASURES = {
    *("d", "g", "cohensd", "cohend", "hedgesg", "smd", "md", "meandifference", "difference"),
    *("diff", "rd", "fisherz", "fishersz", "zr", "slope", "te", "y"),
    *(log + ratio for log in ("", "log", "ln") for ratio in RATIOS),
}
_SUMMARY = re.compile(
    r"(overall|pooled|combined|summary|(sub)?total|meta-analy(sis|tic)|[rfc]e model|"
    r"(random|fixed|common)[- ]effects?)( (effect|estimate|model|mean))* *(\(.*)?$",
    re.IGNORECASE,
)
_LARGEST = 1e100
_WIDEST_RATIO = 1e12
_NEEDED = (
    "a row for each site with estimate and se (or variance, or ci_low and ci_high; or r and n)"
)


@dataclass(frozen=True)
class SiteTable:
    """The usable rows of a table. Without a column of groups, `group` is "" throughout."""

    site: Labels
    group: Labels
    estimate: Floats
    se: Floats
    n: Floats
    rows: Ints
    effect_name: str
    account: Account


def read_site_table(source: Source, layout: Layout, site: str | None, by: str | None) -> SiteTable:
    table = _with_one_effect(read_with_sites(source, _ROLES, layout, site, by))
    n = sample_sizes(table, "n")
    estimate, se, effect_name = _effects(table, n)
    names, groups = table.labels("site"), table.labels("by", merge_case=True)
    gaps = {
        "a summary of the other rows": np.array([bool(_SUMMARY.match(name)) for name in names]),
        "no estimate": np.isnan(estimate),
        "no standard error": np.isnan(se),
    }
    if table.has("by"):
        gaps[f"no {table.header('by')}"] = groups == ""
    account, kept = table.account, np.ones(len(table), dtype=bool)
    for reason, missing in gaps.items():
        account = account.exclude(reason, table.rows[missing & kept])
        kept &= ~missing
    _check_sizes(table, estimate[kept], se[kept])
    pairs = [(g, name) for g, name in zip(groups[kept], names[kept], strict=True) if name]
    if repeated := sum(count for count in Counter(pairs).values() if count > 1):
        if 2 * repeated > kept.sum():
            raise _repeated_sites(table, list(zip(groups, names, strict=True)))
        account = account.note(f"{repeated:,} rows share a site's name; each counted as its own.")
    shown = [name or f"row {row}" for name, row in zip(names, table.rows, strict=True)]
    labels = np.array(shown, dtype=object)[kept], groups[kept]
    numbers = estimate[kept], se[kept], n[kept]
    return SiteTable(*labels, *numbers, table.rows[kept], effect_name, account)


def _with_one_effect(table: Table) -> Table:
    """Settle which of the table's effects is meant, and the columns of its precision."""
    chosen = table.layout.column
    labels = {role: at for role, at in table.places.items() if role in ("site", "by", "r", "n")}
    taken = {labels[role][0] for role in ("site", "by", "n") if role in labels}
    headers = [header for at, header in enumerate(table.grid.headers) if at not in taken]
    if "estimate" in chosen:
        effects = {table.header("estimate"): _spreads(table, table.header("estimate"), True)}
    elif "r" in chosen:
        effects = {}
    else:
        effects = _candidates(table, headers)
    if len(effects) > 1:
        choices = " or ".join(spelled("column", {"estimate": name}) for name in effects)
        raise InputError(f"{table.source} holds more than one effect. Choose with {choices}.")
    for name, spreads in effects.items():
        if spreads:
            places = match_roles(table.grid.headers, {}, {"estimate": name, **spreads})
            return replace(table, places=labels | places)
    if table.has("r", "n") and "estimate" not in chosen:
        return replace(table, places=labels)
    error = table.lacks(_NEEDED)
    raise InputError(f"{error} For a row for each trial, give {spelled('formula')}.")


def _candidates(table: Table, headers: list[str]) -> dict[str, dict[str, str]]:
    """The headers that could be the estimate, each with the headers of its precision."""
    general = [table.header("estimate")] if table.has("estimate") else []
    measures = [header for header in headers if simplify(header) in _MEASURES]
    if (
        general
        and _holds_numbers(table, general[0])
        and (found := _spreads(table, general[0], True))
    ):
        return {general[0]: found}
    present = set(map(simplify, table.grid.headers))
    suspects = [
        header
        for header in headers
        if header in measures or not present.isdisjoint(chain(*_companions(header).values()))
    ]
    effects = {name: _spreads(table, name, name in measures + general) for name in suspects}
    return {name: found for name, found in effects.items() if found and _holds_numbers(table, name)}


def _holds_numbers(table: Table, header: str) -> bool:
    column = table.grid.column(list(table.grid.headers).index(header))
    return any(re.search(r"\d", values.label(cell)) for cell in column[:200].tolist())


def _companions(header: str) -> Roles:
    """The headers that go with this one: `sed` with `d`, and `vi_r` with `yi_r`."""
    words = re.findall(r"[^\W_]+", header.casefold())
    stems = {"".join(words), "".join(word for word in words if word not in _GENERAL)} - {"", "id"}
    return {
        role: tuple(
            joined
            for name in map(simplify, (role, *ESTIMATE_ROLES[role]))
            for stem in sorted(stems)
            for joined in (name + stem, stem + name)
        )
        for role in _SPREADS
    }


def _spreads(table: Table, header: str, or_plain: bool) -> dict[str, str]:
    """The columns of its precision: the user's, its own, or else (`or_plain`) a bare `se`."""
    headers, chosen = table.grid.headers, table.layout.column
    own = match_roles(headers, {f"own {r}": names for r, names in _companions(header).items()}, {})
    options = [
        {role: table.header(role) for role in _SPREADS if role in chosen and or_plain},
        {role.removeprefix("own "): headers[at[0]] for role, at in own.items()},
        {role: table.header(role) for role in _SPREADS if table.has(role) and or_plain},
    ]
    for found in options:
        if found.keys() & {"se", "variance"} or len(found) == 2:
            return found | ({"ci_level": table.header("ci_level")} if table.has("ci_level") else {})
    return {}


def _effects(table: Table, n: Floats) -> tuple[Floats, Floats, str]:
    if not table.has("estimate"):
        r = table.numbers("r")
        table.refuse(np.abs(r) >= 1, "r", "is not a usable r. It must lie between -1 and 1.")
        table.refuse(n < 4, "n", "is too small. An r needs 4 or more.")
        table.note("Correlations were pooled as Fisher z, and are shown on that scale.")
        return np.arctanh(r), tails.fisher_se(n), f"Fisher z of {table.header('r')}"
    name, estimate = table.header("estimate"), table.numbers("estimate")
    is_ratio = simplify(name) in RATIOS
    if table.has("ci_low", "ci_high"):
        low, high = interval_limits(table, estimate)
        if is_ratio or intervals_are_ratios(estimate, low, high):
            table.note("The estimates are ratios, so their logs were pooled and are shown.")
            return *log_ratios(table, estimate), f"log {name}"
    if is_ratio:
        raise ratio_without_interval(table)
    return estimate, standard_errors(table), name


def _check_sizes(table: Table, estimate: Floats, se: Floats) -> None:
    if not len(se):
        raise InputError(f"{table.source}: no row has both an estimate and its standard error.")
    largest = max(np.abs(estimate).max(), se.max())
    if largest > _LARGEST or se.min() < max(1 / _LARGEST, largest / _WIDEST_RATIO):
        raise InputError(
            f"{table.source} has a standard error of {se.min():.3g} beside values up to "
            f"{largest:.3g}, which is too extreme to pool. Check the units."
        )


def _repeated_sites(table: Table, keys: list[tuple[str, str]]) -> InputError:
    """Several effects from each site are not independent. Name the columns that part them."""
    parting = {}
    for index, header in enumerate(table.grid.headers):
        labels = list(map(values.label, table.grid.column(index).tolist()))
        if len(set(zip(keys, labels, strict=True))) == len(keys) >= 2 * len(set(labels)):
            parting[header] = len(set(labels))
    fewest = [spelled("by", h) for h, n in parting.items() if n == min(parting.values())]
    remedy = "Keep one row for each"
    if not table.has("by"):
        remedy = f"Give {' or '.join(fewest) or spelled('by', 'COLUMN')} to pool each group apart"
    return InputError(
        f"{table.source}: most sites in column {table.header('site')!r} have several rows. "
        f"{remedy}, or give {spelled('site', 'none')} if every row is an independent study."
    )
