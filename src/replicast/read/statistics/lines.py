"""The format of p-curve users: one test a line."""

from replicast.read.statistics.prose import scan
from replicast.read.statistics.records import Scan


def is_line_format(text: str) -> bool:
    return text.startswith("#")


def scan_lines(text: str) -> Scan:
    return scan(text)
