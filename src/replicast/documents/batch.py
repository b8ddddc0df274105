"""The findings in a batch of documents, and what became of each file."""

import gzip
import math
import re
import zlib
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from replicast.core.account import Account
from replicast.core.findings import Findings
from replicast.core.reading import unreadable
from replicast.documents.document import (
    LABELS,
    NOT_OPENED,
    Deleted,
    Document,
    Failure,
    File,
    Note,
    Piece,
    Unreadable,
)
from replicast.documents.sections import REFERENCES, sections_of_abstract, sections_of_text
from replicast.documents.statistics import (
    Context,
    Found,
    Unread,
    in_context,
    scan,
    scan_lines,
    tabulate,
)
from replicast.errors import InputError
from replicast.numerics.arrays import Bools, Column, Ints

TABLE = "Table"
"""The section of a finding that only a table gives."""
_KEPT = 20
_COUNTS = (
    *("pieces", "documents", "without_text", "with_findings", "findings", "unread"),
    *("checked", "inconsistent", "decision_errors", "failed", "lost"),
)


@dataclass(slots=True)
class FileStatus:
    """What has been read of one file: its first `pieces`, or some that follow those."""

    file: File
    pieces: int = 0
    complete: bool = False
    documents: int = 0
    without_text: int = 0
    with_findings: int = 0
    findings: int = 0
    unread: int = 0
    checked: int = 0
    inconsistent: int = 0
    decision_errors: int = 0
    failed: int = 0
    failures: tuple[Failure, ...] = ()
    """The first few of the `failed`."""
    notes: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    ignored: Sequence[str] = ()
    sha256: str = ""
    lost: int = 0
    """Characters that the file has no code for."""
    deleted: Sequence[str] = ()

    @property
    def problem(self) -> str | None:
        return self.failures[0].reason if self.failures else None

    def fail(self, failure: Failure) -> None:
        self.failed += 1
        self.failures = (*self.failures, failure)[:_KEPT]

    def take(self, account: Account) -> None:
        left_out = (
            f"{account.source}: left out {count:,} of its rows, as {reason}."
            for reason, count in account.excluded.items()
        )
        self.notes = (*self.notes, *left_out, *account.notes)
        self.columns, self.ignored, self.sha256 = account.columns, account.ignored, account.sha256

    def count_checks(self, columns: Mapping[str, Column], rows: slice | Ints) -> None:
        self.checked = int(np.isfinite(columns["consistent"][rows]).sum())
        self.inconsistent = int((columns["consistent"][rows] == 0).sum())
        self.decision_errors = int((columns["decision_error"][rows] == 1).sum())

    def followed_by(self, later: "FileStatus") -> "FileStatus":
        return replace(
            later,
            **{name: getattr(self, name) + getattr(later, name) for name in _COUNTS},
            failures=(*self.failures, *later.failures)[:_KEPT],
            notes=tuple(dict.fromkeys((*self.notes, *later.notes))),
            columns=self.columns or later.columns,
            ignored=self.ignored or later.ignored,
            sha256=self.sha256 or later.sha256,
            deleted=(*self.deleted, *later.deleted),
        )


def by_path(
    statuses: Iterable[FileStatus], known: dict[str, FileStatus] | None = None
) -> dict[str, FileStatus]:
    """One status for each path, added to `known` where that is given."""
    known = {} if known is None else known
    for status in statuses:
        path = status.file.path
        known[path] = known[path].followed_by(status) if path in known else status
    return known


def discount(statuses: Sequence[FileStatus], findings: Findings, gone: Bools) -> None:
    """Take `gone` out of the counts of the files, whose findings lie in the same order."""
    start = 0
    for status in statuses:
        rows = np.arange(start, start := start + status.findings)
        if gone[rows].any():
            status.with_findings -= len(set(findings.labels("document")[rows[gone[rows]]]))
            status.findings = int((~gone[rows]).sum())
            status.count_checks(findings.columns, rows[~gone[rows]])


def deleted_in(statuses: Iterable[FileStatus]) -> set[str]:
    return {pmid for status in statuses for pmid in status.deleted}


def are_deleted(findings: Findings, pmids: Container[str]) -> Bools:
    return np.array([name in pmids for name in findings.labels("document").tolist()], dtype=bool)


def notes_of(statuses: Sequence[FileStatus]) -> list[str]:
    notes = list(dict.fromkeys(note for status in statuses for note in status.notes))
    if damaged := [status for status in statuses if status.lost]:
        worst = max(damaged, key=lambda status: status.lost).file.name
        notes.append(
            f"Characters that could not be read: {sum(status.lost for status in damaged):,}, "
            f"{'most ' * (len(damaged) > 1)}in {worst}. Results may be missing there."
        )
    if pmids := deleted_in(statuses):
        notes.append(f"Records that PubMed has deleted ({len(pmids):,}) are left out.")
    more = len(notes) - _KEPT
    return notes if more <= 0 else [*notes[:_KEPT], f"There are {more:,} more notes like these."]


def digest_of(statuses: Sequence[FileStatus]) -> str:
    """The checksum of the one file, or of the checksums of several."""
    digests = [status.sha256 for status in statuses]
    return digests[0] if len(digests) == 1 else sha256("".join(digests).encode()).hexdigest()


def refuse_if_nothing_read(statuses: Sequence[FileStatus]) -> None:
    if all(status.failures and not status.documents for status in statuses):
        messages = [status.failures[0].message for status in statuses[:_KEPT]]
        opening = [f"None of the {len(statuses):,} files can be read."] * (len(statuses) > 1)
        raise InputError(" ".join(opening + messages))


_LONGEST_ABSTRACT = 10_000
_NUMBERS = ("row", "page", "start", "end")
_IN_TABLE = ("table", "row_label", "column", "not_a_claim")
_IN_TEXT = ("", "", "", "", True)
_LOST_NAME = re.compile(
    r"\ufffd(?: ?[(\[][\d.,\s]{1,16}[)\]] ?=\s{0,2}[-−]?\d*|(?<!\ufffd.) ?[=<>]\s{0,2}0?)\.\d+"
)


class Scanned(NamedTuple):
    document: Document
    file: str
    findings: int
    unread: int


class Batch(NamedTuple):
    findings: Findings
    unread: list[dict[str, Any]]
    statuses: list[FileStatus]
    documents: Sequence[Scanned] = ()
    """Only where they were asked for."""


def no_findings(keep: Sequence[str] = ()) -> Findings:
    """An empty table with every column that text gives."""
    return Scanner(keep).batch().findings


class Scanner:
    """Collects findings piece by piece, and turns them into columns once."""

    def __init__(self, keep: Sequence[str], keeps_documents: bool = False) -> None:
        self._documents: list[Scanned] | None = [] if keeps_documents else None
        self.statuses: list[FileStatus] = []
        self._labels = tuple(dict.fromkeys((*LABELS, *keep)))
        self._contexts: list[Context] = []
        self._places: list[tuple[Any, ...]] = []
        self._unread: list[dict[str, Any]] = []

    def read(self, piece: Piece, status: FileStatus) -> None:
        status.pieces += 1
        try:
            for item in piece.read():
                match item:
                    case Document():
                        counts = len(self._places), len(self._unread)
                        self._scan(item, status)
                        self._keep(item, status.file.name, *counts)
                    case Deleted():
                        status.deleted = (*status.deleted, *item.pmids)
                    case Failure():
                        status.fail(item)
                    case Note():
                        status.notes = (*status.notes, item.sentence)
                    case Account():
                        status.take(item)
        except Exception as error:
            status.fail(failure_of(error, status.file.name))

    def batch(self) -> Batch:
        reading, columns = tabulate(in_context(self._contexts))
        names = ("file", "document", "section", *_NUMBERS, *_IN_TABLE, *self._labels)
        for name, *values in zip(names, *self._places, strict=True):
            columns[name] = np.fromiter(values, float if name in _NUMBERS else object, len(values))
        start = 0
        for status in self.statuses:
            status.count_checks(columns, slice(start, start := start + status.findings))
        findings = Findings(*reading, columns, Account("", len(self._places), "findings"))
        return Batch(findings, self._unread, self.statuses, self._documents or ())

    def _keep(self, document: Document, file: str, found: int, unread: int) -> None:
        if self._documents is not None:
            whole = document._replace(sections=_sections(document), tables=())
            counts = len(self._places) - found, len(self._unread) - unread
            self._documents.append(Scanned(whole, file, *counts))

    def _scan(self, document: Document, status: FileStatus) -> None:
        text, offset, file = document.text, document.offset, status.file.name
        status.documents += not offset
        if not text:
            status.without_text += 1
            return
        found, places, unread = _results(document)
        if lost := text.count("\ufffd"):
            status.lost += lost
            unread = sorted([*unread, *_without_names(text, found, unread)])
        if not (found or unread):
            return
        name = document.name or file
        marked = _sections(document)
        starts, sections = zip((0, ""), *marked, strict=True)
        # A list of tests is no article: a line without a label belongs to no known paper.
        paper = "" if document.one_test_a_line else document.labels.get("paper") or name
        labels = [document.labels.get(label, "") for label in self._labels[1:]]
        row = document.row or math.nan
        kept = []
        for record, (*in_table, is_in_text) in zip(found, places, strict=False):
            section = sections[bisect_right(starts, record.start) - 1] if is_in_text else TABLE
            if section == REFERENCES and _could_be_a_title(record):
                unread.append(_in_references(record))
                continue
            page = bisect_right(document.pages, record.start) or math.nan
            place = row, page, record.start + offset, record.end + offset, *in_table
            kept.append(record)
            self._places.append((file, name, section, *place, record.paper or paper, *labels))
        for start, end, words, reason in unread:
            where = {"file": file, "document": name, "start": start + offset, "end": end + offset}
            self._unread.append({**where, "text": words, "reason": reason})
        self._contexts.append(Context(kept, "" if document.one_test_a_line else text, marked))
        status.findings += len(kept)
        status.with_findings += bool(kept) and not offset
        status.unread += len(unread)


def _results(document: Document) -> tuple[list[Found], Iterable[tuple[Any, ...]], list[Unread]]:
    if document.tables:
        from replicast.documents.paper_tables.merging import scan_with_tables

        return scan_with_tables(document)
    found, unread = (scan_lines if document.one_test_a_line else scan)(document.text)
    return found, repeat(_IN_TEXT), unread


def _without_names(text: str, found: Sequence[Found], unread: Sequence[Unread]) -> Iterator[Unread]:
    """Such as `? = .02`, which may be a p or an effect size."""
    taken = sorted([record[:2] for record in found] + [item[:2] for item in unread])
    for passage in _LOST_NAME.finditer(text):
        before = bisect_right(taken, (passage.end(), 0))
        if not before or taken[before - 1][1] <= passage.start():
            yield Unread(*passage.span(), passage[0], "its symbol is lost")


def _sections(document: Document) -> Sequence[tuple[int, str]]:
    if document.sections is not None:
        return document.sections
    if document.name and len(document.text) < _LONGEST_ABSTRACT:
        labelled = sections_of_abstract(document.text)
        # A record holds an abstract. A cell may hold anything.
        if len(labelled) > 1 or not document.row:
            return labelled
    return sections_of_text(document.text)


def _could_be_a_title(record: Found) -> bool:
    """As in Cohen's "The earth is round (p < .05)", which many papers cite."""
    is_bare = record.statistic is None and record.estimate is None
    return is_bare and record.p is not None and record.p.p == 0.05


def _in_references(record: Found) -> Unread:
    return Unread(record.start, record.end, record.text, "part of a title in the references")


def failure_of(error: Exception, name: str) -> Failure:
    """Whatever a reader raises is the fault of one file, and must not stop the others."""
    match error:
        case Unreadable():
            return Failure(error.reason, str(error))
        case InputError():
            return Failure("not readable as it stands", str(error))
        case OSError() if not isinstance(error, gzip.BadGzipFile):
            return Failure(NOT_OPENED, str(unreadable(Path(name), error)))
        case EOFError() | zlib.error() | gzip.BadGzipFile():
            return Failure("damaged", str(unreadable(Path(name), error)))
        case _:
            return Failure("damaged", f"{name} cannot be read ({error!r}). Save it again.")
