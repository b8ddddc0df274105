"""The findings of one table: which of its columns or rows belong together, and what each says."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import isnan, nan
from typing import NamedTuple

from replicast.documents.document import Cell, PaperTable
from replicast.documents.paper_tables.headings import Legend, heading_of, legend_of
from replicast.documents.paper_tables.layout import EMPTY, Block, blocks_of
from replicast.documents.paper_tables.printed import Number, numbers_in, p_of
from replicast.documents.paper_tables.roles import Parts, Role, RoleFinder
from replicast.documents.statistics import Found, Unread, tabulate
from replicast.documents.statistics.records import Estimate, PValue, Statistic

BASELINE, INTERCEPT = "a baseline comparison", "an intercept"
_SAMPLE = re.compile(r"baseline|characteristics|demographic|\bbalance|randomi[sz]ation check", re.I)
_OUTCOMES = re.compile(
    r"chang|outcome|associat|regress|predict|follow|\bafter|\beffects? o|correlat|\brisk of|\bodds"
    r"|from baseline|baseline (?:and|to) (?!(?:clinical |demographic )?(?:char|demo|clin))"
    r"|\bpost|hazard|multivari|univari|operat\w+ char",
    re.IGNORECASE,
)
_AT_BASELINE = re.compile(
    r"(?:^|: |, )(?:at )?(?:baseline|pre-? ?(?:test|treatment|intervention)|week 0|0 weeks?)"
    r"(?: p\b\S*(?: value)?| \W*[a-z]?)?$",
    re.IGNORECASE,
)
_INTERCEPT = re.compile(r"(?:^|: )\W*(?:constant|intercept|_?cons|const)\W*$", re.IGNORECASE)
_NO_COEFFICIENT = re.compile(
    r"^(?:[\w.-]+ ){0,3}(?:mean|median|average of)\b(?! ?[a-z]{3})|^mean (?:of|dep|in|for|outcome)"
    r"|\bR ?[\^-]?(?:[2²]|squared)|\bF[- ]?(?:stat|test)|observations|likelihood|\b[AB]IC\b"
    r"|residual|variance|\bsigma|\bp[- ]?val|person-years|\bcases\b",
    re.IGNORECASE,
)
_FIT = re.compile(r"(?i)^(?:observations|(?:adj\S* |pseudo.)?R ?[\^-]?(?:[2²]|squared))")
_DESCRIBES = re.compile(r"(?i)\b(?:means?|s\.?d|std\.? dev\w*)\W*$|^(?:control|baseline)$")
_SUMMARY = re.compile(r"(?i)summary|descriptive|\bmeans\b|characteristics|\bbalance")
_OWN_STATEMENT = re.compile(r"[^\W\d].{0,30}[=<>≤≥]|CI|confidence|[pP].?value.{1,20}\d")
_MOST_MISFITS, _MOST_PARTS = 0.3, 12


class Place(NamedTuple):
    """Where a finding stands in a table. `not_a_claim` says why it is none, if so."""

    table: str = ""
    row_label: str = ""
    column: str = ""
    not_a_claim: str = ""
    is_in_text: bool = False


class TableScan(NamedTuple):
    found: list[tuple[Found, Place]]
    unread: list[Unread]
    statements: list[tuple[Cell, Place]]
    """Cells such as `t = 2.1, p = .04`, which need no header and are left to the grammar."""
    used: list[Cell]


@dataclass
class _Draft:
    """The cells of one finding, each with its role and its numbers."""

    row: int
    column: int
    cells: list[tuple[Role, Cell, Parts]]
    is_sure: bool = True
    """False where the p may be that of another test than the estimate's."""
    is_across: bool = False
    """Whether the labels of rows name its numbers, and not the headers."""
    group: object = None
    n: float = nan

    def having(self, kind: str) -> list[tuple[Role, Number]]:
        return [(role, n) for role, _, parts in self.cells for n in parts.get(kind, ())]

    def split(self) -> list["_Draft"]:
        """The p apart from the rest."""
        rest = [cell for cell in self.cells if not cell[2].keys() & {"p", "statistic", "df"}]
        tests = [cell for cell in self.cells if cell not in rest]
        return [replace(self, cells=cells) for cells in (rest, tests) if cells]


@dataclass
class _Group:
    roles: list[Role] = field(default_factory=list)

    def takes(self, role: Role) -> bool:
        return all(_go_together(own, role) for own in self.roles[-_MOST_PARTS:])


def scan_table(table: PaperTable) -> TableScan:
    texts = " ".join(cell.text for row in table.rows for cell in row)
    decimal_comma = len(re.findall(r"\b0,\d", texts)) > len(re.findall(r"\d\.\d", texts))
    finder = RoleFinder(legend_of(table.caption, table.notes), decimal_comma)
    scan = TableScan([], [], [], [])
    for block in blocks_of(table) if re.search(r"[.,·]\d|CI|NS", texts) else ():
        _BlockReader(table, block, finder, scan).read()
    return scan


class _BlockReader:
    def __init__(self, table: PaperTable, block: Block, finder: RoleFinder, scan: TableScan):
        self._table, self._block, self._finder, self._scan = table, block, finder, scan
        self._columns, self._rows = block.columns(), block.rows()
        self._used: set[int] = set()
        caption = table.caption[:200]
        self._is_baseline = bool(_SAMPLE.search(caption) and not _OUTCOMES.search(caption))

    def read(self) -> None:
        down = self._roles_of_columns()
        drafts = [d for d in _drafts(down, by_row=False) if self._found(d)]
        taken = {cell.start for draft in drafts for _, cell, _ in draft.cells}
        rows = [
            replace(row, cells=[EMPTY if cell.start in taken else cell for cell in row.cells])
            for row in self._rows
        ]
        across = self._finder.named(rows, uses_legend=False)
        drafts = _with_p_of_row(drafts, [d for d in _drafts(across, by_row=True) if self._found(d)])
        sizes = next((role.parts for role in across if role.heading.shape == ("n",)), None)
        for draft in self._checked(drafts):
            if sizes and isnan(draft.n) and (size := sizes[draft.column]):
                draft.n = size["n"][0].value if draft.having("estimate") else nan
            self._add(draft)
        self._account_for_rest(down)

    def _roles_of_columns(self) -> list[Role]:
        roles = self._finder.named(self._columns, uses_legend=True)
        legend, block = self._finder.legend, self._block
        has_fit = any(_FIT.match(row.name) or _INTERCEPT.search(row.name) for row in self._rows)
        signs = (legend.is_regression, has_fit, block.numbers_models, block.is_stacked)
        is_summary = _SUMMARY.search(self._table.caption[:100]) and not legend.is_regression
        is_regression = sum(signs) + any(legend.bracketed.values()) >= 2 and not is_summary
        # Its columns are then named for their outcomes, such as "Change in average pay".
        has_models = is_regression and block.is_stacked and (has_fit or block.numbers_models)
        filled = [role for role in roles if any(role.parts)]
        if not has_models and any("estimate" in r.heading.shape[:-1] for r in filled):
            return roles
        taken = {role.place for role in filled}
        is_other = [_NO_COEFFICIENT.search(row.name) for row in self._rows]
        others = {
            place: replace(
                s, cells=[EMPTY if no else c for c, no in zip(s.cells, is_other, strict=True)]
            )
            for place, s in enumerate(self._columns)
            if place and place not in taken
            if not any(
                _DESCRIBES.search(t) if has_models else heading_of(t).describes for t in s.path
            )
        }
        roles += self._finder.unnamed(others, is_regression)
        return sorted(roles, key=lambda role: role.place)

    def _checked(self, drafts: Sequence[_Draft]) -> Iterator[_Draft]:
        """A p stays with an estimate that contradicts it only if the layout leaves no doubt."""
        paired = [d for d in drafts if d.having("p") and d.having("estimate")]
        found = [self._found(draft) for draft in paired]
        verdicts = tabulate([f for f in found if f])[1]["consistent"].tolist() if paired else []
        groups: dict[object, list[float]] = {}
        for draft, verdict in zip(paired, verdicts, strict=True):
            groups.setdefault(draft.group, []).append(verdict)
        apart = set()
        for draft, verdict in zip(paired, verdicts, strict=True):
            misfits, checked = groups[draft.group].count(0), len(groups[draft.group])
            is_other_test = misfits > max(1, _MOST_MISFITS * checked) and not draft.having(
                "statistic"
            )
            if (verdict == 0 and is_other_test) or (verdict != 1 and not draft.is_sure):
                apart.add(id(draft))
        for draft in drafts:
            yield from draft.split() if id(draft) in apart else [draft]

    def _found(self, draft: _Draft) -> Found | None:
        role, _, parts = next((c for c in draft.cells if "p" in c[2]), (None, None, {}))
        p = (p_of(parts["p"][0]) if parts["p"] else PValue("ns")) if role else None
        estimate = _estimate(draft, self._finder.legend)
        statistic = _statistic(draft, estimate)
        has_error = estimate and estimate.scale and not (isnan(estimate.se) and isnan(estimate.low))
        is_test = statistic and (not isnan(statistic.df1) or (estimate and statistic.test in "tz"))
        if not (p or has_error or is_test):
            return None
        first = min((cell for _, cell, _ in draft.cells), key=lambda cell: cell.start)
        flags = role.flags if role else ()
        if (
            estimate
            and "adjust" in " ".join(r.series.name for r, _ in draft.having("estimate")).lower()
        ):
            flags = tuple(flag for flag in flags if flag != "adjusted")
        return Found(first.start, first.end, first.text, "", p, statistic, estimate, flags, draft.n)

    def _add(self, draft: _Draft) -> None:
        if not (found := self._found(draft)):
            return
        place = self._place(draft.row, draft.column, is_estimate=bool(draft.having("limit")))
        text = ", ".join(_phrase(*cell) for cell in draft.cells if "n" not in cell[2])
        where = ", ".join(filter(None, (place.row_label, place.column)))
        title = ". ".join(filter(None, (place.table, self._table.caption[:120].rstrip(". "))))
        found = found._replace(text=text, sentence=f"{title}: {where}: {text}".lstrip(": "))
        self._scan.found.append((found, place))
        for role, cell, parts in draft.cells:
            self._used.add(cell.start)
            self._scan.used.extend((cell, *cell.others))
            for more, number in enumerate(parts.get("p", ())[1:], start=1):
                words = f"p {number.relation} {number.printed}"
                other = Found(cell.start + more, cell.end, words, found.sentence, p_of(number))
                self._scan.found.append((other._replace(labels=role.flags), place))

    def _place(self, row: int, column: int, is_estimate: bool = False) -> Place:
        label, header = self._rows[row].name, self._columns[column].name
        is_baseline = (self._is_baseline and not is_estimate) or any(
            _AT_BASELINE.search(words) for words in (label, header)
        )
        is_baseline &= not _OUTCOMES.search(header)
        reason = INTERCEPT if _INTERCEPT.search(label) else BASELINE * is_baseline
        return Place(self._table.label, label, header, reason)

    def _account_for_rest(self, roles: Sequence[Role]) -> None:
        for row, series in enumerate(self._rows):
            for column, cell in enumerate([self._block.body[row][0], *series.cells[1:]]):
                if cell.start not in self._used and _OWN_STATEMENT.search(cell.text):
                    self._used.add(cell.start)
                    self._scan.statements.append((cell, self._place(row, column)))
        for role in roles:
            shape = role.heading.shape
            fewest = 1 if shape == ("p",) else 2
            is_result = role.is_named and (shape == ("p",) or (role.heading.scale and shape[1:]))
            for cell, parts in zip(role.series.cells, role.parts, strict=True):
                is_cut = "\ufffd" in cell.text or len(numbers_in(cell.text)) >= fewest
                if is_result and is_cut and not parts and cell.start not in self._used:
                    self._used.add(cell.start)
                    reason = f"the cell does not hold what its header says ({role.series.name})"
                    self._scan.unread.append(Unread(cell.start, cell.end, cell.text, reason))


def _go_together(earlier: Role, later: Role) -> bool:
    ours, theirs = earlier.series.shared, later.series.shared
    if ours[: len(theirs)] != theirs[: len(ours)] or not (earlier.is_named and later.is_named):
        return False
    a, b = earlier.heading, later.heading
    if {"trend", "noninferiority"} & {*earlier.flags, *later.flags}:
        return False
    both = set(a.shape) & set(b.shape)
    if "estimate" in both:
        return a.measure != b.measure and not both & {"p", "statistic"}
    return not both & {"p", "statistic"}


def _groups(roles: Sequence[Role], by_row: bool) -> list[_Group]:
    groups: list[_Group] = []
    last = next((role for role in reversed(roles) if not role.flags), None)
    p_comes_last = last is not None and last.heading.shape[-1] == "p"
    for role in roles:
        is_next = p_comes_last and "estimate" in role.heading.shape
        if is_next and groups and groups[-1].roles[-1].heading.shape[-1] == "p":
            groups.append(_Group([role]))
            continue
        alike = (g for g in groups if role.series.shared == g.roles[0].series.shared != ())
        candidates = groups[-1:] if by_row else [*groups[-1:], *alike]
        # Between rows, a row of something else parts two findings.
        near = (g for g in candidates if not by_row or g.roles[-1].place + 1 == role.place)
        if (group := next((g for g in near if g.takes(role)), None)) is None:
            groups.append(group := _Group())
        group.roles.append(role)
    return groups


def _drafts(roles: Sequence[Role], by_row: bool) -> Iterator[_Draft]:
    sizes = [role for role in roles if role.heading.shape == ("n",) and not by_row]
    groups = _groups([r for r in roles if r.heading.shape != ("n",) and any(r.parts)], by_row)
    kinds = [{kind for role in group.roles for kind in role.heading.shape} for group in groups]
    for number, group in enumerate(groups):
        # With two estimates and one p, it may test either, or their difference.
        is_shared = number > 0 and "estimate" in kinds[number - 1] and "p" not in kinds[number - 1]
        drafts = list(_lines(group, by_row))
        # Some lines without a p: it tests a variable's levels together.
        is_overall = any(d.having("limit") and not d.having("p") for d in drafts)
        for draft in drafts:
            draft.is_sure = not (is_shared or is_overall)
            if len(sizes) == 1 and (size := sizes[0].parts[draft.row]) and draft.having("estimate"):
                draft.n = size["n"][0].value
            yield draft


def _lines(group: _Group, by_row: bool) -> Iterator[_Draft]:
    for line in range(len(group.roles[0].parts)):
        own: list[tuple[Role, Cell, Parts]] = []
        spanning: list[tuple[Role, Cell, Parts]] = []
        for role in group.roles:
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
            yield _Draft(row, column, members, is_across=by_row, group=id(group))


def _with_p_of_row(down: list[_Draft], across: list[_Draft]) -> list[_Draft]:
    """In a row `Hazard ratio (95% CI)`, a column of p tests the ratio to its left."""
    drafts: list[_Draft] = []
    for draft in sorted((*down, *across), key=lambda draft: (draft.row, draft.column)):
        last = drafts[-1] if drafts and drafts[-1].row == draft.row else None
        (role, _, parts), *others = draft.cells
        is_bare = parts.keys() == {"p"} and not (others or role.flags or draft.is_across)
        if is_bare and last and last.is_across and last.having("estimate") and not last.having("p"):
            drafts[-1] = replace(last, cells=last.cells + draft.cells, is_sure=False)
        else:
            drafts.append(draft)
    return drafts


def _estimate(draft: _Draft, legend: Legend) -> Estimate | None:
    """Of several, such as b and its odds ratio, the one that the interval or the error is of."""
    named, limits = draft.having("estimate"), draft.having("limit")[-2:]
    if len(limits) == 2:
        low, high = sorted(number for _, number in limits)
        inside = [(r, n) for r, n in named if low.value <= n.value <= high.value]
        own = [(r, n) for r, n in inside if r is limits[0][0] or r.heading.scale == "ratio"]
        middle = (low.value + high.value) / 2
        if inside or (not named and limits[0][0].heading.scale):
            role, number = min(
                own or inside or [(limits[0][0], Number(nan, 0, "", "", ""))],
                key=lambda pair: abs(pair[1].value - middle),
            )
            scale = _scale(role, legend)
            is_rate = scale == "ratio" and (low.value < 0 or (low.value > 40 and high.value < 300))
            stated = (r.heading.level for r in (limits[0][0], limits[1][0], role))
            level = next((level for level in (*stated, legend.level) if not isnan(level)), 0.95)
            own_errors = (n for r, n in draft.having("se") if len(named) == 1 or r is role)
            return Estimate(
                "" if is_rate or low.value == high.value else scale,
                *(number.value, number.decimals, low.value, high.value),
                *(low.decimals, high.decimals, level),
                *next(own_errors, (nan, nan))[:2],
            )
    errors = draft.having("se")
    before = [(r, n) for r, n in named if not errors or r.place <= errors[0][0].place]
    if not before:
        return None
    role, number = before[-1] if errors else before[0]
    if len(before) > 1 and role.heading.measure == "beta":  # b, β, SE
        role, number = before[0]
    se = errors[0][1][:2] if errors else (nan, nan)
    scale = _scale(role, legend) or "difference" * bool(errors and legend.is_regression)
    return Estimate(scale, number.value, number.decimals, se=se[0], se_decimals=se[1])


def _scale(role: Role, legend: Legend) -> str:
    """That of a mere `Estimate` is the legend's, or else a difference if some are negative."""
    if role.heading.scale:
        return role.heading.scale
    values = (n.value for parts in role.parts if parts for ns in parts.values() for n in ns)
    if min(values, default=0) < 0:
        return "difference"
    return role.heading._replace(measure=legend.measure).scale


def _statistic(draft: _Draft, estimate: Estimate | None) -> Statistic | None:
    df = [number.value for _, number in draft.having("df")]
    if not (statistics := draft.having("statistic")):
        if estimate and estimate.scale == "correlation" and abs(estimate.value) <= 1:
            return Statistic("r", "=", estimate.value, estimate.decimals, n=draft.n)
        return None
    role, number = statistics[0]
    test, df = role.heading.test, df or list(role.heading.df)
    if test == "Wald":
        test = "chi2" if df else ""
    if not test or (number.value < 0 and test in ("F", "chi2")):
        return None
    is_whole = len(df) == {"F": 2, "z": 0}.get(test, 1) and all(value > 0 for value in df)
    relation = number.relation.replace("≤", "<=").replace("≥", ">=")
    return Statistic(test, relation, number.value, number.decimals, *(df if is_whole else ()))


def _phrase(role: Role, cell: Cell, parts: Parts) -> str:
    """The cell after the nearest header that says what it is."""
    if parts.keys() == {"p"}:
        return f"p {parts['p'][0].relation} {parts['p'][0].printed}" if parts["p"] else "ns"
    names = (text for text in reversed(role.series.path) if heading_of(text).shape)
    name = next(names, "") if role.is_named else ""
    return f"{name} = {cell.text}" if 0 < len(name) < 40 else cell.text
