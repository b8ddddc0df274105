"""Each format gives its findings, with their place and their record."""

import gzip

import pandas as pd
import pytest
from hypothesis import given, strategies as st
from lxml import etree

import replicast
from replicast.documents.formats.markup import text_of

SENTENCE = "Recall rose, t(28) = 2.20, p = .036."
MEDLINE = (
    "PMID- 11\nDP  - 2003 Nov-Dec\nAB  - METHODS: We tried. RESULTS: Recall rose, t(28) = 2.20,\n"
    "      p = .036.\nPT  - Journal Article\nJT  - Memory\n\nPMID- 12\nTI  - No abstract\n"
)
RIS = (
    "TY  - JOUR\nT2  - Memory\nPY  - 2003///\nDO  - https://doi.org/10.1000/ABC\n"
    f"AB  - We tried.\nAB  - {SENTENCE}\nER  - \n"
)


def pick(finding, *keys):
    return tuple(finding[key] for key in keys)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_spans_count_the_characters_of_the_file(found):
    text = f"Über\r\n\r\n2. RESULTS\r\n{SENTENCE}\r\n"
    (finding,) = found("paper.txt", text)
    assert text[finding["start"] : finding["end"]] == finding["text"] == "t(28) = 2.20, p = .036"
    assert pick(finding, "section", "df", "ci", "consistent") == ("Results", [28], None, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "text", "paper"),
    [("a.nbib", MEDLINE, "11"), ("a.txt", MEDLINE, "11"), ("a.ris", RIS, "10.1000/abc")],
    ids=["nbib", "medline as txt", "ris"],
)
def test_tagged_records(found, name, text, paper, encoding, newline):
    text = text.replace("Memory", "Mémoire et société").replace("\n", newline)
    (finding,) = found(name, text.encode(encoding))
    assert pick(finding, "document", "paper", "p", "df") == (paper, paper, 0.036, [28])
    assert pick(finding, "journal", "year") == ("Mémoire et société", 2003)
    assert finding["publication_type"] == "Journal Article"


@pytest.mark.parametrize("form", ["plain", "gzipped", "utf-16", "latin-1"])
def test_pubmed_xml(found, make, form):
    abstract = (
        '<AbstractText Label="AIM">To see.</AbstractText><AbstractText Label="RESULTS">It held '
        "(<i>P</i>&nbsp;= 3 × 10\n  <sup>-8</sup>).</AbstractText>"
    )
    book = (
        "<PubmedBookArticle><BookDocument><PMID>8</PMID><Book><BookTitle>Reviews</BookTitle>"
        "<PubDate><Year>2010</Year></PubDate></Book><PublicationType>Review</PublicationType>"
        f"<Abstract><AbstractText>{SENTENCE}</AbstractText></Abstract></BookDocument>"
        "</PubmedBookArticle><DeleteCitation><PMID>9</PMID></DeleteCitation>"
    )
    xml = make.article_set(
        make.article(7, abstract, "<MedlineDate>2003 Nov-Dec</MedlineDate>"), book
    )
    if form in ("utf-16", "latin-1"):
        xml = xml.replace("'1.0'", f"'1.0' encoding='{form.replace('latin', 'ISO-8859')}'")
        first, second = found("a.xml", xml.encode(form))
    elif form == "gzipped":
        first, second = found("a.xml.gz", gzip.compress(xml.encode()))
    else:
        first, second = found("a.xml", xml)
    assert pick(first, "paper", "year", "section") == ("7", 2003, "Abstract: Results")
    assert first["p"] == pytest.approx(3e-8)
    assert first["publication_type"] == "Randomized Controlled Trial"
    assert pick(second, "paper", "journal", "year", "publication_type") == (
        "8",
        "Reviews",
        2010,
        "Review",
    )


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>−8</sup>", "10^−8"),
        ("10<sup>-</sup><sup>8</sup>", "10^-8"),
        ("χ<sup>2</sup><sub>1</sub> = 4", "χ^2(1) = 4"),
        ("<i>F</i><sub>1,20</sub> = 4", "F(1,20) = 4"),
        ("F<sub>1</sub>(1, 20) = 4", "F1(1, 20) = 4"),
        ("p = .10<sup>3</sup>", "p = .10 [3]"),
        ("p = .03<sup>12,13</sup>", "p = .03 [12,13]"),
        ("p <u>&lt;</u> .03", "p ≤ .03"),
        ("<math><msup><mn>10</mn><mrow><mo>-</mo><mn>8</mn></mrow></msup></math>", "10^-8"),
        ("<math><msubsup><mi>η</mi><mi>p</mi><mn>2</mn></msubsup></math>", "η^2p"),
        ("a<!-- p = .01 -->b", "ab"),
    ],
)
def test_scripts_never_become_digits(markup, text):
    assert text_of(etree.fromstring(f"<x>{markup}</x>")) == text


def test_jats(found):
    xml = (
        '<article article-type="research-article"><front><journal-meta><journal-title>Memory'
        '</journal-title></journal-meta><article-meta><article-id pub-id-type="pmid">5</article-id>'
        "<pub-date><year>2012</year></pub-date><abstract><sec><title>Results</title><p>It rose "
        "(p = .01).</p></sec></abstract></article-meta></front><body>"
        "<sec><title>What we saw</title>"
        "<sec><title>Recall</title><p>It rose (p = .02).<table-wrap><table><tr><td>p = .03</td>"
        "<td>4</td></tr></table></table-wrap> It fell (p = .04).</p></sec></sec></body><back>"
        "<ref-list><ref>It works (p = .06)</ref></ref-list></back></article>"
    )
    for findings in found("a.nxml", xml), found("b.xml", f"<pmc-articleset>{xml}</pmc-articleset>"):
        assert [pick(f, "p", "section") for f in findings] == [
            (0.01, "Abstract: Results"),
            (0.02, "What we saw"),
            (0.03, "Table"),
            (0.04, "What we saw"),
        ]
        assert pick(findings[0], "paper", "journal", "year") == ("5", "Memory", 2012)


def test_html(write):
    page = (
        '<html><head><meta name="citation_doi" content="10.1000/x"><meta name="description" '
        'content="p = .9"></head><body><script>p = 0.5</script><img src="data:'
        + "A"
        * 11_000_000
        + '"><h2>Results</h2><p>It rose, <i>t</i>(28)&nbsp;=&nbsp;3.20, <i>p</i><.01.</p>'
        "<h2>References</h2><p>Cohen, J. (1994). The earth is round (p &lt; .05).</p></body></html>"
    )
    result = replicast.extract(write("a.html", page)).to_dict()
    (finding,) = result["findings"]
    assert pick(finding, "paper", "section", "statistic", "p") == (
        "10.1000/x",
        "Results",
        3.2,
        0.01,
    )


def test_word(found, make):
    body = (
        f"<w:p>{run('Results', '<w:b/>')}</w:p><w:p>{run('Counts differed, ')}"
        '<w:r><w:sym w:font="Symbol" w:char="F063"/></w:r>'
        + run("2", '<w:vertAlign w:val="superscript"/>')
        + f"{run('(1) = 4.')}{run('84, ')}{run('p', '<w:i/>')}{run(' &lt; ')}"
        f"<w:del><w:r><w:delText>.01</w:delText></w:r></w:del><w:ins>{run('.03')}</w:ins></w:p>"
    )
    (finding,) = found("a.docx", make.docx(body))
    assert pick(finding, "test", "statistic", "p", "section") == ("chi2", 4.84, 0.03, "Results")


def test_an_equation_in_word(found, make):
    equation = (
        '<oMath xmlns="http://schemas.openxmlformats.org/officeDocument/2006/math"><r><t>p=3×</t>'
        "</r><sSup><e><r><t>10</t></r></e><sup><r><t>-8</t></r></sup></sSup></oMath>"
    )
    (finding,) = found("a.docx", make.docx(f"<w:p>{run('It held, ')}{equation}</w:p>"))
    assert finding["p"] == pytest.approx(3e-8)


def test_a_result_that_crosses_a_page_of_a_pdf(found, make):
    pages = [
        ["Journal of Memory 12", "Results", "We looked.", "Recall rose, t(28) =", "Page 1"],
        ["Journal of Memory 12", "2.20, p = .036.", "That is all.", "Truly.", "Page 2"],
    ]
    (finding,) = found("a.pdf", make.pdf(*pages))
    assert pick(finding, "statistic", "p", "section") == (2.2, 0.036, "Results")


def test_a_raised_citation_in_a_pdf_is_no_digit(found, make):
    pdf = make.pdf(["It rose, p = .03@, and fell, p = .0412, as before."])
    raised = pdf.replace(b"@", b") Tj /F 6 Tf 4 Ts (12) Tj /F 9 Tf 0 Ts (")
    assert [finding["p"] for finding in found("a.pdf", raised)] == [0.03, 0.0412]


def test_a_table_with_a_text_column(found):
    table = (
        f'pmid\tJournal\tYear\tAbstract\n7\tMemory\t2003 Nov\t{SENTENCE}\n\tMemory\t\t"p = .2"\n'
    )
    for name in "a.tsv", "a.txt":
        first, second = found(name, table)
        assert pick(first, "document", "journal", "year", "row") == ("7", "Memory", 2003, 2)
        assert second["document"].endswith(f"{name}, row 3")


def test_frames_and_raw_text():
    frame = pd.DataFrame({"text": [SENTENCE, None], "arm": ["a", "b"]})
    table = replicast.extract(frame, SENTENCE, keep=["arm"]).to_frame()
    assert table["p"].tolist() == [0.036, 0.036]
    assert table["arm"].fillna("").tolist() == ["a", ""]


@given(st.lists(st.sampled_from([SENTENCE, " ", "\n\n", "\n", "Words. " * 90]), min_size=1))
def test_cutting_a_long_text_changes_nothing(parts):
    text = "We begin. " + " ".join(parts) + SENTENCE
    whole = replicast.extract(text).findings
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("replicast.documents.plain.PIECE_SIZE", 2000)
        cut = replicast.extract(text).findings
    assert cut.numbers("start").tolist() == whole.numbers("start").tolist()


@pytest.mark.parametrize(
    ("name", "documents", "journal", "year"),
    [
        ("medline_1000.nbib", 1000, "Archives of family medicine", 2000),
        ("pubmed_176.ris", 176, "Addictive behaviors", 2021),
        ("pubmed_result_2019.xml", 121, "Neurocritical care", 2013),
        ("jats", 10, "Journal of Medical Internet Research", 2011),
        ("nuijten2016.html", 1, "Behavior Research Methods", 2016),
        ("psychsci_0956797620955209.pdf", 1, "Psychol Sci", 2020),
    ],
)
def test_real_files(shared, name, documents, journal, year):
    result = replicast.extract(shared / "data" / "text" / name).to_dict()
    assert result["totals"]["documents"] == documents
    assert not any(file["problem"] for file in result["files"])
    assert (journal, year) in {pick(finding, "journal", "year") for finding in result["findings"]}


def test_old_medline_xml_agrees_with_a_whole_parse(shared):
    path = shared / "data" / "text" / "medline16n0902.xml.gz"
    tree = etree.fromstring(gzip.decompress(path.read_bytes()))
    totals = replicast.extract(path).totals
    assert totals.documents == len(tree.findall("MedlineCitation"))
    with_text = tree.xpath("MedlineCitation[Article/Abstract/AbstractText/text()]")
    assert totals.documents - totals.without_text == len(with_text)


@pytest.mark.parametrize(
    ("markup", "numbers"),
    [
        ('p = 0.03<xref ref-type="bibr">12</xref>', (None, None, 0.03)),
        ('<italic>p = 0.03</italic><xref ref-type="fn">1</xref>', (None, None, 0.03)),
        (
            "<math><mi>F</mi><mfenced><mn>1</mn><mn>40</mn></mfenced><mo>=</mo><mn>5.2</mn></math>",
            (5.2, [1, 40], None),
        ),
        (
            "<math><msub><mi>t</mi><mn>40</mn></msub><mo>=</mo><mn>2.5</mn></math>",
            (2.5, [40], None),
        ),
        (
            r"<alternatives><tex-math>$z=2.50$</tex-math><graphic/><math>z=2.50</math></alternatives>",
            (2.5, None, None),
        ),
        (
            r"<tex-math>\usepackage{x}\begin{document}$$p\le 0.01$$\end{document}</tex-math>",
            (None, None, 0.01),
        ),
    ],
)
def test_citations_and_formulas_in_jats(found, markup, numbers):
    (finding,) = found(
        "a.xml", f"<article><front/><body><p>It rose, {markup}.</p></body></article>"
    )
    assert pick(finding, "statistic", "df", "p") == numbers


def test_hidden_text_and_footnote_marks_in_word(found, make):
    mark = run("12", '<w:rStyle w:val="FootnoteReference"/>')
    hidden, shown = (
        run(" Old: p = .20.", "<w:vanish/>"),
        run(" So, p = .04.", '<w:vanish w:val="0"/>'),
    )
    findings = found(
        "a.docx", make.docx(f"<w:p>{run('It fell, p = .03')}{mark}{hidden}{shown}</w:p>")
    )
    assert [finding["p"] for finding in findings] == [0.03, 0.04]
