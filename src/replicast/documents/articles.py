"""Whole articles in markup: JATS, other XML and HTML."""

from lxml import etree

from replicast.documents.document import Contents, Document, damaged, doi_in, record_labels
from replicast.documents.markup import Element, Flattened, parse_xml, text_of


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
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, no_network=True, collect_ids=False)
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
