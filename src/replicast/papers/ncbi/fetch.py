"""The records of a list of PMIDs, checked against what was asked for."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from replicast.documents.document import Document, Unreadable
from replicast.documents.xml_records import read_record, split_records
from replicast.errors import InputError
from replicast.papers.ncbi.checkpoint import Journal
from replicast.papers.ncbi.client import Client, Fault

BATCH = 200
OPENING = b'<?xml version="1.0" encoding="UTF-8"?>\n<PubmedArticleSet>\n'
CLOSING = b"</PubmedArticleSet>\n"
_WHOLE = re.compile(rb"(?:</PubmedArticleSet>|<PubmedArticleSet\s*/>)\s*\Z")

Record = tuple[bytes, Document]


def fetch(client: Client, journal: Journal, ids: Sequence[str]) -> Iterator[list[Record]]:
    """The records of each batch of `ids`, as sent and as read."""
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        yield list(_records(journal.recall(",".join(batch), partial(_batch, client, batch))))


def _batch(client: Client, ids: Sequence[str]) -> bytes:
    came = _ask(client, ids)
    # A deleted or merged id returns nothing, but so at times does a sound one: ask once more.
    if absent := [pmid for pmid in ids if pmid not in came]:
        with suppress(InputError):
            came |= _ask(client, absent)
    return b"".join(came[pmid] + b"\n" for pmid in ids if pmid in came)


def _ask(client: Client, ids: Sequence[str]) -> dict[str, bytes]:
    def parse(body: bytes) -> dict[str, bytes]:
        if not _WHOLE.search(body[-200:]):
            is_cut = b"<PubmedArticleSet" in body
            raise Fault("the answer was cut short" if is_cut else client.complaint(body))
        return {document.name: record for record, document in _records(body)}

    return client.ask("efetch", {"id": ",".join(ids), "retmode": "xml"}, parse)


def _records(body: bytes) -> Iterator[Record]:
    for record in split_records(body):
        # A damaged record then counts as missing.
        with suppress(Unreadable):
            yield record, read_record(record, "the answer")
