"""The studies of a document, and the sample size of each."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from math import isnan
from operator import attrgetter, itemgetter

from replicast.documents.document import Sections
from replicast.documents.sections import (
    LONGEST_ABSTRACT,
    Part,
    abstract_span,
    part_of,
    study_of,
    with_abstract_parts,
)
from replicast.documents.statistics.ranks import Rank
from replicast.documents.statistics.records import Found, Study
from replicast.documents.statistics.sample_sizes import (
    SampleSize,
    is_weak,
    sample_size,
    size_without_people,
)
from replicast.documents.statistics.search import compiled, has, sentence_end, sentence_start
from replicast.documents.statistics.typography import plain, unwrapped

_REACH_OF_METHODS = 8000
_REACH_OF_RESULTS = 2500
# Between the results of two studies stands at least a short account of methods.
_SHORTEST_METHODS = 800
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_MENTION = (
    r"\b(?:((?:[Ss]tudy|[Ee]xperiment) \d\d?[a-z]?)\b(?![,.]?\d|%| (?:year|month|week|day|patient))"
    rf"|({'|'.join(_ORDINALS)}) (study|experiment))"
)
_SECOND_NUMBERED = r"2(?:(?<=tudy 2)|(?<=iment 2))[ab]?\b"
_SECOND_NAMED = r"second (?:study|experiment)"


def in_context(found: Sequence[Found], text: str, sections: Sections) -> list[Found]:
    """The same findings, each with the study that it belongs to."""
    if not found:
        return []
    studies = studies_of(text, sections, found)
    if len(studies) == 1:
        return [tuple.__new__(Found, (*record[:-1], studies[0])) for record in found]
    starts = [study.start for study in studies]
    named = {study.name: study for study in studies if study.name}
    placed = []
    for record in found:
        study = studies[bisect_right(starts, record.start) - 1]
        # An abstract or a table may say which study it speaks of.
        if named and not study.name and len(names := {*_mentions(record.sentence).values()}) == 1:
            study = named.get(names.pop(), study)
        placed.append(record._replace(study=study))
    return placed


def studies_of(text: str, sections: Sections, found: Sequence[Found]) -> list[Study]:
    """Stretches that cover the text. One that belongs to no study has neither name nor n."""
    sections = with_abstract_parts(sections)
    parts = [(start, part_of(name)) for start, name in sections]
    if headed := _headed(sections, parts):
        return [
            _study(text, start, name, _in_paper(text, parts, start, end) if name else None)
            for (start, name), (end, _) in pairwise([(0, ""), *headed, (len(text), "")])
        ]
    has_several = has(_SECOND_NUMBERED, text) or ("second " in text and has(_SECOND_NAMED, text))
    if len(text) <= LONGEST_ABSTRACT:
        return _mentioned(text) if has_several else [_study(text, 0, "", _in_abstract(text, found))]
    methods = next((start for start, part in parts if part is Part.METHODS), None)
    if methods is None or (has_several and has(r"(?:tudy|iment) 1[ab]?\b", text)):
        return _between_results(text, found)
    stated = stated_between(text, *abstract_span(text, sections))
    if not stated or stated.rank < Rank.TAKEN:
        stated = _best(stated, _in_paper(text, parts, 0, len(text)))
    # What an introduction reports was found by others.
    opening = next((start for start, part in parts if part is Part.INTRODUCTION), methods)
    limits = [(0, stated), (min(opening, methods), None), (methods, stated)]
    return [_study(text, start, "", size) for start, size in limits]


def _study(text: str, start: int, name: str, stated: SampleSize | None) -> Study:
    if not stated:
        return Study(name, text=text, start=start)
    return Study(name, stated.n, stated.words, text, start)


def stated_between(text: str, start: int, end: int) -> SampleSize | None:
    return sample_size(plain(unwrapped(text[start:end]).text))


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


def _in_paper(
    text: str, parts: Sequence[tuple[int, Part]], start: int, end: int
) -> SampleSize | None:
    """Where papers state it: as the methods open, or as the results do."""
    within = (bisect_left(parts, place, key=itemgetter(0)) for place in (start, end))
    first = {part: at for at, part in reversed(parts[slice(*within)])}
    methods, results = first.get(Part.METHODS, start), first.get(Part.RESULTS, end)
    # Some journals print the methods last.
    methods_end = min(methods + _REACH_OF_METHODS, results if results > methods else end)
    in_methods = stated_between(text, methods, methods_end)
    in_results = stated_between(text, results, min(results + _REACH_OF_RESULTS, end))
    if in_methods and in_results and in_results.rank <= Rank.TAKEN <= in_methods.rank:
        return in_methods
    return _best(in_methods, in_results)


def _best(*sizes: SampleSize | None) -> SampleSize | None:
    """A whole paper counts too many things for any but people or animals to be its sample."""
    return max((size for size in sizes if size and size.rank > Rank.ROUGH), default=None)


def _in_abstract(text: str, found: Sequence[Found]) -> SampleSize | None:
    """What follows the first result mostly counts those with an outcome."""
    cut = sentence_end(text, found[0].end) if found else len(text)
    stated = stated_between(text, 0, cut)
    if stated and not is_weak(stated):
        return stated
    if not stated and cut < len(text):
        stated = stated_between(text, cut, len(text))
    if stated and stated.rank > Rank.PLAIN:
        return stated
    sizes = (stated, size_without_people(plain(unwrapped(text).text)))
    return max(filter(None, sizes), key=attrgetter("n"), default=None)


def _mentions(text: str) -> dict[int, str]:
    return {
        name.start(): (name[1] or f"{name[3]} {_ORDINALS.index(name[2]) + 1}").capitalize()
        for name in compiled(_MENTION).finditer(text)
    }


def _mentioned(text: str) -> list[Study]:
    """An abstract tells of its studies in turn: `Study 1 (N = 80) … In Study 2, 200 adults …`."""
    begun, last = {0: ""}, -1
    for place, name in _mentions(text).items():
        opening = sentence_start(text, place)
        begun[opening if opening > last else place], last = name, place
    sizes: dict[str, SampleSize | None] = {}
    for (start, name), (end, _) in pairwise([*begun.items(), (len(text), "")]):
        sizes[name] = sizes.get(name) or stated_between(text, start, end)
    # Studies that state no sample share the one that was stated before them.
    if sizes.get("") and not any(size for name, size in sizes.items() if name):
        sizes = dict.fromkeys(sizes, sizes[""])
    return [_study(text, start, name, sizes[name]) for start, name in begun.items()]


def _between_results(text: str, found: Sequence[Found]) -> list[Study]:
    """Without headings, a sample that is described between two results begins a study."""
    studies, done = [_study(text, 0, "", None)], 0
    for record in sorted(found, key=itemgetter(0)):
        if record.start - done > _SHORTEST_METHODS or not done:
            stated = stated_between(text, done, record.start)
            is_first = isnan(studies[-1].n) and stated and stated.words[-1].isalpha()
            if stated and stated.rank >= (Rank.PLAIN if is_first else Rank.TAKEN):
                studies.append(_study(text, done, "", stated))
        done = record.end
    return studies
