"""A table with a row for each A/B test: counts, means or estimates, and perhaps holdouts."""

from dataclasses import dataclass

import numpy as np

from replicast.core.account import Account
from replicast.core.options import Layout, Source
from replicast.errors import InputError
from replicast.experiments.models.archive import Kind
from replicast.numerics.arrays import Floats, Ints, Labels
from replicast.tables.estimates import standard_errors
from replicast.tables.findings import ESTIMATE_ROLES, sample_sizes
from replicast.tables.roles import Roles
from replicast.tables.table import Table, read_table

MOST_TESTS = 1_000_000
HOLDOUT = "holdout_"
_LARGEST = 1e30

_COLUMNS: dict[Kind, tuple[str, ...]] = {
    "counts": ("control_n", "control_successes", "treatment_n", "treatment_successes"),
    "means": (
        *("control_n", "control_mean", "control_sd"),
        *("treatment_n", "treatment_mean", "treatment_sd"),
    ),
    "estimates": ("estimate", "se"),
}
_ARMS = {"control": ("control", "baseline", "a"), "treatment": ("treatment", "variant", "b")}
_MEASURES = {
    "n": ("n", "count", "size", "visitors", "users", "impressions", "trials"),
    "successes": ("successes", "conversions", "clicks", "events"),
    "mean": ("mean", "average", "avg"),
    "sd": ("sd", "std", "stdev", "stddev"),
}
_TEST_ROLES: Roles = {
    **{
        f"{arm}_{measure}": [
            name for a in arms for m in measures for name in (f"{a} {m}", f"{m} {a}")
        ]
        for arm, arms in _ARMS.items()
        for measure, measures in _MEASURES.items()
    },
    "estimate": ("log lift", "lift", *ESTIMATE_ROLES["estimate"]),
    "se": ESTIMATE_ROLES["se"],
}
AB_ROLES: Roles = {
    **_TEST_ROLES,
    "variance": ESTIMATE_ROLES["variance"],
    "test": ("test id", "test name", "experiment", "experiment id", "name", "id"),
    **{HOLDOUT + role: [HOLDOUT + name for name in names] for role, names in _TEST_ROLES.items()},
}
_NEEDED = (
    "control_n, control_successes, treatment_n and treatment_successes; or each arm's _n, _mean "
    "and _sd; or estimate and se"
)


@dataclass(frozen=True, eq=False)
class AbTable:
    kind: Kind
    tests: Floats
    """As (columns, tests), in the order of `_COLUMNS[kind]`."""
    holdouts: Floats | None
    """The same, with NaN for a test that has none."""
    rows: Ints
    names: Labels | None
    account: Account

    def name(self, at: int) -> str:
        return (self.names is not None and str(self.names[at])) or f"row {self.rows[at]}"


def read_ab_table(source: Source, layout: Layout | None = None) -> AbTable:
    table = read_table(source, AB_ROLES, layout)
    if len(table) > MOST_TESTS:
        raise InputError(f"{table.source} has more than {MOST_TESTS:,} tests. Split it.")
    kind = _kind(table)
    tests, holdouts = _read(table, kind, ""), None
    wanted = [HOLDOUT + role for role in _COLUMNS[kind]]
    if any(map(table.has, wanted)):
        if not table.has(*wanted):
            raise table.lacks(f"all of {', '.join(wanted)} to score its holdouts")
        holdouts = _read(table, kind, HOLDOUT)
    names = table.labels("test") if table.has("test") else None
    whole = ~np.isnan(tests).any(axis=0)
    if not whole.any():
        raise InputError(f"{table.source} has no row with all of {', '.join(_COLUMNS[kind])}.")
    return AbTable(
        kind,
        tests[:, whole],
        None if holdouts is None else holdouts[:, whole],
        table.rows[whole],
        None if names is None else names[whole],
        table.account.exclude("a number is missing", table.rows[~whole]),
    )


def _kind(table: Table) -> Kind:
    for kind, roles in _COLUMNS.items():
        if table.has(*roles):
            return kind
    if table.has("estimate", "variance"):
        return "estimates"
    raise table.lacks(_NEEDED)


def _read(table: Table, kind: Kind, prefix: str) -> Floats:
    if kind == "estimates":
        se = _positive(table, prefix + "se") if prefix else standard_errors(table)
        estimate = table.numbers(prefix + "estimate")
        extreme = (np.abs(estimate) > _LARGEST) | (se > _LARGEST) | (se < 1 / _LARGEST)
        table.refuse(extreme, prefix + "estimate", "or its se is too extreme. Change the units.")
        return np.array([estimate, se])
    read_arm = _counts if kind == "counts" else _means
    return np.array([column for arm in _ARMS for column in read_arm(table, prefix + arm)])


def _counts(table: Table, arm: str) -> list[Floats]:
    n, role = sample_sizes(table, f"{arm}_n"), f"{arm}_successes"
    successes = table.numbers(role, counts=True)
    table.refuse(successes < 0, role, "is negative. Give the number of successes.")
    table.refuse(successes % 1 > 0, role, "is not a whole number. Give a count, not a rate.")
    too_many = f"is more than the trials in {table.header(f'{arm}_n')!r}. Correct one of the two."
    table.refuse(successes > n, role, too_many)
    return [n, successes]


def _means(table: Table, arm: str) -> list[Floats]:
    n = sample_sizes(table, f"{arm}_n")
    return [n, table.numbers(f"{arm}_mean"), _positive(table, f"{arm}_sd")]


def _positive(table: Table, role: str) -> Floats:
    spread = table.numbers(role)
    table.refuse(spread <= 0, role, "must be above zero. Correct it, or empty the cell.")
    return spread
