"""Reading large tables, and writing a workbook against pandas."""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from replicast.core.options import Options
from replicast.documents.inputs import read_findings
from replicast.render.export import write_table


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def layouts(rows):
    rng = np.random.default_rng(0)
    z, se = rng.normal(1, 2, rows), rng.uniform(0.1, 0.5, rows)
    p = 2 * special.ndtr(-np.abs(z))
    return {
        "z": {"z": z},
        "p": {"p": p.round(4)},
        "estimate, se, p": {"estimate": z * se, "se": se, "p": p},
        "ratio, interval": {
            "OR": np.exp(z * se),
            "lower": np.exp((z - 1.96) * se),
            "upper": np.exp((z + 1.96) * se),
        },
    }


def main():
    with tempfile.TemporaryDirectory() as folder:
        frame = pd.DataFrame(np.random.default_rng(0).random((100_000, 18))).assign(
            paper="Lee 2015"
        )
        book = Path(folder, "out.xlsx")
        ours = seconds(lambda: write_table([frame], book))
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        theirs = 10 * seconds(lambda: frame[:10_000].to_excel(book, engine="xlsxwriter"))
        print(
            f"100,000 rows to xlsx: {ours:.2f} s, {megabytes:.0f} MB; pandas {theirs / ours:.1f}x"
        )
        for suffix, rows in ((".parquet", 10_000_000), (".csv", 300_000)):
            path = Path(folder, "table" + suffix)
            for name, columns in layouts(rows).items():
                frame = pd.DataFrame(columns)
                if suffix == ".csv":
                    frame.round(5).to_csv(path, index=False)
                else:
                    frame.to_parquet(path, use_dictionary=False, compression=None)
                took = seconds(lambda path=path: read_findings([path], Options()))
                print(f"{rows:>10,} rows of {suffix:8} {name:16} {took:.2f} s")


if __name__ == "__main__":
    main()
