"""Kvarven, Strømland and Johannesson (2020): 15 literatures of d, many all positive."""

import pandas as pd

import replicast


def test_no_literature_is_taken_for_ratios(shared):
    table = pd.read_csv(shared / "data" / "meta" / "kvarven.csv")
    for _, studies in table.groupby("literature"):
        pooled = replicast.meta(studies[["estimate", "se"]], complete=True).bayes.mean.value
        assert studies["estimate"].min() < pooled < studies["estimate"].max()
