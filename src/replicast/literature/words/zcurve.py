"""Sentences about a z-curve, for the summary of an audit."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from replicast.core.estimates import Estimate
from replicast.literature.models.papers import FEWEST_PAPERS
from replicast.literature.models.zcurve.classic import REPLICATES
from replicast.literature.models.zcurve.curve import ZCurve
from replicast.numerics.tails import p_from_z
from replicast.render.phrases import (
    counted,
    fixed,
    in_100,
    interval_name,
    listed,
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
    "file_drawer_ratio": "File-drawer ratio",
}
_MEANINGS = {
    "err": "exact repeats that would succeed",
    "edr": "tests run that were significant",
    "odr": "results here that are significant",
    "false_discovery_risk": "ceiling on the share of false positives",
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
_NEARLY_ALL = 0.85
_ENOUGH = 100
_WIDE = 0.2
_BOUNDS_MATTER = 0.1


def form(key: str) -> Callable[[float], str]:
    return (lambda ratio: fixed(ratio, 1)) if key == "file_drawer_ratio" else percent


def replication(fit: ZCurve, level: float) -> str:
    return (
        f"Of 100 significant results here, {in_100(fit.err.value)} would be significant again in "
        f"an exact repeat ({interval_name(level)} {span(fit.err, percent)})."
    )


def risk(fit: ZCurve) -> str:
    likely, _, most = fit.false_discovery_risk
    if likely > _NEARLY_ALL:
        return "Nearly all of these results could be false positives."
    if percent(most) == percent(likely):
        return f"False positives are {_at_most(most)} of these results."
    sure = "nearly all" if most > _NEARLY_ALL else percent(most)
    return f"False positives are probably {_at_most(likely)} of these results, and at worst {sure}."


def _at_most(share: float) -> str:
    return "under 1%" if share < 0.01 else f"no more than {percent(share)}"


def table(fit: ZCurve, level: float) -> TextTable:
    rows = [
        (LABELS[key], with_interval(found, form(key)), _MEANINGS[key])
        for key, found in fit.estimates.items()
        if key != "negligible_effect_risk" and (key != "odr" or found.value < 1)
    ]
    return TextTable("", ("", f"Estimate ({interval_name(level)})", "Meaning"), rows)


def bounds_table(fit: ZCurve) -> list[TextTable]:
    rows = [
        (_TREATMENTS[name], percent(rates["err"]), percent(rates["edr"]))
        for name, rates in fit.bounds.items()
    ]
    title = "How bounds such as p < .05 are read (the intervals allow for each)"
    return [TextTable(title, ("Reading", "ERR", "EDR"), rows)] if rows else []


def notes(fit: ZCurve) -> Iterator[str]:
    clear, _, for_all = fit.filters
    passed = [f"all had to pass p < {p_number(for_all)}"] if for_all else []
    if stricter := [f"p < {p_number(each)}" for each in clear if each < (for_all or 1)]:
        passed.append(f"some had to pass {listed(stricter, last='or')}")
    if passed:
        yield (
            f"These results met a stricter filter than p < {p_number(fit.alpha)}: "
            f"{', and '.join(passed)}. The estimates allow for that."
            + " So strict a filter hides the discovery rate."
            * bool(fit.filters.far)
        )
    if before := fit.edr_from_significant:
        yield (
            "The non-significant results appear to be all there, and were used. That narrows the "
            f"interval of the discovery rate (EDR) from {_points(before)} points to "
            f"{_points(fit.edr)}."
        )


def _points(estimate: Estimate) -> str:
    return f"{(estimate.high - estimate.low) * 100:.0f}"


def background(fit: ZCurve) -> Iterator[str]:
    yield _selection(fit)
    yield _safe_alpha(fit)
    yield (
        "If effects too small for these studies to detect counted as false too, the ceiling on "
        f"false positives would be {percent(fit.negligible_effect_risk.value)}."
    )
    if possible := [f"p < {p_number(each)}" for each in fit.filters.possible]:
        yield f"The intervals allow for a possible filter at {listed(possible, last='or')}."
    if fit.excess.p_value < _CLEAR_EXCESS:
        yield (
            f"There are more just-significant results than honest tests of any power would give "
            f"(an excess of {percent(fit.excess.share)}, {_p(fit.excess.p_value)}). Flexible "
            "analysis or rounding down does that, and it makes both rates too low."
        )
    if aside := fit.without_just_significant:
        yield (
            f"With the just-significant results set aside (p above {p_number(aside.p_below)}), ERR "
            f"would be {percent(aside.err)} and EDR {percent(aside.edr)}."
        )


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
    safe = (
        "no level is sure to" if math.isnan(cautious) else f"to be safe, take {p_number(cautious)}"
    )
    if alpha == fit.alpha:
        return f"α = {fit.alpha:g} probably holds {goal} already; {safe}."
    return f"Counting only p < {p_number(alpha)} as significant would probably hold {goal}; {safe}."


def _p(value: float) -> str:
    if value <= 1e-4:
        return "p < .0001"
    return "p ≥ .5" if value > 0.495 else f"p = {p_number(value)}"


def confidence(fit: ZCurve) -> Confidence:
    """No results can show that tests were analysed as planned, so only a user's word earns high."""
    units = min(fit.fitted, fit.papers or fit.fitted)
    edrs = [rates["edr"] for rates in fit.bounds.values()]
    aside, moves = fit.without_just_significant, ""
    if aside:
        moves = (
            f" Without the just-significant results, the replication rate goes from "
            f"{percent(fit.err.value)} to {percent(aside.err)}."
        )
    if units < _ENOUGH:
        count = counted(units, "significant result" if units == fit.fitted else "paper")
        return Confidence("low", f"With {count}, every rate is rough.")
    if fit.excess.p_value < _CLEAR_EXCESS:
        return Confidence("low", f"More results are barely significant than it can explain.{moves}")
    if edrs and max(edrs) - min(edrs) > _BOUNDS_MATTER:
        return Confidence("low", "The risk depends on how reports such as p < .05 are read.")
    if fit.method == "zcurve-classic":
        return Confidence("medium", "The classic fit is biased by its coarse grid and by rounding.")
    if not fit.is_complete:
        return Confidence(
            "medium",
            "It assumes that nobody stopped a study at significance, picked the best of several "
            f"outcomes or met a stricter filter unnoticed, which results cannot show.{moves}",
        )
    if max(rate.high - rate.low for rate in (fit.err, fit.edr)) > _WIDE:
        return Confidence("medium", "Every test is here, but they leave the rates uncertain.")
    return Confidence(
        "high", "You say that every test is here, analysed as planned, and the results agree."
    )


def diagnostics(fit: ZCurve) -> list[str]:
    papers = f" from {counted(fit.papers, 'paper')}" if fit.papers else ""
    line = f"{fit.method}: {fit.significant:,} significant results{papers}"
    if fit.components.window and (unfitted := fit.significant - fit.fitted):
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
            f"likelihood. Rounded and bounded reports entered as intervals"
            f"{', and t-tests by the noncentral t' * bool(np.isfinite(fit.components.dfs).any())}. "
            f"The {interval_name(level)}s are limits of a profile-likelihood region"
            f"{', taken over the possible readings of the bounds' if fit.bounds else ''}."
        )
    if filters := [p_number(each) for each in fit.filters.clear]:
        text += f" Tests selected at p < {listed(filters)} had components of their own."
    if fit.edr_from_significant:
        text += " The non-significant results showed no sign of selection, and were fitted too."
    if (fit.papers or 0) >= FEWEST_PAPERS:
        text += " Each paper had the same weight, and the intervals allow for clustering by paper."
    return f"{text} The false discovery risk is Sorić's (1989) bound."
