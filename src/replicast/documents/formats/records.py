"""Files of many records: PubMed's XML, sets of JATS articles, and tagged exports.

They are cut into pieces without being parsed or held whole.
"""

import codecs
import gzip
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from lxml import etree

from replicast.core.reading import MOST_BYTES
from replicast.documents.document import (
    PIECE_SIZE,
    Contents,
    Deleted,
    Document,
    Failure,
    Piece,
    Unreadable,
    record_labels,
)
from replicast.documents.formats import tagged
from replicast.documents.formats.articles import jats_document
from replicast.documents.formats.markup import Element, parse_xml, text_of
from replicast.documents.sections import ABSTRACT, abstract_part

MOST_RECORD_BYTES = 30_000_000
MOST_EXPANSION = 200
"""How many times its size a gzipped file may unpack to. PubMed's files reach about 10."""

_DECLARED = re.compile(rb"<\?xml[^>]{0,100}encoding=[\"']([\w-]+)")
_RECORDS_OF_SET = {
    b"PubmedArticleSet": (b"<PubmedArticle>", b"<PubmedBookArticle>"),
    b"PubmedBookArticleSet": (b"<PubmedBookArticle>",),
    b"MedlineCitationSet": (b"<MedlineCitation ", b"<MedlineCitation>"),
    b"pmc-articleset": (b"<article ", b"<article>"),
}
_XML_SET = re.compile(rb"<(%b)[\s>]" % b"|".join(_RECORDS_OF_SET))

_START = re.compile(rb"<(PubmedArticle|PubmedBookArticle|MedlineCitation|article)[\s>]")
_DOI: Callable[[Element], Any] = etree.XPath(
    "*/ArticleIdList/ArticleId[@IdType='doi'] | */Article/ELocationID[@EIdType='doi']"
)
_PMID = re.compile(rb"<PMID[^>]*>(\d+)")
# A record leaves its file's declarations behind. With a DTD named, though never loaded,
# an entity such as &nbsp; stays a reference and is no error.
_OPENING = (
    b'<!DOCTYPE set SYSTEM "unused"><set xmlns:mml="http://www.w3.org/1998/Math/MathML" '
    b'xmlns:xlink="http://www.w3.org/1999/xlink">'
)


def record_pieces(path: Path, name: str, form: str, encoding: str | None) -> Iterator[Piece]:
    """Cut where a record begins. A set in XML tells how its records do."""
    readers: dict[str, tuple[Callable[..., Contents], list[bytes]]] = {
        "xml records": (read_xml_records, []),
        "medline": (tagged.read_medline, [b"PMID-"]),
        "ris": (tagged.read_ris, [b"ER  -", b"VN  - Ovid"]),
        "wos": (tagged.read_wos, [b"PT "]),
        "bibtex": (tagged.read_bibtex, [b"@"]),
    }
    read, tags = readers[form]
    starts = tuple(end + tag for tag in tags for end in (b"\n", b"\r"))
    held, size, closing = b"", path.stat().st_size, b""
    for block, position, known in _blocks(path, name):
        if not held:
            declared = _DECLARED.search(block[:200])
            encoding = known or encoding or (declared[1].decode() if declared else None)
            if not starts and (root := _XML_SET.search(block)):
                starts, closing = _RECORDS_OF_SET[root[1]], b"</" + root[1]
        held += block
        if len(held) >= PIECE_SIZE and (cut := max(map(held.rfind, starts), default=0)) > 0:
            yield Piece(partial(read, held[:cut], name, encoding), position / size)
            held = held[cut:]
        elif len(held) > MOST_RECORD_BYTES:
            message = f"{name} has a record of over {MOST_RECORD_BYTES // 1_000_000} MB. Remove it."
            raise Unreadable("past a limit", message)
    yield Piece(partial(read, held, name, encoding))
    if closing not in held:
        raise Unreadable("damaged", f"{name} is cut short. Download it again.")


def _blocks(path: Path, name: str) -> Iterator[tuple[bytes, int, str | None]]:
    """The file's bytes, how far it has been read, and their encoding where it was changed."""
    with path.open("rb") as raw:
        file = gzip.open(raw) if path.suffix.lower() == ".gz" else raw  # noqa: SIM115
        # Records are found by their bytes, so what PowerShell saved as UTF-16 becomes UTF-8.
        is_wide = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        decoder = codecs.getincrementaldecoder("utf-16")()
        unpacked = 0
        while block := file.read(PIECE_SIZE):
            unpacked += len(block)
            if unpacked > max(MOST_BYTES / 10, MOST_EXPANSION * raw.tell()):
                message = (
                    f"{name} unpacks to over {MOST_EXPANSION} times its size. Unpack it first."
                )
                raise Unreadable("past a limit", message)
            if is_wide:
                block = decoder.decode(block).encode()
            yield block, raw.tell(), "utf-8" if is_wide else None


def read_xml_records(chunk: bytes, name: str, encoding: str | None) -> Contents:
    """Each record is parsed alone, so a damaged one costs only itself."""
    for record in split_records(chunk):
        try:
            yield read_record(record, name, encoding)
        except Unreadable as error:
            pmid = _PMID.search(record)
            place = f" The record is PMID {pmid[1].decode()}." if pmid else ""
            yield Failure(error.reason, f"{error}{place}")
    if (start := chunk.find(b"<DeleteCitation")) >= 0:
        listed = chunk[start:].partition(b"</DeleteCitation")[0]
        yield Deleted(tuple(pmid.decode() for pmid in _PMID.findall(listed)))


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
        text_of(next(source.iterchildren("Title", "BookTitle"), None)),
        text_of(next(date.iterchildren("Year", "MedlineDate"), None)),
        [text_of(kind) for kind in types],
        pmid=text_of(parts.get("PMID")),
        doi=text_of(next(iter(_DOI(record)), None)),
        title=text_of(parts.get("ArticleTitle")),
    )
    return Document(text.rstrip(), labels, labels["paper"], sections)
