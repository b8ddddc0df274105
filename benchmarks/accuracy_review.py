"""Sample sizes, main claims and flags against model-labelled samples, and planted errors.

The rules were written on papers whose identifier has an even CRC-32. All here have an odd one.
In review_labels.csv, `right` holds the place of the last character of each result of the primary
outcome; it is empty where there is none.
`python -m benchmarks.accuracy_review misses|flags` prints those in full.
"""

import csv
import random
import re
import sys
import zlib
from collections import Counter
from pathlib import Path

from scipy import stats

import replicast
from benchmarks import accuracy_extraction
from benchmarks.labelled_sizes import labelled_sizes
from benchmarks.timing import DATA
from replicast.documents.statistics.studies import stated_in


def is_held_out(name):
    return zlib.crc32(name.encode()) % 2 == 1


def share(name, count, total):
    low, high = stats.binomtest(count, total).proportion_ci()
    print(f"{name}: {count} of {total}, {count / total:.1%} ({low:.0%} to {high:.0%})")


def labelled_claims():
    with Path(__file__).with_name("review_labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {row["paper"]: [int(value) for value in row["right"].split()] for row in rows}


def reviews(abstracts, papers):
    table = {"paper": papers, "text": [abstracts[paper] for paper in papers]}
    return zip(papers, replicast.review(table).papers, strict=True)


def sample_sizes(show):
    tested = list(labelled_sizes("test"))
    abstracts = {one.paper: one for one in tested if one.is_abstract}
    texts = {name: one.text for name, one in abstracts.items()}
    counts = Counter()
    for name, paper in reviews(texts, list(texts)):
        n, right = paper.claims[0].n, [*map(sum, abstracts[name].totals)]
        outcome = "right" if n in right else "wrong" if n else "none"
        counts[bool(right), outcome] += 1
        if show and outcome != "right" and (n or right):
            print("   ", name, right, n, paper.claims[0].n_source)
    stated = sum(count for (is_stated, _), count in counts.items() if is_stated)
    share("Stated n right", counts[True, "right"], stated)
    print(f"    {counts[True, 'wrong']} wrong and {counts[True, 'none']} not found")
    share("    Given where none is stated", counts[False, "wrong"], counts.total() - stated)
    stretches = [one for one in tested if one.totals and not one.is_abstract]
    sizes = zip(stated_in([one.text for one in stretches]), stretches, strict=True)
    hits = sum(bool(size) and size.n in map(sum, one.totals) for size, one in sizes)
    share("Final n right in psychology papers without headings", hits, len(stretches))


def main_claims(abstracts, show):
    right, hits = labelled_claims(), 0
    for name, paper in reviews(abstracts, list(right)):
        first = next(iter(paper.main_claims), None)
        is_right = (
            any(first.start <= at < first.end for at in right[name]) if first else not right[name]
        )
        hits += is_right
        if show and not is_right:
            print("   ", name, right[name], first and (first.end - 1, first.why, first.sentence))
    share("Main claim right", hits, len(right))


def whole_papers():
    texts = accuracy_extraction.psychology_papers()
    files = {file.name.split(".")[0]: file for file in sorted(DATA.glob("text/jats*/*"))}
    return ({k: v for k, v in some.items() if is_held_out(k)} for some in (texts, files))


def flags(abstracts, show):
    texts, files = whole_papers()
    texts |= {name: text for name, text in abstracts.items() if is_held_out(name)}
    papers = replicast.review({"paper": list(texts), "text": list(texts.values())}).papers
    papers += replicast.review(*files.values()).papers
    flagged = [(paper, one) for paper in papers for one in paper.mismatches]
    explained = sum(len(paper.explained) for paper in papers)
    print(
        f"{sum(p.checked for p in papers):,} checked, {len(flagged)} flagged, {explained} explained"
    )
    for paper, one in flagged if show else ():
        print(Path(paper.document).name, f"«{one.text}» {one.p_computed:.2g}", one.sentence[:400])


def planted():
    """Change one p of a whole paper at a time, to the other side of .05 or by a factor of ten."""
    texts, _ = whole_papers()
    rng, copies = random.Random(0), {}
    for name, text in texts.items():
        found = replicast.extract(text=text).to_dict()["findings"]
        sound = [f for f in found if f["consistent"] and f["df"] and f["p_relation"] == "="]
        for one in rng.sample(sound, min(4, len(sound))):
            p = one["p"]
            flipped = rng.uniform(0.06, 0.9) if p < 0.05 else rng.uniform(0.001, 0.04)
            for kind, wrong in {
                "other side": flipped,
                "tenfold": p * 10 if p < 0.1 else p / 10,
            }.items():
                start, end = one["start"], one["end"]
                printed = re.sub(r"\bp ?= ?[\d.]*\d", f"p = {wrong:.3f}", text[start:end], count=1)
                if printed != text[start:end] and wrong >= 0.001:
                    copies[f"{name} {start} {kind}"] = text[:start] + printed + text[end:]
    found = replicast.extract({"paper": list(copies), "text": list(copies.values())}).to_frame()
    flagged = found[found.consistent.eq(False).fillna(False)]
    caught = {
        name
        for name, at in zip(flagged.paper, flagged.start, strict=True)
        if name.split()[1] == str(at)
    }
    for kind in ("other side", "tenfold"):
        counts = (sum(name.endswith(kind) for name in names) for names in (caught, copies))
        share(f"Planted errors caught, {kind}", *counts)


def main(show=""):
    abstracts = accuracy_extraction.abstracts()
    sample_sizes(show == "misses")
    main_claims(abstracts, show == "misses")
    if show != "misses":
        flags(abstracts, show == "flags")
        planted()


if __name__ == "__main__":
    main(*sys.argv[1:])
