"""What `extract` found, and what became of every file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from replicast.core.account import Account
from replicast.core.estimates import Columns, Records
from replicast.core.findings import NOT_A_DISCOVERY_CLAIM, Findings, concatenate
from replicast.numerics.arrays import Column
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary

if TYPE_CHECKING:
    import pandas as pd

_ORDER = (
    *("document", "section", "text", "p_relation", "p", "test", "df1", "df2", "statistic"),
    *("estimate", "ci_low", "ci_high", "ci_level", "z", "consistent", "decision_error"),
    *("p_computed", "one_tailed", *NOT_A_DISCOVERY_CLAIM, "paper", "journal", "year"),
    *("publication_type", "sentence", "file", "row", "start", "end", "z_low", "z_high"),
)
_WHOLE_NUMBERS = ("start", "end", "row", "year")
_VERDICTS = ("consistent", "decision_error")


class Kept(Protocol):
    """Where the findings are. A large job's stay on disk, and are read a part at a time."""

    def findings(self) -> Iterator[Findings]:
        """At least one batch, though it may be empty."""

    def unread(self) -> Iterator[Mapping[str, Any]]:
        """Passages that look like results: file, document, start, end, text and reason."""


class Counts(NamedTuple):
    documents: int
    without_text: int
    with_findings: int
    findings: int
    unread: int
    checked: int
    """Findings with both a p and a statistic or interval to compare it with."""
    inconsistent: int
    decision_errors: int


class FileOutcome(NamedTuple):
    file: str
    documents: int
    findings: int
    problem: str | None
    """The kind of fault that kept some or all of the file from being read."""
    messages: Sequence[str]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Extraction(Result):
    """Its account is one of files."""

    kept: Kept
    totals: Counts
    files: Sequence[FileOutcome]
    parts: str | None = None
    """The folder of Parquet parts, if one was asked for."""
    resumed: int = 0
    """Files that an earlier run had already read into `parts`."""

    @property
    def findings(self) -> Findings:
        """All findings at once, with NaN in `z_low` where nothing gives a z."""
        account = Account(self.account.source, self.totals.findings, "findings")
        return replace(concatenate(list(self.kept.findings())), account=account)

    def _answer(self) -> Mapping[str, Any]:
        return {
            "findings": Records(_for_json(self.findings)),
            "unread": list(self.kept.unread()),
            "totals": self.totals,
            "files": self.files,
            "parts": self.parts,
        }

    def _table(self) -> Columns:
        return _in_order(self.findings)

    def to_frame(self) -> "pd.DataFrame":
        return frame_of(self.findings)

    def _frames(self) -> Iterator["pd.DataFrame"]:
        return map(frame_of, self.kept.findings())

    def _summary(self) -> Summary:
        from replicast.papers.words.extract import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.papers.figures import figures

        return figures(self)


def frame_of(findings: Findings) -> "pd.DataFrame":
    """The table that is written to files. Its types do not depend on its rows."""
    import pandas as pd

    columns = _in_order(findings)
    types = {name: "string" for name, column in columns.items() if column.dtype == object}
    columns |= {name: _or_none(columns[name]) for name in types}
    types |= dict.fromkeys(_WHOLE_NUMBERS, "Int64") | dict.fromkeys(_VERDICTS, "boolean")
    return pd.DataFrame(columns).astype(types)


def _in_order(findings: Findings) -> dict[str, Column]:
    columns = {"z": findings.z, "z_low": findings.z_low, "z_high": findings.z_high}
    columns |= findings.columns
    years = findings.labels("year").tolist()
    columns["year"] = np.array([year if year.isdecimal() else "nan" for year in years], dtype=float)
    return {name: columns[name] for name in (*_ORDER, *sorted(columns)) if name in columns}


def _or_none(labels: Column) -> Column:
    return np.where(labels == "", np.array(None), labels)


def _for_json(findings: Findings) -> dict[str, Column]:
    """Whatever is absent is null, and degrees of freedom and the interval are lists."""
    columns = _in_order(findings)
    for name, column in columns.items():
        if name in (*_WHOLE_NUMBERS, *_VERDICTS):
            typed = np.nan_to_num(column).astype(bool if name in _VERDICTS else int)
            columns[name] = np.where(np.isnan(column), np.array(None), typed)
        elif column.dtype == object:
            columns[name] = _or_none(column)
    for name, pair in (("df", ("df1", "df2")), ("ci", ("ci_low", "ci_high"))):
        both = np.column_stack([columns.pop(part) for part in pair]).tolist()
        lists = ([value for value in values if value == value] or None for values in both)
        columns[name] = np.fromiter(lists, dtype=object, count=len(both))
    return columns
