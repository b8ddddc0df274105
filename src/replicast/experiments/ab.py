"""Correct the lifts of A/B tests for the luck that made some of them winners."""

from dataclasses import replace
from typing import Unpack

import numpy as np

from replicast.core.atomic import PathLike, check_destination
from replicast.core.datasets import resolve
from replicast.core.options import CommonWithFiles, Options, Source, check_share
from replicast.errors import InputError
from replicast.experiments.models.archive import Archive
from replicast.experiments.models.correction import correct
from replicast.experiments.models.prior import LiftPrior
from replicast.experiments.prior_file import read_prior, write_prior
from replicast.experiments.result import AbResult, Basis
from replicast.experiments.table import AbTable, read_ab_table
from replicast.numerics.tails import critical_z
from replicast.verbs.analysis import analysis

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
    """Learn what true lifts are like from an archive of tests, and correct each test by it.

    Parameters
    ----------
    tests
        A table with a row for each test: counts, means or estimates.
    winners_only
        Learn from the winners alone, through the filter that selected them. An archive that
        lacks its losers is treated so in any case.
    alpha
        A test wins when its lift is positive with a two-sided p below this.
    holdout_n, holdout_ratio
        The holdout whose chance of confirming each test is wanted: this many in each arm, or
        this multiple of the test's own size.
    absolute
        Take the lift of means as their difference, and not as their log ratio.
    save
        Write the learned prior to this .json file.
    prior
        Use this saved prior, or an earlier result's `prior`, and learn nothing from `tests`.
    control, treatment
        In place of `tests`, one test's successes and trials, like "120/4000".
    """
    options = Options(**common)
    _check(alpha, holdout_n, holdout_ratio, save, winners_only and prior is not None)
    if control is not None and prior is None:
        raise InputError(
            "One test needs a prior. Save one from an archive, and give it as --prior."
        )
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
        account = account.note(
            f"The estimates were taken as {_SCALES[saved.scale]}, like the prior."
        )
    return AbResult(
        account=account,
        level=options.level,
        data=table.kind,
        alpha=alpha,
        prior=saved,
        basis=basis,
        rows=table.rows,
        names=table.names,
        claimed=trials.observed[0],
        se=trials.observed[1],
        winner=won,
        lift=corrected.lift,
        prob_positive=corrected.prob_positive,
        prob_confirmed=corrected.prob_confirmed,
        holdout_n=holdout_n,
        holdout_ratio=holdout_ratio,
        forecast=corrected.winners,
        holdout=holdout,
        score=score,
    )


def _check(
    alpha: float, holdout_n: int | None, ratio: float, save: PathLike | None, learns_twice: bool
) -> None:
    check_share("alpha", alpha, example=0.05)
    if holdout_n is not None and holdout_n < 1:
        raise InputError(f"--holdout-n is {holdout_n}. Give the size of each arm, like 5000.")
    if not 0 < ratio < np.inf:
        raise InputError(f"--holdout-ratio is {ratio:g}. Give a multiple above 0, like 0.5.")
    if holdout_n is not None and ratio != 1:
        raise InputError("Give --holdout-n or --holdout-ratio, not both.")
    if learns_twice:
        raise InputError(
            "--winners-only says how to learn a prior, and --prior gives one. Drop one."
        )
    if save is not None:
        check_destination(save, (".json",))


def _source(tests: Source | None, control: str | None, treatment: str | None) -> Source:
    if tests is not None and control is None and treatment is None:
        return resolve(tests)
    if tests is not None or control is None or treatment is None:
        raise InputError("Give either a table of tests, or --control and --treatment for one test.")
    cells: dict[str, list[str]] = {}
    for arm, counts in (("control", control), ("treatment", treatment)):
        successes, _, trials = counts.partition("/")
        if not (successes.strip() and trials.strip()):
            raise InputError(f"--{arm} is {counts!r}. Give successes and trials, like 120/4000.")
        cells |= {f"{arm}_successes": [successes], f"{arm}_n": [trials]}
    return cells


def _archive(table: AbTable, absolute: bool, saved: LiftPrior | None) -> Archive:
    source = table.account.source
    if absolute and table.kind != "means":
        raise InputError(f"--absolute is for means, and {source} has {table.kind}.")
    wants_differences = absolute or (saved is not None and saved.scale == "difference")
    archive = Archive(source, table.kind, table.tests, table.holdouts, wants_differences)
    if saved is not None and archive.scale not in (saved.scale, "estimate"):
        raise InputError(
            f"The prior was learned on {_SCALES[saved.scale]}, but these lifts are "
            f"{_SCALES[archive.scale]}. Give each test as an estimate and se in the prior's units."
        )
    return archive
