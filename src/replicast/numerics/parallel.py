"""Independent tasks on this process, on all cores or on a dask cluster, with the same results."""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from replicast.errors import InputError

Task = TypeVar("Task")
Done = TypeVar("Done")


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_tasks(
    work: Callable[[Task], Done],
    tasks: Iterable[Task],
    *,
    workers: int = 1,
    scheduler: str | None = None,
) -> Iterator[Done]:
    """Yield `work(task)` in order. Few tasks are in flight at once, so memory stays flat.

    A random task carries its own seed, which keeps results independent of `workers`.
    """
    if workers == 1 and scheduler is None:
        yield from map(work, tasks)
        return
    with _executor(workers, scheduler) as (executor, slots):
        pending: deque[Future[Done]] = deque()
        for task in tasks:
            pending.append(executor.submit(work, task))
            if len(pending) > 3 * slots:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def _executor(workers: int, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    if scheduler is None:
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context())
        try:
            yield pool, workers
        finally:
            pool.shutdown(cancel_futures=True)
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs dask: install replicast's `cluster` extra.") from error
    with Client(scheduler) as client:  # type: ignore[no-untyped-call]
        # Without pure=False, dask would merge random tasks that look equal.
        yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))
