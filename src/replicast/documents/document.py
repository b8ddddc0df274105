"""What every format is read into."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from replicast.core.account import Account
from replicast.errors import InputError

LABELS = ("paper", "journal", "year", "publication_type", "publication_types", "doi", "pmid")
MOST_COLUMNS = 200
NOT_OPENED = "could not be opened"
CAPTION = re.compile(
    r"((?:Supplement\w+ |Appendix |e)?(?:Table|TABLE|Tab\.|T A B L E)\s?"
    r"(?:[A-Z]{0,2}\.?\d{1,3}(?:\.\d{1,2})?[a-z]?|[IVX]{1,5}))(?:\s*[.:|—–]|\s*$|\s+(?![a-z\s]))"
)
PIECE_SIZE = 1_000_000
"""About this many bytes or characters are read and scanned at a time."""

_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d")
_PMID = re.compile(r"(?:(?:PMID|PUBMED|MEDLINE|NLM):? ?)?(\d{1,9})", re.IGNORECASE)
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"&?]{0,200}[^\s\"&?.,;)\]]")
# PubMed gives an article several types. The first of these that it has describes it best.
_TELLING_TYPES = (
    "Meta-Analysis",
    "Systematic Review",
    "Clinical Trial Protocol",
    "Randomized Controlled Trial",
    "Controlled Clinical Trial",
    "Clinical Trial",
    "Observational Study",
    "Case Reports",
    "Review",
)

Sections = Sequence[tuple[int, str]]
"""Where each section starts in a text, and its name."""


class Cell(NamedTuple):
    """One that spans rows or columns stands in each of them, as the same object."""

    text: str
    start: int
    end: int
    others: tuple["Cell", ...] = ()
    """The cells whose text was joined to its own."""


class PaperTable(NamedTuple):
    label: str
    caption: str
    notes: str
    rows: Sequence[Sequence[Cell]]
    header_rows: int = 0
    """Those that the format marks as such."""


def table_of(
    caption: str, notes: str, rows: Sequence[Sequence[Cell]], header_rows: int = 0
) -> PaperTable:
    """`caption` may open with the table's label."""
    label = CAPTION.match(caption := caption.strip())
    words = " ".join(caption[label.end() if label else 0 :].split())
    name = (
        " ".join(label[1].replace("T A B L E", "Table").replace("TABLE", "Table").split())
        if label
        else ""
    )
    return PaperTable(name, words, notes, [row[:MOST_COLUMNS] for row in rows], header_rows)


class Document(NamedTuple):
    """A paper, an abstract or a cell."""

    text: str
    labels: Mapping[str, str]
    name: str = ""
    """A record's identifier. A document that fills its file goes by the file's name."""
    sections: Sections | None = None
    """None where the format marks none, so that they are sought in the text."""
    row: int = 0
    offset: int = 0
    """Where `text` starts in a document so long that it was cut."""
    one_test_a_line: bool = False
    tables: Sequence[PaperTable] = ()
    pages: Sequence[int] = ()
    """Where each page starts in `text`."""


class Failure(NamedTuple):
    """Why a file, or a part of it, was not read: the kind of fault, and the whole message."""

    reason: str
    message: str


@dataclass(frozen=True, slots=True)
class File:
    name: str
    """As the user wrote it."""
    path: str
    """In full, so that it means the same to every worker."""
    size: int = 0
    modified: int = 0
    in_folder: bool = False
    failure: Failure | None = None
    is_copy: bool = False
    """A temporary copy of a stream, which other machines cannot see."""


class Note(NamedTuple):
    sentence: str


class Deleted(NamedTuple):
    """The PMIDs that an update file of PubMed withdraws."""

    pmids: tuple[str, ...]


Item = Document | Failure | Note | Deleted | Account
"""An account tells a file's checksum and, for a table, the columns that were used."""
Contents = Iterable[Item]


class Piece(NamedTuple):
    """A part of a file that any process can read."""

    read: Callable[[], Contents]
    reached: float = 1.0
    """The share of the file up to its end."""


def piece_of(*items: Item, reached: float = 1.0) -> Piece:
    return Piece(partial(list, items), reached)


class Unreadable(InputError):
    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason, self.message = reason, message

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (self.reason, self.message)


def damaged(name: str, kind: str, cause: object) -> Unreadable:
    message = f"{name} is not readable {kind} ({cause}). Download it or save it again."
    return Unreadable("damaged", message)


def year_in(date: str) -> str:
    found = _YEAR.search(date)
    return found[0] if found else ""


def doi_in(text: str) -> str:
    found = _DOI.search(text)
    return found[0].lower() if found else ""


def pmid_in(text: str) -> str:
    found = _PMID.fullmatch(text.strip())
    return found[1] if found else ""


def record_labels(
    journal: str, date: str, types: Sequence[str], *, pmid: str = "", doi: str = "", title: str = ""
) -> dict[str, str]:
    telling = next((kind for kind in _TELLING_TYPES if kind in types), types[0] if types else "")
    pmid, doi = pmid.strip(), doi_in(doi)
    values = pmid or doi, " ".join(journal.split()), year_in(date), telling, "; ".join(types)
    return dict(zip((*LABELS, "title"), (*values, doi, pmid, " ".join(title.split())), strict=True))
