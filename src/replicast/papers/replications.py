"""Past replications of a paper, from FORRT's Library of Replication Attempts."""

import csv
import json
from collections.abc import Collection
from typing import NamedTuple

from replicast.core.datasets import local_copy

LIBRARY = "flora"


class Replication(NamedTuple):
    """A published attempt to repeat a paper's study.

    Attributes
    ----------
    outcome
        Its own verdict: successful, failed, mixed, or another phrase. Empty if none is recorded.
    kind
        A replication gathers new data, and a reproduction reanalyses the old.
    authors, year, title, doi, url
        Where to find it.
    quote
        Its words on the outcome.
    """

    outcome: str
    kind: str
    authors: str
    year: str
    title: str
    doi: str
    url: str
    quote: str


def replications_of(dois: Collection[str]) -> dict[str, list[Replication]] | None:
    """Those of each DOI, oldest first. None without the library, which is never fetched here."""
    if not (path := local_copy(LIBRARY)):
        return None
    found: dict[str, list[Replication]] = {doi: [] for doi in dois}
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file) if found else ():
            if (doi := row["doi_o"].lower()) in found:
                found[doi].append(_replication({k: v * (v != "NA") for k, v in row.items()}))
    return {doi: sorted(some, key=lambda one: one.year) for doi, some in found.items()}


def _replication(row: dict[str, str]) -> Replication:
    doi = row["doi_r"]
    return Replication(
        row["outcome"],
        row["type"],
        _authors(row["author_r"]),
        row["year_r"],
        row["title_r"],
        doi,
        f"https://doi.org/{doi}" if doi else row["url_r"],
        row["outcome_quote"],
    )


def _authors(listed: str) -> str:
    """Most rows hold Crossref's list of authors, and a few plain text."""
    try:
        names = [author["family"] for author in json.loads(listed) if author.get("family")]
    except (ValueError, TypeError, AttributeError):
        return listed
    return f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
