from replicast.render.phrases import (
    interval_name,
    listed,
    number,
    percent,
    span,
    three_decimals,
    with_interval,
)
from replicast.render.summary import Confidence, Summary, TextTable
from replicast.replication.check import Check
from replicast.replication.words.pair_model import describe_model
from replicast.spelling import spelled


def describe(result: Check) -> Summary:
    return Summary(
        title="Can this model be trusted on these data?",
        answer=[_on_priors(result), _on_recovery(result), _on_sensitivity(result)],
        tables=[_sensitivity(result), _prior_predictive(result), _recovery(result)],
        notes=_on_pull(result),
        background=[_on_sceptical_worlds(result)],
        confidence=_confidence(result),
        methods=f"{describe_model(result._model)} We compared the data with worlds simulated from "
        f"the priors; refitted {result.recovery.worlds} worlds simulated at the posterior means, "
        f"and as many in which {percent(result.recovery.sceptical.truth)} of published findings "
        f"are real; and refitted and cross-validated {len(result.sensitivity) - 1} variants of "
        "the model.",
    )


def _plain(names: list[str]) -> str:
    return listed([name.replace("_", " ") for name in names])


def _on_priors(result: Check) -> str:
    if result.implausible:
        return f"The model would rarely produce data like these: see {_plain(result.implausible)}."
    return "The model could well have produced data like these."


def _on_recovery(result: Check) -> str:
    poor, lean = result.recovery.poorly_covered, result.recovery.sceptical.lean
    found = f"it too often misses {listed(poor)}" if poor else "its intervals find the truth"
    towards = "most are real" if lean > 0 else "few are real"
    leaning = f', {"and" if poor else "but"} it leans towards "{towards}"' * bool(lean)
    return f"In simulated worlds {found}{leaning}."


def _on_pull(result: Check) -> list[str]:
    return [
        f"The fitted {name} lies far out in its prior, {result._model.priors[name]}, which pulls "
        f"it back. If you need that parameter, widen the prior with {spelled('prior')}."
        for name in result.recovery.pulled_by_prior
    ]


def _on_sensitivity(result: Check) -> str:
    shares = [variant.real_among_published.value for variant in result.sensitivity.values()]
    verdict = f"it depends on: {listed(result.influential)}" if result.influential else "it holds"
    low, high = percent(min(shares)), percent(max(shares))
    moves = f"stays at {low}" if low == high else f"runs from {low} to {high}"
    return f"Under other assumptions the share of real findings {moves}, so {verdict}."


def _on_sceptical_worlds(result: Check) -> str:
    found = result.recovery.sceptical
    return (
        f"In {result.recovery.worlds} worlds where only {percent(found.truth)} of published "
        f"findings are real, the estimates averaged {percent(found.mean_estimate)}, the interval "
        f"held the truth in {percent(found.coverage)}, and in {percent(found.misled)} the model "
        "was wrongly 95% sure that most are real."
    )


def _confidence(result: Check) -> Confidence:
    failed = [result.implausible, result.recovery.poorly_covered, result.influential]
    if sum(map(bool, failed)) > 1 or result.implausible:
        return Confidence("low", "The data conflict with the model, or it fails several checks.")
    if any(failed) or result.recovery.sceptical.lean:
        return Confidence("medium", "It fits, with the weakness named above.")
    return Confidence("high", "It passes all three checks.")


def _prior_predictive(result: Check) -> TextTable:
    rows = [
        [
            _plain([name]),
            f"{seen.observed:.3g}",
            span(seen.simulated, "{:.3g}".format),
            percent(seen.share_below),
        ]
        for name, seen in result.prior_predictive.items()
    ]
    header = ["", "Observed", f"Simulated, {interval_name(result.level)}", "Worlds below it"]
    return TextTable("Prior predictive check", header, rows)


def _recovery(result: Check) -> TextTable:
    rows = [
        [name, number(found.truth), number(found.mean_estimate), percent(found.coverage)]
        for name, found in result.recovery.parameters.items()
    ]
    header = ["", "Truth", "Mean estimate", f"Inside the {interval_name(result.level)}"]
    return TextTable(f"Recovery in {result.recovery.worlds} worlds", header, rows)


def _sensitivity(result: Check) -> TextTable:
    rows = [
        [name, with_interval(share, percent), percent(most), three_decimals(brier)]
        for name, (share, most, brier) in result.sensitivity.items()
    ]
    return TextTable(
        "Sensitivity", ["", "Real among published", "Most are real", "Held-out Brier"], rows
    )
