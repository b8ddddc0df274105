"""A pool for each group of sites, with the original held apart and every gap accounted for."""

import math
import re
from collections.abc import Sequence

import numpy as np

from replicast.core.account import Account
from replicast.errors import InputError
from replicast.pooling.meta_result import Failure, Pool, Settings, pool_sites
from replicast.pooling.meta_sites import GroupedSites
from replicast.render.phrases import listed
from replicast.tables.roles import simplify

_NAMES_OF_ORIGINAL = ("original", "originalstudy")


def pool_groups(
    found: GroupedSites, settings: Settings, original: str | tuple[float, float] | None
) -> tuple[list[Pool], Account]:
    groups, account = found.groups, found.account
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
        raise _too_few(
            account, len(names) if len(groups) <= 1 else None, bool(wanted), found.failed
        )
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
