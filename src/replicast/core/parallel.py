"""Independent tasks on this process, on all cores or on a dask cluster, with the same results."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from replicast.errors import InputError, ReplicastError
from replicast.spelling import Spelling, current_spelling, spelled, spelling

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Task = TypeVar("Task")
Done = TypeVar("Done")

MOST_WORKERS = 512
_TASKS_A_WORKER = 3
_FILES_A_WORKER, _FILES_OF_OUR_OWN = 3, 64
_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_FIRST_WORKER = 120
_ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_workers(workers: int | None) -> None:
    if workers is not None and not 1 <= workers <= MOST_WORKERS:
        raise InputError(f"is {workers}. Give a number from 1 to {MOST_WORKERS}.", option="workers")


def run_tasks(
    work: Callable[[Task], Done],
    tasks: Iterable[Task],
    *,
    workers: int = 1,
    scheduler: str | None = None,
) -> Generator[Done, None, None]:
    """Yield `work(task)` in order. Few tasks are in flight at once, so memory stays flat.

    A random task carries its own seed, which keeps results independent of `workers`.
    """
    check_workers(workers)
    work = partial(_spelling_as, current_spelling(), work)
    if scheduler is not None:
        with _cluster(scheduler) as (executor, slots):
            yield from _in_order(executor, work, iter(tasks), deque(), slots)
    elif workers == 1:
        yield from map(work, tasks)
    else:
        yield from _on_cores(work, iter(tasks), workers)


def _spelling_as(how: Spelling, work: Callable[[Task], Done], task: Task) -> Done:
    with spelling(how):
        return work(task)


def _in_order(
    executor: "Executor",
    work: Callable[[Task], Done],
    tasks: Iterator[Task],
    unfinished: deque[Task],
    slots: Callable[[], int],
) -> Iterator[Done]:
    """`unfinished` holds the tasks that were drawn and not yet answered, and is taken up first."""
    pending: deque[Future[Done]] = deque(executor.submit(work, task) for task in unfinished)

    def oldest() -> Done:
        done = pending.popleft().result()
        unfinished.popleft()
        return done

    for task in tasks:
        unfinished.append(task)
        pending.append(executor.submit(work, task))
        while pending and (pending[0].done() or len(pending) > _TASKS_A_WORKER * slots()):
            yield oldest()
    while pending:
        yield oldest()


def _on_cores(work: Callable[[Task], Done], tasks: Iterator[Task], workers: int) -> Iterator[Done]:
    """When a worker dies, start afresh. The oldest task then runs alone, to learn if it kills."""
    from loky import BrokenProcessPool

    unfinished: deque[Task] = deque()
    while True:
        with suppress(BrokenProcessPool), processes(workers) as executor:
            yield from _in_order(executor, work, tasks, unfinished, lambda: workers)
            return
        try:
            with processes(1) as executor:
                yield executor.submit(work, unfinished.popleft()).result()
        except BrokenProcessPool as error:
            raise ReplicastError(
                "A worker process died twice on the same task, perhaps for want of memory. "
                f"Try a smaller {spelled('workers')}."
            ) from error


@contextmanager
def processes(workers: int) -> Iterator["Executor"]:
    """Fresh interpreters, which need no main guard, and end with this block or process."""
    from loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(
        min(workers, _most_processes()),
        initializer=_follow_parent,
        initargs=(os.getpid(),),
        env=_ONE_THREAD,
    )
    try:
        yield executor
    finally:
        executor.shutdown(kill_workers=True)


def _most_processes() -> int:
    """Windows waits on some 60 at most, and macOS lets a program open only 256 files."""
    if sys.platform == "win32":
        return 60
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return MOST_WORKERS if files < 0 else max(1, (files - _FILES_OF_OUR_OWN) // _FILES_A_WORKER)


def _follow_parent(parent: int) -> None:
    # Ctrl-C then reaches only the parent, which ends its workers quietly.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)

    # On Windows a launcher may stand between the two.
    if sys.platform != "win32":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(scheduler: str) -> Iterator[tuple["Executor", Callable[[], int]]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        remedy = "needs dask: install replicast's `cluster` extra."
        raise InputError(remedy, option="scheduler") from error
    from concurrent.futures import CancelledError

    try:
        client: Any = Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"is {scheduler}, where no dask scheduler answers. "
            "Give the address that `dask scheduler` prints.",
            option="scheduler",
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_FIRST_WORKER)
            # Without pure=False, dask would merge random tasks that look equal.
            executor = client.get_executor(pure=False)
            yield executor, lambda: max(1, sum(client.nthreads().values()))
        except (KilledWorker, CancelledError, OSError) as error:
            raise ReplicastError(
                f"The cluster at {scheduler} did not finish the work ({error!r}). "
                "Check its workers, then run the command again."
            ) from error
