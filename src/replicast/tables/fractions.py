"""Two numbers in one cell, such as `120 / 4,000` under `Conversions / Visitors`."""

from dataclasses import replace

import numpy as np

from replicast.numerics.arrays import Column
from replicast.tables.grid import Grid
from replicast.tables.roles import Roles, match_roles, simplify
from replicast.tables.table import NO_COLUMN, Table


def with_fractions_split(table: Table, roles: Roles) -> Table:
    """Such a column becomes two, if each half of its header names a role that has no column."""
    grid = table.grid
    headers = list(grid.headers)
    sides: list[tuple[int, int | None]] = [(at, None) for at in range(len(headers))]
    for at, header in enumerate(grid.headers):
        halves = [half.strip() for half in header.split("/")]
        if len(halves) != 2 or set(map(simplify, halves)) & set(map(simplify, headers)):
            continue
        lacking = [
            place for role, place in match_roles(halves, roles, {}).items() if not table.has(role)
        ]
        if [0] in lacking and [1] in lacking and any("/" in str(c) for c in grid.column(at)):
            headers[at], sides[at] = halves[0], (at, 0)
            headers.append(halves[1])
            sides.append((at, 1))
    if len(headers) == len(grid.headers):
        return table

    def split(source: Grid) -> Grid:
        def column(index: int) -> Column:
            at, side = sides[index]
            if side is None:
                return source.column(at)
            cells = (str(cell).partition("/")[2 * side].strip() for cell in source.column(at))
            return np.fromiter(cells, dtype=object)

        whole = source.whole and split(source.whole)
        return replace(source, headers=headers, column=column, whole=whole)

    chosen = dict.fromkeys(table.off, NO_COLUMN) | dict(table.layout.column)
    return replace(table, grid=split(grid), places=match_roles(headers, roles, chosen))
