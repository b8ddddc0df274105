"""Did it replicate?"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from replicast.core.atomic import PathLike
from replicast.core.estimates import Columns, Estimates, Records
from replicast.core.findings import Findings
from replicast.core.options import CommonWithEstimates, Numbers, Options, Source, refuse_given
from replicast.numerics.arrays import Bools, Column, Floats, Labels
from replicast.numerics.tails import with_limits
from replicast.render.result import Figures
from replicast.render.summary import Summary
from replicast.replication.calibrated import CalibratedResult
from replicast.replication.calibrations import load_calibration
from replicast.replication.given import PValues, in_context
from replicast.replication.given_pairs import (
    GivenPairs,
    comparable,
    is_table,
    read_pair_table,
    read_study,
    side_by_side,
)
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.criteria import ALPHA, Criteria, verdicts
from replicast.replication.models.forecast_inputs import ForecastInputs
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.paired import Direction, on_one_scale, reported_sign, size_of
from replicast.replication.models.pairs import SIGNIFICANT_Z
from replicast.replication.models.predict import after_repeat, predict
from replicast.verbs.analysis import analysis

_KEYS = (
    *("verdict", "significant", *Criteria._fields),
    *("real_before", "real_after", "replicates", "share_weaker"),
)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Comparison(CalibratedResult):
    """Originals against their repeats. Each attribute has an entry for each pair.

    Attributes
    ----------
    verdict
        replicated, smaller, inconclusive, failed, reversed, or no claim.
    significant
        Whether the repeat has a two-sided p below .05, in the original's direction.
    sceptical_p
        One-sided; at .025 or less the two studies together convince a sceptic.
    prediction_p
        Two-sided; small where the two estimates differ by more than chance.
    small_telescopes_p
        One-sided; small where the effect is too small for the original to have seen.
    bayes_factor
        How much better the original's estimate predicted the repeat than no effect did.
    real_before, real_after
        The chance that the effect is real, given the original and given both.
    replicates
        The chance of a significant repeat, as it would have been forecast.
    share_weaker
        The share of real repeats of such findings, at this size, that come out weaker.
    """

    verdict: Labels
    significant: Bools
    sceptical_p: Floats
    prediction_p: Floats
    small_telescopes_p: Floats
    bayes_factor: Floats
    real_before: Estimates
    real_after: Estimates
    replicates: Estimates
    share_weaker: Floats
    _repeat: Findings
    _direction: Direction | None
    _scale: Labels
    _estimates: Floats
    """(original and repeat, pairs), on `_scale` and signed so that each original is positive."""
    _ses: Floats
    _usual_repeat: Estimates
    """Where real repeats of such findings land, on the same scale."""
    _is_about_the_past = True

    @property
    def _repeat_n(self) -> Floats:
        growth: Floats = np.square(self._ses[0] / self._ses[1])
        return self.n * growth

    @property
    def _prediction(self) -> Estimates:
        return Estimates(*with_limits(self._estimates[0], np.hypot(*self._ses), self.level))

    @cached_property
    def _sign(self) -> Floats:
        """What puts the estimates back in the direction in which they were reported."""
        return np.where(reported_sign(self.used) < 0, -1.0, 1.0)

    def _columns(self) -> dict[str, Column | Estimates]:
        labels = ("row", "label", "paper", "field")
        (estimate_o, estimate_r), (se_o, se_r) = self._estimates * self._sign, self._ses
        _, low, high = with_limits(estimate_o, np.hypot(se_o, se_r), self.level)
        return {
            **{name: column for name, column in self._as_read().items() if name in labels},
            **{name: getattr(self, name) for name in _KEYS},
            "n_o": size_of(self.used),
            "n_r": size_of(self._repeat),
            "scale": self._scale,
            "estimate_o": estimate_o,
            "se_o": se_o,
            "estimate_r": estimate_r,
            "se_r": se_r,
            "prediction_low": low,
            "prediction_high": high,
            "outside": self._outside(),
        }

    def _answer(self) -> Mapping[str, Any]:
        return {"pairs": Records(self._columns()), **self._grounds()}

    def _table(self) -> Columns:
        return self._flat(self._columns())

    def _summary(self) -> Summary:
        from replicast.replication.words.compare import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.replication.figures.compare import comparison

        return {"comparison": lambda: comparison(self)}


def _compared(
    pairs: GivenPairs, calibration: Calibration, direction: Direction | None, options: Options
) -> Comparison:
    first, second, _ = on_one_scale(*pairs)
    signs = pairs.repeat.numbers("same_sign")
    z_r, estimate_r = pairs.repeat.z * signs, second.size * signs
    criteria = Criteria.of(first.size, first.se, estimate_r, second.se)
    inputs = ForecastInputs.of(pairs.original, calibration, options.scale)
    to_fisher_z = inputs.predictors.se / first.se
    predictors = inputs.predictors._replace(se_r=second.se * to_fisher_z)
    update = after_repeat(calibration, predictors, z_r * predictors.se_r, options.level)
    forecast = predict(calibration, predictors, Outcome(), options.level)
    usual = forecast.effect
    # Printed as p = .05, or with one tail, a z a little short was still presented as a finding.
    is_presented = np.isin(pairs.original.labels("p_relation"), ("=", "<", "<="))
    is_presented &= pairs.original.numbers("p") <= ALPHA
    is_claim = is_presented | (pairs.original.z >= SIGNIFICANT_Z)
    return Comparison(
        verdict=verdicts(criteria, is_claim, z_r, estimate_r < first.size),
        significant=z_r > SIGNIFICANT_Z,
        **criteria._asdict(),
        real_before=update.real_before,
        real_after=update.real_after,
        replicates=forecast.replicates,
        share_weaker=update.below,
        _repeat=pairs.repeat,
        _direction=direction,
        _scale=first.scale,
        _estimates=np.array([first.size, estimate_r]),
        _ses=np.array([first.se, second.se]),
        _usual_repeat=Estimates(*np.array([usual.value, usual.low, usual.high]) / to_fisher_z),
        _inputs=replace(inputs, predictors=predictors),
        _calibration=calibration,
        _outcome=Outcome(),
        account=inputs.findings.account,
        level=options.level,
    )


@analysis
def compare(
    original: Source | None = None,
    repeat: Source | None = None,
    *,
    original_sentence: str | None = None,
    repeat_sentence: str | None = None,
    direction: Direction | None = None,
    p_o: PValues | None = None,
    p_r: PValues | None = None,
    n_o: Numbers | None = None,
    n_r: Numbers | None = None,
    z_o: Numbers | None = None,
    z_r: Numbers | None = None,
    t_o: Numbers | None = None,
    t_r: Numbers | None = None,
    df_o: Numbers | None = None,
    df_r: Numbers | None = None,
    r_o: Numbers | None = None,
    r_r: Numbers | None = None,
    d_o: Numbers | None = None,
    d_r: Numbers | None = None,
    estimate_o: Numbers | None = None,
    estimate_r: Numbers | None = None,
    se_o: Numbers | None = None,
    se_r: Numbers | None = None,
    field: str | None = None,
    secondary_data: bool = False,
    original_authors: bool = False,
    calibration: PathLike = "default",
    **common: Unpack[CommonWithEstimates],
) -> Comparison:
    """Did it replicate?

    Give two sentences, a table of pairs, or numbers: those that end in o are the original's, and
    those that end in r the repeat's.

    Example: replicast compare "t(38) = 2.50, p = .017" "t(198) = 0.80, p = .42" --field social

    Parameters
    ----------
    original
        The original's result as a sentence or as ESTIMATE,SE; or a table with a row for each pair.
    repeat
        The repeat's result, likewise.
    original_sentence, repeat_sentence
        Text that holds the result, and is never taken for a file name.
    direction
        Which way the repeat points, where signs do not say. same: as the original. opposite:
        against it. signed: a positive repeat agrees with an original that has no sign.
    p_o, p_r
        Two-sided p-value.
    n_o, n_r
        Total sample size.
    z_o, z_r
        z-statistic.
    t_o, t_r
        t-statistic, with its df.
    df_o, df_r
        Degrees of freedom.
    r_o, r_r
        Correlation, with its n.
    d_o, d_r
        Cohen's d of two equal groups, with their total n.
    estimate_o, estimate_r
        Estimate, in the same units for both, with its se.
    se_o, se_r
        Standard error.
    field
        Field of research, such as social, cognitive, economics, medicine or biology.
    secondary_data
        The repeat used existing data, as in most observational research.
    original_authors
        An author of the original took part in the repeat.
    calibration
        default, rpp2015, or a file that `fit` saved.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> result = replicast.compare("t(38) = 2.50, p = .017", "t(398) = 0.80, p = .42")
    >>> result.verdict[0], result.real_after[0].value < result.real_before[0].value
    ('failed', True)
    >>> replicast.compare({"r": 0.4, "n": 40}, {"r": 0.25, "n": 30}).verdict[0]
    'inconclusive'
    """
    options = Options(**common)
    roles = ("p", "n", "z", "t", "df", "r", "d", "estimate", "se")
    first = dict(zip(roles, (p_o, n_o, z_o, t_o, df_o, r_o, d_o, estimate_o, se_o), strict=True))
    second = dict(zip(roles, (p_r, n_r, z_r, t_r, df_r, r_r, d_r, estimate_r, se_r), strict=True))
    has_repeat = any(given is not None for given in (repeat, repeat_sentence, *second.values()))
    if original is not None and not has_repeat and is_table(original):
        others = {f"{role}_o": value for role, value in first.items()}
        refuse_given("beside a table of pairs", original_sentence=original_sentence, **others)
        pairs = read_pair_table(original, options)
    else:
        pairs = side_by_side(
            read_study("original", original, original_sentence, first, options),
            read_study("repeat", repeat, repeat_sentence, second, options),
        )
    if all(np.isnan(study.numbers("estimate")).all() for study in pairs):
        refuse_given("without an estimate", scale=options.scale)
    flags = {"secondary_data": secondary_data, "original_authors": original_authors}
    pairs = comparable(
        pairs._replace(original=in_context(pairs.original, field, **flags)), direction
    )
    return _compared(pairs, load_calibration(calibration), direction, options)
