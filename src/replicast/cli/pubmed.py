"""The `pubmed` command."""

from pathlib import Path

import replicast
from replicast.cli.shared import progress_bar, show


def pubmed(
    query: str,
    /,
    *,
    output: Path,
    email: str | None = None,
    api_key: str | None = None,
    base_url: str | None = None,
    json: bool = False,
) -> None:
    """Download the records of a PubMed search. After an interruption, the same command goes on.

    NCBI's disclaimer and copyright notice apply: https://www.ncbi.nlm.nih.gov/About/disclaimer.html

    Parameters
    ----------
    query
        As it would be typed on PubMed's site, in quotes.
    output
        The records as .xml or .xml.gz, or a table of abstracts as .csv, .xlsx or .parquet.
    email
        Where NCBI can reach you. By default NCBI_EMAIL.
    api_key
        Raises the rate from 3 to 10 requests a second. By default NCBI_API_KEY, which keeps the
        key out of your shell's history.
    base_url
        Where the E-utilities are. By default REPLICAST_PUBMED_URL, or else NCBI's address.
    json
        Print the result as JSON, and nothing else.
    """
    with progress_bar() as progress:
        result = replicast.pubmed(
            query, output=output, email=email, api_key=api_key, base_url=base_url, progress=progress
        )
    show(result, as_json=json)
