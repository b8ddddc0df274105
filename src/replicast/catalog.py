"""Which named data sets are there?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from replicast.core.account import Account
from replicast.core.datasets import DATASETS, local_copy, locate
from replicast.core.estimates import Columns
from replicast.errors import InputError
from replicast.render.result import Result
from replicast.render.summary import Summary, TextTable


class CatalogueEntry(NamedTuple):
    name: str
    command: str
    simulated: bool
    about: str
    path: str


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Catalogue(Result):
    """The named data sets.

    Attributes
    ----------
    entries
        Each with its `name`, `command`, `about`, `simulated`, and `path` once it is downloaded.
    """

    entries: Sequence[CatalogueEntry]

    def _answer(self) -> Mapping[str, Any]:
        return {"datasets": self.entries}

    def _table(self) -> Columns:
        return dict(zip(CatalogueEntry._fields, zip(*self.entries, strict=True), strict=True))

    def _summary(self) -> Summary:
        rows = [
            [e.name, e.command, e.about, "ready" if e.path else "not yet downloaded"]
            for e in self.entries
        ]
        return Summary(
            title="Named data sets",
            answer=["Use these names in place of a file, as in `replicast fit simulated-pairs`."],
            tables=[TextTable("", ["Name", "For", "What it is", "State"], rows)],
        )


def datasets(*download: str) -> Catalogue:
    """List and download the named data sets, which any command takes in place of a file.

    Downloads are checked against their checksums and cached. With the variable `REPLICAST_DATA`,
    that folder is used instead.

    Parameters
    ----------
    download
        Names to download now, or all.

    Returns
    -------
    Catalogue

    Examples
    --------
    >>> [entry.name for entry in replicast.datasets().entries if entry.command == "ab"]
    ['simulated-ab']
    """
    for name in DATASETS if "all" in download else download:
        if name not in DATASETS:
            raise InputError(f"There is no data set {name!r}. Choose from {', '.join(DATASETS)}.")
        locate(name)
    entries = [
        CatalogueEntry(name, data.command, not data.remote, data.about, str(local_copy(name) or ""))
        for name, data in DATASETS.items()
    ]
    return Catalogue(entries=entries, account=Account("", len(entries)), level=0.95)
