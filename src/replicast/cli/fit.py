from dataclasses import asdict
from pathlib import Path

import replicast
from replicast.cli.pair_model import DEFAULT_MODEL, Model
from replicast.cli.shared import DEFAULTS, Shared


def fit(
    pairs: str,
    /,
    *,
    model: Model = DEFAULT_MODEL,
    save: Path | None = None,
    about: str = "",
    outcome: str = "significant",
    shared: Shared = DEFAULTS,
) -> None:
    """Fit a model of the publication filter to pairs of original and repeat.

    Example: replicast fit simulated-pairs --save mine.json

    Parameters
    ----------
    pairs
        A table of pairs, or the data set rpp or simulated-pairs.
    save
        Write a .json calibration for `forecast`, with its held-out scores.
    about
        A description of the data, which forecasts from the saved calibration quote.
    outcome
        A yes/no column that the saved calibration should also learn to forecast.
    """
    shared.run(replicast.fit, pairs, **asdict(model), save=save, about=about, outcome=outcome)
