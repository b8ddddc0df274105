"""Whole papers, each with its text beside its findings, for those who read one closely."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from replicast.core.findings import Findings, concatenate
from replicast.core.options import Options, Source
from replicast.documents.articles import repeats_of
from replicast.documents.batch import Batch, by_path, no_findings, refuse_if_nothing_read
from replicast.documents.document import Sections
from replicast.documents.files import flatten
from replicast.documents.job import gather, read_documents


class Paper(NamedTuple):
    """A document, or with a `problem` a file that could not be read in full."""

    name: str
    file: str
    findings: Findings
    """All of them, even those without a z. Their `start` and `end` are places in `text`."""
    text: str = ""
    sections: Sections = ()
    title: str = ""
    doi: str = ""
    pages: Sequence[int] = ()
    """Where each page starts in `text`."""
    unread: Sequence[dict[str, object]] = ()
    lost: int = 0
    """Characters that the file has no code for."""
    problem: str = ""
    is_repeat: bool = False
    """Whether a fuller copy of the article is among the others."""


def read_papers(
    sources: Sequence[Source],
    options: Options,
    *,
    text: str | None = None,
    workers: int | None = None,
) -> list[Paper]:
    """The documents in order, and then the files that failed. `text` is never a file's name."""
    with ExitStack() as stack:
        inputs = gather(list(flatten(sources)), text, options, stack)
        settings = {"workers": workers, "progress": options.progress, "keeps_documents": True}
        batches = list(read_documents(inputs, options.layout, **settings))  # type: ignore[arg-type]
    statuses = list(by_path(status for batch in batches for status in batch.statuses).values())
    refuse_if_nothing_read(statuses)
    papers: list[Paper] = []
    for paper, offset in (pair for batch in batches for pair in _papers(batch)):
        papers.append(_continued(papers.pop(), paper, offset) if offset else paper)
    repeats, end = repeats_of(concatenate([batch.findings for batch in batches]))[0], 0
    for at, paper in enumerate(papers):
        own = repeats[end : (end := end + len(paper.findings))]
        papers[at] = paper._replace(is_repeat=bool(len(own) and own.all()))
    failed = ((status.file.name, status.failures) for status in statuses if status.failures)
    return papers + [Paper(f, f, no_findings(), problem=faults[0].message) for f, faults in failed]


def _papers(batch: Batch) -> Iterator[tuple[Paper, int]]:
    row = item = 0
    for document, file, findings, unread in batch.documents:
        paper = Paper(
            document.name or file,
            file,
            batch.findings.take(np.arange(row, row := row + findings)),
            document.text,
            document.sections or (),
            document.labels.get("title", ""),
            document.labels.get("doi", ""),
            document.pages,
            batch.unread[item : (item := item + unread)],
            document.text.count("\ufffd"),
        )
        yield paper, document.offset


def _continued(paper: Paper, rest: Paper, offset: int) -> Paper:
    """A very long text is read in pieces."""
    return paper._replace(
        findings=concatenate([paper.findings, rest.findings]),
        text=paper.text + rest.text,
        sections=[*paper.sections, *((start + offset, name) for start, name in rest.sections)],
        unread=[*paper.unread, *rest.unread],
        lost=paper.lost + rest.lost,
    )
