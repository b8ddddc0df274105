"""What became of each file of a job."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256

from replicast.core.account import Account
from replicast.documents.document import Failure
from replicast.documents.files import File
from replicast.errors import InputError

_KEPT = 20
_COUNTS = (
    *("pieces", "documents", "without_text", "with_findings", "findings", "unread"),
    *("checked", "inconsistent", "decision_errors", "failed"),
)


@dataclass(slots=True)
class Entry:
    """What has been read of one file: its first `pieces`, or some that follow those."""

    file: File
    pieces: int = 0
    complete: bool = False
    documents: int = 0
    without_text: int = 0
    with_findings: int = 0
    findings: int = 0
    unread: int = 0
    checked: int = 0
    inconsistent: int = 0
    decision_errors: int = 0
    failed: int = 0
    failures: tuple[Failure, ...] = ()
    """The first few of the `failed`."""
    notes: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    ignored: Sequence[str] = ()
    sha256: str = ""

    @property
    def problem(self) -> str | None:
        return self.failures[0].reason if self.failures else None

    def fail(self, failure: Failure) -> None:
        self.failed += 1
        self.failures = (*self.failures, failure)[:_KEPT]

    def take(self, account: Account) -> None:
        left_out = (
            f"{account.source}: left out {count:,} of its rows, as {reason}."
            for reason, count in account.excluded.items()
        )
        self.notes = (*self.notes, *left_out, *account.notes)
        self.columns, self.ignored, self.sha256 = account.columns, account.ignored, account.sha256

    def followed_by(self, later: "Entry") -> "Entry":
        return replace(
            later,
            **{name: getattr(self, name) + getattr(later, name) for name in _COUNTS},
            failures=(*self.failures, *later.failures)[:_KEPT],
            notes=tuple(dict.fromkeys((*self.notes, *later.notes))),
            columns=self.columns or later.columns,
            ignored=self.ignored or later.ignored,
            sha256=self.sha256 or later.sha256,
        )


def ledger_of(entries: Iterable[Entry], ledger: dict[str, Entry] | None = None) -> dict[str, Entry]:
    """One entry for each path, added to `ledger` where that is given."""
    ledger = {} if ledger is None else ledger
    for entry in entries:
        path = entry.file.path
        ledger[path] = ledger[path].followed_by(entry) if path in ledger else entry
    return ledger


def notes_of(entries: Iterable[Entry]) -> list[str]:
    notes = list(dict.fromkeys(note for entry in entries for note in entry.notes))
    more = len(notes) - _KEPT
    return notes if more <= 0 else [*notes[:_KEPT], f"There are {more:,} more notes like these."]


def digest_of(entries: Sequence[Entry]) -> str:
    """The checksum of the one file, or of the checksums of several."""
    digests = [entry.sha256 for entry in entries]
    return digests[0] if len(digests) == 1 else sha256("".join(digests).encode()).hexdigest()


def refuse_if_nothing_read(entries: Sequence[Entry]) -> None:
    if all(entry.failures and not entry.documents for entry in entries):
        messages = [entry.failures[0].message for entry in entries[:3]]
        opening = [f"None of the {len(entries):,} files can be read."] * (len(entries) > 1)
        raise InputError(" ".join(opening + messages))
