"""Requests that keep to NCBI's rate, outlast its faults and never show the key."""

import json
import re
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar
from urllib.parse import quote_plus, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from replicast.errors import InputError, ReplicastError
from replicast.version import VERSION

Parsed = TypeVar("Parsed")

BASE_URL = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/"
RATE, RATE_WITH_KEY = 3, 10
PAUSES = (0.5, 1, 2, 4, 8, 16)
"""Seconds to wait before each further attempt."""
_LONGEST_PAUSE = 120
_BLOCK, _LONGEST_ANSWER = 1_000_000, 100_000_000
_TIMEOUT = urllib3.Timeout(connect=15, read=120)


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
            raise InputError(f"--base-url is {self.redact(self._base)!r}. Write it like {BASE_URL}")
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
        if response.status in (408, 429) or response.status >= 500:
            wait = response.headers.get("Retry-After", "")
            raise Fault(cause, float(wait) if wait.isdecimal() else 0)
        remedy = "Check --api-key or NCBI_API_KEY." if self._key and "key" in cause.lower() else ""
        raise InputError(
            self.redact(f"{self._base} refused the request ({cause}). ")
            + (remedy or "Check the query and --base-url.")
        )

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
