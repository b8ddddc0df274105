"""A verb's options, read from its signature and docstring: for the shell, the page and the docs."""

import inspect
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from types import UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

from replicast.core.options import Common, CommonWithEstimates, CommonWithFiles, Frame, Options


class Declared(NamedTuple):
    parameter: inspect.Parameter
    help: str
    is_common: bool = False

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def is_source(self) -> bool:
        return Frame in self._forms

    @property
    def is_input(self) -> bool:
        """Whether a command takes it without a flag."""
        return self.is_source or self.parameter.kind in (
            inspect.Parameter.POSITIONAL_ONLY,
            inspect.Parameter.VAR_POSITIONAL,
        )

    @property
    def is_path(self) -> bool:
        return os.PathLike in self._origins

    @property
    def takes_one(self) -> bool:
        return any(map(_is_typed, self._forms))

    @property
    def takes_many(self) -> bool:
        return Sequence in self._origins

    @property
    def typed_as(self) -> Any:
        """What one typed value becomes: str, float, int or bool. None if it cannot be typed."""
        items = list(self._items)
        for kind in (str, float):
            if kind in items:
                return kind
        return str if self.choices else next(iter(items), None)

    @property
    def choices(self) -> tuple[str, ...]:
        """The only values that it takes, if they are few."""
        choices = (choice for item in self._items for choice in get_args(item))
        return () if str in self._items else tuple(dict.fromkeys(choices))

    @property
    def help_and_meanings(self) -> tuple[str, dict[str, str]]:
        """The help without its sentences of the form "choice: what it means", and those."""
        names = "|".join(map(re.escape, self.choices)) or "(?!)"
        opening, *rest = re.split(rf"(?:^|(?<=[.;] ))({names}): ", self.help)
        return opening, {
            name: words.strip(".; ") for name, words in zip(rest[::2], rest[1::2], strict=True)
        }

    @property
    def _forms(self) -> tuple[Any, ...]:
        return _members(self.parameter.annotation)

    @property
    def _origins(self) -> list[Any]:
        return [get_origin(form) for form in self._forms]

    @property
    def _items(self) -> Iterator[Any]:
        for form in self._forms:
            inner = get_args(form)[0] if get_origin(form) is Sequence else form
            yield from filter(_is_typed, _members(inner))


def _members(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _is_typed(form: Any) -> bool:
    return form in (str, float, int, bool) or get_origin(form) is Literal


@cache
def options_of(verb: Callable[..., Any]) -> tuple[Declared, ...]:
    """Every parameter, with those behind `**common: Unpack[...]` spelled out."""
    helps, options = entries(verb, "Parameters"), []
    for parameter in inspect.signature(verb).parameters.values():
        if parameter.kind is not parameter.VAR_KEYWORD:
            options.append(Declared(parameter, helps.get(parameter.name, "")))
            continue
        (shared,) = get_args(parameter.annotation)
        for name, annotation in shared.__annotations__.items():
            keyword = inspect.Parameter(
                name, parameter.KEYWORD_ONLY, default=getattr(Options, name), annotation=annotation
            )
            options.append(Declared(keyword, _common_helps()[name], is_common=True))
    return tuple(options)


@cache
def _common_helps() -> dict[str, str]:
    groups = (Common, CommonWithFiles, CommonWithEstimates)
    return {name: text for group in groups for name, text in entries(group, "Parameters").items()}


def sections(documented: object) -> dict[str, str]:
    """The parts of a NumPy-style docstring. What precedes the first heading is under ""."""
    text = inspect.cleandoc(documented.__doc__ or "")
    opening, *rest = re.split(r"^(\w[\w ]*)\n-{3,}\n", text, flags=re.MULTILINE)
    return dict(zip(["", *rest[::2]], map(str.strip, [opening, *rest[1::2]]), strict=True))


def entries(documented: object, heading: str) -> dict[str, str]:
    """Each name under a heading such as Parameters, with its description on one line."""
    found = re.findall(r"^(\S.*)\n((?: .*\n?)+)", sections(documented).get(heading, ""), re.M)
    return {name: " ".join(text.split()) for names, text in found for name in names.split(", ")}
