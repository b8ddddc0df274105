import errno
import re
from datetime import date

import pytest

import replicast
from replicast import InputError, ReplicastError

KEY = "0123456789abcdef"


@pytest.fixture
def fetch(server, pauses, tmp_path):
    return lambda name="a.xml", **more: replicast.pubmed("pain", output=tmp_path / name, **more)


def pmids(result):
    return list(map(int, result.to_frame()["pmid"]))


@pytest.mark.parametrize("name", ["a.xml", "a.xml.gz", "a.csv", "a.xlsx", "a.parquet"])
def test_every_output_can_be_extracted(server, fetch, tmp_path, name):
    server.hold(250)
    server.deleted = {7, 220}
    result = fetch(name)
    assert (result.found, result.fetched, result.missing_ids) == (250, 248, ["7", "220"])
    assert pmids(result) == sorted(set(range(1, 251)) - server.deleted)
    assert result.without_abstract == 5
    assert replicast.extract(result).findings.numbers("p") == pytest.approx([3e-8] * 243)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_the_command(server, pauses, cli, tmp_path, monkeypatch):
    server.hold(30)
    server.deleted = {7}
    monkeypatch.setenv("NCBI_API_KEY", KEY)
    command = "pubmed", "pain", "--output", tmp_path / "a.xml", "--email", "me@example.org"
    answer = cli(*command, "--json").json
    assert (answer["found"], answer["fetched"], answer["missing"]) == (30, 29, 1)
    words = cli(*command, "--base-url", server.url).words
    assert "No record came for PMID 7" in words
    assert "disclaimer and copyright" in words
    assert KEY not in f"{answer}{words}{[path for _, path, _ in server.requests]}"
    identities = {(f["tool"], f["email"], f["api_key"]) for _, _, f in server.requests}
    assert identities == {("replicast", "me@example.org", KEY)}


@pytest.mark.parametrize("name", ["a.xml", "a.csv"])
def test_no_hits(fetch, name):
    result = fetch(name)
    assert (result.found, pmids(result)) == (0, [])


@pytest.mark.parametrize(("key", "rate"), [(None, 3), (KEY, 10)])
def test_the_rate_holds_through_retries(server, tmp_path, monkeypatch, key, rate):
    monkeypatch.setattr("replicast.papers.ncbi.PAUSES", [0] * 12)
    server.hold(5)
    server.fault = lambda n, tool: (500, "", {}) if tool == "esearch" and n <= rate else None
    replicast.pubmed("pain", output=tmp_path / "a.xml", api_key=key)
    times = [time for time, _, _ in server.requests]
    assert len(times) == rate + 2
    assert min(late - early for early, late in zip(times, times[rate:], strict=False)) >= 1


def test_a_search_past_the_cap_is_split_by_date(server, fetch, monkeypatch):
    monkeypatch.setattr("replicast.papers.ncbi.CAP", 99)
    server.cap, server.page = 99, 60
    # Each record has two dates, and half of them share one day.
    server.hold(
        400,
        lambda n: (
            [date(2005, 1, 1)] if n % 2 else [date(1990 + n % 9, 3, 4), date(2010 + n % 7, 5, 6)]
        ),
    )
    result = fetch()
    assert (result.missing, pmids(result)) == (0, list(range(1, 401)))


def test_records_out_of_reach_are_counted(server, fetch, monkeypatch):
    monkeypatch.setattr("replicast.papers.ncbi.CAP", 99)
    server.cap = 99
    server.dates = {n: dict.fromkeys(["pdat", "edat"], (date(2005, 1, 1),)) for n in range(1, 121)}
    result = fetch()
    assert (result.found, result.fetched, result.out_of_reach) == (120, 99, 21)
    assert "never listed" in " ".join(repr(result).split())


@pytest.mark.parametrize("tool", ["esearch", "efetch"])
@pytest.mark.parametrize(
    "fault",
    [
        (429, '{"error":"API rate limit\nexceeded"}', {"Retry-After": "7"}),
        (502, "<html><body>Bad gateway<br></html>", {}),
        (200, "<html><body>Down for repairs</body></html>", {}),
        (
            200,
            "<eSearchResult><Count>0</Count><ERROR>Search Backend failed</ERROR></eSearchResult>",
            {},
        ),
        (200, "<PubmedArticleSet><PubmedArticle>", {}),
        (200, "<PubmedArticleSet></PubmedArticleSet>", {}),
        (200, "<Pubmed", {"Content-Length": 999}),
        (None, "", {}),
        (400, "<eFetchResult><ERROR>Backend failed: proxy_stream()</ERROR></eFetchResult>", {}),
    ],
    ids=["429", "502", "page", "error", "cut", "nothing", "dropped", "hung up", "backend"],
)
def test_a_passing_fault_loses_nothing(server, fetch, pauses, tool, fault):
    server.hold(20)
    server.fault = lambda *request: fault if request == (1, tool) else None
    assert pmids(fetch()) == list(range(1, 21))
    assert (7 in pauses) == (fault[0] == 429)


@pytest.mark.parametrize(
    ("fault", "error", "words"),
    [
        (
            (400, f'{{"error":"API key\ninvalid","api-key":"{KEY}"}}', {}),
            InputError,
            "API key invalid",
        ),
        ((400, f"Bad key {KEY}", {}), InputError, "Bad key [key]"),
        ((500, "x" * 195 + KEY, {}), ReplicastError, "failed 7 times"),
        (
            (200, f"<eSearchResult><ERROR>Invalid {KEY}</ERROR></eSearchResult>", {}),
            InputError,
            "cannot run",
        ),
        ((307, "", {"Location": "/elsewhere"}), InputError, "HTTP 307"),
    ],
)
def test_a_lasting_fault_is_told_without_the_key(server, fetch, tmp_path, fault, error, words):
    server.fault = lambda *_: fault
    with pytest.raises(error, match=re.escape(words)) as raised:
        fetch(api_key=KEY)
    assert KEY[:5] not in str(raised.value)
    assert not list(tmp_path.iterdir())


def test_an_interrupted_download_goes_on(server, fetch, tmp_path):
    server.hold(700)
    (tmp_path / "a.xml").write_text("earlier")
    server.fault = lambda n, tool: (503, "", {}) if tool == "efetch" and n > 2 else None
    with pytest.raises(ReplicastError, match="Run the same command again"):
        fetch()
    assert (tmp_path / "a.xml").read_text() == "earlier"
    server.fault, server.requests = lambda *_: None, []
    result = fetch()
    assert (result.resumed, pmids(result)) == (True, list(range(1, 701)))
    assert [fields["id"][:3] for _, _, fields in server.requests] == ["401", "601"]


@pytest.mark.parametrize("name", ["a.xml", "a.xml.gz", "a.csv"])
def test_a_full_disk_costs_neither_the_earlier_file_nor_the_download(
    server, fetch, tmp_path, monkeypatch, name
):
    def fsync(_):
        if any(tmp_path.glob(".a.*.tmp")):
            raise OSError(errno.ENOSPC, "No space left on device")

    server.hold(30)
    (tmp_path / name).write_text("earlier")
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", fsync)
        with pytest.raises(InputError, match="No space left"):
            fetch(name)
    assert (tmp_path / name).read_text() == "earlier"
    asked = len(server.requests)
    assert (fetch(name).fetched, len(server.requests)) == (30, asked)


def test_bad_input_sends_nothing(server, fetch):
    with pytest.raises(InputError, match="must end in"):
        fetch("a.pdf")
    with pytest.raises(InputError, match="base_url="):
        fetch(base_url="nowhere")
    assert not server.requests
