"""Writing a file so that a crash, a full disk or Ctrl-C leaves the earlier one whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from replicast.errors import InputError

PathLike = str | os.PathLike[str]


def check_destination(path: PathLike, suffixes: tuple[str, ...]) -> None:
    """Refuse a destination that cannot work, before any time is spent on its contents."""
    target = Path(path)
    if target.suffix.lower() not in suffixes:
        raise InputError(f"{target}: the name must end in {' or '.join(suffixes)}.")
    if not target.parent.is_dir():
        raise InputError(f"{target}: there is no folder {target.parent}. Create it first.")
    if target.is_dir():
        raise InputError(f"{target} is a folder. Name a file to write.")


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` once it is completely written."""
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"{path} could not be written ({error.strerror or error}). "
            "Any earlier file of that name is unchanged."
        ) from error
    finally:
        draft.unlink(missing_ok=True)
