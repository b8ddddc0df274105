"""Correct the lifts of A/B tests for the luck that made some of them winners."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from replicast.core.atomic import PathLike, check_destination
from replicast.core.datasets import resolve
from replicast.core.options import CommonWithEstimates, Options, Source, check_share, refuse_given
from replicast.errors import InputError
from replicast.experiments.models.archive import FEWEST_TESTS, Archive, Learned, TooFewTests
from replicast.experiments.models.prior import LiftPrior, Scale
from replicast.experiments.prior_file import read_prior
from replicast.experiments.result import AbResult as AbResult, Setting
from replicast.experiments.table import AbExport, AbTable, read_ab_export
from replicast.numerics.arrays import loosely
from replicast.render.phrases import listed
from replicast.spelling import spelled
from replicast.verbs.analysis import analysis

_MOST_VARIANTS = 30
_SCALES = {
    "log-ratio": "log ratios",
    "difference": "differences of means",
    "estimate": "estimates in unknown units",
}


@analysis
def ab(
    tests: Source | None = None,
    *,
    winners_only: bool = False,
    complete: bool = False,
    variants: int = 1,
    lower_is_better: bool = False,
    lower_is_better_for: Sequence[str] = (),
    by: str | None = None,
    metric: str | None = None,
    alpha: float = 0.05,
    holdout_n: int | None = None,
    holdout_ratio: float = 1.0,
    absolute: bool = False,
    save: PathLike | None = None,
    prior: PathLike | LiftPrior | None = None,
    control: str | None = None,
    treatment: str | None = None,
    **common: Unpack[CommonWithEstimates],
) -> AbResult:
    """How much did these A/B winners really gain?

    Learns what true lifts are like from an archive of tests, and corrects each test by it.

    Example: replicast ab simulated-ab

    Parameters
    ----------
    tests
        A table with a row for each variant (test, variant, n, and successes or mean and sd), or
        for each comparison (the same with control_ and treatment_, or estimate and se). Columns
        with the prefix holdout_ score the forecasts.
    winners_only
        Only winners were kept, so learn from them alone.
    complete
        Every test was kept, won or lost. Otherwise the archive itself shows how many are missing.
    variants
        Each test had this many variants besides its control, and only its best is in the table.
    lower_is_better
        A fall is a gain, as for latency or churn.
    lower_is_better_for
        The same for this metric alone.
    by
        A column whose groups are each corrected apart, as metrics always are.
    metric
        Use only this one of the table's metrics.
    alpha
        A test wins when it shows a gain with a two-sided p below this.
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
        The control's label, if it is not a usual one. In place of a table, one test's control arm
        as successes/trials, like 120/4000.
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
    _check(alpha, variants, holdout_n, holdout_ratio, save)
    if winners_only:
        refuse_given(f"beside {spelled('winners_only', True)}", complete=complete)
    if prior is not None:
        refuse_given("to a saved prior", winners_only=winners_only, complete=complete)
    if tests is None or treatment is not None:
        source = _one_test(tests, control, treatment, has_prior=prior is not None)
        refuse_given("to one test", by=by, metric=metric)
        export = read_ab_export(source, options.layout)
        export = export._replace(account=replace(export.account, source=""))
    else:
        export = read_ab_export(
            resolve(tests), options.layout, control=control, by=by, metric=metric
        )
    if len(export.groups) > 1:
        _refuse_one_prior(export, save=save, prior=prior)
    if absolute and all(table.kind != "means" for table in export.groups.values()):
        refuse_given("to a table without means", absolute=True)
    saved = prior if prior is None or isinstance(prior, LiftPrior) else read_prior(prior)
    falling = _falling_metrics(export, lower_is_better, lower_is_better_for, saved)

    account = export.account
    results: dict[str, AbResult] = {}
    for name, table in export.groups.items():
        scale, note = _scale(table, absolute, saved)
        parts = table.kind, table.columns, table.holdouts, table.tests, table.families
        archive = Archive(account.source, *parts, scale, table.metric in falling, variants, alpha)
        if variants > 1 and archive.has_siblings:
            refuse_given("to a table that has several variants of a test", variants=variants)
        sizes = archive.repeat_sizes(holdout_n, holdout_ratio)
        try:
            learned = (
                Learned(saved, "saved")
                if saved
                else archive.learn(
                    winners_only=winners_only,
                    complete=complete,
                    level=options.level,
                    seed=options.seed,
                )
            )
        except TooFewTests:
            if not results and name == next(reversed(export.groups)):
                raise
            reason = (
                f"its group has fewer than {FEWEST_TESTS} {'winners' if winners_only else 'tests'}"
            )
            account = account.exclude(reason, np.append(table.rows, table.control_rows))
            continue
        account = account.note(*note)
        results[name] = AbResult(
            **vars(archive.corrected(learned.prior, sizes, options.level)),
            account=replace(account, source="", tables=()) if export.by else account,
            level=options.level,
            _own=Setting(table, archive, learned, holdout_n, holdout_ratio),
        )
        if save is not None:
            results[name].save_prior(save)
        if options.progress and export.by:
            options.progress(len(results), len(export.groups))
    return AbResult._of_groups(results, export.by, account) if export.by else results[""]


def _check(
    alpha: float, variants: int, holdout_n: int | None, ratio: float, save: PathLike | None
) -> None:
    check_share("alpha", alpha, example=0.05)
    if variants not in range(1, _MOST_VARIANTS + 1):
        remedy = f"is {variants}. Give a whole number from 1 to {_MOST_VARIANTS}."
        raise InputError(remedy, option="variants")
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


def _one_test(
    tests: Source | None, control: str | None, treatment: str | None, *, has_prior: bool
) -> Source:
    if tests is not None or control is None or treatment is None:
        arms = f"{spelled('control')} and {spelled('treatment')}"
        raise InputError(f"Give either a table of tests, or {arms} for one test.")
    if not has_prior:
        raise InputError(
            f"One test needs a prior. Save one from an archive, and give it as {spelled('prior')}."
        )
    cells: dict[str, list[str]] = {}
    for arm, counts in (("control", control), ("treatment", treatment)):
        successes, _, trials = str(counts).partition("/")
        if not (successes.strip() and trials.strip()):
            raise InputError(f"is {counts!r}. Give successes/trials, like 120/4000.", option=arm)
        cells |= {f"{arm}_successes": [successes], f"{arm}_n": [trials]}
    return cells


def _refuse_one_prior(export: AbExport, **options: object) -> None:
    metrics = list(dict.fromkeys(table.metric for table in export.groups.values()))
    is_by_metric = len(metrics) == len(export.groups) and "metric" in export.account.columns
    remedy = f"Choose one with {spelled('metric', metrics[0])}." if is_by_metric else "Give one."
    for name, value in options.items():
        if value is not None:
            problem = f"is for one group of tests, and the table has {listed(list(export.groups))}."
            raise InputError(f"{problem} {remedy}", option=name)


def _falling_metrics(
    export: AbExport, everywhere: bool, named: Sequence[str], saved: LiftPrior | None
) -> set[str]:
    """Those for which lower is better. A saved prior remembers that."""
    metrics = {loosely(table.metric): table.metric for table in export.groups.values()}
    named = [named] if isinstance(named, str) else list(map(str, named))
    if everywhere:
        refuse_given(f"beside {spelled('lower_is_better', True)}", lower_is_better_for=named)
    if saved and not saved.lower_is_better:
        why = "to a prior that was learned with higher as better"
        refuse_given(why, lower_is_better=everywhere, lower_is_better_for=named)
    for name in named:
        if loosely(name) not in metrics:
            choices = listed(list(filter(None, metrics.values())), last="or")
            remedy = f"Choose {choices}" if choices else f"Use {spelled('lower_is_better', True)}"
            raise InputError(
                f"is {name!r}, which is no metric here. {remedy}.", option="lower_is_better_for"
            )
    if everywhere or (saved and saved.lower_is_better):
        return set(metrics.values())
    return {metrics[loosely(name)] for name in named}


def _scale(table: AbTable, absolute: bool, saved: LiftPrior | None) -> tuple[Scale, list[str]]:
    """The scale of the lifts, and a note if it is not the one to expect."""
    scale: Scale = "log-ratio"
    notes = []
    if table.kind == "estimates" and table.estimates != "log-ratio":
        scale = saved.scale if saved else "estimate"
        notes += [f"Estimates were taken as {_SCALES[scale]}, like the prior."] * (
            scale != "estimate"
        )
    elif table.kind == "means" and (absolute or (saved and saved.scale == "difference")):
        scale = "difference"
    elif table.kind == "means" and (table.columns[[1, 4]] <= 0).any():
        scale = "difference"
        notes.append("Where a metric has a mean of zero or less, its lifts are differences.")
    if saved and scale != saved.scale:
        raise InputError(
            f"The prior was learned on {_SCALES[saved.scale]}, but these lifts are "
            f"{_SCALES[scale]}. Give each test as an estimate and se in the prior's units."
        )
    return scale, notes
