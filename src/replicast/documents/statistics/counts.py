"""Whole numbers in digits or in words, and counts that are given for each group."""

import re
from functools import lru_cache
from math import nan

from replicast.documents.statistics.search import compiled

FEWEST = 4
"""No smaller sample is read, or forecast."""

_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORTH = {word: at + 1 for at, word in enumerate(f"{_UNITS} {_TEENS}".split())}
WORTH |= {word: 20 + 10 * at for at, word in enumerate(_TENS.split())}

_GROUP = r"(?:group|arm|condition|cell|variant|treatment)"
PER_GROUP = (
    rf"(?:(?: [a-z]+){{0,4}}? (?:per|(?:in|to|for) each(?: of(?: the)?(?: \w+)?)?)"
    rf"(?: [\w-]+)? {_GROUP}|/{_GROUP}|(?: [a-z]+)? each(?=[),;.]))"
)
_GROUPS = (
    rf"\b(?i:(two|three|four|five|six|eight|[2-8]))[ -](?:(?!per |in |each )[a-z-]+ ){{0,2}}"
    rf"{_GROUP}s?\b|\b([2-4])(?: \([^()]{{1,80}}\))? ?[×x] ?([2-4])\b"
)
_REACH_OF_DESIGN = 200
_WHOLE = r"[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{1,8}"
_FOLLOWING = re.compile(
    rf"[,;]? (?P<symbol>[nN] ?= ?)?(?P<n>{_WHOLE})(?![\d/]|\.\d)"
    r"(?(symbol)|(?<=\d)(?= (?:people|participants|subjects)\)| (?:\w+ )?per ))"
)


@lru_cache(maxsize=4096)
def value_of(printed: str) -> int:
    if printed[0].isdigit():
        digits, million, _ = printed.replace(",", "").replace(" ", "").partition("million")
        return round(float(digits) * (1e6 if million else 1))
    total = 0
    for word in compiled(r"\W+|(?<=ty)").split(printed.lower()):
        if word == "hundred":
            total += (total % 100 or 1) * 100 - total % 100
        elif word in ("thousand", "million"):
            total = (total or 1) * (1000 if word == "thousand" else 1_000_000)
        else:
            total += WORTH.get(word, 0)
    return total


def groups_near(text: str, place: int) -> int:
    """How many groups a design has: two, unless it says otherwise."""
    reach = max(place - _REACH_OF_DESIGN, 0), place + _REACH_OF_DESIGN
    if not (design := compiled(_GROUPS).search(text, *reach)):
        return 2
    return value_of(design[1]) if design[1] else int(design[2]) * int(design[3])


def size_beside(text: str, start: int, end: int) -> float:
    """The n that is printed with the finding at a span, as in `(N = 80, p = .03)`."""
    if text[end : end + 1] != ")" and (beside := _FOLLOWING.match(text, end)):
        if compiled(PER_GROUP).match(text, beside.end()):
            return value_of(beside["n"]) * groups_near(text, end)
        if beside["symbol"] or " per " not in text[beside.end() : beside.end() + 20]:
            return value_of(beside["n"])
    if not text.endswith((", ", "; "), 0, start) or "N" not in text[max(start - 18, 0) : start]:
        return nan
    leading = compiled(rf"(?<!\w)N ?= ?({_WHOLE})[,;] $").search(text, max(start - 18, 0), start)
    return value_of(leading[1]) if leading else nan
