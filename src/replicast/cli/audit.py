"""The `audit` command."""

from typing import Annotated

from cyclopts import Parameter

import replicast
from replicast.cli.shared import DEFAULTS, Shared


def audit(
    *files: Annotated[str, Parameter(required=True)],
    method: Annotated[tuple[str, ...], Parameter(show_default=False)] = ("zcurve",),
    alpha: float = 0.05,
    by: str | None = None,
    only: Annotated[tuple[str, ...], Parameter(show_default=False)] = (),
    trials_only: bool = False,
    all_tests: bool = False,
    papers: str = "weight",
    risk: float = 0.05,
    each_finding: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    shared: Shared = DEFAULTS,
) -> None:
    """Estimate the replication rate, discovery rate and false discovery risk of a literature.

    Example: replicast audit simulated-literature --by journal

    Parameters
    ----------
    files
        Tables of results, papers, PubMed records, folders of these, or a named data set such as
        simulated-literature.
    method
        zcurve (the default), zcurve-classic, jager-leek, bmm, alt-bmm, bum, filter, or all.
        Repeatable.
    alpha
        The two-sided level at which results were selected for significance.
    by
        A column, such as journal or year, whose groups are audited and compared.
    only
        COLUMN=VALUE, or a range like year=2000..2005: exclude the other results. Repeatable.
    trials_only
        Exclude all but randomised trials.
    all_tests
        Keep adjusted p-values, and tests of trend, interaction and non-inferiority.
    papers
        weight: every paper counts alike. one: draw one result from each. ignore: take all
        results as independent.
    risk
        The false discovery risk to find an α for.
    each_finding
        List every finding, with its chance of replicating, also in --output and --json.
    workers
        Processes that read papers. By default all cores on a large job.
    scheduler
        Address of a dask scheduler that reads the papers.
    """
    shared.run(
        replicast.audit,
        *files,
        method=method,
        alpha=alpha,
        by=by,
        only=only,
        trials_only=trials_only,
        all_tests=all_tests,
        papers=papers,
        risk=risk,
        each_finding=each_finding,
        workers=workers,
        scheduler=scheduler,
    )
