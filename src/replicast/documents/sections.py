"""The sections of a paper, from its headings."""

import re

from replicast.documents.document import Sections

ABSTRACT = "Abstract"
REFERENCES = "References"

_NUMBERING = r"(?:(?:\d{1,2}(?:\.\d{1,2}){0,3}|[IVX]{1,4})\.?[ |]{1,3})?"
_STANDARD = (
    r"abstract|introduction|background|(?:(?:materials?|patients|subjects) and )?methods?"
    r"|results(?: and discussion)?|(?:general )?discussion|conclusions?|references|bibliography"
    r"|literature cited|acknowledge?ments?|appendix(?: \w{1,2})?|appendices|(?:foot)?notes"
    r"|(?:study|experiment) \d{1,2}[a-z]?|tables?|figures?"
)
_HEADING = re.compile(rf"{_NUMBERING}({_STANDARD}):?", re.IGNORECASE)
# A lower-case word alone on a line is the end of a wrapped sentence.
_HEADING_LINE = re.compile(
    rf"\n[ \t#*]{{0,8}}{_NUMBERING}(?=[A-Z])((?i:{_STANDARD}))[ :*]{{0,8}}\r?$", re.M
)
_ABSTRACT_LABEL = re.compile(r"(?:^|[.?)\]]\s{0,2})([A-Z][A-Z ,/&()-]{2,60}): ")
_NUMBERED = re.compile(_NUMBERING)
_LONGEST_NAME = 80


def is_standard(heading: str) -> bool:
    return bool(_HEADING.fullmatch(heading))


def section_name(heading: str) -> str:
    """`3. RESULTS` and `Results:` are one section."""
    name = _NUMBERED.sub("", heading, count=1).strip(" :")[:_LONGEST_NAME]
    if name.lower() in ("bibliography", "literature cited"):
        return REFERENCES
    return name.capitalize() if name.isupper() or is_standard(name) else name


def abstract_part(label: str) -> str:
    return f"{ABSTRACT}: {section_name(label)}"


def sections_of_text(text: str) -> Sections:
    """Standard headings that stand on lines of their own."""
    headings = _HEADING_LINE.finditer("\n" + text)
    return [(found.start(), section_name(found[1])) for found in headings]


def sections_of_abstract(text: str) -> Sections:
    """The labels of a structured abstract, such as `RESULTS: `."""
    labels = _ABSTRACT_LABEL.finditer(text)
    return [(0, ABSTRACT), *((found.start(1), abstract_part(found[1])) for found in labels)]
