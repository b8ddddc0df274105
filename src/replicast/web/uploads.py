"""Uploaded files: their limits, and the names under which they are read."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from werkzeug.datastructures import FileStorage

from replicast.core.datasets import DATASETS
from replicast.errors import InputError
from replicast.web.forms import Form

MOST_BYTES = 200_000_000
MOST_FILES = 2000
MOST_REQUEST_BYTES = MOST_BYTES + 1000 * MOST_FILES
TOO_MUCH = (
    f"The page takes up to {MOST_FILES:,} files and {MOST_BYTES // 10**6} MB at a time. "
    "For more, use the command line."
)
_UNSAFE = re.compile(r'[\x00-\x1f<>:"|?*]' if os.name == "nt" else r"[\x00-\x1f]")
_LONGEST_STEM_BYTES = 235


def check_uploads(files: Sequence[FileStorage], form: Form) -> None:
    """Among many, a file that cannot be read is left to the analysis, which names it."""
    if len(files) > (MOST_FILES if form.many_files else 1):
        raise InputError(TOO_MUCH if form.many_files else "Choose one file.")
    if len(files) == 1 and not (name := files[0].filename or "").lower().endswith(form.suffixes):
        raise InputError(f"This kind of file cannot be read here: {name}. {form.wanted}")


def save_uploads(files: Sequence[FileStorage], folder: Path) -> list[str]:
    """Each file under its own name as far as that is safe, so that a report's command finds it."""
    names = []
    for file in files:
        name = _UNSAFE.sub("_", re.split(r"[/\\]", file.filename or "")[-1])
        # These would stand for a folder, standard input or a data set.
        name = f"_{name}" if name.strip(". ") in ("", "-", *DATASETS) else name
        suffix = "".join(Path(name).suffixes[-2 if name.lower().endswith(".gz") else -1 :])[-12:]
        stem = name.removesuffix(suffix).encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
        path, copy = folder / (stem + suffix), 1
        while path.exists():
            copy += 1
            path = folder / f"{stem} ({copy}){suffix}"
        file.save(path)
        names.append(path.name)
    return names
