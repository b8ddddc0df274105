"""Keeping a job's findings: in memory while they are few, and otherwise in Parquet parts."""

import shutil
import tempfile
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from replicast.core.findings import Findings, concatenate
from replicast.documents.batch import Batch, Harvest
from replicast.documents.parts import Parts
from replicast.papers.extraction import frame_of

ROWS_A_PART = 50_000
SECONDS_A_PART = 15
"""The most work that a crash can cost."""


class Store:
    def __init__(self, keep: Sequence[str], parts: Parts | None) -> None:
        self._keep, self._parts = keep, parts
        self._is_lasting = parts is not None
        self._held: list[Batch] = []
        self._rows = 0
        self._since = time.monotonic()

    def add(self, batch: Batch) -> None:
        self._held.append(batch)
        self._rows += len(batch.findings) + len(batch.unread)
        is_due = self._is_lasting and time.monotonic() - self._since >= SECONDS_A_PART
        if is_due or self._rows >= ROWS_A_PART:
            self._write()

    def close(self) -> None:
        if self._is_lasting and any(batch.entries for batch in self._held):
            self._write()

    def findings(self) -> Iterator[Findings]:
        yield from self._parts.findings(self._keep) if self._parts else ()
        yield concatenate([batch.findings for batch in self._held or [Harvest(self._keep).batch()]])

    def unread(self) -> Iterator[Mapping[str, Any]]:
        yield from self._parts.unread() if self._parts else ()
        yield from (item for batch in self._held for item in batch.unread)

    def _write(self) -> None:
        if self._parts is None:
            self._parts = Parts(Path(tempfile.mkdtemp(prefix="replicast-")))
            weakref.finalize(self, shutil.rmtree, self._parts.folder, ignore_errors=True)
        # Let go first: if Ctrl-C comes during the write, `close` must not write the rows again.
        held, self._held, self._rows = self._held, [], 0
        self._parts.add(
            frame_of(concatenate([batch.findings for batch in held])),
            [entry for batch in held for entry in batch.entries],
            [item for batch in held for item in batch.unread],
        )
        self._since = time.monotonic()
