"""The findings of papers, of Parquet parts and of the text in a table, for an analysis."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from replicast.core.findings import NOT_A_DISCOVERY_CLAIM, Findings, concatenate
from replicast.core.options import Options
from replicast.documents.accounting import UNREAD, accounted
from replicast.documents.batch import (
    Batch,
    by_path,
    no_findings,
    refuse_if_nothing_read,
)
from replicast.documents.document import File
from replicast.documents.formats.text_column import table_pieces
from replicast.documents.job import held_table, read_documents
from replicast.numerics.arrays import Column
from replicast.tables.table import Table


def of_files(
    files: Sequence[File],
    options: Options,
    workers: int | None,
    scheduler: str | None,
    is_all: bool,
) -> Findings:
    """With `is_all`, there is no other input to go on with if none of these can be read."""
    batch = _joined(
        read_documents(
            files, options.layout, workers=workers, scheduler=scheduler, progress=options.progress
        )
    )
    if is_all:
        refuse_if_nothing_read(batch.statuses)
    source = files[0].name if len(files) == 1 else f"{len(files):,} files"
    return accounted(batch.findings, source, batch.statuses)


def of_parts(paths: Sequence[Path], keep: Sequence[str]) -> Findings:
    from replicast.documents.parts import Parts

    folder = paths[0].parent
    parts = Parts(folder, paths)
    statuses = list(by_path(parts.statuses()).values())
    findings = concatenate([*parts.findings(keep), no_findings()])
    findings = accounted(findings, str(folder), statuses)
    if sum(status.complete for status in statuses) < parts.files_expected():
        return findings.note(f"The job that wrote {folder} has not finished. Run it again.")
    return findings


def with_text_read(
    rows: Findings,
    table: Table,
    keep: Sequence[str],
    options: Options,
    workers: int | None,
    scheduler: str | None,
) -> Findings:
    """Put the findings in its text in the place of each row that has no statistic."""
    has_text = np.isnan(rows.z_low) & (table.labels("text") != "")
    held = held_table(table, table_pieces(table, (), np.flatnonzero(has_text)), table.source)
    batch = _joined(
        read_documents(
            [held], options.layout, workers=workers, scheduler=scheduler, progress=options.progress
        )
    )
    found = batch.findings
    origin = np.searchsorted(table.rows, found.numbers("row"))
    found = found.with_columns(**_inherited(rows.take(origin), found, keep))
    replaced = np.isin(np.arange(len(rows)), origin)
    unread = [item["document"] for item in batch.unread]
    account = table.account
    account = replace(
        account,
        read=account.read - int(replaced.sum()) + len(found) + len(unread),
        unit="rows" if len(found) == replaced.sum() and not unread else "findings",
    )
    account = account.exclude(UNREAD, unread)
    account = account.exclude("no result in the text", table.rows[has_text & ~replaced])
    merged = concatenate([rows.take(~has_text), found])
    in_order = merged.take(np.argsort(merged.numbers("row"), kind="stable"))
    return replace(in_order, account=account)


def _inherited(rows: Findings, found: Findings, keep: Sequence[str]) -> dict[str, Column]:
    """What a row says of the study holds for each finding in its text."""
    names = (rows.columns.keys() - found.columns.keys()) | set(keep)
    columns = {name: column for name, column in rows.columns.items() if name in names}
    if "n" in rows.columns:
        columns["n"] = np.where(np.isnan(rows.numbers("n")), found.numbers("n"), rows.numbers("n"))
    for name in NOT_A_DISCOVERY_CLAIM:
        columns[name] = rows.flags(name) | found.flags(name)
    return columns


def _joined(batches: Iterable[Batch]) -> Batch:
    findings, unread, statuses, _ = zip(*batches, strict=True)
    known = by_path(status for some in statuses for status in some)
    items = [item for some in unread for item in some]
    return Batch(concatenate(findings), items, list(known.values()))
