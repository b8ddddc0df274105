from typing import Unpack

from replicast.api.finding import given_findings
from replicast.api.options import Common, Options, analysis, check_share
from replicast.atomic import PathLike
from replicast.calibrations import load_calibration
from replicast.models.plan import Plan, plan_repeat
from replicast.read.flags import Statistics
from replicast.read.layout import Source


@analysis
def plan(
    finding: Source | None = None,
    *,
    power: float = 0.8,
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
    calibration: PathLike = "default",
    **common: Unpack[Common],
) -> Plan:
    """Find the sample size at which a repeat has the chance `power` of being significant.

    The finding is given as for `forecast`.
    """
    options = Options(**common)
    check_share("--power", power, example=0.8)
    statistics = Statistics(p=p, n=n, z=z, t=t, df=df, r=r, estimate=estimate, se=se)
    findings = given_findings(
        finding,
        statistics,
        options,
        sentence=sentence,
        field=field,
        replication_n=None,
        secondary_data=secondary_data,
    )
    return plan_repeat(findings, load_calibration(calibration), power, options.level, scale)
