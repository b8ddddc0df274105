import signal
import sys

import replicast


def serve(*, port: int = 8765, no_browser: bool = False) -> None:
    """Open the local web page: forecasts, audits, meta-analyses and A/B archives.

    It listens on 127.0.0.1 alone, makes no outside requests and keeps no uploads.

    Parameters
    ----------
    port
        The port to listen on; 0 picks a free one.
    no_browser
        Print the page's address without opening it.
    """
    # These would otherwise end the process before it deletes the uploads that it is working on.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: sys.exit(0))
    replicast.serve(port, browser=sys.stdout.isatty() and not no_browser)
