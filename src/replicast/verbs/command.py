"""The command line that repeats a call."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from replicast.spelling import in_shell, quoted
from replicast.verbs.declaration import options_of

_ONLY_SHOWING = ("progress", "json", "details", "output", "report", "figure", "figure_name")
_MOST_VALUES = 100


def command_of(verb: Callable[..., Any], given: Mapping[str, object]) -> str:
    """`given` holds the arguments by the names of their parameters."""
    inputs: list[str] = []
    flags = []
    for option in options_of(verb):
        name, value = option.name, given.get(option.name)
        is_plain = isinstance(value, int | float | str | tuple | None)
        is_default = value is None or (is_plain and value == option.parameter.default)
        if is_default or name in _ONLY_SHOWING:
            continue
        if option.is_input:
            inputs += _words(value, is_table=option.is_source)
        elif isinstance(value, bool):
            flags.append(in_shell(name, value))
        else:
            words = _words(value, is_table=False)
            # A tuple that the shell takes as one word, such as an estimate with its se.
            for word in words if option.takes_many else [",".join(words)]:
                # After a space, a word that starts with a hyphen would pass for an option.
                flag = in_shell(name, None)
                flags.append(quoted(f"{flag}={word}") if _is_flag(word) else in_shell(name, word))
    names = list(map(quoted, inputs))
    rest = [*flags, "--", *names] if any(map(_is_flag, inputs)) else [*names, *flags]
    return " ".join(["replicast", verb.__name__.replace("_", "-"), *rest])


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _words(given: object, is_table: bool) -> Sequence[str]:
    match given:
        case float():
            return [str(given).removesuffix(".0")]
        case str() | int() | np.number() | os.PathLike():
            return [str(given)]
        case list() | tuple() | np.ndarray() if len(given) <= _MOST_VALUES:
            return [word for item in given for word in _words(item, is_table)]
        case Mapping() if not is_table:
            return [f"{key}={value}" for key, value in given.items()]
        case _:
            return [f"<{type(given).__name__}>"]
