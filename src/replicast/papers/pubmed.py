"""Download the records of a PubMed search."""

import gzip
import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from functools import partial
from itertools import chain, islice
from pathlib import Path

from replicast.core.account import Account
from replicast.core.atomic import PathLike, check_destination, replacing
from replicast.core.options import Layout, Progress
from replicast.documents.document import LABELS, Document
from replicast.documents.files import list_files
from replicast.documents.formats import pieces
from replicast.errors import InputError
from replicast.papers.download import Download
from replicast.papers.ncbi.checkpoint import Journal
from replicast.papers.ncbi.client import BASE_URL, Client
from replicast.papers.ncbi.fetch import BATCH, CLOSING, OPENING, Record, fetch
from replicast.papers.ncbi.search import Search
from replicast.render.export import TABLE_SUFFIXES, write_table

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
    """Fetch every record that a query finds. After an interruption, the same call goes on.

    Parameters
    ----------
    query
        As it would be typed on PubMed's site.
    output
        The records as .xml or .xml.gz, or a table of abstracts as .csv, .xlsx or .parquet.
    email
        Where NCBI can reach you. By default `NCBI_EMAIL`.
    api_key
        Raises the rate from 3 to 10 requests a second. By default `NCBI_API_KEY`.
    base_url
        Where the E-utilities are. By default `REPLICAST_PUBMED_URL`, or else NCBI's address.
    """
    path = Path(output)
    if not query.strip():
        raise InputError("The query is empty. Write it as on PubMed's site, in quotes.")
    is_xml = path.name.lower().endswith(_XML_SUFFIXES)
    check_destination(path, (path.suffix.lower(),) if is_xml else _XML_SUFFIXES + TABLE_SUFFIXES)
    base_url = base_url or os.environ.get("REPLICAST_PUBMED_URL") or BASE_URL
    email = email or os.environ.get("NCBI_EMAIL")
    journal = Journal(path, f"{base_url} {query}")
    with closing(Client(base_url, email, api_key or os.environ.get("NCBI_API_KEY"))) as client:
        if progress:
            progress(0, None)
        hits = Search(client, journal).all_hits(query)
        absent, without_abstract = dict.fromkeys(hits.ids), 0
        for done, batch in enumerate(fetch(client, journal, hits.ids), start=1):
            for _, document in batch:
                del absent[document.name]
                without_abstract += not document.text
            if progress:
                progress(min(done * BATCH, len(hits.ids)), len(hits.ids))
        # Only now is the output written, from the journal, so that it is whole or not there.
        (_write_xml if is_xml else _write_table)(fetch(client, journal, hits.ids), path)
    journal.discard()
    account = Account("PubMed", hits.found, "records").exclude("no record came", list(absent))
    if unlisted := hits.found - len(hits.ids):
        account = account.exclude("beyond the reach of a search", [""] * unlisted)
    if not email:
        account = account.note("NCBI asks for an address: give --email, or set NCBI_EMAIL.")
    return Download(
        account=account,
        level=0.95,
        command=shlex.join(["replicast", "pubmed", query, "--output", str(path)]),
        query=query,
        translation=hits.translation,
        warnings=hits.warnings,
        found=hits.found,
        fetched=len(hits.ids) - len(absent),
        missing_ids=list(absent),
        without_abstract=without_abstract,
        output=str(path),
        resumed=journal.is_resumed,
        records=partial(_read_back, path.resolve()) if account.used else partial(_columns, ()),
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
    columns = {name: [d.labels.get(name, "") for d in documents] for name in (*LABELS, "title")}
    return {"pmid": columns.pop("paper"), **columns, "abstract": [d.text for d in documents]}


def _read_back(path: Path) -> dict[str, list[str]]:
    parts = pieces(list_files([str(path)], set())[0], Layout(), ["title"])
    return _columns([item for part in parts for item in part.read() if isinstance(item, Document)])
