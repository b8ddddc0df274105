"""The stored form of a prior learned from A/B tests."""

from dataclasses import fields
from typing import Any, get_args

import numpy as np

from replicast.core.atomic import PathLike
from replicast.core.stored import read_stored, write_stored
from replicast.experiments.models.prior import LiftPrior, Scale, SeRange

_KIND = "saved A/B prior"
_VERSION = 2
_NOT_IN_VERSION_1 = {
    "lower_is_better": False,
    "se_range": SeRange()._asdict(),
    "cautious": None,
    "lacks_losers": False,
    "correlation": 0,
}


def write_prior(prior: LiftPrior, path: PathLike) -> None:
    write_stored(path, _KIND, _VERSION, {f.name: getattr(prior, f.name) for f in fields(prior)})


def read_prior(path: PathLike) -> LiftPrior:
    return read_stored(path, _KIND, _VERSION, _build)


def _build(content: dict[str, Any]) -> LiftPrior:
    if content["version"] == 1:
        content |= {"trends": [[0, 0]] * len(content["replicates"]), **_NOT_IN_VERSION_1}
    means, sds, replicates, trends = (
        np.array(content[key], dtype=np.float64) for key in ("means", "sds", "replicates", "trends")
    )
    cautious = None if content["cautious"] is None else np.array(content["cautious"], np.float64)
    se_range = SeRange(*(float(content["se_range"][key]) for key in SeRange._fields))
    correlation = float(content["correlation"])
    if replicates.ndim != 2 or not means.shape == sds.shape == replicates.shape[1:]:
        raise ValueError("its means, sds and replicates differ in size")
    if not (np.isfinite(means + sds).all() and (sds > 0).all()):
        raise ValueError("its means or sds are impossible")
    weights = replicates if cautious is None else np.vstack([replicates, cautious])
    if not ((weights > 0).all() and np.allclose(weights.sum(axis=1), 1)):
        raise ValueError("its weights are not positive shares that sum to 1")
    powers, tilts = trends.reshape(len(replicates), 2).T
    if not ((np.abs(powers) < 2) & (tilts >= 0) & (tilts < 1)).all() or not 0 <= correlation < 1:
        raise ValueError("its trends or its correlation are impossible")
    if not all(0 < se < np.inf for se in se_range):
        raise ValueError("its standard errors are impossible")
    if content["scale"] not in get_args(Scale):
        raise ValueError("its scale is unknown")
    return LiftPrior(
        means=means,
        sds=sds,
        replicates=replicates,
        scale=content["scale"],
        tests=int(content["tests"]),
        threshold=None if content["threshold"] is None else float(content["threshold"]),
        lower_is_better=bool(content["lower_is_better"]),
        se_range=se_range,
        trends=np.column_stack([powers, tilts]),
        cautious=cautious,
        lacks_losers=bool(content["lacks_losers"]),
        correlation=correlation,
    )
