"""The envelope of every fit that users store: JSON that names its kind and its format version."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from replicast.core.atomic import PathLike, replacing
from replicast.core.estimates import plain
from replicast.core.reading import read_bytes
from replicast.errors import InputError
from replicast.spelling import spelled
from replicast.version import VERSION

Stored = TypeVar("Stored")


def write_stored(path: PathLike, kind: str, version: int, content: Mapping[str, Any]) -> None:
    whole = {"format": f"replicast {kind}", "version": version, "written_by": VERSION, **content}
    # One top-level key a line: short enough to store, and still easy to inspect.
    lines = (
        f"{json.dumps(key)}: {json.dumps(plain(value), allow_nan=False, separators=(',', ':'))}"
        for key, value in whole.items()
    )
    with replacing(path) as file:
        file.write(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def read_stored(
    path: PathLike, kind: str, version: int, build: Callable[[dict[str, Any]], Stored]
) -> Stored:
    """Read a file of `version` or older. `build` signals damage by any lookup or value error."""
    data = read_bytes(Path(path))
    try:
        content = json.loads(data)
        if content["format"] != f"replicast {kind}":
            problem = f"is a {content['format']!r} file, not a {kind}. Choose another file."
        elif content["version"] > version:
            problem = (
                f"has format version {content['version']}, and this replicast reads up to "
                f"{version}. Upgrade replicast."
            )
        else:
            return build(content)
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        problem = f"is damaged, or is no {kind} ({cause}). Write it again with {spelled('save')}."
    raise InputError(f"{path} {problem}")
