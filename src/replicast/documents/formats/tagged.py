"""Records of tagged lines: MEDLINE, RIS and Ovid, Web of Science, and BibTeX."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from replicast.core.reading import decode
from replicast.documents.document import Contents, Document, Failure, doi_in, pmid_in, record_labels
from replicast.documents.formats.latex import untex

# A field goes on in indented lines. Most of a record is fields that are not needed.
_MEDLINE_FIELD = re.compile(r"\n(PMID|AB|DP|JT|TA|BTI|PT|TI|[AL]ID) {0,2}-(.*(?:\n+[ \t].*)*)")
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
_RIS_PMID = ("accession_number", "custom5", "UI")
_RIS_BORDER = re.compile(r"\nER  -.*|\n(?=VN  - Ovid)|\n<\d+\.? ?>")
_RIS_TYPE = re.compile(r"\nTY  - *(.*)")
_BIBTEX_TYPES = {"article": "JOUR", "inproceedings": "CONF", "phdthesis": "THES", "book": "BOOK"}


def read_medline(chunk: bytes, name: str, encoding: str | None) -> Contents:
    records: list[dict[str, list[str]]] = [{}]
    for tag, value in _MEDLINE_FIELD.findall(_text(chunk, name, encoding)):
        if tag == "PMID":
            records.append({})
        line = " ".join(map(str.strip, value.split("\n"))) if "\n" in value else value.strip()
        records[-1].setdefault(tag, []).append(line)
    for fields in records[1:]:
        pmid, date, abstract, title, *ids = (
            " ".join(fields.get(tag, ())) for tag in ("PMID", "DP", "AB", "TI", "LID", "AID")
        )
        journal = fields.get("JT") or fields.get("TA") or fields.get("BTI") or [""]
        types = fields.get("PT", ())
        labels = record_labels(journal[0], date, types, pmid=pmid, doi=" ".join(ids), title=title)
        yield Document(abstract, labels, labels["paper"])


def read_ris(chunk: bytes, name: str, encoding: str | None) -> Contents:
    import rispy

    # Some databases give each paragraph of an abstract a tag of its own.
    parser = rispy.RisParser(list_tags=["AB", "N2"], ignore=[], delimiter_tags_mapping={})
    # An editor may have put its own spaces and dashes after the tags.
    text = _text(chunk, name, encoding).replace("\xa0", " ").replace("  – ", "  - ")
    for kind, entry in _ris_entries(text):
        (record,) = parser.parse(f"TY  - {kind}{entry}\nER  -")
        record |= {tag: "\n".join(lines) for tag, lines in record.get("unknown_tag", {}).items()}
        paragraphs = record.get("abstract") or record.get("notes_abstract") or ()
        title = _first(record, "title", "primary_title")
        if not (paragraphs or title):
            continue
        # Ovid may name the source only in a citation, or in its link to a library.
        link, source = unquote(record.get("XL", "").replace("+", " ")), record.get("SO", "")
        linked = dict(re.findall(r"&(title|date)=(.+?)(?=&\w+=|$)", link))
        labels = record_labels(
            _first(record, *_RIS_JOURNAL) or source.partition(". ")[0] or linked.get("title", ""),
            _first(record, "year", "publication_year", "date", "YR")
            or source
            or linked.get("date", ""),
            [_RIS_TYPES.get(kind, kind)] if kind else record.get("PT", "").splitlines(),
            pmid=next(filter(None, (pmid_in(record.get(tag, "")) for tag in _RIS_PMID)), ""),
            doi=record.get("doi", "") or doi_in(link),
            title=title,
        )
        labels["paper"] = labels["doi"] or labels["pmid"] or record.get("accession_number", "")
        yield _record("\n".join(paragraphs).strip(), labels)


def _ris_entries(text: str) -> Iterator[tuple[str, str]]:
    """Each record's type and its other lines. The type may come late, or the end be missing."""
    for between in _RIS_BORDER.split(text):
        before, *rest = _RIS_TYPE.split("\n" + between)
        kinds, entries = rest[::2] or [""], rest[1::2] or [""]
        entries[0] = before + entries[0]
        yield from zip(map(str.strip, kinds), entries, strict=True)


def read_wos(chunk: bytes, name: str, encoding: str | None) -> Contents:
    import rispy

    for entry in _text(chunk, name, encoding).split("\nPT ")[1:]:
        (record,) = rispy.WokParser(skip_unknown_tags=True).parse(
            "PT " + entry.partition("\nER")[0] + "\nER"
        )
        labels = record_labels(
            record.get("publication_name", ""),
            _first(record, "publication_year", "publication_date"),
            record.get("document_type", "").split("; "),
            pmid=record.get("pubmed_id", ""),
            doi=record.get("doi", ""),
            title=record.get("document_title", ""),
        )
        labels["paper"] = labels["doi"] or labels["pmid"] or record.get("accession_number", "")
        yield _record(record.get("abstract", ""), labels)


def read_bibtex(chunk: bytes, name: str, encoding: str | None) -> Contents:
    import logging

    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import Entry

    logging.getLogger("bibtexparser").setLevel(logging.ERROR)
    # Each alone, so that a damaged entry or a repeated key costs nothing else.
    for source in re.split(r"\n(?=@\w+ ?\{)", _text(chunk, name, encoding)):
        library = parse_string(source)
        # An entry that repeats a field counts as failed, yet has been read.
        failed = [block.ignore_error_block for block in library.failed_blocks]
        for entry in (*library.entries, *failed):
            if not isinstance(entry, Entry):
                opening = source.strip().partition("\n")[0][:60]
                yield Failure("damaged", f"{name} has a damaged entry, {opening} Export it again.")
                continue
            record = {field.key.lower(): untex(str(field.value)) for field in entry.fields}
            kind = entry.entry_type.lower()
            labels = record_labels(
                _first(record, "journal", "journaltitle", "booktitle"),
                _first(record, "year", "date"),
                [_RIS_TYPES.get(_BIBTEX_TYPES.get(kind, ""), kind)],
                pmid=pmid_in(_first(record, "pmid", "pubmed_id")),
                doi=record.get("doi", ""),
                title=record.get("title", ""),
            )
            labels["paper"] = labels["doi"] or labels["pmid"]
            yield _record(record.get("abstract", ""), labels)


def _record(abstract: str, labels: dict[str, str]) -> Document:
    """A record without an identifier goes by its title, or failing that by its first words."""
    return Document(abstract, labels, labels["paper"] or labels["title"] or abstract[:60])


def _first(record: Mapping[str, Any], *keys: str) -> str:
    return str(next(filter(None, map(record.get, keys)), ""))


def _text(chunk: bytes, name: str, encoding: str | None) -> str:
    """Exports that were pasted together have byte-order marks within them."""
    if "\r" in (text := decode(chunk, name, encoding)):
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return "\n" + text.replace("\ufeff", "\n")
