"""The grammar that reads statistics out of text. docs/methods/extraction.md describes it."""

from replicast.documents.statistics.columns import tabulate
from replicast.documents.statistics.lines import is_line_format, scan_lines
from replicast.documents.statistics.prose import scan
from replicast.documents.statistics.records import Found, Scan, Unread
from replicast.documents.statistics.studies import Context, in_context

__all__ = [
    "Context",
    "Found",
    "Scan",
    "Unread",
    "in_context",
    "is_line_format",
    "scan",
    "scan_lines",
    "tabulate",
]
