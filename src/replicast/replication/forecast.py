"""Would this finding replicate?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from replicast.core.atomic import PathLike
from replicast.core.estimates import Columns, Estimates, Records
from replicast.core.findings import Findings
from replicast.core.options import CommonWithEstimates, Numbers, Options, Source
from replicast.errors import InputError
from replicast.numerics.arrays import Column, Floats
from replicast.numerics.tails import fisher_se, z_from_p
from replicast.render.result import Figures
from replicast.render.summary import Summary
from replicast.replication.calibrated import CalibratedResult
from replicast.replication.calibrations import load_calibration
from replicast.replication.given import PValues, forecastable, in_context, read_given
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.forecast_inputs import ForecastInputs
from replicast.replication.models.outcomes import BUILT_IN, Outcome
from replicast.replication.models.predict import Predictions, Predictors, predict
from replicast.spelling import spelled
from replicast.verbs.analysis import analysis

LADDER_P = (0.049, 0.01, 0.001, 0.0001)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Forecast(CalibratedResult):
    """Whether findings are real and would replicate. Each attribute has an entry for each finding.

    Attributes
    ----------
    real
        The chance that the effect is real.
    right_sign
        The chance that it is real and has the reported direction.
    replicates
        The chance that a realistic repeat succeeds.
    replicates_exact
        The same for a repeat that differs in nothing from the original.
    effect
        What the repeat will measure, as Fisher z in the finding's direction.
    n, replication_n
        The sizes of the original and the repeat, whether given or assumed.
    """

    real: Estimates
    replicates: Estimates
    replicates_exact: Estimates
    right_sign: Estimates
    effect: Estimates

    @property
    def replication_n(self) -> Floats:
        return self._inputs.replication_n

    def _ladder(self, field: str, n: float) -> Predictions:
        """The same forecast at each of `LADDER_P`, for comparison."""
        z, each = z_from_p(LADDER_P), np.ones(len(LADDER_P), dtype=np.intp)
        se, code = fisher_se(n * each), self._calibration.model.field_code(field)
        own = self._inputs.predictors
        flags = (np.full(len(z), f.all()) for f in (own.secondary_data, own.original_authors))
        predictors = Predictors(z, z, se, se, code * each, *flags)
        return predict(self._calibration, predictors, self._outcome, self.level)

    def _context(self) -> dict[str, Column]:
        sizes = {"n": self.n, "replication_n": self.replication_n}
        return {**self._as_read(), **sizes, "outside": self._outside()}

    def _answer(self) -> Mapping[str, Any]:
        estimates = {name: getattr(self, name) for name in Predictions._fields}
        return {**self._grounds(), "findings": Records(self._context() | estimates)}

    def _table(self) -> Columns:
        names = {"effect": "effect_fisher_z"}
        estimates = {names.get(name, name): getattr(self, name) for name in Predictions._fields}
        return self._flat(self._context() | estimates)

    def _summary(self) -> Summary:
        from replicast.replication.words.forecast import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.replication.figures.forecast import figures

        return figures(self)


def _known_outcome(calibration: Calibration, name: str) -> Outcome:
    outcome = calibration.outcome(name)
    if outcome.is_own and not outcome.counts:
        raise InputError(
            f"is {name!r}, which the calibration {calibration.name} has not learned. "
            f"Choose from {', '.join(calibration.rules or BUILT_IN)}, or learn it from your own "
            f"pairs: fit takes {spelled('outcome')} and {spelled('save')}.",
            option="outcome",
        )
    return outcome


@analysis
def forecast(
    finding: Source | Findings | None = None,
    *,
    sentence: str | None = None,
    which: int | None = None,
    p: PValues | None = None,
    n: Numbers | None = None,
    z: Numbers | None = None,
    t: Numbers | None = None,
    df: Numbers | None = None,
    r: Numbers | None = None,
    d: Numbers | None = None,
    estimate: Numbers | None = None,
    se: Numbers | None = None,
    ci_low: Numbers | None = None,
    ci_high: Numbers | None = None,
    field: str | None = None,
    secondary_data: bool = False,
    original_authors: bool = False,
    replication_n: Numbers | None = None,
    outcome: str = "significant",
    calibration: PathLike = "default",
    **common: Unpack[CommonWithEstimates],
) -> Forecast:
    """Would this finding replicate?

    Give a sentence, a paper, a table, or the numbers themselves.

    Example: replicast forecast --p 0.03 --n 80 --field social

    Parameters
    ----------
    finding
        A sentence such as "t(98) = 2.10, p = .038", a paper, or a table of findings.
    sentence
        Text that holds the result, and is never taken for a file name.
    which
        Take only one of several results, by its number in the answer.
    p
        Two-sided p-value, or a bound such as <.001.
    n
        Total sample size.
    z
        z-statistic.
    t
        t-statistic, with its df.
    df
        Degrees of freedom.
    r
        Correlation, with its n.
    d
        Cohen's d of two equal groups, with their total n.
    estimate
        Estimate in any units, with its se or its interval.
    se
        Standard error.
    ci_low, ci_high
        A limit of the estimate's 95% interval.
    field
        Field of research, such as social, cognitive, economics, medicine or biology.
    secondary_data
        The repeat uses existing data, as in most observational research.
    original_authors
        An author of the original takes part in the repeat. By default it is independent.
    replication_n
        Sample size of the repeat. By default, the original's.
    outcome
        What counts as success: significant, same-sign, inside-interval, or a column that the
        calibration has learned.
    calibration
        default, rpp2015, or a file that `fit` saved.

    Returns
    -------
    Forecast

    Examples
    --------
    >>> weak, strong = replicast.forecast(p=[0.04, 0.0001], n=80, field="social").replicates
    >>> weak.value < 0.5 < strong.high
    True
    """
    options = Options(**common)
    numbers = {"p": p, "z": z, "t": t, "df": df, "r": r, "d": d, "estimate": estimate, "se": se}
    numbers |= {"ci_low": ci_low, "ci_high": ci_high}
    findings = read_given(finding, sentence, numbers, options, n=n, replication_n=replication_n)
    findings = in_context(
        findings, field, secondary_data=secondary_data, original_authors=original_authors
    )
    fitted = load_calibration(calibration)
    inputs = ForecastInputs.of(forecastable(findings, options.scale, which), fitted, options.scale)
    wanted = _known_outcome(fitted, outcome)
    return Forecast(
        _inputs=inputs,
        _calibration=fitted,
        _outcome=wanted,
        account=inputs.findings.account,
        level=options.level,
        **predict(fitted, inputs.predictors, wanted, options.level)._asdict(),
    )
