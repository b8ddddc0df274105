"""What a PubMed search found, and how much of it was fetched."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from replicast.core.estimates import Columns
from replicast.render.result import Result
from replicast.render.summary import Summary


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Download(Result):
    """Stands for its file wherever a path is wanted, as in `extract(pubmed(...))`."""

    query: str
    translation: str
    """The query as PubMed understood it."""
    warnings: Sequence[str]
    found: int
    fetched: int
    missing_ids: Sequence[str]
    """Listed by the search, but without a record."""
    without_abstract: int
    output: str
    resumed: bool
    records: Callable[[], Columns]
    """Reads the output back, so that a large download is not held in memory."""

    @property
    def missing(self) -> int:
        return self.found - self.fetched

    @property
    def out_of_reach(self) -> int:
        """Counted by the search, but never listed by it."""
        return self.missing - len(self.missing_ids)

    def _answer(self) -> Mapping[str, Any]:
        keys = (
            *("found", "fetched", "missing", "missing_ids", "out_of_reach", "without_abstract"),
            *("query", "translation", "warnings", "output", "resumed"),
        )
        return {key: getattr(self, key) for key in keys}

    def _table(self) -> Columns:
        return self.records()

    def __fspath__(self) -> str:
        return self.output

    def _summary(self) -> Summary:
        from replicast.papers.words.pubmed import describe

        return describe(self)
