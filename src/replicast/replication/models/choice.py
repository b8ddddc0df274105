"""Choosing a pair model by name, and setting it up for a table of pairs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from replicast.errors import InputError
from replicast.numerics.arrays import clusters, loosely
from replicast.numerics.priors import Prior
from replicast.replication.models.classic import ClassicModel
from replicast.replication.models.general import GeneralModel
from replicast.replication.models.model import STEPS, PairModel
from replicast.replication.models.pairs import Pairs

ModelName = Literal["default", "naive", "filter", "mixture"]
MODELS: Mapping[str, type[PairModel]] = {
    "default": GeneralModel,
    "naive": ClassicModel,
    "filter": ClassicModel,
    "mixture": ClassicModel,
}
MOST_FIELDS = 100
_MOST_STEPS = 10
_MOST_PROJECTS = 40
_LONE_SHARE = 0.8
_UNLABELLED = "unlabelled"
_NO_FIELD = ("other", "unknown")


def set_up(
    name: str,
    pairs: Pairs,
    steps: Sequence[float] = STEPS,
    priors: Mapping[str, Prior | float] | None = None,
) -> tuple[PairModel, Pairs]:
    """The model for these pairs, and the pairs that its filter can have published."""
    steps = tuple(sorted(set(map(float, steps))))
    if not 0 < len(steps) <= _MOST_STEPS or not all(0 < step <= 1 for step in steps):
        raise InputError(
            f"takes up to {_MOST_STEPS} two-sided p-values, like 0.05.", option="steps"
        )
    model = MODELS[name](name=name, steps=steps, chosen_priors=priors or {})
    unpublishable = model.bands(pairs.z_o) == len(steps)
    pairs = pairs.exclude(unpublishable, f"the original claims no effect (p > {steps[-1]:g})")
    if len(pairs) == 0:
        reasons = "; ".join(f"{why}: {count}" for why, count in pairs.account.excluded.items())
        raise InputError(f"{pairs.account.source} has no usable pair ({reasons}).")
    field = pairs.field.copy()
    field[np.isin(field, [name for name in set(field) if loosely(name) in _NO_FIELD])] = ""
    if name == "mixture" and any(field):
        field[field == ""] = _UNLABELLED
    pairs = replace(pairs, field=field)
    fields = tuple(sorted(set(field) - {""})) if name in ("default", "mixture") else ()
    if len(fields) > MOST_FIELDS:
        raise InputError(
            f"{pairs.account.source} has {len(fields):,} different fields, and a model takes up "
            f"to {MOST_FIELDS}. Merge them into broader ones."
        )
    if not model.pools_groups:
        return replace(model, fields=fields), pairs
    # A project of one paper cannot show an effect of its own, and very many would slow the fit.
    papers = _papers_by_project(pairs)
    largest = [name for name, count in papers.most_common() if name and count > 1][:_MOST_PROJECTS]
    projects = tuple(sorted(largest)) if len(largest) > 1 else ()
    in_projects = set(field[np.isin(pairs.project, projects)])
    model = replace(
        model,
        fields=fields,
        projects=projects,
        unprojected=tuple(name for name in fields if projects and name not in in_projects),
        flags=tuple(flag for flag in model.FLAGS if getattr(pairs, flag).any()),
    )
    return with_lone_fields(model, pairs), pairs


def with_lone_fields(model: PairModel, pairs: Pairs) -> PairModel:
    def is_lone(name: str) -> bool:
        papers = _papers_by_project(pairs.take(pairs.field == name))
        return any(papers[project] > _LONE_SHARE * papers.total() for project in model.projects)

    return replace(model, lone_fields=tuple(filter(is_lone, model.fields)))


def _papers_by_project(pairs: Pairs) -> Counter[str]:
    each = dict.fromkeys(zip(pairs.project, clusters(pairs.paper).tolist(), strict=True))
    return Counter(project for project, _ in each)
