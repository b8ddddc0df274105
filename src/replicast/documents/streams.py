"""Files of many records, cut into pieces without being parsed or held whole."""

import codecs
import gzip
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from replicast.core.reading import MOST_BYTES
from replicast.documents.document import PIECE_SIZE, Contents, Piece, Unreadable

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
XML_SET = re.compile(rb"<(%b)[\s>]" % b"|".join(_RECORDS_OF_SET))

Reader = Callable[[bytes, str, str | None], Contents]


def record_pieces(
    path: Path, name: str, read: Reader, starts: tuple[bytes, ...], encoding: str | None
) -> Iterator[Piece]:
    """Cut where one of `starts` begins a record. A set in XML tells its own."""
    held, size, closing = b"", path.stat().st_size, b""
    for block, position, known in _blocks(path, name):
        if not held:
            declared = _DECLARED.search(block[:200])
            encoding = known or encoding or (declared[1].decode() if declared else None)
            if not starts and (root := XML_SET.search(block)):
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
