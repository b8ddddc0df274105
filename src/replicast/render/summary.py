"""A result in words and small tables, which the terminal, the report and the page all lay out."""

from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass
from typing import Literal, NamedTuple

from replicast.core.account import Account
from replicast.core.estimates import Estimate
from replicast.render.phrases import counted, listed


@dataclass(frozen=True)
class TextTable:
    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[str]]
    """Read once. A long table passes a generator, since each face shows only its first rows."""
    count: int | None = None
    """How many rows a generator holds."""
    detail: bool = False
    """Left out of the terminal's short answer."""
    folded: bool = False
    """In a page or a report, closed until the reader opens it."""

    @property
    def total(self) -> int:
        return len(self.rows) if isinstance(self.rows, Sized) else self.count or 0


class Confidence(NamedTuple):
    """How far the model itself can be trusted here, apart from the probabilities that it gives."""

    grade: Literal["low", "medium", "high"]
    reason: str

    @property
    def rank(self) -> int:
        """The least trust comes first."""
        return ("low", "medium", "high").index(self.grade)


@dataclass(frozen=True, kw_only=True)
class Summary:
    title: str
    answer: Sequence[str]
    """Two or three sentences for a reader who knows no statistics."""
    chances: Sequence[tuple[str, Estimate | float]] = ()
    """The probabilities that a report opens with, each under its label."""
    tables: Sequence[TextTable] = ()
    notes: Sequence[str] = ()
    """What was assumed and what to beware of, in about four short lines."""
    background: Sequence[str] = ()
    """What else the answer rests on. The terminal shows it only among the details."""
    confidence: Confidence | None = None
    diagnostics: Sequence[str] = ()
    methods: str = ""
    """A paragraph to paste into a paper."""


def excluded_table(account: Account) -> list[TextTable]:
    """Everything that was left out, if anything was."""
    rows = ((source, str(place), reason) for source, place, reason in account.listed())
    count = account.read - account.used
    table = TextTable("Left out", ["Input", "Where", "Why"], rows, count, detail=True, folded=True)
    return [table] if count else []


def account_in_words(account: Account) -> list[str]:
    return [*counts_in_words(account), *account.notes]


def counts_in_words(account: Account) -> list[str]:
    if not account.source:
        return []
    read = counted(account.read, account.unit.removesuffix("s"))
    lines = [f"Read {read} from {account.source}; used {account.used:,}."]
    for reason, count in account.excluded.items():
        places = [str(place) for place in dict.fromkeys(account.places.get(reason, ())) if place]
        more = ", …" if len(places) > 3 else ""
        where = f" (at {', '.join(places[:3])}{more})" if places else ""
        lines.append(f"Excluded {count:,}: {reason}{where}.")
    if account.columns:
        used = [n if n == role else f"{n} as {role}" for role, n in account.columns.items()]
        ignored = f" Ignored: {listed(account.ignored, most=8)}." if account.ignored else ""
        lines.append(f"Columns used: {listed(used, most=30)}.{ignored}")
    return lines
