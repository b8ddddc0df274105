"""Articles in JATS, other XML and HTML as running text, with exponents kept and sections marked."""

import re
from functools import lru_cache
from html.entities import html5

from lxml import etree

from replicast.documents.document import (
    Contents,
    Document,
    Unreadable,
    damaged,
    doi_in,
    record_labels,
)
from replicast.documents.sections import ABSTRACT, abstract_part, is_standard, section_name

Element = etree._Element
DEEPEST = 256

_BLOCKS = {
    *("p", "div", "li", "dd", "dt", "blockquote", "figcaption", "section", "article", "caption"),
    *("tr", "row", "table", "sec", "list-item", "fn", "para", "disp-formula", "label"),
}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "title", "head", "section-title"}
_SKIPPED = {
    *("script", "style", "template", "noscript", "nav", "svg", "annotation", "annotation-xml"),
    *("ref-list", "listBibl", "object-id", "sub-article", "trans-abstract"),
}
_SET_APART = {"abstract": ABSTRACT, "table-wrap": "Table", "table": "Table", "fig": "Figure"}
_MATH_JOINS = {"msup": "^", "mfrac": "/", "msubsup": "^"}
_ROLES = {
    "set apart": _SET_APART,
    "block": _BLOCKS | _HEADINGS,
    "cell": {"td", "th", "cell", "entry"},
    "underline": {"u", "underline"},
    "script": {"sup", "sub", "inf"},
    "math": _MATH_JOINS,
    "tex": {"tex-math"},
    "space": {"br", "break", "mspace"},
    "skipped": _SKIPPED,
}
UNDERLINED = {"<": "≤", ">": "≥"}
_SPACES = re.compile("  +")
_LONGEST_HEADING = 200
_TAKES_EXPONENT = re.compile(r"(?:(?<![\d.,·])10|\d ?[·.] 10|\d[.·]\d+·10|\d ?[eE])$")
_SIGNS = ("-", "−", "–", "‐", "+")
_NUMBERS = re.compile(r"\d[\d\s.,–-]*")
_TAKES_DF = re.compile(r"(?:(?<!\w)[tF]|[χΧX𝜒]\^2)$")


def parse_xml(data: bytes, name: str, encoding: str | None = None) -> Element:
    """Parse without entities, DTDs or the network, and to libxml2's depth of `DEEPEST`."""
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, no_network=True, load_dtd=False
    )
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise too_deep(name) from error
        raise damaged(name, "XML", error.msg) from error


def too_deep(name: str) -> Unreadable:
    message = f"{name} nests elements more than {DEEPEST} deep. Save it as plain text or PDF."
    return Unreadable("past a limit", message)


def text_of(element: Element | None) -> str:
    """One line of text."""
    if element is None:
        return ""
    text = Flattened("").add(element).text if len(element) else element.text or ""
    return _one_line(text) if "\n" in text else text.strip()


def _one_line(text: str) -> str:
    """Collapse white space as a browser does, which leaves thin and no-break spaces."""
    text = text.strip().replace("\n", " ").replace("\t", " ").replace("\r", " ")
    return _SPACES.sub(" ", text) if "  " in text else text


class Flattened:
    """The text of elements, with a blank line after each paragraph."""

    def __init__(self, name: str) -> None:
        self.sections: list[tuple[int, str]] = [(0, "")]
        self._name = name
        self._paragraphs: list[str] = []
        self._length = 0
        self._open: list[str] = []
        self._set_apart = ""
        self._in_cell = False

    @property
    def text(self) -> str:
        self._close()
        return "".join(self._paragraphs)

    def add(self, element: Element, depth: int = 0) -> "Flattened":
        if depth > DEEPEST:
            raise too_deep(self._name)
        tag, role = _role_of(element.tag)
        if role == "inline":
            self._add_inside(element, depth)
        elif role == "set apart" and not self._set_apart:
            self._add_set_apart(element, _SET_APART[tag], depth)
        elif role == "block" or tag in _BLOCKS:
            self._add_block(element, tag, depth)
        elif role == "cell" and self._set_apart:
            self._add_cell(element, depth)
        elif role == "underline" and element.text in UNDERLINED:
            self._open.append(UNDERLINED[element.text])
        elif role == "script":
            self._add_script(element, tag, depth)
        elif role == "math":
            self._add_math(element, tag, depth)
        elif role == "space":
            self._open.append(" ")
        elif isinstance(element, etree._Entity):
            # Only the names of single characters, such as &le;, mean anything here.
            self._open.append(html5.get(f"{element.name};", " "))
        elif role != "skipped" and not (role == "tex" and _has_sibling_math(element)):
            self._add_inside(element, depth)
        return self

    def _add_inside(self, element: Element, depth: int) -> None:
        if text := element.text:
            self._open.append(text)
        if not len(element):  # Most are leaves, and lxml's iterators are slow to make.
            return
        for child in element:
            self.add(child, depth + 1)
            if tail := child.tail:
                self._open.append(tail)

    def _inside(self, element: Element, depth: int) -> str:
        inner = Flattened(self._name)
        inner._add_inside(element, depth)
        return " ".join(inner.text.split())

    def _close(self) -> None:
        if not self._open:
            return
        if words := "".join(self._open).strip():
            paragraph = _one_line(words)
            self._paragraphs.append(paragraph + "\n\n")
            self._length += len(paragraph) + 2
        self._open.clear()

    def _begin(self, section: str) -> None:
        self._close()
        self.sections.append((self._length, section))

    def _add_set_apart(self, element: Element, section: str, depth: int) -> None:
        around = self.sections[-1][1]
        self._begin(section)
        self._set_apart = section
        self._add_inside(element, depth)
        self._set_apart = ""
        self._begin(around)

    def _add_cell(self, element: Element, depth: int) -> None:
        was_in_cell, self._in_cell = self._in_cell, True
        self._add_inside(element, depth)
        self._in_cell = was_in_cell
        self._open.append(" | ")

    def _add_block(self, element: Element, tag: str, depth: int) -> None:
        if self._in_cell:
            self._add_inside(element, depth)
            self._open.append(" ")
            return
        self._close()
        self._add_inside(element, depth)
        words = "".join(self._open)
        if len(words) < _LONGEST_HEADING:
            self._mark_section(" ".join(words.split()), element, tag)
        self._close()

    def _mark_section(self, words: str, element: Element, tag: str) -> None:
        if self._set_apart == ABSTRACT and tag in _HEADINGS and words.lower() != "abstract":
            self.sections.append((self._length, abstract_part(words)))
        elif words and not self._set_apart:
            is_main = tag == "h2" or (tag == "title" and _is_top_section(element.getparent()))
            if is_main or (tag != "li" and is_standard(words)):
                self.sections.append((self._length, section_name(words)))

    def _add_script(self, element: Element, tag: str, depth: int) -> None:
        script = self._inside(element, depth)
        before = "".join(self._open[-6:])[-80:].rstrip()
        # Indented XML puts a line break between a base and its script.
        while self._open and not self._open[-1].strip():
            self._open.pop()
        if self._open:
            self._open[-1] = self._open[-1].rstrip()
        after = (element.tail or "").lstrip()
        form = _superscript(before, script) if tag == "sup" else _subscript(before, script, after)
        self._open.append(form + " " * (element.text or "").endswith(" "))

    def _add_math(self, element: Element, tag: str, depth: int) -> None:
        parts = [Flattened(self._name).add(child, depth + 1).text.strip() for child in element]
        # A base with both scripts, such as partial eta squared, reads η^2p.
        self._open.append(
            _MATH_JOINS[tag].join(parts[:1] + parts[:0:-1][:1]) + "".join(parts[1:-1])
        )


@lru_cache(maxsize=1024)
def _role_of(tag: object) -> tuple[str, str]:
    """The name without its namespace, and the key of `_ROLES`. A comment's tag is no string."""
    if not isinstance(tag, str):
        return "", "skipped"
    name = tag.rpartition("}")[2].rpartition(":")[2]
    return name, next((role for role, names in _ROLES.items() if name in names), "inline")


def _superscript(before: str, script: str) -> str:
    if before.endswith(tuple(f"^{sign}" for sign in _SIGNS)):
        return script
    if script.startswith(_SIGNS) or _TAKES_EXPONENT.search(before[-12:]):
        return f"^{script}"
    if script == "2" and before[-1:].isalpha():
        return "^2"
    # A citation or a footnote mark must not become more digits of the number before it.
    return f" [{script}]" if _NUMBERS.fullmatch(script) else f" {script}"


def _subscript(before: str, script: str, after: str) -> str:
    is_df = after[:1] in ("=", "<", ">") and _NUMBERS.fullmatch(script)
    return f"({script})" if is_df and _TAKES_DF.search(before[-4:]) else script


def _is_top_section(section: Element | None) -> bool:
    parent = None if section is None else section.getparent()
    return parent is not None and parent.tag in ("body", "back")


def _has_sibling_math(element: Element) -> bool:
    """JATS often gives a formula twice, in TeX and in MathML."""
    neighbours = element.getprevious(), element.getnext()
    return any(other is not None and str(other.tag).endswith("}math") for other in neighbours)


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
