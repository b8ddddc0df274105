"""Simulated input of any size for each command. Nothing was tuned to it."""

from pathlib import Path

import numpy as np
import pandas as pd

FIELDS = ["social", "cognitive", "economics"]


def _findings(rng, rows):
    n = np.round(20 + rng.lognormal(4.5, 1, rows))
    return {"p": 0.05 * rng.beta(0.4, 1.5, rows), "n": n, "field": rng.choice(FIELDS, rows)}


def _pairs(rng, rows):
    count = 12 * rows + 100
    field, n_o = rng.integers(3, size=count), np.round(20 + rng.lognormal(4, 0.8, count))
    effect = rng.standard_t(5, count) * 0.25 * (rng.random(count) < 0.3 + 0.2 * field)
    n_r, z_o = np.round(n_o * rng.uniform(1, 4, count)), rng.normal(effect * np.sqrt(n_o - 3))
    z_r = rng.normal(effect * rng.normal(0.8, 0.4, count) * np.sqrt(n_r - 3))
    table = {"field": np.take(FIELDS, field), "z_o": z_o, "n_o": n_o, "z_r": z_r, "n_r": n_r}
    return pd.DataFrame(table).query("abs(z_o) > 1.96").head(rows)


def _sentences(rng, rows):
    t = np.abs(rng.normal(2.6, 1.2, rows))
    return {"text": [f"Task {at} improved, t(58) = {t[at]:.2f}." for at in range(rows)]}


def _papers(rng, rows):
    """Abstracts of trials, each with its primary outcome and a harm."""
    ratio, size = np.exp(rng.normal(-0.25, 0.15, rows)), rng.integers(100, 5000, rows)
    texts = [
        f"We randomly assigned {size[at]} patients. The primary outcome was less common with the "
        f"drug (HR {ratio[at]:.2f}; 95% CI {ratio[at] / 1.2:.2f} to {ratio[at] * 1.2:.2f}). "
        f"Nausea was more common (P = {rng.uniform(0.001, 0.2):.3f})."
        for at in range(rows)
    ]
    return {"text": texts}


def _sites(rng, rows):
    se = rng.uniform(0.05, 0.3, rows)
    return {"estimate": rng.normal(0.2, np.hypot(se, 0.1)), "se": se}


def _tests(rng, rows):
    n, lift = rng.integers(2000, 20_000, rows), np.exp(rng.normal(0, 0.15, rows))
    control = {"control_n": n, "control_successes": rng.binomial(n, 0.05)}
    return control | {"treatment_n": n, "treatment_successes": rng.binomial(n, 0.05 * lift)}


MAKERS = {
    **dict.fromkeys(("forecast", "plan"), _findings),
    "review": _papers,
    **dict.fromkeys(("fit", "track-record", "check", "compare"), _pairs),
    **dict.fromkeys(("extract", "audit"), _sentences),
    "meta": _sites,
    "ab": _tests,
}


def write_input(verb: str, rows: int, folder: Path) -> Path:
    path = folder / f"{verb}_{rows}.csv"
    pd.DataFrame(MAKERS[verb](np.random.default_rng(rows), rows)).to_csv(path, index=False)
    return path
