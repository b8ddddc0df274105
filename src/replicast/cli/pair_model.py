"""The options that choose a pair model."""

from dataclasses import dataclass
from typing import Annotated

from cyclopts import Group, Parameter

from replicast.models.pairs.model import STEPS


@Parameter(name="*", group=Group("The model", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class Model:
    model: str = "default"
    """default, naive, filter or mixture."""
    prior: Annotated[tuple[str, ...], Parameter(show_default=False)] = ()
    """NAME=PRIOR, such as 'effect_sd=half-normal(0.2)'. Repeatable."""
    steps: Annotated[tuple[float, ...], Parameter(consume_multiple=True)] = STEPS
    """Two-sided p-values at which the chance of publication drops; after the last it is zero."""


DEFAULT_MODEL = Model()
