"""`replicast meta`."""

from typing import Annotated, Literal

from cyclopts import Parameter

import replicast
from replicast.cli.shared import DEFAULTS, Shared


def meta(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    formula: str | None = None,
    site: str | None = None,
    term: str | None = None,
    by: str | None = None,
    original: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    prior: Annotated[tuple[str, ...], Parameter(show_default=False)] = (),
    selection: bool = False,
    steps: Annotated[tuple[float, ...], Parameter(consume_multiple=True, show_default=False)] = (),
    favoured: Literal["positive", "negative"] | None = None,
    alpha: float = 0.05,
    power: float = 0.8,
    shared: Shared = DEFAULTS,
) -> None:
    """What do these labs show together?

    Example: replicast meta simulated-labs --original 0.62,0.25

    Parameters
    ----------
    file
        A table with a row for each site (estimate and se), or with --formula for each trial; or
        a named data set.
    formula
        An lme4-style model to fit at each site, like "y ~ scale(x) + (1|subject) + (x||item)".
    site
        The column that names the sites. "none" makes every row a site of its own.
    term
        The coefficient of the formula to pool; by default the first slope.
    by
        A column whose groups are each pooled apart.
    original
        The site that is the original study, or its ESTIMATE,SE. It is compared with the pool,
        not added to it. A site named "original" is taken as such unless this is "none".
    prior
        "flat", or "mean=normal(0, 1)" or "tau=half-normal(0.5)". Repeatable. The defaults are
        weak and follow the data's scale.
    selection
        Also fit a step-function selection model, for published studies.
    steps
        The one-sided p-values at which the chance of publication changes; by default 0.025.
    favoured
        The sign that journals preferred; by default the pooled effect's.
    alpha
        Level of the next study's two-sided test.
    power
        The power that the next study should reach.
    """
    shared.run(
        replicast.meta,
        file,
        formula=formula,
        site=site,
        term=term,
        by=by,
        original=original,
        prior=prior,
        selection=selection,
        steps=steps,
        favoured=favoured,
        alpha=alpha,
        power=power,
    )
