"""The files that a user names, with folders opened out."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from replicast.core.reading import unreadable
from replicast.documents.document import Failure

NOT_OPENED = "could not be opened"
PART_NAMES = "part-[0-9]*[0-9].parquet"


@dataclass(frozen=True, slots=True)
class File:
    name: str
    """As the user wrote it."""
    path: str
    """In full, so that it means the same to every worker."""
    size: int = 0
    modified: int = 0
    in_folder: bool = False
    failure: Failure | None = None
    is_copy: bool = False
    """A temporary copy of a stream, which other machines cannot see."""


def list_files(names: Iterable[str], seen: set[str], leave_out: Collection[str] = ()) -> list[File]:
    """Every file once, in order of name within a folder. `seen` holds the paths met so far."""
    files: list[File] = []
    waiting = [(name, False) for name in names][::-1]
    while waiting:
        name, in_folder = waiting.pop()
        path = os.path.realpath(name)
        if path in seen or (in_folder and path in leave_out):
            continue
        seen.add(path)
        # A name in another encoding could be neither printed nor stored.
        given, name = name, os.fsencode(name).decode(errors="replace")
        try:
            facts = Path(given).stat()
            if in_folder and Path(name).name.startswith((".", "~$")):
                failure = Failure("hidden", f"{name} is hidden. Name it to have it read.")
            elif stat.S_ISDIR(facts.st_mode):
                waiting.extend((inside, True) for inside in _inside(given))
                continue
            elif not stat.S_ISREG(facts.st_mode):
                failure = Failure(NOT_OPENED, f"{name} is not a regular file.")
            else:
                failure = None
            files.append(File(name, path, facts.st_size, facts.st_mtime_ns, in_folder, failure))
        except OSError as error:
            failure = Failure(NOT_OPENED, str(unreadable(Path(name), error)))
            files.append(File(name, path, in_folder=in_folder, failure=failure))
    return files


def _inside(folder: str) -> Iterator[str]:
    return (str(path) for path in sorted(Path(folder).iterdir(), reverse=True))
