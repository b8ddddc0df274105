"""From a table's rows or trials to a pool for each group, with every gap accounted for."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from replicast.core.account import Account
from replicast.core.options import Options, Progress, Source
from replicast.errors import ConvergenceError, InputError
from replicast.numerics.arrays import Column, Ints, Labels, group
from replicast.pooling.formula import parse_formula
from replicast.pooling.models.mixed import fit_site
from replicast.pooling.models.sites import Sites
from replicast.pooling.original import Given, find_original
from replicast.pooling.pool import Pool, PoolOptions, pool_sites
from replicast.pooling.shown import Display
from replicast.pooling.site_table import SiteTable
from replicast.pooling.trials import read_trials
from replicast.render.phrases import listed
from replicast.spelling import spelled


class Failure(NamedTuple):
    """A site whose trials gave no estimate."""

    group: str
    site: str
    reason: str


class GroupedSites(NamedTuple):
    groups: Sequence[tuple[str, Sites, Mapping[str, Column]]]
    """Each label, with its sites and their moderators."""
    effect_name: str
    account: Account
    display: Display = Display()
    cluster: str | None = None
    failed: Sequence[Failure] = ()


def sites_from_table(table: SiteTable) -> GroupedSites:
    known = {"name": table.site, "n": table.n, "rows": table.rows, "cluster": table.cluster}
    sites = Sites.of(table.estimate, table.se, **known)
    groups = [
        (label, sites[at], {name: values[at] for name, values in table.moderators.items()})
        for label, at in _split(table.group)
    ]
    display = Display(table.scale, table.measure, table.unit, table.as_printed)
    return GroupedSites(groups, table.effect_name, table.account, display, table.cluster_name)


def sites_from_trials(
    source: Source,
    formula: str,
    term: str | None,
    site: str | None,
    by: str | None,
    options: Options,
) -> GroupedSites:
    trials = read_trials(source, parse_formula(formula), options.layout, site, by)
    column, account = trials.column_of(term), trials.account
    groups: list[tuple[str, Sites, Mapping[str, Column]]] = []
    failed, done = [], 0
    for label, members in _split(trials.group):
        names, fits, rows = [], [], []
        for name, within in _split(trials.site[members]):
            at = members[within]
            random = [(grouping, codes[at], part[at]) for grouping, codes, part in trials.random]
            try:
                fits.append(fit_site(trials.response[at], trials.fixed[at], column, random))
                names.append(name)
                rows.append(trials.rows[at])
            except ConvergenceError as error:
                failed.append(Failure(label, name, str(error)))
                account = account.exclude("its site could not be fitted", trials.rows[at])
            done += len(at)
            if options.progress:
                options.progress(done, len(trials.rows))
        estimate, se, singular = np.reshape(fits, (-1, 3)).T
        n = np.array(list(map(len, rows)), dtype=float)
        known = {"name": np.array(names, object), "rows": np.fromiter(rows, object)}
        groups.append((label, Sites.of(estimate, se, n=n, singular=singular > 0, **known), {}))
    return GroupedSites(groups, trials.names[column], account, failed=failed)


def _split(labels: Labels) -> Iterator[tuple[str, Ints]]:
    """Each distinct label with its rows, in order of appearance."""
    codes, names = group(labels)
    ends = np.cumsum(np.bincount(codes))
    return zip(names, np.split(np.argsort(codes, kind="stable"), ends[:-1]), strict=False)


def pool_groups(
    found: GroupedSites, options: PoolOptions, original: Given, progress: Progress | None
) -> tuple[list[Pool], Account]:
    groups, account, display = found.groups, found.account, found.display
    names = [name for _, sites, _ in groups for name in sites.name]
    largest_se = max((sites.se.max(initial=0) for _, sites, _ in groups), default=0)
    wanted, typed = find_original(original, names, display, largest_se)
    if typed and len(groups) > 1:
        raise InputError(f"must name a row in each group of {spelled('by')}.", option="original")
    pools, small, unmoderated = [], [], []
    for done, (label, sites, moderators) in enumerate(groups, 1):
        apart = np.array([name in wanted for name in sites.name], dtype=bool)
        first, rest = sites[apart], sites[~apart]
        if len(first) > 1 and not typed:
            raise InputError(
                f"{account.source}: {len(first)} rows are named {first.name[0]!r}. Keep "
                f"one original, or give {spelled('original', 'none')} to pool them all."
            )
        if rest.independent < 2:
            small.append(label)
            reason = f"its group has fewer than two {display.units} to pool"
            account = _without(account, reason, sites)
            continue
        held = (first.name[0], float(first.estimate[0]), float(first.se[0])) if len(first) else None
        if typed:
            held = ("original", *typed)
            account = _without(account, "the original, whose numbers were given", first)
        kept = {name: values[~apart] for name, values in moderators.items()}
        try:
            pools.append(pool_sites(label, rest, options, held, kept))
        except InputError as error:
            if not label:
                raise
            if error.option != "moderator":
                error.args = (f"Group {label!r}: {error}",)
                raise
            unmoderated.append(label)
            pools.append(pool_sites(label, rest, options, held))
        if progress and len(groups) > 1:
            progress(done, len(groups))
    if not pools:
        raise _too_few(found, account, wanted)
    if small:
        account = account.note(f"Too few {display.units} to pool: {listed(small)}.")
    if unmoderated:
        where = listed(unmoderated, most=5)
        account = account.note(f"The moderators vary too little to be fitted in {where}.")
    if wanted and original is None:
        account = account.note(
            f"The {display.unit} {min(wanted)!r} was compared with the pool, not added to it. "
            f"{spelled('original', 'none')} pools it."
        )
    return pools, account


def _without(account: Account, reason: str, sites: Sites) -> Account:
    return account.exclude(reason, np.hstack(sites.rows.tolist())) if len(sites) else account


def _too_few(found: GroupedSites, account: Account, originals: set[str]) -> InputError:
    units, held, remedy = found.display.units, "no group has that many", f"Check {spelled('by')}."
    if len(found.groups) <= 1:
        count = sum(name not in originals for _, sites, _ in found.groups for name in sites.name)
        held, remedy = f"it has {count}", f"Add {units}, or for one finding use forecast."
        if count > 1:
            held = f"all its rows share one {found.cluster!r}"
            remedy = f"Give {spelled('cluster', 'none')} if they are independent."
        if count == 0 and account.excluded:
            remedy = f"Every row was excluded: {listed(list(account.excluded))}."
    if lost := [f"{failure.site} ({failure.reason})" for failure in found.failed]:
        remedy = (
            f"No fit for {listed(lost, most=3)}. Check {spelled('formula')} and {spelled('site')}."
        )
    besides = " besides the original" if originals else ""
    return InputError(
        f"{account.source}: pooling needs at least two {units}, and {held}{besides}. {remedy}"
    )
