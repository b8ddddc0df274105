import math

import pytest

from replicast.documents.statistics import scan, tabulate


def _present(value):
    return None if value == "" or (isinstance(value, float) and math.isnan(value)) else value


@pytest.fixture(scope="session")
def read():
    """The findings of a text as dicts of their columns, with None for what is missing."""

    def rows_of(text):
        reading, columns = tabulate(scan(text).found)
        columns |= {"z": reading.z, "z_low": reading.low, "z_high": reading.high}
        rows = [
            dict(zip(columns, map(_present, values), strict=True))
            for values in zip(*(column.tolist() for column in columns.values()), strict=True)
        ]
        for row in rows:
            row["df"] = [df for df in (row["df1"], row["df2"]) if df is not None]
            row["ci"] = None if row["ci_low"] is None else [row["ci_low"], row["ci_high"]]
        return rows

    return rows_of
