"""What the cells of one finding say: its p, its statistic and its estimate."""

from dataclasses import dataclass, replace
from math import isnan, nan, sqrt
from typing import Literal

from replicast.documents.document import Cell
from replicast.documents.paper_tables.headings import heading_of
from replicast.documents.paper_tables.legend import Legend
from replicast.documents.paper_tables.printed import Number, p_of
from replicast.documents.paper_tables.roles import Parts, Role
from replicast.documents.statistics import Found
from replicast.documents.statistics.records import Estimate, PValue, Statistic

_LARGE_RATIO = 10


@dataclass
class Draft:
    """The cells of one finding, each with its role and its numbers."""

    row: int
    column: int
    cells: list[tuple[Role, Cell, Parts]]
    doubt: Literal["", "line", "series"] = ""
    """Whether the p may test something else than the estimate: here, or all along its series."""
    is_across: bool = False
    """Whether the labels of rows name its numbers, and not the headers."""
    group: object = None
    n: float = nan
    error_df: float = nan
    """That of the error row below it, in an analysis of variance."""
    label: str = ""
    """The words of its row, which may name another measure than the header does."""

    def having(self, kind: str) -> list[tuple[Role, Number]]:
        return [(role, n) for role, _, parts in self.cells for n in parts.get(kind, ())]

    def split(self) -> list["Draft"]:
        """The p apart from the rest."""
        rest = [cell for cell in self.cells if not cell[2].keys() & {"p", "statistic", "df"}]
        tests = [cell for cell in self.cells if cell not in rest]
        return [replace(self, cells=cells) for cells in (rest, tests) if cells]

    @property
    def text(self) -> str:
        return ", ".join(_phrase(*cell) for cell in self.cells if "n" not in cell[2])

    def found(self, legend: Legend) -> Found | None:
        role, _, parts = next((c for c in self.cells if "p" in c[2]), (None, None, {}))
        p = (p_of(parts["p"][0]) if parts["p"] else PValue("ns")) if role else None
        estimate = _estimate(self, legend)
        statistic = _statistic(self, estimate)
        has_error = estimate and estimate.scale and not (isnan(estimate.se) and isnan(estimate.low))
        is_test = statistic and (not isnan(statistic.df1) or (estimate and statistic.test in "tz"))
        if not (p or has_error or is_test):
            return None
        first = min((cell for _, cell, _ in self.cells), key=lambda cell: cell.start)
        flags = role.flags if role else ()
        if estimate and any("adjust" in r.series.name.lower() for r, _ in self.having("estimate")):
            flags = tuple(flag for flag in flags if flag != "adjusted")
        return Found(first.start, first.end, first.text, "", p, statistic, estimate, flags, self.n)


def _estimate(draft: Draft, legend: Legend) -> Estimate | None:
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
            scale = _scale(role, legend, limits[0][0])
            scale = _scale_of_cell(draft, role, legend, scale, (low, number, high))
            is_rate = scale == "ratio" and (low.value < 0 or (low.value > 40 and high.value < 300))
            stated = (r.heading.level for r in (limits[0][0], limits[1][0], role))
            level = next((level for level in (*stated, legend.level) if not isnan(level)), 0.95)
            own_errors = (
                n
                for r, n in draft.having("se")
                if r is role or (len(named) == 1 and r.place > role.place)
            )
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
    is_tested = (
        legend.is_regression or role.heading.measure == "effect" or draft.having("statistic")
    )
    scale = _scale(role, legend) or "difference" * bool(errors and is_tested)
    scale = "difference" if errors and scale == "correlation" and not draft.having("p") else scale
    # A fold change is printed as negative where it is the inverse of its ratio.
    scale = "" if scale == "ratio" and number.value < 0 else scale
    return Estimate(scale, number.value, number.decimals, se=se[0], se_decimals=se[1])


def _scale_of_cell(
    draft: Draft, role: Role, legend: Legend, of_column: str, numbers: tuple[Number, Number, Number]
) -> str:
    """One column may hold ratios and differences, as a footnote, a label or their shapes tell."""
    cell = next(cell for own, cell, _ in draft.cells if own is role)
    noted = heading_of(legend.footnote(cell.text))
    heading, (low, number, high) = role.heading, (one.value for one in numbers)
    if low <= 0:
        return "difference" if heading.is_mixed or noted.scale == "difference" else of_column
    # A ratio lies at the geometric mean of its limits, as nearly as rounding lets it.
    rounding = 10.0 ** -numbers[1].decimals
    off_in_logs, off = abs(number - sqrt(low * high)), abs(number - (low + high) / 2)
    is_difference = off_in_logs > max(rounding, off) or low > _LARGE_RATIO
    is_ratio = off > max(rounding, 2 * off_in_logs)
    if not heading.scale:
        if "ratio" in (noted.scale, heading_of(draft.label).scale) and not is_difference:
            return "ratio"
        if of_column == "difference":
            return "" if is_ratio else of_column
        is_effect = heading.measure == "effect" and is_difference and draft.having("se")
        return "difference" if is_effect else of_column
    if is_difference and (heading.is_mixed or noted.scale == "difference"):
        return "difference"
    return "ratio" if noted.scale == "ratio" and not is_difference else of_column


def _scale(role: Role, legend: Legend, *limits: Role) -> str:
    """That of a mere `Estimate` is the legend's, or else a difference if some are negative."""
    if role.heading.scale:
        return role.heading.scale
    cells = (parts for own in (role, *limits) for parts in own.parts if parts)
    values = (n.value for parts in cells for numbers in parts.values() for n in numbers)
    if min(values, default=0) < 0:
        return "difference"
    return role.heading._replace(measure=legend.measure).scale


def _statistic(draft: Draft, estimate: Estimate | None) -> Statistic | None:
    df = [number.value for _, number in draft.having("df")]
    if not (statistics := draft.having("statistic")):
        if estimate and estimate.scale == "correlation" and abs(estimate.value) <= 1:
            return Statistic("r", "=", estimate.value, estimate.decimals, n=draft.n)
        return None
    role, number = statistics[0]
    test, df = role.heading.test, df or list(role.heading.df)
    if test == "F" and len(df) == 1 and not isnan(draft.error_df):
        df.append(draft.error_df)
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
