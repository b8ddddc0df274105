"""An export of A/B tests as comparisons with a control: counts, means or estimates."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from replicast.core.account import Account
from replicast.core.options import Layout, Scale, Source, refuse_given
from replicast.errors import InputError
from replicast.experiments.comparisons import Comparisons
from replicast.experiments.headers import AB_ROLES as AB_ROLES, HOLDOUT
from replicast.experiments.models.archive import Kind
from replicast.numerics.arrays import Floats, Ints, Labels, group, loosely
from replicast.render.phrases import listed
from replicast.tables.findings import sample_sizes
from replicast.tables.fractions import with_fractions_split
from replicast.tables.rows import read_rows
from replicast.tables.rows.printed import half_unit, typical
from replicast.tables.table import Table, read_table

MOST_ROWS, MOST_GROUPS = 1_000_000, 200
_LARGEST = 1e30
_MOST_VISITORS = 1e12
_PERCENT = re.compile("%|percent|pct", re.IGNORECASE)
_N, _SUCCESSES, _MEAN, _SD = range(4)
_MEASURES: dict[Kind, list[int]] = {
    "counts": [_N, _SUCCESSES],
    "means": [_N, _MEAN, _SD],
    "estimates": [0, 1],
}
_NEEDED = (
    "control_n, control_successes, treatment_n and treatment_successes; or each arm's _n, _mean "
    "and _sd; or estimate and se; or a row a variant, with test, variant, n and successes"
)


@dataclass(frozen=True, eq=False)
class AbTable:
    """One metric's variants, each against its control."""

    kind: Kind
    columns: Floats
    holdouts: Floats | None
    tests: Ints
    families: Ints
    """These four are as an `Archive` takes them."""
    rows: Ints
    control_rows: Ints
    """Where the controls have rows of their own."""
    labels: dict[str, Labels]
    """Those of test, name and variant that the table has."""
    metric: str
    estimates: str
    """Their scale, or "percent" or "percent points" for lifts such as 8.9% or 8.9."""

    def name(self, at: int) -> str:
        test = self.labels.get("name", self.labels.get("test"))
        variant = self.labels.get("variant")
        parts = (str(labels[at]) for labels in (test, variant) if labels is not None)
        return ": ".join(filter(None, parts)) or f"row {self.rows[at]}"


class AbExport(NamedTuple):
    groups: dict[str, AbTable]
    by: str | None
    account: Account


def read_ab_export(
    source: Source,
    layout: Layout | None = None,
    *,
    control: str | None = None,
    by: str | None = None,
    metric: str | None = None,
) -> AbExport:
    layout = layout or Layout()
    if by is not None:
        layout = replace(layout, column={**layout.column, "by": by})
    roles = {**AB_ROLES, "by": ()}
    table = with_fractions_split(read_table(source, roles, layout), roles)
    if len(table) > MOST_ROWS:
        raise InputError(f"{table.source} has more than {MOST_ROWS:,} rows. Split it.")
    if metric is not None:
        table = _one_metric(table, metric)
    names, metrics, by = _groups(table)
    codes, groups = group(names)
    if len(groups) > MOST_GROUPS:
        raise InputError(f"{table.source} has over {MOST_GROUPS} groups in {by!r}. Split it.")
    arms = _arms(table)
    with table.checking():
        numbers, scale = _read(table, arms, "", codes)
        holdouts = _read_holdouts(table, arms, codes)
    pairs = Comparisons(table, codes, numbers, has_control_rows=arms == [""], control=control)
    both = pairs.with_controls(numbers)
    held = None if holdouts is None else pairs.with_controls(holdouts)
    kinds = [_kind(both[..., codes == code]) for code in range(len(groups))]
    for code, kind in enumerate(kinds):
        gaps = np.isnan(both[:, _MEASURES[kind]]).any(axis=(0, 1))
        pairs.exclude("a number is missing", gaps & (codes == code))
    kept, tables = pairs.latest(), {}
    for code, (name, kind) in enumerate(zip(groups, kinds, strict=True)):
        if len(at := kept[codes[kept] == code]):
            tables[name] = AbTable(
                kind,
                np.vstack(list(both[..., at][:, _MEASURES[kind]])),
                None if held is None else np.vstack(list(held[..., at][:, _MEASURES[kind]])),
                np.unique(pairs.tests[at], return_inverse=True)[1],
                np.unique(pairs.families[at], return_inverse=True)[1],
                table.rows[at],
                pairs.control_rows(at),
                {role: labels[at] for role, labels in pairs.labels.items()},
                metrics[at[0]],
                scale,
            )
    if not tables:
        raise InputError(f"{table.source} has no variant with a control and all of its numbers.")
    return AbExport(tables, by, pairs.account)


def _one_metric(table: Table, metric: str) -> Table:
    if not table.has("metric"):
        refuse_given("to a table without a column of metrics", metric=metric)
    codes, names = group(table.labels("metric"))
    others = np.array([loosely(name) != loosely(metric) for name in names])
    if others.all():
        raise InputError(f"is {metric!r}. Choose {listed(names, last='or')}.", option="metric")
    return replace(table, grid=table.grid.without(others[codes], "another metric"))


def _groups(table: Table) -> tuple[Labels, Labels, str | None]:
    """Each row's group and its metric, and the headers that the groups come from."""
    metrics = table.labels("metric", merge_case=True)
    parts = {table.header("metric"): metrics} if len(set(metrics)) > 1 else {}
    if table.has("by"):
        parts[table.header("by")] = table.labels("by", merge_case=True)
        metrics = metrics if table.has("metric") else parts[table.header("by")]
    if not parts:
        return np.full(len(table), "", dtype=object), metrics, None
    first, *second = (np.where(p == "", "(none)", p).astype(object) for p in parts.values())
    return first + ", " + second[0] if second else first, metrics, " and ".join(parts)


def _has_arm(table: Table, arm: str) -> bool:
    has_spread = any(table.has(arm + spread) for spread in ("sd", "variance", "se"))
    has_result = table.has(arm + "successes") or table.has(arm + "rate")
    return table.has(arm + "n") and (has_result or (table.has(arm + "mean") and has_spread))


def _arms(table: Table) -> list[str]:
    """What the roles of each arm in a row begin with. There are none for estimates."""
    if "estimate" in table.layout.column:
        return []
    for arms in (["control_", "treatment_"], [""] * table.has("variant")):
        if arms and all(_has_arm(table, arm) for arm in arms):
            refuse_given("to counts or means", scale=table.layout.scale)
            return arms
    return []


def _kind(numbers: Floats) -> Kind:
    if numbers.shape[1] == 2:
        return "estimates"
    gaps = {k: np.isnan(numbers[:, _MEASURES[k]]).any(axis=(0, 1)).sum() for k in _MEASURES}
    return "counts" if gaps["counts"] <= gaps["means"] else "means"


def _read(table: Table, arms: list[str], prefix: str, groups: Ints) -> tuple[Floats, str]:
    """As (arms, measures, rows), and the scale of estimates."""
    if arms:
        numbers = np.array([_read_arm(table, prefix + arm, groups) for arm in arms])
        return _with_true_sds(table, prefix + arms[0], numbers), ""
    # Lifts about 1 are ratios only if, as differences, the typical one would be beyond all doubt.
    glance = table.sample(1 + len(table) // 1000)
    with np.errstate(all="ignore"):
        is_modest = typical(glance.numbers("estimate") / glance.numbers("se")) < 4
    presumed: Scale = "difference" if is_modest else "ratio-own-se"
    rows = read_rows(table, prefix, presumed=presumed)
    if np.isnan(rows.se).all() and table.has(prefix + "estimate", prefix + "p"):
        rows = read_rows(table, prefix, presumed=presumed, for_pooling=True)
        # Leaving these out would drop the strongest winners.
        is_bound = np.isnan(rows.se) & ~np.isnan(rows.estimate) & (rows.reading.low > 1)
        table.refuse(is_bound, prefix + "p", "gives no se. Give more digits, an se or an interval.")
    if np.isnan(rows.se).all() and not prefix:
        raise table.lacks(_NEEDED)
    extreme = (np.abs(rows.estimate) > _LARGEST) | (rows.se > _LARGEST) | (rows.se < 1 / _LARGEST)
    if extreme.any():
        place = f"{table.source}, row {table.rows[extreme.argmax()]}"
        raise InputError(f"{place}: the estimate or its se is too extreme. Change the units.")
    numbers = np.array([[rows.estimate, rows.se]])
    if rows.scale or not table.has("estimate"):
        return numbers, rows.scale
    if table.is_in_percent("estimate"):
        return numbers, "percent"
    return numbers, "percent points" if _PERCENT.search(table.header("estimate")) else ""


def _read_holdouts(table: Table, arms: list[str], groups: Ints) -> Floats | None:
    named = [role for role in table.places if role.startswith(HOLDOUT)]
    if not named:
        return None
    if not (all(_has_arm(table, HOLDOUT + a) for a in arms) and (arms or len(named) > 1)):
        like = f"{arms[0]}n" if arms else "estimate"
        raise table.lacks(f"each of a test's columns for its holdout too, as in {HOLDOUT}{like}")
    return _read(table, arms, HOLDOUT, groups)[0]


def _read_arm(table: Table, arm: str, groups: Ints) -> Floats:
    """Its n, successes, mean and sd."""
    n = table.numbers(arm + "n", counts=True)
    # In an export, a snapshot may precede the first visitor, and a variant may have had none.
    may_be_empty = table.has("time") or table.has("variant")
    if not may_be_empty:
        n = sample_sizes(table, arm + "n")
    table.refuse(
        (n < 0) | (n > _MOST_VISITORS),
        arm + "n",
        "is not a sample size. Correct it, or empty the cell.",
    )
    n = np.where(n > 0, n, np.nan)
    successes = mean = sd = np.full(len(n), np.nan)
    if table.has(arm + "successes"):
        successes = _successes(table, arm, n, groups)
    elif table.has(arm + "rate"):
        successes = _successes_from_rates(table, arm + "rate", n)
    spread = next((name for name in ("sd", "variance", "se") if table.has(arm + name)), None)
    if spread and table.has(arm + "mean") and np.isnan(successes).any():
        mean, sd = table.numbers(arm + "mean"), table.numbers(arm + spread)
        impossible = (sd < 0) if may_be_empty else (sd <= 0)
        table.refuse(impossible, arm + spread, "must be above zero. Correct it, or empty the cell.")
        for role, values in ((arm + "mean", mean), (arm + spread, sd)):
            table.refuse(np.abs(values) > _LARGEST, role, "is too extreme. Change the units.")
        sd = {"sd": sd, "variance": np.sqrt(sd), "se": sd * np.sqrt(n)}[spread]
    return np.array([n, successes, mean, np.where(sd > 1 / _LARGEST, sd, np.nan)])


def _successes(table: Table, arm: str, n: Floats, groups: Ints) -> Floats:
    role = arm + "successes"
    successes = table.numbers(role, counts=True)
    is_fraction, too_many = successes % 1 > 0, successes > n
    # Among several metrics, one such as revenue has its sum where the others have a count.
    is_sum = np.bincount(groups, is_fraction | too_many) > np.bincount(groups) / 2
    if is_sum.any() and not is_sum.all():
        table.note(f"For some metrics {table.header(role)!r} is no count, and was not read.")
        successes = np.where(is_sum[groups], np.nan, successes)
    table.refuse(successes < 0, role, "is negative. Give the number of successes.")
    table.refuse(successes % 1 > 0, role, "is not a whole number. Give a count, not a rate.")
    problem = f"is more than the trials in {table.header(arm + 'n')!r}. Correct one of the two."
    table.refuse(successes > n, role, problem)
    return successes


def _successes_from_rates(table: Table, role: str, n: Floats) -> Floats:
    rates = table.numbers(role)
    says_percent = _PERCENT.search(table.header(role))
    if not table.is_in_percent(role) and (says_percent or np.sum(rates > 1) > len(rates) / 10):
        table.note("The rates were read as percentages.")
        rates = rates / 100
    table.refuse((rates < 0) | (rates > 1), role, "is no rate. Write it like 5.9% or 0.059.")
    if typical(half_unit(rates.round(12)) / np.sqrt(rates * (1 - rates) / n)) > 0.5:
        table.note("The rates have so few digits that rounding adds to the luck. Give counts.")
    return np.round(rates * n)


def _with_true_sds(table: Table, arm: str, numbers: Floats) -> Floats:
    """Some platforms call the standard error of an arm's mean its `std`."""
    if len(numbers) < 2 or not table.has(arm + "sd") or arm + "sd" in table.layout.column:
        return numbers
    n, mean, sd = (numbers[:, at] for at in (_N, _MEAN, _SD))
    gap = np.abs(mean[1] - mean[0])
    as_se = typical(gap / np.hypot(*sd))
    if len(gap) >= 10 and typical(gap / np.hypot(*(sd / np.sqrt(n)))) > 10 and 0.3 < as_se < 3:
        table.note(
            f"{table.header(arm + 'sd')!r} and its twin are far too small for standard deviations, "
            "so they were read as standard errors."
        )
        numbers[:, _SD] *= np.sqrt(n)
    return numbers
