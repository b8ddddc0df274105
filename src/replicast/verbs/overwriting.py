"""No input is ever overwritten, whether it was named, linked, piped or lies in a named folder."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from replicast.core.atomic import PathLike
from replicast.errors import InputError

DESTINATIONS = ("output", "report", "figure", "save")
_OUR_MARKS = {".html": b">replicast report", ".htm": b">replicast report", ".pdf": b"(replicast)"}


def refusal(name: str, target: PathLike) -> InputError:
    return InputError(
        f"names {target}, which is an input and would be overwritten. Choose another name.",
        option=name,
    )


def protect_inputs(inputs: Sequence[object], targets: Mapping[str, PathLike]) -> list[str]:
    """Refuse a destination that is an input. Return those that lie in a folder that is read.

    Such a file may be what the same command wrote before. A report or a figure says so itself,
    and a table by having the columns of the one that is to replace it: see `has_columns`.
    """
    in_folders = []
    for name, target in targets.items():
        if not Path(target).exists():
            continue
        for found, in_folder in _files(inputs):
            if os.path.samestat(found, Path(target).stat()):
                mark = _OUR_MARKS.get(Path(target).suffix.lower())
                if not in_folder or (mark and mark not in Path(target).read_bytes()):
                    raise refusal(name, target)
                in_folders.append(name)
    return in_folders


def has_columns(path: PathLike, columns: Iterable[object]) -> bool:
    import pandas as pd
    from pyarrow import parquet

    with suppress(Exception):
        match Path(path).suffix.lower():
            case ".parquet":
                return bool(parquet.read_schema(path).names == list(columns))
            case ".xlsx":
                sheets = pd.read_excel(path, sheet_name=None, nrows=0, engine="calamine")
                return [list(sheet) for sheet in sheets.values()] == [list(columns)]
        return list(pd.read_csv(path, nrows=0)) == list(columns)
    return False


def _files(given: object) -> Iterator[tuple[os.stat_result, bool]]:
    """Each file that `given` names or holds, and whether it was found in a folder."""
    if isinstance(given, list | tuple):
        for item in given:
            yield from _files(item)
    elif isinstance(given, str | os.PathLike):
        with suppress(OSError, ValueError):
            if given == "-":
                yield os.fstat(sys.stdin.fileno()), False
            elif Path(given).is_dir():
                from replicast.documents.files import list_files

                files = list_files([os.fspath(given)], set())
                yield from ((Path(file.path).stat(), True) for file in files if file.size)
            else:
                yield Path(given).stat(), False
