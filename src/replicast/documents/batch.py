"""The findings in a batch of documents."""

import gzip
import math
import zlib
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from replicast.core.account import Account
from replicast.core.findings import Findings
from replicast.core.reading import unreadable
from replicast.documents.document import LABELS, Document, Failure, Note, Piece, Unreadable
from replicast.documents.file_status import Entry
from replicast.documents.files import NOT_OPENED
from replicast.documents.sections import REFERENCES, sections_of_abstract, sections_of_text
from replicast.documents.statistics import Found, Unread, scan, scan_lines, tabulate
from replicast.errors import InputError

_LONGEST_ABSTRACT = 10_000


class Batch(NamedTuple):
    findings: Findings
    unread: list[dict[str, Any]]
    entries: list[Entry]


class Harvest:
    """Collects findings piece by piece, and turns them into columns once."""

    def __init__(self, keep: Sequence[str]) -> None:
        self.entries: list[Entry] = []
        self._labels = tuple(dict.fromkeys((*LABELS, *keep)))
        self._found: list[Found] = []
        self._places: list[tuple[Any, ...]] = []
        self._unread: list[dict[str, Any]] = []

    def read(self, piece: Piece, entry: Entry) -> None:
        entry.pieces += 1
        try:
            for item in piece.read():
                match item:
                    case Document():
                        self._scan(item, entry)
                    case Failure():
                        entry.fail(item)
                    case Note():
                        entry.notes = (*entry.notes, item.sentence)
                    case Account():
                        entry.take(item)
        except Exception as error:
            entry.fail(failure_of(error, entry.file.name))

    def batch(self) -> Batch:
        reading, columns = tabulate(self._found)
        names = ("file", "document", "section", "row", "start", "end", *self._labels)
        for index, name in enumerate(names):
            kind = float if name in ("row", "start", "end") else object
            columns[name] = np.array([place[index] for place in self._places], dtype=kind)
        start = 0
        for entry in self.entries:
            rows = slice(start, start := start + entry.findings)
            entry.checked = int(np.isfinite(columns["consistent"][rows]).sum())
            entry.inconsistent = int((columns["consistent"][rows] == 0).sum())
            entry.decision_errors = int((columns["decision_error"][rows] == 1).sum())
        findings = Findings(*reading, columns, Account("", len(self._found), "findings"))
        return Batch(findings, self._unread, self.entries)

    def _scan(self, document: Document, entry: Entry) -> None:
        text, offset, file = document.text, document.offset, entry.file.name
        entry.documents += not offset
        if not text:
            entry.without_text += 1
            return
        found, unread = scan_lines(text) if document.one_test_a_line else scan(text)
        if not (found or unread):
            return
        name = document.name or file
        starts, sections = zip((0, ""), *_sections(document), strict=True)
        # A list of tests is no article: a line without a label belongs to no known paper.
        paper = "" if document.one_test_a_line else document.labels.get("paper") or name
        labels = [document.labels.get(label, "") for label in self._labels[1:]]
        row = document.row or math.nan
        before = len(self._found)
        for record in found:
            section = sections[bisect_right(starts, record.start) - 1]
            if section == REFERENCES and _could_be_a_title(record):
                unread.append(_in_references(record))
                continue
            span = record.start + offset, record.end + offset
            self._found.append(record)
            self._places.append((file, name, section, row, *span, record.paper or paper, *labels))
        for start, end, words, reason in unread:
            place = {"file": file, "document": name, "start": start + offset, "end": end + offset}
            self._unread.append({**place, "text": words, "reason": reason})
        entry.findings += len(self._found) - before
        entry.with_findings += len(self._found) > before and not offset
        entry.unread += len(unread)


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
