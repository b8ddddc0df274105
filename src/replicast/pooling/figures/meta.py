"""The figures of `meta`."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from replicast.core.estimates import Estimate, Estimates
from replicast.numerics.arrays import Floats, Ints
from replicast.numerics.tails import critical_z, with_limits
from replicast.pooling.meta import MetaResult
from replicast.pooling.pool import Pool
from replicast.pooling.shown import Display
from replicast.pooling.words.meta import clear_groups, new_range, pooled_rows
from replicast.pooling.words.meta_grade import grade
from replicast.pooling.words.meta_tables import form_of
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
from replicast.render.figures.scales import Scale, linear, logarithmic, unmarked
from replicast.render.figures.style import (
    BLUE,
    FAINT,
    GHOST,
    GREEN,
    INK,
    MUTED,
    ORANGE,
    PALE_BLUE,
    PAPER,
    WASH,
)
from replicast.render.likelihood import in_words
from replicast.render.phrases import counted, interval_name, p_of_test, with_interval
from replicast.render.result import Figures

_MOST_FORESTS = 60
_MOST_LEFT_OUT = 20
_CONTOURS = ((0.01, FAINT), (0.05, WASH), (0.1, PAPER))


def figures(result: MetaResult) -> Figures:
    if result.by:
        pools = result.pools[:_MOST_FORESTS]
        forests = {f"forest-{pool.name}": partial(_forest, result, pool) for pool in pools}
        return {"groups": partial(_groups, result), **forests}
    pool, drawn = result.pools[0], {"forest": _forest, "funnel": _funnel, "posterior": _posterior}
    drawn |= {"leave-one-out": _left_out} if pool.leave_one_out else {}
    return {name: partial(draw, result, pool) for name, draw in drawn.items()}


def _axis(result: MetaResult, *values: ArrayLike) -> Scale:
    """Laid out on the scale of the analysis, and labelled in ratios or correlations."""
    display = result.pools[0].display
    label = display.effect[0].upper() + display.effect[1:]
    if not display.measure and display.scale == "linear":
        label = f"Effect ({shorten(result.effect_name, 14, 1)})"
    scale = linear(label, *values)
    if display.scale == "linear":
        return scale
    low, high = display.back(np.clip([scale.low, scale.high], -50, 50)).tolist()
    is_wide = display.scale == "log" and high > 5 * low
    named = logarithmic("", low, high) if is_wide else linear("", low, high, margin=0)
    marks = zip(display.forth(named.ticks).tolist(), named.names, strict=True)
    inside = {tick: name for tick, name in marks if scale.low <= tick <= scale.high}
    return scale._replace(ticks=list(inside), names=list(inside.values()))


def _form(pool: Pool) -> Callable[[float], str]:
    form = form_of(pool)
    return lambda value: form(value).replace("-", "−")


def _forest(result: MetaResult, pool: Pool) -> Canvas:
    display, count, form = pool.display, len(pool.sites), _form(pool)
    reported = Estimates(*with_limits(pool.sites.estimate, pool.sites.se, result.level))
    title = f"{pooled_rows(pool)} put the average {display.effect} at "
    if pool.adjusted:
        title += f"{form(pool.face_value.value)}, or {form(pool.mean.value)} allowing for bias"
    else:
        title += with_interval(pool.face_value, form)
    canvas = Canvas(
        f"{brief(pool.name)}: {title}" if result.by else f"Together, {title}",
        f"{new_range(pool, form)} Lines are {interval_name(result.level)}s.",
        f"A forest plot of the {display.units}, whose own estimates run from "
        f"{form(reported.value.min())} to {form(reported.value.max())}.",
    )
    canvas.legend(
        Key("Each result on its own", MUTED, "o", hollow=True),
        Key("… in the light of the others" + ", at face value" * bool(pool.adjusted), BLUE, "o"),
    )
    main = "Allowing for bias" if pool.adjusted else "Average"
    summaries = {"At face value": Mark(pool.face_value, INK, "D", True)} if pool.adjusted else {}
    summaries[main] = Mark(pool.mean, INK, "D")
    summaries[f"A new {display.unit}"] = Mark(pool.prediction, GREEN, "s")
    if original := pool.original:
        claim = Estimate(*with_limits(original.estimate, original.se, result.level))
        summaries["The original"] = Mark(claim, ORANGE, "^")
    if pool.selection and pool.selection.fit:
        summaries["The step model"] = Mark(pool.selection.fit.mean, MUTED, "D", True)
    # A few very vague sites must not squeeze all the others into a line.
    limits = np.quantile(reported.low, 0.05), np.quantile(reported.high, 0.95)
    scale = _axis(result, 0, reported.value, limits, [mark.estimate for mark in summaries.values()])
    rows = [Row(n, [m], with_interval(m.estimate, form), n == main) for n, m in summaries.items()]
    order = np.argsort(-reported.value, kind="stable")
    if count > MOST_ROWS:
        blank = 14
        panel = draw_rows(canvas, scale, [*[Row("")] * (blank + 1), *rows], reference=0)
        _crowd(panel, pool, reported, order, np.linspace(0, blank - 0.5, count))
        canvas.footnote(f"The {count:,} results are sorted by size. The table names each.")
    else:
        sites = [
            Row(
                str(pool.sites.name[at]),
                [Mark(reported[at], MUTED, hollow=True), Mark(pool.bayes.shrunken[at])],
                with_interval(reported[at], form),
            )
            for at in order
        ]
        draw_rows(canvas, scale, [*sites, Row(""), *rows], height=18, reference=0)
        canvas.footnote(f"A {display.unit}'s numbers are its own estimate and interval.")
    canvas.caution(None if result.by else grade(result))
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


def _funnel(result: MetaResult, pool: Pool) -> Canvas:
    sites, display, form, p = pool.sites, pool.display, _form(pool), pool.small_study.egger_p
    significant = int((np.abs(sites.estimate) > critical_z(0.05) * sites.se).sum())
    test = "Egger's test needs three or more results of unequal precision."
    if not np.isnan(p):
        verdict = "differ" if p < 0.05 else "do not clearly differ"
        test = f"Small studies {verdict} from large ones (Egger's test, p {p_of_test(p, '= ')})."
    canvas = Canvas(
        f"Significant results: {significant:,} of {len(sites):,}",
        f"{test} A filter leaves a gap between the bands, where results are not significant.",
        "A funnel plot sets each estimate against its standard error, over bands of p-values.",
    )
    keys = [Key("p .10 to .05", _CONTOURS[1][1]), Key("p .05 to .01", _CONTOURS[0][1])]
    keys.append(Key("At face value", ORANGE, "dashes"))
    canvas.legend(*keys, *[Key("Allowing for bias", BLUE, "line")] * bool(pool.adjusted))
    y = linear(f"Standard error{display.on_scale}: precise results are at the top", 0, sites.se)
    x = _axis(result, sites.estimate, pool.mean.value, np.array([-2, 2]) * sites.typical_se)
    panel = Panel(canvas, x, y._replace(low=y.high, high=0), 220)
    panel.axes.yaxis.grid(False)
    for alpha, colour in _CONTOURS:
        reach = critical_z(alpha) * y.high
        panel.axes.fill([-reach, 0, reach], [y.high, 0, y.high], color=colour, linewidth=0)
    panel.upright(pool.face_value.value, ORANGE)
    if pool.adjusted:
        panel.curve([pool.mean.value] * 2, [0, y.high], BLUE, linewidth=1.2)
    panel.cloud(sites.estimate, sites.se, INK, len(sites))
    if pool.suspects and not sites.is_clustered:
        for at in np.flatnonzero(np.isin(sites.name, pool.suspects.sites))[:4]:
            words = f"{brief(sites.name[at])}: {form(sites.estimate[at])}"
            panel.label(sites.estimate[at], sites.se[at], words, gap=7)
    return canvas


def _left_out(result: MetaResult, pool: Pool) -> Canvas:
    each, form, whole = pool.leave_one_out, _form(pool), pool.reml.mean
    assert each
    order = np.argsort(-np.abs(each.mean.value - whole.value), kind="stable")[:_MOST_LEFT_OUT]
    unit = "cluster" if pool.three_level else pool.display.unit
    canvas = Canvas(
        f"Leaving out {brief(each.site[order[0]])} moves the average most: from "
        f"{form(whole.value)} to {form(each.mean.value[order[0]])}",
        f"Each row is the REML average at face value without one {unit}, with its "
        f"{interval_name(result.level)}.",
        f"Those averages run from {form(each.mean.value.min())} to {form(each.mean.value.max())}.",
    )
    rows = [Row("All", [Mark(whole, INK, "D")], with_interval(whole, form), bold=True)]
    for at in order:
        rows.append(Row(each.site[at], [Mark(each.mean[at])], with_interval(each.mean[at], form)))
    scale = _axis(result, [row.marks[0].estimate for row in rows])
    draw_rows(canvas, scale, rows, reference=whole.value)
    if len(each.site) > len(order):
        canvas.footnote(f"Shown are the {len(order)} of {len(each.site):,} that move it most.")
    return canvas


def _posterior(result: MetaResult, pool: Pool) -> Canvas:
    bayes, display, form = pool.bayes, pool.display, _form(pool)
    spread = with_interval(bayes.tau, Display().form(bayes.tau))
    canvas = Canvas(
        f"{'At face value, the' if pool.adjusted else 'The'} average {display.effect} is "
        f"{in_words(bayes.certainty)} to be {display.side(bayes.likelier_sign)}",
        f"It is {with_interval(bayes.mean, form)}"
        + f", but {with_interval(pool.mean, form)} allowing for bias" * bool(pool.adjusted)
        + f". True effects differ with a standard deviation{display.on_scale} of {spread}.",
        f"Curves show how plausible each value is for the average effect, the effect "
        f"{display.at_new} and the spread of effects.",
    )
    canvas.legend(
        Key("The average effect", BLUE, "line"),
        Key(interval_name(result.level), PALE_BLUE),
        Key(f"The effect {display.at_new}", GREEN, "dashes"),
    )
    tails = np.array([0.01, 0.99])
    reach = bayes.prediction_posterior.quantile(tails)
    scale = _axis(result, 0, reach, bayes.mean)
    start, end = bayes.mean_posterior.quantile(np.array([1e-4, 1 - 1e-4]))
    near = np.linspace(start, end, 150)
    x = np.union1d(np.linspace(scale.low, scale.high, 200), near.clip(scale.low, scale.high))
    panel = _density(canvas, scale, x, bayes.mean_posterior.pdf, bayes.mean, height=150)
    panel.curve(x, bayes.prediction_posterior.pdf(x), GREEN, linewidth=1.5, linestyle=DASHES)
    panel.upright(0, MUTED)
    panel.label(0, 0.97 * panel.y.high, "No effect")
    canvas.y += 14
    top, *limits = bayes.tau_posterior.quantile(
        np.array([1.98, 1 - result.level, 1 + result.level]) / 2
    )
    tau = Estimate(top, *limits)
    between = "clusters" if pool.three_level else display.units
    scale = linear(
        f"Standard deviation between {between}{display.on_scale}", 0, top, tau, margin=0.1
    )
    x = np.linspace(0, scale.high, 400)[1:]
    _density(canvas, scale, x, bayes.tau_posterior.pdf, tau, height=65)
    canvas.caution(grade(result))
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
    pools = sorted(result.pools, key=lambda pool: -pool.mean.value)
    shown, first = [pools[at] for at in evenly(len(pools))], pools[0]
    form = _form(shown[len(shown) // 2])
    canvas = Canvas(
        f"Of {counted(len(pools), 'group')}, the average is {clear_groups(result)}",
        f"Pooled by {brief(str(result.by))}{', allowing for bias' * bool(first.adjusted)}. A group "
        f"is clear when its {interval_name(result.level)} excludes the line of no effect.",
        f"A row for each group shows its average, from {form(first.mean.value)} down to "
        f"{form(pools[-1].mean.value)}.",
    )
    rows = []
    for pool in shown:
        marks = [Mark(pool.mean), Mark(pool.prediction, GREEN, "s", hollow=True)]
        if pool.original:
            marks.append(Mark(point(pool.original.estimate), ORANGE, "^"))
        rows.append(Row(pool.name, marks, with_interval(pool.mean, form)))
    keys = [
        Key("The average", BLUE, "o"),
        Key(f"A new {first.display.unit}", GREEN, "s", hollow=True),
    ]
    canvas.legend(*keys, *[Key("The original", ORANGE, "^")] * any(p.original for p in shown))
    ends = [mark.estimate for row in rows for mark in row.marks]
    draw_rows(canvas, _axis(result, 0, ends), rows, height=26, reference=0)
    note_thinning(canvas, len(pools), "groups")
    return canvas
