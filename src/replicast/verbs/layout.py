"""An option on how to read a file is refused where it applies to none of the inputs."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from replicast.core.options import Layout, refuse_given
from replicast.tables.grid import PARQUET_SUFFIXES, WORKBOOK_SUFFIXES

_OF_TABLES = {"column", "decimal"}
_BY_SUFFIX: dict[str, set[str]] = {
    **dict.fromkeys(WORKBOOK_SUFFIXES, _OF_TABLES | {"sheet"}),
    **dict.fromkeys(PARQUET_SUFFIXES, _OF_TABLES),
    **{suffix: set() for suffix in (".pdf", ".docx")},
    **{suffix: {"encoding"} for suffix in (".html", ".htm", ".xml", ".nxml", ".nbib", ".ris")},
}
_NEEDS = {"sheet": "a workbook", "encoding": "a text file"}


def refuse_idle_layout(sources: Iterable[object], layout: Layout) -> None:
    idle = {name: value for name, value in vars(layout).items() if value not in (None, {})}
    # A scale applies to numbers that are typed, too, so each verb judges it.
    idle.pop("scale", None)
    for applying in _applying(sources) if idle else ():
        if not (idle := {name: idle[name] for name in idle if name not in applying}):
            return
    for name, value in idle.items():
        refuse_given(f"without {_NEEDS.get(name, 'a table')} to read", **{name: value})


def _applying(sources: Iterable[object]) -> Iterator[set[str]]:
    """For each file, frame or sentence, the options that bear on it."""
    from replicast.documents.files import is_path, list_files

    for source in sources:
        if isinstance(source, list | tuple):
            yield from _applying(source)
        elif isinstance(source, str | os.PathLike) and is_path(source):
            is_folder = Path(source).is_dir()
            paths = [f.path for f in list_files([str(source)], set())] if is_folder else [source]
            for path in paths:
                suffix = Path(os.fspath(path).lower().removesuffix(".gz")).suffix
                yield _BY_SUFFIX.get(suffix, _OF_TABLES | {"encoding"})
        elif not isinstance(source, str) and hasattr(source, "__getitem__"):
            yield _OF_TABLES
