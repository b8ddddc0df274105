"""Tables and flags against invented papers, which models wrote without seeing the reader.

A table in written/ is a caption, rows of cells (`<` and `^` continue a neighbour), `---` after the
header, notes, and a last line of its results. Their fields are estimate, limits, standard error,
statistic, df, p, and k for the value of no effect. `!` marks no claim, and `?` a doubtful one.
In papers.txt, double braces mark the p-values that were made wrong. PDFs need LibreOffice.
"""

import html
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from itertools import takewhile
from pathlib import Path

import replicast
from benchmarks.accuracy_review import share

WRITTEN = Path(__file__).with_name("written")
FIELDS = {"e": "estimate", "c": "ci", "s": "se", "t": "statistic", "d": "df", "p": "p"}
NO_EFFECT = {"ratio": 1, "difference": 0, "correlation": 0}
PROSE = "<p>The analyses below were planned in advance, and are described in the methods.</p>"


def marked_up(text):
    return re.sub(r"\^\{(.*?)\}", r"<sup>\1</sup>", html.escape(text, quote=False))


def grid_of(lines):
    header = lines.index("---")
    rows = [line.split("|") for line in lines if line != "---"]

    def cell(row, column):
        wide = 1 + len([*takewhile("<".__eq__, rows[row][column + 1 :])])
        high = 1 + len([*takewhile(lambda below: below[column] == "^", rows[row + 1 :])])
        spans = f'colspan="{wide}" rowspan="{high}" align="{"center" if column else "left"}"'
        return f"<td {spans}>{marked_up(rows[row][column])}</td>"

    lines = [
        f"<tr>{''.join(cell(r, c) for c, text in enumerate(row) if text not in ('<', '^'))}</tr>"
        for r, row in enumerate(rows)
    ]
    parts = f"<thead>{''.join(lines[:header])}</thead><tbody>{''.join(lines[header:])}</tbody>"
    return f'<table cellpadding="4" width="100%">{parts}</table>'


def results_in(line):
    for result in filter(None, map(str.strip, line[1:].split(";"))):
        fields = {}
        for field in result.lstrip("!? ").split():
            numbers = None if field == "pNS" else tuple(map(float, field[1:].split(",")))
            fields.setdefault(field[0], []).append(numbers)
        yield result[0] if result[0] in "!?" else "", fields


def tables_in(path):
    """Each one's caption, grid and notes as markup, and its results."""
    for block in path.read_text("utf-8").strip().split("\n\n"):
        caption, *lines, truth = block.split("\n")
        notes = "".join(f"<p>{marked_up(line[2:])}</p>" for line in lines if line.startswith("> "))
        grid = grid_of([line for line in lines if not line.startswith("> ")])
        yield marked_up(caption[2:]), grid, notes, list(results_in(truth))


def as_jats(tables, folder):
    wrap = "<table-wrap><label>Table {}</label><caption>{}</caption>{}{}</table-wrap>".format
    body = "".join(PROSE + wrap(number, *table[:3]) for number, table in enumerate(tables, 1))
    (path := folder / "tables.nxml").write_text(f"<article><body>{body}</body></article>", "utf-8")
    return path


def as_pdf(tables, folder):
    wrap = "<div><p><b>Table {}.</b> {}</p>{}{}</div>".format
    body = "".join(PROSE + wrap(number, *table[:3]) for number, table in enumerate(tables, 1))
    page = f'<html><meta charset="utf-8"><style>td {{font-size: 8pt}}</style><body>{body}'
    (folder / "tables.html").write_text(page, "utf-8")
    convert = ["soffice", "--headless", "--infilter=HTML (StarWriter)", "--convert-to", "pdf"]
    subprocess.run([*convert, "tables.html"], cwd=folder, check=True, capture_output=True)
    return folder / "tables.pdf"


def fields_of(finding):
    values = {key: finding[name] for key, name in FIELDS.items()}
    values["k"] = NO_EFFECT.get(finding["estimate_scale"])
    return {
        key: tuple(value) if isinstance(value, list) else (value,)
        for key, value in values.items()
        if value not in (None, [])
    }


def fits(found, result):
    """Every number of a finding belongs to one result. Without any, it must be an `NS`."""
    is_within = all(value in result.get(key, ()) for key, value in found.items())
    return is_within and (bool(found) or None in result.get("p", ()))


def score_tables(name, tables, path):
    claims = [f for f in replicast.extract(path).to_dict()["findings"] if not f["not_a_claim"]]
    counts = Counter()
    for number, (*_, results) in enumerate(tables, 1):
        found = [fields_of(f) for f in claims if f["table"] == f"Table {number}"]
        counts["found"] += len(found)
        counts["right"] += sum(any(fits(f, r) for mark, r in results if mark != "!") for f in found)
        for result in (result for mark, result in results if not mark):
            needs_p = any(result.get("p", ()))
            counts["results"] += 1
            counts["read"] += any(fits(f, result) and ("p" in f or not needs_p) for f in found)
    share(f"{name}, findings right", counts["right"], counts["found"])
    share(f"{name}, results read", counts["read"], counts["results"])


def score_flags():
    counts = Counter()
    for paper in (WRITTEN / "papers.txt").read_text("utf-8").strip("=\n").split("====="):
        paper = paper.replace("\n", "\n\n")
        errors = [mark.start() - 4 * at for at, mark in enumerate(re.finditer(r"\{\{", paper))]
        text = paper.replace("{{", "").replace("}}", "")
        findings = replicast.extract(text=text).to_dict()["findings"]
        flags = [finding for finding in findings if finding["consistent"] is False]
        true = sum(any(f["start"] <= place < f["end"] for place in errors) for f in flags)
        counts.update(errors=len(errors), flags=len(flags), true=true)
    share("Flags false", counts["flags"] - counts["true"], counts["flags"])
    share("Errors caught", counts["true"], counts["errors"])


def main():
    forms = {"JATS": as_jats} | ({"PDF": as_pdf} if shutil.which("soffice") else {})
    for path in sorted(WRITTEN.glob("*_tables.txt")):
        tables = list(tables_in(path))
        for form, write in forms.items():
            with tempfile.TemporaryDirectory() as folder:
                score_tables(f"{path.stem}, {form}", tables, write(tables, Path(folder)))
    score_flags()


if __name__ == "__main__":
    main()
