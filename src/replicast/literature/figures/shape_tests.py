"""The p-curve, and each result's place beside the threshold."""

import numpy as np

from replicast.core.rounding import as_reported, is_significant
from replicast.literature.audit import Audit
from replicast.literature.words.shape_tests import table, together
from replicast.numerics.tails import critical_z
from replicast.render.figures.canvas import Canvas, Key
from replicast.render.figures.panel import DASHES, Panel
from replicast.render.figures.scales import as_percent, linear, plain, unmarked
from replicast.render.figures.style import BLUE, GHOST, GREEN, INK, ORANGE
from replicast.render.phrases import MISSING, counted

_MOST_DOTS = 150
_FARTHEST = 6.0


def p_curve(result: Audit) -> Canvas:
    curve, findings = result.tests.p_curve, as_reported(result._findings)
    outcomes = [(name, p) for name, _, _, p in table(result.tests).rows if p != MISSING]
    canvas = Canvas(
        together(result.tests, result.zcurve).partition(":")[0].removesuffix("."),
        "Real effects give more very small p-values than barely significant ones. "
        + "; ".join(f"{name}: p {'= ' * (p[0] != '<')}{p}" for name, p in outcomes)
        + ".",
        f"It shows how {counted(len(findings), 'result')} are spread in strength.",
    )
    if curve.results:
        canvas.legend(
            Key(f"These {counted(curve.results, 'result')}", GHOST),
            Key("If there is no effect", ORANGE, "dashes"),
            Key("If tests have 33% power", GREEN, "line"),
        )
        edges = np.linspace(0, curve.p_below, len(curve.shares) + 1)
        y = linear(
            "Share of the significant results", 0, curve.shares, curve.shares_at_33, form=as_percent
        )
        panel = Panel(canvas, linear("p-value (two-tailed)", edges, margin=0), y, height=150)
        panel.bars(edges, np.array(curve.shares), GHOST)
        panel.curve(edges[[0, -1]], [1 / len(curve.shares)] * 2, ORANGE, linestyle=DASHES)
        panel.curve((edges[:-1] + edges[1:]) / 2, curve.shares_at_33, GREEN)
    if len(findings) <= _MOST_DOTS or not curve.results:
        canvas.y += 12
        threshold, significant = critical_z(result.alpha), is_significant(findings, result.alpha)
        z = np.where(findings.z_low > 0, findings.z_low, findings.z_high)
        z = np.minimum(np.where(findings.is_bound, z, findings.z), threshold + _FARTHEST)
        x = linear(
            "Strength of each result (|z|)"
            + ". A hollow dot is a bound" * bool(findings.is_bound.any()),
            0,
            z,
            threshold + 2,
        )
        panel = Panel(canvas, x, unmarked(1), height=70)
        panel.upright(threshold, INK)
        # The golden ratio spreads neighbours evenly, so that none hides another.
        for rank, row in enumerate(np.argsort(z)[:: 1 + (len(z) - 1) // _MOST_DOTS]):
            height, colour = 0.1 + 0.6 * (rank * 0.618 % 1), BLUE if significant[row] else GHOST
            panel.dot(z[row], height, colour, 6, hollow=bool(findings.is_bound[row]))
        panel.label(threshold, 0.9, f"Significant (p < {plain(result.alpha)}) →", INK)
    return canvas
