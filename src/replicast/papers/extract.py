"""Read the statistics out of papers."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from replicast.core.account import Account
from replicast.core.atomic import PathLike
from replicast.core.estimates import Columns, Records
from replicast.core.findings import Findings, concatenate
from replicast.core.options import CommonWithFiles, Options, Source, refuse_given
from replicast.documents.accounting import with_losses
from replicast.documents.batch import (
    FileStatus,
    by_path,
    deleted_in,
    digest_of,
    no_findings,
    notes_of,
    refuse_if_nothing_read,
)
from replicast.documents.document import LABELS, File
from replicast.documents.extracted import columns_of, frame_of, json_columns
from replicast.documents.files import flatten
from replicast.documents.inputs import HoldsFindings
from replicast.documents.job import Held, gather, read_documents
from replicast.documents.parts import Parts, Store, own_files
from replicast.errors import InputError
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.verbs.analysis import analysis

if TYPE_CHECKING:
    import pandas as pd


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
    lost: int
    """Characters that the files have no code for."""


class FileOutcome(NamedTuple):
    file: str
    documents: int
    findings: int
    problem: str | None
    """The kind of fault that kept some or all of the file from being read."""
    messages: Sequence[str]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Extraction(Result, HoldsFindings):
    """What `extract` found. `audit` and `forecast` take it in place of the papers.

    Attributes
    ----------
    findings
        Every finding, in columns. `to_frame()` gives them as a data frame.
    unread
        Passages that look like results: `file`, `document`, `start`, `end`, `text` and `reason`.
    totals
        Counts of `documents`, `findings`, `checked`, `inconsistent`, `unread` passages, `lost`
        characters and more.
    files
        For each file, its `documents` and `findings`, and any `problem` with its `messages`.
    parts
        The folder of Parquet parts, if one was asked for.
    resumed
        How many files an earlier run had already read into `parts`.
    """

    _store: Store
    totals: Counts
    files: Sequence[FileOutcome]
    parts: str | None = None
    resumed: int = 0

    @property
    def findings(self) -> Findings:
        """All findings at once, with NaN in `z_low` where nothing gives a z."""
        account = Account(self.account.source, self.totals.findings, "findings")
        return replace(concatenate(list(self._store.findings())), account=account)

    @property
    def unread(self) -> list[Mapping[str, Any]]:
        return list(self._store.unread())

    def _for_analysis(self) -> Findings:
        failed = [(file.problem, file.file) for file in self.files if file.problem]
        account = replace(self.account, columns={}, ignored=())
        return with_losses(self.findings, account, [item["file"] for item in self.unread], failed)

    def _answer(self) -> Mapping[str, Any]:
        return {
            "findings": Records(json_columns(self.findings)),
            "unread": self.unread,
            "totals": self.totals,
            "files": self.files,
            "parts": self.parts,
        }

    def _table(self) -> Columns:
        return columns_of(self.findings)

    def to_frame(self) -> "pd.DataFrame":
        return frame_of(self.findings)

    def _frames(self) -> Iterator["pd.DataFrame"]:
        return map(frame_of, self._store.findings())

    def _summary(self) -> Summary:
        from replicast.papers.words.extract import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.papers.figures import figures

        return figures(self)


@analysis
def extract(
    *sources: Source,
    text: str | None = None,
    keep: Sequence[str] = (),
    parts: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **common: Unpack[CommonWithFiles],
) -> Extraction:
    """Which statistics does a paper report, and does each p agree with its test?

    Finds every p-value, test statistic and interval, in running text and in tables.

    Example: replicast extract paper.pdf --output findings.csv

    Parameters
    ----------
    sources
        Papers (PDF, DOCX, HTML, JATS, LaTeX, text), records (PubMed XML, MEDLINE, RIS, Ovid, Web
        of Science, BibTeX), tables with a text column, folders of these, the text itself, or -
        for standard input.
    text
        Text that is never taken for the name of a file, whatever it says.
    keep
        A further column of a table to carry along.
    parts
        Write the findings to this folder as Parquet parts. A second run then takes up an
        interrupted job, and reads only the files that are new or changed.
    workers
        Processes to use. By default all cores on a large job, and one on a small job.
    scheduler
        The address of a dask scheduler, whose workers see the files under the same paths.

    Returns
    -------
    Extraction

    Examples
    --------
    >>> found = replicast.extract("Recall rose, t(28) = 2.20, p = .36.")
    >>> found.totals.findings, found.totals.inconsistent
    (1, 1)
    """
    options = Options(**common)
    if scheduler is not None:
        refuse_given("on a cluster, which has its own", workers=workers)
    keep = _checked(keep)
    named = list(flatten(sources))
    settings = {"keep": keep, **asdict(options.layout)}
    del settings["scale"]
    with ExitStack() as stack:
        ours = [] if parts is None else own_files(Path(parts))
        inputs = gather(named, text, options, stack, keep, ours)
        folder = None if parts is None else _open_parts(Path(parts), inputs)
        files = [given for given in inputs if isinstance(given, File)]
        begun = folder.resume(files, settings) if folder else {}
        store = stack.enter_context(closing(Store(keep, folder)))
        batches = read_documents(
            inputs,
            options.layout,
            keep,
            workers=workers,
            scheduler=scheduler,
            progress=options.progress,
            begun=begun,
        )
        known = dict(begun)
        for batch in stack.enter_context(closing(batches)):
            store.add(batch)
            by_path(batch.statuses, known)
    if pmids := deleted_in(known.values()):
        known = store.without(pmids)
    statuses = [known[(i.file if isinstance(i, Held) else i).path] for i in inputs]
    refuse_if_nothing_read(statuses)
    return Extraction(
        account=_account(statuses, named),
        level=options.level,
        _store=store,
        totals=Counts(*(sum(getattr(e, name) for e in statuses) for name in Counts._fields)),
        files=[_outcome(status) for status in statuses],
        parts=None if parts is None else os.fspath(parts),
        resumed=sum(status.complete for status in begun.values()),
    )


def _checked(keep: Sequence[str]) -> list[str]:
    names = [keep] if isinstance(keep, str) else list(keep)
    for name in set(names) - {*LABELS, "section"}:
        if name in ("z", "z_low", "z_high", *no_findings().columns):
            remedy = f"names {name!r}, but the findings have their own. Rename that column."
            raise InputError(remedy, option="keep")
    return names


def _open_parts(folder: Path, inputs: Iterable[File | Held]) -> Parts:
    if any(isinstance(given, Held) or given.is_copy for given in inputs):
        raise InputError(
            "resumes by file, so it needs files. Save this input as one.", option="parts"
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"is {folder}, which cannot be a folder ({error.strerror})."
        raise InputError(cause, option="parts") from error
    return Parts(folder)


def _outcome(status: FileStatus) -> FileOutcome:
    messages = [failure.message for failure in status.failures]
    if more := status.failed - len(messages):
        messages.append(f"{status.file.name} has {more:,} more such faults.")
    return FileOutcome(
        status.file.name, status.documents, status.findings, status.problem, messages
    )


def _account(statuses: Sequence[FileStatus], sources: Sequence[Source]) -> Account:
    first = statuses[0].file
    source = str(sources[0]) if first.in_folder else first.name
    if len(sources) > 1:
        source += f" and {len(sources) - 1:,} more"
    account = Account(
        source,
        len(statuses),
        "files" if first.modified else "inputs",
        columns={role: name for status in statuses for role, name in status.columns.items()},
        ignored=tuple(dict.fromkeys(name for status in statuses for name in status.ignored)),
        sha256=digest_of(statuses),
    )
    for status in statuses:
        if status.problem and not status.documents:
            account = account.exclude(status.problem, [status.file.name])
    return account.note(*notes_of(statuses))
