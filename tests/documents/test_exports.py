"""What databases and reference managers export, and each article counted once."""

import json

import pandas as pd
import pytest
from pyarrow import parquet

import replicast
from replicast import InputError
from replicast.core.options import Options
from replicast.documents.inputs import read_findings

ABSTRACT = "Deaths were fewer with the drug (HR 0.78, 95% CI 0.65 to 0.94; p = 0.0084)."
EXPORTS = {
    "late.ris": "DB  - X\nAB  - {text}\nTY  - JOUR\nJO  - Lancet\nPY  - 2020\nDO  - {doi}\nER  -\n",
    "unended.ris": "TY  - JOUR\nAB  - {text}\nT2  - Lancet\nY1  - 2020//\nDO  - {doi}\n",
    "ovid.txt": (
        "<{n}>\nVN  - Ovid Technologies\nDB  - Ovid MEDLINE(R)\nAB  - {text}\n"
        "SO  - Lancet. 395(10):1-9, 2020 Mar.\nDO  - https://dx.doi.org/{doi}\n\n"
    ),
    "savedrecs.txt": "PT J\nSO Lancet\nAB It was so.\n   {text}\nDI {doi}\nPY 2020\nZB 0\nER\n\n",
    "refs.bib": (
        "@article{{key,\n Journal = {{{{Lancet}}}},\n year = 2020,\n doi = {{{doi}}},\n"
        " abstract = {{{tex}}}\n}}\n"
    ),
    "zotero.csv": 'K{n},journalArticle,2020,Lancet,{doi},"{text}"\n',
    "covidence.csv": 'A trial,"{text}",2020,Lancet,395,{doi},#{n},Yang 2020\n',
    "wos.tsv": "J\tLancet\t{text}\t2020\t{doi}\n",
}
HEADERS = {
    "zotero.csv": "Key,Item Type,Publication Year,Publication Title,DOI,Abstract Note\n",
    "covidence.csv": "Title,Abstract,Published Year,Journal,Volume,DOI,Covidence #,Study\n",
    "wos.tsv": "PT\tSO\tAB\tPY\tDI\n",
    "savedrecs.txt": "FN Clarivate Analytics Web of Science\nVR 1.0\n",
}


def export(name, count=2):
    tex = ABSTRACT.replace("%", r"\%").replace("=", "$=$")
    records = (
        EXPORTS[name].format(n=n, doi=f"10.1000/X{n}", text=ABSTRACT, tex=tex) for n in range(count)
    )
    return HEADERS.get(name, "") + "".join(records)


def read(*sources):
    return read_findings(sources, Options())


@pytest.mark.parametrize("name", EXPORTS)
def test_a_paper_for_each_record(found, small_pieces, name):
    assert [
        (f["doi"], f["journal"], f["year"], f["p"], f["ci"]) for f in found(name, export(name, 150))
    ] == [(f"10.1000/x{n}", "Lancet", 2020, 0.0084, [0.65, 0.94]) for n in range(150)]


@pytest.mark.parametrize(
    ("name", "records"),
    [
        ("ovid.txt", 60),
        ("wos.ciw", 5),
        ("scopus.bib", 3),
        ("eric_ovid.ris", 10),
        ("zotero.csv", 10),
    ],
)
def test_real_exports(shared, name, records):
    result = replicast.extract(shared / "data" / "text" / "exports" / name)
    assert (result.totals.documents, result.files[0].problem) == (records, None)
    assert result.to_frame()[["journal", "year"]].notna().all(axis=None)


def test_a_damaged_bibtex_entry_costs_only_itself(write):
    torn = export("refs.bib", 1) + "@article{torn,\n title = {Open\n" + export("refs.bib", 1)
    (file,) = replicast.extract(write("a.bib", torn)).files
    assert (file.findings, file.problem) == (2, "damaged")


def test_an_article_counts_once_in_every_export(write, tmp_path):
    for name in EXPORTS:
        write(f"in/{name}", export(name))
    write("in/a.nbib", f"PMID- 7\nAB  - {ABSTRACT}\nLID - 10.1000/x0 [doi]\n")
    write("in/by_pmid.ris", f"TY  - JOUR\nAB  - In all, {ABSTRACT}\nAN  - 7\nER  - \n")
    write("in/unnamed.ris", f"TY  - JOUR\nTI  - A trial\nAB  - {ABSTRACT}\nER  - \n")
    assert len(read(tmp_path / "in")) == 2
    replicast.extract(tmp_path / "in", output=tmp_path / "all.csv")
    assert len(read(tmp_path / "all.csv")) == 2


def test_a_paper_is_known_by_its_tests_and_a_supplement_adds_its_own(write, make):
    tests = [f"It rose, t({20 + n}) = 2.{n}5, p < .05." for n in range(8)]
    page = '<html><meta name="citation_doi" content="10.1000/x"><body><p>{}'.format
    files = [
        write("draft.txt", " ".join(tests[:6])),
        write("paper.html", page(" ".join(tests[:7]))),
        write("more.html", page("It fell, z = 3.10. It fell again, z = 3.20. " + tests[0])),
        write("other.txt", tests[7] + " " + tests[0]),
    ]
    findings = read(*files)
    assert findings.labels("paper").tolist() == ["10.1000/x"] * 9 + [str(files[-1])] * 2


def test_a_real_paper_in_two_formats(shared):
    pdf, html = (shared / "data" / "text" / f"nuijten2016.{form}" for form in ("pdf", "html"))
    assert len(read(pdf, html)) == max(len(read(pdf)), len(read(html)))


@pytest.mark.parametrize("parts", [None, "parts"])
def test_deleted_records_are_left_out(write, make, tmp_path, parts):
    update = make.article_set("<DeleteCitation><PMID Version='1'>11</PMID></DeleteCitation>")
    files = write("base.xml", make.trials(10, 3)), write("update.xml", update)
    result = replicast.extract(files, parts=parts and tmp_path / parts)
    assert (result.totals.findings, result.totals.checked, result.files[0].findings) == (2, 2, 2)
    for source in result, files, *[tmp_path / "parts"] * bool(parts):
        assert read(source).labels("paper").tolist() == ["10", "12"]


def test_a_foreign_table_among_papers_stops_nothing(write):
    notes, paper = write("notes.csv", "a,b\n1,2\n"), write("a.txt", ABSTRACT)
    findings = read(paper, notes)
    assert (len(findings), "notes.csv" in findings.account.notes[0]) == (1, True)
    with pytest.raises(InputError, match=r"notes\.csv"):
        read(write("b.csv", "z\n2.5\n"), notes)


def rewrite(part, change, without=()):
    record = json.loads(parquet.read_metadata(part).metadata[b"replicast"])
    change(record)
    table = parquet.read_table(part).drop_columns(list(without)).replace_schema_metadata()
    with parquet.ParquetWriter(part, table.schema) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"replicast": json.dumps(record)})


def test_parts_of_format_1_open_and_resume(write, tmp_path):
    def as_first_released(record):
        del record["format"]
        record["settings"]["version"] = "0.1.0"
        record["entries"][1]["complete"] = False
        for entry in record["entries"]:
            del entry["lost"], entry["deleted"]

    for name, z in ("a", 2.1), ("b", 2.2):
        write(f"in/{name}.txt", f"It rose, z = {z}0.")
    folder, parts = tmp_path / "in", tmp_path / "parts"
    replicast.extract(folder, parts=parts)
    newer = ("page", "table", "row_label", "column", "not_a_claim", "doi", "pmid", "explained_by")
    rewrite(parts / "part-000000.parquet", as_first_released, newer)
    assert read(parts).z.tolist() == [2.1, 2.2]
    write("in/c.txt", "It rose, z = 2.30.")
    result = replicast.extract(folder, parts=parts)
    assert (result.resumed, "earlier release" in result.account.notes[0]) == (1, True)
    pd.testing.assert_frame_equal(pd.read_parquet(parts), replicast.extract(folder).to_frame())
    rewrite(parts / "part-000000.parquet", lambda record: record.update(format=3))
    with pytest.raises(InputError, match="Upgrade replicast"):
        read(parts)
