"""A Word file, as it reads with its tracked changes accepted.

Its XML is renamed to the elements that `markup` knows, so that the same safe parser reads it and
exponents survive, in equations too.
"""

import io
import zipfile

from lxml import etree

from replicast.core.reading import MOST_BYTES
from replicast.documents.document import Contents, Unreadable, damaged, record_labels
from replicast.documents.fonts import SYMBOL_FONT
from replicast.documents.formats.markup import UNDERLINED, Element, Flattened, parse_xml, text_of

_PARTS = ("word/document", "word/footnotes", "word/endnotes")
_UNSEEN = ("del", "moveFrom", "Fallback", "rPr", "pPr", "tcPr", "hidden")
_RENAMED = {"tbl": "table", "tc": "td", "tab": "br", "cr": "br"}
_STYLES = {
    **dict.fromkeys(("superscript", "FootnoteReference", "EndnoteReference"), "sup"),
    "subscript": "sub",
    "Title": "h1",
    "Heading1": "h2",
}
_SYMBOLS = {base + code: sign for code, sign in SYMBOL_FONT.items() for base in (0, 0xF000)}


def read_docx(data: bytes, name: str) -> Contents:
    flat = Flattened(name)
    titles: list[str] = []
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        files = sorted(archive.infolist(), key=lambda file: file.filename)
        parts = [file for start in _PARTS for file in files if file.filename.startswith(start)]
        if not parts:
            raise damaged(name, "as a Word file", "it holds no document")
        if sum(part.file_size for part in parts) > MOST_BYTES:
            message = f"{name} unpacks to more than {MOST_BYTES // 1_000_000} MB. Split it."
            raise Unreadable("past a limit", message)
        for part in parts:
            root = _as_markup(parse_xml(archive.read(part), name))
            titles += map(text_of, root.iter("h1"))
            flat.add(root)
    except zipfile.BadZipFile as error:
        raise damaged(name, "as a Word file", error) from error
    return [flat.document(record_labels("", "", [], title=titles[0] if titles else ""))]


def _as_markup(root: Element) -> Element:
    for element in list(root.iter("*")):
        tag = element.tag.rpartition("}")[2]
        if tag != "t":
            # Only `t` holds text. Anything else is the indentation of the XML.
            element.text = None
        element.tail = None
        if tag in _RENAMED:
            element.tag = _RENAMED[tag]
        elif tag == "sym":
            element.text = _SYMBOLS.get(int(_attribute(element, "char") or "0", 16), "\ufffd")
        elif tag == "noBreakHyphen":
            element.text = "-"
        elif tag in (
            "vertAlign",
            "rFonts",
            "u",
            "pStyle",
            "rStyle",
            "vanish",
            "gridSpan",
            "vMerge",
        ):
            _apply_style(element, tag)
    etree.strip_elements(root, *(f"{{*}}{tag}" for tag in _UNSEEN))
    return root


def _apply_style(style: Element, tag: str) -> None:
    """A style sits in the properties of the run or the paragraph that it applies to."""
    _, owner, *_ = style.iterancestors()
    value = _attribute(style, "ascii" if tag == "rFonts" else "val")
    if tag == "gridSpan":
        owner.set("colspan", value)
    elif tag == "vMerge" and value != "restart":
        owner.set("merged", "yes")
    elif tag == "vanish" and value not in ("0", "false"):
        owner.tag = "hidden"
    elif value in _STYLES and owner.tag != "hidden":
        owner.tag = _STYLES[value]
    for text in owner.iterchildren("{*}t"):
        if value == "Symbol":
            text.text = (text.text or "").translate(_SYMBOLS)
        elif tag == "u" and value != "none":
            text.text = UNDERLINED.get(text.text or "", text.text)


def _attribute(element: Element, name: str) -> str:
    return element.get(element.tag.rpartition("}")[0] + "}" + name, "")
