"""The options that give one finding to `forecast` and `plan`."""

from dataclasses import dataclass

from cyclopts import Group, Parameter


@Parameter(name="*", group=Group("The finding", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class Finding:
    sentence: str | None = None
    """Text that holds the result, and is never taken for a file name."""
    p: str | None = None
    """Two-sided p-value, or a bound such as '<.001'."""
    n: float | None = None
    """Total sample size."""
    z: float | None = None
    """z-statistic."""
    t: float | None = None
    """t-statistic, with --df."""
    df: float | None = None
    """Its degrees of freedom."""
    r: float | None = None
    """Correlation, with --n."""
    estimate: float | None = None
    """Estimate in any units, with --se."""
    se: float | None = None
    """Its standard error."""
    scale: str | None = None
    """The estimate's units, if they are fisher-z, r or d."""
    field: str | None = None
    """Field of research, such as social, cognitive or economics."""
    secondary_data: bool = False
    """The repeat uses existing data, as in most observational research."""
    calibration: str = "default"
    """default, rpp2015, or a file from `fit --save`."""


NO_FINDING = Finding()
