"""The format of p-curve users: `label: t(83)=2.24; one-tailed`, one test a line, `#` comments."""

import re
from collections.abc import Iterator
from itertools import islice

from replicast.core.paper_labels import paper_and_study
from replicast.documents.statistics.prose import scan
from replicast.documents.statistics.records import Scan, Study, Unread
from replicast.documents.statistics.search import compiled

_LINE = r"[^\r\n]+"
_OPTION = r"(?i)[;,]\s*(?:(?:one|two|1|2)[ -]?(?:tailed|sided|t)|crit\s*=\s*[\d.]+)"
_ONE_TAILED = r"(?i)[;,]\s*(?:one|1)[ -]?(?:tailed|sided|t)\b"
_NAME = r"\b(?:f|R|CHI)(?=2? ?\()"
_LINES_TO_JUDGE = 50
_LONGEST_LINE = 500
_SHARE_OF_TESTS = 0.8


def is_line_format(text: str) -> bool:
    """Whether nearly every line, comments aside, is one test with at most a label and options."""
    lines = list(islice(_lines(text), _LINES_TO_JUDGE))
    tests = sum(len(line) <= _LONGEST_LINE and _is_one_test(line) for _, line in lines)
    return tests > 0 and tests >= _SHARE_OF_TESTS * len(lines)


def scan_lines(text: str) -> Scan:
    """A finding for each line, whose label names its paper. A line without one is listed."""
    found, unread = [], []
    for offset, line in _lines(text):
        label, test = _split(line)
        paper, study = paper_and_study(label)
        place = offset + len(line) - len(test)
        results, doubts = _scan_test(test)
        sentence = line.strip()[:_LONGEST_LINE]
        option = ("one_tailed",) if compiled(_ONE_TAILED).search(test) else ()
        found += [
            result._replace(
                start=place + result.start,
                end=place + result.end,
                sentence=sentence,
                labels=tuple(dict.fromkeys(option + result.labels)),
                paper=paper,
                study=Study(study),
            )
            for result in results
        ]
        unread += [d._replace(start=place + d.start, end=place + d.end) for d in doubts]
        if not results and not doubts:
            unread.append(Unread(offset, offset + len(line), line, "the line holds no test"))
    return Scan(found, unread)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that says something, without its comment, and where it starts."""
    for match in compiled(_LINE).finditer(text):
        if line := match[0].partition("#")[0].rstrip():
            yield match.start(), line


def _split(line: str) -> tuple[str, str]:
    """The label ends at the last colon before the first relation."""
    label = line.partition("=")[0].rpartition(":")[0]
    return label.strip(), line[len(label) + 1 :] if label else line


def _scan_test(test: str) -> Scan:
    """People type the name of a test in either case."""
    results, doubts = scan(compiled(_NAME).sub(_in_usual_case, test), only_tests=True)
    return Scan(
        [result._replace(text=test[result.start : result.end]) for result in results],
        [doubt._replace(text=test[doubt.start : doubt.end]) for doubt in doubts],
    )


def _in_usual_case(name: re.Match[str]) -> str:
    return name[0].swapcase()


def _is_one_test(line: str) -> bool:
    test = compiled(_OPTION).sub("", _split(line)[1])
    found = _scan_test(test).found
    if len(found) != 1 or not found[0].statistic:
        return False
    return not (test[: found[0].start] + test[found[0].end :]).strip(" \t;,")
