"""Analyses of uploads, one at a time, in a process of their own.

There they cannot slow the forecast's slider or take the page down with a damaged PDF, and they can
be stopped when nobody is waiting for them any more.
"""

import logging
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, wait
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from werkzeug.datastructures import FileStorage

from replicast.core.parallel import processes
from replicast.web.job import Job, event, run, warm_up
from replicast.web.uploads import save_uploads

_SECONDS_A_LOOK = 0.02
_SECONDS_TO_FINISH = 1.5
_CHUNK_BYTES = 1 << 20
# Only by writing does a server learn that a browser has gone.
_HEARTBEAT = b"\n"
_FAILED = "The analysis failed. The terminal that runs `replicast serve` has the details."


class UploadWorker:
    def __enter__(self) -> Self:
        self._root = tempfile.TemporaryDirectory(prefix="replicast-", ignore_cleanup_errors=True)
        self._turn = threading.Lock()
        self._process = ExitStack()
        self._is_open = True
        self._start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_open = False
        self._process.close()
        self._root.cleanup()

    def _start(self) -> None:
        self._executor = self._process.enter_context(processes(1))
        self._executor.submit(warm_up)

    def _restart(self) -> None:
        self._process.close()
        self._start()

    def analyse(
        self, verb: str, files: Mapping[str, Sequence[FileStorage]], typed: Mapping[str, str]
    ) -> Iterator[bytes]:
        """Lines of JSON as the work goes on. The files are deleted when the last has been sent."""
        with tempfile.TemporaryDirectory(dir=self._root.name, ignore_cleanup_errors=True) as folder:
            job = Job(verb, Path(folder), {}, typed)
            job.inside.mkdir()
            job = job._replace(uploads={n: save_uploads(files[n], job.inside) for n in files})
            yield _HEARTBEAT
            while not self._turn.acquire(timeout=_SECONDS_A_LOOK):
                yield _HEARTBEAT
            try:
                yield from self._follow(job)
            except Exception:
                logging.getLogger(__name__).exception("The analysis failed.")
                yield event(error=_FAILED, input="files")
            finally:
                self._turn.release()

    def _follow(self, job: Job) -> Iterator[bytes]:
        job.events.touch()
        try:
            outcome = self._executor.submit(run, job)
        except BrokenExecutor:
            self._restart()
            outcome = self._executor.submit(run, job)
        try:
            with job.events.open("rb", buffering=0) as events:
                is_done, is_mid_line = False, False
                while not is_done:
                    is_done = bool(wait([outcome], _SECONDS_A_LOOK).done)
                    while chunk := events.read(_CHUNK_BYTES):
                        is_mid_line = not chunk.endswith(b"\n")
                        yield chunk
                    if not is_mid_line:
                        yield _HEARTBEAT
        finally:
            if self._is_open and not wait([outcome], _SECONDS_TO_FINISH).done:
                self._restart()
        outcome.result()
