"""What every format is read into."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from replicast.core.account import Account
from replicast.errors import InputError

LABELS = ("paper", "journal", "year", "publication_type", "publication_types")
PIECE_SIZE = 1_000_000
"""About this many bytes or characters are read and scanned at a time."""

_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d")
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"]{0,200}[^\s\".,;)\]]")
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


Item = Document | Failure | Note | Account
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


def record_labels(paper: str, journal: str, date: str, types: Sequence[str]) -> dict[str, str]:
    telling = next((kind for kind in _TELLING_TYPES if kind in types), types[0] if types else "")
    values = paper.strip(), " ".join(journal.split()), year_in(date), telling, "; ".join(types)
    return dict(zip(LABELS, values, strict=True))
