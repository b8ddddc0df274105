"""A folder of Parquet parts, which a job fills and can take up again.

Each part's footer tells which pieces of which files it holds. A part appears whole or not at
all, so findings and the record of having read them cannot come apart.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from replicast.core.atomic import replacing
from replicast.core.findings import Findings
from replicast.core.reading import unreadable
from replicast.documents.document import Failure
from replicast.documents.extracted import read_extracted
from replicast.documents.file_status import Entry, ledger_of
from replicast.documents.files import NOT_OPENED, PART_NAMES, File
from replicast.errors import InputError
from replicast.tables.findings import finding_roles
from replicast.tables.table import read_table

if TYPE_CHECKING:
    import pandas as pd

_KEY = b"replicast"


def holds_parts(folder: Path) -> bool:
    first = min(folder.glob(PART_NAMES), default=None)
    return first is not None and _KEY in _footer(first)


class Parts:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.paths = sorted(folder.glob(PART_NAMES))
        self._job: dict[str, Any] = {}

    def entries(self) -> Iterator[Entry]:
        return (_entry(entry) for path in self.paths for entry in _record(path)["entries"])

    def files_expected(self) -> int:
        """How many files the last run set out to read."""
        return int(_record(self.paths[-1])["files"])

    def unread(self) -> Iterator[dict[str, Any]]:
        return (item for path in self.paths for item in _record(path)["unread"])

    def findings(self, keep: Sequence[str] = ()) -> Iterator[Findings]:
        for path in self.paths:
            if any(entry["findings"] for entry in _record(path)["entries"]):
                yield read_extracted(read_table(path, finding_roles(keep)), keep)

    def add(
        self,
        frame: "pd.DataFrame",
        entries: Iterable[Entry],
        unread: Sequence[Mapping[str, Any]],
    ) -> None:
        import pyarrow as pa

        number = int(self.paths[-1].stem.partition("-")[2]) + 1 if self.paths else 0
        path = self.folder / f"part-{number:06}.parquet"
        if path.exists():
            raise InputError(f"Another run is writing to {self.folder}. Let it finish first.")
        record = {**self._job, "entries": list(map(asdict, entries)), "unread": unread}
        _write(pa.Table.from_pandas(frame, preserve_index=False), record, path)
        self.paths.append(path)

    def resume(self, files: Sequence[File], settings: Mapping[str, Any]) -> dict[str, Entry]:
        """What need not be read again. A file that has changed since loses its findings here."""
        if self.paths and _record(self.paths[0])["settings"] != json.loads(json.dumps(settings)):
            raise InputError(
                f"{self.folder} was written with other options or by another version of "
                "replicast. Name a new folder."
            )
        self._job = {"settings": settings, "files": len(files)}
        ledger, now = ledger_of(self.entries()), {file.path: file for file in files}
        for path, entry in ledger.items():
            if path not in now and entry.findings:
                raise InputError(
                    f"{self.folder} holds the findings of {path}, which is not among these "
                    "inputs. Name the same inputs as before, or a new folder."
                )
        stale = {path for path, entry in ledger.items() if _is_stale(entry, now.get(path))}
        for part in self.paths if stale else ():
            _remove_files(part, stale)
        for draft in self.folder.glob(f".{PART_NAMES}.*.tmp"):
            draft.unlink()
        return {path: entry for path, entry in ledger.items() if path not in stale}


def _is_stale(entry: Entry, file: File | None) -> bool:
    if file is None or any(failure.reason == NOT_OPENED for failure in entry.failures):
        return True
    return (file.size, file.modified) != (entry.file.size, entry.file.modified)


def _remove_files(part: Path, paths: set[str]) -> None:
    from pyarrow import parquet

    record = _record(part)
    entries = record["entries"]
    kept = [entry["file"]["path"] not in paths for entry in entries]
    if all(kept):
        return
    # Findings and unread items lie in the order of the entries.
    rows, items = (np.repeat(kept, [e[count] for e in entries]) for count in ("findings", "unread"))
    record["entries"] = list(compress(entries, kept))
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
    return record


def _entry(stored: dict[str, Any]) -> Entry:
    failures = tuple(Failure(*failure) for failure in stored["failures"])
    file = replace(File(**stored["file"]), failure=None)
    return Entry(**{**stored, "file": file, "failures": failures, "notes": tuple(stored["notes"])})
