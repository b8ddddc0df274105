"""Would this finding replicate? Forecasts, audits and corrections for the publication filter."""

import lazy_loader

from replicast.version import VERSION as __version__  # noqa: F401

# The names are listed in __init__.pyi. Each is imported on first use, so that a command loads only
# what it runs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
