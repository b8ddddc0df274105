"""Rows that sum up other rows: known by their label, or by being the pool of their neighbours."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from replicast.numerics.arrays import Bools, Column, Floats, Labels, group
from replicast.tables import values
from replicast.tables.grid import Grid
from replicast.tables.vocabulary import STUDY_NAMES, simplify

A_SUMMARY = "a summary of the other rows"
MOST_ROWS_SEARCHED = 100_000

_STUDY_HEADERS = {
    *map(simplify, STUDY_NAMES),
    *("paper", "article", "test", "testname", "experiment", "studies", "trials"),
}
_CORE = (
    "overall|pooled|combined|summary|(sub|grand)?totals?|average|mean|all|fixed|random|common|"
    "meta|metaanalysis|[rfec]e model|subgroup|sum|diamond|posterior|ivhet|gesamt|summe|insgesamt"
)
_FILLER = (
    "effects?|estimates?|size|es|models?|studies|trials|sites|labs|tests|experiments|cohorts|data|"
    "for|of|the|across|weighted|grand|sub|results?|analysis|analytic|events|samples?|ci|equal|"
    "dl|d l|iv|i v|mh|m h|reml|ml|peto|hksj|or|rr|hr|smd|md|rcts|bayesian|\\d{1,3}"
)
_SUMMARY = (
    rf"(({_FILLER}) )*({_CORE})( ({_CORE}|{_FILLER}))*|(subtotal|pooled|heterogeneity|test for|"
    r"(\d\d )?predicti(on|ve) interval|([rfec]e|(random|fixed|common) effects?) model)\b.*"
)
_YEAR = re.compile(r"(?<![\d.])(19|20)\d\d(?![\d.])")
_IDENTIFIER = re.compile(r"[^\s\d]*+\d\S*+$")
_NUMBERED = re.compile(r"\d|\b\w$|\bet al\b")
_OF_A_POOL = ("datatype", "pq")
"""Columns that RevMan fills only for an outcome or a subgroup."""
_SPSS = ("Equal variances assumed", "Equal variances not assumed")
_LONGEST_LABEL = 120
_MOST_SUMMARIES = 200


def is_summary(label: object) -> bool:
    """`Overall (I² = 4%)` is one, and `Overall 1992` is a study."""
    if not isinstance(label, str) or len(label) > _LONGEST_LABEL or _YEAR.search(label):
        return False
    words = re.findall(r"[^\W_]+", re.split(r"[(\[]", label.casefold())[0])
    return bool(re.fullmatch(_SUMMARY, " ".join(words)))


def labelled_as_summaries(column: Column) -> Bools:
    codes, labels = group(column)
    # Thousands of identifiers need no closer look.
    found = [not _IDENTIFIER.match(str(label)) and is_summary(label) for label in labels]
    return np.array(found, dtype=bool)[codes]


def without_labelled_summaries(grid: Grid, also: list[int]) -> Grid:
    """Only a column of studies tells: among outcomes, `Total` is a score like any other."""
    if not 0 < len(grid.rows) <= MOST_ROWS_SEARCHED:
        return grid
    found, repeats = np.zeros((2, len(grid.rows)), dtype=bool)
    names = list(map(simplify, grid.headers))
    for at, name in enumerate(names):
        if (at in also or name in _STUDY_HEADERS) and grid.column(at).dtype == object:
            found |= labelled_as_summaries(grid.column(at))
        elif at < 2 and name == "model":
            # CMA names the model in the rows of its pools, and in no others.
            if (named := labelled_as_summaries(grid.column(at))).any():
                found |= named & (_are_filled(grid.column(at)) == named).all()
        elif name in _OF_A_POOL and "effectestimate" in names:
            found |= _are_filled(grid.column(at))
        elif at < 3 and "t" in names and grid.column(at).dtype == object:
            repeats[1:] |= (grid.column(at)[:-1] == _SPSS[0]) & (grid.column(at)[1:] == _SPSS[1])
    if repeats.any():
        return grid.without(repeats, "the test above again, without equal variances")
    # A table of nothing but pooled results is about them.
    return grid.without(found, A_SUMMARY) if found.any() and not found.all() else grid


def _are_filled(column: Column) -> Bools:
    return np.array([bool(values.label(cell)) for cell in column.tolist()])


class _Studies(NamedTuple):
    value: Floats
    se: Floats
    rounding: Floats
    weight: Floats
    is_study: Bools
    """Its label has a number, or is built like a study's."""
    is_suspect: Bools
    """Its label is a summary's or unlike the others, or its n is the sum of those above."""

    def __call__(self, rows: slice | Bools) -> "_Studies":
        return _Studies._make(column[rows] for column in self)


def pools_of_neighbours(
    value: Floats, se: Floats, rounding: Floats, weight: Floats, n: Floats, labels: Labels | None
) -> Bools:
    """Rows that are the pool of those above or, as RevMan writes it, of those below.

    `rounding` is the larger of the errors of the estimate and its se, as a share of the se.
    """
    # Round sizes, as in 50, 50, 100 and 200, add up by chance.
    is_suspect = (np.nancumsum(n) == 2 * n) & (np.cumsum(n % 5 > 0) > 1)
    is_study = np.zeros(len(se), dtype=bool)
    if labels is not None:
        is_suspect |= labelled_as_summaries(labels) | _are_unusual(labels)
        is_study = np.array([bool(_NUMBERED.search(label)) for label in labels]) & ~is_suspect
    # Where the weights make up one whole, no summary is among them.
    is_whole = np.isclose(np.nansum(weight), (1, 100), rtol=0.02).any()
    weight = np.zeros(len(se)) if is_whole else np.nan_to_num(weight)
    studies = _Studies(value, se, rounding, weight, is_study, is_suspect)
    left = np.isfinite(value) & (se > 0)
    found = np.zeros(len(se), dtype=bool)
    found[left] = _pools_of_those_above(studies(left))
    if found.any() and not found[left][-1] and not weight.any():
        # A table that pools its parts ends with a pool. Otherwise the likeness is chance.
        found &= is_suspect
    if weight.any():
        left &= ~found
        found[left] = _pools_of_those_above(studies(left)(slice(None, None, -1)), True)[::-1]
    return found


def _are_unusual(labels: Labels) -> Bools:
    """Blank among names, or at the end and without the year that all the others have."""
    is_blank = labels == ""
    is_dated = np.array([bool(_YEAR.search(label)) for label in labels])
    dated = int(is_dated.sum())
    ends_undated = is_dated[:dated].all() and dated > 2 * (len(labels) - dated)
    return np.asarray((is_blank & (2 * is_blank.sum() < len(labels))) | (~is_dated & ends_undated))


def _pools_of_those_above(studies: _Studies, must_add: bool = False) -> Bools:
    """Of all the studies above, or of those since the last summary."""
    found, start = np.zeros(len(studies.se), dtype=bool), 0
    for _ in range(_MOST_SUMMARIES):
        others = np.flatnonzero(~found)
        since = int(np.searchsorted(others, start))
        firsts = [
            others[first + at]
            for first in {0, since}
            for at in _first_pool(studies(~found)(slice(first, None)), since - first, must_add)
        ]
        if not firsts:
            break
        start = min(firsts)
        found[start] = True
    return found


def _first_pool(studies: _Studies, start: int, must_add: bool) -> Iterator[int]:
    value, se = studies.value, studies.se
    count = np.arange(len(se))

    def above(numbers: Floats) -> Floats:
        return np.cumsum(numbers) - numbers

    weight = studies.weight
    adds_up = (weight > 0) & (np.abs(above(weight) - weight) <= 0.005 * weight)
    is_suspect = adds_up if must_add else adds_up | studies.is_suspect
    # Whatever the model, a pool is about as precise as the mean of its rows, or more so.
    centred = value - value[:1]
    spread = above(centred**2 + se**2) / count - (above(centred) / count) ** 2
    could_be = (se**2 < 3 * spread / count) & (se**2 * above(se**-2.0) > 0.5) & (count >= start)
    plain, common = above(centred) / count, above(centred / se**2) / above(se**-2.0)
    could_be &= np.abs(centred - (plain + common) / 2) <= 0.75 * np.abs(plain - common) + 0.7 * se
    is_open = np.where(is_suspect, count >= 2, (count >= 3) & ~studies.is_study & (not must_add))
    for at in np.flatnonzero(could_be & is_open)[:_MOST_SUMMARIES]:
        slack = min(0.005 + studies.rounding[at] + studies.rounding[:at].mean(), 0.2)
        near, alike = (0.5, 0.25) if is_suspect[at] else (slack, min(slack, 0.06))
        for nth, (mean, error) in enumerate(_pools(value[:at], se[:at] ** 2)):
            if abs(value[at] - mean) <= near * error and abs(se[at] / error - 1) <= alike:
                yield int(at)
                return
            if nth and not 0.5 < se[at] / error < 2:
                break


def _pools(value: Floats, variance: Floats) -> Iterator[tuple[float, float]]:
    """With one common effect, then with random effects by DerSimonian and Laird and by REML."""
    weight = 1 / variance
    mean = weight @ value / weight.sum()
    yield mean, weight.sum() ** -0.5
    excess = weight @ (value - mean) ** 2 - (len(value) - 1)
    tau2 = max(excess / (weight.sum() - weight @ weight / weight.sum()), 0)
    for step in range(13):
        weight = 1 / (variance + tau2)
        mean = weight @ value / weight.sum()
        if step in (0, 12):
            yield mean, weight.sum() ** -0.5
        misfit = weight**2 @ ((value - mean) ** 2 - variance) / (weight @ weight)
        tau2 = max(misfit + 1 / weight.sum(), 0)
