"""Sentences about the two-class models of p-values, for the summary of an audit."""

from collections.abc import Callable

from replicast.literature.models.p_mixtures.mixture import MixtureFit
from replicast.render.phrases import (
    counted,
    fixed,
    in_100,
    interval_name,
    percent,
    span,
    with_interval,
)
from replicast.render.summary import Confidence, TextTable

LABELS = {
    "false_discovery_rate": "False discovery rate",
    "mean": "Mean of the real effects (probit of p)",
    "sd": "Spread of the real effects (probit of p)",
    "null_share": "Share of tests with no effect",
    "effect_sd": "Spread of the real effects (z)",
    "publication_weight": "Relative chance that a non-significant result appears",
    "real_at_threshold": "Just-significant results that are real",
    "significant_again_at_threshold": "… that are significant again, in either direction",
    "replicates_at_threshold": "… that are significant again, in the same direction",
}

WHY_IT_DIFFERS = {
    "jager-leek": (
        "It estimates the share of exact nulls, where z-curve's risk is the most that share could "
        "be. One beta curve stands for all real effects, so weak real effects can pass for nulls, "
        "and the reverse."
    ),
    "bmm": (
        "It forbids real effects to vary more than nulls do. A few very strong results then pull "
        "the real class away from the threshold, and moderate real effects are counted as nulls: "
        "its rate is inflated by design."
    ),
    "alt-bmm": (
        "It is bmm with real effects free to vary. One wide class can absorb weak effects and "
        "some nulls alike, so its rate tends to be the lowest."
    ),
    "bum": (
        "It counts nulls among all tests, not among significant ones, and assumes that every "
        "result was published. Missing non-significant results push its share towards zero."
    ),
    "filter": (
        "It counts nulls among all tests that were run, published or not, and takes real effects "
        "to be normal around zero, so that tiny effects count as real."
    ),
}

_METHODS = {
    "jager-leek": (
        "We fitted the {used} significant p-values as a mixture of a uniform and a beta "
        "distribution, both truncated at {alpha} (Jager and Leek 2014), by maximum likelihood, "
        "with a profile-likelihood interval."
    ),
    "bmm": (
        "We fitted the probits of the {used} p-values below {alpha} as a mixture of two truncated "
        "normals (Gronau et al. 2017), with a uniform prior on the share of nulls, a negative "
        "half-normal(1) prior on the other class's mean, and a uniform(0, 1) prior on its sd."
    ),
    "alt-bmm": (
        "We fitted the probits of the {used} p-values below {alpha} as a mixture of two truncated "
        "normals (Gronau et al. 2017), with a uniform prior on the share of nulls and a negative "
        "half-normal(1) prior on the other class's mean. Following Schimmack and Brunner, its sd "
        "was left free, with a uniform(0, 6) prior."
    ),
    "bum": (
        "We fitted all {used} p-values as a mixture of a uniform and a Beta(a, 1) distribution "
        "(Pounds and Morris 2003), by maximum likelihood, with a profile-likelihood interval."
    ),
    "filter": (
        "We fitted all {used} results as z-statistics of effects that are zero or normal around "
        "zero, of which those with p above {alpha} are published with a relative weight. The share "
        "of nulls and the weight had uniform priors, and the effects' sd a half-normal(5) prior."
    ),
}
_WIDE_INTERVAL = 0.3
_ENOUGH_RESULTS = 100


def form(key: str) -> Callable[[float], str]:
    return fixed if key in ("mean", "sd", "effect_sd") else percent


def answer(fit: MixtureFit) -> str:
    share = next(iter(fit.estimates.values()))
    doubt = f"({interval_name(fit.level)} {span(share, percent)})"
    if "false_discovery_rate" in fit.estimates:
        return (
            f"By {fit.method}, {in_100(share.value)} in 100 of these significant results are "
            f"false positives {doubt}."
        )
    sentence = f"By {fit.method}, {in_100(share.value)} in 100 tests have no effect at all {doubt}"
    if weight := fit.estimates.get("publication_weight"):
        sentence += (
            f", and a non-significant result is {percent(weight.value)} as likely to appear as a "
            "significant one"
        )
    return sentence + "."


def table(fit: MixtureFit) -> TextTable:
    rows = [(LABELS[key], with_interval(found, form(key))) for key, found in fit.estimates.items()]
    return TextTable(fit.method, ("", f"Estimate ({interval_name(fit.level)})"), rows)


def notes(fit: MixtureFit) -> list[str]:
    found = []
    if "whole_cells_rate" in fit.details:
        found.append(
            f"As its authors did, jager-leek leaves out reports rounded to {fit.alpha:g} but still "
            f"expects p-values up to {fit.alpha:g}. With the window ended at "
            f"{fit.details['whole_cells_end']:.3g} to match, the rate is "
            f"{percent(fit.details['whole_cells_rate'])}."
        )
    if fit.method == "bmm":
        found.append(
            "bmm is offered to show an artefact, not to be quoted: it caps the spread of real "
            "effects at 1, which inflates its rate. alt-bmm is the same model without the cap."
        )
    if _presses_on_its_limit(fit):
        found.append(f"Here {fit.method}'s spread presses on its cap, so the cap drives its rate.")
    if fit.method == "bum":
        found.append(
            "bum assumes that results are published whatever their p. Counting the flat part of "
            f"its beta curve as nulls too gives {percent(fit.details['null_share_ceiling'])}."
        )
    return found


def confidence(fit: MixtureFit) -> Confidence:
    """Never high: each of these shares depends on the shape assumed for the real effects."""
    share = next(iter(fit.estimates.values()))
    if fit.method == "bmm" or _presses_on_its_limit(fit):
        return Confidence("low", "The cap on the spread of real effects biases the rate upwards.")
    if fit.method == "bum":
        return Confidence("low", "It holds only where nothing was selected for significance.")
    if fit.account.used < _ENOUGH_RESULTS:
        return Confidence("low", f"It rests on only {counted(fit.account.used, 'result')}.")
    if share.high - share.low > _WIDE_INTERVAL:
        return Confidence("low", "These results hardly tell no effect from a weak real one.")
    return Confidence("medium", "The share depends on the shape assumed for the real effects.")


def diagnostics(fit: MixtureFit) -> list[str]:
    found = fit.diagnostics
    line = f"{fit.method}: fitted to {counted(fit.account.used, 'result')}; "
    if "ess" in found:
        line += f"effective sample size {found['ess']:,.0f}, Pareto k {fixed(found['pareto_k'])}"
    else:
        line += f"converged at log-likelihood {found['log_likelihood']:,.2f}"
    if found["design_effect"] > 1:
        line += f"; design effect of papers {fixed(found['design_effect'])}"
    return [line + "."]


def methods(fit: MixtureFit) -> str:
    text = _METHODS[fit.method].format(used=f"{fit.account.used:,}", alpha=f"{fit.alpha:g}")
    text += " Rounded and bounded reports entered as the intervals that they stand for."
    if (effect := fit.diagnostics["design_effect"]) > 1:
        text += (
            f" The log-likelihood was divided by a design effect of {fixed(effect)} for the "
            "dependence among results of one paper."
        )
    return text


def _presses_on_its_limit(fit: MixtureFit) -> bool:
    return "sd" in fit.estimates and fit.estimates["sd"].value > 0.95 * fit.details["sd_limit"]
