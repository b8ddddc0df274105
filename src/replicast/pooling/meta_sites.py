"""The sites that `meta` pools: the rows of a table, or a mixed model for each site's trials."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from replicast.core.account import Account
from replicast.core.options import Options, Source
from replicast.errors import ConvergenceError
from replicast.numerics.arrays import Ints, Labels, group
from replicast.pooling.formula import parse_formula
from replicast.pooling.meta_result import Failure
from replicast.pooling.models.mixed import fit_site
from replicast.pooling.models.sites import Sites
from replicast.pooling.site_table import read_site_table
from replicast.pooling.trials import read_trials


class Group(NamedTuple):
    label: str
    sites: Sites
    rows: Sequence[Ints]
    """Of the table, behind each site."""


class GroupedSites(NamedTuple):
    groups: Sequence[Group]
    effect_name: str
    account: Account
    failed: Sequence[Failure] = ()


def sites_from_table(
    source: Source, site: str | None, by: str | None, options: Options
) -> GroupedSites:
    table = read_site_table(source, options.layout, site, by)
    sites = Sites(table.site, table.estimate, table.se, table.n, np.zeros(len(table.n), bool))
    groups = [
        Group(name, sites[at], list(table.rows[at, None])) for name, at in _split(table.group)
    ]
    return GroupedSites(groups, table.effect_name, table.account)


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
    groups, failed, done = [], [], 0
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
        sites = Sites(np.array(names, object), estimate, se, n, singular > 0)
        groups.append(Group(label, sites, rows))
    return GroupedSites(groups, trials.names[column], account, failed)


def _split(labels: Labels) -> Iterator[tuple[str, Ints]]:
    """Each distinct label with its rows, in order of appearance."""
    codes, names = group(labels)
    ends = np.cumsum(np.bincount(codes))
    return zip(names, np.split(np.argsort(codes, kind="stable"), ends[:-1]), strict=False)
