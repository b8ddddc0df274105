"""The studies of a document, and the sample size of each."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import compress, pairwise
from operator import itemgetter
from typing import NamedTuple

from replicast.documents.document import Sections
from replicast.documents.sections import (
    LONGEST_ABSTRACT,
    Part,
    abstract_span,
    part_of,
    study_of,
    with_abstract_parts,
)
from replicast.documents.statistics.records import Found, Study
from replicast.documents.statistics.sample_sizes import SampleSize, sample_sizes
from replicast.documents.statistics.search import compiled, has, sentence_start
from replicast.documents.statistics.typography import plain, unwrapped

_REACHES = (1500, 1000), (8000, 2500)
"""Into the methods and the results: their first paragraphs, and failing those, more."""
# Between the results of two studies stands at least a short account of methods.
_SHORTEST_METHODS, _LONGEST_METHODS = 800, 20_000
_MOST_PASSAGES = 3
_SURE, _SURE_IF_BARE = 0.6, 0.9
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_MENTION = (
    r"\b(?:((?:[Ss]tudy|[Ee]xperiment) \d\d?[a-z]?)\b(?![,.]?\d|%| (?:year|month|week|day|patient))"
    rf"|({'|'.join(_ORDINALS)}) (study|experiment))"
)
_SECOND_NUMBERED = r"2(?:(?<=tudy 2)|(?<=iment 2))[ab]?\b"
_SECOND_NAMED = r"second (?:study|experiment)"


class Context(NamedTuple):
    """A document's findings, and the text around them."""

    found: Sequence[Found]
    text: str = ""
    """Empty for a list of tests, whose findings know their studies already."""
    sections: Sections = ()


class _Stretch(NamedTuple):
    """A part of a text, up to the next. One that belongs to no study has no name or passages."""

    start: int
    name: str = ""
    passages: Sequence[str] = ()
    """Where its sample may be stated, the likeliest place first."""
    may_go_on: bool = False
    """Whether it still belongs to the study before, unless it surely states a sample."""


def in_context(documents: Sequence[Context]) -> list[Found]:
    """The findings of all the documents, each with the study that it belongs to."""
    outlines = [_outline(*one) if one.found and one.text else [] for one in documents]
    sizes = _sizes([stretch.passages for outline in outlines for stretch in outline])
    placed: list[Found] = []
    for (found, text, _), outline in zip(documents, outlines, strict=True):
        placed += _placed(found, _studies(text, outline, sizes)) if outline else found
    return placed


def stated_in(passages: Sequence[str]) -> list[SampleSize | None]:
    return sample_sizes([plain(unwrapped(passage).text) for passage in passages])


def _sizes(choices: Sequence[Sequence[str]]) -> dict[str, SampleSize | None]:
    """Each stretch's passages are read in turn, until one leaves no doubt."""
    sizes: dict[str, SampleSize | None] = {}
    while choices := [passages for passages in choices if passages]:
        firsts = [*dict.fromkeys(passages[0] for passages in choices)]
        sizes |= zip(firsts, stated_in(firsts), strict=True)
        is_open = (not (size := sizes[one[0]]) or size.chance < _SURE_IF_BARE for one in choices)
        choices = [passages[1:] for passages in compress(choices, is_open)]
    return sizes


def _studies(
    text: str, outline: list[_Stretch], sizes: dict[str, SampleSize | None]
) -> list[Study]:
    studies: list[Study] = []
    for start, name, passages, may_go_on in outline:
        stated = [size for passage in passages if (size := sizes.get(passage))]
        if len(text) > LONGEST_ABSTRACT:  # A whole paper holds numbers of every kind.
            stated = [size for size in stated if not size.is_bare or size.chance >= _SURE_IF_BARE]
        sure = [size for size in stated if size.chance >= _SURE]
        if size := next(iter(sure if may_go_on else sure + stated), None):
            studies.append(Study(name, size.n, size.words, text, start))
        elif not may_go_on:
            studies.append(Study(name, text=text, start=start))
    # Studies that state no sample share the one that was stated before them.
    if len(studies) > 1 and not any(study.n_source for study in studies if study.name):
        opening = studies[0]
        return [opening._replace(name=s.name, start=s.start) if s.name else s for s in studies]
    return studies


def _placed(found: Sequence[Found], studies: Sequence[Study]) -> list[Found]:
    if len(studies) == 1:
        only = (studies[0],)
        return [tuple.__new__(Found, record[:-1] + only) for record in found]
    starts = [study.start for study in studies]
    named = {study.name: study for study in studies if study.name}
    placed = []
    for record in found:
        study = studies[bisect_right(starts, record.start) - 1]
        # An abstract or a table may say which study it speaks of.
        if named and not study.name and len(names := {*_mentions(record.sentence).values()}) == 1:
            study = named.get(names.pop(), study)
        placed.append(tuple.__new__(Found, (*record[:-1], study)))
    return placed


def _outline(found: Sequence[Found], text: str, sections: Sections) -> list[_Stretch]:
    sections = with_abstract_parts(sections)
    parts = [(start, part_of(name)) for start, name in sections]
    if headed := sections and _headed(sections, parts):
        return [
            _Stretch(start, name, _in_paper(text, parts, start, end) if name else ())
            for (start, name), (end, _) in pairwise([(0, ""), *headed, (len(text), "")])
        ]
    has_several = has(_SECOND_NUMBERED, text) or has(_SECOND_NAMED, text)
    if len(text) <= LONGEST_ABSTRACT:
        return _mentioned(text) if has_several else [_Stretch(0, "", [text])]
    methods = next((start for start, part in parts if part is Part.METHODS), None)
    if methods is None or (has_several and has(r"(?:tudy|iment) 1[ab]?\b", text)):
        return _between_results(text, found)
    passages = text[slice(*abstract_span(text, sections))], *_in_paper(text, parts, 0, len(text))
    # What an introduction reports was found by others.
    opening = next((start for start, part in parts if part is Part.INTRODUCTION), methods)
    others = _Stretch(min(opening, methods))
    return [_Stretch(0, "", passages), others, _Stretch(methods, "", passages)]


def _headed(sections: Sections, parts: Sequence[tuple[int, Part]]) -> list[tuple[int, str]]:
    """Where each study begins, by its own heading or that of its methods, and where they end."""
    headed = [(start, study) for start, name in sections if (study := study_of(name))]
    if not headed:
        main = [(at, part) for at, part in parts if part in (Part.METHODS, Part.RESULTS)]
        # Methods that follow results, and have results of their own.
        pairs = [at for (at, one), (_, other) in pairwise(main) if one is Part.METHODS is not other]
        headed = [(at, f"Study {number}") for number, at in enumerate(pairs, 1)] * (len(pairs) > 1)
    if not headed:
        return []
    ends = (start for start, part in parts if part is Part.CLOSING and start > headed[-1][0])
    return [*headed, *((end, "") for end in [next(ends, None)] if end)]


def _in_paper(text: str, parts: Sequence[tuple[int, Part]], start: int, end: int) -> list[str]:
    """Where papers state it: as the methods open, or as the results do."""
    within = (bisect_left(parts, place, key=itemgetter(0)) for place in (start, end))
    first = {part: at for at, part in reversed(parts[slice(*within)])}
    methods, results = first.get(Part.METHODS, start), first.get(Part.RESULTS, end)
    # Some journals print the methods last.
    in_methods = text[methods : results if results > methods else end]
    in_results = text[results:end]
    return [f"{in_methods[:first]}. {in_results[:second]}" for first, second in _REACHES]


def _mentions(text: str) -> dict[int, str]:
    return {
        name.start(): (name[1] or f"{name[3]} {_ORDINALS.index(name[2]) + 1}").capitalize()
        for name in compiled(_MENTION).finditer(text)
    }


def _mentioned(text: str) -> list[_Stretch]:
    """An abstract tells of its studies in turn: `Study 1 (N = 80) … In Study 2, 200 adults …`."""
    begun, last = {0: ""}, -1
    for place, name in _mentions(text).items():
        opening = sentence_start(text, place)
        begun[opening if opening > last else place], last = name, place
    passages: dict[str, list[str]] = {}
    for (start, name), (end, _) in pairwise([*begun.items(), (len(text), "")]):
        passages.setdefault(name, []).append(text[start:end])
    return [_Stretch(start, name, passages[name][:_MOST_PASSAGES]) for start, name in begun.items()]


def _between_results(text: str, found: Sequence[Found]) -> list[_Stretch]:
    """Without headings, a sample that is described between two results begins a study."""
    outline, done = [_Stretch(0)], 0
    for record in sorted(found, key=itemgetter(0)):
        if record.start - done > _SHORTEST_METHODS or not done:
            passage = text[max(done, record.start - _LONGEST_METHODS) : record.start]
            outline.append(_Stretch(done, "", [passage], may_go_on=bool(done)))
        done = record.end
    return outline
