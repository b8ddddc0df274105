"""Would this finding replicate? Forecasts, audits and corrections for the publication filter."""

from importlib import import_module
from typing import TYPE_CHECKING

from replicast.errors import ConvergenceError, InputError, ReplicastError
from replicast.version import VERSION as __version__

if TYPE_CHECKING:
    from replicast.api.ab import ab
    from replicast.api.audit import audit
    from replicast.api.check import check
    from replicast.api.datasets import datasets
    from replicast.api.design import design
    from replicast.api.extract import extract
    from replicast.api.fit import fit
    from replicast.api.forecast import forecast
    from replicast.api.meta import meta
    from replicast.api.plan import plan
    from replicast.api.plot import plot
    from replicast.api.pubmed import pubmed
    from replicast.api.simulate import simulate
    from replicast.api.track_record import track_record
    from replicast.web.serve import serve

__all__ = [
    "ConvergenceError",
    "InputError",
    "ReplicastError",
    "__version__",
    "ab",
    "audit",
    "check",
    "datasets",
    "design",
    "extract",
    "fit",
    "forecast",
    "meta",
    "plan",
    "plot",
    "pubmed",
    "serve",
    "simulate",
    "track_record",
]


def __getattr__(name: str) -> object:
    """Import each verb on first use, so that a command loads only what it runs."""
    if name not in __all__:
        raise AttributeError(f"module 'replicast' has no attribute {name!r}")
    package = "web" if name == "serve" else "api"
    return getattr(import_module(f"replicast.{package}.{name}"), name)


def __dir__() -> list[str]:
    return __all__
