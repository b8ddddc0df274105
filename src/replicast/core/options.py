"""The options that verbs share, and the kinds of value that options take."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal, Protocol, TypedDict

from replicast.core.atomic import PathLike
from replicast.errors import InputError
from replicast.numerics.arrays import Column
from replicast.spelling import spelled


class Frame(Protocol):
    """A pandas, polars or Arrow table, or a dict of arrays."""

    def __getitem__(self, name: str, /) -> Any: ...


Source = PathLike | Frame
Numbers = float | Sequence[float] | Column
"""One number, or one for each row."""
Settings = Mapping[str, str] | Sequence[str]
"""A mapping, or the command line's repeated `KEY=VALUE`."""
Scale = Literal[
    "difference", "d", "r", "fisher-z", "ratio", "ratio-own-se", "ratio-log-se", "log-ratio"
]
Progress = Callable[[int, int | None], None]


class Common(TypedDict, total=False):
    """What every analysis takes as `**common`. `Options` has the defaults.

    Parameters
    ----------
    json
        Print the result as JSON.
    details
        Print every note, table and diagnostic, not only one screen.
    output
        Write the result's table as .csv, .xlsx or .parquet.
    report
        Write a self-contained .html report.
    figure
        Write the main figure as .png, .svg or .pdf.
    figure_name
        Which figure to write. An unknown name is answered with the choices.
    level
        Level of the intervals.
    seed
        Seed of everything random.
    progress
        Called with the amount of work done and, where it is known, the total.
    """

    json: bool
    details: bool
    output: PathLike | None
    report: PathLike | None
    figure: PathLike | None
    figure_name: str | None
    level: float
    seed: int
    progress: Progress | None


class CommonWithFiles(Common, total=False):
    """What an analysis that reads files takes besides.

    Parameters
    ----------
    column
        ROLE=NAME: name a column whose header is not recognised.
    encoding
        Encoding of a text file that is not UTF-8, UTF-16 or Windows-1252.
    sheet
        The sheet to read from a workbook that has several.
    decimal
        The decimal mark, for numbers such as 1,234 that can be read both ways.
    """

    column: Settings
    encoding: str | None
    sheet: str | None
    decimal: Literal[".", ","] | None


class CommonWithEstimates(CommonWithFiles, total=False):
    """What an analysis that reads estimates takes besides.

    Parameters
    ----------
    scale
        What the estimates are, where the input does not settle it. difference: no effect is 0.
        d: a standardised mean difference. r: a correlation. fisher-z: Fisher's z of one.
        ratio: no effect is 1. ratio-own-se: a ratio with its own standard error.
        ratio-log-se: a ratio with the standard error of its log. log-ratio: the log of a ratio.
    """

    scale: Scale | None


@dataclass(frozen=True)
class Layout:
    """What a user can say about a file where it does not speak for itself."""

    column: Mapping[str, str] = field(default_factory=dict)
    """The header to take for a role."""
    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    scale: Scale | None = None


@dataclass(frozen=True, kw_only=True)
class Options:
    """The checked values of `**common`."""

    json: bool = False
    details: bool = False
    output: PathLike | None = None
    report: PathLike | None = None
    figure: PathLike | None = None
    figure_name: str | None = None
    level: float = 0.95
    seed: int = 0
    progress: Progress | None = None
    column: Settings = ()
    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    scale: Scale | None = None

    def __post_init__(self) -> None:
        check_share("level", self.level, example=0.95)
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"is {self.seed}. Give a whole number, 0 or more.", option="seed")
        if self.figure_name is not None and self.figure is None:
            remedy = f"needs a file to write. Add {spelled('figure', 'figure.png')}."
            raise InputError(remedy, option="figure_name")

    @property
    def layout(self) -> Layout:
        column = parse_settings("column", self.column)
        return Layout(column, self.encoding, self.sheet, self.decimal, self.scale)

    @property
    def destinations(self) -> list[PathLike]:
        return [path for path in (self.output, self.report, self.figure) if path is not None]


def refuse_given(why: str, **options: object) -> None:
    """Refuse the first of these options that was given: "`name` cannot apply `why`"."""
    for name, value in options.items():
        is_empty = isinstance(value, Mapping | tuple | list) and not value
        if not (value is None or value is False or is_empty):
            raise InputError(f"cannot apply {why}. Leave it out.", option=name)


def check_share(option: str, value: float, example: float) -> None:
    if not 0 < value < 1:
        remedy = f"Give a number between 0 and 1, like {example}."
        raise InputError(f"is {value:g}. {remedy}", option=option)


def parse_settings(option: str, given: Settings) -> dict[str, str]:
    if isinstance(given, Mapping):
        return dict(given)
    settings = {}
    for setting in [given] if isinstance(given, str) else given:
        key, equals, value = setting.partition("=")
        if not (key.strip() and equals and value.strip()):
            remedy = "It needs a name on each side of an equals sign."
            raise InputError(f"is {setting!r}. {remedy}", option=option)
        settings[key.strip()] = value.strip()
    return settings
