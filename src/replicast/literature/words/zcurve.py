"""Sentences about a z-curve, for the summary of an audit."""

import math
from collections.abc import Callable

import numpy as np

from replicast.literature.models.papers import FEWEST_PAPERS
from replicast.literature.models.zcurve.classic import REPLICATES
from replicast.literature.models.zcurve.curve import ZCurve
from replicast.numerics.tails import p_from_z
from replicast.render.phrases import (
    counted,
    fixed,
    in_100,
    interval_name,
    number,
    p_number,
    percent,
    span,
    with_interval,
)
from replicast.render.summary import Confidence, TextTable

LABELS = {
    "err": "Expected replication rate (ERR)",
    "edr": "Expected discovery rate (EDR)",
    "odr": "Observed discovery rate (ODR)",
    "false_discovery_risk": "False discovery risk",
    "negligible_effect_risk": "… counting negligible effects",
    "file_drawer_ratio": "File-drawer ratio",
}
_MEANINGS = {
    "err": "exact repeats that would be significant",
    "edr": "tests run that were significant",
    "odr": "results here that are significant",
    "false_discovery_risk": "most significant results that can be false",
    "negligible_effect_risk": "the same, with effects up to 1 SE as false",
    "file_drawer_ratio": "non-significant tests per significant one",
}
WHY_IT_DIFFERS = {
    "zcurve": (
        "It assumes no shape for the real effects, so it cannot tell nulls from weak effects. Its "
        "risk is a ceiling on the false discovery rate, not an estimate of it."
    ),
    "zcurve-classic": (
        "It has seven components and ignores degrees of freedom. It drops p = .05 and p < .05 but "
        "still expects results up to .05, which raises EDR and lowers the risk in rounded reports."
    ),
}
_TREATMENTS = {
    "habits": "As the reporting habits here suggest (used)",
    "open": "Literally: p < .05 may be any smaller value",
    "nearest": "As the nearest ceiling: p < .05 is above .01",
}
_CLEAR_EXCESS = 0.01
_BOUNDS_MATTER = 0.1


def form(key: str) -> Callable[[float], str]:
    return (lambda ratio: fixed(ratio, 1)) if key == "file_drawer_ratio" else percent


def answer(fit: ZCurve, level: float) -> list[str]:
    risk = fit.estimates["false_discovery_risk"]
    least, most = sorted((fit.edr.value, fit.err.value))
    return [
        f"Of 100 significant results here, {in_100(fit.err.value)} would be significant again in "
        f"an exact repeat ({interval_name(level)} {span(fit.err, percent)}).",
        f"Real repeats are never exact, and should succeed between {percent(least)} and "
        f"{percent(most)} of the time.",
        f"At most {percent(risk.value)} of the significant results are false positives, though "
        f"the data allow that ceiling to be {span(risk, percent)}.",
    ]


def table(fit: ZCurve, level: float) -> TextTable:
    rows = [
        (LABELS[key], with_interval(found, form(key)), _MEANINGS[key])
        for key, found in fit.estimates.items()
    ]
    return TextTable(fit.method, ("", f"Estimate ({interval_name(level)})", "Meaning"), rows)


def bounds_table(fit: ZCurve) -> TextTable:
    rows = [
        (_TREATMENTS[name], percent(rates["err"]), percent(rates["edr"]))
        for name, rates in fit.bounds.items()
    ]
    title = "How bounds such as p < .05 are read (the intervals allow for each)"
    return TextTable(title, ("Reading", "ERR", "EDR"), rows)


def notes(fit: ZCurve) -> list[str]:
    found = [_selection(fit), _safe_alpha(fit)]
    if fit.excess.p_value < _CLEAR_EXCESS:
        found.append(
            f"There are more just-significant results than honest tests of any power would give "
            f"(an excess of {percent(fit.excess.share)}, {_p(fit.excess.p_value)}). Flexible "
            "analysis or rounding down does that, and it makes EDR too low."
        )
    else:
        found[0] += (
            f" There is no clear excess of just-significant results ({_p(fit.excess.p_value)})."
        )
    if fit.papers is not None and fit.papers < min(FEWEST_PAPERS, fit.significant):
        found.append(
            f"With only {counted(fit.papers, 'paper')}, the results were taken as independent. The "
            "intervals speak of these papers alone, and are too narrow if results share data."
        )
    return found


def _selection(fit: ZCurve) -> str:
    rates = f"{percent(fit.odr.value)} of these results are significant"
    expected = f"the {percent(fit.edr.value)} that their power explains"
    if fit.odr.value == 1:
        return "Only significant results were given, so ODR says nothing about selection."
    if (p := fit.selection_p_value) < 0.05:
        return f"{rates}, more than {expected} ({_p(p)}): non-significant results go unreported."
    return f"{rates}, which is not clearly more than {expected} ({_p(p)})."


def _safe_alpha(fit: ZCurve) -> str:
    target, alpha, cautious = fit.safe_alpha
    goal = f"the false discovery risk under {target * 100:g}%"
    if math.isnan(alpha):
        return f"No stricter α would hold {goal}."
    if cautious == fit.alpha:
        return f"α = {fit.alpha:g} already holds {goal}."
    safe = "none is sure to" if math.isnan(cautious) else f"to be safe, take {number(cautious, 2)}"
    if alpha == fit.alpha:
        return f"α = {fit.alpha:g} probably holds {goal} already; {safe}."
    return f"Counting only p < {number(alpha, 2)} as significant would hold {goal}; {safe}."


def _p(value: float) -> str:
    if value <= 1e-4:
        return "p < .0001"
    return "p ≥ .5" if value > 0.495 else f"p = {p_number(value)}"


def confidence(fit: ZCurve) -> Confidence:
    units = min(fit.fitted, fit.papers or fit.fitted)
    edrs = [rates["edr"] for rates in fit.bounds.values()]
    if units < 100:
        count = counted(units, "significant result" if units == fit.fitted else "paper")
        return Confidence(
            "low", f"With {count}, the replication rate is rough and the risk is rougher."
        )
    if fit.excess.p_value < _CLEAR_EXCESS:
        return Confidence("low", "There are more barely significant results than it can explain.")
    if edrs and max(edrs) - min(edrs) > _BOUNDS_MATTER:
        return Confidence("low", "The risk depends on how reports such as p < .05 are read.")
    if fit.method == "zcurve-classic":
        return Confidence("medium", "The classic fit is biased by its coarse grid and by rounding.")
    if fit.err.high - fit.err.low > 0.2:
        return Confidence("medium", "The model fits, but these reports leave every rate uncertain.")
    if fit.edr.high - fit.edr.low > 0.3:
        return Confidence("medium", "The replication rate is well determined, but the risk is not.")
    return Confidence(
        "high", "The model fits, and there are enough results to determine every rate."
    )


def diagnostics(fit: ZCurve) -> list[str]:
    papers = f", out of {counted(fit.papers, 'paper')} that count alike" if fit.papers else ""
    line = f"{fit.method}: {fit.significant:,} significant results{papers}"
    if unfitted := fit.significant - fit.fitted:
        line += (
            f"; {unfitted:,} of them may lie above p = {_window(fit)}, so they count in ODR but "
            + ("not in the curve" if fit.method == "zcurve-classic" else "only partly in the curve")
        )
    return [f"{line}. Converged to within {max(fit.shortfall, 1e-9):.0e} in log-likelihood."]


def _window(fit: ZCurve) -> str:
    return f"{float(p_from_z(fit.components.window)):.3g}"


def methods(fit: ZCurve, level: float) -> str:
    opening = (
        f"We fitted a z-curve (Bartoš and Schimmack 2022) to the {fit.significant:,} results that "
        f"were significant at a two-sided α of {fit.alpha:g}"
    )
    if fit.method == "zcurve-classic":
        text = (
            f"{opening}, with seven components, by maximum likelihood. The {interval_name(level)}s "
            f"are percentiles of {REPLICATES:,} bootstrap samples, widened by .03 for ERR and .05 "
            "for EDR."
        )
    else:
        text = (
            f"{opening}, with {len(fit.weights)} components, by weakly penalised maximum "
            f"likelihood on p < {_window(fit)}. Rounded and bounded reports entered as intervals"
            f"{', and t-tests by the noncentral t' if np.isfinite(fit.components.dfs[0]) else ''}. "
            f"The {interval_name(level)}s are limits of a profile-likelihood region"
            f"{', taken over the possible readings of the bounds' if fit.bounds else ''}."
        )
    if fit.papers:
        text += " Each paper had the same weight, and the intervals allow for clustering by paper."
    return f"{text} The false discovery risk is Sorić's (1989) bound."
