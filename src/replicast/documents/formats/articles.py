"""Whole articles in markup: JATS, other XML and HTML."""

from lxml import etree

from replicast.documents.document import Contents, Document, Unreadable, damaged, record_labels
from replicast.documents.formats.markup import (
    Element,
    Flattened,
    parse_xml,
    text_of,
    without_styles,
)


def read_xml(data: bytes, name: str) -> Contents:
    """A JATS article, or the text of any other XML, such as TEI."""
    root = parse_xml(data, name)
    if root.find("front") is not None:
        return [jats_document(root, name)]
    if error := text_of(root.find(".//ERROR") if root.tag != "ERROR" else root):
        message = (
            f"{name} holds an error message, and no records ({error[:200]}). Download it again."
        )
        raise Unreadable("an error message", message)
    header = root.find("{*}teiHeader/{*}fileDesc")
    title, doi = (
        "" if header is None else text_of(header.find(f".//{{*}}{path}"))
        for path in ("title", "idno[@type='DOI']")
    )
    return [
        Flattened(name)
        .add(without_styles(root))
        .document(record_labels("", "", [], doi=doi, title=title))
    ]


def jats_document(article: Element, name: str) -> Document:
    def first(*paths: str) -> str:
        return next(filter(None, (text_of(article.find(f"front/{path}")) for path in paths)), "")

    flat = Flattened(name)
    for path in ("front/article-meta/abstract", "body", "back", "floats-group"):
        for part in article.findall(path):
            flat.add(without_styles(part))
    identifier = "article-meta/article-id[@pub-id-type='{}']".format
    labels = record_labels(
        first("journal-meta//journal-title", "journal-meta/journal-id"),
        first("article-meta/pub-date[@pub-type='ppub']/year", "article-meta/pub-date/year"),
        article.get("article-type", "").split(),
        pmid=first(identifier("pmid")),
        doi=first(identifier("doi")),
        title=first("article-meta/title-group/article-title"),
    )
    return flat.document(labels)


def read_html(text: str, name: str) -> Contents:
    # Saved pages embed images as long attributes, at which libxml2 would otherwise stop.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, no_network=True, collect_ids=False)
    page = etree.fromstring(text.encode(), parser)
    if page is None:
        raise damaged(name, "HTML", "it has no elements")
    meta = {tag.get("name", "").lower(): tag for tag in page.iter("meta")}

    def first(*names: str) -> str:
        return next(filter(None, (meta[n].get("content") for n in names if n in meta)), "")

    labels = record_labels(
        first("citation_journal_title", "prism.publicationname"),
        first("citation_publication_date", "citation_date", "dc.date"),
        [kind] if (kind := first("citation_article_type", "dc.type")) else [],
        pmid=first("citation_pmid"),
        doi=first("citation_doi", "prism.doi", "dc.identifier"),
        title=first("citation_title", "dc.title") or text_of(page.find("head/title")),
    )
    etree.strip_elements(page, "head")
    return [Flattened(name).add(without_styles(page)).document(labels)]
