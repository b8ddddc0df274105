"""Small files of every format, written by the tests themselves."""

import io
import zipfile
from types import SimpleNamespace

import pytest

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"


def pdf(*pages):
    """Each page is a list of lines, or None for a scanned one."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Courier>>"]
    for lines in pages:
        escaped = [line.replace("(", r"\(").replace(")", r"\)") for line in lines or ()]
        text = "BT /F 9 Tf 14 TL 40 750 Td " + " ".join(f"({line}) '" for line in escaped) + " ET"
        content = PICTURE if lines is None else text
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects)} 0 R"
            "/Resources<</Font<</F 3 0 R>>>>>>"
        )
    kids = " ".join(f"{5 + 2 * page} 0 R" for page in range(len(pages)))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def placed_pdf(*words):
    """One page of (x, y, text), or (x, y, text, size), in the order given."""
    shown = "".join(
        f") Tj /F {size[0] if size else 9} Tf 1 0 0 1 {x} {y} Tm ("
        + text.replace("(", r"\(").replace(")", r"\)")
        for x, y, text, *size in words
    )
    return pdf(["@"]).replace(b"(@) '", f"({shown}) Tj".encode("cp1252"))


def docx(body, prolog=""):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "word/document.xml",
            f'{prolog}<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>',
        )
    return file.getvalue()


def article(pmid, abstract, date="<Year>2019</Year>"):
    return (
        f"<PubmedArticle><MedlineCitation><PMID Version='1'>{pmid}</PMID><Article><Journal>"
        f"<JournalIssue><PubDate>{date}</PubDate></JournalIssue><Title>Trials</Title></Journal>"
        f"<ArticleTitle>A study</ArticleTitle><Abstract>{abstract}</Abstract><PublicationTypeList>"
        "<PublicationType>Journal Article</PublicationType>"
        "<PublicationType>Randomized Controlled Trial</PublicationType></PublicationTypeList>"
        "</Article><CommentsCorrectionsList><CommentsCorrections><PMID>1</PMID>"
        "</CommentsCorrections></CommentsCorrectionsList></MedlineCitation></PubmedArticle>\n"
    )


def article_set(*records):
    return f"<?xml version='1.0'?>\n<PubmedArticleSet>\n{''.join(records)}</PubmedArticleSet>\n"


def trials(first, count):
    """Records with one finding each, whose t has the PMID as its degrees of freedom."""
    abstract = "<AbstractText>Pain fell, t({}) = 2.50, p = .02. {}</AbstractText>".format
    return article_set(
        *(article(n, abstract(n, "More. " * 50)) for n in range(first, first + count))
    )


@pytest.fixture(scope="session")
def make():
    return SimpleNamespace(
        pdf=pdf,
        placed_pdf=placed_pdf,
        docx=docx,
        article=article,
        article_set=article_set,
        trials=trials,
    )


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def found(write):
    """The findings of a file, as JSON has them."""
    import replicast

    return lambda name, content: replicast.extract(write(name, content)).to_dict()["findings"]


@pytest.fixture
def small_pieces(monkeypatch):
    """Cut files as if they were a hundred times as large."""
    for module in ("job", "formats.records", "plain", "formats.text_column"):
        monkeypatch.setattr(f"replicast.documents.{module}.PIECE_SIZE", 10_000)
