"""p-values: a name, perhaps a qualifier, a relation and a value."""

import math
import re
from functools import lru_cache

from replicast.documents.statistics.records import Doubt, Mention, PValue
from replicast.documents.statistics.search import compiled, matches_at, places
from replicast.documents.statistics.typography import SIGN, SPACE, WORDS, relation_of

NOT_SIGNIFICANT = r"(?:ns|NS|[nN]\. ?[sS]\.?|(?:not |non-?)significant)(?![\w-])"

_SUBSCRIPT = (
    r"(?ai:(?:linear |non-?linear )?trend|inter(?:action)?|int|het(?:erogeneity)?|homogeneity"
    r"|adj(?:ust(?:ed)?)?|(?:un)?corr?(?:ected)?|unc|fdr|fwer?|svc|bonf(?:erroni)?|holm|tukey"
    r"|perm(?:utation)?|boot(?:strap)?|emp(?:irical)?|exact|meta|comb(?:ined)?|overall|joint"
    r"|cluster|peak|voxel|tfce|ivw|egger|gwas|discovery|raw|nominal"
    r"|replication|log-?rank|lrt|anova|mcmc|time|group|sex|age|site|season|species|year"
    r"|diff(?:erence)?|(?:non-?)?(?:inferiority|superiority|linearity)|tost"
    r"|(?:one|two|[12])[- ]?(?:tailed|sided))"
)
_QUALIFIER = (
    rf"[ .-]?(?:{_SUBSCRIPT}(?:[ ,-](?=[A-Za-z12]))?){{1,2}}"
    r"|\s(?:test\s)?(?:for|from|across|by)\s[A-Za-z][A-Za-z\s×*/-]{1,50}?(?![ac-z])"
    # P(trend) and P(X > 2) are p-values; P(A) and P(H | D) are not.
    r"| ?[(\[](?=[^()]{0,25}(?:[A-Za-z]{3}|[<>≤≥]))(?![^()<>≤≥]{0,25}\|)[^()\[\]]{1,30}[)\]]"
    r"|_\{?[\w×*:-]{1,30}\}?"
    r"| ?[a-z]{2,15}(?: ?[×*] ?| x )[a-z]{2,15}"
    # No English word goes on like this after a p: Pdiet, Pgenotype.
    r"|(?<=P)[bcdgmtvw][a-z]{2,15}"
)
_VERB = r"\s(?:of|(?:was|were|is|are)(?:\sall)?)"
# After a comma, "P: 0.02" may be the phosphorus in a list of elements.
_COLON = r"(?:(?<=p)|(?<=; P)|(?<=\(P)):(?= ?0?\.\d)"
_DAMAGED_SIGN = r"(?: ?[bN!\\] ?| p )(?=0?\. ?\d)"
_POWER_OF_TEN = r"10 ?(?:\^|\*\*)? ?(?:[({\[] ?- ?\d{1,4}[)}\]]|- ?\d{1,4}|-[⁰¹²³⁴-⁹]{1,4})"
_SPACED_DIGITS = (
    r"(?:0?\.(?:0{1,9}(?: \d{1,3}){1,4}|\d(?: \d){2,4})|0 0\d{1,4})(?=[),;\]]|\.(?!\d))"
)
_VALUE = (
    rf"(?:(?:[1-9]\.)?{_POWER_OF_TEN}|{_SPACED_DIGITS}|,\d{{2,9}}"
    r"|(?:(?:[0O] ?)?\.\s?\d{1,40}+|\d{1,3}[.,]\d{1,20}+|\d{1,9}+)"
    rf"(?: ?[eE] ?- ?\d{{1,4}}|[eE]\+?00?|\s?(?:[x×X*.]|\\?times)\s?{_POWER_OF_TEN})?)"
)
# A word that begins with p is worth a try only if a sign or a qualifier follows it.
_NO_PLAIN_WORD = (
    rb"(?<![A-Za-z].)(?<![\w?]_.)(?![a-z]{2,20}+(?<!value)(?<!values)"
    rb"(?! ?[=?*:]| ?\([^()]{1,30}\) ?=|-val|,\w| x |[ -](?:clu|pea|cor)))"
)
_ANCHORS = [
    re.compile(b"p" + _NO_PLAIN_WORD),
    re.compile(b"P" + _NO_PLAIN_WORD),
    re.compile(rb"Sig\.? ?="),
]
_P_VALUE = (
    r"(?:Sig\.?|Prob ?> ?(?:F|chi2)|Pr(?=\()|[pP][*_$]?)"
    r"(?:(?:'?s)?(?P<noun>[\s.-]{0,3}[vV]al(?:ues?|\.(?= ?[=<>]))?+|-level)?+"
    rf"(?P<qualifier>{_QUALIFIER})??"
    rf"(?:(?:{_VERB}|[:,])?{SPACE}(?P<sign>{SIGN}|{WORDS}|{_COLON})"
    rf"|(?P<damaged>{_DAMAGED_SIGN})"
    rf"|(?(noun)(?:{_VERB}|\srang(?:ed?|ing)\sfrom|[:,]| )|(?!))(?= ?0?\.\d| ?\d\.?\d* ?[x×eE]))"
    rf"{SPACE}(?:(?P<minus>-)?(?P<value>{_VALUE})|{NOT_SIGNIFICANT})"
    rf"|(?P<lost>[\x00- ]{{1,3}}(?:[^\sA-Za-z(=<>]{SPACE})?0?\.\d{{2,9}}))"
)
_OTHER_END = r"(?<![\d.])(0?\.\d{1,9}) ?[<≤>≥] ?$"
_RANGE_END = r" ?(?:-|to) ?(0?\.\d{1,9})(?!\d|\.\d| ?%)"
_NEXT_IN_LIST = rf"(?:, ?and |, ?| and )({SIGN})? ?((?=0?\.|\d\.?\d* ?[x×eE]){_VALUE})"
_LIST_END = r"(?:[,;]?\s?\(?respectively|[)\]]|\sfor\s)"
_LAST_IN_LIST = r"[.;](?!\d)|$"
_UNIT = r" ?(?:%|(?:[mµμnk]?g|mm|cm|[km]?Pa|[mµμ]M|mmol|ppm|bar|atm|[MG]Pa|[MG]eV)\b)"
_CUT_SHORT = r"\.\d|\s?[x×*]\s?10|[eE]-?\d|\ufffd\d*"
# After a rounded bound such as .05, a stray number is a citation.
_SPLIT_DIGITS = r"|(?<=\.\d) \d{1,3}(?![\d.]\d| ?[%=]| [a-z]|[.)] [A-Za-z]\W)| \d{1,2}(?=[),;\]])"
_WHOLE_CUT_SHORT = r"[ x':\ufffd-]{1,3}\d+|(?<=0) (?!for|in|and)[a-z ]{1,20}\d+"
_OTHER_SYMBOL = (
    r"(?:[ηωε]|\beta)[ ^(]{0,2}[2²]?\)? ?$|(?<!\.)(?:[\w-]\d|[03-9])$|\b[rR] $"
    r"|probability,? \(?$|\b(?:[lL]et|price|frequency(?: of| was)?) $"
)
_TO_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹O,", "01234567890.")
_FEWEST_DECIMALS_OF_ZERO = 2
_LONGEST_LIST = 12
_USUAL_BOUNDS = (0.05, 0.01, 0.005, 0.001, 0.0001)


def find_p_values(text: str, shape: bytes, doubts: list[Doubt]) -> list[Mention]:
    mentions: list[Mention] = []
    for match in matches_at(_P_VALUE, text, places(shape, *_ANCHORS)):
        start, end = match.span()
        _, qualifier, sign, damaged, minus, value, lost = match.groups()
        before = text[max(start - 2, 0) : start]
        is_set_apart = before in (", ", "; ", " (")
        if not is_set_apart and _before(_OTHER_SYMBOL, text, start):
            continue
        # Killeen's p-rep and a Bayesian trial's P(benefit) are chances, not p-values.
        if qualifier and qualifier.strip(" _()[]{}") in ("rep", "benefit", "harm"):
            continue
        if lost:
            doubts.append(Doubt(start, end, "the sign between p and its value is lost"))
            continue
        if not value:
            mentions.append(Mention(start, end, PValue("ns")))
            continue
        is_closed = text[end : end + 1] in ");]"
        if not is_closed and compiled(_UNIT).match(text, end):
            continue
        p = _read(sign or damaged or "=", value)
        cut_short = _CUT_SHORT + _SPLIT_DIGITS * (p.relation == "=")
        cut_short = _WHOLE_CUT_SHORT if value in ("0", "1") else cut_short
        if not is_closed and (rest := compiled(cut_short).match(text, end)):
            doubts.append(Doubt(start, rest.end(), "the value of p is garbled"))
        elif minus or p.p > 1:
            # A large P is a pressure or a count, unless it stands where a p-value would.
            if not qualifier and (minus or p.p < 10):
                doubts.append(Doubt(start, end, "p is not between 0 and 1"))
                mentions.append(Mention(start, end, PValue(p.relation), firm=False))
        elif not is_set_apart and (other := _before(_OTHER_END, text, start)):
            mentions.append(Mention(other.start(), end, _between(_read("=", other[1]), p)))
        elif is_closed:
            mentions.append(Mention(start, end, p))
        else:
            mentions += _with_followers(text, Mention(start, end, p), p)
    return mentions


def _before(pattern: str, text: str, place: int) -> re.Match[str] | None:
    return compiled(pattern).search(text, max(place - 16, 0), place)


def _with_followers(text: str, first: Mention, p: PValue) -> list[Mention]:
    """`p = .01 to .04` is one range, and `p = .01, .02 and .04, respectively` three values."""
    if p.relation == "=" and (other := compiled(_RANGE_END).match(text, first.end)):
        return [Mention(first.start, other.end(), _between(p, _read("=", other[1])))]
    listed = [first]
    for _ in range(_LONGEST_LIST):
        item = compiled(_NEXT_IN_LIST).match(text, listed[-1].end)
        if not item or (following := _read(item[1] or "=", item[2])).p > 1:
            break
        # In "p < .05 and .01" the sign serves both.
        if not item[1] and p.relation != "=" and following.p in _USUAL_BOUNDS:
            following = following._replace(relation=p.relation)
        listed.append(Mention(item.start(1 if item[1] else 2), item.end(), following))
    if len(listed) == 1 or compiled(_LIST_END).match(text, listed[-1].end):
        return listed
    is_last = text.endswith("and ", 0, listed[-1].start)
    return listed if is_last and compiled(_LAST_IN_LIST).match(text, listed[-1].end) else [first]


def _between(one: PValue, other: PValue) -> PValue:
    smaller, larger = (one, other) if one.p < other.p else (other, one)
    return larger._replace(relation="between", floor=smaller.p)


@lru_cache(maxsize=4096)
def _read(sign: str, value: str) -> PValue:
    relation = relation_of(sign)
    if value.startswith("0 0"):  # A raised decimal point was lost.
        value = "." + value[2:]
    digits, exponent = _digits_and_exponent("".join(value.split()).translate(_TO_DIGITS))
    decimals = len(digits.partition(".")[2]) + exponent
    if float(digits) == 0:
        if relation in (">", ">="):
            return PValue(relation, 0.0, -math.inf, decimals)
        # A printed zero is whatever rounds to it.
        relation, digits, exponent = "<", "5", max(decimals, _FEWEST_DECIMALS_OF_ZERO) + 1
        decimals = exponent
    log_p = math.log(float(digits)) - exponent * math.log(10)
    return PValue(relation, float(f"{digits}e-{exponent}"), log_p, decimals)


def _digits_and_exponent(value: str) -> tuple[str, int]:
    front, minus, power = value.partition("-")
    if not minus:
        return front.lower().partition("e")[0], 0
    digits = compiled(r"(.*?)(?:[eE]|(?:[x×X*.]|\\?times)?10\W*)$").split(front)[1]
    return digits or "1", int(power.rstrip(")}]"))
