"""Write the data set `simulated-labs`: twelve labs, each comparing two equal groups."""

from pathlib import Path

import numpy as np

MEAN, TAU, LABS = 0.2, 0.1, 12
DESTINATION = (
    Path(__file__).parents[1] / "src" / "replicast" / "core" / "data" / "simulated_labs.csv"
)


def main() -> None:
    rng = np.random.default_rng(2018)
    n = 2 * rng.integers(35, 160, LABS)
    se = 2 / np.sqrt(n)
    estimate = rng.normal(rng.normal(MEAN, TAU, LABS), se)
    rows = (f"Lab {chr(65 + i)},{estimate[i]:.4f},{se[i]:.4f},{n[i]}\n" for i in range(LABS))
    DESTINATION.write_text("lab,estimate,se,n\n" + "".join(rows), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
