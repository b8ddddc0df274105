"""Telling what a file holds, and handing it to the reader of that format."""

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from hashlib import file_digest
from pathlib import Path
from typing import Literal

from replicast.core.account import Account
from replicast.core.options import Layout
from replicast.core.reading import MOST_BYTES, decode, read_bytes
from replicast.documents.document import Contents, File, Piece, Unreadable, piece_of
from replicast.documents.extracted import is_extracted
from replicast.errors import InputError
from replicast.tables.findings import finding_roles, names_a_statistic
from replicast.tables.grid import PARQUET_SUFFIXES, WORKBOOK_SUFFIXES
from replicast.tables.roles import match_roles
from replicast.tables.table import Table, read_table

Format = Literal[
    "table", "text", "pdf", "docx", "html", "xml", "xml records", "medline", "ris", "wos", "bibtex"
]

_TABLES = (".csv", ".tsv", ".tab", *WORKBOOK_SUFFIXES, *PARQUET_SUFFIXES)
_BY_SUFFIX: dict[str, Format] = {
    **dict.fromkeys(_TABLES, "table"),
    ".pdf": "pdf",
    ".docx": "docx",
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
}
_XML = (".xml", ".nxml", ".jats", ".tei")
_TAGGED = (".nbib", ".medline", ".ris", ".ciw", ".bib")
ARTICLE_SUFFIXES = (*(s for s in _BY_SUFFIX if s not in _TABLES), *_XML, ".tex")
SUFFIXES = (*_BY_SUFFIX, *_XML, *_TAGGED, ".txt", ".text", ".md", ".tex", ".dat")
_SIGNATURES: dict[Format, re.Pattern[bytes]] = {
    "pdf": re.compile(rb"\A\s*%PDF-"),
    "docx": re.compile(rb"\APK\x03\x04(?s:.*)word/"),
    "xml records": re.compile(
        rb"<(?:Pubmed(?:Book)?Article(?:Set)?|MedlineCitationSet|pmc-articleset)[\s>]"
    ),
    "html": re.compile(rb"\A\s*(?:<[?!][^>]*>\s*)*<(?:html|body)[\s>]|\A\s*<!doctype html", re.I),
    "xml": re.compile(rb"\A\s*<(?:\?xml|!DOCTYPE|article[\s>])"),
    "medline": re.compile(rb"(?:\A|[\r\n])PMID- ?\d"),
    "ris": re.compile(rb"(?:\A|[\r\n])(?:TY  - |VN  - Ovid|DB  - Ovid)"),
    "wos": re.compile(rb"\AFN .*\s+VR 1|\APT [A-Z]\r?\n"),
    "bibtex": re.compile(rb"(?:\A|[\r\n])@[a-zA-Z]{3,15} ?\{[^\s,]*,\s+[\w-]+\s*="),
}
_HEAD_BYTES = 4096
_LINES_ABOVE_HEADER = 8
_NUMBER_CELL = re.compile(r"[\"'\s<>≤]*[-−+]?[\d.,]*\d(?:e-?\d+)?[\"\s]*", re.IGNORECASE)


def format_of(file: File, layout: Layout) -> Format:
    """By the name where that settles it, and otherwise by the first bytes."""
    if file.failure:
        raise Unreadable(*file.failure)
    if not file.size:
        raise Unreadable("empty", f"{file.name} is empty.")
    path = Path(file.path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if file.in_folder and suffix[1:].isalpha() and suffix not in SUFFIXES:
        raise _unsupported(file)
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as opened:
        head = opened.read(_HEAD_BYTES)
    # Without its byte-order mark and zeros, UTF-16 shows the same signatures.
    narrow = head.lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
    for form, signature in _SIGNATURES.items():
        if signature.search(narrow):
            return form
    if suffix == ".ris" and b"  - " in narrow:
        return "ris"
    if suffix in _XML:
        return "xml"
    if suffix in _TAGGED:
        raise Unreadable(
            "damaged", f"{file.name} holds no records that can be read. Export it again."
        )
    if b"\0\0\0" in head or head.startswith(b"{\\rtf"):
        raise _unsupported(file)
    return "table" if _has_header(narrow.decode("latin-1"), layout) else "text"


def is_table(file: File, layout: Layout) -> bool:
    """False too for a file that is at fault, which the job then accounts for."""
    try:
        return format_of(file, layout) == "table"
    except (Unreadable, OSError, EOFError, zlib.error):
        return False


def _unsupported(file: File) -> Unreadable:
    return Unreadable(
        "not a kind of file that can be read",
        f"{file.name} is not a kind of file that can be read. "
        "Unpack an archive; save a paper as PDF, DOCX, HTML or text.",
    )


def _has_header(head: str, layout: Layout) -> bool:
    """Whether one of the first lines names the columns of a table of findings or of texts."""
    lines = [line for line in head.splitlines() if line.strip()][: _LINES_ABOVE_HEADER + 5]
    for index, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        for separator in "\t,;|":
            cells = [cell.strip() for cell in line.split(separator)]
            if "=" in line or len(max(cells, key=len)) > 100:
                continue
            roles = match_roles(cells, finding_roles(), layout.column)
            below = (cell for row in lines[index + 1 : index + 6] for cell in row.split(separator))
            if names_a_statistic(roles) and any(map(_NUMBER_CELL.fullmatch, below)):
                return True
            if (
                "text" in roles
                and len(cells) > 1
                and (separator == "\t" or len(roles) > 1 or not index)
            ):
                return True
        if _heads_spaced_columns(_words(line), lines[index + 1 : index + 6], layout):
            return True
    return False


def _words(line: str) -> list[str]:
    """R writes `"Std. Error" "t value"`."""
    return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', line)]


def _heads_spaced_columns(words: list[str], below: list[str], layout: Layout) -> bool:
    rows = list(map(_words, below))
    return (
        names_a_statistic(match_roles(words, finding_roles(), layout.column))
        and "=" not in "".join(words + below)
        and {len(row) - len(words) for row in rows} in ({0}, {1})
        and all(2 * sum(bool(_NUMBER_CELL.fullmatch(c)) for c in row) >= len(row) for row in rows)
    )


def open_table(file: File, layout: Layout, keep: Sequence[str]) -> Table:
    try:
        table = read_table(file.path, finding_roles(keep), layout)
    except InputError as error:
        error.args = (str(error).replace(file.path, file.name),)
        raise
    account = replace(table.grid.account, source=file.name)
    return replace(table, grid=replace(table.grid, account=account))


def pieces_of_table(table: Table, keep: Sequence[str]) -> Iterator[Piece]:
    from replicast.documents.formats.text_column import table_pieces

    if is_extracted(table):
        message = f"{table.source} holds extracted findings. Give it to audit or forecast."
        raise Unreadable("extracted already", message)
    for role in ("text", *keep):
        if not table.has(role):
            raise Unreadable("a table without text", str(table.lacks(f"a column {role!r}")))
    yield from table_pieces(table, keep)
    yield piece_of(table.account)


def pieces(file: File, layout: Layout, keep: Sequence[str]) -> Iterator[Piece]:
    """The file in parts, which are the same whoever reads them."""
    from replicast.documents.plain import text_pieces

    form = format_of(file, layout)
    if form == "table":
        yield from pieces_of_table(open_table(file, layout, keep), keep)
        return
    if form in ("xml records", "medline", "ris", "wos", "bibtex"):
        from replicast.documents.formats.records import record_pieces

        yield from record_pieces(Path(file.path), file.name, form, layout.encoding)
    elif form == "text":
        yield from text_pieces(decode(_whole(file), file.name, layout.encoding))
    else:
        yield Piece(partial(_read_article, _whole(file), file.name, form, layout.encoding))
    with Path(file.path).open("rb") as opened:
        yield piece_of(Account(file.name, 0, sha256=file_digest(opened, "sha256").hexdigest()))


def _whole(file: File) -> bytes:
    try:
        return read_bytes(Path(file.path))
    except InputError as error:
        if error.__cause__:
            raise error.__cause__ from None
        message = f"{file.name} holds more than {MOST_BYTES // 1_000_000} MB. Split it."
        raise Unreadable("past a limit", message) from error


def _read_article(data: bytes, name: str, form: Format, encoding: str | None) -> Contents:
    if form == "pdf":
        from replicast.documents.formats.pdf import read_pdf

        return read_pdf(data, name)
    if form == "docx":
        from replicast.documents.formats.word import read_docx

        return read_docx(data, name)
    from replicast.documents.formats import articles

    if form == "html":
        return articles.read_html(decode(data, name, encoding), name)
    return articles.read_xml(data, name)
