from dataclasses import asdict

import replicast
from replicast.cli.pair_model import DEFAULT_MODEL, Model
from replicast.cli.shared import DEFAULTS, Shared


def check(
    pairs: str, /, *, model: Model = DEFAULT_MODEL, worlds: int = 30, shared: Shared = DEFAULTS
) -> None:
    """Test a pair model on these pairs: prior predictive check, recovery and sensitivity.

    Example: replicast check simulated-pairs --model mixture

    Parameters
    ----------
    pairs
        A table of pairs, or the data set rpp or simulated-pairs.
    worlds
        Simulated worlds to refit: this many like the fitted one, and as many mostly not real.
    """
    shared.run(replicast.check, pairs, **asdict(model), worlds=worlds)
