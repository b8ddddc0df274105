"""A server on loopback that behaves as the E-utilities do, faults included."""

import re
import threading
import time
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest


def record(pmid):
    if pmid % 50 == 0:
        book = f"<BookDocument><PMID>{pmid}</PMID></BookDocument>"
        return f"<PubmedBookArticle>{book}</PubmedBookArticle>"
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>=Title"
        "</ArticleTitle><Abstract><AbstractText>It held (P = 3 × 10<sup>-8</sup>).</AbstractText>"
        "</Abstract></Article></MedlineCitation></PubmedArticle>"
    )


class PubMed:
    """`fault(number, tool)` may give the (status, body, headers) to send for a request."""

    def __init__(self):
        self.dates, self.deleted, self.requests = {}, set(), []
        self.cap = self.page = 9_999
        self.fault = lambda number, tool: None

    def hold(self, count, published=lambda n: [date(2000, 1, 1) + timedelta(n)]):
        for n in range(1, count + 1):
            self.dates[n] = {"pdat": published(n), "edat": [date(2001, 1, 1) + timedelta(n)]}

    def asked(self, tool):
        return [fields for _, path, fields in self.requests if tool in path]

    def answer(self, path, fields):
        self.requests.append((time.monotonic(), path, fields))
        tool = "esearch" if "esearch" in path else "efetch"
        return self.fault(len(self.asked(tool)), tool) or (200, getattr(self, tool)(fields), {})

    def esearch(self, fields):
        ranges = [("pdat", day, day) for day in re.findall(r"([\d/]+)\[pdat\]", fields["term"])]
        if "datetype" in fields:
            ranges.append((fields["datetype"], fields["mindate"], fields["maxdate"]))
        ids = list(reversed(self.dates))
        for kind, first, last in ranges:
            ids = [
                n for n in ids if any(first <= f"{d:%Y/%m/%d}" <= last for d in self.dates[n][kind])
            ]
        start, most = int(fields.get("retstart", 0)), int(fields.get("retmax", 20))
        shown = "".join(f"<Id>{n}</Id>" for n in ids[: self.cap][start:][: min(most, self.page)])
        return (
            f"<eSearchResult><Count>{len(ids)}</Count><IdList>{shown}</IdList>"
            "<QueryTranslation>pain[All Fields]</QueryTranslation></eSearchResult>"
        )

    def efetch(self, fields):
        records = (record(n) for n in map(int, fields["id"].split(",")) if n not in self.deleted)
        return f'<?xml version="1.0"?>\n<PubmedArticleSet>{"".join(records)}</PubmedArticleSet>\n'


@pytest.fixture
def server(monkeypatch):
    service = PubMed()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = self.rfile.read(int(self.headers["Content-Length"])).decode()
            status, body, headers = service.answer(self.path, dict(parse_qsl(form)))
            if status:
                self.send_response(status)
                for header in ({"Content-Length": len(body.encode())} | headers).items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        service.url = f"http://127.0.0.1:{http.server_port}/"
        monkeypatch.setenv("REPLICAST_PUBMED_URL", service.url)
        # Whatever a test gets wrong, it cannot reach the real service.
        monkeypatch.setattr("replicast.papers.pubmed.BASE_URL", service.url)
        for name in "NCBI_API_KEY", "NCBI_EMAIL":
            monkeypatch.delenv(name, raising=False)
        yield service
        http.shutdown()


@pytest.fixture
def pauses(monkeypatch):
    """The client's pauses, which are recorded and not taken."""
    taken = []
    clock = type("Clock", (), {"sleep": taken.append, "monotonic": time.monotonic})
    monkeypatch.setattr("replicast.papers.ncbi.time", clock)
    return taken
