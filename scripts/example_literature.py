"""Write the data set `simulated-literature`: `python scripts/example_literature.py`."""

import numpy as np
import pandas as pd

from replicast.core.datasets import locate
from replicast.literature.models.worlds import World, as_printed

HABITS = {"per_paper": 2, "decimals": 3, "rounded": 0.3, "ceilings": 0.1}
JOURNALS = {
    "Careful Letters": (World(null_share=0.1, mean=3.2, sd=1.2, publication=0.6, **HABITS), 250),
    "General Reports": (World(publication=0.1, **HABITS), 110),
    "Bold Claims": (World(null_share=0.6, mean=1.3, sd=0.8, publication=0.01, **HABITS), 50),
}
SIGNIFICANT = 300


def journal(name: str, world: World, typical_n: int, rng: np.random.Generator) -> pd.DataFrame:
    table = pd.DataFrame(as_printed(world.publish(SIGNIFICANT, rng)))
    paper = pd.factorize(table["paper"])[0]
    return pd.DataFrame(
        {
            "paper": [f"{name[0]}{number + 1:03}" for number in paper],
            "journal": name,
            "year": rng.integers(2018, 2023, len(paper))[paper],
            "n": np.round(typical_n * rng.lognormal(0, 0.4, len(paper))).astype(int)[paper],
            "p": table["p"],
        }
    )


if __name__ == "__main__":
    generator = np.random.default_rng(2023)
    tables = [journal(name, *design, generator) for name, design in JOURNALS.items()]
    pd.concat(tables).to_csv(locate("simulated-literature"), index=False, lineterminator="\n")
