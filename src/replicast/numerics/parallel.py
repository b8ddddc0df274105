"""Independent tasks on this process, on all cores or on a dask cluster, with the same results."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from replicast.errors import InputError, ReplicastError

if TYPE_CHECKING:
    from concurrent.futures import Future

Task = TypeVar("Task")
Done = TypeVar("Done")
Submit = Callable[[bytes], "Future[bytes]"]
"""Starts a pickled call, and promises its pickled outcome."""

MOST_WORKERS = 512
_TASKS_A_WORKER = 3
_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_FIRST_WORKER = 120


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_workers(workers: int | None) -> None:
    if workers is not None and not 1 <= workers <= MOST_WORKERS:
        raise InputError(f"--workers is {workers}. Give a number from 1 to {MOST_WORKERS}.")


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
    if workers == 1 and scheduler is None:
        yield from map(work, tasks)
        return
    from replicast.numerics.pool import Pool, pack, unpack

    with Pool(workers) if scheduler is None else _cluster(scheduler) as (submit, slots):
        pending: deque[Future[bytes]] = deque()
        for task in tasks:
            pending.append(submit(pack(work, task)))
            while pending and (pending[0].done() or len(pending) > _TASKS_A_WORKER * slots()):
                yield unpack(pending.popleft().result())
        while pending:
            yield unpack(pending.popleft().result())


@contextmanager
def _cluster(scheduler: str) -> Iterator[tuple[Submit, Callable[[], int]]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError("--scheduler needs dask: install replicast's `cluster` extra.") from error
    from concurrent.futures import CancelledError

    from replicast.numerics.pool import call

    try:
        client: Any = Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler: no dask scheduler answers at {scheduler}. "
            "Give the address that `dask scheduler` prints."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_FIRST_WORKER)
            # Without pure=False, dask would merge random tasks that look equal.
            executor = client.get_executor(pure=False)
            yield (
                lambda packed: executor.submit(call, packed),
                lambda: max(1, sum(client.nthreads().values())),
            )
        except (KilledWorker, CancelledError, OSError) as error:
            raise ReplicastError(
                f"The cluster at {scheduler} did not finish the work ({error!r}). "
                "Check its workers, then run the command again."
            ) from error
