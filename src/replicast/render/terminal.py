"""A result as terminal text."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from replicast.core.account import Account
from replicast.render.summary import Summary, TextTable, counts_in_words, excluded_table
from replicast.spelling import spelled

_WIDTH = 100
_ROWS, _ROWS_IN_DETAIL = 8, 500
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """Text from a user's file must not move the cursor or recolour the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", text)


def print_result(summary: Summary, account: Account, details: bool) -> None:
    console = Console(highlight=False)
    console.width = min(console.width, _WIDTH) if console.is_terminal else _WIDTH
    # Left to write for itself, rich would exit with an error on a closed pipe.
    with console.capture() as page:
        console.print(Group(*_layout(summary, account, details)))
    print(_without_padding(page.get()))


def as_text(summary: Summary, account: Account, details: bool) -> str:
    page = io.StringIO()
    console = Console(file=page, width=_WIDTH, color_system=None, force_jupyter=False)
    console.print(Group(*_layout(summary, account, details)))
    return _without_padding(page.getvalue())


def _without_padding(page: str) -> str:
    return "\n".join(line.rstrip() for line in page.splitlines())


def _text(words: str, style: str = "") -> Text:
    return Text(harmless(words), style)


def _layout(summary: Summary, account: Account, details: bool) -> Iterator[RenderableType]:
    """The answer, what was assumed, what to beware of, and only then the numbers."""
    yield _text(" ".join(summary.answer), "bold")
    notes = [*summary.notes, *account.notes, *(summary.background if details else ())]
    if summary.confidence:
        notes.append("Confidence in the model: {}. {}".format(*summary.confidence))
    if notes:
        yield ""
        yield _bullets(notes)
    if read := counts_in_words(account):
        yield ""
        yield _text(" ".join(read), "dim")
    every = [*summary.tables, *excluded_table(account)]
    tables = every if details else [table for table in every if not table.detail][:1]
    for table in tables:
        yield from _table(table, details)
    is_cut = len(tables) < len(every) or any(table.total > _ROWS for table in tables)
    if details:
        yield from (_text(line, "dim") for line in ("", *summary.diagnostics))
    elif is_cut or summary.background or summary.diagnostics:
        yield _text(f"{spelled('details', True)} shows the rest.", "dim")


def _bullets(lines: Iterable[str]) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column()
    grid.add_column(overflow="fold")
    for line in lines:
        grid.add_row("•", _text(line))
    return grid


def _table(table: TextTable, details: bool) -> Iterator[RenderableType]:
    rows = list(islice(table.rows, _ROWS_IN_DETAIL if details else _ROWS))
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in table.header:
        grid.add_column(_text(name), overflow="fold")
    for row in rows:
        grid.add_row(*map(_text, row))
    yield ""
    if table.title:
        yield _text(table.title, "underline")
    yield grid
    if table.total > len(rows):
        where = f": {spelled('json', True)} has them all" if details else ""
        yield _text(f"… and {table.total - len(rows):,} more{where}.", "dim")
