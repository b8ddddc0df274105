"""Which columns or rows make one finding, and whether a p tests the estimate beside it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from replicast.documents.document import Cell
from replicast.documents.paper_tables.drafts import Draft
from replicast.documents.paper_tables.legend import Legend
from replicast.documents.paper_tables.roles import Parts, Role
from replicast.documents.statistics import tabulate

_MOST_MISFITS, _MOST_PARTS = 0.3, 12
# A Wald test and a t, score or log-rank test of one effect seldom differ by more, in z.
_CLOSE = 1.06
_ERRORS = {"limit", "se"}
_OF_ALL_GROUPS = re.compile(r"(?i)overall(?! eff)|global|omnibus|[a-z] ?× ?[a-z]|[a-z] x time")
_NAMED_TEST = re.compile(r"(?i)hansen|sargan|hausman|over-?id|\bAR ?\(|levene|endogen")
_REFERENCE = re.compile(r"(?i)\bref|^[01](?:[.,·]0+)?$")


def drafts_of(roles: Sequence[Role], by_row: bool) -> Iterator[Draft]:
    sizes = [role for role in roles if role.heading.shape == ("n",) and not by_row]
    groups = _groups([r for r in roles if r.heading.shape != ("n",) and any(r.parts)], by_row)
    kinds = [{kind for role in group for kind in role.heading.shape} for group in groups]
    for number, group in enumerate(groups):
        # With two estimates and one p, it may test either, or their difference.
        before = kinds[number - 1] if number else set()
        is_rival = bool(before & _ERRORS or not kinds[number] & _ERRORS)
        is_shared = "estimate" in before and "p" not in before and is_rival
        drafts = list(_lines(group, by_row))
        # Where some lines have no p, it may test a variable's levels together.
        without_p = {d.row for d in drafts if d.having("limit") and not d.having("p")}
        estimates = (
            c for role in group if "estimate" in role.heading.shape for c in role.series.cells
        )
        has_levels = not by_row and any(_REFERENCE.search(cell.text) for cell in estimates)
        for draft in drafts:
            is_early = "p" in draft.cells[0][2] and draft.having("limit")
            draft.doubt = "series" if is_shared or is_early else "line" if without_p else ""
            if len(sizes) == 1 and (size := sizes[0].parts[draft.row]) and draft.having("estimate"):
                draft.n = size["n"][0].value
            is_of_levels = has_levels and draft.row + 1 in without_p
            yield from draft.split() if is_of_levels or _tests_more(draft) else [draft]


def _tests_more(draft: Draft) -> bool:
    """A chi-square with several degrees of freedom is no test of one estimate."""
    is_square = any(role.heading.test in ("chi2", "Wald") for role, _ in draft.having("statistic"))
    has_error = draft.having("se") or draft.having("limit")
    return bool(is_square and has_error) and any(df.value > 1 for _, df in draft.having("df"))


def with_p_of_row(down: Sequence[Draft], across: Sequence[Draft]) -> list[Draft]:
    """In a row `Hazard ratio (95% CI)`, a column of p tests the ratio to its left."""
    drafts: list[Draft] = []
    for draft in sorted((*down, *across), key=lambda draft: (draft.row, draft.column)):
        last = drafts[-1] if drafts and drafts[-1].row == draft.row else None
        (role, _, parts), *others = draft.cells
        is_bare = parts.keys() == {"p"} and not (others or _stands_alone(role) or draft.is_across)
        if is_bare and last and last.is_across and last.having("estimate") and not last.having("p"):
            is_shared = len(drafts) > 1 and drafts[-2].row == draft.row and drafts[-2].is_across
            doubt: Literal["line", "series"] = "series" if is_shared else "line"
            drafts[-1] = replace(last, cells=last.cells + draft.cells, doubt=doubt)
        else:
            drafts.append(draft)
    return drafts


def without_false_pairs(drafts: Sequence[Draft], legend: Legend) -> Iterator[Draft]:
    """Where the layout leaves a doubt, a p stays with an estimate only if the two agree closely."""
    paired = [d for d in drafts if d.having("p") and d.having("estimate")]
    groups = defaultdict(list)
    for pair in _compared(paired, legend) if paired else ():
        groups[pair.draft.group].append(pair)
    apart = {id(draft) for pairs in groups.values() for draft in _false(pairs)}
    for draft in drafts:
        yield from draft.split() if id(draft) in apart else [draft]


class _Pair(NamedTuple):
    draft: Draft
    is_exact: bool
    consistent: float
    gap: float
    """Above 0 where the z of the p is not close to that of the rest, and NaN if that has none."""


def _compared(drafts: Sequence[Draft], legend: Legend) -> Iterator[_Pair]:
    found = list(filter(None, (draft.found(legend) for draft in drafts)))
    p_alone = (record._replace(statistic=None, estimate=None) for record in found)
    reading, columns = tabulate([*found, *p_alone, *(record._replace(p=None) for record in found)])
    low, high = reading.low.reshape(3, -1), reading.high.reshape(3, -1) * _CLOSE + 0.02
    gaps = np.maximum(low[1] - high[2], low[2] - high[1])
    return map(_Pair, drafts, columns["p_relation"] == "=", columns["consistent"], gaps)


def _false(pairs: Sequence[_Pair]) -> Iterator[Draft]:
    """One misfit in a series may be a slip. Many are the p-values of another test."""
    exact = [pair.gap <= 0 for pair in pairs if pair.is_exact]
    fits_series = exact.count(False) < _MOST_MISFITS * len(exact)
    misfits = sum(pair.consistent == 0 for pair in pairs)
    is_other_test = misfits > max(1, _MOST_MISFITS * len(pairs))
    far = sum(pair.gap > 0 for pair in pairs if pair.draft.having("limit"))
    is_other_model = far > max(1, len(pairs) / 2)
    for draft, _, consistent, gap in pairs:
        if draft.doubt == "series":
            stays = consistent == 1 and fits_series
        elif draft.doubt == "line":
            stays = gap <= 0
        else:
            is_other = is_other_model or (is_other_test and consistent == 0)
            stays = bool(draft.having("statistic")) or not is_other
        if not stays:
            yield draft


def _stands_alone(role: Role) -> bool:
    """Whether its p tests something else than any one estimate."""
    is_overall = role.heading.shape == ("p",) and _OF_ALL_GROUPS.search(role.series.path[-1])
    return bool(is_overall or {"trend", "noninferiority"} & {*role.flags})


def _names_other_test(statistic: Role, p: Role) -> bool:
    """As where `Hansen J (p)` follows `First-stage F`."""
    test = _NAMED_TEST.search(p.series.path[-1]) if p.series.path else None
    return test is not None and test[0].lower() not in statistic.series.name.lower()


def _go_together(earlier: Role, later: Role) -> bool:
    ours, theirs = earlier.series.shared, later.series.shared
    if ours[: len(theirs)] != theirs[: len(ours)] or not (earlier.is_named and later.is_named):
        return False
    a, b = earlier.heading, later.heading
    # Such a p may still have its own statistic.
    if (_stands_alone(earlier) or _stands_alone(later)) and "estimate" in a.shape + b.shape:
        return False
    if a.shape == ("statistic",) and b.shape == ("p",) and _names_other_test(earlier, later):
        return False
    both = set(a.shape) & set(b.shape)
    if "estimate" in both:
        return a.measure != b.measure and not both & {"p", "statistic"}
    return not both & {"p", "statistic"}


def _groups(roles: Sequence[Role], by_row: bool) -> list[list[Role]]:
    groups: list[list[Role]] = []
    last = next((role for role in reversed(roles) if not role.flags), None)
    p_comes_last = last is not None and last.heading.shape[-1] == "p"
    for role in roles:
        is_next = p_comes_last and not {"estimate", "statistic"}.isdisjoint(role.heading.shape)
        is_whole = "estimate" in role.heading.shape and not _ERRORS.isdisjoint(role.heading.shape)
        ending = groups[-1][-1].heading.shape[-1] if groups else ""
        if (is_next and ending == "p") or (is_whole and ending == "limit"):
            groups.append([role])
            continue
        alike = (g for g in groups if role.series.shared == g[0].series.shared != ())
        candidates = groups[-1:] if by_row else [*groups[-1:], *alike]
        # Between rows, a row of something else parts two findings.
        near = (g for g in candidates if not by_row or g[-1].place + 1 == role.place)
        fitting = (g for g in near if all(_go_together(own, role) for own in g[-_MOST_PARTS:]))
        if (group := next(fitting, None)) is None:
            groups.append(group := [])
        group.append(role)
    return groups


def _lines(group: Sequence[Role], by_row: bool) -> Iterator[Draft]:
    for line in range(len(group[0].parts)):
        own: list[tuple[Role, Cell, Parts]] = []
        spanning: list[tuple[Role, Cell, Parts]] = []
        for role in group:
            cells, parts = role.series.cells, role.parts[line]
            if parts and not (line and cells[line - 1] is cells[line]):
                spans = line + 1 < len(cells) and cells[line + 1] is cells[line]
                (spanning if spans else own).append((role, cells[line], parts))
        # A bare estimate after the p may be the first of the next group.
        if len(own) > 1 and own[-1][2].keys() == {"estimate"} and "p" in own[-2][2]:
            own.pop()
        for members in filter(None, (own, spanning)):
            place = members[0][0].place
            row, column = (place, line) if by_row else (line, place)
            yield Draft(row, column, members, is_across=by_row, group=id(group))
