"""An option's name as its user writes it: `alpha=` in Python, `--alpha` in a shell, or a label."""

import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

Spelling = Callable[[str, object], str]
"""From a keyword and a value (None for any) to words."""


def in_python(name: str, value: object) -> str:
    return f"{name}=" if value is None else f"{name}={value!r}"


def in_shell(name: str, value: object) -> str:
    flag = ("--no-" if value is False else "--") + name.replace("_", "-")
    if isinstance(value, bool | None):
        return flag
    values = [f"{k}={v}" for k, v in value.items()] if isinstance(value, Mapping) else [str(value)]
    return " ".join(f"{flag} {quoted(each)}" for each in values)


_current: ContextVar[Spelling] = ContextVar("spelling", default=in_python)
current_spelling = _current.get


def spelled(name: str, value: object = None) -> str:
    """How to name an option in a sentence. Call it when the sentence is made, not on import.

    A switch is `spelled("complete", True)`, and a setting `spelled("column", {"p": "none"})`.
    """
    return _current.get()(name, value)


@contextmanager
def spelling(how: Spelling) -> Iterator[None]:
    token = _current.set(how)
    try:
        yield
    finally:
        _current.reset(token)


def quoted(word: str) -> str:
    """One argument for this computer's shell. On Windows, both cmd and PowerShell take it."""
    if sys.platform != "win32":
        return shlex.quote(word)
    if re.fullmatch(r"[\w.:/\\=+-]+", word):
        return word
    # Neither shell lets an argument span lines, and a sentence reads the same on one.
    one_line = " ".join(word.splitlines())
    return '"' + re.sub(r'(\\*)("|$)', r"\1\1\2\2", one_line) + '"'
