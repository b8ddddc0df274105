"""Records in XML: PubMed's articles and books, old MEDLINE citations, and sets of JATS articles."""

import re
from collections.abc import Iterator

from replicast.documents.articles import jats_document
from replicast.documents.document import (
    Contents,
    Document,
    Failure,
    Note,
    Unreadable,
    record_labels,
)
from replicast.documents.markup import Element, parse_xml, text_of
from replicast.documents.sections import ABSTRACT, abstract_part

_START = re.compile(rb"<(PubmedArticle|PubmedBookArticle|MedlineCitation|article)[\s>]")
_PMID = re.compile(rb"<PMID[^>]*>(\d+)")
# A record leaves its file's declarations behind. With a DTD named, though never loaded,
# an entity such as &nbsp; stays a reference and is no error.
_OPENING = (
    b'<!DOCTYPE set SYSTEM "unused"><set xmlns:mml="http://www.w3.org/1998/Math/MathML" '
    b'xmlns:xlink="http://www.w3.org/1999/xlink">'
)


def read_xml_records(chunk: bytes, name: str, encoding: str | None) -> Contents:
    """Each record is parsed alone, so a damaged one costs only itself."""
    for record in split_records(chunk):
        try:
            yield read_record(record, name, encoding)
        except Unreadable as error:
            pmid = _PMID.search(record)
            place = f" The record is PMID {pmid[1].decode()}." if pmid else ""
            yield Failure(error.reason, f"{error}{place}")
    if b"<DeleteCitation" in chunk:
        yield Note("The lists of deleted citations in PubMed's update files were not applied.")


def split_records(chunk: bytes) -> Iterator[bytes]:
    end = 0
    while start := _START.search(chunk, end):
        # A record that was cut short ends where the next one starts.
        following = chunk.find(start[0], start.end())
        end = len(chunk) if following < 0 else following
        closing = b"</" + start[1] + b">"
        if (found := chunk.find(closing, start.end(), end)) >= 0:
            end = found + len(closing)
        yield chunk[start.start() : end]


def read_record(record: bytes, name: str, encoding: str | None = None) -> Document:
    root = parse_xml(_OPENING + record + b"</set>", name, encoding)[0]
    if root.tag == "article":
        article = jats_document(root, name)
        return article._replace(name=article.labels["paper"])
    return _citation(root)


def _citation(record: Element) -> Document:
    citation = record if record.tag == "MedlineCitation" else next(record.iterchildren("*"), record)
    parts = {child.tag: child for child in citation}
    if "Article" in parts:
        parts |= {child.tag: child for child in parts["Article"]}
    text, sections = "", [(0, ABSTRACT)]
    for part in parts["Abstract"].iterchildren("AbstractText") if "Abstract" in parts else ():
        label = part.get("Label", "")
        if label and label != "UNLABELLED":
            sections.append((len(text), abstract_part(label)))
            text += f"{label}: "
        text += text_of(part) + "\n"
    source = parts.get("Journal", parts.get("Book", citation))
    date = next(source.iter("PubDate"), source)
    types = parts.get("PublicationTypeList", citation).iterchildren("PublicationType")
    labels = record_labels(
        text_of(parts.get("PMID")),
        text_of(next(source.iterchildren("Title", "BookTitle"), None)),
        text_of(next(date.iterchildren("Year", "MedlineDate"), None)),
        [text_of(kind) for kind in types],
    )
    labels["title"] = text_of(parts.get("ArticleTitle"))
    return Document(text.rstrip(), labels, labels["paper"], sections)
