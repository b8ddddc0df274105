"""Signs that a PDF's font put under the codes of other characters: `F1, 64 ¼ 0:31, p , .01`.

Each is replaced by one character, so that every place in the text stays where it was.
"""

import re
from collections import Counter
from itertools import islice

from replicast.documents.statistics import scan, tabulate

LOST = "\ufffd"
UNKNOWN = range(0xE000, 0xF900)
"""Private codes, which stand for glyphs that have no character."""

_NAMELESS = r"\x00-\x08\x0b\x0c\x0e-\x1f\ue000-\uf8ff"
# What publishers' fonts are known to mean, for a document that holds no evidence of its own.
_USUAL = {
    **dict.fromkeys("¼Z5", "="),
    **dict.fromkeys("!,bo\\", "<"),
    **dict.fromkeys("O.N4[", ">"),
}
_SIGN = rf"\s?[¼{_NAMELESS}]\s?|[Z!O]| [,.5bo\\N4[!]\s|[bNo\\](?=0\.0)"
_ODD_P = re.compile(rf"(?:p(?<!\w.)|P(?<!\w.))s?({_SIGN})(0?[.:]\d+)")
_COLON = re.compile(r"(?:p(?<!\w.)|P(?<!\w.)) ?[=<>≤≥¼]\s?0:\d")
_DECIMAL_COLON = re.compile(r"((?:[=<>≤≥¼]\s?-?\d+|\b0)):(?=\d)")
_STATISTIC = (
    r"\b[tFzZr](?: ?[(\[][\d.,\s]{1,16}[)\]]|\d{1,4}(?:, ?\d{1,5})?)?|[χx] ?2 ?\([^()]{1,20}\)"
)
_NAMED = r"\b(?:[pP]s?|[A-Z]{1,2}|[a-z]|[a-z]{1,2}\s?2)"
_ODD_MINUS = re.compile(rf"[=<>]\s{{0,2}}([K{_NAMELESS}])(?=\d*\.\d)")
_ODD_EQUALS = re.compile(rf"\)(?<=\d.) ([¼{_NAMELESS}])\s\S?\d+\.\d\d, p")
_UNNAMED_TEST = re.compile(
    r"([\ue000-\uf8ff])( ?[(\[]\d[\d.]{0,7}(, ?\d[\d.]{0,7})?[)\]]\s{0,2}=\s{0,2}[-−]?[\d.]{1,9}"
    r"[,;]\s{0,2})([\ue000-\uf8ffp])(\s{0,2}[=<>]\s{0,2}0?\.\d+)"
)
_ANY_UNKNOWN = re.compile(r"[\ue000-\uf8ff]")
_THRESHOLDS = {0.1, 0.05, 0.01, 0.005, 0.001, 0.0001}
_BEFORE, _MOST_TRIED, _MOST_SIGNS = 60, 40, 8


def repaired(text: str) -> str:
    """The reading under which the document's statistics agree with their p-values."""
    if not text.isascii() and _ANY_UNKNOWN.search(text):
        text = _with_letters(text)
    if _COLON.search(text):
        text = _DECIMAL_COLON.sub(r"\1.", text)
    for sign in _commonest(_ODD_EQUALS, text):
        text = _replaced(text, sign, "=")
    signs = _commonest(_ODD_P, text)
    # The equals sign first, since the others are judged by statistics that hold it.
    for sign in sorted(signs, key=lambda sign: _USUAL.get(sign) != "="):
        if meaning := _meaning(text, sign):
            text = _replaced(text, sign, meaning)
    for sign in _commonest(_ODD_MINUS, text):
        if sign != "K":
            text = re.sub(rf"(?<![\w)]){sign}(?=\.?\d)", "-", text)
        elif "Z" in signs:
            text = re.sub(r"(?<=[=<>])K(?=\.?\d)", "-", text)
    return text


def _commonest(pattern: re.Pattern[str], text: str) -> list[str]:
    signs = Counter(found[1].strip(" \r\n") for found in pattern.finditer(text))
    return [sign for sign, _ in signs.most_common(_MOST_SIGNS)]


def _replaced(text: str, sign: str, meaning: str) -> str:
    if sign == "¼":
        return re.sub(r"¼(?=\s?\S?[.\d])", meaning, text)
    # A comma, a letter or a digit is a sign only between a symbol and its number.
    space = r"\s" if sign in ",.5bo\\N4[" else r"\s?"
    gap = rf"(?:{space}(?={re.escape(sign)}{space})|(?<=[pP])(?=.0\.0))"
    pattern = rf"((?:{_STATISTIC}|{_NAMED}){gap}){re.escape(sign)}(?=\s?[-−K{_NAMELESS}]?\.?\d)"
    return re.sub(pattern, lambda found: found[1] + meaning, text)


def _meaning(text: str, sign: str) -> str:
    places = (found for found in _ODD_P.finditer(text) if found[1].strip(" \r\n") == sign)
    found = list(islice(places, _MOST_TRIED))
    passages = "\n\n".join(text[max(0, f.start() - _BEFORE) : f.end() + 1] for f in found)
    follows_statistic = rf"(?:{_STATISTIC})\s?{re.escape(sign)}\s?\S?\d+\.\d\d"
    if 2 * len(re.findall(follows_statistic, passages)) > len(found):
        return "="
    are_thresholds = all(float(f[2].replace(":", ".")) in _THRESHOLDS for f in found)
    order = "<=>" if are_thresholds else "=><"
    scores = {meaning: _agreement(_replaced(passages, sign, meaning)) for meaning in order}
    best = max(order, key=lambda meaning: (scores[meaning], meaning == _USUAL.get(sign)))
    if len(set(scores.values())) > 1 and scores[best] > 0:
        return best
    # Without a test to go by, one `p , .01` may be a slip of the pen.
    is_common = len(found) > 1 or sign in "¼Z!O" or are_thresholds
    return _USUAL.get(sign, "") if is_common else ""


def _with_letters(text: str) -> str:
    """`?(1, 58) = 0.16, ? = .69` names F and p if its numbers agree as theirs would."""
    tests: dict[tuple[str, str], list[re.Match[str]]] = {}
    for found in _UNNAMED_TEST.finditer(text):
        tests.setdefault((found[1], found[4]), []).append(found)
    letters: dict[int, str] = {}
    for (test, p), found_all in list(tests.items())[:_MOST_SIGNS]:
        for letter in "F" if found_all[0][3] else "tr":
            passages = (f"{letter}{found[2]}p{found[5]}" for found in found_all[:_MOST_TRIED])
            if test != p and _agreement("\n\n".join(passages)) > 0:
                letters |= {ord(test): letter, ord(p): "p"}
                break
    return text.translate(letters) if letters else text


def _agreement(passages: str) -> int:
    verdicts = tabulate(scan(passages).found)[1]["consistent"]
    return int((verdicts == 1).sum() - (verdicts == 0).sum())
