"""The answers received so far, kept on disk so that an interrupted download goes on."""

import gzip
import shutil
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from replicast.core.atomic import replacing


class Journal:
    """A folder beside the output, named for the search so that two never mix."""

    def __init__(self, output: Path, search: str) -> None:
        self.folder = output.with_name(f"{output.name}.{_digest(search)[:8]}.partial")
        self.is_resumed = self.folder.is_dir()

    def recall(self, question: str, ask: Callable[[], bytes]) -> bytes:
        path = self.folder / f"{_digest(question)}.gz"
        if path.exists():
            return gzip.decompress(path.read_bytes())
        answer = ask()
        # If there can be no such folder, writing into it says why.
        with suppress(OSError):
            self.folder.mkdir()
        with replacing(path) as file:
            file.write(gzip.compress(answer, compresslevel=1))
        return answer

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:32]
