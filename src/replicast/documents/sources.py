"""Paths, folders, standard input, frames and raw text, as the inputs of a reading job."""

import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from replicast.core.datasets import resolve
from replicast.core.options import Source
from replicast.documents.files import File, list_files
from replicast.documents.formats import SUFFIXES
from replicast.errors import InputError

_FEWEST_WORDS = 4
_GZIP = b"\x1f\x8b"


def is_text(source: object) -> bool:
    """Whether a string is text to be read, and not the name of a file, be it a mistyped one."""
    if not isinstance(source, str) or os.path.exists(source):  # noqa: PTH110
        return False
    if source.lower().removesuffix(".gz").endswith(SUFFIXES):
        return False
    return bool(re.search(r"[=<>≤≥%\n]", source)) or len(Path(source).name.split()) >= _FEWEST_WORDS


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and not is_text(source)


def files_of(
    source: Source, seen: set[str], stack: ExitStack, leave_out: Collection[str] = ()
) -> list[File]:
    """The files behind a path. A stream is copied to a file that lasts as long as `stack`."""
    name = os.fspath(resolve(source))  # type: ignore[arg-type]
    if name == "-":
        return [_copy(sys.stdin.buffer, "standard input", stack)]
    if os.path.exists(name) and stat.S_ISFIFO(Path(name).stat().st_mode):  # noqa: PTH110
        with Path(name).open("rb") as pipe:
            return [_copy(pipe, name, stack)]
    is_new = os.path.realpath(name) not in seen
    files = list_files([name], seen, leave_out)
    if is_new and not files and not any(Path(name).iterdir()):
        raise InputError(f"The folder {name} is empty. Put papers in it, or name another.")
    return files


def _copy(stream: BinaryIO, name: str, stack: ExitStack) -> File:
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="replicast-"))
    start = stream.read(len(_GZIP))
    path = Path(folder, "input.gz" if start == _GZIP else "input")
    with path.open("wb") as copy:
        copy.write(start)
        shutil.copyfileobj(stream, copy)
    return replace(list_files([str(path)], set())[0], name=name, is_copy=True)


def flatten(sources: Collection[Source]) -> Iterator[Source]:
    """`extract([a, b])` and `extract(folder.glob(...))` mean `extract(a, b)`."""
    for source in sources:
        if isinstance(source, list | tuple | Iterator):
            yield from source
        else:
            yield source
