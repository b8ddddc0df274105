"""The proxy that the environment names. No request is made."""

import pytest

from replicast import InputError
from replicast.papers.ncbi import _through


def test_a_proxy_without_a_scheme_and_with_a_login():
    manager = _through("me:a%40b@127.0.0.1:8080")
    assert manager.proxy.url == "http://127.0.0.1:8080"
    assert manager.proxy_headers == {"proxy-authorization": "Basic bWU6YUBi"}


def test_a_proxy_that_cannot_be_used_is_not_quoted():
    with pytest.raises(InputError, match=r"^https_proxy cannot be used\. Write it like http:"):
        _through("socks5://me:secret@127.0.0.1:1080")
