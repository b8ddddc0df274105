from dataclasses import asdict

import replicast
from replicast.cli.finding import NO_FINDING, Finding
from replicast.cli.shared import DEFAULTS, Shared


def plan(
    source: str | None = None,
    /,
    *,
    finding: Finding = NO_FINDING,
    power: float = 0.8,
    shared: Shared = DEFAULTS,
) -> None:
    """Find the sample size that gives a repeat a chosen chance of success.

    Example: replicast plan --p 0.001 --n 80 --field cognitive

    Parameters
    ----------
    source
        A sentence such as "t(98) = 2.10, p = .038".
    power
        The wanted chance of a significant repeat.
    """
    shared.run(replicast.plan, source, **asdict(finding), power=power)
