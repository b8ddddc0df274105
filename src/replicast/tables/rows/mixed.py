"""A column that holds ratios in some rows and differences in others."""

import re
from dataclasses import replace

import numpy as np

from replicast.core.findings import Reading
from replicast.numerics.arrays import Bools, Column, Floats, group
from replicast.tables import values
from replicast.tables.rows.candidates import Candidates
from replicast.tables.rows.effect_columns import EffectColumns
from replicast.tables.rows.estimates import RATIOS
from replicast.tables.rows.reader import Rows
from replicast.tables.rows.scales import FITS_CLOSELY
from replicast.tables.vocabulary import meaning, simplify

_FITS_EXACTLY = 0.01
_MEASURE_HEADERS = re.compile(r"(effect(size)?|es|estimate)?(measure|type|kind|metric|scale)")


def ratios_among_differences(found: EffectColumns) -> Bools | None:
    """Where a column holds both: which rows are ratios, by their label or by their numbers."""
    columns, effects = found.columns, found.effects
    if len(effects) != 1 or effects[0].estimate.says.scale or columns.table.layout.scale:
        return None
    effect, printed = effects[0], columns.seen(effects[0].estimate)
    if (labelled := _labelled_as_ratios(columns, printed)) is not None:
        return labelled
    if len(printed) < 2 or not (
        effect.has_interval or (found.statistics.is_tested and effect.has_se)
    ):
        return None
    plain = found.estimates.misfit(effect)
    misfits = [found.estimates.misfit(replace(effect, form=form)) for form in RATIOS]
    is_positive = ~(np.fmin(printed, columns.seen(effect.spreads.get("ci_low"))) <= 0)
    as_ratio = np.where(is_positive, np.fmin(*misfits), np.inf)
    fits, fits_as_ratio = plain < _FITS_EXACTLY, as_ratio < _FITS_EXACTLY
    is_ratio = fits_as_ratio & (plain > FITS_CLOSELY)
    is_difference = fits & (as_ratio > FITS_CLOSELY)
    # Among a bootstrap's skewed intervals, some fit a ratio by chance.
    neither = np.sum(~(fits | fits_as_ratio) & (plain >= 0))
    if is_ratio.sum() <= neither + (not effect.has_interval) or is_difference.sum() <= neither:
        return None
    is_open = (np.maximum(plain, as_ratio) < FITS_CLOSELY) & (printed > 0.1) & (printed < 10)
    if columns.step > 1:
        is_open = is_ratio
    problem = "could be a ratio, as other rows are. Add a column measure, with OR, MD and so on."
    refused = np.zeros(len(columns.table), dtype=bool)
    refused[:: columns.step] = is_open
    columns.refuse(refused, effect.estimate, problem)
    return None if columns.step > 1 else (as_ratio < plain) & ~fits


def _labelled_as_ratios(columns: Candidates, printed: Floats) -> Bools | None:
    """A table may list what each paper reported, beside estimates that were converted."""
    for column in (c for c in columns.all if _MEASURE_HEADERS.fullmatch(simplify(c.header))):
        codes, labels = group(columns.table.grid.column(column.at))
        names = np.array(list(map(values.label, labels)), dtype=object)
        is_ratio = np.array([meaning(name).scale == "ratio" for name in names])[codes]
        is_whole = np.isnan(printed[(names == "")[codes[:: columns.step]]]).all()
        if is_whole and is_ratio.any() and not (printed[is_ratio[:: columns.step]] < 0).any():
            columns.bound("measure", column).count_as_used(columns.role("measure"))
            return is_ratio
    return None


def merged(is_ratio: Bools, ratios: Rows, others: Rows, are_alike: bool) -> Rows:
    def both(first: Column | None, second: Column | None) -> Column:
        kind = next(part.dtype for part in (first, second) if part is not None)
        missing = {"O": "", "b": False}.get(kind.kind, np.nan)
        whole = np.full(len(is_ratio), missing, dtype=kind)
        for rows, part in ((is_ratio, first), (~is_ratio, second)):
            whole[rows] = missing if part is None else part
        return whole

    def by_name(first: dict[str, Column], second: dict[str, Column]) -> dict[str, Column]:
        return {name: both(first.get(name), second.get(name)) for name in first | second}

    return replace(
        ratios if are_alike else replace(ratios, scale="", measure=""),
        estimate=both(ratios.estimate, others.estimate),
        se=both(ratios.se, others.se),
        n=both(ratios.n, others.n),
        reading=Reading(*map(both, ratios.reading, others.reading)),
        columns=by_name(ratios.columns, others.columns),
        unusable=by_name(ratios.unusable, others.unusable),
    )
