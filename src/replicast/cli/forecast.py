from dataclasses import asdict

import replicast
from replicast.cli.finding import NO_FINDING, Finding
from replicast.cli.shared import DEFAULTS, Shared


def forecast(
    source: str | None = None,
    /,
    *,
    finding: Finding = NO_FINDING,
    replication_n: float | None = None,
    outcome: str = "significant",
    shared: Shared = DEFAULTS,
) -> None:
    """Forecast whether findings are real and whether they would replicate.

    Example: replicast forecast --p 0.03 --n 80 --field social

    Parameters
    ----------
    source
        A sentence such as "t(98) = 2.10, p = .038", a paper, or a table of findings.
    replication_n
        Sample size of the repeat. By default, the original's.
    outcome
        What counts as success: significant, same-sign, inside-interval, or a column that the
        calibration has learned.
    """
    shared.run(
        replicast.forecast, source, **asdict(finding), replication_n=replication_n, outcome=outcome
    )
