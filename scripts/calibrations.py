"""Rebuild the shipped calibrations. Usage: python scripts/calibrations.py PAIRS_FOLDER"""

import sys
import tempfile
from pathlib import Path

import pandas as pd

import replicast

SHIPPED = Path(__file__).parents[1] / "src/replicast/replication/calibrations"


def all_pairs(folder, names=("corpus", "fred", "cochrane", "biology")):
    pairs = pd.concat([pd.read_csv(folder / f"{name}.csv") for name in names], ignore_index=True)
    # Cochrane's reviews are the work of unrelated teams, not of one project that chose findings.
    pairs.loc[pairs.project == "cochrane", "project"] = ""
    # A significant repeat has the direction that its authors' verdict gave it.
    pairs.loc[pairs.z_r.abs() > 1.96, "sign_known"] = 1
    return pairs


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    replicast.fit(
        folder / "rpp_pairs.csv",
        model="mixture",
        about="the Reproducibility Project: Psychology (2015)",
        save=SHIPPED / "rpp2015.json",
    )
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "all_pairs.csv"
        all_pairs(folder).to_csv(path, index=False)
        replicast.fit(
            path,
            about="psychology, the social sciences, medicine and biology",
            save=SHIPPED / "default.json",
        )
