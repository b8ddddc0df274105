"""A client for NCBI's E-utilities: search, then fetch, with a checkpoint to resume from.

Requests keep to NCBI's rate, outlast its faults and never show the key.
"""

import gzip
import json
import re
import shutil
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, TypeVar
from urllib.parse import quote_plus, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from replicast.core.atomic import replacing
from replicast.documents.document import Document, Unreadable
from replicast.documents.formats.markup import parse_xml, text_of
from replicast.documents.formats.records import read_record, split_records
from replicast.errors import InputError, ReplicastError
from replicast.spelling import spelled
from replicast.version import VERSION

Parsed = TypeVar("Parsed")

BASE_URL = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/"
RATE, RATE_WITH_KEY = 3, 10
PAUSES = (0.5, 1, 2, 4, 8, 16)
"""Seconds to wait before each further attempt."""
_LONGEST_PAUSE = 120
_BLOCK, _LONGEST_ANSWER = 1_000_000, 100_000_000
_BACKEND = re.compile(
    r"backend|proxy.?stream|tim(?:ed )?out|temporar|unavailable|failed to retrieve", re.I
)
_TIMEOUT = urllib3.Timeout(connect=15, read=120)
CAP = 9_999
MOST_RECORDS = 2_000_000
_ALL_TIME = date(1700, 1, 1), date(2199, 12, 31)
_BAD_QUERY = re.compile(r"empty term|invalid|syntax|too long", re.IGNORECASE)
BATCH = 200
OPENING = b'<?xml version="1.0" encoding="UTF-8"?>\n<PubmedArticleSet>\n'
CLOSING = b"</PubmedArticleSet>\n"
_WHOLE = re.compile(rb"(?:</PubmedArticleSet>|<PubmedArticleSet\s*/>)\s*\Z")

Record = tuple[bytes, Document]


class Fault(Exception):
    """A failure that may not happen again."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


def _through(proxy: str) -> urllib3.ProxyManager:
    try:
        address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        login = urllib3.make_headers(proxy_basic_auth=address.auth and unquote(address.auth))
        return urllib3.ProxyManager(address._replace(auth=None).url, proxy_headers=login)
    except ValueError:
        raise InputError("https_proxy cannot be used. Write it like http://host:8080.") from None


class Client:
    def __init__(self, base_url: str, email: str | None, api_key: str | None) -> None:
        self._key = (api_key or "").strip()
        self._base = base_url.rstrip("/") + "/"
        identity = {"db": "pubmed", "tool": "replicast", "email": email, "api_key": self._key}
        self._identity = {name: value for name, value in identity.items() if value}
        self._rate = RATE_WITH_KEY if self._key else RATE
        self._answered: deque[float] = deque([-1.0] * self._rate, self._rate)
        self._sent = -1.0
        self._http = self._connect()

    def _connect(self) -> urllib3.PoolManager:
        scheme = host = None
        with suppress(ValueError):
            scheme, host = urlsplit(self._base).scheme, urlsplit(self._base).hostname
        if scheme not in ("http", "https") or not host:
            remedy = f"is {self.redact(self._base)!r}. Write it like {BASE_URL}"
            raise InputError(remedy, option="base_url")
        if scheme == "https" and (proxy := getproxies().get("https")) and not proxy_bypass(host):
            return _through(proxy)
        return urllib3.PoolManager()

    def close(self) -> None:
        self._http.clear()

    def redact(self, text: str) -> str:
        if not self._key:
            return text
        return text.replace(self._key, "[key]").replace(quote_plus(self._key), "[key]")

    def ask(self, tool: str, fields: Mapping[str, str], parse: Callable[[bytes], Parsed]) -> Parsed:
        """Ask until `parse` accepts the answer. It raises `Fault` to have it asked again."""
        for pause in (*PAUSES, None):
            try:
                return parse(self._post(tool, fields))
            except Fault as fault:
                cause = str(fault)
                if pause is not None:
                    time.sleep(min(max(pause, fault.wait), _LONGEST_PAUSE))
        raise ReplicastError(
            self.redact(f"{self._base} failed {len(PAUSES) + 1} times in a row ({cause}). ")
            + "Run the same command again later: it goes on from where it stopped."
        )

    def _post(self, tool: str, fields: Mapping[str, str]) -> bytes:
        """Always by POST, which keeps the key out of every address, and so out of logs."""
        self._wait_for_turn()
        try:
            response = self._http.request(
                "POST",
                f"{self._base}{tool}.fcgi",
                fields={**self._identity, **fields},
                encode_multipart=False,
                headers={"User-Agent": f"replicast/{VERSION}", "Accept-Encoding": "gzip"},
                timeout=_TIMEOUT,
                # Retries are made above, where they count against the rate. A redirect is not
                # followed, since it would take the key elsewhere.
                retries=False,
                preload_content=False,
            )
            body = b""
            with response:
                for block in response.stream(_BLOCK):
                    if len(body := body + block) > _LONGEST_ANSWER:
                        raise Fault(f"an answer of over {_LONGEST_ANSWER // _BLOCK} MB")
        except urllib3.exceptions.HTTPError as error:
            raise Fault(f"no whole answer: {type(error).__name__}") from None
        finally:
            self._answered.append(time.monotonic())
        if response.status == 200:
            return body
        cause = f"HTTP {response.status}: {self.complaint(body)}"
        # EFetch reports a failure of its own backend with status 400.
        if response.status in (408, 429) or response.status >= 500 or _BACKEND.search(cause):
            wait = response.headers.get("Retry-After", "")
            raise Fault(cause, float(wait) if wait.isdecimal() else 0)
        remedy = f"Check the query and {spelled('base_url')}."
        if self._key and "key" in cause.lower():
            remedy = f"Check {spelled('api_key')} or NCBI_API_KEY."
        raise InputError(self.redact(f"{self._base} refused the request ({cause}). ") + remedy)

    def _wait_for_turn(self) -> None:
        # Counted from the answers, since delays on the way can bunch requests together.
        turn = max(self._answered[0] + 1, self._sent + 1 / self._rate)
        time.sleep(max(0, turn - time.monotonic()))
        self._sent = time.monotonic()

    def complaint(self, body: bytes) -> str:
        """The gist of an error, which may be JSON with raw newlines, XML or a web page."""
        text = self.redact(body.decode(errors="replace"))[:10_000]
        with suppress(ValueError, KeyError, TypeError):
            text = str(json.loads(text, strict=False)["error"])
        return " ".join(re.sub(r"<[^<>]*>", " ", text).split())[:200] or "an empty answer"


class Checkpoint:
    """A folder beside the output, named for the search so that two never mix."""

    def __init__(self, output: Path, search: str) -> None:
        self.folder = output.with_name(f"{output.name}.{_digest(search)[:8]}.partial")
        self.is_resumed = self.folder.is_dir()

    def recall(self, question: str, ask: Callable[[], bytes]) -> bytes:
        path = self.folder / f"{_digest(question)}.gz"
        if path.exists():
            return gzip.decompress(path.read_bytes())
        answer = ask()
        # If there can be no such folder, writing into it says why.
        with suppress(OSError):
            self.folder.mkdir()
        with replacing(path) as file:
            file.write(gzip.compress(answer, compresslevel=1))
        return answer

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:32]


class Hits(NamedTuple):
    found: int
    ids: list[str]
    translation: str
    """The query as PubMed understood it."""
    warnings: list[str]


class Search:
    def __init__(self, client: Client, checkpoint: Checkpoint) -> None:
        self._client, self._checkpoint = client, checkpoint

    def all_hits(self, query: str) -> Hits:
        """The ids are in ascending order, and fewer than `found` if some are out of reach."""
        hits = self._hits({"term": query})
        if hits.found > MOST_RECORDS:
            self._checkpoint.discard()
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
        return self._parse(self._checkpoint.recall(repr(fields), ask))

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


def fetch(client: Client, checkpoint: Checkpoint, ids: Sequence[str]) -> Iterator[list[Record]]:
    """The records of each batch of `ids`, as sent and as read."""
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        yield list(_records(checkpoint.recall(",".join(batch), partial(_batch, client, batch))))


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
