"""The page's forms. Their inputs are the options that each verb declares."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import replicast
from replicast.documents.formats import SUFFIXES
from replicast.errors import InputError, ReplicastError
from replicast.experiments.table import AB_ROLES
from replicast.pooling.site_labels import SITE_ROLES
from replicast.render.report.layout import environment
from replicast.tables.findings import ESTIMATE_ROLES, FINDING_ROLES, STATISTIC_ROLES
from replicast.tables.grid import PARQUET_SUFFIXES, WORKBOOK_SUFFIXES
from replicast.tables.roles import Roles
from replicast.verbs.declaration import Declared, options_of, sections

templates = environment(Path(__file__).with_name("templates"))
_NOT_ON_THE_PAGE = ("json", "details", "figure_name", "column", "workers", "scheduler")
"""Beside the paths: nothing that is typed on the page may name a file or a host."""
_NAMING_A_COLUMN = ("by",)
_LABELS = {
    "by": "Group by",
    "column": "Columns",
    "decimal": "Decimal mark",
    "df": "Degrees of freedom",
    "n": "Sample size",
    "original": "Original study",
    "output": "Download the table",
    "p": "p-value",
    "r": "Correlation r",
    "replication_n": "Size of the repeat",
    "se": "Standard error",
    "t": "t statistic",
    "z": "z statistic",
    "ci_low": "Interval, low end",
    "ci_high": "Interval, high end",
    "ci_level": "Interval, level",
    "truncated": "p is a bound",
    "text": "Text with results",
}
_COUNT = re.compile(r"\d{1,12}|[1-9]\d{0,2}([,.'’\s])\d{3}(?:\1\d{3}){0,2}")
_COUNTS = ("n", "replication_n")


def label_of(name: str) -> str:
    """Of an option, or of a column's role."""
    return _LABELS.get(name, name.replace("_", " ").capitalize())


def on_the_page(name: str, value: object) -> str:
    """The page's spelling of an option."""
    if isinstance(value, Mapping):
        return ", ".join(f"“{label_of(key)}” set to {each}" for key, each in value.items())
    return f"“{label_of(name)}”" + ("" if value is None or value is True else f" set to {value}")


class Input(NamedTuple):
    option: Declared

    @property
    def name(self) -> str:
        return self.option.name

    @property
    def label(self) -> str:
        return label_of(self.name)

    @property
    def kind(self) -> Literal["text", "tick", "choice", "column"]:
        if self.name in _NAMING_A_COLUMN:
            return "column"
        if self.option.typed_as is bool and self.option.parameter.default is False:
            return "tick"
        return "choice" if self.choices else "text"

    @property
    def default(self) -> str:
        default = self.option.parameter.default
        values = default if isinstance(default, tuple) else () if default is None else [default]
        return " ".join(map(str, values))

    @property
    def choices(self) -> list[str]:
        """The default first, which is empty where the verb decides."""
        choices = ("True", "False") if self.option.typed_as is bool else self.option.choices
        return list(dict.fromkeys([self.default, *choices])) if choices else []

    def value_of(self, text: str) -> Any:
        kind = self.option.typed_as
        if kind is bool:
            return text != "False"
        if self.option.takes_many and not self.option.takes_one:
            return tuple(map(self._one, re.split(r"\s*;\s*" if kind is str else r"[;\s]+", text)))
        return self._one(text)

    def _one(self, text: str) -> Any:
        if self.option.typed_as is int or self.name in _COUNTS:
            if not _COUNT.fullmatch(text):
                raise InputError(f"is {text[:40]!r}. Give a whole number.", option=self.name)
            return int(re.sub(r"\D", "", text))
        try:
            return float(text.replace(",", ".")) if self.option.typed_as is float else text
        except ValueError:
            raise InputError(f"is {text[:40]!r}. Give a number.", option=self.name) from None


@dataclass(frozen=True, kw_only=True)
class Form:
    verb: str
    tab: str
    about: str
    wanted: str = ""
    example: str = ""
    """A data set that ships with the package."""
    suffixes: tuple[str, ...] = ()
    many_files: bool = False
    roles: Roles = field(default_factory=dict)
    main_roles: tuple[str, ...] = ()
    """Offered for correction even where no column fills them."""

    @property
    def question(self) -> str:
        return sections(getattr(replicast, self.verb))[""].splitlines()[0]

    @cached_property
    def inputs(self) -> dict[str, Input]:
        return {option.name: Input(option) for option in self._offered()}

    def keywords(self, typed: Mapping[str, str]) -> dict[str, Any]:
        """The options that were filled in, and no others."""
        return {
            name: given.value_of(text)
            for name, given in self.inputs.items()
            if (text := typed.get(name, "").strip()) and text != given.default
        }

    def _offered(self) -> Iterator[Declared]:
        for option in options_of(getattr(replicast, self.verb)):
            if option.typed_as and not (option.is_path or option.name in _NOT_ON_THE_PAGE):
                yield option


_TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat", *WORKBOOK_SUFFIXES, *PARQUET_SUFFIXES)
FORECAST = Form(
    verb="forecast",
    tab="Forecast",
    about="See how findings like it have fared when others repeated them.",
)
FORMS = {
    "audit": Form(
        verb="audit",
        tab="Audit",
        about="See how many of its results would replicate, and how many seem to be missing.",
        wanted="Papers (PDF, Word, HTML), PubMed records, or a table with a row for each result.",
        example="simulated-literature",
        suffixes=(*SUFFIXES, ".gz"),
        many_files=True,
        roles=FINDING_ROLES,
        main_roles=("p", "z", "t", "df", "n", "text", "paper"),
    ),
    "meta": Form(
        verb="meta",
        tab="Meta-analysis",
        about="Pool several studies of one effect, and see what to expect from the next.",
        wanted="A CSV or Excel table with each study’s estimate and its standard error.",
        example="simulated-labs",
        suffixes=_TABLES,
        many_files=False,
        roles={"site": SITE_ROLES["site"], **ESTIMATE_ROLES}
        | {role: STATISTIC_ROLES[role] for role in ("r", "n")},
        main_roles=("site", "estimate", "se"),
    ),
    "ab": Form(
        verb="ab",
        tab="A/B tests",
        about="Correct the lifts of an archive of tests for the luck that made some of them win.",
        wanted="A CSV or Excel table with each test’s visitors and successes in both arms.",
        example="simulated-ab",
        suffixes=_TABLES,
        many_files=False,
        roles=AB_ROLES,
        main_roles=("control_n", "control_successes", "treatment_n", "treatment_successes"),
    ),
}


def problem(error: ReplicastError, otherwise: str) -> dict[str, str]:
    """The message, and the input to show it beside."""
    option = error.option if isinstance(error, InputError) else None
    return {"error": str(error), "input": option or otherwise}
