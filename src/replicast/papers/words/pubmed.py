"""A PubMed download, in words."""

from collections.abc import Iterator

from replicast.papers.pubmed import Download
from replicast.render.phrases import counted, listed
from replicast.render.summary import Summary
from replicast.spelling import quoted
from replicast.version import VERSION

_NOTICE = (
    "The records come from the US National Library of Medicine, and abstracts may be under "
    "copyright. NCBI's disclaimer and copyright notice: "
    "https://www.ncbi.nlm.nih.gov/About/disclaimer.html"
)


def describe(result: Download) -> Summary:
    found = counted(result.found, "record")
    answer = [f"PubMed found {found}, and {result.fetched:,} are now in {result.output}."]
    if not result.found:
        answer = ["PubMed found no records for this query."]
    if result.without_abstract:
        answer.append(f"Without an abstract: {result.without_abstract:,}.")
    return Summary(
        title="Records from PubMed",
        answer=answer,
        notes=[*_notes(result), _NOTICE],
        diagnostics=[f"PubMed read the query as: {result.translation}"] * bool(result.translation),
        methods=(
            f"We searched PubMed for {result.query} through the E-utilities with replicast "
            f"{VERSION}. The search found {found}, of which we retrieved {result.fetched:,}."
        ),
    )


def _notes(result: Download) -> Iterator[str]:
    if result.warnings:
        yield f"PubMed left part of the query out ({'; '.join(result.warnings)})."
    if result.missing_ids:
        ids = listed(result.missing_ids, most=5)
        yield f"No record came for PMID {ids}, as happens after a deletion or a merger."
    if result.out_of_reach:
        yield (
            f"The search counted {counted(result.out_of_reach, 'record')} that it never listed, "
            "even when split by date. PubMed lists the most relevant first, so the rest is no "
            "random sample: split the query yourself."
        )
    if result.resumed:
        yield "This run went on from an interrupted one, and used its search."
    if result.fetched:
        yield f"Next: replicast audit {quoted(result.output)}"
