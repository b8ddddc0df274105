"""The text layer of a PDF."""

import re
import threading
from collections import Counter
from contextlib import closing

import pypdfium2 as pdfium

from replicast.documents.document import (
    Contents,
    Document,
    Failure,
    Note,
    Unreadable,
    damaged,
    doi_in,
    record_labels,
)

MOST_PAGES = 10_000
# PDFium may serve only one thread at a time, and the web page has several.
_PDFIUM = threading.Lock()
# A scan often carries a line or two of real text, such as a library's stamp.
_STAMP_LENGTH = 200
_EDGE_LINES = 2
# PDFium marks a hyphen at the end of a line with U+FFFE. These ones belong to the text.
_REAL_HYPHEN = re.compile(r"\ufffe(?=\d|tail|sided|square|value|inferior)|(?<=\d)\ufffe")
_DECIMALS = re.compile(r"[=<>≤≥]\s{0,3}[-−]?\d{0,4}[.·](\d{2,12})")
_SMALLER = 0.8
_DIGITS = re.compile(r"\d+")
_CITATION = re.compile(r"([A-Z][A-Za-z .&]{2,60}?)[,.]? +(?:doi:|\(?((?:19|20)\d\d)\b)")
_COPYRIGHT = re.compile(r"(?:©|Copyright|Published(?: online)?:?)[^\n]{0,40}?\b((?:19|20)\d\d)\b")


def read_pdf(data: bytes, name: str) -> Contents:
    pages, scans, subject = _read_pages(data, name)
    text = "\n".join(_without_running_heads(pages))
    if len(scans) > len(pages) / 2 or not text.strip():
        message = (
            f"{name} is a scanned PDF: {len(scans) or len(pages)} of its {len(pages)} pages have "
            "no text layer. Run it through OCR first, for example with ocrmypdf."
        )
        if len(scans) in (0, len(pages)):
            raise Unreadable("scanned PDF", message)
        yield Failure("scanned PDF", message)
    elif scans:
        numbers = ", ".join(map(str, scans[:10])) + ", …" * (len(scans) > 10)
        yield Note(f"{name}: pages that are scanned images were not read ({numbers}).")
    text = _REAL_HYPHEN.sub("-", text).replace("\ufffe", "")
    cited, dated = _CITATION.match(subject), _COPYRIGHT.search(pages[0])
    labels = record_labels(
        doi_in(subject) or doi_in(pages[0][:1500]),
        cited[1] if cited else "",
        (cited and cited[2]) or (dated[1] if dated else ""),
        [],
    )
    yield Document(text, labels)


def _read_pages(data: bytes, name: str) -> tuple[list[str], list[int], str]:
    """Each page's text, the numbers of the scanned pages, and the publisher's citation line."""
    pages, scans = [], []
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as pdf:
            if len(pdf) > MOST_PAGES:
                raise Unreadable("past a limit", f"{name} has over {MOST_PAGES:,} pages. Split it.")
            for number, page in enumerate(pdf, start=1):
                pages.append(_text(page.get_textpage()).replace("\r\n", "\n"))
                if len(pages[-1]) < _STAMP_LENGTH and _is_picture(page):
                    scans.append(number)
                page.close()
            return pages, scans, pdf.get_metadata_value("Subject")
    except pdfium.PdfiumError as error:
        if "password" in str(error):
            message = f"{name} is locked by a password. Save an unlocked copy."
            raise Unreadable("locked by a password", message) from error
        raise damaged(name, "as a PDF", str(error).rstrip(".")) from error


def _text(page: pdfium.PdfTextPage) -> str:
    """PDFium runs a raised citation into the number before it, so that .03¹² reads .0312."""
    text: str = page.get_text_range()
    parts, done, index = [], 0, 0
    for number in _DECIMALS.finditer(text):
        parts.append(text[done : number.start(1)])
        # PDFium counts in UTF-16 units.
        index += len(parts[-1].encode("utf-16-le")) // 2
        digits, done = number[1], number.end()
        heights = [_height(page, index + at) for at in range(len(digits))]
        cut = next((at for at, h in enumerate(heights) if 0 < h < _SMALLER * heights[0]), 0)
        parts.append(f"{digits[:cut]} [{digits[cut:]}]" if cut else digits)
        index += len(digits)
    return "".join(parts) + text[done:]


def _height(page: pdfium.PdfTextPage, index: int) -> float:
    character = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(page, index)
    if character < 0 or pdfium.raw.FPDFText_GetCharAngle(page, character):
        return 0
    _, bottom, _, top = page.get_charbox(character, loose=True)
    return float(top - bottom)


def _is_picture(page: pdfium.PdfPage) -> bool:
    images = page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE])
    bounds = (image.get_bounds() for image in images)
    covered: float = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > page.get_width() * page.get_height() / 2)


def _without_running_heads(pages: list[str]) -> list[str]:
    """Drop page numbers and running heads, which would cut a result that crosses a page."""
    split = [page.split("\n") for page in pages]
    edges = [
        {
            at: _DIGITS.sub("0", lines[at]).strip()
            for at in {*range(len(lines))[:_EDGE_LINES], *range(len(lines))[-_EDGE_LINES:]}
            if not re.search(r"[=<>≤≥%]|\.\d{1,3}\b", lines[at])
        }
        for lines in split
    ]
    seen = Counter(shape for edge in edges for shape in set(edge.values()))
    often = max(2, len(pages) / 4)
    return [
        "\n".join(line for at, line in enumerate(lines) if at not in edge or seen[edge[at]] < often)
        for lines, edge in zip(split, edges, strict=True)
    ]
