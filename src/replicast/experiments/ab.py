"""Correct the lifts of A/B tests for the luck that made some of them winners."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from replicast.core.atomic import PathLike, check_destination
from replicast.core.datasets import resolve
from replicast.core.estimates import Columns, Estimate, Estimates, Records
from replicast.core.options import CommonWithFiles, Options, Source, check_share, refuse_given
from replicast.errors import InputError
from replicast.experiments.models.archive import Archive, Basis, HoldoutScore
from replicast.experiments.models.correction import Correction, correct
from replicast.experiments.models.prior import LiftPrior
from replicast.experiments.prior_file import read_prior, write_prior
from replicast.experiments.table import AbTable, read_ab_table
from replicast.numerics.arrays import Bools, Column, Floats
from replicast.numerics.tails import critical_z
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.spelling import spelled
from replicast.verbs.analysis import analysis

_SCALES = {
    "log-ratio": "log ratios",
    "difference": "differences of means",
    "estimate": "estimates in unknown units",
}


@dataclass(frozen=True)
class Winners:
    count: int
    claimed: float
    forecast: Estimate
    holdout: float | None
    claimed_total: float
    forecast_total: Estimate
    expected_positive: float
    expected_confirmed: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class AbResult(Result, Correction):
    """A/B tests with their lifts corrected. Arrays have an entry for each test that was used.

    Attributes
    ----------
    forecast
        The winners' mean true lift. Like every lift here, it is on `prior.scale`.
    winners
        Their `count`, their mean lift as `claimed`, `forecast` and in the `holdout`, and more.
    winner, claimed, se
        Whether each test won, the lift that it showed, and that lift's standard error.
    lift
        Each test's true lift.
    prob_positive, prob_confirmed
        The chance that it is truly a gain, and that a holdout wins.
    holdout, holdout_score
        The lift that each holdout showed, and the errors of claim and forecast against them.
    prior
        What true lifts are like. Give it as `prior=` to judge new tests.
    """

    winner: Bools
    claimed: Floats
    se: Floats
    holdout: Floats | None
    holdout_score: HoldoutScore | None
    prior: LiftPrior
    _data: AbTable
    _basis: Basis
    _alpha: float
    _holdout_n: int | None
    _holdout_ratio: float

    @cached_property
    def winners(self) -> Winners:
        won, count = self.winner, int(self.winner.sum())
        claimed = float(self.claimed[won].mean()) if count else np.nan
        return Winners(
            count=count,
            claimed=claimed,
            forecast=self.forecast,
            holdout=self.holdout_score.holdout if self.holdout_score else None,
            claimed_total=claimed * count,
            forecast_total=Estimate(*(count * part for part in self.forecast)),
            expected_positive=float(self.prob_positive[won].sum()),
            expected_confirmed=float(self.prob_confirmed[won].sum()),
        )

    def _answer(self) -> Mapping[str, Any]:
        shown = ("tests", "threshold", "means", "sds", "weights")
        return {
            "winners": vars(self.winners),
            "holdout_score": self.holdout_score,
            "scale": self.prior.scale,
            "alpha": self._alpha,
            "prior": {"basis": self._basis, **{key: getattr(self.prior, key) for key in shown}},
            "tests": Records(self._columns("", {"lift": self.lift})),
        }

    def _table(self) -> Columns:
        unit = {"log-ratio": "_log", "difference": "_difference", "estimate": ""}[self.prior.scale]
        return self._columns(unit, self.lift.columns(f"lift{unit}"))

    def _columns(self, unit: str, lift: Mapping[str, Column | Estimates]) -> dict[str, Any]:
        columns = {
            "row": self._data.rows,
            "test": self._data.names,
            "winner": self.winner,
            f"claimed{unit}": self.claimed,
            f"se{unit}": self.se,
            **lift,
            "prob_positive": self.prob_positive,
            "prob_confirmed": self.prob_confirmed,
            f"holdout{unit}": self.holdout,
        }
        return {name: column for name, column in columns.items() if column is not None}

    def _summary(self) -> Summary:
        from replicast.experiments.words import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.experiments.figures import figures

        return figures(self)


@analysis
def ab(
    tests: Source | None = None,
    *,
    winners_only: bool = False,
    alpha: float = 0.05,
    holdout_n: int | None = None,
    holdout_ratio: float = 1.0,
    absolute: bool = False,
    save: PathLike | None = None,
    prior: PathLike | LiftPrior | None = None,
    control: str | None = None,
    treatment: str | None = None,
    **common: Unpack[CommonWithFiles],
) -> AbResult:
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

    Returns
    -------
    AbResult

    Examples
    --------
    >>> archive = replicast.ab("simulated-ab")
    >>> print(f"{archive.winners.claimed:.1f} claimed, {archive.forecast:.1f} expected")
    0.2 claimed, 0.1 expected
    >>> new = replicast.ab(prior=archive.prior, control="400/10000", treatment="470/10000")
    >>> print(f"{new.lift:.1f}")
    0.1
    """
    options = Options(**common)
    _check(alpha, holdout_n, holdout_ratio, save)
    if prior is not None:
        refuse_given("to a prior that is already learned", winners_only=winners_only)
    elif control is not None:
        raise InputError(
            f"One test needs a prior. Save one from an archive, and give it as {spelled('prior')}."
        )
    if tests is None:
        options.refuse_layout()
    saved = prior if prior is None or isinstance(prior, LiftPrior) else read_prior(prior)
    table = read_ab_table(_source(tests, control, treatment), options.layout)
    archive, critical = _archive(table, absolute, saved), critical_z(alpha)
    trials, scale = archive.trials, archive.scale
    sizes = archive.repeat_sizes(holdout_n, holdout_ratio)
    basis: Basis = "saved"
    if saved is None:
        saved, basis = archive.learn(critical, winners_only, options.seed)
    won = trials.z > critical
    corrected = correct(trials, saved, won, sizes, critical, options.level)
    holdout, score = archive.score(saved, critical, options.level)
    if save is not None:
        write_prior(saved, save)
    account = replace(table.account, source="") if tests is None else table.account
    if table.kind == "means" and scale == "difference" and not absolute:
        account = account.note("Lifts are differences of means, since ratios do not apply here.")
    if scale != saved.scale:
        account = account.note(f"Estimates were taken as {_SCALES[saved.scale]}, like the prior.")
    return AbResult(
        account=account,
        level=options.level,
        _data=table,
        _alpha=alpha,
        prior=saved,
        _basis=basis,
        claimed=trials.observed[0],
        se=trials.observed[1],
        winner=won,
        **vars(corrected),
        _holdout_n=holdout_n,
        _holdout_ratio=holdout_ratio,
        holdout=holdout,
        holdout_score=score,
    )


def _check(alpha: float, holdout_n: int | None, ratio: float, save: PathLike | None) -> None:
    check_share("alpha", alpha, example=0.05)
    if holdout_n is not None and holdout_n < 1:
        remedy = f"is {holdout_n}. Give the size of each arm, like 5000."
        raise InputError(remedy, option="holdout_n")
    if not 0 < ratio < np.inf:
        remedy = f"is {ratio:g}. Give a multiple above 0, like 0.5."
        raise InputError(remedy, option="holdout_ratio")
    if ratio != 1:
        refuse_given(f"beside {spelled('holdout_ratio')}", holdout_n=holdout_n)
    if save is not None:
        check_destination(save, (".json",))


def _source(tests: Source | None, control: str | None, treatment: str | None) -> Source:
    if tests is not None and control is None and treatment is None:
        return resolve(tests)
    if tests is not None or control is None or treatment is None:
        arms = f"{spelled('control')} and {spelled('treatment')}"
        raise InputError(f"Give either a table of tests, or {arms} for one test.")
    cells: dict[str, list[str]] = {}
    for arm, counts in (("control", control), ("treatment", treatment)):
        successes, _, trials = counts.partition("/")
        if not (successes.strip() and trials.strip()):
            raise InputError(f"is {counts!r}. Give successes/trials, like 120/4000.", option=arm)
        cells |= {f"{arm}_successes": [successes], f"{arm}_n": [trials]}
    return cells


def _archive(table: AbTable, absolute: bool, saved: LiftPrior | None) -> Archive:
    source = table.account.source
    if absolute and table.kind != "means":
        raise InputError(f"is for means, and {source} has {table.kind}.", option="absolute")
    wants_differences = absolute or (saved is not None and saved.scale == "difference")
    archive = Archive(source, table.kind, table.tests, table.holdouts, wants_differences)
    if saved is not None and archive.scale not in (saved.scale, "estimate"):
        raise InputError(
            f"The prior was learned on {_SCALES[saved.scale]}, but these lifts are "
            f"{_SCALES[archive.scale]}. Give each test as an estimate and se in the prior's units."
        )
    return archive
