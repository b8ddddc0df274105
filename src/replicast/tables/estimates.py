"""The standard errors of differences."""

from dataclasses import replace

from replicast.numerics.arrays import Floats
from replicast.tables.rows import read_rows
from replicast.tables.table import Table


def standard_errors(table: Table) -> Floats:
    return read_rows(replace(table, layout=replace(table.layout, scale="difference"))).se
