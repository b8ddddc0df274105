"""A simulated literature in words."""

from replicast.core.estimates import Estimate
from replicast.literature.models.worlds import World
from replicast.literature.simulated_audits import (
    CLASSIC_REPLICATES,
    METHODS,
    RATES,
    SimulatedLiterature,
)
from replicast.render.phrases import fixed, interval_name, percent, with_interval
from replicast.render.summary import Confidence, Summary, TextTable

_RUNS_TO_JUDGE = 200


def describe(result: SimulatedLiterature) -> Summary:
    truth, runs = result.world.truth, len(result.estimates)
    answer = [
        f"This simulated literature has {result.n:,} significant results among "
        f"{len(result.findings):,} published.",
        f"In truth {percent(truth.edr)} of the tests run were significant (EDR), "
        f"{percent(truth.err)} of those would repeat (ERR), and "
        f"{percent(truth.false_discovery_rate)} of them are false positives.",
    ]
    if runs > 1:
        err, edr = (percent(result.scores["zcurve"][rate].coverage) for rate in RATES)
        answer.append(
            f"In {runs:,} such literatures, the audit's {interval_name(result.level)} held the "
            f"true ERR {err} of the time, and the true EDR {edr}."
        )
    enough = runs >= _RUNS_TO_JUDGE
    return Summary(
        title="A simulated literature",
        answer=answer,
        tables=[_scores(result) if runs > 1 else _one_audit(result)] if runs else [],
        notes=["--output writes the literature as a table that `replicast audit` reads."],
        confidence=Confidence(
            "high" if enough else "low",
            "The truth is exact, and there are enough runs to judge the audit."
            if enough
            else f"The truth is exact, but it takes --runs {_RUNS_TO_JUDGE} to judge the audit.",
        ),
        diagnostics=[f"The classic fit used {CLASSIC_REPLICATES} bootstrap samples."]
        if runs
        else [],
        methods=f"We simulated {result.n:,} significant results. {_world(result.world)}",
    )


def real_effects(world: World) -> str:
    spread = f"gamma distributed with sd {world.sd:g}" if world.sd else "all alike"
    return f"Real effects had a mean of {world.mean:g} standard errors, and were {spread}."


def _world(world: World) -> str:
    sentences = {
        f"Of the tests, {percent(world.null_share)} had no effect.": True,
        real_effects(world): True,
        f"Tests were t-tests with {world.df or 0:g} degrees of freedom.": world.df,
        f"Of the non-significant results, {percent(world.publication)} were published.": True,
        f"A paper held {world.per_paper} results on average, with errors correlated at "
        f"{world.correlation:g}.": world.per_paper > 1,
        f"P-values were printed to {world.decimals} decimals.": world.decimals,
        f"We rounded {percent(world.rounded)} to two decimals.": world.rounded,
        f"We moved {percent(world.ceilings)} to the nearest of .05, .01 and .001.": world.ceilings,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _one_audit(result: SimulatedLiterature) -> TextTable:
    rows = [("truth", *map(percent, result.world.truth[:2]))]
    for method, rates in zip(METHODS, result.estimates[0].tolist(), strict=True):
        rows.append((method, *(with_interval(Estimate(*rate), percent) for rate in rates)))
    return TextTable("What an audit finds", ("", "ERR", "EDR"), rows)


def _scores(result: SimulatedLiterature) -> TextTable:
    rows = [
        (
            rate.upper(),
            method,
            *(fixed(x, 3) for x in (getattr(result.world.truth, rate), score.mean, score.rmse)),
            percent(score.coverage),
            fixed(score.width),
        )
        for rate in RATES
        for method in METHODS
        for score in [result.scores[method][rate]]
    ]
    header = ("", "Method", "Truth", "Mean estimate", "RMSE", "Coverage", "Mean width")
    return TextTable("What audits find", header, rows)
