"""`replicast design`."""

from typing import Annotated, Literal

from cyclopts import Parameter

import replicast
from replicast.cli.shared import DEFAULTS, Shared

Numbers = Annotated[tuple[float, ...], Parameter(consume_multiple=True, show_default=False)]


def design(
    effect: Numbers,
    *,
    se: Numbers = (),
    df: Numbers = (),
    n: Numbers = (),
    scale: Literal["d", "r", "fisher-z"] | None = None,
    alpha: float = 0.05,
    power: float = 0.8,
    shared: Shared = DEFAULTS,
) -> None:
    """Power, and the errors of sign and size, for a planned study.

    Example: replicast design --effect 0.11 --se 0.072

    Parameters
    ----------
    effect
        The true effect to assume. Several values, here or below, give a table.
    se
        The standard error of its estimate, in the same units.
    df
        Degrees of freedom, for a t-test.
    n
        The total sample. With --se, it turns the required precision into a required sample.
    scale
        In place of --se: the effect is Cohen's d between two equal groups, a correlation, or its
        Fisher z.
    alpha
        Level of the two-sided test.
    power
        The power to reach.
    """
    given = {"se": se or None, "df": df or None, "n": n or None}
    shared.run(replicast.design, effect=effect, **given, scale=scale, alpha=alpha, power=power)
