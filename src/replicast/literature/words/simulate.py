"""Simulated worlds in words."""

from replicast.core.estimates import Estimate
from replicast.literature.models.recovery import (
    CLASSIC_REPLICATES,
    METHODS,
    RATES,
    SCENARIO_METHODS,
    SCENARIOS,
)
from replicast.literature.models.worlds import World
from replicast.literature.simulate import PARTICIPANTS, Scenarios, SimulatedLiterature, ToyWorld
from replicast.render.phrases import counted, fixed, interval_name, percent, with_interval
from replicast.render.summary import Confidence, Summary, TextTable
from replicast.spelling import spelled

_RUNS_TO_JUDGE = 200


def describe_literature(result: SimulatedLiterature) -> Summary:
    truth, runs = result.world.truth, len(result._estimates)
    answer = [
        f"This simulated literature has {result.n:,} significant results among "
        f"{len(result._findings):,} published.",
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
        notes=[f"{spelled('output')} writes the literature as a table that `audit` reads."],
        confidence=Confidence(
            "high" if enough else "low",
            "The truth is exact, and there are enough runs to judge the audit."
            if enough
            else f"The truth is exact, but a verdict takes {spelled('runs', _RUNS_TO_JUDGE)}.",
        ),
        diagnostics=[f"The classic fit used {CLASSIC_REPLICATES} bootstrap samples."]
        if runs
        else [],
        methods=f"We simulated {result.n:,} significant results. {_world(result.world)}",
    )


def _real_effects(world: World) -> str:
    spread = f"gamma distributed with sd {world.sd:g}" if world.sd else "all alike"
    return f"Real effects had a mean of {world.mean:g} standard errors, and were {spread}."


def _world(world: World) -> str:
    sentences = {
        f"Of the tests, {percent(world.null_share)} had no effect.": True,
        _real_effects(world): True,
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
    for method, rates in zip(METHODS, result._estimates[0].tolist(), strict=True):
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


NAMES = {
    "A": "exact p-values",
    "B": "three decimals, and p < .001",
    "C": "B, with 20% at two decimals",
    "D": "C, with 20% at the nearest ceiling",
}


def describe_scenarios(result: Scenarios) -> Summary:
    rmse, bias = result.rmse, result.bias
    wins = int((rmse[:, 0] < rmse[:, -1]).sum())
    rows = [
        (
            f"{scenario}: {NAMES[scenario]}",
            *(f"{fixed(e, 3)} ({b:+z.3f})" for e, b in zip(rmse[row], bias[row], strict=True)),
        )
        for row, scenario in enumerate(SCENARIOS)
    ]
    design = (
        f"{len(result.true_rates)} true false discovery rates from 0 to 1, each with "
        f"{result.n:,} significant p-values"
    )
    return Summary(
        title="The four scenarios of Schimmack and Bartoš",
        answer=[
            f"z-curve came closer to the true false discovery rate than Jager and Leek's method in "
            f"{wins} of the {len(SCENARIOS)} scenarios.",
            f"Its typical error was {fixed(rmse[:, 0].mean(), 3)}, against "
            f"{fixed(rmse[:, -1].mean(), 3)}.",
        ],
        tables=[
            TextTable("RMSE (and bias) of the false discovery rate", ("", *SCENARIO_METHODS), rows)
        ],
        notes=[
            "z-curve's figure is the false discovery risk, a ceiling, so it lies above low rates "
            "by design.",
            f"Schimmack and Bartoš drew power from Lamberink et al. (2018). Here a substitute is "
            f"used. {_real_effects(result.world)}",
        ],
        confidence=Confidence("medium", "The ranking can change with the real effects' power."),
        diagnostics=[f"Simulated {design}."],
        methods=(
            f"Following Schimmack and Bartoš (2023), we simulated {design}, and printed them in "
            f"four ways: {'; '.join(f'({key}) {name}' for key, name in NAMES.items())}. "
            f"{_real_effects(result.world)}"
        ),
    )


def describe_toy_world(result: ToyWorld) -> Summary:
    everything, published = (result.averages(published=only) for only in (False, True))
    studies = counted(everything.studies, "honest simulated study", "honest simulated studies")
    answer = [
        f"On average, {studies} found an effect of {fixed(everything.found)}, and the truth is "
        f"{fixed(everything.true)}.",
        f"The {published.studies:,} that were published found {fixed(published.found)}, where the "
        f"truth is {fixed(published.true)}."
        if published.studies
        else "None was published.",
    ]
    if published.found > 1.1 * published.true and published.studies < everything.studies:
        answer.append("Nobody cheated: the filter lets through the studies that were lucky.")
    rows = [
        (name, f"{group.studies:,}", fixed(group.found), fixed(group.true))
        for name, group in (("All", everything), ("Published", published))
    ]
    rule = (
        f"A study was published if it was significant in the expected direction (d above "
        f"{fixed(result.threshold)}), and otherwise with a chance of "
        f"{percent(result.world.publication)}."
    )
    return Summary(
        title="How a publication filter inflates effects",
        answer=answer,
        tables=[TextTable("Average effect (Cohen's d)", ("", "Studies", "Found", "True"), rows)],
        notes=[rule],
        confidence=Confidence("high", "The world is simulated, so its truth is known."),
        diagnostics=["These numbers illustrate the filter, and describe no real field."],
        methods=(
            f"We simulated {counted(everything.studies, 'study', 'studies')} of {PARTICIPANTS} "
            f"participants, of which {percent(result.world.null_share)} had no effect. "
            f"{_real_effects(result.world)} {rule}"
        ),
    )
