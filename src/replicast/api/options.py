"""The options that every analysis takes, and the wrapper that applies them."""

import difflib
import functools
import inspect
import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any, ParamSpec, TypedDict, TypeVar

from replicast.api.overwriting import DESTINATIONS, has_columns, protect_inputs, refusal
from replicast.atomic import PathLike, check_destination
from replicast.catalog.registry import DATASETS
from replicast.errors import InputError
from replicast.numerics.threads import one_blas_thread
from replicast.read.layout import Layout
from replicast.result import Result
from replicast.show.export import TABLE_SUFFIXES, print_json, write_table

Progress = Callable[[int, int | None], None]
"""Called with the amount of work done and, where it is known, the total."""

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer", bound=Result)


class Common(TypedDict, total=False):
    """The keywords of `Options`, for a verb's `**common`."""

    level: float
    seed: int
    column: Mapping[str, str] | Sequence[str]
    encoding: str | None
    sheet: str | None
    decimal: str | None
    json: bool
    output: PathLike | None
    report: PathLike | None
    figure: PathLike | None
    figure_name: str | None
    progress: Progress | None


@dataclass(frozen=True, kw_only=True)
class Options:
    """The checked values of `Common`."""

    level: float = 0.95
    seed: int = 0
    column: Mapping[str, str] | Sequence[str] = ()
    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    json: bool = False
    output: PathLike | None = None
    report: PathLike | None = None
    figure: PathLike | None = None
    figure_name: str | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        check_share("--level", self.level, example=0.95)
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"--seed is {self.seed}. Give a whole number, 0 or more.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is {self.decimal!r}. Give '.' or ','.")
        if self.figure_name is not None and self.figure is None:
            raise InputError("--figure-name needs a file to write. Add --figure FILE.png.")

    @property
    def layout(self) -> Layout:
        return Layout(
            parse_settings("--column", self.column), self.encoding, self.sheet, self.decimal
        )

    @property
    def destinations(self) -> list[PathLike]:
        return [path for path in (self.output, self.report, self.figure) if path is not None]


def check_share(option: str, value: float, example: float) -> None:
    if not 0 < value < 1:
        raise InputError(f"{option} is {value:g}. Give a number between 0 and 1, like {example}.")


def parse_settings(option: str, given: Mapping[str, str] | Sequence[str]) -> dict[str, str]:
    """A mapping, or the command line's repeated `KEY=VALUE`, as a dict."""
    if isinstance(given, Mapping):
        return dict(given)
    settings = {}
    for setting in [given] if isinstance(given, str) else given:
        key, equals, value = setting.partition("=")
        if not (key.strip() and equals and value.strip()):
            raise InputError(f"{option} {setting!r} needs a name on each side of an equals sign.")
        settings[key.strip()] = value.strip()
    return settings


def analysis(verb: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Check a verb's destinations before it runs; then sign its result and write them."""
    shared = {field.name: field.default for field in fields(Options)}
    defaults = shared | {name: p.default for name, p in inspect.signature(verb).parameters.items()}

    @functools.wraps(verb)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        for name in kwargs.keys() - defaults.keys():
            hint = "".join(
                f" Try {near!r}." for near in difflib.get_close_matches(name, defaults, 1)
            )
            raise TypeError(f"{verb.__name__}() has no option {name!r}.{hint}")
        inputs = [list(given) if isinstance(given, Iterator) else given for given in args]
        given: dict[str, Any] = {name: kwargs[name] for name in shared if name in kwargs}
        options = Options(**given)
        _check_destinations(options, can_animate=verb.__name__ == "simulate")
        targets: dict[str, Any] = {name: kwargs[name] for name in DESTINATIONS if kwargs.get(name)}
        others = [value for name, value in kwargs.items() if name not in targets]
        earlier = protect_inputs([*inputs, *others], targets)
        try:
            with one_blas_thread():
                result = verb(*inputs, **kwargs)  # type: ignore[arg-type]
        except InputError as error:
            # The table that was left out may be the very one that is missed.
            if "output" in earlier:
                raise refusal("output", targets["output"]) from error
            raise
        if "output" in earlier and not has_columns(targets["output"], list(next(result.frames()))):
            raise refusal("output", targets["output"])
        replaced = (f"{targets[name]} is an earlier result, and was not read." for name in earlier)
        result = replace(result, account=result.account.note(*replaced))
        words = _command(verb.__name__, inputs, kwargs, defaults)
        if args and isinstance(args[0], str) and args[0] in DATASETS and len(args) == 1:
            result = replace(result, account=replace(result.account, source=args[0]))
        result = replace(result, seed=options.seed, command=shlex.join(words))
        _write(result, options)
        return result

    return run


def _check_destinations(options: Options, can_animate: bool) -> None:
    for path, suffixes in (
        (options.output, TABLE_SUFFIXES),
        (options.report, (".html", ".htm")),
        (options.figure, (".png", ".svg", ".pdf", *[".gif"] * can_animate)),
    ):
        if path is not None:
            check_destination(path, suffixes)


def _write(result: Result, options: Options) -> None:
    if options.output is not None:
        write_table(result.frames(), options.output)
    if options.report is not None:
        from replicast.show.report import write_report

        write_report(result, options.report)
    if options.figure is not None:
        from replicast.show.figures import write_figure

        write_figure(result, options.figure, options.figure_name)
    if options.json:
        print_json(result)


def _command(
    verb: str, inputs: Sequence[object], keywords: Mapping[str, object], defaults: Mapping[str, Any]
) -> Iterator[str]:
    """The command line that repeats a call."""
    yield from ("replicast", verb.replace("_", "-"))
    for given in inputs:
        yield from _values(given)
    for name, given in keywords.items():
        if name in ("progress", "json", "output", "report", "figure", "figure_name"):
            continue
        if isinstance(given, int | float | str | tuple | None) and given == defaults.get(name):
            continue
        flag = "--" + name.replace("_", "-")
        for value in _values(given):
            yield from (flag,) if given is True else (flag, value)


def _values(given: object) -> list[str]:
    match given:
        case None:
            return []
        case float():
            return [str(given).removesuffix(".0")]
        case str() | int() | os.PathLike():
            return [str(given)]
        case list() | tuple() if len(given) <= 100:
            return [value for item in given for value in _values(item)]
        case Mapping() if all(isinstance(value, str) for value in given.values()):
            return [f"{key}={value}" for key, value in given.items()]
        case _:
            return [f"<{type(given).__name__}>"]
