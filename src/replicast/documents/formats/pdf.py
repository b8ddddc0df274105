"""The text layer of a PDF.

A page's text keeps PDFium's indices for as long as the places of its words are needed: whatever is
to go becomes `_GONE`, and is taken out last.
"""

import re
import threading
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from ctypes import c_double
from itertools import accumulate, compress, islice
from math import cos, pi, sin
from statistics import median

import pypdfium2 as pdfium

from replicast.documents.document import (
    CAPTION,
    Contents,
    Document,
    Failure,
    Note,
    Unreadable,
    damaged,
    doi_in,
    record_labels,
)
from replicast.documents.fonts import LOST, SYMBOL_FONT, UNKNOWN, repaired
from replicast.documents.formats.pdf_tables import Word, tables_of

MOST_PAGES = 10_000
# PDFium may serve only one thread at a time, and the web page has several.
_PDFIUM = threading.Lock()
# A scan often carries a line or two of real text, such as a library's stamp.
_STAMP_LENGTH = 200
# A notice of copyright in the margin may take two lines before the head.
_EDGE_LINES = 3
# PDFium marks a hyphen at the end of a line with U+FFFE. These ones belong to the text.
_REAL_HYPHEN = re.compile(r"\ufffe(?=\d|tail|sided|square|value|inferior)|(?<=\d)\ufffe")
_DECIMALS = re.compile(r"[=<>≤≥]\s{0,3}[-−]?\d{0,4}[.·](\d{2,12})")
_SMALLER = 0.8
_GONE = "\uffff"
_UNITS = re.compile(r"[\U00010000-\U0010ffff]")
_HALF = re.compile(r"[\ud800-\udfff]")
_WORD = re.compile(r"[^\s\uffff][^\s\ufffe]*\ufffe?")
_CAPTION_LINE = re.compile(rf"^{CAPTION.pattern}", re.MULTILINE)
# A table may go on over a page without its caption.
_ROW = re.compile(
    r"\.\d{1,6}[)\]*∗%]{0,3} [-−–(<\[]{0,2}\d{0,6}\.\d[^\s,;]{0,12}(?<![.,;]\uffff)$", re.MULTILINE
)
_MARGIN_NUMBERS = (
    re.compile(r"^(\d{1,4})\.?(?: |\uffff?$\n?)", re.M),
    # A journal's system may number again the lines that their author has numbered.
    re.compile(r"^\uffff+(\d{1,4}) ", re.M),
    re.compile(r" (\d{1,4})(?= ?\uffff?$)", re.M),
)
_FEWEST_NUMBERED = {1: 5, 5: 3, 10: 3}
"""On a page, for each step that they may count in."""
_QUARTER = pi / 2
_NO_SIGN = re.compile(r"[\ue000-\uf8ff]")
_SYMBOLS = {0xF000 + code: sign for code, sign in SYMBOL_FONT.items()}
_NUMBERED_HEAD = re.compile(r"0 \D{12,}|\D{12,} 0")
_NO_HEAD = re.compile(rf"[=<>≤≥%]|\.\d{{1,3}}\b|^{CAPTION.pattern}")
_DIGITS = re.compile(r"\d+")
_CITATION = re.compile(r"([A-Z][A-Za-z .&]{2,60}?)[,.]? +(?:doi:|\(?((?:19|20)\d\d)\b)")
_COPYRIGHT = re.compile(r"(?:©|Copyright|Published(?: online)?:?)[^\n]{0,40}?\b((?:19|20)\d\d)\b")


def read_pdf(data: bytes, name: str) -> Contents:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as pdf:
            if len(pdf) > MOST_PAGES:
                raise Unreadable("past a limit", f"{name} has over {MOST_PAGES:,} pages. Split it.")
            pages, words, scans, title = _read_pages(pdf)
            subject = pdf.get_metadata_value("Subject")
    except pdfium.PdfiumError as error:
        if "password" in str(error):
            message = f"{name} is locked by a password. Save an unlocked copy."
            raise Unreadable("locked by a password", message) from error
        raise damaged(name, "as a PDF", str(error).rstrip(".")) from error
    document = _assembled(_without_running_heads(pages), words)
    text = document.text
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
    cited, dated = _CITATION.match(subject), _COPYRIGHT.search(pages[0])
    labels = record_labels(
        cited[1] if cited else "",
        (cited and cited[2]) or (dated[1] if dated else ""),
        [],
        doi=doi_in(subject) or _own_doi(pages[0]),
        title=title,
    )
    yield document._replace(labels=labels)


def _own_doi(first_page: str) -> str:
    """That of the article, and not of its data or its preregistration."""
    dois = map(doi_in, first_page.replace(_GONE, "").replace("\ufffe", "-").split())
    archives = ("10.17605/", "10.5281/", "10.6084/", "10.5061/", "10.7910/", "10.13039/")
    return next(
        (doi.removesuffix(".supp") for doi in dois if doi and not doi.startswith(archives)), ""
    )


def _assembled(pages: Sequence[str], words: Sequence[Sequence[Word]]) -> Document:
    """The text with its signs mended, and the tables' cells at their places in it."""
    starts = list(accumulate(map(len, pages), initial=0))
    whole = _REAL_HYPHEN.sub("-", "".join(pages)).replace("\ufffe", _GONE)
    gone = [found.start() for found in re.finditer(_GONE, whole)]
    text = _NO_SIGN.sub(LOST, repaired(whole.replace(_GONE, "")))

    def moved(at: int) -> int:
        return at - bisect_left(gone, at)

    def placed(start: int, page: Sequence[Word]) -> list[Word]:
        spans = ((word, moved(start + word.start), moved(start + word.end)) for word in page)
        return [word._replace(text=text[a:b], start=a, end=b) for word, a, b in spans if a < b]

    tables = tables_of(map(placed, starts, words))
    return Document(text, {}, tables=tables, pages=[moved(start) for start in starts[:-1]])


def _read_pages(pdf: pdfium.PdfDocument) -> tuple[list[str], list[list[Word]], list[int], str]:
    """Each page's text, its words if it may hold a table, the scanned pages, and the title."""
    pages, words, scans, title = [], [], [], ""
    glyphs: dict[tuple[int, int], str] = {}
    had_table = False
    for number, page in enumerate(pdf, start=1):
        letters = _Letters(page.get_textpage(), glyphs)
        letters.drop_citations()
        letters.drop_line_numbers()
        text = letters.text
        pages.append(text)
        has_table = _CAPTION_LINE.search(text.replace(_GONE, "")) or len(_ROW.findall(text)) > 2
        words.append(list(letters.words()) if has_table or had_table else [])
        had_table = bool(has_table)
        title = title or (letters.largest_lines() if number <= 2 else "")
        if len(text) < _STAMP_LENGTH and _is_picture(page):
            scans.append(number)
        page.close()
    return pages, words, scans, title


class _Letters:
    """A page's text, with one character for each of PDFium's units."""

    def __init__(self, page: pdfium.PdfTextPage, glyphs: dict[tuple[int, int], str]) -> None:
        self._page, self._glyphs = page, glyphs
        self._box, self._x, self._y = pdfium.raw.FS_RECTF(), c_double(), c_double()
        text: str = page.get_text_range(errors="surrogatepass")
        text = _UNITS.sub(lambda pair: unicodedata.normalize("NFKC", pair[0])[0] + _GONE, text)
        text = text.replace("\r", _GONE)
        self.text = _HALF.sub(
            self._glyph, text.translate(_SYMBOLS) if _NO_SIGN.search(text) else text
        )

    def _glyph(self, half: re.Match[str]) -> str:
        """Half a character names nothing, but the same letter always has the same outline."""
        left, bottom, right, top = self._page.get_charbox(self._index(half.start()))
        height = self.word(half.start(), half.end()).height or 1
        shape = round(50 * (right - left) / height), round(50 * (top - bottom) / height)
        return self._glyphs.setdefault(shape, chr(UNKNOWN[len(self._glyphs) % 1000]))

    def _index(self, at: int) -> int:
        return max(int(pdfium.raw.FPDFText_GetCharIndexFromTextIndex(self._page, at)), 0)

    def _erase(self, spans: Sequence[tuple[int, int]]) -> None:
        if spans:
            letters = list(self.text)
            for start, end in spans:
                letters[start:end] = _GONE * (end - start)
            self.text = "".join(letters)

    def word(self, start: int, end: int) -> Word:
        raw, page, box = pdfium.raw, self._page.raw, self._box
        first, last = self._index(start), self._index(end - 1)
        raw.FPDFText_GetCharOrigin(page, first, self._x, self._y)
        x, y, angle = self._x.value, self._y.value, raw.FPDFText_GetCharAngle(page, first)
        # Italics are often upright letters that lean, which PDFium reports as a small angle.
        angle = round(angle / _QUARTER) % 4 * _QUARTER
        along, across = cos(angle), -sin(angle)
        raw.FPDFText_GetLooseCharBox(page, first, box)
        height = box.top - box.bottom if abs(along) > 0.5 else box.right - box.left
        raw.FPDFText_GetLooseCharBox(page, last, box)
        right = max(box.left * along, box.right * along) + max(
            box.top * across, box.bottom * across
        )
        return Word("", start, end, x * along + y * across, right, x * across - y * along, height)

    def words(self) -> Iterator[Word]:
        for found in _WORD.finditer(self.text):
            yield self.word(found.start(), found.start() + len(found[0].rstrip(_GONE)))

    def largest_lines(self) -> str:
        """The title, where some lines near the top are larger than the rest."""
        lines = list(
            islice(
                re.finditer(r"^.{0,40}?([^\W\d]{3}).*? [^\W\d]{2}.*", self.text, re.MULTILINE), 40
            )
        )
        heights = [self.word(*line.span(1)).height for line in lines]
        tall = max(
            (h for h, line in zip(heights, lines, strict=True) if len(line[0]) > 25), default=0
        )
        if not tall or tall < 1.15 * median(heights):
            return ""
        title = " ".join(
            line[0] for h, line in zip(heights, lines, strict=True) if abs(h - tall) < 0.03 * tall
        )
        return title.replace(_GONE, "").replace("\ufffe", "-")[:300]

    def drop_citations(self) -> None:
        """PDFium runs a raised citation into the number before it, so that .03¹² reads .0312."""
        raised = []
        for number in _DECIMALS.finditer(self.text):
            start, end = number.span(1)
            first = self.word(start, start + 1)

            def is_raised(at: int, first: Word = first) -> bool:
                digit = self.word(at, at + 1)
                is_above = digit.baseline < first.baseline - 0.1 * first.height
                return is_above and 0 < digit.height < _SMALLER * first.height

            if is_raised(end - 1):
                raised.append((next(filter(is_raised, range(start, end))), end))
        self._erase(raised)

    def drop_line_numbers(self) -> None:
        """Numbers that count on at the start or the end of lines, outside all other text."""
        for pattern in _MARGIN_NUMBERS:
            numbers = list(pattern.finditer(self.text))
            values = {int(number[1]) for number in numbers}
            for step, fewest in _FEWEST_NUMBERED.items():
                run = [n for n in numbers if {int(n[1]) - step, int(n[1]) + step} & values]
                if len(run) >= fewest and len(spans := self._in_margin(run, step)) >= fewest:
                    self._erase(spans)
                    break

    def _in_margin(self, numbers: Sequence[re.Match[str]], step: int) -> list[tuple[int, int]]:
        lines = re.finditer(
            r"^\uffff*+(?:\d{1,4}\.? ){0,2}+(\S.{20,}?)(?: \d{1,4})? ?\uffff?$",
            self.text,
            re.MULTILINE,
        )
        boxes = [self.word(*line.span(1)) for line in lines]
        if not boxes or 3 * step * len(numbers) < len(boxes):
            return []
        left, right = sorted(b.left for b in boxes)[len(boxes) // 10], max(b.right for b in boxes)
        words = [self.word(*number.span(1)) for number in numbers]
        outside = [w.right < left - w.height / 2 or w.left > right + w.height / 2 for w in words]
        return [number.span() for number in compress(numbers, outside)]


def _is_picture(page: pdfium.PdfPage) -> bool:
    images = page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE])
    bounds = (image.get_bounds() for image in images)
    covered: float = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > page.get_width() * page.get_height() / 2)


def _without_running_heads(pages: list[str]) -> list[str]:
    """Drop page numbers and running heads, which would cut a result that crosses a page."""
    split = [[(line, _shape(line)) for line in page.split("\n")] for page in pages]
    edges = [
        {*range(len(lines))[:_EDGE_LINES], *range(len(lines))[-_EDGE_LINES:]} for lines in split
    ]
    seen = Counter(
        shape
        for lines, edge in zip(split, edges, strict=True)
        for shape in {lines[at][1] for at in edge if not _NO_HEAD.search(lines[at][0])}
    )
    heads = {shape for shape, count in seen.items() if count >= max(2, len(pages) / 4)}
    # On a page with a figure, the head may come anywhere in the text.
    return [
        "".join(
            _GONE * (len(line) + 1)
            if shape in heads and (at in edge or _NUMBERED_HEAD.fullmatch(shape))
            else line + "\n"
            for at, (line, shape) in enumerate(lines)
        )
        for lines, edge in zip(split, edges, strict=True)
    ]


def _shape(line: str) -> str:
    return _DIGITS.sub("0", line).replace(_GONE, "").strip()
