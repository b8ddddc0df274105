"""Write the data set `simulated-pairs`. Nothing in it is a real study."""

from pathlib import Path

import numpy as np
import pandas as pd

REAL_SHARE = {"cognitive": 0.6, "social": 0.15, "economics": 0.35}
rng = np.random.default_rng(1)
rows = []
while len(rows) < 120:
    field, n_o = list(REAL_SHARE)[len(rows) % 3], int(20 + rng.lognormal(4, 0.8))
    is_real = rng.random() < REAL_SHARE[field]
    effect = rng.normal(0.15, 0.25) * is_real
    z_o = rng.normal(effect * np.sqrt(n_o - 3))
    if z_o > 1.96 or (z_o > 1.645 and rng.random() < 0.1):
        n_r = int(n_o * rng.uniform(1, 4))
        z_r = rng.normal(rng.normal(0.8 * effect, 0.08) * is_real * np.sqrt(n_r - 3))
        study, project = f"simulated-{len(rows) + 1}", f"simulated-{'abcd'[len(rows) % 4]}"
        rows.append((study, project, field, round(z_o, 3), n_o, round(z_r, 3), n_r))
columns = ["study", "project", "field", "z_o", "n_o", "z_r", "n_r"]
target = Path(__file__).parents[1] / "src/replicast/core/data/simulated_pairs.csv"
pd.DataFrame(rows, columns=columns).to_csv(target, index=False)
