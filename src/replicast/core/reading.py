"""Files as bytes and as text, within stated limits."""

import gzip
import sys
import zlib
from pathlib import Path

from replicast.errors import InputError
from replicast.spelling import spelled

MOST_BYTES = 250_000_000
"""The largest file that is read whole, before and after decompression."""
MOST_CELLS = 100_000_000


def read_bytes(path: Path) -> bytes:
    """A file's contents, unzipped if its name ends in .gz. `-` is standard input."""
    is_zipped = path.suffix.lower() == ".gz"
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(MOST_BYTES + 1)
        elif path.stat().st_size > MOST_BYTES:
            raise too_large(path)
        elif path.is_file() and not is_zipped:
            data = path.read_bytes()
        else:
            with gzip.open(path) if is_zipped else path.open("rb") as file:
                data = file.read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise unreadable(path, error) from error
    if len(data) > MOST_BYTES:
        raise too_large(path)
    return data


def too_large(path: Path) -> InputError:
    return InputError(
        f"{path} holds more than {MOST_BYTES // 1_000_000} MB. "
        "Split it, or save a table as Parquet."
    )


def too_many_cells(name: object) -> InputError:
    return InputError(f"{name} has more than {MOST_CELLS:,} cells. Save it as Parquet.")


def unreadable(path: Path, error: Exception) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"{path}: there is no such file. Check the name and the folder.")
    cause = getattr(error, "strerror", None) or error
    return InputError(f"{path} cannot be read ({cause}). Check the file, or save it again.")


def decode(data: bytes, name: object, encoding: str | None = None) -> str:
    import chardet

    candidates = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
    if not encoding:
        found = chardet.detect(data, include_encodings=candidates, max_bytes=len(data) + 1)
        encoding = found["encoding"]
    try:
        return data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{name} is not readable text ({error}). Save it as UTF-8, "
            f"or give {spelled('encoding')}."
        ) from error
