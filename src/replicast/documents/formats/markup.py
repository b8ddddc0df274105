"""Articles in JATS, other XML and HTML as running text, with exponents kept and sections marked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from html.entities import html5
from itertools import islice, takewhile

from lxml import etree

from replicast.documents.document import (
    CAPTION,
    MOST_COLUMNS,
    Cell,
    Document,
    PaperTable,
    Unreadable,
    damaged,
    table_of,
)
from replicast.documents.formats.latex import untex
from replicast.documents.sections import (
    ABSTRACT,
    REFERENCES,
    abstract_part,
    is_standard,
    section_name,
)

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
    "block": _BLOCKS | _HEADINGS | {"td", "th"},
    "underline": {"u", "underline"},
    "script": {"sup", "sub", "inf"},
    "math": {*_MATH_JOINS, "msub"},
    "fenced": {"mfenced"},
    "tex": {"tex-math"},
    "space": {"br", "break", "mspace"},
    "skipped": _SKIPPED,
}
_ROWS, _CELLS = ("{*}tr", "{*}row"), ("{*}td", "{*}th", "{*}cell", "{*}entry")
_LONGEST_CELL, _AROUND_TABLE = 3000, 3
_STYLES = (
    *("a", "span", "i", "b", "em", "strong", "small", "font", "abbr", "cite", "time", "button"),
    *("ul", "ol", "img", "xref", "italic", "bold", "sc", "ext-link", "named-content"),
)
UNDERLINED = {"<": "≤", ">": "≥"}
_SPANS = {"colspan", "rowspan", "cols", "rows", "namest", "morerows", "merged"}
_CITED = re.compile(r"references?__item|citation|ref-cit|bib-reference|ref-item")
_DIGITS = re.compile(r"\d{1,6}")
_SPACES = re.compile("  +")
_LONGEST_HEADING = 200
_TAKES_EXPONENT = re.compile(r"(?:(?<![\d.,·])10|\d ?[·.] 10|\d[.·]\d+·10|\d ?[eE])$")
_UNIT = re.compile(r"(?<![a-zA-Z])[cdmkµμn]?m$")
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


def without_styles(root: Element) -> Element:
    """Most elements only style their text, and libxml2 is far quicker to take them out."""
    for link in root.iter("xref", "a"):
        # The number of a citation is no further digit of the number before it.
        if (text := link.text) and text[0].isdigit() and _NUMBERS.fullmatch(text):
            previous, parent = link.getprevious(), link.getparent()
            before = parent.text if previous is None else previous.tail or previous.text  # type: ignore[union-attr]
            if before and before[-1].isdigit():
                link.text = f" [{text}]"
    etree.strip_tags(root, *_STYLES)
    return root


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


@dataclass
class _Grid:
    """A table's cells, and the paragraphs that its rows and its wrapper take."""

    caption: str
    first: int
    last: int = 0
    wrapper: tuple[int, int] | None = None
    header_rows: int = 0
    rows: list[list[Cell]] = field(default_factory=list)
    _below: dict[int, int] = field(default_factory=dict)
    """For a column, how many more rows its cell spans."""

    def add(self, line: Sequence[tuple[Cell, Element]], is_header: bool) -> None:
        row: list[Cell] = []

        def take_from_above() -> None:
            while self._below.get(len(row)) and len(row) < len(self.rows[-1]):
                self._below[len(row)] -= 1
                row.append(self.rows[-1][len(row)])

        for cell, element in line[:MOST_COLUMNS]:
            if self._below:
                take_from_above()
            if _SPANS.isdisjoint(element.keys()) or all(
                name not in _SPANS or (value, name[-4:]) == ("1", "span")
                for name, value in element.items()
            ):
                row.append(cell)
                continue
            if element.get("merged") and self.rows and len(row) < len(self.rows[-1]):
                cell = self.rows[-1][len(row)]
            columns, more_rows = _spans(element)
            if more_rows:
                self._below |= dict.fromkeys(range(len(row), len(row) + columns), more_rows)
            row += [cell] * columns
        take_from_above()
        self.header_rows += is_header and self.header_rows == len(self.rows)
        self.rows.append(row[:MOST_COLUMNS])


def _spans(cell: Element) -> tuple[int, int]:
    """How many columns it takes and how many further rows: in HTML, TEI or CALS."""

    def count(*names: str) -> int:
        digits = _DIGITS.search(next(filter(None, map(cell.get, names)), ""))
        return int(digits[0]) if digits else 0

    columns = count("colspan", "cols") or count("nameend") - count("namest") + 1
    more_rows = max(count("rowspan", "rows") - 1, count("morerows"))
    return min(max(columns, 1), MOST_COLUMNS), more_rows


def _lays_out_page(table: Element) -> bool:
    """Old pages and some manuscripts set their prose in a table."""
    if next(table.iterdescendants("{*}table", "h1", "h2"), None) is not None:
        return True
    rows = list(islice(table.iter(*_ROWS), 3))
    return len(rows) < 3 and sum(map(len, table.itertext())) > _LONGEST_CELL


class Flattened:
    """The text of elements, with a blank line after each paragraph."""

    def __init__(self, name: str) -> None:
        self.sections: list[tuple[int, str]] = [(0, "")]
        self._name = name
        self._paragraphs: list[str] = []
        self._length = 0
        self._open: list[str] = []
        self._set_apart = ""
        self._grids: list[_Grid] = []

    @property
    def text(self) -> str:
        self._close()
        return "".join(self._paragraphs)

    def document(self, labels: Mapping[str, str]) -> Document:
        text = self.text
        tables = [self._table(grid) for grid in self._grids]
        return Document(text, labels, sections=self.sections, tables=tables)

    def _table(self, grid: _Grid) -> PaperTable:
        """A caption is in the table's own wrapper, or else it is a paragraph next to the table."""
        paragraphs = self._paragraphs
        before = paragraphs[max(grid.first - _AROUND_TABLE, 0) : grid.first]
        after = paragraphs[grid.last : grid.last + _AROUND_TABLE]
        if grid.wrapper:
            before = paragraphs[grid.wrapper[0] : grid.first][:_AROUND_TABLE]
            after = paragraphs[grid.last : grid.wrapper[1]][:30]
        elif labelled := [at for at, words in enumerate(before) if CAPTION.match(words)]:
            before = before[labelled[-1] :]
        else:
            before = after[:1] if after and CAPTION.match(after[0]) else []
        notes = "".join(takewhile(lambda words: not CAPTION.match(words), after))
        return table_of(grid.caption or "".join(before), notes, grid.rows, grid.header_rows)

    def add(self, element: Element, depth: int = 0) -> "Flattened":
        if depth > DEEPEST:
            raise too_deep(self._name)
        tag, role = _role_of(element.tag)
        if role == "block":
            self._add_block(element, tag, depth)
        elif role == "inline":
            self._add_inside(element, depth)
        elif tag == "table" and _lays_out_page(element):
            self._add_block(element, tag, depth)
        elif role == "set apart" and not self._set_apart:
            self._add_set_apart(element, tag, depth)
        elif tag == "table":
            self._add_table(element, depth)
        elif role == "fenced":
            parts = ", ".join(self._inside(child, depth + 1) for child in element)
            self._open.append(element.get("open", "(") + parts + element.get("close", ")"))
        elif role == "tex":
            if not _has_sibling_math(element):
                self._open.append(untex((element.text or "").rpartition("\\begin{document}")[2]))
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
        elif role != "skipped":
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
        if not len(element):
            return " ".join((element.text or "").split())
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

    def _add_set_apart(self, element: Element, tag: str, depth: int) -> None:
        around = self.sections[-1][1]
        self._begin(_SET_APART[tag])
        self._set_apart = _SET_APART[tag]
        first, earlier = len(self._paragraphs), len(self._grids)
        (self._add_table if tag == "table" else self._add_inside)(element, depth)
        self._set_apart = ""
        self._begin(around)
        for grid in self._grids[earlier:] if tag == "table-wrap" else ():
            grid.wrapper = first, len(self._paragraphs)

    def _add_table(self, table: Element, depth: int) -> None:
        """A paragraph for each row, and a grid that knows where each cell stands in the text."""
        self._close()
        caption = next(table.iterchildren("{*}caption", "{*}head", "{*}title"), None)
        words = "" if caption is None else self._inside(caption, depth)
        self._open.append(words)
        self._close()
        grid = _Grid(words, len(self._paragraphs))
        for row in table.iter(*_ROWS):
            line, start = [], self._length
            for element in row.iter(*_CELLS):
                text = self._inside(element, depth + 2)
                line.append((Cell(text, start, start + len(text)), element))
                start += len(text) + 3
            self._paragraphs.append(" | ".join(cell.text for cell, _ in line) + "\n\n")
            self._length += len(self._paragraphs[-1])
            grid.add(line, is_header=str(row.getparent().tag).endswith("thead"))  # type: ignore[union-attr]
        grid.last = len(self._paragraphs)
        self._grids.append(grid)

    def _add_block(self, element: Element, tag: str, depth: int) -> None:
        if self.sections[-1][1] == REFERENCES and _CITED.search(element.get("class", "")):
            return
        if self._open:
            self._close()
        self._add_inside(element, depth)
        if not (words := "".join(self._open).strip()):
            return
        if len(words) < _LONGEST_HEADING and tag != "li":
            self._mark_section(" ".join(words.split()), element, tag)
        self._close()

    def _mark_section(self, words: str, element: Element, tag: str) -> None:
        if self._set_apart == ABSTRACT and tag in _HEADINGS and words.lower() != "abstract":
            self.sections.append((self._length, abstract_part(words)))
        elif words and not self._set_apart:
            is_main = tag == "h2" or (tag == "title" and _is_top_section(element.getparent()))
            if is_main or is_standard(words):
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
        if tag == "msub" and len(parts) == 2:
            following = element.getnext()
            after = "" if following is None else (following.text or "").strip()
            self._open.append(parts[0] + _subscript(parts[0], parts[1], after))
            return
        # A base with both scripts, such as partial eta squared, reads η^2p.
        self._open.append(
            _MATH_JOINS.get(tag, "").join(parts[:1] + parts[:0:-1][:1]) + "".join(parts[1:-1])
        )


@lru_cache(maxsize=1024)
def _role_of(tag: object) -> tuple[str, str]:
    """The name without its namespace, and the key of `_ROLES`. A comment's tag is no string."""
    if not isinstance(tag, str):
        return "", "skipped"
    name = tag.rpartition("}")[2].rpartition(":")[2]
    return name, next((role for role, names in _ROLES.items() if name in names), "inline")


def _superscript(before: str, script: str) -> str:
    if before.endswith(_SIGNS) and before[-2:-1] == "^":
        return script
    if script.startswith(_SIGNS) or _TAKES_EXPONENT.search(before[-12:]):
        return f"^{script}"
    if script == "2" and before[-1:].isalpha():
        return "^2"
    if script == "3" and _UNIT.search(before):
        return "^3"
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
    parent = element.getparent()
    return parent is not None and parent.find("{*}math") is not None
