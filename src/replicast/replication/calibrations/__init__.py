"""The shipped fits and their file format."""

from functools import cache
from pathlib import Path

from replicast.core.atomic import PathLike
from replicast.errors import InputError
from replicast.replication.calibrations.file import read_calibration
from replicast.replication.models.calibration import Calibration

SHIPPED = ("default", "rpp2015")


def load_calibration(name: PathLike) -> Calibration:
    """A shipped calibration by its name, or the file that `fit --save` wrote."""
    if isinstance(name, str) and name in SHIPPED:
        return _shipped(name)
    if not Path(name).exists():
        raise InputError(
            f"cannot be read: there is no file {name}. Name a file that `fit` saved, "
            f"or one of {', '.join(SHIPPED)}.",
            option="calibration",
        )
    return read_calibration(name)


@cache
def _shipped(name: str) -> Calibration:
    return read_calibration(Path(__file__).with_name(f"{name}.json"))
