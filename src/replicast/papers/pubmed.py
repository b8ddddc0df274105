"""Download the records of a PubMed search."""

import gzip
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from replicast.core.account import Account
from replicast.core.atomic import PathLike, check_destination, replacing
from replicast.core.estimates import Columns
from replicast.core.options import Layout, Progress
from replicast.documents.document import LABELS, Document
from replicast.documents.files import list_files
from replicast.documents.formats import pieces
from replicast.errors import InputError
from replicast.papers.ncbi import (
    BASE_URL,
    BATCH,
    CLOSING,
    OPENING,
    Checkpoint,
    Client,
    Record,
    Search,
    fetch,
)
from replicast.render.export import TABLE_SUFFIXES, write_table
from replicast.render.result import Result
from replicast.render.summary import Summary
from replicast.spelling import quoted, spelled


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Download(Result):
    """What `pubmed` fetched. It stands for its file, as in `extract(pubmed(...))`.

    Attributes
    ----------
    query, translation, warnings
        The query as it was given and as PubMed understood it, and what PubMed left out of it.
    found, fetched, missing
        How many records the search counted, how many came, and how many did not.
    missing_ids
        The PMIDs that the search listed, and for which no record came.
    out_of_reach
        How many records the search counted and never listed.
    without_abstract
        How many of the fetched records have no abstract.
    output
        The file that was written.
    resumed
        Whether this run went on from an interrupted one.
    """

    query: str
    translation: str
    warnings: Sequence[str]
    found: int
    fetched: int
    missing_ids: Sequence[str]
    without_abstract: int
    output: str
    resumed: bool
    _records: Callable[[], Columns]
    """Reads the output back, so that a large download is not held in memory."""

    @property
    def missing(self) -> int:
        return self.found - self.fetched

    @property
    def out_of_reach(self) -> int:
        return self.missing - len(self.missing_ids)

    def _answer(self) -> Mapping[str, Any]:
        keys = (
            *("found", "fetched", "missing", "missing_ids", "out_of_reach", "without_abstract"),
            *("query", "translation", "warnings", "output", "resumed"),
        )
        return {key: getattr(self, key) for key in keys}

    def _table(self) -> Columns:
        return self._records()

    def __fspath__(self) -> str:
        return self.output

    def _summary(self) -> Summary:
        from replicast.papers.words.pubmed import describe

        return describe(self)


_XML_SUFFIXES = (".xml", ".xml.gz")
_BATCHES_A_FRAME = 50


def pubmed(
    query: str,
    *,
    output: PathLike,
    email: str | None = None,
    api_key: str | None = None,
    base_url: str | None = None,
    progress: Progress | None = None,
) -> Download:
    """Download the records of a PubMed search.

    After an interruption, a second run goes on from where the first stopped. NCBI's disclaimer
    and copyright notice apply: https://www.ncbi.nlm.nih.gov/About/disclaimer.html

    Example: replicast pubmed "ego depletion" --output records.xml.gz

    Parameters
    ----------
    query
        As it would be typed on PubMed's site.
    output
        The records as .xml or .xml.gz, or a table of abstracts as .csv, .xlsx or .parquet.
    email
        Where NCBI can reach you. By default `NCBI_EMAIL`.
    api_key
        Raises the rate from 3 to 10 requests a second. By default `NCBI_API_KEY`, which keeps the
        key out of your shell's history.
    base_url
        Where the E-utilities are. By default `REPLICAST_PUBMED_URL`, or else NCBI's address.
    progress
        Called with the number of records fetched and, once it is known, the total.

    Returns
    -------
    Download

    Examples
    --------
    >>> records = replicast.pubmed("ego depletion", output="records.xml.gz")  # doctest: +SKIP
    >>> replicast.audit(records)  # doctest: +SKIP
    """
    path = Path(output)
    if not query.strip():
        raise InputError("The query is empty. Write it as on PubMed's site, in quotes.")
    is_xml = path.name.lower().endswith(_XML_SUFFIXES)
    check_destination(path, (path.suffix.lower(),) if is_xml else _XML_SUFFIXES + TABLE_SUFFIXES)
    base_url = base_url or os.environ.get("REPLICAST_PUBMED_URL") or BASE_URL
    email = email or os.environ.get("NCBI_EMAIL")
    checkpoint = Checkpoint(path, f"{base_url} {query}")
    with closing(Client(base_url, email, api_key or os.environ.get("NCBI_API_KEY"))) as client:
        if progress:
            progress(0, None)
        hits = Search(client, checkpoint).all_hits(query)
        absent, without_abstract = dict.fromkeys(hits.ids), 0
        for done, batch in enumerate(fetch(client, checkpoint, hits.ids), start=1):
            for _, document in batch:
                del absent[document.name]
                without_abstract += not document.text
            if progress:
                progress(min(done * BATCH, len(hits.ids)), len(hits.ids))
        # Only now is the output written, from the checkpoint, so that it is whole or not there.
        (_write_xml if is_xml else _write_table)(fetch(client, checkpoint, hits.ids), path)
    checkpoint.discard()
    account = Account("PubMed", hits.found, "records").exclude("no record came", list(absent))
    if unlisted := hits.found - len(hits.ids):
        account = account.exclude("beyond the reach of a search", [""] * unlisted)
    if not email:
        account = account.note(
            f"NCBI asks for an address: give {spelled('email')}, or set NCBI_EMAIL."
        )
    return Download(
        account=account,
        level=0.95,
        command=f"replicast pubmed {quoted(query)} --output {quoted(str(path))}",
        query=query,
        translation=hits.translation,
        warnings=hits.warnings,
        found=hits.found,
        fetched=len(hits.ids) - len(absent),
        missing_ids=list(absent),
        without_abstract=without_abstract,
        output=str(path),
        resumed=checkpoint.is_resumed,
        _records=partial(_read_back, path.resolve()) if account.used else partial(_columns, ()),
    )


def _write_xml(batches: Iterable[list[Record]], path: Path) -> None:
    is_zipped = path.suffix.lower() == ".gz"
    with (
        replacing(path) as raw,
        gzip.GzipFile("", "wb", 6, raw, mtime=0) if is_zipped else nullcontext(raw) as file,
    ):
        file.write(OPENING)
        for batch in batches:
            file.write(b"".join(record + b"\n" for record, _ in batch))
        file.write(CLOSING)


def _write_table(batches: Iterator[list[Record]], path: Path) -> None:
    import pandas as pd

    def frames() -> Iterator[pd.DataFrame]:
        while some := list(islice(batches, _BATCHES_A_FRAME)):
            documents = [document for batch in some for _, document in batch]
            yield pd.DataFrame(_columns(documents), dtype="string")

    write_table(chain(frames(), [pd.DataFrame(_columns(()), dtype="string")]), path)


def _columns(documents: Sequence[Document]) -> dict[str, list[str]]:
    columns = {
        name: [d.labels.get(name, "") for d in documents]
        for name in (*LABELS, "title")
        if name != "pmid"
    }
    return {"pmid": columns.pop("paper"), **columns, "abstract": [d.text for d in documents]}


def _read_back(path: Path) -> dict[str, list[str]]:
    parts = pieces(list_files([str(path)], set())[0], Layout(), ["title"])
    return _columns([item for part in parts for item in part.read() if isinstance(item, Document)])
