"""The notations and the coded results in the public data."""

import csv
import json

import pytest

from replicast.read.statistics import is_line_format, scan_lines, tabulate


def test_every_notation(shared, read):
    cases = json.loads((shared / "cases/notation.json").read_text(encoding="utf-8"))
    for case in cases:
        rows = read(case["text"])
        assert len(rows) == len(case["findings"]), case["text"]
        for row, expected in zip(rows, case["findings"], strict=True):
            assert {key: row[key] for key in expected} == expected, case["text"]


def test_power_posing(shared):
    text = (shared / "data/literature/power_posing.txt").read_text(encoding="utf-8")
    assert is_line_format(text)
    found, unread = scan_lines(text)
    assert (len(found), unread) == (31, [])
    assert sum("one_tailed" in result.labels for result in found) == 4
    assert found[3].paper == "Bohns & Wiltermuth (2012), S1"
    assert all(text[result.start : result.end] == result.text for result in found)


def test_wetzels_lines_match_the_table(shared):
    text = (shared / "data/literature/wetzels2011.txt").read_text(encoding="utf-8")
    assert is_line_format(text)
    reading, columns = tabulate(scan_lines(text).found)
    with (shared / "data/literature/wetzels2011.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert columns["statistic"] == pytest.approx([float(row["t"]) for row in rows])
    assert (reading.z > 1.959964).sum() == 593
