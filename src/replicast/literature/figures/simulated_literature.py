"""What audits of a simulated literature found, beside its truth."""

from collections.abc import Callable
from functools import partial

import numpy as np

from replicast.core.estimates import Estimate
from replicast.literature.simulated_audits import METHODS, RATES, SimulatedLiterature
from replicast.render.figures.canvas import Canvas
from replicast.render.figures.rows import Mark, Row, draw_rows
from replicast.render.figures.scales import shares
from replicast.render.phrases import counted, interval_name, percent

_HEADINGS = {"err": "Replication rate (ERR)", "edr": "Discovery rate (EDR)"}
_GUTTERS = (70.0, 128.0)


def figures(result: SimulatedLiterature) -> dict[str, Callable[[], Canvas]]:
    return {"recovery": partial(_recovery, result)} if len(result.estimates) else {}


def _recovery(result: SimulatedLiterature) -> Canvas:
    truth, scores, runs = result.world.truth, result.scores, len(result.estimates)
    found = scores[METHODS[0]]
    canvas = Canvas(
        f"Simulated: z-curve puts the replication rate at {percent(found['err'].mean)}, where the "
        f"truth is {percent(truth.err)}",
        f"The average estimate and {interval_name(result.level)} over "
        f"{counted(runs, 'literature')} of {result.n:,} significant results. The dashed line is "
        "the truth.",
        f"It puts the discovery rate at {percent(found['edr'].mean)}, where the truth is "
        f"{percent(truth.edr)}.",
    )
    for rate, averages in zip(RATES, np.swapaxes(result.estimates.mean(axis=0), 0, 1), strict=True):
        canvas.y += 4
        canvas.heading(f"{_HEADINGS[rate]}: truly {percent(getattr(truth, rate))}")
        rows = [
            Row(
                method,
                [Mark(Estimate(*mean))],
                f"holds the truth in {percent(scores[method][rate].coverage)}",
            )
            for method, mean in zip(METHODS, averages, strict=True)
        ]
        draw_rows(
            canvas, shares(""), rows, height=20, reference=getattr(truth, rate), gutters=_GUTTERS
        )
    return canvas
