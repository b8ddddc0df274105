"""A result as terminal text."""

import io
import re
from collections.abc import Iterator
from itertools import islice

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from replicast.core.account import Account
from replicast.render.summary import Summary, TextTable, account_in_words
from replicast.spelling import spelled

_WIDTH = 100
_MOST_ROWS = 30
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """Text from a user's file must not move the cursor or recolour the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", text)


def print_result(summary: Summary, account: Account) -> None:
    console = Console(highlight=False)
    console.width = min(console.width, _WIDTH) if console.is_terminal else _WIDTH
    # Left to write for itself, rich would exit with an error on a closed pipe.
    with console.capture() as page:
        console.print(Group(*_layout(summary, account)))
    print(page.get(), end="")


def as_text(summary: Summary, account: Account) -> str:
    page = io.StringIO()
    console = Console(file=page, width=_WIDTH, color_system=None, force_jupyter=False)
    console.print(Group(*_layout(summary, account)))
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def _text(words: str, style: str = "") -> Text:
    return Text(harmless(words), style)


def _layout(summary: Summary, account: Account) -> Iterator[RenderableType]:
    yield _text(" ".join(summary.answer), "bold")
    for table in summary.tables:
        if not table.detail:
            yield from _table(table)
    notes = list(summary.notes)
    if summary.confidence:
        notes.append("Confidence in the model: {}. {}".format(*summary.confidence))
    for note in notes:
        yield from ("", _text(note))
    if small_print := [*account_in_words(account), *summary.diagnostics]:
        yield ""
        yield from (_text(line, "dim") for line in small_print)


def _table(table: TextTable) -> Iterator[RenderableType]:
    count = len(table.rows) if isinstance(table.rows, list) else table.count or 0
    rows = list(islice(table.rows, _MOST_ROWS))
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in table.header:
        grid.add_column(_text(name), overflow="fold")
    for row in rows:
        grid.add_row(*map(_text, row))
    yield ""
    if table.title:
        yield _text(table.title, "underline")
    yield grid
    if count > len(rows):
        yield _text(f"… and {count - len(rows):,} more: {spelled('output')} has them.", "dim")
