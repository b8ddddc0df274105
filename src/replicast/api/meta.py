"""What do these labs show together?"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, Unpack

import numpy as np

from replicast.account import Account
from replicast.api.design import check_power
from replicast.api.options import Common, Options, Progress, analysis, check_share, parse_settings
from replicast.api.sources import resolve
from replicast.errors import ConvergenceError, InputError
from replicast.models.meta.mixed import fit_site
from replicast.models.meta.pool import Failure, MetaResult, Pool, Settings, pool_sites
from replicast.models.meta.sites import Sites
from replicast.numerics.arrays import Ints, Labels, group
from replicast.numerics.priors import Beta, Normal, Prior, parse_prior
from replicast.read.formula import parse_formula
from replicast.read.layout import Source
from replicast.read.roles import simplify
from replicast.read.site_table import read_site_table
from replicast.read.trials import Trials, read_trials
from replicast.show.phrases import listed

_USUAL_STEP = 0.025
_MOST_STEPS = 12
_NAMES_OF_ORIGINAL = ("original", "originalstudy")

Group = tuple[str, Sites, Sequence[Ints]]
"""A group's label, its sites, and the rows of the table behind each site."""


@analysis
def meta(
    source: Source,
    /,
    *,
    formula: str | None = None,
    site: str | None = None,
    term: str | None = None,
    by: str | None = None,
    original: str | tuple[float, float] | None = None,
    prior: str | Sequence[str] | Mapping[str, str] = (),
    selection: bool = False,
    steps: Sequence[float] = (),
    favoured: Literal["positive", "negative"] | None = None,
    alpha: float = 0.05,
    power: float = 0.8,
    **common: Unpack[Common],
) -> MetaResult:
    """Pool the estimates of several sites with a random-effects model.

    Parameters
    ----------
    source
        A table with a row for each site, or with `formula` a row for each trial.
    formula
        An lme4-style model to fit at each site, like "y ~ scale(x) + (1|subject) + (x||item)".
    site
        The column that names the sites. "none" makes every row a site of its own.
    term
        The coefficient of `formula` to pool; by default the first slope.
    by
        A column whose groups are each pooled apart.
    original
        The site that is the original study, or its (estimate, se). It is compared with the pool,
        not added to it. A site named "original" is taken as such unless this is "none".
    prior
        "flat", or replacements for the weak defaults: {"mean": "normal(0, 1)", "tau":
        "half-normal(0.5)"}.
    selection
        Also fit the step-function selection model. `steps` and `favoured` imply it.
    steps
        The one-sided p-values at which the chance of publication changes; by default .025.
    favoured
        The sign that journals preferred; by default the pooled effect's.
    alpha, power
        The two-sided test and the target power of the next study.
    """
    options = Options(**common)
    check_share("--alpha", alpha, example=0.05)
    check_power(power, alpha)
    if favoured not in (None, "positive", "negative"):
        raise InputError(f"--favoured is {favoured!r}. Give positive or negative.")
    cuts = _steps(steps) if selection or len(steps) or favoured else ()
    settings = Settings(
        level=options.level,
        alpha=alpha,
        power=power,
        priors=_priors(prior),
        steps=cuts,
        favoured=favoured,
    )
    groups: list[Group]
    failed: list[Failure] = []
    if formula is None:
        if term is not None:
            raise InputError("--term names a coefficient of --formula. Give that too.")
        table = read_site_table(resolve(source), options.layout, site, by)
        sites = Sites(table.site, table.estimate, table.se, table.n, np.zeros(len(table.n), bool))
        groups = [(name, sites[at], list(table.rows[at, None])) for name, at in _split(table.group)]
        account, effect_name = table.account, table.effect_name
    else:
        model = parse_formula(formula)
        trials = read_trials(resolve(source), model, options.layout, site, by)
        column = trials.column_of(term)
        groups, failed, account = _fit_sites(trials, column, options.progress)
        effect_name = trials.names[column]
    pools, account = _pool_groups(groups, settings, original, failed, account)
    return MetaResult(
        account=account,
        level=options.level,
        pools=tuple(pools),
        by=account.columns.get("by"),
        alpha=alpha,
        effect_name=effect_name,
        formula=formula,
        failed=tuple(failed),
    )


def _steps(steps: Sequence[float]) -> tuple[float, ...]:
    cuts = sorted({float(step) for step in steps} - {1.0}) or [_USUAL_STEP]
    for cut in cuts:
        check_share("--steps", cut, example=_USUAL_STEP)
    if len(cuts) > _MOST_STEPS:
        raise InputError(f"--steps has {len(cuts)} values. Give at most {_MOST_STEPS}.")
    return tuple(cuts)


def _priors(given: str | Sequence[str] | Mapping[str, str]) -> dict[str, Prior | None]:
    texts: dict[str, str] = {}
    if not isinstance(given, Mapping):
        words = [given] if isinstance(given, str) else given
        texts = dict.fromkeys(("mean", "tau"), "flat") if "flat" in words else {}
        given = [word for word in words if word not in ("flat", "weak")]
        if bare := [word for word in given if "=" not in word]:
            raise InputError(
                f"--prior is {bare[0]!r}. Give flat, or name the parameter: "
                "'mean=normal(0, 1)' or 'tau=half-normal(0.5)'."
            )
    for name, text in parse_settings("--prior", given).items():
        if name not in ("mean", "mu", "tau"):
            raise InputError(f"--prior: {name!r} is not a parameter here. Use mean or tau.")
        texts["tau" if name == "tau" else "mean"] = str(text)
    priors = {name: None if text == "flat" else parse_prior(text) for name, text in texts.items()}
    if not isinstance(priors.get("mean"), Normal | None):
        raise InputError("--prior: the mean's prior must be normal(mean, sd) or flat.")
    if (tau := priors.get("tau")) and (isinstance(tau, Beta) or tau.support[1] <= 0):
        raise InputError("--prior: give tau half-normal(sd), half-cauchy(scale) or uniform(0, b).")
    return priors


def _split(labels: Labels) -> Iterator[tuple[str, Ints]]:
    """Each distinct label with its rows, in order of appearance."""
    codes, names = group(labels)
    ends = np.cumsum(np.bincount(codes))
    return zip(names, np.split(np.argsort(codes, kind="stable"), ends[:-1]), strict=False)


def _fit_sites(
    trials: Trials, column: int, progress: Progress | None
) -> tuple[list[Group], list[Failure], Account]:
    groups: list[Group] = []
    failed, account, done = [], trials.account, 0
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
            if progress:
                progress(done, len(trials.rows))
        estimate, se, singular = np.reshape(fits, (-1, 3)).T
        n = np.array(list(map(len, rows)), dtype=float)
        groups.append((label, Sites(np.array(names, object), estimate, se, n, singular > 0), rows))
    return groups, failed, account


def _pool_groups(
    groups: Sequence[Group],
    settings: Settings,
    original: str | tuple[float, float] | None,
    failed: Sequence[Failure],
    account: Account,
) -> tuple[list[Pool], Account]:
    names = [name for _, sites, _ in groups for name in sites.name]
    wanted, outside = _find_original(original, names, is_grouped=len(groups) > 1)
    pools, small = [], []
    for label, sites, rows in groups:
        apart = np.array([name in wanted for name in sites.name], dtype=bool)
        if apart.sum() > 1:
            raise InputError(
                f"{account.source}: {apart.sum()} rows are named {sites.name[apart][0]!r}. Keep "
                "one original, or give --original none to pool them all."
            )
        if len(sites) - apart.sum() < 2:
            small.append(label)
            for at in rows:
                account = account.exclude("its group has fewer than two sites to pool", at)
            continue
        first = next(
            zip(sites.name[apart], sites.estimate[apart], sites.se[apart], strict=True), None
        )
        held = (first[0], float(first[1]), float(first[2])) if first else outside
        try:
            pools.append(pool_sites(label, sites[~apart], settings, held))
        except InputError as error:
            raise InputError(f"Group {label!r}: {error}" if label else str(error)) from error
    if not pools:
        raise _too_few(account, len(names) if len(groups) <= 1 else None, bool(wanted), failed)
    if small:
        account = account.note(f"Too few sites to pool: {listed(small)}.")
    if wanted and original is None:
        account = account.note(
            f"The site {min(wanted)!r} was compared with the pool, not added to it. "
            "--original none pools it."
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
            f"--original is {original!r}. Give its estimate and se, like 0.62,0.21, or one of "
            f"the sites: {listed(list(dict.fromkeys(names)), last='or')}."
        ) from None
    if not (math.isfinite(estimate + se) and se > 0):
        raise InputError("--original needs a finite estimate and a standard error above zero.")
    if is_grouped:
        raise InputError("With --by, give each group's original a row, and --original its name.")
    return set(), ("original", estimate, se)


def _too_few(
    account: Account, count: int | None, has_original: bool, failed: Sequence[Failure]
) -> InputError:
    found = "no group has that many" if count is None else f"it has {count - has_original}"
    besides = " besides the original" if has_original else ""
    lost = [f"{failure.site} ({failure.reason})" for failure in failed]
    remedy = "Add sites, or for one finding use `replicast forecast`."
    if count is None:
        remedy = "Check --by."
    if count == 0 and account.excluded:
        remedy = f"Every row was excluded: {listed(list(account.excluded))}."
    if lost:
        remedy = f"No fit for {listed(lost, most=3)}. Check --formula and --site."
    return InputError(
        f"{account.source}: pooling needs at least two sites, and {found}{besides}. {remedy}"
    )
