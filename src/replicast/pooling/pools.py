"""From a table's rows or trials to a pool for each group, with every gap accounted for."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from replicast.core.account import Account
from replicast.core.options import Options, Source
from replicast.errors import ConvergenceError, InputError
from replicast.numerics.arrays import Ints, Labels, group
from replicast.pooling.formula import parse_formula
from replicast.pooling.models.bayes import Bayes, fit_bayes, weak_priors
from replicast.pooling.models.mixed import fit_site
from replicast.pooling.models.next_study import NextStudy, Original, compare_original, next_study
from replicast.pooling.models.reml import Reml, fit_reml
from replicast.pooling.models.selection import Selection, fit_selection
from replicast.pooling.models.sites import Sites
from replicast.pooling.site_table import read_site_table
from replicast.pooling.trials import read_trials
from replicast.render.phrases import listed
from replicast.spelling import spelled
from replicast.tables.roles import simplify

_NAMES_OF_ORIGINAL = ("original", "originalstudy")


@dataclass(frozen=True)
class PoolOptions:
    level: float = 0.95
    alpha: float = 0.05
    power: float = 0.8
    priors: Mapping[str, Any] = field(default_factory=dict)
    """Replacements for the weak priors on "mean" and "tau". None is flat."""
    steps: tuple[float, ...] = ()
    """Of the selection model, which is fitted only where there are some."""
    favoured: str | None = None
    """By default, the sign of the pooled effect."""


class Failure(NamedTuple):
    """A site whose trials gave no estimate."""

    group: str
    site: str
    reason: str


@dataclass(frozen=True, eq=False)
class Pool:
    """One group's analyses, as in `MetaResult`. Without groups its `name` is ""."""

    name: str
    sites: Sites
    bayes: Bayes
    reml: Reml
    design: NextStudy
    original: Original | None
    selection: Selection | None


def pool_sites(
    name: str, sites: Sites, settings: PoolOptions, original: tuple[str, float, float] | None = None
) -> Pool:
    """`original` is a name, an estimate and a standard error that are not among `sites`."""
    level, alpha = settings.level, settings.alpha
    bayes = fit_bayes(sites, weak_priors(sites)._replace(**settings.priors), level)
    reml, selection = fit_reml(sites, level), None
    if settings.steps:
        favoured = settings.favoured or ("positive" if reml.mean.value >= 0 else "negative")
        selection = fit_selection(sites, settings.steps, favoured, reml.tau2, level)
    return Pool(
        name=name,
        sites=sites,
        bayes=bayes,
        reml=reml,
        design=next_study(sites, bayes, alpha, settings.power),
        original=compare_original(*original, bayes, alpha, level) if original else None,
        selection=selection,
    )


class GroupedSites(NamedTuple):
    groups: Sequence[tuple[str, Sites]]
    effect_name: str
    account: Account
    failed: Sequence[Failure] = ()


def sites_from_table(
    source: Source, site: str | None, by: str | None, options: Options
) -> GroupedSites:
    table = read_site_table(source, options.layout, site, by)
    regular, rows = np.zeros(len(table.n), bool), table.rows
    sites = Sites(table.site, table.estimate, table.se, table.n, regular, rows)
    groups = [(name, sites[at]) for name, at in _split(table.group)]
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
        behind = np.fromiter(rows, object)
        sites = Sites(np.array(names, object), estimate, se, n, singular > 0, behind)
        groups.append((label, sites))
    return GroupedSites(groups, trials.names[column], account, failed)


def _split(labels: Labels) -> Iterator[tuple[str, Ints]]:
    """Each distinct label with its rows, in order of appearance."""
    codes, names = group(labels)
    ends = np.cumsum(np.bincount(codes))
    return zip(names, np.split(np.argsort(codes, kind="stable"), ends[:-1]), strict=False)


def pool_groups(
    found: GroupedSites, settings: PoolOptions, original: str | tuple[float, float] | None
) -> tuple[list[Pool], Account]:
    groups, account = found.groups, found.account
    names = [name for _, sites in groups for name in sites.name]
    wanted, outside = _find_original(original, names, is_grouped=len(groups) > 1)
    pools, small = [], []
    for label, sites in groups:
        apart = np.array([name in wanted for name in sites.name], dtype=bool)
        if apart.sum() > 1:
            raise InputError(
                f"{account.source}: {apart.sum()} rows are named {sites.name[apart][0]!r}. Keep "
                f"one original, or give {spelled('original', 'none')} to pool them all."
            )
        if len(sites) - apart.sum() < 2:
            small.append(label)
            for at in map(np.atleast_1d, sites.rows):
                account = account.exclude("its group has fewer than two sites to pool", at)
            continue
        first = next(
            zip(sites.name[apart], sites.estimate[apart], sites.se[apart], strict=True), None
        )
        held = (first[0], float(first[1]), float(first[2])) if first else outside
        try:
            pools.append(pool_sites(label, sites[~apart], settings, held))
        except InputError as error:
            if label:
                error.args = (f"Group {label!r}: {error}",)
            raise
    if not pools:
        raise _too_few(
            account, len(names) if len(groups) <= 1 else None, bool(wanted), found.failed
        )
    if small:
        account = account.note(f"Too few sites to pool: {listed(small)}.")
    if wanted and original is None:
        account = account.note(
            f"The site {min(wanted)!r} was compared with the pool, not added to it. "
            f"{spelled('original', 'none')} pools it."
        )
    return pools, account


def _find_original(
    original: str | tuple[float, float] | None, names: Sequence[str], *, is_grouped: bool
) -> tuple[set[str], tuple[str, float, float] | None]:
    """The names of the sites to hold apart, or else an original from outside the table."""
    if original is None:
        return {name for name in names if simplify(name) in _NAMES_OF_ORIGINAL}, None
    if isinstance(original, str | int):
        text = str(original).strip()
        alike = {name for name in names if name.casefold() == text.casefold()}
        if alike or text == "none":
            return {text} & alike or alike, None
    try:
        parts = re.split(r"[,;\s]+", text) if isinstance(original, str | int) else original
        estimate, se = map(float, parts)
    except (TypeError, ValueError):
        raise InputError(
            f"is {original!r}. Give its estimate and se, like 0.62,0.21, or one of "
            f"the sites: {listed(list(dict.fromkeys(names)), last='or')}.",
            option="original",
        ) from None
    if not (math.isfinite(estimate + se) and se > 0):
        raise InputError("needs a finite estimate and an se above zero.", option="original")
    if is_grouped:
        raise InputError(f"must name a row in each group of {spelled('by')}.", option="original")
    return set(), ("original", estimate, se)


def _too_few(
    account: Account, count: int | None, has_original: bool, failed: Sequence[Failure]
) -> InputError:
    found = "no group has that many" if count is None else f"it has {count - has_original}"
    besides = " besides the original" if has_original else ""
    lost = [f"{failure.site} ({failure.reason})" for failure in failed]
    remedy = "Add sites, or for one finding use `replicast forecast`."
    if count is None:
        remedy = f"Check {spelled('by')}."
    if count == 0 and account.excluded:
        remedy = f"Every row was excluded: {listed(list(account.excluded))}."
    if lost:
        remedy = (
            f"No fit for {listed(lost, most=3)}. Check {spelled('formula')} and {spelled('site')}."
        )
    return InputError(
        f"{account.source}: pooling needs at least two sites, and {found}{besides}. {remedy}"
    )
