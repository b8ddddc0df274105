"""Whatever a user gives `audit` or `forecast`, as one table of findings."""

from collections.abc import Sequence

from replicast.api.options import Options
from replicast.api.sources import resolve
from replicast.errors import InputError
from replicast.findings import Findings, concatenate
from replicast.read.finding_table import read_finding_table
from replicast.read.layout import Source


def read_findings(
    sources: Sequence[Source],
    options: Options,
    *,
    keep: Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
) -> Findings:
    """Read every source. The columns named in `keep` come along as labels."""
    if not sources:
        raise InputError("There is nothing to read. Give a table, a paper or a folder.")
    return concatenate([read_finding_table(resolve(s), options.layout, keep) for s in sources])
