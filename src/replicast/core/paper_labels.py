"""Labels that differ only in their study name one paper."""

import re

_NUMBER = r"\d{1,2} ?[a-z]?"
_STUDY = re.compile(
    rf"[(\[]?(?<![a-z])(?:s|e|exp|expt|experiments?|study|studies)[. _#-]{{0,2}}{_NUMBER}"
    rf"(?:(?: ?[&+,/-] ?| and ){_NUMBER}){{0,3}}[)\]]?$",
    re.IGNORECASE,
)
_CITATION = re.compile(r"[a-z].*(?:(?:19|20)\d\d[a-z]?\)?|in press\)?|et al\.?)$", re.IGNORECASE)
_LONGEST = 300


def paper_of(label: str) -> str:
    """`Lee (2015)` for `Lee (2015) S1` and `Lee (2015), Experiment 2b`."""
    return paper_and_study(label)[0]


def paper_and_study(label: str) -> tuple[str, str]:
    """The two parts of a label. Without a study, the second is empty.

    A mere S or E counts only after a citation, since many identifiers end that way.
    """
    if len(label) > _LONGEST or label.startswith(("10.", "http")):
        return label, ""
    if not (study := _STUDY.search(label)):
        return label, ""
    paper = label[: study.start()].rstrip(" ,;:_-–")
    name = study[0].strip("()[]")
    if not paper:
        return label, name
    if not (name[1].isalpha() or _CITATION.search(paper)):
        return label, ""
    # The study may stand inside the brackets of the year: Lee (2015, Study 1).
    return paper + ")" * (paper.count("(") > paper.count(")")), name
