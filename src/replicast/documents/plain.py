"""Text that is already text: prose, LaTeX, and one test a line."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from replicast.documents.document import PIECE_SIZE, Contents, Document, Piece
from replicast.documents.fonts import repaired
from replicast.documents.statistics import is_line_format

_BREAKS = ("\n\n", "\n\r\n", ".\n", ".\r\n", ". ", "\n", " ")
_NUMBERED = re.compile(r"\n[ \f]{0,12}(\d{1,4})(?=\s)")
_FEWEST_NUMBERED = 5


def text_pieces(text: str) -> Iterator[Piece]:
    """Cut a very long text between paragraphs, or failing that between lines or sentences."""
    one_test_a_line = is_line_format(text[:PIECE_SIZE])
    start = 0
    while start < len(text):
        end = start + PIECE_SIZE
        if end < len(text):
            breaks = ("\n",) if one_test_a_line else _BREAKS
            cuts = (text.rfind(mark, end - PIECE_SIZE // 2, end) for mark in breaks)
            end = next((cut + 1 for cut in cuts if cut > 0), end)
        part = Document(text[start:end], {}, offset=start, one_test_a_line=one_test_a_line)
        yield Piece(partial(_read_text, part), min(1, end / len(text)))
        start = end


def _without_line_numbers(text: str) -> str:
    """Blanks for the numbers that count on at the start of lines, as in a copied manuscript."""
    pieces, done = [], 0
    numbers = enumerate(_NUMBERED.finditer(f"\n{text}"))
    for _, counting in groupby(numbers, lambda pair: int(pair[1][1]) - pair[0]):
        if len(run := list(counting)) >= _FEWEST_NUMBERED:
            for _, number in run:
                pieces += [text[done : number.start(1) - 1], " " * len(number[1])]
                done = number.end() - 1
    return "".join([*pieces, text[done:]])


def _read_text(part: Document) -> Contents:
    if part.one_test_a_line:
        return [part]
    if "\\begin{" not in part.text:
        return [part._replace(text=repaired(_without_line_numbers(part.text)))]
    from replicast.documents.formats.latex import tables_in, without_comments

    text = without_comments(part.text)
    return [part._replace(text=text, tables=list(tables_in(text)))]
