"""An option of a verb as an input of the page: its label, its kind, and what was typed in it."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from werkzeug.datastructures import MultiDict

from replicast.errors import InputError, ReplicastError
from replicast.render.phrases import listed
from replicast.replication.calibrations import SHIPPED, load_calibration
from replicast.verbs.declaration import Declared

LONGEST_TEXT = 20_000
_PASSAGES = ("sentence", "text", "original_sentence", "repeat_sentence")
_NAMING_A_COLUMN = ("site", "by", "cluster", "moderator")
_COUNT = re.compile(r"\d{1,12}|[1-9]\d{0,2}([,.'’\s])\d{3}(?:\1\d{3}){0,2}")
_COUNTS = ("n", "replication_n", "budget")
_OF_A_PAIR = {"_o": "original", "_r": "repeat"}
_LABELS = {
    "by": "Group by",
    "chi2": "Chi-square",
    "ci": "Interval, in one cell",
    "ci_high": "Interval, high end",
    "ci_level": "Interval, level",
    "ci_low": "Interval, low end",
    "claim": "Main claims",
    "column": "Columns",
    "complete": "Nothing that was run is missing",
    "d": "Cohen’s d",
    "decimal": "Decimal mark",
    "df": "Degrees of freedom",
    "doi": "DOI",
    "f": "F statistic",
    "n": "Sample size",
    "original": "Original study",
    "original_authors": "With the original authors",
    "original_sentence": "Original result",
    "output": "Download the table",
    "p": "p-value",
    "r": "Correlation r",
    "repeat_sentence": "The repeat’s result",
    "replication_n": "Size of the repeat",
    "save": "Save the prior",
    "se": "Standard error",
    "site": "Study or site",
    "t": "t statistic",
    "truncated": "p is a bound",
    "which": "Results in this text",
    "z": "z statistic",
}
_FIELDS = {
    "": "not known",
    "biology": "biology: experiments on cells and animals",
    "business": "business: marketing, management, finance",
    "cognitive": "cognitive psychology: memory, perception, language",
    "economics": "economics: experiments and observed data",
    "education": "education: teaching and schools",
    "medicine": "medicine: a clinical trial",
    "personality": "personality psychology: traits and outcomes",
    "philosophy": "philosophy: experiments on intuitions",
    "politics": "politics: voters, policy, government",
    "psychology": "psychology: any other branch",
    "social": "social psychology: attitudes, priming, groups",
    "sociology": "sociology: surveys of society and crime",
}


def label_of(name: str) -> str:
    """Of an option, or of a column's role."""
    if name[-2:] in _OF_A_PAIR:
        return f"{label_of(name[:-2])}, {_OF_A_PAIR[name[-2:]]}"
    return _LABELS.get(name, name.replace("_", " ").capitalize())


def on_the_page(name: str, value: object) -> str:
    """The page's spelling of an option."""
    if isinstance(value, Mapping) and name == "column":
        return listed([on_the_page(role, header) for role, header in value.items()])
    if isinstance(value, Mapping):
        value = "; ".join(f"{key}={each}" for key, each in value.items())
    shown = {False: "no"}.get(value, value) if isinstance(value, bool) else value
    return f"“{label_of(name)}”" + ("" if shown is None or shown is True else f" set to {shown}")


def typed_in(form: "MultiDict[str, str]") -> dict[str, str]:
    """Inputs of one name are joined as lines, and a line ends as it does in a shell's argument."""
    return {name: "\n".join(values).replace("\r\n", "\n") for name, values in form.lists()}


def problem(error: ReplicastError, otherwise: str) -> dict[str, str]:
    """The message, and the input to show it beside."""
    option = error.option if isinstance(error, InputError) else None
    return {"error": str(error), "input": option or otherwise}


class Input(NamedTuple):
    option: Declared

    @property
    def name(self) -> str:
        return self.option.name

    @property
    def label(self) -> str:
        return label_of(self.name)

    @property
    def kind(self) -> Literal["text", "passage", "tick", "choice", "column", "file"]:
        if self.choices:
            return "choice"
        if self.name in _NAMING_A_COLUMN:
            return "column"
        if self.option.is_path:
            return "file"
        if self.option.typed_as is bool:
            return "tick"
        return "passage" if self.name in _PASSAGES else "text"

    @property
    def hint(self) -> str:
        if self.name == "calibration":
            return "The past repeats that the forecast learned from."
        if self.kind == "passage":
            return "With its numbers, as the paper prints it."
        return "" if self.name == "field" else self.option.help_and_meanings[0]

    @property
    def default(self) -> str:
        default = self.option.parameter.default
        values = default if isinstance(default, tuple) else () if default is None else [default]
        return " ".join(map(str, values))

    @property
    def choices(self) -> dict[str, str]:
        """Each value with a word on it. The default is first, and empty where the verb decides."""
        if self.name == "field":
            fields = load_calibration(SHIPPED[0]).model.fields
            return {name: _FIELDS.get(name, name) for name in ("", *sorted(fields))}
        if self.name == "calibration":
            return {name: f"{name}: {load_calibration(name).training.about}" for name in SHIPPED}
        if self.option.typed_as is bool and self.default != "False":
            words = {"": "automatic", "True": "yes", "False": "no"}
            return {value: words[value] for value in (self.default, "True", "False")}
        meanings = self.option.help_and_meanings[1]
        return {
            value: f"{value}: {meanings[value]}" if value in meanings else value or "automatic"
            for value in (self.option.choices and (self.default, *self.option.choices))
        }

    def value_of(self, text: str) -> Any:
        if len(text) > LONGEST_TEXT:
            remedy = f"is over {LONGEST_TEXT:,} characters long. Shorten it."
            raise InputError(remedy, option=self.name)
        # Any other calibration would be read as a path.
        if self.kind == "choice" and text not in self.choices:
            raise InputError(f"must be {listed(list(self.choices), last='or')}.", option=self.name)
        if self.option.typed_as is bool:
            return text != "False"
        if self.kind == "passage" or not self.option.takes_many:
            return self._one(text)
        is_number = self.option.typed_as is not str and not self.option.takes_one
        between = r"[;\s]+" if is_number else r"\n+" if self.kind == "column" else r"\s*[;\n]\s*"
        values = tuple(map(self._one, re.split(between, text)))
        return values[0] if len(values) == 1 and self.option.takes_one else values

    def _one(self, text: str) -> Any:
        if (
            self.option.typed_as is int
            or self.name.removesuffix("_o").removesuffix("_r") in _COUNTS
        ):
            if not _COUNT.fullmatch(text):
                raise InputError(f"is {text[:40]!r}. Give a whole number.", option=self.name)
            return int(re.sub(r"\D", "", text))
        if self.option.typed_as is not float:
            return text
        try:
            return float(text.replace(",", ".").replace("−", "-"))
        except ValueError:
            raise InputError(f"is {text[:40]!r}. Give a number.", option=self.name) from None
