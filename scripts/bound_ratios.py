"""Print `BOUND_RATIOS`: how far below a printed bound, such as p < .05, the actual p lies.

Usage: python scripts/bound_ratios.py DATA_FOLDER. It takes every bound that stands beside its
statistic or interval, and counts each paper once.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import replicast
from replicast.numerics.tails import p_from_z
from replicast.numerics.weighted import quantiles

TEXTS = (
    "psychsci_fulltexts.csv.gz",
    "jager_leek2014_abstracts.csv.gz",
    "statcheck_hand_coded.csv",
    "medline_1000.nbib",
)
data = Path(sys.argv[1])
found = pd.concat(replicast.extract(data / "text" / name).to_frame() for name in TEXTS)
found = found[found.p_relation.isin(["<", "<="])]
rpp = pd.read_csv(data / "pairs" / "rpp_data.csv", encoding="latin-1")
printed = rpp["Reported P-value (O)"].str.extract(r"^\s*<\s*(0?\.\d+)\s*$")[0].astype(float)
bounds = pd.concat(
    [
        pd.DataFrame({"paper": found.document, "bound": found.p, "p": p_from_z(found.z)}),
        pd.DataFrame({"paper": rpp["Study Num"], "bound": printed, "p": rpp["T_pval_USE..O."]}),
    ]
).query("p <= bound")
for least, most in ((0.001, 0.01), (0.01, 0.1)):
    some = bounds[bounds.bound.between(least, most, inclusive="right")]
    weights = 1 / some.groupby("paper").p.transform("size").to_numpy()
    log_ratios = np.log(some.bound / np.maximum(some.p, some.bound / 1e6)).to_numpy()
    ratios = np.exp(quantiles(log_ratios, (np.arange(16) + 0.5) / 16, weights / weights.sum()))
    print(f"{least}: {tuple(float(f'{r:.2g}') for r in ratios)},", end="  ")
    print(f"# {len(some)} bounds in {some.paper.nunique()} papers")
