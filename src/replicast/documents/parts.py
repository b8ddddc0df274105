"""A folder of Parquet parts, which a job fills and can take up again.

Each part's footer tells which pieces of which files it holds. A part appears whole or not at
all, so findings and the record of having read them cannot come apart.
"""

import json
import shutil
import tempfile
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from replicast.core.atomic import replacing
from replicast.core.findings import Findings, concatenate
from replicast.core.reading import unreadable
from replicast.documents.batch import Batch, FileStatus, are_deleted, by_path, discount, no_findings
from replicast.documents.document import NOT_OPENED, Failure, File
from replicast.documents.extracted import frame_of, read_extracted
from replicast.documents.files import PART_NAMES
from replicast.errors import InputError
from replicast.tables.findings import finding_roles
from replicast.tables.table import read_table
from replicast.version import VERSION

if TYPE_CHECKING:
    import pandas as pd

ROWS_A_PART = 50_000
SECONDS_A_PART = 15
"""The most work that a crash can cost."""
FORMAT = 2
_KEY = b"replicast"
_DRAFTS = f".{PART_NAMES}.*.tmp"


def is_part(path: Path) -> bool:
    with suppress(InputError):
        return _KEY in _footer(path)
    return False


def own_files(folder: Path) -> list[Path]:
    """What a job may have written there. Anything else in the folder is the user's."""
    return [*folder.glob(PART_NAMES), *folder.glob(_DRAFTS)]


class Parts:
    def __init__(self, folder: Path, paths: Sequence[Path] | None = None) -> None:
        self.folder = folder
        self.paths = sorted(folder.glob(PART_NAMES) if paths is None else paths)
        self._job: dict[str, Any] = {}

    def statuses(self) -> Iterator[FileStatus]:
        return (_status(status) for path in self.paths for status in _record(path)["entries"])

    def files_expected(self) -> int:
        """How many files the last run set out to read."""
        return int(_record(self.paths[-1])["files"])

    def unread(self) -> Iterator[dict[str, Any]]:
        return (item for path in self.paths for item in _record(path)["unread"])

    def findings(self, keep: Sequence[str] = ()) -> Iterator[Findings]:
        for path in self.paths:
            if any(status["findings"] for status in _record(path)["entries"]):
                yield _findings(path, keep)

    def add(
        self,
        frame: "pd.DataFrame",
        statuses: Iterable[FileStatus],
        unread: Sequence[Mapping[str, Any]],
    ) -> None:
        import pyarrow as pa

        number = int(self.paths[-1].stem.partition("-")[2]) + 1 if self.paths else 0
        path = self.folder / f"part-{number:06}.parquet"
        if path.exists():
            raise InputError(f"Another run is writing to {self.folder}. Let it finish first.")
        record = {**self._job, "entries": list(map(asdict, statuses)), "unread": unread}
        _write(pa.Table.from_pandas(frame, preserve_index=False), record, path)
        self.paths.append(path)

    def resume(self, files: Sequence[File], settings: Mapping[str, Any]) -> dict[str, FileStatus]:
        """What need not be read again. A file that has changed since loses its findings here."""
        settings = json.loads(json.dumps(settings))
        earlier = _record(self.paths[0])["settings"] if self.paths else settings
        if any(earlier.get(name) != value for name, value in settings.items()):
            raise InputError(f"{self.folder} was written with other options. Name a new folder.")
        self._job = {
            "format": FORMAT,
            "settings": {**settings, "version": VERSION},
            "files": len(files),
        }
        known, now = by_path(self.statuses()), {file.path: file for file in files}
        for path, status in known.items():
            if path not in now and status.findings:
                raise InputError(
                    f"{self.folder} holds the findings of {path}, which is not among these "
                    "inputs. Name the same inputs as before, or a new folder."
                )
        stale = {path for path, status in known.items() if _is_stale(status, now.get(path))}
        for part in self.paths:
            record = _record(part)
            if (record.get("format"), record["settings"]["version"]) != (FORMAT, VERSION):
                # Another release may cut a file into other pieces, so it cannot be taken up.
                begun = (entry["file"]["path"] for entry in record["entries"])
                stale |= {path for path in begun if not known[path].complete}
        for part in self.paths:
            _remove_files(part, stale)
            _upgrade(part, settings["keep"])
        known = by_path(self.statuses())
        for draft in self.folder.glob(_DRAFTS):
            draft.unlink()
        return known

    def remove(self, pmids: set[str]) -> None:
        from pyarrow import parquet

        for path in self.paths:
            documents = parquet.read_table(path, columns=["document"]).column(0).to_pylist()
            if not pmids.isdisjoint(documents):
                record, findings = _record(path), _findings(path)
                statuses, gone = list(map(_status, record["entries"])), are_deleted(findings, pmids)
                discount(statuses, findings, gone)
                record["entries"] = list(map(asdict, statuses))
                _write(parquet.read_table(path).filter(~gone), record, path)


def _findings(part: Path, keep: Sequence[str] = ()) -> Findings:
    return read_extracted(read_table(part, finding_roles(keep)), keep)


def _upgrade(part: Path, keep: Sequence[str]) -> None:
    """Give a part of format 1 the newer columns, so that the folder still reads as one table."""
    import pyarrow as pa
    from pyarrow import parquet

    if "format" in (record := _record(part)):
        return
    old = parquet.read_table(part)
    schema = pa.Table.from_pandas(frame_of(no_findings(keep)), preserve_index=False).schema
    columns = [
        old[field.name].cast(field.type)
        if field.name in old.schema.names
        else pa.nulls(len(old), field.type)
        for field in schema
    ]
    for entry in record["entries"]:
        entry["notes"].append(
            f"An earlier release read some of the files in {part.parent.name}, without their "
            "tables. Name a new folder to read them afresh."
        )
    _write(pa.table(columns, schema=schema), {**record, "format": FORMAT}, part)


def _is_stale(status: FileStatus, file: File | None) -> bool:
    if file is None or any(failure.reason == NOT_OPENED for failure in status.failures):
        return True
    return (file.size, file.modified) != (status.file.size, status.file.modified)


def _remove_files(part: Path, paths: set[str]) -> None:
    from pyarrow import parquet

    record = _record(part)
    statuses = record["entries"]
    kept = [status["file"]["path"] not in paths for status in statuses]
    if all(kept):
        return
    # Findings and unread items lie in the order of the statuses.
    rows, items = (
        np.repeat(kept, [e[count] for e in statuses]) for count in ("findings", "unread")
    )
    record["entries"] = list(compress(statuses, kept))
    record["unread"] = list(compress(record["unread"], items))
    _write(parquet.read_table(part).filter(rows), record, part)


def _write(table: Any, record: Mapping[str, Any], path: Path) -> None:
    from pyarrow import parquet

    with replacing(path) as file, parquet.ParquetWriter(file, table.schema) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({_KEY: json.dumps(record)})


def _footer(path: Path) -> Mapping[bytes, bytes]:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        return parquet.read_metadata(path).metadata or {}
    except (OSError, pa.ArrowException) as error:
        raise unreadable(path, error) from error


def _record(path: Path) -> dict[str, Any]:
    footer = _footer(path)
    if _KEY not in footer:
        raise InputError(f"{path} was not written by replicast. Move it, or name another folder.")
    record: dict[str, Any] = json.loads(footer[_KEY])
    if record.get("format", 1) > FORMAT:
        raise InputError(f"{path} was written by a later release. Upgrade replicast.")
    return record


def _status(stored: dict[str, Any]) -> FileStatus:
    failures = tuple(Failure(*failure) for failure in stored["failures"])
    file = replace(File(**stored["file"]), failure=None)
    return FileStatus(
        **{**stored, "file": file, "failures": failures, "notes": tuple(stored["notes"])}
    )


class Store:
    """A job's findings: in memory while they are few, and otherwise in parts."""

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
        if self._is_lasting and any(batch.statuses for batch in self._held):
            self._write()

    def findings(self) -> Iterator[Findings]:
        """At least one batch, though it may be empty."""
        yield from self._parts.findings(self._keep) if self._parts else ()
        yield concatenate([batch.findings for batch in self._held] or [no_findings(self._keep)])

    def without(self, pmids: set[str]) -> dict[str, FileStatus]:
        """Remove the findings of these records, and give each file's status afterwards."""
        if self._parts:
            self._parts.remove(pmids)
        for at, batch in enumerate(self._held):
            gone = are_deleted(batch.findings, pmids)
            discount(batch.statuses, batch.findings, gone)
            self._held[at] = batch._replace(findings=batch.findings.take(~gone))
        stored = self._parts.statuses() if self._parts else ()
        return by_path([*stored, *(status for batch in self._held for status in batch.statuses)])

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
            [status for batch in held for status in batch.statuses],
            [item for batch in held for item in batch.unread],
        )
        self._since = time.monotonic()
