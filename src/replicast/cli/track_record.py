from dataclasses import asdict

import replicast
from replicast.cli.pair_model import DEFAULT_MODEL, Model
from replicast.cli.shared import DEFAULTS, Shared


def track_record(
    pairs: str,
    /,
    *,
    model: Model = DEFAULT_MODEL,
    folds: int | None = None,
    by: str | None = None,
    calibration: str | None = None,
    outcome: str = "significant",
    shared: Shared = DEFAULTS,
) -> None:
    """Score a model's forecasts on repeats that it has not seen, beside three simple rules.

    Example: replicast track-record simulated-pairs --by project

    Parameters
    ----------
    pairs
        A table of pairs, or the data set rpp or simulated-pairs.
    folds
        Hold repeats out in this many folds. By default, the table's fold column, or 10.
    by
        Hold out each project, field or paper in turn.
    calibration
        Score this saved fit instead: default, rpp2015 or a file.
    outcome
        What counts as success: significant, same-sign, inside-interval, or a yes/no column.
    """
    held_out = {"folds": folds, "by": by, "calibration": calibration}
    shared.run(replicast.track_record, pairs, **asdict(model), **held_out, outcome=outcome)
