"""The one reading of a row, for every command: its estimate, its se and its z."""

from dataclasses import replace

import numpy as np

from replicast.core.options import Scale
from replicast.errors import InputError
from replicast.numerics.arrays import Bools
from replicast.tables.effects import Measure
from replicast.tables.rows.mixed import merged, ratios_among_differences
from replicast.tables.rows.pooled import PoolingReader
from replicast.tables.rows.reader import Reader, Rows as Rows
from replicast.tables.table import Table


def read_rows(
    table: Table,
    arm: str = "",
    *,
    for_pooling: bool = False,
    presumed: Scale | None = None,
    measure: Measure | None = None,
) -> Rows:
    """Read each row as a whole. `arm` is "_o" or "_r" of a pair, or "holdout_".

    With `for_pooling`, an se is derived wherever the row allows it. `presumed` is the scale to
    take, in place of asking, where the rows leave open whether estimates are ratios.
    """
    new_reader = PoolingReader if for_pooling else Reader

    def read(rows: Bools, scale: Scale) -> Rows:
        part = replace(table, grid=table.grid.take(rows), layout=replace(table.layout, scale=scale))
        return new_reader(part, arm).read(presumed, measure)

    with table.checking():
        reader = new_reader(table, arm)
        is_ratio = None if measure else ratios_among_differences(reader.effect_columns)
        if is_ratio is None:
            return reader.read(presumed, measure)
        ratios = read(is_ratio, "ratio")
        if is_ratio.all():
            return ratios
        others = read(~is_ratio, "difference")
        if for_pooling and not np.isnan(others.estimate).all():
            first, other = (
                table.rows[is_ratio][0],
                table.rows[~is_ratio][~np.isnan(others.estimate)][0],
            )
            raise InputError(
                f"{table.source} holds ratios, as in row {first}, and differences, as in row "
                f"{other}. They cannot be pooled together: put each kind in a table of its own."
            )
        table.note(f"{is_ratio.sum():,} of the estimates were read as ratios, and the others not.")
        return merged(is_ratio, ratios, others, for_pooling)
