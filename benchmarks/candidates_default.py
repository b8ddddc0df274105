"""The default pair model with each ingredient changed, and each project wholly unseen in turn."""

import pandas as pd

import replicast
from benchmarks.timing import DATA

CHANGES = {
    "as shipped": {},
    "no effect of field": {"field_sd": "0"},
    "no effect of project": {"project_sd": "0"},
    "bias alike at every z": {"bias_decline": "0"},
    "no erratic repeats": {"erratic_share": "0"},
    "biased results partly repeat": {"bias_spread": "half-normal(0.5)"},
    "groups differ in nulls too": {"null_loading": "1"},
}


def main():
    files = (DATA / "pairs" / f"{name}.csv" for name in ("corpus", "fred"))
    pairs = pd.concat(map(pd.read_csv, files), ignore_index=True)
    for name, prior in CHANGES.items():
        scores = replicast.track_record(pairs, by="project", prior=prior).scores["model"]
        print(
            f"{name:<30} Brier {scores.brier:.4f}  AUC {scores.auc:.3f}  slope {scores.slope:.2f}  "
            f"expected {scores.expected:.0f}, observed {scores.observed}"
        )
