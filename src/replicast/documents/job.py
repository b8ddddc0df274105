"""Many files as tasks of even size, on one core, all of them or a cluster."""

import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from replicast.core.options import Layout, Options, Source
from replicast.core.parallel import all_cores, check_workers, run_tasks
from replicast.documents.batch import Batch, FileStatus, Scanner, failure_of
from replicast.documents.document import PIECE_SIZE, File, Piece, piece_of
from replicast.documents.files import files_of, is_path
from replicast.documents.formats import pieces, pieces_of_table
from replicast.documents.plain import text_pieces
from replicast.errors import InputError
from replicast.tables.findings import finding_roles
from replicast.tables.table import Table, read_table

# A worker needs about this much work to repay its start.
_SECONDS_A_WORKER = 0.6
_SURELY_LARGE = 100_000_000
_TASKS_A_WORKER = 16
_BYTES_TO_OPEN = 5_000
_GZIP_RATIO = 5
_MARKUP_RATIO = 4
"""A saved page is this many times as long as its text."""
_LARGEST_WHOLE = 64_000_000
_CLUSTER_TASKS = 200


class Held(NamedTuple):
    """Text or a table that is already in memory, under a `File` that stands for it."""

    file: File
    pieces: Iterable[Piece]


class Share(NamedTuple):
    """One piece of a file or, without one, all its pieces after the first `skip`."""

    file: File
    piece: Piece | None = None
    skip: int = 0
    is_last: bool = True


class Task(NamedTuple):
    shares: list[Share]
    weight: float


def held_text(text: str, name: str) -> Held:
    return Held(File(name, name, len(text)), text_pieces(text))


def held_table(table: Table, parts: Iterable[Piece], name: str) -> Held:
    size = sum(map(len, table.labels("text"))) if table.has("text") else 0
    return Held(File(name, name, size), parts)


def gather(
    sources: Sequence[Source],
    text: str | None,
    options: Options,
    stack: ExitStack,
    keep: Sequence[str] = (),
    ours: Sequence[Path] = (),
) -> list[File | Held]:
    """What a user named, apart from `ours` and the other files that the job itself writes."""
    written = {os.path.realpath(path) for path in (*ours, *options.destinations)}
    inputs: list[File | Held] = []
    seen: set[str] = set()
    for number, source in enumerate(sources, start=1):
        suffix = f" {number}" if len(sources) > 1 else ""
        if is_path(source):
            inputs += files_of(source, seen, stack, leave_out=written)
        elif isinstance(source, str):
            inputs.append(held_text(source, f"the text{suffix}"))
        else:
            table = read_table(source, finding_roles(keep), options.layout)
            inputs.append(held_table(table, pieces_of_table(table, keep), table.source + suffix))
    inputs += [] if text is None else [held_text(text, "the text")]
    if not inputs:
        raise InputError("There is nothing to read. Give a paper, a folder or a sentence.")
    return inputs


def read_documents(
    inputs: Sequence[File | Held],
    layout: Layout,
    keep: Sequence[str] = (),
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int | None], None] | None = None,
    begun: Mapping[str, FileStatus] | None = None,
    keeps_documents: bool = False,
) -> Generator[Batch, None, None]:
    """Batches in the order of the inputs. What `begun` records for a path is not read again."""
    check_workers(workers)
    total = sum(_weight(i.file if isinstance(i, Held) else i) for i in inputs)
    # A file that is a large part of the job is cut up here, so that every worker gets some.
    fraction = _CLUSTER_TASKS if scheduler else _TASKS_A_WORKER * (workers or all_cores())
    largest = max(PIECE_SIZE, total / fraction)
    tasks = _tasks(
        weighed
        for given in inputs
        for weighed in _shares(given, layout, keep, largest, begun or {})
    )
    work = partial(_read_task, layout=layout, keep=keep, keeps_documents=keeps_documents)
    if workers or scheduler or total > _SURELY_LARGE:
        results = run_tasks(work, tasks, workers=workers or all_cores(), scheduler=scheduler)
    else:
        results = _alone_while_quick(work, tasks, total)
    done = 0.0
    with closing(results):
        for batch, weight in results:
            done += weight
            if progress and total > 2 * PIECE_SIZE:
                progress(round(done), total)
            yield batch


def _alone_while_quick(
    work: Callable[[Task], tuple[Batch, float]], tasks: Iterator[Task], total: int
) -> Generator[tuple[Batch, float], None, None]:
    """Formats differ tenfold in cost, so the pace so far decides whether workers will pay."""
    start, done = time.monotonic(), 0.0
    for task in tasks:
        yield work(task)
        done += task.weight
        spent = time.monotonic() - start
        worth = int(spent * (total - done) / max(done, 1) / _SECONDS_A_WORKER)
        if spent > _SECONDS_A_WORKER / 2 and worth > 1:
            yield from run_tasks(work, tasks, workers=min(worth, all_cores()))


def _weight(file: File) -> int:
    size = 0 if file.failure else file.size
    if file.path.endswith((".html", ".htm")):
        size //= _MARKUP_RATIO
    return _BYTES_TO_OPEN + size * (_GZIP_RATIO if file.path.endswith(".gz") else 1)


def _shares(
    given: File | Held,
    layout: Layout,
    keep: Sequence[str],
    largest: float,
    begun: Mapping[str, FileStatus],
) -> Iterator[tuple[Share | None, float]]:
    """Each share with the work that it stands for. Work done earlier has no share."""
    file, parts = given if isinstance(given, Held) else (given, pieces(given, layout, keep))
    weight, earlier = _weight(file), begun.get(file.path, FileStatus(file))
    is_shared = not (isinstance(given, Held) or file.is_copy)
    if earlier.complete:
        yield None, weight
    elif is_shared and weight <= largest and file.size <= _LARGEST_WHOLE:
        yield Share(file, skip=earlier.pieces), weight
    else:
        reached = 0.0
        for piece, is_last in islice(_to_the_end(parts, file), earlier.pieces, None):
            yield Share(file, piece, is_last=is_last), weight * (piece.reached - reached)
            reached = piece.reached


def _to_the_end(parts: Iterable[Piece], file: File) -> Iterator[tuple[Piece, bool]]:
    """The pieces and then a last one, which tells of any failure to cut them."""
    try:
        for piece in parts:
            yield piece, False
    except Exception as error:
        yield piece_of(failure_of(error, file.name)), True
    else:
        yield piece_of(), True


def _tasks(shares: Iterable[tuple[Share | None, float]]) -> Iterator[Task]:
    held: list[Share] = []
    load = 0.0
    for share, weight in shares:
        load += weight
        if share:
            held.append(share)
            # A piece is a task's worth already, whatever it weighed before it was unpacked.
            if load >= PIECE_SIZE or (share.piece and share.piece.reached < 1):
                yield Task(held, load)
                held, load = [], 0.0
    yield Task(held, load)


def _read_task(
    task: Task, layout: Layout, keep: Sequence[str], keeps_documents: bool
) -> tuple[Batch, float]:
    scanner = Scanner(keep, keeps_documents)
    for file, piece, skip, is_last in task.shares:
        status = FileStatus(file, complete=is_last)
        scanner.statuses.append(status)
        whole = (part for part, _ in _to_the_end(pieces(file, layout, keep), file))
        for part in [piece] if piece else islice(whole, skip, None):
            scanner.read(part, status)
    return scanner.batch(), task.weight
