"""Methods that a document declares, under which a p need not match its statistic.

Only a mismatch sets off the search, so that a text without one costs nothing.
"""

import re
from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

from replicast.documents.statistics.counts import value_of
from replicast.documents.statistics.records import Found
from replicast.documents.statistics.search import (
    compiled,
    has,
    places,
    sentence_end,
    sentence_start,
)
from replicast.documents.statistics.typography import plain, unwrapped

ONE_SIDED = "one-sided"
ADJUSTED = "adjusted"
EQUIVALENCE = "equivalence"
IMPUTED = "imputed"
ANOTHER_TEST = "another test"
SPHERICITY = "sphericity correction"
RESAMPLED = "resampled"

_GAP = r"[\s?-]{0,9}"
_SIDED = rf"{_GAP}(?:tail|sided(?![\s?]+(?:neg|view|arg|mess|conv)))"
# Each pattern opens with plain letters, to which `re` skips quickly. ? is any rare character.
_NAMES = {
    EQUIVALENCE: (
        rf"two{_GAP}one{_GAP}sided",
        r"tost\b",
        r"equivalence[\s?]+(?:test|bound|margin)",
        rf"non{_GAP}inferior",
    ),
    ONE_SIDED: (
        rf"one(?<!\w...)(?<!two.one){_SIDED}",
        rf"1(?<![\w.].){_SIDED}",
        rf"single{_SIDED}",
        r"directional(?<![\w-].{11})[\s?]+(?:test|t\b|p\b)",
    ),
    ADJUSTED: (
        *(
            "bonferroni",
            r"holm(?<!\w....)\b",
            "tukey",
            r"fdr\b",
            r"fwer?\b",
            "k(?<=[s?][i?]d[a?]k)",
        ),
        *("scheff[e?]", "dunnett", "hochberg", "games.howell", "keuls", rf"family{_GAP}wise"),
        rf"false{_GAP}discovery",
        r"multipl(?<=for.multipl)(?:icity|e[\s?]+(?:comparison|test|hypoth))",
        rf"ted(?:(?<=\badjusted)|(?<=\bcorrected))[\s?]+p{_GAP}values",
    ),
    SPHERICITY: ("geisser", r"greenhouse\W{1,3}gei", "huynh"),
    IMPUTED: (
        r"multipl[ey][\s?]+imput",
        r"imputed[\s?]+(?:data|\d)",
        r"data[\s?]+were[\s?]+imputed",
        r"rubin.s[\s?]+rules",
    ),
    RESAMPLED: ("permutation", "bootstrap", "monte.carlo", r"randomi[sz]ation[\s?]+(?:test|infer)"),
    ANOTHER_TEST: (
        *(rf"log{_GAP}rank", "fisher", "wilcoxon", "whitney", "kruskal", "mcnemar", "mantel"),
        *(
            rf"likelihood{_GAP}ratio",
            rf"chi{_GAP}squared?[\s?]+test",
            r"\?\W?2[\s?]+test",
            r"exact[\s?]+test",
        ),
    ),
}
_DENIED = r"(?:\bno|\bnot|\bwithout|\bnor|rather than|instead of|\bnever)(?: [\w-]+){0,4} [\w-]*$"
_DENIED_AFTER = r"[\w-]*(?: [\w-]+){0,4} (?:was|were|is|are) not (?:used|applied|made|perf|cond)"
_OF_ALL = r"\ball\b|throughout|\bp.?values|\bps\b"
_OF_PAIRS = r"post.?hoc|pairwise|follow.up|contrasts|simple.effect|tukey|dunnett|scheff|howell"
# Where the level is lowered instead, each p stays as it was.
_OF_THE_LEVEL = r"alpha|α|threshold|criterion|significance level|level of significance|critical"
_HOW_MANY = (
    r"\b(?:for|across|over) (?:the(?:se)? |all |our )?(\d{1,4}|two|three|four|five|six|seven|eight"
    r"|nine|ten|twelve)(?: [a-z-]+){0,2} (?:comparisons|tests|outcomes|hypotheses|contrasts)"
)
_HOLDS_A_RESULT = r"\d\) ?= ?-?[\d.]|\b[tzfmrdp] = -?[\d.]"
_OF_ANOTHER_CONTRAST = r"heterogen|homogen|varied|interaction|trend|quartile|quintile|tertile"
_OF_A_SLIP = r"typographical|\btypos?\b|[eE]rratum|(?:incorrectly|erroneously) (?:rep|stated|given)"
_OF_A_MEASUREMENT = r"z.scores?\b|\bSDs\b|normative|standard scores?"
_MODEL_F = r"(?s)^(?:[bBβß]|[bB]eta) ?=.*\bF"
_PSEUDO_F = r"seudo\W?F|PERMANOVA|PerMANOVA|[aA]donis"
_NEAR_BEFORE, _NEAR_AFTER = 1500, 400
_MOST_TESTS = 50
_SPARSE = 100


class Gap(NamedTuple):
    """How a printed p differs from the one that its statistic or interval gives."""

    has_test: bool
    changes_significance: bool
    is_halved: bool
    times_larger: float
    """At the least."""
    is_small: bool
    """No more than methods differ among themselves."""
    is_within_sphericity: bool


class _Declared(NamedTuple):
    """Where a method is named, and what the sentences that hold no result say of it."""

    starts: list[int]
    for_all: bool
    for_pairs: bool
    most_tests: int


def explanation(found: Found, gap: Gap) -> str:
    """The declared method that accounts for a mismatch, or ""."""
    labelled = {"noninferiority": EQUIVALENCE, "adjusted": ADJUSTED}
    labelled |= {} if gap.has_test else {"trend": ANOTHER_TEST}
    if label := next((label for label in labelled if label in found.labels), None):
        return labelled[label]
    # A model's F may stand between one of its coefficients and that coefficient's p.
    if found.statistic and found.statistic.df1 > 1 and has(_MODEL_F, found.text):
        return ANOTHER_TEST
    if found.statistic and found.statistic.test == "F" and has(_PSEUDO_F, found.sentence):
        return RESAMPLED
    text, place = (found.study.text, found.start) if found.study.text else (found.sentence, 0)

    def anywhere(method: str) -> bool:
        return bool(_declared(text, method).starts)

    def nearby(method: str) -> bool:
        starts = _declared(text, method).starts
        return bisect_left(starts, place - _NEAR_BEFORE) < bisect_left(starts, place + _NEAR_AFTER)

    def in_sentence(method: str) -> bool:
        return bool(_named(method, found.sentence))

    if (gap.is_halved and nearby(EQUIVALENCE)) or (not gap.has_test and in_sentence(EQUIVALENCE)):
        return EQUIVALENCE
    if gap.is_halved and not has(r"(?i)(?:two|2).?(?:tail|sided)", _words_after(found)):
        if anywhere(ONE_SIDED):
            return ONE_SIDED
        if anywhere(EQUIVALENCE):
            return EQUIVALENCE
    # Corrected degrees of freedom are at times cut to whole numbers.
    is_cut = (
        gap.is_small and found.statistic and found.statistic.df1 > 1 and found.statistic.value < 1
    )
    if (gap.is_within_sphericity or is_cut) and anywhere(SPHERICITY):
        return SPHERICITY
    if gap.times_larger > 1:
        adjusted = _declared(text, ADJUSTED)
        is_pair = not (found.statistic and found.statistic.test in ("F", "chi2"))
        applies = adjusted.for_all or nearby(ADJUSTED) or (adjusted.for_pairs and is_pair)
        if applies and gap.times_larger <= adjusted.most_tests:
            return ADJUSTED
    if not gap.has_test and in_sentence(RESAMPLED):
        return RESAMPLED
    is_close = gap.is_small or not (gap.has_test or gap.changes_significance)
    if is_close and anywhere(IMPUTED):
        return IMPUTED
    if is_close and (in_sentence(RESAMPLED) or _declared(text, RESAMPLED).for_all):
        return RESAMPLED
    if not gap.has_test and (in_sentence(ANOTHER_TEST) or (is_close and anywhere(ANOTHER_TEST))):
        return ANOTHER_TEST
    return ""


def is_own_test(found: Found, has_test: bool) -> bool:
    """Whether the p surely belongs to the statistic or interval beside it."""
    if has(_OF_A_SLIP, found.sentence):
        return False
    if has_test or not found.estimate:
        is_z = found.statistic is not None and found.statistic.test == "z"
        return not (is_z and has(_OF_A_MEASUREMENT, found.sentence))
    # With so few events, the p is that of an exact test.
    estimate = found.estimate
    is_sparse = estimate.scale == "ratio" and estimate.high > _SPARSE * estimate.low
    is_named = has(r"^(?![pP] ?[=<>≤])[^\W\d]", found.text)
    is_set_against = has(
        r"^\)? (?:vs|versus|compared|for (?:the )?(?:diff|comp))", _words_after(found)
    )
    is_of_more = is_set_against or has(_OF_ANOTHER_CONTRAST, found.sentence)
    return is_named and not (is_sparse or is_of_more)


def _words_after(found: Found) -> str:
    return found.sentence.partition(unwrapped(found.text).text or found.sentence or " ")[2][:24]


def _named(method: str, text: str) -> list[int]:
    anchors = (compiled(name.encode(), re.DOTALL) for name in _NAMES[method])
    return places(_lower_shape(text), *anchors)


@lru_cache(maxsize=4)
def _lower_shape(text: str) -> bytes:
    return text.encode("ascii", "replace").lower()


@lru_cache(maxsize=len(_NAMES))
def _declared(text: str, method: str) -> _Declared:
    starts, for_all, for_pairs, counts = [], False, False, []
    for start in _named(method, text):
        before, after = (
            plain(unwrapped(part).text).lower()
            for part in (
                text[sentence_start(text, start) : start],
                text[start : sentence_end(text, start)],
            )
        )
        sentence = before + after
        if has(_DENIED, before[-50:]) or compiled(_DENIED_AFTER).match(after):
            continue
        if (
            method == ADJUSTED
            and has(_OF_THE_LEVEL, sentence)
            and not has(r"\bp.?values (?:w|a)", sentence)
        ):
            continue
        starts.append(start)
        count = compiled(_HOW_MANY).search(sentence)
        counts += [value_of(count[1])] if count else []
        is_general, is_of_pairs = not has(_HOLDS_A_RESULT, sentence), has(_OF_PAIRS, sentence)
        is_of_p = has(_OF_ALL if method == ADJUSTED else r"\bp.?values", sentence)
        for_all |= is_general and is_of_p and not is_of_pairs
        for_pairs |= is_general or is_of_pairs
    return _Declared(starts, for_all, for_pairs, max(counts, default=_MOST_TESTS))
