"""The sections of a paper, from its headings."""

import re
from enum import Enum
from functools import lru_cache

from replicast.documents.document import Sections

ABSTRACT = "Abstract"
REFERENCES = "References"

_NUMBERING = r"(?:(?:\d{1,2}(?:\.\d{1,2}){0,3}|[IVX]{1,4})\.?[ |]{1,3})?"
_STUDY = r"(?:stud(?:y|ies)|experiments?|exp\.) (?:\d{1,2}[a-z]?|[ivx]{1,4}|one|two|three|four)\b"
# After a full stop, a full line is more likely the next sentence than a title.
_TITLED_STUDY = (
    rf"{_STUDY}(?:(?:,| and|, and| to|[-–]) ?\d{{1,2}}[a-z]?){{0,3}}"
    r"(?: ?[:–—-] ?(?-i:[A-Z“])[^\n=.]{0,100}|\. (?-i:[A-Z])[^\n=.]{0,36})?"
)
_STANDARD = (
    r"abstract|introduction|background|(?:(?:materials?|patients|subjects) and )?methods?"
    r"|results(?: and discussion)?|(?:general )?discussion|conclusions?|references|bibliography"
    r"|literature cited|acknowledge?ments?|appendix(?: \w{1,2})?|appendices|(?:foot)?notes"
    rf"|{_TITLED_STUDY}|pilot study|tables?|figures?|summary|findings|interpretation"
    r"|methodology|methods? and (?:materials|results)|objectives?"
)
_HEADING = re.compile(rf"{_NUMBERING}({_STANDARD}):?", re.IGNORECASE)
# A lower-case word alone on a line is the end of a wrapped sentence.
_HEADING_LINE = re.compile(
    rf"\n[ \t#*]{{0,8}}{_NUMBERING}(?=[A-Z])((?i:{_STANDARD}))[ :*]{{0,8}}\r?$", re.M
)
_ABSTRACT_LABEL = re.compile(r"(?:^|[.?)\]]\s{0,2})([A-Z][A-Z ,/&()-]{2,60}): $")
_END_OF_LABEL = re.compile(r": (?<=[A-Z ,/&()-]{3}..)")
_NUMBERED = re.compile(_NUMBERING)
_LONGEST_NAME = 80
_SHORTEST_ABSTRACT, _USUAL_ABSTRACT, LONGEST_ABSTRACT = 30, 2000, 5000
_LONGEST_PART_OF_ABSTRACT = 1600


class Part(Enum):
    """What a section is for, by the words that its name holds."""

    ABSTRACT = r"^(?:abstract|summary$)"
    CLOSING = r"^(?:general discussion|references|(?:internal|mini).meta|meta.analy|appendi|ackn)"
    INTRODUCTION = r"^(?:introduction|background)"
    RESULTS = r"\bresults\b|^findings"
    METHODS = r"\bmethod|^(?:participants|patients|subjects|experimental (?:proc|design))"
    DISCUSSION = r"discussion|^conclu"
    DISPLAY = r"^(?:table|figure)"
    OTHER = ""


@lru_cache(maxsize=1024)
def part_of(name: str) -> Part:
    return next(part for part in Part if re.search(part.value, name.lower()))


@lru_cache(maxsize=1024)
def study_of(name: str) -> str:
    """The `Study 2a` of `STUDY 2A: Warmth`, or ""."""
    study = re.match(rf"{_STUDY}|pilot study", name, re.IGNORECASE)
    return study[0].capitalize() if study else ""


def abstract_span(text: str, sections: Sections) -> tuple[int, int]:
    """A short text without a paper's headings is an abstract. A long one may have none."""
    starts = [start for start, name in sections if part_of(name) is Part.ABSTRACT]
    if not starts:
        is_abstract = len(text) <= LONGEST_ABSTRACT and not any(study_of(s) for _, s in sections)
        return 0, len(text) * is_abstract
    later = (at for at, name in sections if at > starts[0] and part_of(name) is not Part.ABSTRACT)
    end = next(later, len(text))
    if len(text) <= LONGEST_ABSTRACT and end - starts[0] < _SHORTEST_ABSTRACT:
        return starts[0], len(text)
    # Where the introduction has no heading, the abstract seems to run on through it.
    return starts[0], end if end - starts[0] <= LONGEST_ABSTRACT else starts[0] + _USUAL_ABSTRACT


def with_abstract_parts(sections: Sections) -> Sections:
    """Short sections that open a paper, and that it repeats in full, are its abstract's."""
    if len(sections) < 4:
        return sections
    results = [at for at, (_, name) in enumerate(sections) if part_of(name) is Part.RESULTS]
    if len(results) < 2:
        return sections
    first = last = results[0]
    while first and sections[first][0] - sections[first - 1][0] < _LONGEST_PART_OF_ABSTRACT:
        first -= 1
    last += (
        part_of(sections[last + 1][1]) is Part.DISCUSSION
        or sections[last + 1][1] == "Interpretation"
    )
    is_short = sections[results[0] + 1][0] - sections[results[0]][0] < _LONGEST_PART_OF_ABSTRACT
    names = [name for _, name in sections[: last + 1]]
    if not is_short or last == results[0] or "Discussion" in names or any(map(study_of, names)):
        return sections
    return [
        (start, abstract_part(name) if first <= at <= last and name not in ("", ABSTRACT) else name)
        for at, (start, name) in enumerate(sections)
    ]


def is_standard(heading: str) -> bool:
    return bool(_HEADING.fullmatch(heading))


def section_name(heading: str) -> str:
    """`3. RESULTS` and `Results:` are one section."""
    name = _NUMBERED.sub("", heading, count=1).strip(" :")[:_LONGEST_NAME]
    if name.lower() in ("bibliography", "literature cited"):
        return REFERENCES
    is_plain = is_standard(name) and not re.search("[:.–—-]", name)
    return name.capitalize() if name.isupper() or is_plain else name


@lru_cache(maxsize=1024)
def abstract_part(label: str) -> str:
    return f"{ABSTRACT}: {section_name(label)}"


def sections_of_text(text: str) -> Sections:
    """Standard headings that stand on lines of their own."""
    if "\n" not in text:
        return []
    headings = _HEADING_LINE.finditer("\n" + text)
    return with_abstract_parts([(found.start(), section_name(found[1])) for found in headings])


def sections_of_abstract(text: str) -> Sections:
    """The labels of a structured abstract, such as `RESULTS: `."""
    ends = [colon.end() for colon in _END_OF_LABEL.finditer(text)]
    labels = filter(None, (_ABSTRACT_LABEL.search(text, max(end - 66, 0), end) for end in ends))
    return [(0, ABSTRACT), *((found.start(1), abstract_part(found[1])) for found in labels)]
