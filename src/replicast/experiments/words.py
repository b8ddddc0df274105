"""Corrected A/B tests in words."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from replicast.core.estimates import Estimate
from replicast.experiments.ab import AbResult
from replicast.experiments.models.archive import HoldoutScore
from replicast.render.phrases import (
    counted,
    fixed,
    in_100,
    interval_name,
    number,
    percent,
    span,
    with_interval,
)
from replicast.render.summary import Confidence, Summary, TextTable

_FEW_TESTS, _MANY_TESTS = 100, 1000
_LIKELIHOODS = {
    "counts": (
        "Lifts were log risk ratios, and each test entered through the binomial likelihood of its "
        "counts with the control's rate profiled out."
    ),
    "means": "Lifts were {} of means, with normal likelihoods.",
    "estimates": "Each test entered as a normal estimate with its standard error.",
}


def describe(result: AbResult) -> Summary:
    tables = [_tests(result)]
    if result.winners.count > 1:
        tables.insert(0, _portfolio(result))
    return Summary(
        chances=list(_opening_chances(result)),
        title="Corrected lifts of A/B tests",
        answer=list(_one_test(result) if len(result.lift) == 1 else _archive(result)),
        tables=tables,
        notes=list(_notes(result)),
        confidence=_confidence(result),
        diagnostics=[
            f"Prior: {len(result.prior.sds)} normal components, learned from "
            f"{_learned_from(result)}, in {len(result.prior.replicates)} bootstrap replicates."
        ],
        methods=_methods(result),
    )


def lift_form(result: AbResult) -> Callable[[float], str]:
    """Log ratios are shown as percentage gains, and other lifts in their own units."""
    return _gain if result.prior.scale == "log-ratio" else number


def _gain(log_ratio: float) -> str:
    gain = 100 * math.expm1(min(log_ratio, 700))
    return f"{'+' if gain > 0 else ''}{number(gain, 2) if abs(gain) >= 0.1 else fixed(gain)}%"


def _one_test(result: AbResult) -> Iterator[str]:
    form, lift = lift_form(result), result.lift[0]
    yield (
        f"This test {'won' if result.winner[0] else 'did not win'}, and claims a lift of "
        f"{form(result.claimed[0])}. Expect {form(lift.value)} "
        f"({interval_name(result.level)} {span(lift, form)})."
    )
    yield (
        f"Of 100 tests like it, {in_100(result.prob_positive[0])} are truly gains, and "
        f"{in_100(result.prob_confirmed[0])} would win {_holdout_size(result)}."
    )


def _archive(result: AbResult) -> Iterator[str]:
    form, count, tests = lift_form(result), result.winners.count, len(result.lift)
    if not count:
        yield f"None of these {tests:,} tests won, so no gain is claimed."
        return
    who = f"All {tests:,} tests" if count == tests else f"{count:,} of {tests:,} tests"
    yield (
        f"{who} won, and {'it claims a' if count == 1 else 'they claim an average'} lift of "
        f"{form(result.winners.claimed)}. Expect {form(result.forecast.value)} "
        f"({interval_name(result.level)} {span(result.forecast, form)})."
    )
    if count > 1 and result.forecast.low <= 0:
        yield "The winners may be no more than luck."
    if score := result.holdout_score:
        whose = "Their holdouts" if count > 1 else "Its holdout"
        if score.winners < count:
            whose = f"The {counted(score.winners, 'holdout')} among them"
        yield f"{whose} showed {form(score.holdout)}."


def _portfolio(result: AbResult) -> TextTable:
    form, count, won = lift_form(result), result.winners.count, result.winner
    rows = [
        ("Average lift", form(result.winners.claimed), with_interval(result.forecast, form)),
        ("Truly gains", f"{count:,}", _expected(result.prob_positive[won].sum())),
        (f"Would win {_holdout_size(result)}", "", _expected(result.prob_confirmed[won].sum())),
    ]
    if result.prior.scale != "log-ratio":
        total = with_interval(result.forecast, lambda mean: number(mean * count))
        rows.insert(1, ("Sum of the lifts", number(result.winners.claimed * count), total))
    return TextTable(f"The {count:,} winners", ("", "Claimed", "Expected"), rows)


def _expected(count: float) -> str:
    return f"{count:,.{0 if count >= 10 else 1}f}"


def _tests(result: AbResult) -> TextTable:
    """The winners first, and the surest gain at the top."""
    form, holdout = lift_form(result), result.holdout

    def row(at: int) -> list[str]:
        cells = [
            result._data.name(at),
            "yes" if result.winner[at] else "no",
            form(result.claimed[at]),
            with_interval(result.lift[at], form),
            percent(result.prob_positive[at]),
            percent(result.prob_confirmed[at]),
        ]
        if holdout is not None:
            cells.append("" if np.isnan(holdout[at]) else form(holdout[at]))
        return cells

    header = ["Test", "Won", "Claimed", f"Corrected ({interval_name(result.level)})"]
    header += ["Truly a gain", "Wins again", *([] if holdout is None else ["Holdout"])]
    order = np.lexsort((-result.lift.low, ~result.winner))
    return TextTable("Each test", header, map(row, order), len(order), detail=len(order) == 1)


def _holdout_size(result: AbResult) -> str:
    if result._holdout_n is not None:
        return f"a holdout of {result._holdout_n:,} in each arm"
    if result._holdout_ratio == 1:
        return "a holdout of the same size"
    return f"a holdout of {result._holdout_ratio:g} times the size"


def _learned_from(result: AbResult) -> str:
    prior = result.prior
    if prior.threshold is None:
        return f"a complete archive of {prior.tests:,} tests"
    return f"{prior.tests:,} winners, each conditioned on a z above {fixed(prior.threshold)}"


def _notes(result: AbResult) -> Iterator[str]:
    if result._basis == "detected-winners":
        yield (
            "This archive has too few losing or inconclusive tests to be complete, so the prior "
            "was learned from its winners alone, through the filter that selected them."
        )
    if result.prior.threshold is not None and not result.winner.all():
        yield "Winners say nothing about losses, so the prior takes losses to mirror the gains."
    if score := result.holdout_score:
        yield _score_in_words(score, result.prior.scale == "log-ratio")
    yield (
        f"A test wins when its lift is positive with p below {result._alpha:g}. The correction "
        "removes luck only. It assumes that each test ran to its planned size on one metric, that "
        "it is like those behind the prior, and that its lift does not fade."
    )


def _score_in_words(score: HoldoutScore, is_in_logs: bool) -> str:
    return (
        f"Holdouts played no part in the forecasts. They confirmed {score.confirmed:,} of "
        f"{counted(score.winners, 'winner')}, against {_expected(score.expected_confirmed)} "
        f"expected. The root mean square error{' in log lift' if is_in_logs else ''} is "
        f"{number(score.forecast_rmse)} after correction and {number(score.claimed_rmse)} before."
    )


def _confidence(result: AbResult) -> Confidence:
    prior, score = result.prior, result.holdout_score
    if score and score.winners > 1:
        # The root mean square error holds both the holdouts' noise and the doubt about each lift.
        error = score.forecast_rmse / math.sqrt(score.winners)
        if abs(score.forecast - score.holdout) > 3 * max(error, score.se):
            return Confidence("low", "The holdouts miss the forecast by more than chance allows.")
    if prior.tests < _FEW_TESTS:
        return Confidence("low", f"The correction rests on only {counted(prior.tests, 'test')}.")
    if prior.threshold is not None:
        return Confidence("medium", "The correction was learned without the tests that lost.")
    if prior.tests < _MANY_TESTS:
        return Confidence("medium", f"{prior.tests:,} tests say little about very large lifts.")
    if score is None:
        return Confidence("medium", "The archive is large, but no holdout checks these forecasts.")
    return Confidence("high", "The archive is large, and its holdouts agree with the forecast.")


def _methods(result: AbResult) -> str:
    of_means = "log ratios" if result.prior.scale == "log-ratio" else "differences"
    return (
        f"We corrected {counted(len(result.lift), 'A/B test')} for the winner's curse by empirical "
        f"Bayes. {_LIKELIHOODS[result._data.kind].format(of_means)} The distribution of "
        "true lifts was a mixture of normals over a wide range of scales, whose weights were "
        f"learned by maximum likelihood from {_learned_from(result)}. We averaged over "
        f"{len(result.prior.replicates)} Bayesian bootstrap replicates of these weights, so that "
        f"the {interval_name(result.level)}s allow for the prior's own uncertainty. A winner had "
        f"a positive lift with a two-sided p below {result._alpha:g}."
    )


def _opening_chances(result: AbResult) -> Iterator[tuple[str, Estimate | float]]:
    if result.winners.count:
        won = result.winner
        yield "A winner is truly better", float(result.prob_positive[won].mean())
        if result._holdout_n is None and result._holdout_ratio == 1:
            yield "A repeat of the same size confirms it", float(result.prob_confirmed[won].mean())
