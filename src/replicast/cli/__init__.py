"""The command line. Each command parses its options, calls the library and shows the result."""

import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

from replicast.errors import InputError, ReplicastError
from replicast.version import VERSION

_ABOUT = """Would this finding replicate?

Try `replicast forecast --p 0.03 --n 80 --field social`, or `replicast COMMAND --help`.
"""
_COMMANDS = {
    "forecast": "Would this finding replicate?",
    "plan": "How large must its repeat be?",
    "audit": "How far can this literature be trusted?",
    "meta": "What do these labs show together?",
    "ab": "How much did these A/B winners really gain?",
    "design": "Power, and the errors of sign and size, for a planned study.",
    "extract": "Read the statistics out of papers.",
    "pubmed": "Download the records of a PubMed search.",
    "fit": "Learn a calibration from pairs of original and repeat.",
    "track-record": "Score a model's forecasts on repeats that it has not seen.",
    "check": "Test a pair model: prior predictive, recovery and sensitivity.",
    "simulate": "Make worlds whose truth is known.",
    "datasets": "List and download the named data sets.",
    "serve": "Open the local web page.",
}


def _app(chosen: Sequence[str]) -> App:
    app = App(
        name="replicast",
        help=_ABOUT,
        version=VERSION,
        default_parameter=Parameter(negative=()),
        result_action="return_none",
    )
    for order, (name, question) in enumerate(_COMMANDS.items()):
        # Named as text, so that only the command that runs is imported.
        module = name.replace("-", "_")
        # The command that was chosen is described by its whole docstring.
        summary = None if name in chosen else question
        app.command(f"replicast.cli.{module}:{module}", name=name, help=summary, sort_key=order)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    # Analyses use one BLAS thread, and starting the others would only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output would take the locale's encoding, which on Windows has no τ or ≤.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        _app(arguments[:1])(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (ReplicastError, CycloptsError) as error:
        _stop(str(error), 2 if isinstance(error, InputError | CycloptsError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
    except MemoryError:
        _stop("There is not enough memory. Split the input, or save a table as Parquet.", 1)
    except OSError as error:
        # Python would flush again on exit, and fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader such as `head` that has seen enough is no failure.
        if not isinstance(error, BrokenPipeError):
            _stop(f"The system refused to go on ({error}). Is the disk full?", 1)


def _stop(message: str, status: int) -> NoReturn:
    from replicast.show.terminal import harmless

    print(f"replicast: {harmless(message)}", file=sys.stderr)
    sys.exit(status)
