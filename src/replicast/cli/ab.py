from pathlib import Path

import replicast
from replicast.cli.shared import DEFAULTS, Shared


def ab(
    tests: str | None = None,
    /,
    *,
    winners_only: bool = False,
    alpha: float = 0.05,
    holdout_n: int | None = None,
    holdout_ratio: float = 1.0,
    absolute: bool = False,
    save: Path | None = None,
    prior: Path | None = None,
    control: str | None = None,
    treatment: str | None = None,
    shared: Shared = DEFAULTS,
) -> None:
    """How much did these A/B winners really gain?

    Learns what true lifts are like from an archive of tests, and corrects each test by it.

    Example: replicast ab simulated-ab

    Parameters
    ----------
    tests
        A table with a row for each test: control_n, control_successes, treatment_n and
        treatment_successes; or each arm's n, mean and sd; or estimate and se. The same columns
        with the prefix `holdout_` score the forecasts.
    winners_only
        Learn from the winners alone, through the filter that selected them. An archive that
        lacks its losers is treated so in any case.
    alpha
        A test wins when its lift is positive with a two-sided p below this.
    holdout_n
        Give the chance that a holdout with this many in each arm confirms each test.
    holdout_ratio
        The same for a holdout of this multiple of the test's own size.
    absolute
        Take the lift of means as their difference, and not as their log ratio.
    save
        Write the learned prior to this .json file.
    prior
        Use this saved prior, and learn nothing from the tests.
    control
        In place of a table, one test's control arm as successes/trials, like 120/4000.
    treatment
        That test's treatment arm.
    """
    shared.run(
        replicast.ab,
        tests,
        winners_only=winners_only,
        alpha=alpha,
        holdout_n=holdout_n,
        holdout_ratio=holdout_ratio,
        absolute=absolute,
        save=save,
        prior=prior,
        control=control,
        treatment=treatment,
    )
