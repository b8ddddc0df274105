"""What every verb returns. Text, JSON, tables, figures and reports all derive from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from replicast.core.account import Account
from replicast.core.estimates import Columns, plain
from replicast.render.summary import Confidence, Summary
from replicast.version import VERSION

if TYPE_CHECKING:
    import pandas as pd

    from replicast.render.figures.canvas import Canvas

Figures = Mapping[str, Callable[[], "Canvas"]]
"""The figures that apply to a result by name, the main one first."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result(ABC):
    """What every verb returns. It prints as text, and shows as a short report in a notebook.

    Attributes
    ----------
    account
        What was read, used and excluded, and why.
    confidence
        `grade` (low, medium or high) and `reason`: how far the model can be trusted here.
    level
        The level of the intervals.
    seed
        The seed of everything random.
    command
        The command line that repeats the call.
    """

    account: Account
    level: float
    seed: int | None = None
    command: str = ""
    _details: bool = False

    @abstractmethod
    def _answer(self) -> Mapping[str, Any]:
        """The result's own JSON keys. Values may hold estimates, records and arrays."""

    @abstractmethod
    def _table(self) -> Columns:
        """The columns of the result's main table. `row` and `file` tie its lines to the input."""

    @abstractmethod
    def _summary(self) -> Summary:
        """The result in words."""

    def _figures(self) -> Figures:
        return {}

    def _animation(self) -> Iterable["Canvas"] | None:
        """The frames that lead up to the main figure."""
        return None

    def _frames(self) -> Iterator["pd.DataFrame"]:
        """The table in parts of one schema. A result that is too large for memory has many."""
        from replicast.render.joining import joined

        yield joined(self._table(), self.account, keep_index=False)

    @property
    def confidence(self) -> Confidence | None:
        return self._summary().confidence

    def to_dict(self) -> dict[str, Any]:
        """Plain Python values that are strict JSON: what is not finite becomes None."""
        run = {"level": self.level, "seed": self.seed, "command": self.command, "version": VERSION}
        shared = {"confidence": self.confidence, **self.account.to_dict(), "run": run}
        whole: dict[str, Any] = plain({**self._answer(), **shared})
        whole["input"]["excluded"] = self.account.listed_by_reason()
        return whole

    def to_frame(self) -> "pd.DataFrame":
        """The result's main table, as `output=` writes it.

        Where it has a line for each row of a table that you gave, it has your index and your
        identifying columns, in your order. A row that was left out has its reason in `excluded`.
        """
        from replicast.render.joining import joined

        return joined(self._table(), self.account, keep_index=True)

    def __repr__(self) -> str:
        from replicast.render.terminal import as_text

        return as_text(self._summary(), self.account, self._details)

    def _repr_html_(self) -> str:
        from replicast.render.report import as_notebook_html

        return as_notebook_html(self)
