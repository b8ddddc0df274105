"""Signs that a PDF's font put under the codes of other characters: `F1, 64 ¼ 0:31, p , .01`.

Each is replaced by one character, so that every place in the text stays where it was.
"""

import re
from collections import Counter
from itertools import islice, product

from replicast.documents.statistics import scan, tabulate

LOST = "\ufffd"
UNKNOWN = range(0xE000, 0xF900)
"""Private codes, which stand for glyphs that have no character."""
SYMBOL_FONT = dict(zip(map(ord, "abcdhmrt£³´·-<=>± "), "αβχδημρτ≤≥×•−<=>± ", strict=True))
"""What the Symbol font shows for each code, which a file may also have raised by 0xF000."""

# Control codes, and characters that are neither a sign nor a letter of statistics.
_NAMELESS = r"\x00-\x08\x0b\x0c\x0e-\x1f¼½¾ÀϪ-Ͽ\u2af8-\u2b0f\ue000-\uf8ff"
# What publishers' fonts are known to mean, for a document that holds no evidence of its own.
_USUAL = {
    **dict.fromkeys("¼Z5D⫽ϭ", "="),
    **dict.fromkeys("!,bo\\G⬍Ͻ", "<"),
    **dict.fromkeys("O.N49[⬎Ͼ", ">"),
}
# A comma, a letter or a digit is a sign only between a symbol and its number.
_SPACED = ",.459bo\\BDGN["
_SIGN = rf"\s?[{_NAMELESS}]\s?|[Z!O]| [{re.escape(_SPACED)}!OZ]\s|[bNoG\\](?=0\.0)"
_ODD_P = re.compile(rf"(?:p(?<!\w.)|P(?<!\w.))s?({_SIGN})(0?[.:]\d+)")
_COLON = re.compile(r"(?:p(?<!\w.)|P(?<!\w.)) ?[=<>≤≥¼]\s?0:\d")
_DECIMAL_COLON = re.compile(r"((?:[=<>≤≥¼]\s?-?\d+|\b0)):(?=\d)")
_STATISTIC = (
    r"\b[tFzZr](?: ?[(\[][\d.,\s]{1,16}[)\]]|\d{1,4}(?:, ?\d{1,5})?)?|[χx] ?2 ?\([^()]{1,20}\)"
)
_NAMED = r"\b(?:[pP]s?|[A-Z]{1,2}|[a-z]|[a-z]{1,2}\s?2)"
_ODD_MINUS = re.compile(rf"[=<>]\s{{0,2}}([Kj){_NAMELESS}])(?=\d*\.\d)")
_TWO_FOR_MINUS = re.compile(
    r"(\b(?:[tzZ](?: ?\([\d.]{1,8}\))?\s=\s(?=2\d\.\d)|[rβ](?: ?\(\d{1,8}\))?\s=\s(?=20?\.\d)"
    r"|[dbB]\s=\s(?=20\.\d)))2"
)
_INTERVAL = re.compile(
    r"(?<![\d.])(\d{1,6}\.\d{1,6})(\W{1,3}(?:9\d% CI\W{1,3})?)(2\d{0,5}\.\d{1,6})((?:,|\sto)\s)"
    r"(\d{1,6}\.\d{1,6})"
)
_ODD_BRACKETS = re.compile(r"ð([^ðÞ]{0,40}\d\s?)Þ")
_ODD_EQUALS = re.compile(rf"\)(?<=\d.) ([{_NAMELESS}])\s\S?\d+\.\d\d, p")
_UNNAMED_TEST = re.compile(
    r"([\ue000-\uf8ff])( ?[(\[]\d[\d.]{0,7}(, ?\d[\d.]{0,7})?[)\]]\s{0,2}=\s{0,2}[-−]?[\d.]{1,9}"
    r"[,;]\s{0,2})([\ue000-\uf8ffp])(\s{0,2}[=<>]\s{0,2}0?\.\d+)"
)
_ANY_UNKNOWN = re.compile(r"[\ue000-\uf8ff]")
_THRESHOLDS = {0.1, 0.05, 0.01, 0.005, 0.001, 0.0001}
_BEFORE, _MOST_TRIED, _MOST_SIGNS = 60, 40, 8


def repaired(text: str) -> str:
    """The reading under which the document's statistics agree with their p-values."""
    if not text.isascii():
        text = _ODD_BRACKETS.sub(r"(\1)", text)
        text = _with_letters(text) if _ANY_UNKNOWN.search(text) else text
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
        # A letter is suspect only in a font that has other odd signs.
        if signs or sign not in "Kj":
            number = r"\d*\.\d" if sign in "Kj)" else r"\.?\d"
            text = re.sub(rf"(?<![\w).]){re.escape(sign)}(?={number})", "-", text)
    if "5" in signs:  # The font that has 5 for = has 2 for a minus.
        text = _INTERVAL.sub(_in_order, _TWO_FOR_MINUS.sub(r"\1-", text))
    return text


def _in_order(interval: re.Match[str]) -> str:
    """`21.5 (22.6 to 20.4)` holds its estimate only as `-1.5 (-2.6 to -0.4)`."""
    value, opening, low, between, high = interval.groups()
    readings = ([n, f"-{n[1:]}"] if n[0] == "2" else [n] for n in (low, value, high))
    ordered = [r for r in product(*readings) if float(r[0]) <= float(r[1]) <= float(r[2])]
    if ordered and ordered[0] != (low, value, high):
        low, value, high = min(ordered, key=lambda r: float(r[2]) - float(r[0]))
    return value + opening + low + between + high


def _commonest(pattern: re.Pattern[str], text: str) -> list[str]:
    signs = Counter(found[1].strip(" \r\n") for found in pattern.finditer(text))
    return [sign for sign, _ in signs.most_common(_MOST_SIGNS)]


def _replaced(text: str, sign: str, meaning: str) -> str:
    if sign == "¼":
        return re.sub(r"¼(?=\s?\S?[.\d])", meaning, text)
    space = r"\s" if sign in _SPACED else r"\s?"
    gap = rf"(?:{space}(?={re.escape(sign)}{space})|(?<=[pP])(?=.0\.0))"
    pattern = rf"((?:{_STATISTIC}|{_NAMED}){gap}){re.escape(sign)}(?=\s?[-−Kj){_NAMELESS}]?\.?\d)"
    # Twice, for the two signs of `χ2(1, N = 120) = 4.84`.
    return re.sub(pattern, rf"\1{meaning}", re.sub(pattern, rf"\1{meaning}", text))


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
    is_common = len(found) > 1 or sign not in _SPACED or are_thresholds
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
