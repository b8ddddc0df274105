"""The findings of one table, each with its place, and the cells that could not be read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import isnan, nan
from typing import NamedTuple

from replicast.documents.document import Cell, PaperTable
from replicast.documents.paper_tables.drafts import Draft
from replicast.documents.paper_tables.layout import EMPTY, Block, blocks_of, is_value
from replicast.documents.paper_tables.legend import legend_of
from replicast.documents.paper_tables.models import FIT, with_model_columns
from replicast.documents.paper_tables.no_claims import NoClaims
from replicast.documents.paper_tables.pairing import drafts_of, with_p_of_row, without_false_pairs
from replicast.documents.paper_tables.printed import numbers_in, p_of
from replicast.documents.paper_tables.roles import Role, RoleFinder
from replicast.documents.statistics import Found, Unread
from replicast.documents.statistics.records import Estimate

_OWN_STATEMENT = re.compile(r"[^\W\d].{0,30}[=<>≤≥]|CI|confidence|[pP].?value.{1,20}\d")
_HINT_OF_STATEMENT = re.compile(r"[=<>≤≥]|CI|confidence|value")
_ERROR_ROW = re.compile(r"(?i)(?:^|: |, )(?:errors?|residuals?|within$)|within.(?:groups?|cells)$")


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


def scan_table(table: PaperTable, is_trial: Callable[[], bool]) -> TableScan:
    texts = " ".join(cell.text for row in table.rows for cell in row)
    commas = len(re.findall(r"0,(?<!\w..)\d", texts))
    decimal_comma = bool(commas) and commas > len(re.findall(r"\d\.\d", texts))
    finder = RoleFinder(legend_of(table.caption, table.notes), decimal_comma)
    scan = TableScan([], [], [], [])
    no_claims = NoClaims(table, is_trial)
    for block in blocks_of(table) if re.search(r"[.,·]\d|CI|NS", texts) else ():
        _BlockReader(table, block, finder, scan, no_claims).read()
    return scan


class _BlockReader:
    def __init__(
        self,
        table: PaperTable,
        block: Block,
        finder: RoleFinder,
        scan: TableScan,
        no_claims: NoClaims,
    ) -> None:
        self._table, self._block, self._finder, self._scan = table, block, finder, scan
        self._used: set[int] = set()
        self._no_claims = no_claims

    def read(self) -> None:
        named = self._finder.named(self._block.columns, uses_legend=True)
        down = with_model_columns(named, self._table.caption, self._block, self._finder)
        drafts = self._drafts(down, by_row=False)
        taken = {cell.start for draft in drafts for _, cell, _ in draft.cells}
        rows = [
            replace(row, cells=[EMPTY if cell.start in taken else cell for cell in row.cells])
            for row in self._block.rows
        ]
        across = self._finder.named(rows, uses_legend=False)
        drafts = with_p_of_row(drafts, self._drafts(across, by_row=True))
        sizes = next((role.parts for role in across if role.heading.shape == ("n",)), None)
        for draft in without_false_pairs(drafts, self._finder.legend):
            if sizes and isnan(draft.n) and (size := sizes[draft.column]):
                draft.n = size["n"][0].value if draft.having("estimate") else nan
            self._add(draft)
        self._account_for_rest(down)

    def _drafts(self, roles: Sequence[Role], by_row: bool) -> list[Draft]:
        drafts = list(drafts_of(roles, by_row))
        error_df: dict[object, float] = {}
        for draft in reversed(drafts):
            df = [number.value for _, number in draft.having("df")]
            if df and not draft.having("p") and _ERROR_ROW.search(self._block.rows[draft.row].name):
                error_df[draft.group] = df[0]
            draft.label = " ".join(c.text for c in self._block.body[draft.row] if not is_value(c))
            draft.error_df = error_df.get(draft.group, nan)
        return [
            draft
            for draft in drafts
            if not (draft.having("estimate") and FIT.match(self._block.rows[draft.row].name))
            if draft.having("p") or not _ERROR_ROW.search(self._block.rows[draft.row].name)
            if draft.found(self._finder.legend)
        ]

    def _add(self, draft: Draft) -> None:
        if not (found := draft.found(self._finder.legend)):
            return
        place = self._place(draft.row, draft.column, found.estimate)
        text = draft.text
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

    def _place(self, row: int, column: int, estimate: Estimate | None = None) -> Place:
        label, series = self._block.rows[row].name, self._block.columns[column]
        reason = self._no_claims.reason(label, series.path, estimate)
        return Place(self._table.label, label, series.name, reason)

    def _account_for_rest(self, roles: Sequence[Role]) -> None:
        for row, series in enumerate(self._block.rows):
            cells = [self._block.body[row][0], *series.cells[1:]]
            is_hinted = _HINT_OF_STATEMENT.search(" ".join([cell.text for cell in cells]))
            for column, cell in enumerate(cells) if is_hinted else ():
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
