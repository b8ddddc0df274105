"""How much of papers' tables `extract` reads, and whether two PDFs of one paper agree.

The papers are every second one of jats_tables/, and the second of the two regression PDFs. They
were set aside while the reader was written. The labels are model-labelled, from the headers alone.
"""

import gzip
import re
from collections import Counter

from lxml import etree

import replicast
from benchmarks.timing import DATA

TEXT = DATA / "text"
# For each paper and table, counted from 0: its columns of p-values or, after "r", its rows.
P_HEADERS = {
    "PMC2396624": {3: "3", 4: "3"},
    "PMC4608185": {0: "3", 1: "2 4 6", 2: "3"},
    "PMC4676364": {1: "3", 2: "6 7"},
    "PMC5086025": {3: "5"},
    "PMC5294576": {0: "r4 r5 r6"},
    "PMC5555437": {1: "4", 3: "9", 4: "7"},
    "PMC5721317": {1: "r5", 2: "3 4", 3: "3 6 9"},
    "PMC5856421": {0: "4", 1: "3", 2: "3", 3: "3", 4: "3"},
    "PMC5944439": {0: "3", 1: "5", 2: "3 6"},
}
# Each coefficient of regressions_b.pdf over its standard error, in thousandths.
COEFFICIENTS = """
    -327/152 -437/155 179/192 -296/185 -234/162 739/99 1623/640 228/152 268/152 -107/155 310/102
    412/118 350/76 588/101 261/90 412/78 739/65 -60/98 20/192 68/170 -7/167 491/206 87/159 290/82
    264/92 1540/319 1500/375 -87/63 -13/67 -101/92 -420/312 -267/311 -202/94 -302/317 38/317 59/92
    167/312 137/311 20/91 -400/309 -76/309 -25/93 -473/314 -189/314 1000/46 913/62 941/71 226/241
    127/240
"""
P_CELL = re.compile(r"(?:p ?=? ?)?[<>]? ?([01]?[.,·]\d+|1(?![\d.]))|NS", re.IGNORECASE)


def cells_of(table):
    """Each cell's text by its first row and column, laid out apart from the reader."""
    taken, cells = set(), {}
    for row, line in enumerate(table.iter("tr")):
        column = 0
        for cell in line:
            while (row, column) in taken:
                column += 1
            cells[row, column] = " ".join("".join(cell.itertext()).split())
            high, wide = (int(cell.get(span, 1)) for span in ("rowspan", "colspan"))
            taken |= {(row + r, column + c) for r in range(high) for c in range(wide)}
    return cells


def labelled_p_values(path):
    parser = etree.XMLParser(resolve_entities=False)
    tables = list(etree.fromstring(gzip.decompress(path.read_bytes()), parser).iter("table"))
    for number, places in P_HEADERS.get(path.name[:10], {}).items():
        for (row, column), text in cells_of(tables[number]).items():
            if (
                column
                and {str(column), f"r{row}"} & set(places.split())
                and (p := P_CELL.match(text))
            ):
                yield float(re.sub("[,·]", ".", p[1])) if p[1] else None


def p_cells():
    read = total = 0
    for path in sorted((TEXT / "jats_tables").iterdir())[1::2]:
        truth = Counter(labelled_p_values(path))
        in_tables = (f for f in replicast.extract(path).to_dict()["findings"] if f["table"])
        # A printed zero is read as a bound, half a unit of its last place.
        found = Counter(0 if "0.000" in f["text"] and f["p"] == 5e-4 else f["p"] for f in in_tables)
        read, total = read + (truth & found).total(), total + truth.total()
    return read, total


def coefficients():
    truth = Counter(tuple(map(int, pair.split("/"))) for pair in COEFFICIENTS.split())
    frame = replicast.extract(TEXT / "pdf" / "regressions_b.pdf").to_frame()
    pairs = (1000 * frame.loc[frame["table"].notna(), ["estimate", "se"]]).round()
    return (truth & Counter(map(tuple, pairs.to_numpy()))).total(), truth.total(), len(pairs)


def twins():
    def results(name):
        findings = replicast.extract(TEXT / "pdf" / name).to_dict()["findings"]
        return Counter((f["p_relation"], f["p"], f["statistic"], str(f["df"])) for f in findings)

    first, second = results("twin_preprint.pdf"), results("twin_published.pdf")
    return (first & second).total(), max(first.total(), second.total())


def main() -> None:
    print("Cells under a p header in JATS: {} of {} read".format(*p_cells()))
    print("Coefficients in a regression PDF: {} of {} read, among {} found".format(*coefficients()))
    print("Results on which twin PDFs agree: {} of {}".format(*twins()))


if __name__ == "__main__":
    main()
