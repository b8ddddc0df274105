"""Whole articles in markup: JATS, other XML, HTML and Word."""

import io
import re
import zipfile

from lxml import etree

from replicast.read.documents.document import (
    Contents,
    Document,
    Unreadable,
    damaged,
    doi_in,
    record_labels,
)
from replicast.read.documents.markup import Element, Flattened, parse_xml, text_of
from replicast.read.text import MOST_BYTES

# Word stores Greek letters and signs of the Symbol font under private codes.
_SYMBOL_FONT = str.maketrans(
    {
        0xF000 + ord(code): letter
        for code, letter in zip("abcdhmrt£³´-<=>±", "αβχδημρτ≤≥×−<=>±", strict=True)
    }
)
_INSERTED_SYMBOL = re.compile(r"<span style=font-family:Symbol>&#x00(\w\w);")
_WORD_PLACEHOLDER = re.compile(r"----(?:(?:foot|end)note\d+|media/[\w.]+)----")


def read_xml(data: bytes, name: str) -> Contents:
    """A JATS article, or the text of any other XML, such as TEI."""
    root = parse_xml(data, name)
    if root.find("front") is not None:
        return [jats_document(root, name)]
    flat = Flattened(name).add(root)
    return [Document(flat.text, {}, sections=flat.sections)]


def jats_document(article: Element, name: str) -> Document:
    def first(*paths: str) -> str:
        return next(filter(None, (text_of(article.find(f"front/{path}")) for path in paths)), "")

    flat = Flattened(name)
    for path in ("front/article-meta/abstract", "body", "back", "floats-group"):
        for part in article.findall(path):
            flat.add(part)
    identifier = "article-meta/article-id[@pub-id-type='{}']".format
    labels = record_labels(
        first(identifier("pmid")) or doi_in(first(identifier("doi"))),
        first("journal-meta//journal-title", "journal-meta/journal-id"),
        first("article-meta/pub-date[@pub-type='ppub']/year", "article-meta/pub-date/year"),
        article.get("article-type", "").split(),
    )
    return Document(flat.text, labels, sections=flat.sections)


def read_html(text: str, name: str) -> Contents:
    # Saved pages embed images as long attributes, at which libxml2 would otherwise stop.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, no_network=True)
    page = etree.fromstring(text.encode(), parser)
    if page is None:
        raise damaged(name, "HTML", "it has no elements")
    meta = {tag.get("name", "").lower(): tag.get("content", "") for tag in page.iter("meta")}

    def first(*names: str) -> str:
        return next(filter(None, map(meta.get, names)), "")

    labels = record_labels(
        first("citation_pmid") or doi_in(first("citation_doi", "dc.identifier")),
        first("citation_journal_title", "prism.publicationname"),
        first("citation_publication_date", "citation_date", "dc.date"),
        [kind] if (kind := first("citation_article_type", "dc.type")) else [],
    )
    etree.strip_elements(page, "head")
    flat = Flattened(name).add(page)
    return [Document(flat.text, labels, sections=flat.sections)]


def read_docx(data: bytes, name: str) -> Contents:
    from docx2python import docx2python
    from docx2python.iterators import iter_at_depth

    try:
        _check_archive(data, name)
        with docx2python(io.BytesIO(data), html=True, duplicate_merged_cells=False) as word:
            parts = (word.body, word.footnotes, word.endnotes)
            paragraphs = [paragraph for part in parts for paragraph in iter_at_depth(part, 4)]
    except (zipfile.BadZipFile, KeyError, etree.XMLSyntaxError) as error:
        raise damaged(name, "as a Word file", error) from error
    page = "".join(f"<div>{paragraph}</div>" for paragraph in paragraphs)
    page = _INSERTED_SYMBOL.sub(lambda code: f"<span>{chr(0xF000 + int(code[1], 16))}", page)
    page = _WORD_PLACEHOLDER.sub(" ", page).translate(_SYMBOL_FONT)
    return read_html(f"<body>{page}</body>", name)


def _check_archive(data: bytes, name: str) -> None:
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = [m for m in archive.infolist() if m.filename.endswith((".xml", ".rels"))]
    if sum(member.file_size for member in members) > MOST_BYTES:
        message = f"{name} unpacks to more than {MOST_BYTES // 1_000_000} MB. Split it."
        raise Unreadable("past a limit", message)
    # Word writes no entities, and docx2python would expand them.
    if any(b"<!ENTITY" in archive.read(member).replace(b"\0", b"") for member in members):
        raise damaged(name, "as a Word file", "it declares XML entities")
