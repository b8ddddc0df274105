"""Serving the page on this computer alone."""

import errno
import logging
import socket
import sys
import threading
import webbrowser
from contextlib import closing

from waitress.server import create_server

from replicast.errors import InputError
from replicast.spelling import spelled
from replicast.web.app import create_app
from replicast.web.forecasts import warm_up
from replicast.web.uploads import MOST_REQUEST_BYTES
from replicast.web.worker import UploadWorker

_HOST = "127.0.0.1"
_THREADS = 12


def serve(port: int = 8765, *, browser: bool | None = None) -> None:
    """Open the local web page, until Ctrl-C.

    It listens on 127.0.0.1 alone, makes no outside requests and keeps no uploads.

    Parameters
    ----------
    port
        The port to listen on; 0 picks a free one.
    browser
        Whether to open the page too. By default, only from a terminal.

    Returns
    -------
    None

    Examples
    --------
    >>> replicast.serve(port=0, browser=False)  # doctest: +SKIP
    """
    # A slider sends requests in bursts, and waitress would warn of each.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with _listener(port) as listener, UploadWorker() as worker:
        server = create_server(
            create_app(worker),
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=MOST_REQUEST_BYTES,
            ident="replicast",
        )
        warm_up()
        address = f"http://{_HOST}:{listener.getsockname()[1]}/"
        print(f"replicast is at {address} (Ctrl-C stops it)", flush=True)
        if sys.stdout.isatty() if browser is None else browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with closing(server):
            server.run()


def _listener(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(
            f"is {port}. Give a number up to 65535, or 0 for any free port.", option="port"
        )
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        is_taken = error.errno == errno.EADDRINUSE
        problem = (
            "is in use, perhaps by another `replicast serve`" if is_taken else "is not allowed"
        )
        raise InputError(
            f"Port {port} {problem}. Give another, or {spelled('port', 0)} for any free one."
        ) from error
