from typing import Unpack

from replicast.core.atomic import PathLike
from replicast.core.options import CommonWithFiles, Options, Source, check_share
from replicast.replication.calibrations import load_calibration
from replicast.replication.flags import Statistics
from replicast.replication.given import given_findings
from replicast.replication.plan_result import Plan, plan_repeat
from replicast.verbs.analysis import analysis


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
    **common: Unpack[CommonWithFiles],
) -> Plan:
    """Find the sample size at which a repeat has the chance `power` of being significant.

    The finding is given as for `forecast`.
    """
    options = Options(**common)
    check_share("power", power, example=0.8)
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
