"""The figures of `meta`."""

from collections.abc import Callable
from functools import partial

import numpy as np

from replicast.core.estimates import Estimate, Estimates
from replicast.numerics.arrays import Floats, Ints
from replicast.numerics.tails import with_limits
from replicast.pooling.meta import MetaResult
from replicast.pooling.pools import Pool
from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.lettering import brief, shorten
from replicast.render.figures.panel import DASHES, RASTER_FROM, Panel
from replicast.render.figures.rows import (
    MOST_ROWS,
    Mark,
    Row,
    draw_rows,
    evenly,
    note_thinning,
    point,
)
from replicast.render.figures.scales import Scale, linear, unmarked
from replicast.render.figures.style import BLUE, GHOST, GREEN, INK, MUTED, ORANGE, PALE_BLUE
from replicast.render.likelihood import in_words
from replicast.render.phrases import counted, interval_name, number, span, with_interval


def figures(result: MetaResult) -> dict[str, Callable[[], Canvas]]:
    if result.by:
        return {"groups": partial(_groups, result)}
    pool = result.pools[0]
    return {
        "forest": partial(_forest, result, pool),
        "posterior": partial(_posterior, result, pool),
    }


def _axis(result: MetaResult) -> str:
    return f"Effect ({shorten(result.effect_name, 14, 1)})"


def _form(estimate: Estimate) -> Callable[[float], str]:
    """One number of decimals for a whole column, set by the width of its main interval."""
    width = estimate.high - estimate.low
    if not 1e-4 < width < 1e5:
        return number
    decimals = max(0, 1 - int(np.floor(np.log10(width))))
    return lambda value: f"{value:z,.{decimals}f}".replace("-", "−")


def _forest(result: MetaResult, pool: Pool) -> Canvas:
    bayes, count = pool.bayes, len(pool.sites)
    reported = Estimates(*with_limits(pool.sites.estimate, pool.sites.se, result.level))
    form = _form(bayes.mean)
    canvas = Canvas(
        f"Together, {count:,} sites put the average effect at {with_interval(bayes.mean, form)}",
        f"At a new site, expect a true effect from {span(bayes.prediction, form)}. Lines are "
        f"{interval_name(result.level)}s.",
        f"A forest plot of the sites, whose own estimates run from {form(reported.value.min())} "
        f"to {form(reported.value.max())}.",
    )
    canvas.legend(
        Key("Each site on its own", MUTED, "o", hollow=True),
        Key("… in the light of the others", BLUE, "o"),
    )
    summaries = [
        ("Average", Mark(bayes.mean, INK, "D")),
        ("A new site", Mark(bayes.prediction, GREEN, "s")),
    ]
    if original := pool.original:
        claim = Estimate(*with_limits(original.estimate, original.se, result.level))
        summaries.append(("The original", Mark(claim, ORANGE, "^")))
    if pool.selection and pool.selection.fit:
        summaries.append(("Allowing for selection", Mark(pool.selection.fit.mean, INK, "D", True)))
    # A few very vague sites must not squeeze all the others into a line.
    limits = np.quantile(reported.low, 0.05), np.quantile(reported.high, 0.95)
    ends = [mark.estimate for _, mark in summaries]
    scale = linear(_axis(result), 0, reported.value, limits, ends)
    rows = [
        Row(name, [m], with_interval(m.estimate, form), name == "Average") for name, m in summaries
    ]
    order = np.argsort(-reported.value, kind="stable")
    if count > MOST_ROWS:
        blank = 14
        panel = draw_rows(canvas, scale, [*[Row("")] * (blank + 1), *rows], reference=0)
        _crowd(panel, pool, reported, order, np.linspace(0, blank - 0.5, count))
        canvas.footnote(f"The {count:,} sites are sorted by estimate. The table names each.")
        canvas.caution(result.confidence)
        return canvas
    sites = [
        Row(
            str(pool.sites.name[at]),
            [Mark(reported[at], MUTED, hollow=True), Mark(bayes.shrunken[at])],
            with_interval(reported[at], form),
        )
        for at in order
    ]
    draw_rows(canvas, scale, [*sites, Row(""), *rows], height=18, reference=0)
    canvas.footnote("A site's numbers are its own estimate and interval.")
    canvas.caution(result.confidence)
    return canvas


def _crowd(panel: Panel, pool: Pool, reported: Estimates, order: Ints, y: Floats) -> None:
    """Too many sites to name, each as a hairline."""
    count = len(order)
    width = float(np.clip(120 / count, 0.15, 1))
    panel.axes.hlines(
        y,
        reported.low[order],
        reported.high[order],
        GHOST,
        linewidth=width,
        alpha=0.35,
        rasterized=count > RASTER_FROM,
    )
    panel.cloud(reported.value[order], y, MUTED, 4 * count)
    panel.cloud(pool.bayes.shrunken.value[order], y, BLUE, 4 * count)


def _posterior(result: MetaResult, pool: Pool) -> Canvas:
    bayes, form = pool.bayes, _form(pool.bayes.mean)
    canvas = Canvas(
        f"The average effect is {in_words(bayes.certainty)} to be {bayes.likelier_sign}",
        f"It is {with_interval(bayes.mean, form)}. True effects differ between sites with a "
        f"standard deviation of {with_interval(bayes.tau, form)}.",
        "Curves show how plausible each value is for the average effect, the effect at a new site "
        "and the spread between sites.",
    )
    canvas.legend(
        Key("The average effect", BLUE, "line"),
        Key(interval_name(result.level), PALE_BLUE),
        Key("The effect at a new site", GREEN, "dashes"),
    )
    tails = np.array([0.01, 0.99])
    reach = bayes.prediction_posterior.quantile(tails)
    scale = linear(_axis(result), 0, reach, bayes.mean)
    start, end = bayes.mean_posterior.quantile(np.array([1e-4, 1 - 1e-4]))
    near = np.linspace(start, end, 150)
    x = np.union1d(np.linspace(scale.low, scale.high, 200), near.clip(scale.low, scale.high))
    panel = _density(canvas, scale, x, bayes.mean_posterior.pdf, bayes.mean, height=150)
    panel.curve(x, bayes.prediction_posterior.pdf(x), GREEN, linewidth=1.5, linestyle=DASHES)
    panel.upright(0, MUTED)
    panel.label(0, 0.97 * panel.y.high, "No effect")
    canvas.y += 14
    top = bayes.tau_posterior.quantile(tails)[1]
    scale = linear("Standard deviation between sites (τ)", 0, top, bayes.tau, margin=0.1)
    x = np.linspace(0, scale.high, 400)[1:]
    _density(canvas, scale, x, bayes.tau_posterior.pdf, bayes.tau, height=65)
    canvas.caution(result.confidence)
    return canvas


def _density(
    canvas: Canvas,
    scale: Scale,
    x: Floats,
    pdf: Callable[[Floats], Floats],
    estimate: Estimate,
    height: float,
) -> Panel:
    density, inside = pdf(x), np.linspace(estimate.low, estimate.high, 150)
    panel = Panel(canvas, scale, unmarked(1.08 * density.max()), height)
    panel.axes.fill_between(inside, pdf(inside), color=PALE_BLUE, linewidth=0)
    panel.curve(x, density)
    return panel


def _groups(result: MetaResult) -> Canvas:
    pools = sorted(result.pools, key=lambda pool: -pool.bayes.mean.value)
    above = sum(pool.bayes.mean.low > 0 for pool in pools)
    below = sum(pool.bayes.mean.high < 0 for pool in pools)
    canvas = Canvas(
        f"Of {counted(len(pools), 'group')}, the effect is clearly positive in {above:,} and "
        f"clearly negative in {below:,}",
        f"Pooled by {brief(str(result.by))}. An effect is clear when its "
        f"{interval_name(result.level)} leaves out zero.",
        f"A row for each group shows its average effect, from {number(pools[0].bayes.mean.value)} "
        f"down to {number(pools[-1].bayes.mean.value)}.",
    )
    shown = [pools[at] for at in evenly(len(pools))]
    form = _form(shown[len(shown) // 2].bayes.mean)
    rows = []
    for pool in shown:
        marks = [Mark(pool.bayes.mean)]
        if pool.original:
            marks.append(Mark(point(pool.original.estimate), ORANGE, "^"))
        rows.append(Row(pool.name, marks, with_interval(pool.bayes.mean, form)))
    if any(pool.original for pool in shown):
        canvas.legend(Key("The repeats' average", BLUE, "o"), Key("The original", ORANGE, "^"))
    ends = [mark.estimate for row in rows for mark in row.marks]
    draw_rows(canvas, linear(_axis(result), 0, ends), rows, reference=0)
    note_thinning(canvas, len(pools), "groups")
    return canvas
