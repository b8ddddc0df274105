"""Records of tagged lines: MEDLINE (.nbib) and RIS."""

import re

from replicast.core.reading import decode
from replicast.documents.document import Contents, Document, doi_in, record_labels

# A field goes on in indented lines. Most of a record is fields that are not needed.
_MEDLINE_FIELD = re.compile(r"\n(PMID|AB|DP|JT|TA|BTI|PT) {0,2}-(.*(?:\n+[ \t].*)*)")
_RIS_TYPES = {
    "JOUR": "Journal Article",
    "BOOK": "Book",
    "CHAP": "Book Chapter",
    "CONF": "Conference Paper",
    "CPAPER": "Conference Paper",
    "THES": "Thesis",
    "RPRT": "Report",
}
_RIS_JOURNAL = ("journal_name", "secondary_title", "alternate_title3", "alternate_title1")


def read_medline(chunk: bytes, name: str, encoding: str | None) -> Contents:
    for entry in _entries(chunk, name, encoding, "PMID-"):
        fields: dict[str, list[str]] = {}
        for tag, value in _MEDLINE_FIELD.findall("\n" + entry):
            fields.setdefault(tag, []).append(" ".join(map(str.strip, value.splitlines())))
        pmid, date, abstract = (" ".join(fields.get(tag, ())) for tag in ("PMID", "DP", "AB"))
        journal = fields.get("JT") or fields.get("TA") or fields.get("BTI") or [""]
        labels = record_labels(pmid, journal[0], date, fields.get("PT", ()))
        yield Document(abstract, labels, labels["paper"])


def read_ris(chunk: bytes, name: str, encoding: str | None) -> Contents:
    import rispy

    # Some databases give each paragraph of an abstract a tag of its own.
    parser = rispy.RisParser(list_tags=["AB", "N2"], ignore=[], delimiter_tags_mapping={})
    for entry in _entries(chunk, name, encoding, "TY  -"):
        for record in parser.parse(entry + "\nER  -"):
            paragraphs = record.get("abstract") or record.get("notes_abstract") or ()
            kind = record["type_of_reference"]
            labels = record_labels(
                doi_in(record.get("doi", "")) or record.get("accession_number", ""),
                next(filter(None, map(record.get, _RIS_JOURNAL)), ""),
                record.get("year") or record.get("publication_year") or record.get("date", ""),
                [_RIS_TYPES.get(kind, kind)],
            )
            title = record.get("title") or record.get("primary_title", "")
            yield Document("\n".join(paragraphs).strip(), labels, labels["paper"] or title)


def _entries(chunk: bytes, name: str, encoding: str | None, tag: str) -> list[str]:
    """Cut at each record's first tag, which also serves exports that were pasted together."""
    text = decode(chunk, name, encoding).replace("\r\n", "\n").replace("\r", "\n")
    return [tag + entry for entry in ("\n" + text.replace("\ufeff", "\n")).split("\n" + tag)[1:]]
