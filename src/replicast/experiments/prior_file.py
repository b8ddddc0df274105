"""The stored form of a prior learned from A/B tests."""

from typing import Any, get_args

import numpy as np

from replicast.core.atomic import PathLike
from replicast.core.stored import read_stored, write_stored
from replicast.experiments.models.prior import LiftPrior, Scale

_KIND = "saved A/B prior"
_VERSION = 1


def write_prior(prior: LiftPrior, path: PathLike) -> None:
    write_stored(path, _KIND, _VERSION, vars(prior))


def read_prior(path: PathLike) -> LiftPrior:
    return read_stored(path, _KIND, _VERSION, _build)


def _build(content: dict[str, Any]) -> LiftPrior:
    means, sds, replicates = (
        np.array(content[key], dtype=np.float64) for key in ("means", "sds", "replicates")
    )
    if replicates.ndim != 2 or not means.shape == sds.shape == replicates.shape[1:]:
        raise ValueError("its means, sds and replicates differ in size")
    if not (np.isfinite(means + sds).all() and (sds > 0).all()):
        raise ValueError("its means or sds are impossible")
    if not ((replicates > 0).all() and np.allclose(replicates.sum(axis=1), 1)):
        raise ValueError("its weights are not positive shares that sum to 1")
    if content["scale"] not in get_args(Scale):
        raise ValueError("its scale is unknown")
    threshold = None if content["threshold"] is None else float(content["threshold"])
    return LiftPrior(means, sds, replicates, content["scale"], int(content["tests"]), threshold)
