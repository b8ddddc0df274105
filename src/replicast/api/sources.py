"""Turning what a user names into something that can be read."""

from pathlib import Path

from replicast.catalog.registry import DATASETS, locate
from replicast.read.layout import Source


def resolve(source: Source) -> Source:
    """The file of a named data set, unless a file of that name exists."""
    if isinstance(source, str) and source in DATASETS and not Path(source).is_file():
        return locate(source)
    return source
