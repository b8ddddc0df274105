"""A z-curve over its histogram, and the false discovery risk at stricter thresholds."""

import math
from dataclasses import astuple

import numpy as np

from replicast.core.estimates import Estimates
from replicast.core.rounding import SLACK
from replicast.literature.audit import Audit
from replicast.literature.models.zcurve.curve import ZCurve
from replicast.literature.models.zcurve.histogram import histogram
from replicast.literature.words.audit import confidence
from replicast.numerics.tails import critical_z
from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.panel import DASHES, Panel
from replicast.render.figures.scales import as_percent, counts, linear, logarithmic, plain
from replicast.render.figures.style import BLUE, FAINT, GHOST, INK, ORANGE, PALE_BLUE, PALE_ORANGE
from replicast.render.phrases import in_100, interval_name, number, percent, span

_TALLEST_CURVE = 2.6
"""In multiples of the tallest bar. The unseen part can dwarf all that was seen."""


def z_curve(result: Audit, fit: ZCurve) -> Canvas:
    bars, threshold = histogram(result._findings, fit), fit.components.threshold
    canvas = Canvas(
        f"Of 100 significant results, {in_100(fit.err.value)} would be significant again in an "
        "exact repeat",
        f"That is plausibly {span(fit.err, percent)}. The curve implies that "
        f"{percent(fit.edr.value)} of all tests run were significant ({span(fit.edr, percent)}); "
        f"of those given here, {percent(fit.odr.value)} are.",
        f"A histogram of {len(result._findings):,} results by strength of evidence, with the "
        "fitted curve extended over the non-significant range.",
    )
    canvas.legend(
        Key("Reported", GHOST),
        *[Key("Reported as a bound", FAINT)] * bool(bars.bounded.any()),
        *[Key("Expected but not seen", PALE_ORANGE)] * (not fit.edr_from_significant),
        Key("Fit", BLUE, "line"),
        Key(interval_name(result.level), PALE_BLUE),
    )
    fine = np.linspace(0, bars.edges[-1], 161)
    x, curve, heights = (fine[1:] + fine[:-1]) / 2, fit.density(fine), bars.reported + bars.bounded
    # Past the strictest filter, every test that was run is seen.
    strictest = critical_z(min([fit.alpha, *fit.filters.clear]))
    seen_from = 0 if fit.edr_from_significant else strictest
    is_seen = x > seen_from
    tallest = max(heights.max(), curve.value[is_seen].max())
    top = 1.12 * max(tallest, min(curve.value.max(), _TALLEST_CURVE * tallest))
    scale = linear("Strength of the evidence (|z|)", 0, bars.edges[-1], margin=0)
    width = float(np.diff(bars.edges)[-1])
    label = f"Results in each {width:.2g} of |z|, for every 100 significant ones"
    panel = Panel(canvas, scale, counts(label, top, 100 * width), height=220)
    panel.bars(bars.edges, bars.reported, GHOST)
    panel.bars(bars.edges, bars.bounded, FAINT, base=bars.reported)
    expected = np.where(bars.edges[1:] < seen_from + SLACK, fit.density(bars.edges).value, 0)
    panel.bars(bars.edges, np.maximum(expected - heights, 0), PALE_ORANGE, base=heights)
    # Left of the threshold the band is so wide that, filled, it would hide the missing results.
    panel.band(x[is_seen], Estimates(*(part[is_seen] for part in astuple(curve))))
    unseen = slice(np.argmax(is_seen) + 1)
    panel.curve(x[unseen], curve.value[unseen], linestyle=DASHES)
    for limit in (curve.low, curve.high):
        panel.curve(x[unseen], limit[unseen], linewidth=1, linestyle=(0, (1, 2)))
    panel.upright(threshold, INK)
    panel.label(threshold, 0.97 * top, f"Significant (p < {plain(fit.alpha)}) →", INK)
    for place, level in enumerate(sorted(fit.filters.clear, reverse=True)):
        panel.upright(critical_z(level), ORANGE)
        words = f"{'All' if level == fit.filters.for_all else 'Some'} had to pass {plain(level)}"
        panel.label(critical_z(level), (0.88 - 0.09 * place) * top, words, ORANGE)
    rises = ", which rises above the frame" * bool(curve.high.max() > top)
    canvas.footnote(
        f"The dashed curve is extrapolated, and dotted lines mark its interval{rises}. "
        * bool(seen_from)
        + f"Beyond the axis lie {percent(bars.beyond)} of the significant results."
    )
    canvas.caution(confidence(result, fit))
    return canvas


def risk_against_alpha(result: Audit, fit: ZCurve) -> Canvas:
    target, safe, cautious = fit.safe_alpha
    goal, now = as_percent(target), fit.estimates["false_discovery_risk"]
    title = f"Counting only p < {number(safe, 2)} would hold the false discovery risk under {goal}"
    if math.isnan(safe):
        title = f"No stricter threshold would hold the false discovery risk under {goal}"
    elif safe == fit.alpha:
        title = (
            f"At p < {plain(fit.alpha)}, the false discovery risk is estimated to be under {goal}"
        )
    canvas = Canvas(
        title,
        "The risk is the largest share of significant results that can be false. At "
        f"p < {plain(fit.alpha)} it is {percent(now.value)} ({span(now, percent)})."
        + f" To be sure of the target, take {number(cautious, 2)}."
        * (cautious < safe),
        "A curve shows the risk against the threshold for significance.",
    )
    canvas.legend(Key("Estimate", BLUE, "line"), Key(interval_name(result.level), PALE_BLUE))
    alphas = np.geomspace(np.fmin(fit.alpha / 500, safe / 2), fit.alpha, 80)
    risk = fit.risk_at(alphas)
    x = logarithmic("Threshold for significance (α), stricter to the left", alphas[0], alphas[-1])
    y = linear("False discovery risk", 0, risk.high, 1.3 * target, form=as_percent)
    panel = Panel(canvas, x, y)
    panel.level(target, ORANGE)
    panel.band(alphas, risk)
    panel.dot(fit.alpha, risk.value[-1])
    if safe < fit.alpha:
        panel.dot(safe, target, ORANGE)
        panel.label(safe, target, f"α = {number(safe, 2)}", ORANGE, gap=7, bold=True)
    panel.label(fit.alpha, risk.value[-1], f"Now: {percent(now.value)}", BLUE, gap=7, bold=True)
    panel.label(alphas[0], target, f"Target: {goal}", ORANGE)
    canvas.caution(confidence(result, fit))
    return canvas
