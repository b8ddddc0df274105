"""These requests go straight into the application, and through no socket."""

import pytest

FINDING = {"p": ".03", "n": "80"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:9"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_other_origins_are_refused(client, headers):
    for path in ("/forecast", "/analyse/meta"):
        assert client.post(path, data=FINDING, headers=headers).status_code == 403


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example:8765"])
def test_other_hosts_are_refused(client, host):
    for path in ("/", "/static/page.js"):
        assert client.get(path, headers={"Host": host}).status_code == 400


@pytest.mark.parametrize("host", ["127.0.0.1:8765", "localhost:8765"])
def test_its_own_page_is_served(client, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert client.post("/forecast", data=FINDING, headers=headers).status_code == 200


def test_a_link_from_elsewhere_opens_the_page_but_a_frame_does_not(client):
    for destination, status in (("document", 200), ("iframe", 403)):
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": destination}
        assert client.get("/", headers=headers).status_code == status


def test_nothing_is_cached_or_fetched_from_outside(client):
    headers = client.get("/").headers
    assert headers["Cache-Control"] == "no-store"
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
