"""The files behind what a user names: paths, folders, standard input and pipes."""

import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from replicast.core.datasets import resolve
from replicast.core.options import Source
from replicast.core.reading import unreadable
from replicast.documents.document import NOT_OPENED, Failure, File
from replicast.documents.formats import SUFFIXES
from replicast.errors import InputError

PART_NAMES = "part-[0-9]*[0-9].parquet"
_FEWEST_WORDS = 4
# What systems and editors leave in folders, and nobody put there.
_LITTER = re.compile(
    r"(?i)\._|~\$|\.~lock\.|(?:\.ds_store|desktop\.ini|(?:eh)?thumbs\.db|__macosx|icon\r|\.localized"
    r"|\.directory|\.git|\.ipynb_checkpoints)$"
)
_STATEMENT = re.compile(r"[=<>≤≥\n]|\d ?% ?C|\d\.\d+ ?[(%]")
_SENTENCE = re.compile(r"[.!?]\W{0,2}$|(?<![\d.])[01]?\.\d\d|\d%")
_GZIP = b"\x1f\x8b"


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
            if in_folder and _LITTER.match(Path(name).name):
                continue
            if in_folder and Path(name).name.startswith("."):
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


def is_text(source: object) -> bool:
    """Whether a string is text to be read, and not the name of a file, be it a mistyped one."""
    if not isinstance(source, str) or os.path.exists(source):  # noqa: PTH110
        return False
    if source.lower().removesuffix(".gz").endswith(SUFFIXES):
        return False
    is_wordy = len(Path(source).name.split()) >= _FEWEST_WORDS
    return bool(_STATEMENT.search(source) or (is_wordy and _SENTENCE.search(source)))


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
