"""The file format of a forecast calibration."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from replicast.core.atomic import PathLike
from replicast.core.stored import read_stored, write_stored
from replicast.numerics.posterior import Diagnostics, Draws
from replicast.numerics.priors import parse_prior
from replicast.replication.models.calibration import Calibration, Training
from replicast.replication.models.choice import MODELS
from replicast.replication.models.model import PairModel
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.record import Bin, Difference, GroupScores, Record, Rules, Scores

_KIND = "calibration"
_VERSION = 2
_ABSENT_IN_VERSION_1 = {
    "bias_decline": 0,
    "authors_gain": 0,
    "erratic_share": 0,
    "least_bias": 0,
    "null_loading": 1,
    "project_sd": 0,
}
"""The constants at which today's default model is that of version 1."""


def write_calibration(calibration: Calibration, path: PathLike) -> None:
    model, own = calibration.model, calibration.own_outcome
    content: dict[str, Any] = {
        "model": model.name,
        "fields": model.fields,
        "projects": model.projects,
        "unprojected": model.unprojected,
        "steps": model.steps,
        "priors": {name: str(prior) for name, prior in model.priors.items()},
        "constants": model.constants,
        "bound_ratios": calibration.bound_ratios,
        "data": calibration.training,
        "diagnostics": calibration.diagnostics,
        "own_outcome": own and {"name": own.name, "counts": own.counts},
        "rules": calibration.rules,
        "track_record": calibration.records,
        "field_records": calibration.field_records,
        "draws": {name: list(map(_short, draws)) for name, draws in calibration.draws.items()},
    }
    write_stored(path, _KIND, _VERSION, content)


def _short(draw: float) -> float:
    """Five digits, unless rounding would turn a share into a certainty."""
    rounded = float(f"{draw:.5g}")
    return float(draw) if rounded == 1 else rounded


def read_calibration(path: PathLike) -> Calibration:
    return read_stored(path, _KIND, _VERSION, lambda content: _build(content, Path(path).stem))


def _from_version_1(content: Mapping[str, Any]) -> dict[str, Any]:
    return {
        **content,
        "projects": (),
        "unprojected": (),
        "constants": _ABSENT_IN_VERSION_1 if content["model"] == "default" else {},
        "bound_ratios": {},
        "data": {**content["data"], "projects_by_field": dict.fromkeys(content["fields"], 0)},
        "field_records": {},
    }


def _build(content: Mapping[str, Any], name: str) -> Calibration:
    if content["version"] == 1:
        content = _from_version_1(content)
    priors = {name: parse_prior(text) for name, text in content["priors"].items()}
    ratios = {float(p): tuple(map(float, each)) for p, each in content["bound_ratios"].items()}
    if not all(0 < p < 1 and 1 <= min(each) <= max(each) < 1e99 for p, each in ratios.items()):
        raise ValueError("its ratios of bounds are impossible")
    model = MODELS[content["model"]](
        name=content["model"],
        fields=tuple(map(str, content["fields"])),
        projects=tuple(map(str, content["projects"])),
        unprojected=tuple(map(str, content["unprojected"])),
        steps=tuple(map(float, content["steps"])),
        chosen_priors=priors | {name: float(at) for name, at in content["constants"].items()},
    )
    own, stated = content["own_outcome"], content["diagnostics"]
    rules = {outcome: _rules(rates) for outcome, rates in content["rules"].items()}
    if "significant" not in rules or (own and len(own["counts"]) != 4):
        raise ValueError("its outcomes are incomplete")
    if not set(model.unprojected) <= set(model.fields):
        raise ValueError("its fields are incomplete")
    if list(model.steps) != sorted({step for step in model.steps if 0 < step <= 1}):
        raise ValueError("its steps are not rising p-values")
    return Calibration(
        name=name,
        model=model,
        draws=_draws(model, content["draws"]),
        diagnostics=Diagnostics(float(stated["ess"]), float(stated["pareto_k"]), stated["method"]),
        training=_training(content["data"]),
        own_outcome=own and Outcome(str(own["name"]), tuple(map(int, own["counts"]))),
        rules=rules,
        records=_records(content["track_record"]),
        field_records={field: _records(each) for field, each in content["field_records"].items()},
        bound_ratios=ratios,
    )


def _draws(model: PairModel, stored: Mapping[str, Any]) -> Draws:
    values = np.array([stored[name] for name in model.priors], dtype=np.float64)
    low, high = np.array([prior.support for prior in model.priors.values()]).T[:, :, None]
    is_possible = np.isfinite(values) & (low <= values) & (values <= high)
    if values.ndim != 2 or values.size == 0 or not is_possible.all():
        raise ValueError("its draws are not ones that its priors allow")
    return dict(zip(model.priors, values, strict=True))


def _training(stored: Mapping[str, Any]) -> Training:
    sizes = ("smallest_n", "median_n", "largest_n", "largest_z")
    if not stored["median_n"] >= 3:
        raise ValueError("its median n is impossible")
    return Training(
        source=str(stored["source"]),
        sha256=str(stored["sha256"]),
        about=str(stored["about"]),
        pairs=int(stored["pairs"]),
        fields={name: int(count) for name, count in stored["fields"].items()},
        projects={name: int(count) for name, count in stored["projects"].items()},
        projects_by_field={name: int(n) for name, n in stored["projects_by_field"].items()},
        **{name: float(stored[name]) for name in sizes},
    )


def _rules(stored: Mapping[str, Any]) -> Rules:
    rates = {name: float(stored[name]) for name in ("base_rate", "below_p005", "above_p005")}
    apart = {field: _rules(own) for field, own in stored.get("apart", {}).items()}
    return Rules(field_rates=_numbers(stored["field_rates"]), apart=apart, **rates)


def _records(stored: Mapping[str, Any]) -> dict[str, Record]:
    return {outcome: _record(record) for outcome, record in stored.items()}


def _record(stored: Mapping[str, Any]) -> Record:
    scores = {name: Scores(**_numbers(values)) for name, values in stored["scores"].items()}
    differences = {rule: Difference(**_numbers(d)) for rule, d in stored["differences"].items()}
    if not {"model", "base_rate", "p005_rule"} <= scores.keys() <= {"model", *differences}:
        raise ValueError("its track record is incomplete")
    return Record(
        scheme=str(stored["scheme"]),
        outcome=str(stored["outcome"]),
        pairs=int(stored["pairs"]),
        scores=scores,
        differences=differences,
        by_field={
            name: GroupScores(**_numbers(group)) for name, group in stored["by_field"].items()
        },
        by_project={
            name: GroupScores(**_numbers(group)) for name, group in stored["by_project"].items()
        },
        bins={name: [Bin(**_numbers(b)) for b in bins] for name, bins in stored["bins"].items()},
    )


def _numbers(stored: Mapping[str, Any]) -> dict[str, float]:
    """Whole numbers stay whole, null is NaN, and anything else is damage."""
    return {name: math.nan if value is None else value + 0 for name, value in stored.items()}
