import signal
import socket
from urllib.request import ProxyHandler, build_opener

import pytest


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_serves_on_this_computer_and_cleans_up_when_stopped(serving, stop):
    with serving() as server:
        assert server.address.startswith("http://127.0.0.1:")
        with build_opener(ProxyHandler({})).open(server.address) as response:
            assert b"Would this finding replicate?" in response.read()
        assert any(server.scratch.iterdir())
        server.process.send_signal(stop)
        assert server.process.wait(60) == 0
        assert not any(server.scratch.iterdir())


@pytest.fixture
def serve_command(cli, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    return lambda port: cli("serve", "--port", port)


def test_a_port_in_use_gets_a_clear_message(serve_command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ran = serve_command(port)
    assert ran.status == 2
    assert f"Port {port} is in use" in ran.err


def test_an_impossible_port_is_refused(serve_command):
    assert "--port is 70000" in serve_command(70_000).err
