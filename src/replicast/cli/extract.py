"""The `extract` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import replicast
from replicast.cli.shared import DEFAULTS, Shared


def extract(
    *files: Annotated[str, Parameter(required=True)],
    keep: Annotated[tuple[str, ...], Parameter(show_default=False)] = (),
    parts: Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    shared: Shared = DEFAULTS,
) -> None:
    """Read the statistics out of papers, and check each p against its statistic.

    Example: replicast extract paper.pdf --output findings.csv

    Parameters
    ----------
    files
        Papers (PDF, DOCX, HTML, JATS, text), records (PubMed XML, MEDLINE, RIS), tables with a
        text column, folders of these, a sentence in quotes, or - for standard input.
    keep
        A further column of a table to carry along. Repeatable.
    parts
        Write the findings to this folder as Parquet parts. The same command then takes up an
        interrupted job, and reads only the files that are new or changed.
    workers
        Processes to use. By default all cores on a large job.
    scheduler
        Address of a dask scheduler, whose workers see the files under the same paths.
    """
    shared.run(
        replicast.extract, *files, keep=keep, parts=parts, workers=workers, scheduler=scheduler
    )
