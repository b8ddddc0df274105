"""Worker processes that are safe to start from any program.

`multiprocessing` either forks, which can deadlock in a threaded server, or runs the user's script
again, which multiplies one without a main guard. These workers are fresh interpreters that import
only what their tasks name, and they end when their parent does.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, cast

import cloudpickle

from replicast.errors import ReplicastError

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ATTEMPTS = 2


def pack(work: Callable[[Any], Any], task: Any) -> bytes:
    return cast(bytes, cloudpickle.dumps((work, task)))


def call(packed: bytes) -> bytes:
    """In a worker: the outcome of a packed call, be it a value or an error."""
    try:
        work, task = pickle.loads(packed)
        return cast(bytes, cloudpickle.dumps((work(task), None)))
    except Exception as error:
        error.add_note(traceback.format_exc())
        return cast(bytes, cloudpickle.dumps((None, error)))


def unpack(outcome: bytes) -> Any:
    value, error = pickle.loads(outcome)
    if error is not None:
        raise error
    return value


def serve() -> None:
    """A worker's life: answer calls from standard input until it closes."""
    answers = os.fdopen(os.dup(1), "wb")
    # Whatever a task prints must not mix with the answers.
    os.dup2(2, 1)
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            _send(call(pickle.load(sys.stdin.buffer)), answers)
    os._exit(0)


def _send(message: bytes, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


class Pool:
    """A thread tends each worker, starts it on first need, and replaces it if it dies."""

    def __init__(self, workers: int) -> None:
        self._size = workers
        self._threads = ThreadPoolExecutor(workers)
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()
        self._closed = False

    def __enter__(self) -> tuple[Callable[[bytes], Future[bytes]], Callable[[], int]]:
        return lambda packed: self._threads.submit(self._ask, packed), lambda: self._size

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            for process in self._processes.values():
                process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes.values():
            _bury(process)

    def _ask(self, packed: bytes) -> bytes:
        for _ in range(_ATTEMPTS):
            process = self._process()
            try:
                _send(packed, cast(IO[bytes], process.stdin))
                return cast(bytes, pickle.load(cast(IO[bytes], process.stdout)))
            except (EOFError, OSError, pickle.UnpicklingError):
                _bury(process)
        raise ReplicastError(
            f"A worker process died twice on the same task (status {process.returncode}), "
            "perhaps for want of memory. Try fewer --workers."
        )

    def _process(self) -> subprocess.Popen[bytes]:
        thread = threading.get_ident()
        with self._lock:
            if self._closed:
                raise ReplicastError("The work was stopped.")
            if thread not in self._processes or self._processes[thread].returncode is not None:
                self._processes[thread] = subprocess.Popen(
                    [sys.executable, "-c", _START, *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | _ONE_THREAD,
                    # Ctrl-C then reaches only the parent, which ends its workers quietly.
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            return self._processes[thread]


def _bury(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()
    process.wait()
