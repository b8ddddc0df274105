"""The tables of a LaTeX source, and TeX's commands as plain text."""

import re
from collections.abc import Iterator

from replicast.documents.document import MOST_COLUMNS, Cell, PaperTable, table_of

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_BEGIN = re.compile(
    rf"\\begin\{{(tabular([*xy])?|longtable|tblr)\}}(?(2)\s*{_GROUP})(?:\[[a-z]\])?\s*{_GROUP}"
)
_FLOAT = re.compile(r"\\(begin|end)\{(?:sideways)?table\*?\}")
_CAPTION = re.compile(rf"\\caption\*?(?:\[[^\]]{{0,300}}\])?\s*({_GROUP})")
_BORDER = re.compile(
    r"(\\\\(?:\s*\[[^\]]{0,20}\])?|\\tabularnewline)|(&)"
    rf"|\\begin\{{tabular\}}.{{0,300}}?\\end\{{tabular\}}|\\.|{_GROUP}",
    re.DOTALL,
)
_SPAN = re.compile(rf"\\multicolumn\s*\{{(\d{{1,3}})\}}\s*{_GROUP}")
_TALL = re.compile(r"\\multirow\s*(?:\[\w\])?\{(\d{1,3})\}")
_COMMENT = re.compile(r"%(?<![\\\d]%)[^\r\n]*")
_SILENT = re.compile(
    rf"{_BEGIN.pattern}|{_SPAN.pattern}|\\multirow\s*{_GROUP}\s*(?:{_GROUP}|\*)|\\(?:c(?:mid)?(?:rule|line)(?:\(\w*\))?"
    rf"|label|[hv]space\*?|[hv]?phantom|tnote|rowcolor|cellcolor|begin|end|ref|cite\w*|caption)\s*{_GROUP}"
    r"|\\addlinespace(?:\[[^\]]{0,20}\])?"
)
_COMMAND = re.compile(
    r"\\([a-zA-Z]+|.)|\^\{?(?=\\?(?:[*+]|ast|star|dag))|[{}$_]|-{2,3}|~", re.DOTALL
)
_SIGNS = {
    "pm": "±",
    "times": "×",
    "chi": "χ",
    "beta": "β",
    "rho": "ρ",
    "eta": "η",
    "omega": "ω",
    "gamma": "γ",
    "Delta": "Δ",
    "cdot": "·",
    "le": "≤",
    "leq": "≤",
    "ge": "≥",
    "geq": "≥",
    "textless": "<",
    "textgreater": ">",
    "ast": "*",
    "star": "*",
    "dagger": "†",
    "textminus": "-",
    "%": "%",
    "&": "&",
    "_": "_",
    **dict.fromkeys(("\\", " ", ",", ";", "quad"), " "),
}


def untex(source: str) -> str:
    def plain(found: re.Match[str]) -> str:
        return _SIGNS.get(found[1], "") if found[1] else {"-": "–", "~": " "}.get(found[0][0], "")

    return " ".join(_COMMAND.sub(plain, _SILENT.sub("", source)).split())


def without_comments(source: str) -> str:
    """Blanks in their place, so that all else stays where it was."""
    return _COMMENT.sub(lambda found: " " * len(found[0]), source)


def tables_in(source: str) -> Iterator[PaperTable]:
    done, floats = 0, list(_FLOAT.finditer(source))
    passed = number = 0
    while begin := _BEGIN.search(source, done):
        end = source.find(f"\\end{{{begin[1]}}}", begin.end())
        # A tabular within a cell only breaks its lines.
        while end >= 0 and _BEGIN.search(source, max(begin.end(), done), end):
            done = end + 1
            end = source.find(f"\\end{{{begin[1]}}}", done)
        if end < 0:
            return
        while passed < len(floats) and floats[passed].start() < begin.start():
            number += floats[passed][1] == "begin"
            passed += 1
        is_floating = 0 < passed < len(floats) and floats[passed - 1][1] == "begin"
        first = floats[passed - 1].end() if is_floating else begin.start()
        last = floats[passed].start() if is_floating else end + 500
        caption = _CAPTION.search(source, max(first, begin.start() - 5000), min(last, end + 5000))
        words = f"Table {number}. " * is_floating + (untex(caption[1]) if caption else "")
        yield table_of(words, untex(source[end:last][:3000]), list(_rows(source, begin.end(), end)))
        done = end + 1


def _rows(source: str, start: int, end: int) -> Iterator[list[Cell]]:
    row: list[Cell] = []
    tall: dict[int, list[Cell]] = {}
    borders = [b for b in _BORDER.finditer(source, start, end) if b[1] or b[2]]
    for border in (*borders, None):
        stop = border.start() if border else end
        span = _SPAN.search(source, start, stop)
        width = min(int(span[1]), MOST_COLUMNS) if span else 1
        cell = Cell(untex(source[start:stop]), start, stop)
        if rows := _TALL.search(source, start, stop):
            tall[len(row)] = [cell] * (int(rows[1]) - 1)
        elif tall.get(len(row)) and not cell.text:
            cell = tall[len(row)].pop()
        row += [cell] * width
        start = border.end() if border else end
        if not border or border[1]:
            yield row
            row = []
