"""The notations and the coded results in the public data."""

import csv
import gzip
import json

import pytest

from replicast.documents.statistics import is_line_format, scan, scan_lines, tabulate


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
    assert found[3].paper == found[4].paper == "Bohns & Wiltermuth (2012)"
    assert all(text[result.start : result.end] == result.text for result in found)


def test_wetzels_lines_match_the_table(shared):
    text = (shared / "data/literature/wetzels2011.txt").read_text(encoding="utf-8")
    assert is_line_format(text)
    reading, columns = tabulate(scan_lines(text).found)
    with (shared / "data/literature/wetzels2011.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert columns["statistic"] == pytest.approx([float(row["t"]) for row in rows])
    assert (reading.z > 1.959964).sum() == 593


def test_results_coded_for_statcheck(shared, read):
    with (shared / "data/text/statcheck_hand_coded.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["extract_apa"] == "1"]
    differing = []
    for row in rows:
        (found,) = read(row["raw_result"])
        df = [float(row[name]) for name in ("df1", "df2") if row[name]]
        p = row["p_comparison"].strip('"'), float(row["p"]) if row["p"] else None
        if (found["df"], found["statistic"], found["p_relation"], found["p"]) != (
            df,
            float(row["test_value"]),
            *p,
        ):
            differing.append(found["statistic"])
    # In these three the coding contradicts its own snippet: two wrong p-values and a missing df.
    assert (len(rows), differing) == (204, [14.59, 0.02, 38.73])


def test_scraped_p_values_of_medical_abstracts(shared):
    with gzip.open(
        shared / "data/text/jager_leek2014_abstracts.csv.gz", "rt", encoding="utf-8"
    ) as file:
        found = {
            (row["pubmedID"], one.p.p)
            for row in csv.DictReader(file)
            for one in scan(row["abstract"]).found
            if one.p
        }
    with (shared / "data/literature/jager_leek2014.csv").open() as file:
        scraped = {(row["pubmedID"], float(row["pvalue"])) for row in csv.DictReader(file)}
    assert len(scraped & found) > 0.99 * len(scraped)
