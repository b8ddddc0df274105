"""A table with a row for each trial, as the matrices of a formula."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from replicast.core.account import Account
from replicast.core.options import Layout, Source
from replicast.errors import InputError
from replicast.numerics.arrays import Bools, Floats, Ints, Labels, group
from replicast.pooling.formula import Formula, Term, Variable
from replicast.pooling.site_table import read_with_sites
from replicast.spelling import spelled
from replicast.tables.roles import match_roles, simplify
from replicast.tables.table import Table

MOST_COLUMNS = 200
MOST_RANDOM_COLUMNS = 16
_TRANSFORMS: Mapping[str, Callable[[Floats], Floats]] = {
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "sqrt": np.sqrt,
}


class _Factor(NamedTuple):
    codes: Ints
    levels: list[str]
    """Sorted. The first is the reference."""


@dataclass(frozen=True)
class Trials:
    """The complete rows of a table."""

    response: Floats
    fixed: Floats
    """(trials, columns)."""
    names: list[str]
    """Of the fixed columns, as R spells them."""
    random: list[tuple[str, Ints, Floats]]
    """For each random part: its grouping's name, each trial's level, and its columns."""
    site: Labels
    group: Labels
    rows: Ints
    account: Account

    def column_of(self, term: str | None) -> int:
        """The fixed column that `term` names; by default the first slope."""
        if term is None:
            return int(self.names[0] == "(Intercept)" and len(self.names) > 1)
        if term in self.names:
            return self.names.index(term)
        wanted = _loosely(term)
        exact = [i for i, name in enumerate(self.names) if _loosely(name) == wanted]
        starts = [
            i
            for i, parts in enumerate(map(_loosely, self.names))
            if len(parts) == len(wanted) and all(map(str.startswith, parts, wanted))
        ]
        if len(exact or starts) != 1:
            raise InputError(
                f"is {term!r}. Give one of {', '.join(self.names[:40])}.", option="term"
            )
        return (exact or starts)[0]


def _loosely(name: str) -> list[str]:
    return sorted(simplify(re.sub(r"\w+\(", "", part)) for part in name.split(":"))


def read_trials(
    source: Source, formula: Formula, layout: Layout, site: str | None, by: str | None
) -> Trials:
    roles = {_role(column): (column,) for column in formula.columns}
    table = read_with_sites(source, roles, layout, site, by)
    named = match_roles(table.grid.headers, {}, {_role(name): name for name in formula.columns})
    table = replace(table, places={**named, **table.places})
    for column in formula.columns:
        if not table.has(_role(column)):
            headers = ", ".join(header[:40] for header in table.grid.headers[:30] if header)
            raise InputError(
                f"names {column!r}, but the columns of {table.source} are {headers}. "
                "Correct the name.",
                option="formula",
            )
    if not table.has("site"):
        raise InputError(
            f"{table.source}: name the column of labs or sites with {spelled('site')}."
        )
    response = _numbers(table, formula.response)
    values = {variable: _values(table, variable) for variable in formula.predictors}
    groupings = {v.column for part in formula.random for v in part.grouping}
    levels = {column: as_factor(table.labels(_role(column))) for column in sorted(groupings)}
    sites, groups = table.labels("site", merge_case=True), table.labels("by", merge_case=True)
    gaps = {"site": sites == "", **({"by": groups == ""} if table.has("by") else {})}
    read = [(formula.response.column, response), *((v.column, x) for v, x in values.items())]
    for column, found in (*read, *levels.items()):
        gaps[_role(column)] = found.codes < 0 if isinstance(found, _Factor) else np.isnan(found)
    account, kept = _without_gaps(table, gaps)
    fixed = _matrix(formula.fixed, values, len(table), MOST_COLUMNS)
    random = []
    for part in formula.random:
        codes = reduce(_cross, (levels[variable.column].codes for variable in part.grouping))
        columns = _matrix(part.terms, values, len(table), MOST_RANDOM_COLUMNS).values()
        name = ":".join(variable.column for variable in part.grouping)
        random.append((name, codes[kept], np.column_stack(list(columns))[kept]))
    matrix = np.column_stack(list(fixed.values()))[kept]
    labels = sites[kept], groups[kept], table.rows[kept]
    return Trials(response[kept], matrix, list(fixed), random, *labels, account)


def _role(column: str) -> str:
    """Kept apart from the roles "site" and "by", which a formula's columns may be named."""
    return f"formula {column}"


def _without_gaps(table: Table, gaps: Mapping[str, Bools]) -> tuple[Account, Bools]:
    account, kept = table.account, np.ones(len(table), dtype=bool)
    for role, missing in gaps.items():
        account = account.exclude(f"no {table.header(role)}", table.rows[missing & kept])
        kept &= ~missing
    columns = {role.removeprefix(_role("")): name for role, name in account.columns.items()}
    return replace(account, columns=columns), kept


def _values(table: Table, variable: Variable) -> Floats | _Factor:
    role = _role(variable.column)
    if variable.functions != ("factor",) and (variable.functions or table.holds_numbers(role)):
        return _numbers(table, variable)
    factor = as_factor(table.labels(role, merge_case=True))
    if len(factor.levels) < 2:
        raise InputError(f"has {variable}, which never varies. Take it out.", option="formula")
    table.note(f"{variable} is a factor, with {factor.levels[0]!r} as its reference.")
    return factor


def _numbers(table: Table, variable: Variable) -> Floats:
    role = _role(variable.column)
    values = table.numbers(role)
    for function in variable.functions:
        present = values[~np.isnan(values)]
        if function == "factor":
            raise InputError(f"needs {variable} as a number. Take factor() out.", option="formula")
        if function != "scale":
            outside = values < 0 if function == "sqrt" else values <= 0
            table.refuse(outside, role, f"has no {function}() in {variable}. Correct or empty it.")
            values = _TRANSFORMS[function](values)
        elif len(present) and np.ptp(present):
            values = (values - present.mean()) / present.std(ddof=1)
        else:
            raise InputError(f"has {variable}, which never varies. Take it out.", option="formula")
    return values


def as_factor(labels: Labels) -> _Factor:
    """Code -1 is missing."""
    codes, names = group(labels)
    levels = [name for name in names if name]
    try:
        levels.sort(key=float)
    except ValueError:
        levels.sort(key=str.casefold)
    rank = {name: place for place, name in enumerate(levels)}
    return _Factor(np.array([rank.get(name, -1) for name in names], dtype=np.intp)[codes], levels)


def _cross(first: Ints, second: Ints) -> Ints:
    return np.unique(first * (second.max() + 2) + second, return_inverse=True)[1]


def _matrix(
    terms: Sequence[Term], values: Mapping[Variable, Floats | _Factor], rows: int, most: int
) -> dict[str, Floats]:
    """R's coding: a factor loses its reference level where the term without it is in the model."""
    columns: dict[str, Floats] = {}
    spanned: list[set[Variable]] = []
    for term in terms:
        factors = {v: found for v in term if isinstance(found := values[v], _Factor)}
        skipped = {variable: int(set(term) - {variable} in spanned) for variable in factors}
        width = math.prod(len(factors[v].levels) - skipped[v] for v in factors)
        if len(columns) + width > most:
            raise InputError(
                f"has {':'.join(map(str, term))}, which takes its part past {most} "
                "columns. Give a column with many levels after a bar, like (1|item).",
                option="formula",
            )
        products = {"": np.ones(rows)}
        for variable in term:
            parts = _coded(variable, values[variable], skipped.get(variable, 0))
            products = {f"{a}:{b}": x * y for b, y in parts.items() for a, x in products.items()}
        columns |= {name[1:] or "(Intercept)": column for name, column in products.items()}
        spanned += [set(term), set()] if len(term) == len(factors) == 1 else [set(term)]
    return columns


def _coded(variable: Variable, found: Floats | _Factor, skip: int) -> dict[str, Floats]:
    if not isinstance(found, _Factor):
        return {str(variable): found}
    levels = list(enumerate(found.levels))[skip:]
    return {f"{variable}{level}": (found.codes == code).astype(float) for code, level in levels}
