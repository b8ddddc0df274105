"""Every PMID of a query, past the 9,999 that one search reaches."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from replicast.documents.document import Unreadable
from replicast.documents.markup import parse_xml, text_of
from replicast.errors import InputError
from replicast.papers.ncbi.checkpoint import Journal
from replicast.papers.ncbi.client import Client, Fault

CAP = 9_999
MOST_RECORDS = 2_000_000
_ALL_TIME = date(1700, 1, 1), date(2199, 12, 31)
_BAD_QUERY = re.compile(r"empty term|invalid|syntax|too long", re.IGNORECASE)


class Hits(NamedTuple):
    found: int
    ids: list[str]
    translation: str
    """The query as PubMed understood it."""
    warnings: list[str]


class Search:
    def __init__(self, client: Client, journal: Journal) -> None:
        self._client, self._journal = client, journal

    def all_hits(self, query: str) -> Hits:
        """The ids are in ascending order, and fewer than `found` if some are out of reach."""
        hits = self._hits({"term": query})
        if hits.found > MOST_RECORDS:
            self._journal.discard()
            raise InputError(
                f"The query finds {hits.found:,} records, and the limit is {MOST_RECORDS:,}. "
                "Narrow it, or give PubMed's baseline files to `replicast extract`."
            )
        ids = set(hits.ids)
        if hits.found > CAP:
            # A record has several dates of publication, so the ranges overlap.
            ids.update(self._by_date(query, "pdat", *_ALL_TIME))
        return hits._replace(found=max(hits.found, len(ids)), ids=sorted(ids, key=int))

    def _by_date(self, query: str, kind: str, first: date, last: date) -> Iterator[str]:
        dates = {"datetype": kind, "mindate": f"{first:%Y/%m/%d}", "maxdate": f"{last:%Y/%m/%d}"}
        hits = self._hits({"term": query, **dates})
        if hits.found > CAP and first < last:
            middle = first + (last - first) // 2
            yield from self._by_date(query, kind, first, middle)
            yield from self._by_date(query, kind, middle + timedelta(1), last)
            return
        yield from hits.ids
        if hits.found > CAP and kind == "pdat":
            # Records dated only by their year all fall on 1 January. Their entry dates differ.
            yield from self._by_date(f"({query}) AND {first:%Y/%m/%d}[pdat]", "edat", *_ALL_TIME)

    def _hits(self, fields: Mapping[str, str]) -> Hits:
        hits = page = self._page(fields, 0)
        while page.ids and len(hits.ids) < hits.found <= CAP:
            page = self._page(fields, len(hits.ids))
            hits.ids.extend(page.ids)
        return hits

    def _page(self, fields: Mapping[str, str], start: int) -> Hits:
        fields = {**fields, "retmode": "xml", "retstart": str(start), "retmax": str(CAP - start)}
        ask = partial(self._client.ask, "esearch", fields, self._checked)
        return self._parse(self._journal.recall(repr(fields), ask))

    def _checked(self, body: bytes) -> bytes:
        self._parse(body)
        return self._client.redact(body.decode(errors="replace")).encode()

    def _parse(self, body: bytes) -> Hits:
        try:
            root = parse_xml(body, "the answer")
        except Unreadable:
            raise Fault(self._client.complaint(body)) from None
        # An error comes with status 200 and would look like a search without hits.
        if error := self._client.redact(text_of(root.find(".//ERROR"))):
            if _BAD_QUERY.search(error) and "backend" not in error.lower():
                raise InputError(f"PubMed cannot run the query: {error[:300]} Correct it.")
            raise Fault(error[:300])
        count = text_of(root.find("Count"))
        ids = [text_of(pmid) for pmid in root.iterfind("IdList/Id")]
        if root.tag != "eSearchResult" or not all(map(str.isdecimal, (count, *ids))):
            raise Fault(self._client.complaint(body))
        doubts = (*root.iterfind("ErrorList/*"), *root.iterfind("WarningList/*"))
        warnings = [f"{d.tag}: {text_of(d)}" for d in doubts if d.tag != "OutputMessage"]
        return Hits(int(count), ids, text_of(root.find("QueryTranslation")), warnings)
