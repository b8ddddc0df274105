"""The `simulate` command."""

from dataclasses import asdict, dataclass
from typing import Literal

from cyclopts import Group, Parameter

import replicast
from replicast.cli.shared import DEFAULTS, Shared


@Parameter(name="*", group=Group("The world", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class WorldOptions:
    null_share: float | None = None
    """Share of the tests run that have no effect (0.3; for filter, 0.4)."""
    mean: float | None = None
    """Mean of the real effects, in standard errors (2; for filter, 1.25)."""
    sd: float | None = None
    """Their spread, as a gamma distribution (1.41; for filter, 0.5)."""
    df: float | None = None
    """Make the tests t-tests with these degrees of freedom."""
    publication: float | None = None
    """Chance that a non-significant result is published (0)."""
    per_paper: int | None = None
    """Mean number of significant results in a paper, all tests of one effect (1)."""
    correlation: float | None = None
    """Correlation of the errors within a paper (0.5)."""
    decimals: int | None = None
    """Print p to this many decimals, and smaller values as a bound like <.001."""
    rounded: float | None = None
    """Share of p printed to two decimals (0)."""
    ceilings: float | None = None
    """Share of p printed as the nearest of <.05, <.01 and <.001 (0)."""


_USUAL_WORLD = WorldOptions()


def simulate(
    kind: Literal["literature", "scenarios", "filter"] = "literature",
    /,
    *,
    n: int | None = None,
    runs: int | None = None,
    world: WorldOptions = _USUAL_WORLD,
    workers: int | None = None,
    scheduler: str | None = None,
    shared: Shared = DEFAULTS,
) -> None:
    """Make worlds whose truth is known.

    Example: replicast simulate --n 300 --rounded 0.5 --runs 20

    Parameters
    ----------
    kind
        literature: p-values as journals print them, and how well an audit recovers the truth.
        scenarios: the four of Schimmack and Bartoš (2023). filter: a toy world in which
        publishing only significant results inflates the effect.
    n
        Significant results in a literature (1,000; for scenarios, 10,000), or studies behind the
        filter (400).
    runs
        Literatures to audit (1), or true rates in the scenarios (101).
    workers
        Processes to use. By default all cores from 100 runs.
    scheduler
        Address of a dask scheduler.
    """
    shared.run(
        replicast.simulate,
        kind,
        n=n,
        runs=runs,
        **asdict(world),
        workers=workers,
        scheduler=scheduler,
    )
