"""Whatever a user gives `audit` or `forecast`, as one table of findings.

The readers of text are imported only when there is some, to keep `forecast` quick.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from replicast.core.account import Account
from replicast.core.findings import Findings, concatenate, without_unusable
from replicast.core.options import Options, Source, refuse_given
from replicast.core.parallel import check_workers
from replicast.documents.document import File
from replicast.documents.extracted import is_extracted, read_extracted
from replicast.documents.files import PART_NAMES, files_of, flatten, is_path
from replicast.documents.formats import is_table, open_table
from replicast.errors import InputError
from replicast.tables.findings import (
    NEEDED,
    every_row,
    finding_roles,
    has_statistic,
)
from replicast.tables.table import Table, read_table

_BAD_TABLE = "a table that could not be read"


class HoldsFindings(ABC):
    """A result that an analysis takes in place of the files that it was read from."""

    @abstractmethod
    def _for_analysis(self) -> Findings:
        """The findings that give a z, with all else in their account."""


def read_findings(
    sources: Sequence[Source],
    options: Options,
    *,
    keep: Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    tables: bool = True,
) -> Findings:
    """Read tables, frames, papers, records, folders, sentences and what `extract` gave or wrote.

    `paper` identifies the article, and the columns named in `keep` come along as labels.
    Findings without a z and files that failed are counted in the account. Without
    `tables`, so is what only the tables of a paper report.
    """
    check_workers(workers)
    parts = list(_Reader(options, tuple(keep), workers, scheduler).read(flatten(sources)))
    if not parts:
        raise InputError("There is nothing to read. Give a table, a paper or a folder.")
    findings = concatenate(parts)
    if not findings.account.used and findings.account.excluded.keys() == {_BAD_TABLE}:
        raise InputError(findings.account.notes[0])
    if "estimate" not in findings.columns:
        refuse_given("without an estimate", scale=options.scale)
    for name in keep:
        if name not in findings.columns:
            raise InputError(
                f"{findings.account.source} has no column {name!r}. Papers have journal, year, "
                "publication_type, section and paper."
            )
    return _claims(findings, tables) if "document" in findings.columns else findings


@dataclass(frozen=True)
class _Reader:
    options: Options
    keep: tuple[str, ...]
    workers: int | None
    scheduler: str | None

    def read(self, sources: Iterator[Source]) -> Iterator[Findings]:
        seen: set[str] = set()
        # An earlier run's report may lie in the folder that is read. It is no paper.
        written = {os.path.realpath(path) for path in self.options.destinations}
        with ExitStack() as stack:
            # Papers that are named one after another make one job, and so share the cores.
            for are_files, run in groupby(sources, is_path):
                if are_files:
                    files = [f for s in run for f in files_of(s, seen, stack, written)]
                    yield from self._files(files)
                else:
                    yield from map(self._other, run)

    def _other(self, source: Any) -> Findings:
        if isinstance(source, HoldsFindings):
            return source._for_analysis()
        if isinstance(source, str):
            from replicast.documents.accounting import read_sentence

            return read_sentence(source)
        return self._table(read_table(source, finding_roles(self.keep), self.options.layout))

    def _files(self, files: Sequence[File]) -> Iterator[Findings]:
        jobs: dict[Path, list[Path]] = {}
        tables: list[File] = []
        others: list[File] = []
        for file in files:
            if file.failure and not file.in_folder:
                raise InputError(file.failure.message)
            if _is_part(file):
                jobs.setdefault(Path(file.name).parent, []).append(Path(file.name))
            else:
                (tables if is_table(file, self.options.layout) else others).append(file)
        yield from (self._table_file(file, among_papers=bool(others)) for file in tables)
        is_alone = not (tables or jobs)
        if others or jobs:
            from replicast.documents.text_findings import of_files, of_parts

            yield from (of_parts(paths, self.keep) for paths in jobs.values())
            if others:
                yield of_files(others, self.options, self.workers, self.scheduler, is_alone)

    def _table_file(self, file: File, among_papers: bool) -> Findings:
        try:
            return self._table(open_table(file, self.options.layout, self.keep))
        except Exception as error:
            if not (file.in_folder or among_papers):
                raise
            from replicast.documents.batch import failure_of

            message = failure_of(error, file.name).message
            account = Account(file.name, 1, "findings").exclude(_BAD_TABLE, [file.name])
            return Findings(np.empty(0), np.empty(0), np.empty(0), {}, account.note(message))

    def _table(self, table: Table) -> Findings:
        if is_extracted(table):
            return without_unusable(read_extracted(table, self.keep))
        if not (has_statistic(table) or table.has("text")):
            raise table.lacks(f"{NEEDED}, or text")
        rows = every_row(table, self.keep)
        if table.has("text") and np.isnan(rows.z_low).any():
            from replicast.documents.text_findings import with_text_read

            rows = with_text_read(
                rows, table, self.keep, self.options, self.workers, self.scheduler
            )
        return without_unusable(rows)


def _is_part(file: File) -> bool:
    """A part that is named by itself is a table like any other."""
    if not (file.in_folder and Path(file.name).match(PART_NAMES)):
        return False
    from replicast.documents.parts import is_part

    return is_part(Path(file.path))


def _claims(findings: Findings, tables: bool) -> Findings:
    """Each article once, and of its tables only what tests an effect."""
    from replicast.documents.articles import without_repeats
    from replicast.documents.batch import TABLE

    findings = without_repeats(findings)
    for reason in sorted(set(findings.labels("not_a_claim").tolist()) - {""}):
        findings = findings.exclude(findings.labels("not_a_claim") == reason, reason)
    in_tables = findings.labels("section") == TABLE
    if not tables:
        return findings.exclude(in_tables, "in a paper's table")
    if count := int(in_tables.sum()):
        return findings.note(f"Of the results, {count:,} come from tables in the papers.")
    return findings
