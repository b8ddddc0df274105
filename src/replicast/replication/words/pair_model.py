"""Sentences about a pair model and its track record that several results share."""

import math

from replicast.numerics.posterior import Diagnostics
from replicast.render.phrases import listed, three_decimals
from replicast.replication.models.model import PairModel
from replicast.replication.models.record import Record
from replicast.version import VERSION

_LIKELY_GAP = 1.6
FORECASTERS = {
    "model": "the model",
    "base_rate": "the base rate",
    "field_rate": "the field's rate",
    "p005_rule": "the p ≤ .005 rule",
}
SUCCESS = {
    "significant": "come out significant in the same direction",
    "same-sign": "point in the same direction",
    "inside-interval": "land inside the original's 95% interval",
}
BEST_CASE = {
    "mixture": "On the Reproducibility Project's pairs that score is a best case: this model was "
    "shaped after a simpler one had failed on them.",
}
_MODELS = {
    "naive": "True effects were zero or drawn from one normal distribution on the Fisher z scale, "
    "and publication was ignored.",
    "filter": "True effects were zero or drawn from one normal distribution on the Fisher z scale.",
    "mixture": "True effects were zero, at a rate that differs by field, or drawn from one normal "
    "distribution on the Fisher z scale; a repeat kept a fraction of a real effect and added "
    "variation between sites.",
    "default": "Each original was null, real or biased. The odds of bias fell with z and varied by "
    "field and by project, and a forecast averaged over new projects. Effects had heavy tails and "
    "shrank with sample size; a repeat kept a fraction of a real effect, with heavy-tailed "
    "variation in proportion to it. A project counted for as many pairs as it had papers.",
}
_FIRST_DEFAULT = (
    "Each original was null, real or biased, at rates partially pooled over fields. Effects had "
    "heavy tails and shrank with sample size; a repeat kept a fraction of a real effect."
)


def success_in_words(outcome: str) -> str:
    return SUCCESS.get(outcome, f"count as {outcome}")


def describe_model(model: PairModel) -> str:
    steps = listed([f"{step:g}" for step in model.steps])
    selection = (
        f" Originals passed a step-function publication filter (Hedges 1992) with steps at "
        f"two-sided p = {steps}; repeats were not filtered."
    )
    # Version 1 of the stored default had no decline of bias with z, and no projects.
    form = _FIRST_DEFAULT if model.constants.get("null_loading") == 1 else _MODELS[model.name]
    return (
        f"We used the Bayesian pair model '{model.name}' of replicast {VERSION}. "
        f"{form}{selection * model.is_filtered}"
    )


def held_out(record: Record) -> str:
    schemes = {"folds": "repeats held out fold by fold", "calibration": "the saved calibration"}
    return schemes.get(record.scheme, f"each {record.scheme} held out in turn")


def against_rule(record: Record) -> str:
    gain = record.differences["p005_rule"]
    verdict = (
        "a real gain"
        if gain.beats
        else "a real loss"
        if gain.loses
        else "a gap that could be chance"
    )
    model, rule = (three_decimals(record.scores[name].brier) for name in ("model", "p005_rule"))
    return (
        f"Its Brier score (lower is better) was {model}, against {rule} for the simple rule of "
        f"trusting p ≤ .005: {verdict}."
    )


def spread_in_words(record: Record) -> str:
    """By a fixed rule, which the level does not move."""
    scores = record.scores["model"]
    gap = (scores.slope - 1) / scores.slope_se
    if math.isnan(gap):
        return ""
    if abs(gap) < _LIKELY_GAP:
        return "Its odds were not clearly too bold or too timid."
    verb = "were" if abs(gap) > 2 else "look"
    if gap < 0:
        return f"Its odds {verb} too spread out: high forecasts too high, and low ones too low."
    return f"Its odds {verb} too timid: it could have told strong findings from weak ones."


def describe_draws(diagnostics: Diagnostics) -> str:
    if diagnostics.method == "smc":
        return f"Tempered SMC, effective sample size {diagnostics.ess:,.0f}."
    return (
        f"Importance sampling, effective sample size {diagnostics.ess:,.0f}, "
        f"Pareto k {diagnostics.pareto_k:.2f} (reliable up to 0.7)."
    )
