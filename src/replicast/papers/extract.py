"""Read the statistics out of papers."""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from typing import Unpack

from replicast.core.account import Account
from replicast.core.atomic import PathLike
from replicast.core.options import CommonWithFiles, Options, Source
from replicast.documents.batch import Harvest
from replicast.documents.document import LABELS
from replicast.documents.file_status import (
    Entry,
    digest_of,
    ledger_of,
    notes_of,
    refuse_if_nothing_read,
)
from replicast.documents.files import File
from replicast.documents.formats import pieces_of_table
from replicast.documents.job import Held, held_table, held_text, read_documents
from replicast.documents.parts import Parts
from replicast.documents.sources import files_of, flatten, is_path
from replicast.errors import InputError
from replicast.papers.extraction import Counts, Extraction, FileOutcome
from replicast.papers.store import Store
from replicast.tables.findings import finding_roles
from replicast.tables.table import read_table
from replicast.verbs.analysis import analysis
from replicast.version import VERSION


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
    """Find every p-value, test statistic and interval, and check each p against its statistic.

    Parameters
    ----------
    sources
        Papers (PDF, DOCX, HTML, JATS, text), records (PubMed XML, MEDLINE, RIS), tables or frames
        with a text column, folders of these, `-` for standard input, or the text itself.
    text
        Text that is never taken for the name of a file, whatever it says.
    keep
        Further columns of a table to carry along.
    parts
        A folder for Parquet parts. The same call then takes up an interrupted job.
    workers
        Processes to use. By default all cores on a large job, and one on a small job.
    scheduler
        The address of a dask scheduler, whose workers see the files under the same paths.
    """
    options = Options(**common)
    keep = _checked(keep)
    named = list(flatten(sources))
    settings = {"version": VERSION, "keep": keep, **asdict(options.layout)}
    with ExitStack() as stack:
        written = {os.path.realpath(p) for p in (parts, *options.destinations) if p}
        inputs = _gather(named, options, keep, written, stack)
        inputs += [] if text is None else [held_text(text, "the text")]
        if not inputs:
            raise InputError("There is nothing to read. Give a paper, a folder or a sentence.")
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
        ledger = dict(begun)
        for batch in stack.enter_context(closing(batches)):
            store.add(batch)
            ledger_of(batch.entries, ledger)
    entries = [ledger[(i.file if isinstance(i, Held) else i).path] for i in inputs]
    refuse_if_nothing_read(entries)
    return Extraction(
        account=_account(entries, named),
        level=options.level,
        kept=store,
        totals=Counts(*(sum(getattr(e, name) for e in entries) for name in Counts._fields)),
        files=[_outcome(entry) for entry in entries],
        parts=None if parts is None else os.fspath(parts),
        resumed=sum(entry.complete for entry in begun.values()),
    )


def _checked(keep: Sequence[str]) -> list[str]:
    names = [keep] if isinstance(keep, str) else list(keep)
    for name in set(names) - {*LABELS, "section"}:
        if name in ("z", "z_low", "z_high", *Harvest(()).batch().findings.columns):
            raise InputError(f"--keep: the findings have their own {name!r}. Rename that column.")
    return names


def _gather(
    sources: Sequence[Source],
    options: Options,
    keep: Sequence[str],
    written: set[str],
    stack: ExitStack,
) -> list[File | Held]:
    inputs: list[File | Held] = []
    seen: set[str] = set()
    for number, source in enumerate(sources, start=1):
        suffix = f" {number}" if len(sources) > 1 else ""
        if is_path(source):
            inputs += files_of(source, seen, stack, leave_out=written)
        elif isinstance(source, str):
            inputs.append(held_text(source, f"the text{suffix}"))
        else:
            table = read_table(source, finding_roles(keep), options.layout)
            inputs.append(held_table(table, pieces_of_table(table, keep), table.source + suffix))
    return inputs


def _open_parts(folder: Path, inputs: Iterable[File | Held]) -> Parts:
    if any(isinstance(given, Held) or given.is_copy for given in inputs):
        raise InputError("--parts resumes by file, so it needs files. Save this input as one.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--parts: {folder} cannot be a folder ({error.strerror}).") from error
    return Parts(folder)


def _outcome(entry: Entry) -> FileOutcome:
    messages = [failure.message for failure in entry.failures]
    if more := entry.failed - len(messages):
        messages.append(f"{entry.file.name} has {more:,} more such faults.")
    return FileOutcome(entry.file.name, entry.documents, entry.findings, entry.problem, messages)


def _account(entries: Sequence[Entry], sources: Sequence[Source]) -> Account:
    first = entries[0].file
    source = str(sources[0]) if first.in_folder else first.name
    if len(sources) > 1:
        source += f" and {len(sources) - 1:,} more"
    account = Account(
        source,
        len(entries),
        "files" if first.modified else "inputs",
        columns={role: name for entry in entries for role, name in entry.columns.items()},
        ignored=tuple(dict.fromkeys(name for entry in entries for name in entry.ignored)),
        sha256=digest_of(entries),
    )
    for entry in entries:
        if entry.problem and not entry.documents:
            account = account.exclude(entry.problem, [entry.file.name])
    return account.note(*notes_of(entries))
