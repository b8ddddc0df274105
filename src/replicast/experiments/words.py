"""Corrected A/B tests in words."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from replicast.core.estimates import Estimate
from replicast.experiments.models.archive import Average
from replicast.experiments.models.trials import LARGEST_LIFT
from replicast.experiments.result import AbResult
from replicast.numerics.arrays import Floats, Ints
from replicast.render.phrases import (
    counted,
    fixed,
    interval_name,
    listed,
    number,
    percent,
    span,
    with_interval,
)
from replicast.render.summary import Confidence, Summary, TextTable
from replicast.spelling import spelled

_TITLE = "Corrected lifts of A/B tests"
_FEW_TESTS, _MANY_TESTS = 100, 1000
_LUCK_ONLY = "tests ran to their planned size, no results were dropped unseen, and lifts last"
_LIKELIHOODS = {
    "counts": (
        "Lifts were log risk ratios, and each test entered through the binomial likelihood of its "
        "counts with the control's rate profiled out."
    ),
    "means": "Lifts were {} of means, with normal likelihoods.",
    "estimates": "Each test entered as a normal estimate with its standard error.",
}


def describe(result: AbResult) -> Summary:
    if result.groups:
        return _describe_groups(result)
    prior, tables = result.prior, [_each_test(result)]
    if result.winners.count > 1:
        tables.append(_portfolio(result))
    return Summary(
        title=_TITLE,
        chances=list(_opening_chances(result)),
        answer=list(_one_test(result) if len(result.lift) == 1 else _archive(result)),
        tables=tables,
        notes=list(_notes(result)),
        background=list(_background(result)),
        confidence=confidence(result),
        diagnostics=[
            f"Prior: {len(prior.sds)} normal components, learned from {_learned_from(result)}, in "
            f"{len(prior.replicates)} bootstrap replicates."
        ],
        methods=_methods(result),
    )


def _describe_groups(result: AbResult) -> Summary:
    groups, parts = result.groups, {n: describe(g) for n, g in result.groups.items()}
    clear = [name for name, group in groups.items() if is_clear(group, group.forecast)]

    def shared(said: Callable[[Summary], list[str]]) -> Iterator[str]:
        for line in dict.fromkeys(line for part in parts.values() for line in said(part)):
            names = [name for name, part in parts.items() if line in said(part)]
            yield line if len(names) == len(parts) else f"For {listed(names, most=4)}: {line}"

    rows = [
        [
            name,
            f"{group.winners.count:,} of {len(group.lift):,}",
            lift_form(group)(group.winners.claimed),
            with_interval(group.forecast, lift_form(group)) if group.winners.count else "",
            confidence(group).grade,
        ]
        for name, group in groups.items()
    ]
    header = [
        result._by or "",
        "Won",
        "Claimed",
        f"Expect ({interval_name(result.level)})",
        "Confidence",
    ]
    grades = {name: confidence(group) for name, group in groups.items()}
    return Summary(
        title=_TITLE,
        answer=[
            f"The tests were corrected apart for each {result._by}, in {len(groups):,} groups with "
            f"{counted(result.winners.count, 'winner')} in all.",
            "After allowing for luck, the winners show a clear gain in "
            + (
                "every group."
                if len(clear) == len(groups)
                else f"{listed(clear, most=6) or 'none'}."
            ),
        ],
        tables=[
            TextTable("The winners' average lift", header, rows),
            *(_each_test(group, f"Each test: {name}") for name, group in groups.items()),
        ],
        notes=list(shared(lambda part: list(part.notes))),
        background=list(shared(lambda part: list(part.background))),
        confidence=min(grades.values(), key=lambda grade: grade.rank),
        diagnostics=list(shared(lambda part: list(part.diagnostics))),
        methods=" ".join(shared(lambda part: [part.methods])),
    )


def is_clear(result: AbResult, lift: Estimate) -> bool:
    """Whether the whole interval is a gain."""
    return lift.high < 0 if result.prior.lower_is_better else lift.low > 0


def surest_first(result: AbResult) -> Ints:
    """The winners, by the least gain that their intervals allow; then the others."""
    sign = -1 if result.prior.lower_is_better else 1
    least = result.lift.low if sign > 0 else -result.lift.high
    return np.lexsort((-sign * result.lift.value, -least, ~result.winner))


def in_percent(result: AbResult) -> bool:
    return result.prior.scale == "log-ratio" or "percent" in result._setting.table.estimates


def as_shown(result: AbResult, lifts: ArrayLike) -> Floats:
    """Relative lifts as shares of the control, and others in their own units."""
    given: Floats = np.asarray(lifts, dtype=float)
    if result.prior.scale == "log-ratio":
        return np.expm1(np.minimum(given, LARGEST_LIFT))
    return given / 100 if result._setting.table.estimates == "percent points" else given


def lift_form(result: AbResult) -> Callable[[float], str]:
    return (lambda lift: _change(float(as_shown(result, lift)))) if in_percent(result) else number


def _change(share: float) -> str:
    if not abs(share) > 0:
        return percent(share)
    size = number(100 * share, 2).removesuffix(".0" * (abs(share) > 0.099))
    return f"{'+' if share > 0 else ''}{size}%"


def units(result: AbResult) -> str:
    return "variants" if result.best else "tests"


def _expect(result: AbResult, lift: Estimate) -> str:
    form = lift_form(result)
    return f"{form(lift.value)} ({interval_name(result.level)} {span(lift, form)})"


def _one_test(result: AbResult) -> Iterator[str]:
    verdict = "won" if result.winner[0] else "did not win"
    yield (
        f"This test {'is too small to judge' if result.too_small[0] else verdict}, and claims a "
        f"lift of {lift_form(result)(result.claimed[0])}. Expect {_expect(result, result.lift[0])}."
    )
    yield (
        f"The chance that it is truly a gain {_cautious(result, result.prob_positive[0])}, and "
        f"that it would win {_holdout_size(result)} {percent(result.prob_confirmed[0])}."
    )


def _cautious(result: AbResult, chance: float) -> str:
    if result.prior.cautious is None or chance >= 0.995:
        return f"is {percent(chance)}"
    return f"is {percent(chance)} or more" if chance >= 0.005 else "may be nil"


def _archive(result: AbResult) -> Iterator[str]:
    form, count, tests = lift_form(result), result.winners.count, len(result.lift)
    if not count:
        yield f"None of these {tests:,} {units(result)} won, so no gain is claimed."
        return
    who = f"All {tests:,}" if count == tests else f"{count:,} of {tests:,}"
    yield (
        f"{who} {units(result)} won, and {'it claims a' if count == 1 else 'they claim an average'}"
        f" lift of {form(result.winners.claimed)}. Expect {_expect(result, result.forecast)}."
    )
    if not is_clear(result, result.forecast):
        yield "That may be no more than luck."
    if score := result.holdout_score:
        whose = "Their holdouts" if count > 1 else "Its holdout"
        if score.winners < count:
            whose = f"The {counted(score.winners, 'holdout')} among them"
        yield f"{whose} showed {form(score.holdout)}."


def _portfolio(result: AbResult) -> TextTable:
    form, winners = lift_form(result), result.winners

    def lifts(name: str, some: Average) -> tuple[str, str, str]:
        return name, form(some.claimed), with_interval(some.forecast, form)

    rows = [lifts("Average lift", winners)]
    if not (in_percent(result) or result.best):
        total = with_interval(winners.forecast_total)
        rows.append(("Sum of the lifts", number(winners.claimed_total), total))
    rows += [
        (
            "Truly gains, at a cautious count",
            f"{winners.count:,}",
            _about(winners.expected_positive),
        ),
        (f"Would win {_holdout_size(result)}", "", _about(winners.expected_confirmed)),
    ]
    if result.best:
        rows.append(lifts("Average lift of each test's best variant, won or not", result.best))
    return TextTable(f"The {winners.count:,} winners", ("", "Claimed", "Expected"), rows)


def _about(count: float) -> str:
    return f"{count:,.{0 if count >= 10 else 1}f}"


def _each_test(result: AbResult, title: str = "Each test, the surest gains first") -> TextTable:
    form, holdout = lift_form(result), result.holdout

    def row(at: int) -> list[str]:
        cells = [
            result._setting.table.name(at),
            "too small" if result.too_small[at] else "yes" if result.winner[at] else "no",
            form(result.claimed[at]),
            with_interval(result.lift[at], form),
            percent(result.prob_positive[at]),
            percent(result.prob_confirmed[at]),
        ]
        if holdout is not None:
            cells.append("" if np.isnan(holdout[at]) else form(holdout[at]))
        return cells

    header = ["Test", "Won", "Claimed", f"Expect ({interval_name(result.level)})"]
    gain = "A gain" if result.prior.cautious is None else "A gain, at least"
    header += [gain, "Wins again", *([] if holdout is None else ["Holdout"])]
    order = surest_first(result)
    return TextTable(title, header, map(row, order), len(order), detail=len(order) == 1)


def _holdout_size(result: AbResult) -> str:
    setting = result._setting
    if setting.holdout_n is not None:
        return f"a holdout of {setting.holdout_n:,} in each arm"
    if setting.holdout_ratio == 1:
        return "a holdout of the same size"
    return f"a holdout of {setting.holdout_ratio:g} times the size"


def _learned_from(result: AbResult) -> str:
    prior = result.prior
    if prior.threshold is None:
        return f"an archive of {prior.tests:,} tests"
    return f"{prior.tests:,} winners, each conditioned on a z above {fixed(prior.threshold)}"


def _notes(result: AbResult) -> Iterator[str]:
    table, archive, (_, basis, losers), *_ = result._setting
    if archive.lower_is_better:
        yield "Lower is better, so a gain is a negative lift."
    if basis == "detected-winners":
        yield "This archive has hardly any losers, so it was read as one of winners alone."
    if losers and result.prior.lacks_losers:
        missing = Estimate(*(1 - losers.kept[at] for at in (0, 2, 1)))
        share = "Nearly all" if missing.low > 0.95 else f"About {with_interval(missing, percent)}"
        which = "losers"
        if losers.bar.two_sided or abs(losers.bar.z - archive.critical) > 0.1:
            which = (
                f"tests with {'|z|' if losers.bar.two_sided else 'z'} below {fixed(losers.bar.z)}"
            )
        yield (
            f"{share} of the {which} seem to be missing, which the "
            f"answer allows for. If every test was kept, give {spelled('complete', True)}."
        )
    cautious = result.prior.cautious
    if cautious is not None and cautious[0] > 0.95 and result.winner.any():
        yield "The archive cannot rule out that nearly all changes did nothing at all."
    if archive.variants > 1:
        yield f"Each test counts as the best of {archive.variants} unrelated variants."
    elif not result.best:
        yield (
            "This assumes that no variant was left out. If each test is the best of several, give "
            f"{spelled('variants')}."
        )
    if (small := np.flatnonzero(result.too_small)).size and len(result.lift) > 1:
        names = listed([table.name(at) for at in small[:3]] + ["others"] * (len(small) > 3))
        yield f"Too small to judge, and so counted in no average: {names}."


def _background(result: AbResult) -> Iterator[str]:
    prior, (_, archive, learned, *_) = result.prior, result._setting
    yield (
        f"A test wins when it shows a gain with p below {archive.alpha:g}. The correction removes "
        f"luck only. It assumes that {_LUCK_ONLY}."
    )
    if prior.scale == "log-ratio" and result.winners.count > 1:
        yield "Averages are geometric: each test counts alike, and a doubling cancels a halving."
    if prior.cautious is not None:
        yield "The chance of a gain takes as many lifts to be exactly zero as the archive allows."
    if learned.losers and not result.prior.lacks_losers:
        yield "There is no clear sign of missing losers. The intervals allow for the doubt."
    if prior.threshold is not None and not result.winner.all():
        yield "Winners say nothing about losses, so the prior takes losses to mirror the gains."
    if prior.trend.power > 0.2:
        yield (
            f"Smaller tests have larger lifts here: {2**prior.trend.power:.1f} times as large at "
            "twice the standard error."
        )
    if result.best:
        yield "A test's variants share their control, and were corrected together."
    if score := result.holdout_score:
        yield (
            f"Holdouts played no part in the forecasts. They confirmed {score.confirmed:,} of "
            f"{counted(score.winners, 'winner')}, against {_about(score.expected_confirmed)} "
            f"expected. The root mean square error{' in log lift' * (prior.scale == 'log-ratio')} "
            f"is {number(score.forecast_rmse)} after correction and {number(score.claimed_rmse)} "
            "before."
        )


def confidence(result: AbResult) -> Confidence:
    """Only holdouts can show early stopping or fading, so only they earn the highest grade."""
    prior, score, (_, archive, learned, *_) = result.prior, result.holdout_score, result._setting
    forecast, kept = result.forecast, learned.losers.kept.value if learned.losers else 1
    is_whole = prior.threshold is None and learned.basis != "saved" and kept > 0.2
    if is_whole and archive.variants == 1 and archive.varies_too_little:
        return Confidence(
            "low",
            "The results vary less than luck alone would make them, as when only each test's best "
            "variant was kept, or the standard errors are too large.",
        )
    if score and score.winners > 1:
        # The root mean square error holds both the holdouts' noise and the doubt about each lift.
        error = max(score.forecast_rmse / math.sqrt(score.winners), score.se)
        margin = (forecast.high - forecast.low) / 2
        if abs(score.forecast - score.holdout) > math.hypot(3 * error, margin):
            return Confidence("low", "The holdouts miss the forecast by more than chance allows.")
    if prior.tests < _FEW_TESTS:
        return Confidence("low", f"The correction rests on only {counted(prior.tests, 'test')}.")
    if not score or score.winners < 0.9 * result.winners.count:
        return Confidence("medium", f"Only holdouts of the winners could show that {_LUCK_ONLY}.")
    # Unseen faults flatter the winners, so the holdouts must be furthest from the lesser gain.
    room = (score.holdout - forecast.low, forecast.high - score.holdout)
    to_less, to_more = room[::-1] if prior.lower_is_better else room
    if prior.tests < _MANY_TESTS or to_less < 2.5 * score.se or to_more < score.se:
        return Confidence("medium", f"The holdouts do not settle whether {_LUCK_ONLY}.")
    return Confidence(
        "high", "The archive is large, and its holdouts lie well inside the interval."
    )


def _methods(result: AbResult) -> str:
    prior, (table, archive, learned, *_) = result.prior, result._setting
    of_means = "log ratios" if prior.scale == "log-ratio" else "differences"
    allowed = ["the prior's own uncertainty"]
    allowed += ["an estimated share of unrecorded losing tests"] * bool(learned.losers)
    allowed += ["the control that a test's variants share"] * bool(result.best)
    allowed += [f"the choice of the best of {archive.variants} variants"] * (archive.variants > 1)
    what = counted(len(result.lift), "test variant" if result.best else "A/B test")
    scaled = ", scaled by a power of the standard error" * (prior.cautious is not None)
    return (
        f"We corrected {what} for the winner's curse by empirical Bayes. "
        f"{_LIKELIHOODS[table.kind].format(of_means)} The distribution of true lifts was a "
        f"mixture of normals{scaled}, learned by maximum likelihood from {_learned_from(result)} "
        f"in {len(prior.replicates)} "
        f"Bayesian bootstrap replicates. The {interval_name(result.level)}s allow for "
        f"{listed(allowed)}. A winner showed a gain with a two-sided p below {archive.alpha:g}."
    )


def _opening_chances(result: AbResult) -> Iterator[tuple[str, Estimate | float]]:
    if count := result.winners.count:
        yield "A winner is truly better", result.winners.expected_positive / count
        if result._setting.holdout_n is None and result._setting.holdout_ratio == 1:
            yield "A repeat of the same size confirms it", result.winners.expected_confirmed / count
