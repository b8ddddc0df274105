"""Passages of the public data with their model-labelled sample sizes.

In sample_size_labels.csv, `right` holds each fair total (enrolled, randomised or analysed), as
`300+500` where only its groups are stated and `40x3` for 40 in each of three. It is empty where
there is none. A `span` is a stretch of a psychology paper; the other rows are abstracts.
"""

import csv
import math
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy_extraction import abstracts, psychology_papers
from benchmarks.timing import DATA
from replicast.core.options import Options
from replicast.documents.document import Document, File
from replicast.documents.formats import pieces


class Labelled(NamedTuple):
    paper: str
    text: str
    totals: list[list[int]]
    is_abstract: bool = False


def totals_in(right):
    return [
        [math.prod(map(int, group.split("x"))) for group in total.split("+")]
        for total in right.strip("-").split()
    ]


def pubmed_abstracts():
    paths = [*DATA.glob("text/medline*"), *DATA.glob("text/pubmed*")]
    files = [File(path.name, str(path), path.stat().st_size) for path in paths]
    items = (
        i for file in files for piece in pieces(file, Options().layout, ()) for i in piece.read()
    )
    return {item.name: item.text for item in items if isinstance(item, Document)}


def labelled_sizes(use):
    """`use` is "fit" or "test"."""
    texts = pubmed_abstracts() | abstracts() | psychology_papers()
    with Path(__file__).with_name("sample_size_labels.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["use"] == use]
    for row in rows:
        span = slice(*map(int, row["span"].split(":"))) if row["span"] else slice(None)
        yield Labelled(
            row["paper"], texts[row["paper"]][span], totals_in(row["right"]), not row["span"]
        )
