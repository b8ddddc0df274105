"""Recall of the grammar against statcheck's coded results and two scrapes of medical abstracts.

`python -m benchmarks.accuracy_extraction misses|extras|findings [SEED [COUNT]]` prints a random
sample of that kind in context instead, for labelling.
"""

import csv
import gzip
import math
import random
import sys
from collections import Counter, defaultdict

import numpy as np

from benchmarks.timing import DATA
from replicast.documents.statistics import scan, tabulate

SCRAPES = {
    "Jager and Leek": ("jager_leek2014.csv", "pubmedID", "pvalue"),
    "Schimmack and Bartoš": ("schimmack_bartos2023.csv", "pmid", "p_value"),
}


def rows_of(name):
    csv.field_size_limit(sys.maxsize)
    opener = gzip.open if name.endswith(".gz") else open
    with opener(DATA / name, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def abstracts():
    rows = rows_of("text/jager_leek2014_abstracts.csv.gz")
    return {row["pubmedID"]: row["abstract"] for row in rows}


def psychology_papers():
    return {row["id"]: row["body"] for row in rows_of("text/psychsci_fulltexts.csv.gz")}


def agrees_with_coding(found, row):
    def coded(name):
        return float(row[name]) if row[name] else None

    if not (found.statistic and found.p):
        return False
    test = {"Chi2": "chi2", "Z": "z"}.get(row["test_type"], row["test_type"])
    df = [value for value in (found.statistic.df1, found.statistic.df2) if not math.isnan(value)]
    return (
        found.statistic.test == ("Q" if test.startswith("Q") else test)
        and df == [value for value in (coded("df1"), coded("df2")) if value is not None]
        and found.statistic.relation == row["test_comparison"].strip('"')
        and found.statistic.value == coded("test_value")
        and found.p.relation == row["p_comparison"].strip('"')
        and (found.p.relation == "ns" or found.p.p == coded("p"))
    )


def coded_results():
    rows = rows_of("text/statcheck_hand_coded.csv")
    for flag, kind in (("1", "APA"), ("0", "other")):
        wanted = [row for row in rows if row["extract_apa"] == flag]
        missed = [
            row
            for row in wanted
            if not any(agrees_with_coding(found, row) for found in scan(row["raw_result"]).found)
        ]
        print(f"statcheck's {kind} results: {len(wanted) - len(missed)} of {len(wanted)} as coded")
        for row in missed:
            coding = [row[name] for name in ("df1", "df2", "test_value", "p_comparison", "p")]
            print(f"    {row['raw_result']!r} is coded {' '.join(filter(None, coding))}")


def scraped(name, texts):
    """The values that a scrape lists for each abstract, without those it derived from intervals."""
    file, paper, column = SCRAPES[name]
    values = defaultdict(Counter)
    for row in rows_of(f"literature/{file}"):
        if row[paper] in texts and row.get("source_file", "p_values") == "p_values" and row[column]:
            values[row[paper]][_key(float(row[column]))] += 1
    return values


def _key(p):
    return float(f"{p:.6g}")


def values_found(one):
    return {_key(found.p.p) for found in one.found if found.p}


def disagreements(name, texts, scans):
    """Values that only the scrape has, and findings that only the grammar has."""
    values = scraped(name, texts)
    misses, extras = [], []
    for paper, listed in values.items():
        left = listed.copy()
        for found in scans[paper].found:
            if found.p and found.p.relation != "ns":
                key = next((k for k in map(_key, (found.p.p, found.p.floor)) if left[k]), None)
                if key is None:
                    extras.append((paper, found))
                else:
                    left[key] -= 1
        misses += [(paper, p) for p in left.elements()]
    return values, misses, extras


def in_context(text, start, end):
    return f"{text[max(start - 70, 0) : start]}«{text[start:end]}»{text[end : end + 30]}"


def described(found):
    reading, columns = tabulate([found])
    names = "test df1 df2 statistic estimate_scale estimate ci_low ci_high ci_level p_relation p"
    values = [columns[name][0] for name in names.split()]
    shown = [str(value) for value in values if value == value and value != ""]
    return " ".join([*shown, *found.labels, f"z {reading.z[0]:.1f}"])


def sample(kind, seed, count, texts, scans):
    if kind == "findings":
        items = [(paper, found) for paper in texts for found in scans[paper].found]
    else:
        which = 1 if kind == "misses" else 2
        items = [item for name in SCRAPES for item in disagreements(name, texts, scans)[which]]
    for paper, item in random.Random(seed).sample(items, min(count, len(items))):
        if kind == "misses":
            print(paper, item, [found.text for found in scans[paper].found if found.p])
        else:
            print(in_context(texts[paper], item.start, item.end), "=>", described(item))


def main(kind="", seed="0", count="200"):
    texts = abstracts()
    scans = {paper: scan(text) for paper, text in texts.items()}
    if kind:
        return sample(kind, int(seed), int(count), texts, scans)
    coded_results()
    for name in SCRAPES:
        values, misses, extras = disagreements(name, texts, scans)
        total = sum(listed.total() for listed in values.values())
        # The scrapes hold some abstracts twice, and so list values that are printed once.
        repeats = sum(p in values_found(scans[paper]) for paper, p in misses)
        print(
            f"{name}: {total:,} values, {1 - len(misses) / total:.2%} matched one to one; "
            f"{repeats} repeat a value that was found, {len(misses) - repeats} were not found "
            f"(recall {1 - (len(misses) - repeats) / (total - repeats):.2%}); "
            f"{len(extras)} more found"
        )
    found = [found for one in scans.values() for found in one.found]
    _, columns = tabulate(found)
    checked = ~np.isnan(columns["consistent"])
    print(f"{len(found):,} findings, {sum(len(one.unread) for one in scans.values())} unread")
    print(
        f"{checked.sum():,} checked: {1 - columns['consistent'][checked].mean():.2%} inconsistent, "
        f"{columns['decision_error'][checked].mean():.2%} decision errors"
    )
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
