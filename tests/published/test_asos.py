"""The ASOS Digital Experiments Dataset (Liu et al. 2021): snapshots of means, in four metrics."""

import numpy as np
import pandas as pd
import pytest

import replicast


def test_the_export_is_read_as_it_is(shared):
    path = shared / "data" / "ab" / "asos.csv.gz"
    keys = ["experiment_id", "variant_id", "metric_id"]
    last = pd.read_csv(path).sort_values("time_since_start").groupby(keys).tail(1)
    last = last.dropna().sort_index()
    result = replicast.ab(path)
    assert list(result.groups) == ["1", "2", "3", "4"]
    assert result.claimed == pytest.approx(np.log(last.mean_t / last.mean_c).to_numpy())
    for group in result.groups.values():
        assert 0 < group.forecast.value < group.winners.claimed
