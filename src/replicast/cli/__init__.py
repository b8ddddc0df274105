"""The command line. Each command parses its options, calls the library and shows the result."""

import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from replicast.errors import InputError, ReplicastError
from replicast.version import VERSION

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


def _app() -> App:
    app = App(
        name="replicast",
        help="Would this finding replicate?",
        version=VERSION,
        default_parameter=Parameter(negative=()),
        result_action="return_none",
    )
    for order, (name, question) in enumerate(_COMMANDS.items()):
        # Named as text, so that only the command that runs is imported.
        module = name.replace("-", "_")
        app.command(f"replicast.cli.{module}:{module}", name=name, help=question, sort_key=order)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    # Our matrices are small: BLAS threads only cost start-up time and fight over the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        _app()(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (ReplicastError, CycloptsError) as error:
        from replicast.show.terminal import harmless

        print(f"replicast: {harmless(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError | CycloptsError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would flush again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
