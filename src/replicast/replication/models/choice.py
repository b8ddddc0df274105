"""Choosing a pair model by name, and setting it up for a table of pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

from replicast.errors import InputError
from replicast.numerics.arrays import Labels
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
_UNLABELLED = "unlabelled"


def set_up(
    name: str,
    pairs: Pairs,
    steps: Sequence[float] = STEPS,
    priors: Mapping[str, Prior] | None = None,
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
    pairs = replace(pairs, field=_labelled(pairs.field), project=_labelled(pairs.project))
    fields = tuple(sorted(set(pairs.field) - {""})) if name in ("default", "mixture") else ()
    if len(fields) > MOST_FIELDS:
        raise InputError(
            f"{pairs.account.source} has {len(fields):,} different fields, and a model takes up "
            f"to {MOST_FIELDS}. Merge them into broader ones."
        )
    return replace(model, fields=fields), pairs


def _labelled(labels: Labels) -> Labels:
    """Where only some rows have a label, the others form a group of their own."""
    labels = labels.copy()
    if any(labels):
        labels[labels == ""] = _UNLABELLED
    return labels
