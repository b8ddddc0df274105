"""The grammar that reads statistics out of text. docs/methods/extraction.md describes it."""

from replicast.read.statistics.columns import tabulate
from replicast.read.statistics.lines import is_line_format, scan_lines
from replicast.read.statistics.prose import scan
from replicast.read.statistics.records import Found, Scan, Unread

__all__ = ["Found", "Scan", "Unread", "is_line_format", "scan", "scan_lines", "tabulate"]
