from typing import Unpack

from replicast.core.atomic import PathLike
from replicast.core.options import CommonWithFiles, Options, Source
from replicast.replication.calibrations import load_calibration
from replicast.replication.flags import Statistics
from replicast.replication.forecast_result import Forecast, forecast_findings
from replicast.replication.given import given_findings
from replicast.verbs.analysis import analysis


@analysis
def forecast(
    finding: Source | None = None,
    *,
    sentence: str | None = None,
    p: float | str | None = None,
    n: float | None = None,
    z: float | None = None,
    t: float | None = None,
    df: float | None = None,
    r: float | None = None,
    estimate: float | None = None,
    se: float | None = None,
    scale: str | None = None,
    field: str | None = None,
    secondary_data: bool = False,
    replication_n: float | None = None,
    outcome: str = "significant",
    calibration: PathLike = "default",
    **common: Unpack[CommonWithFiles],
) -> Forecast:
    """Forecast whether findings are real and whether they would replicate.

    `finding` is a sentence, a paper, a table or a frame. Without it, give `sentence` (which is
    never taken for a file name); `p` (a number, or a bound such as "<.001") and `n`; `z`; `t` and
    `df`; `r` and `n`; or `estimate` and `se`.
    `outcome` is "significant", "same-sign", "inside-interval", or a column that the calibration
    has learned. The repeat is as large as the original unless `replication_n` says otherwise.
    """
    options = Options(**common)
    findings = given_findings(
        finding,
        Statistics(p=p, n=n, z=z, t=t, df=df, r=r, estimate=estimate, se=se),
        options,
        sentence=sentence,
        field=field,
        replication_n=replication_n,
        secondary_data=secondary_data,
    )
    return forecast_findings(findings, load_calibration(calibration), options.level, outcome, scale)
