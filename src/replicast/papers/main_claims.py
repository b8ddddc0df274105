"""Which of a paper's findings are its main claims, and why.

The stated primary outcome comes first. Failing that, each finding is scored by the words that
tie it to a hypothesis and by how much it shares with the title, the abstract and the hypotheses.
"""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from replicast.core.findings import Findings
from replicast.core.rounding import is_significant
from replicast.documents.document import Sections
from replicast.documents.sections import Part, abstract_span, part_of, with_abstract_parts
from replicast.documents.statistics.consistency import ALPHA
from replicast.documents.statistics.search import compiled, has, sentence_end, sentence_start
from replicast.documents.statistics.typography import plain, unwrapped
from replicast.numerics.arrays import Bools

PRIMARY = "the stated primary outcome"
FIRST = "the abstract's leading result"
INSTEAD = "taken in place of the primary outcome, whose result was not found"
ASSERTED = "asserted in the abstract"
HYPOTHESIS = "reported as a test of a hypothesis"
CLOSEST = "closest to the abstract and hypotheses"
NONINFERIORITY = "a test of non-inferiority or equivalence"

_PRIMARY = (
    r"\b(?:(?:co-?)?primary|main|principal)(?: (?!care|prevention|effect |on |of |and |or )[\w-]+)"
    r"{0,2}? (?:out-?come|end-? ?point|composite|efficacy (?:measure|variable|parameter))"
)
_DEFINES_AFTER = (
    rf"{_PRIMARY}(?P<several>s)?(?: measure(?P<measures>s)?| variables?)?"
    r"(?:,? [^.:]{0,50}?)??(?: (?:was|were|is|are|included)\b|:|, )(?! not| reached| obs| sim)"
)
_DEFINES_BEFORE = rf"(?:was|were|as) (?:the|our) {_PRIMARY}|[(,] ?(?:the |our )?{_PRIMARY}s?[),]"
_SECONDARY = r"\bsecondary\b|\bother outcomes|\bsafety (?:end|outcome)"
_CUE = (
    r"\bas (?:we |was )?(?:predicted|hypothesi[sz]ed)|\bhypothesis \d|\bh\d[a-c]?\b"
    r"|(?:support\w*|consistent with|in line with|confirm\w*|test\w*)(?: \w+){0,3} "
    r"(?:hypothes|prediction)|\b(?:predicted|hypothesi[sz]ed|critical|crucial|key|focal|primary)"
    r"(?: [\w-]+){0,2} (?:interaction|effect|test|contrast|comparison|finding|analysis|dependent)"
    r"|\b(?:critically|crucially|most important(?:ly)?|of (?:most|primary|central) interest),"
)
_HYPOTHESISES = (
    r"e (?:\w+ ){0,2}(?:hypothesi[sz]ed?|predict(?:ed)?|expect(?:ed)?) that|ypothesis \d"
)
_CHECK = (
    r"(?:manipulation|attention|randomi[sz]ation|comprehension|suspicion)[ -]checks?"
    r"|(?:manipulations?|induction)(?: \w+){0,8} (?:success|effective|worked|intended)"
    r"|(?:check|confirm|verif|validat|ensur|success|effectiveness)\w*(?: [\w-]+){0,6} manipulat"
)
_AFTER_CHECK = rf"{_CUE}|main analys|\n[^\n.]{{3,50}}\n|[^\n]{{60}}\n\n"
_QUOTED = (
    r"(?:et al\.?|colleagues|\((?:19|20)\d\d[a-z]?\))(?:'s)?(?: \(\d{4}[a-z]?\))?,?(?: \w+){0,2} "
    r"(?:found|reported|showed|observed|obtained|demonstrated|estimated)"
    r"|^(?:in |from )?(?:an? |the |one |our )?(?:previous|prior|earlier|original|recent|past)"
    r"(?: [\w-]+){0,2} (?:stud|work|research|trial|experiment|meta|report)"
)
_PLANNED = (
    r"power analys|% power|sample size (?:calc|was)|\bpilot (?:stud|test|data)|pretest (?:w|s|c)"
)
_BASELINE = (
    r"^(?:at baseline|baseline (?:char|demo))|(?:differ\w*|similar|balanced|comparable)[^.(]{0,40}"
    r" (?:at baseline|in baseline|baseline char|in age\b)"
    r"|(?:at baseline|(?:prior to|before) the (?:interv|manip))[^.]{0,90}(?:similar|not differ)"
)
_ASIDE = (
    r"explorator|post.?hoc|subgroup|sensitivity analys|robustness|secondary|adverse|side.effect"
    r"|toxic|per.protocol|unexpected|reliabilit|intercept|mauchly|levene|model fit|supplement"
    r"|heterogeneity|publication bias"
    r"|^(?:in|among|for) (?:the )?(?:patients|those) (?:with|who)"
)
# Several tests told at once, a covariate, and what a caption or a page's end has cut.
_IN_PASSING = r"\bps ?[<>≤=]|covariates? (?:was|were)|see the online article|^note\b"
_MEASURE = r"ratio\b|relative risk|difference"
_OF_ONE_GROUP = r"^(?:[%)\]]*) (?:vs|versus)\.? -?\d"
_REFERS_BACK = r"^(?:it |they |this|these|the (?:[\w-]+ ){0,2}(?:differences?|ratio|risk)\b)"
_AGAINST = r"not (?:confirmed|supported)|opposite direction|contrary to (?:our )?(?:pred|hyp|exp)"
_LIKENESS = r"non.?inferior|equivalence (?:trial|margin|study)"
_TRIAL = r"randomi[sz]ed|randomly (?:assigned|allocated)"
_CONTRAST = (
    r"\b(?:than|vs|versus|compared|differen|between|ratio|relative|placebo|control"
    r"|group|arm\b|respectively)"
)
_COMMON = {
    word.removesuffix("s")
    for word in """the and for with was were that this from than not are has had have but who which
    their its between among after during per all any both each into over more less also been these
    those within our group patie parti study trial resul signi prima outco endpo end point measu
    rate mean media compa diffe effec condi score time perce confi inter ratio defin asses analy
    """.split()  # noqa: SIM905
}
_STEM = 5
_OPENING = 2500
_MOST = 3
_REACH_OF_CHECK = 700
_REACH_OF_OUTCOME = 220
_REACH_OF_PRONOUN = 600
_ENOUGH_SHARED, _NEARLY_BEST = 0.2, 0.68


class Choice(NamedTuple):
    """Why each finding was chosen or can never be, by its row. The best claim comes first."""

    main: dict[int, str]
    barred: dict[int, str]


class _Candidate(NamedTuple):
    row: int
    study: str
    part: Part
    sentence: str
    lead: str
    """The words that introduce it: its sentence, since the result before."""
    is_significant: bool
    has_z: bool


def shows_effect(findings: Findings) -> Bools:
    """Significant by its statistic, or by a p that agrees: F(1, 39) = 4.08 is printed p = .05."""
    is_claimed = np.isin(findings.labels("p_relation"), ("=", "<", "<="))
    is_claimed &= (findings.numbers("p") <= ALPHA) & (findings.numbers("consistent") == 1)
    return is_significant(findings, ALPHA) | is_claimed


def main_claims(text: str, sections: Sections, title: str, findings: Findings) -> Choice:
    """`findings` are in the order of the text."""
    sections = with_abstract_parts(sections)
    first, last = abstract_span(text, sections)
    abstract = _tidy(text[first:last])
    candidates, barred = _candidates(text, sections, (first, last), findings)
    in_abstract = [one for one in candidates if one.part is Part.ABSTRACT]
    in_body = [one for one in candidates if one.part is not Part.ABSTRACT]
    studies = _by_study([one for one in in_body or in_abstract if one.row not in barred])
    summary = f"{title} {abstract or _tidy(text[:_OPENING])}".lower()
    usable = [one for one in in_abstract if one.row not in barred]
    if len(studies) < 2 and (primary := _primary_of_paper(text, abstract, candidates, barred)):
        main = dict.fromkeys(primary, PRIMARY)
    elif len(studies) < 2 and usable:
        main = _of_abstract(usable, title, abstract, has(_TRIAL, summary))
        if _outcomes(abstract):
            main = {_after_outcome(usable, abstract) or next(iter(main)): INSTEAD}
    else:
        stated = _stems(" ".join([summary, *_hypotheses(text)]))
        best = (one for s in studies for one in _best(s, stated, 1 if studies[1:] else _MOST))
        main = {one: HYPOTHESIS if has(_CUE, one.sentence) else CLOSEST for one in best}
    if has(_LIKENESS, summary):
        # Such a trial claims an effect only where it goes on to test for superiority.
        sentences = {one.sentence: why for one, why in main.items() if "superior" in one.sentence}
        superior = {one.sentence: one for one in candidates if one.row not in barred}
        kept = {superior[s]: why for s, why in sentences.items() if s in superior}
        barred |= {one.row: NONINFERIORITY for one in main if one not in kept}
        main = kept
    return Choice({one.row: why for one, why in main.items() if one.row not in barred}, barred)


def _tidy(text: str) -> str:
    return plain(unwrapped(text).text)


def _stems(text: str) -> set[str]:
    return {w.removesuffix("s")[:_STEM] for w in re.findall(r"[a-z]{3,}", text.lower())} - _COMMON


def _candidates(
    text: str, sections: Sections, abstract: tuple[int, int], findings: Findings
) -> tuple[list[_Candidate], dict[int, str]]:
    starts, names = zip((0, ""), *sections, strict=True)
    has_methods = any(part_of(name) is Part.METHODS for name in names)
    significant = shows_effect(findings)
    candidates, barred, done = [], {}, 0
    for row in range(len(findings)):
        start, end = (int(findings.numbers(name)[row]) for name in ("start", "end"))
        part = part_of(names[bisect_right(starts, start) - 1])
        is_apart = part is Part.DISPLAY or (part is Part.INTRODUCTION and has_methods)
        if abstract[0] <= start < abstract[1] and not is_apart:
            part = Part.ABSTRACT
        elif part is Part.ABSTRACT or (part is Part.INTRODUCTION and not has_methods):
            part = Part.OTHER
        sentence = plain(findings.labels("sentence")[row]).lower()
        lead = sentence
        if part is not Part.DISPLAY:
            opening = sentence_start(text, start, min(done, start))
            while opening > max(done, start - _REACH_OF_PRONOUN) and _refers_back(text, opening):
                opening = sentence_start(text, opening - 2, done)
            lead, done = _tidy(text[opening:end]).lower(), end
        one = _Candidate(
            row,
            findings.labels("study")[row],
            part,
            sentence,
            lead,
            bool(significant[row]),
            not math.isnan(findings.z_low[row]),
        )
        if findings.flags("noninferiority")[row]:
            barred[row] = NONINFERIORITY
        elif reason := findings.labels("not_a_claim")[row] or _bar(one, text, start, end):
            barred[row] = reason
        candidates.append(one)
    return candidates, barred


def _refers_back(text: str, opening: int) -> bool:
    return has(_REFERS_BACK, text[opening : opening + 60].lstrip().lower())


def _bar(one: _Candidate, text: str, start: int, end: int) -> str:
    """Why a finding cannot be a main claim."""
    if not (one.has_z or has(_MEASURE, one.lead[-80:])) or has(_OF_ONE_GROUP, text[end : end + 14]):
        return "an estimate that tests nothing"
    if one.part is Part.INTRODUCTION or has(_QUOTED, one.sentence):
        return "a result of another study"
    if has(_PLANNED, one.sentence):
        return "part of the study's planning"
    if has(_CHECK, one.sentence) or _follows_a_check(text, start):
        return "a manipulation check"
    return "baseline comparison" if has(_BASELINE, one.sentence) else ""


def _follows_a_check(text: str, start: int) -> bool:
    before = text[max(start - _REACH_OF_CHECK, 0) : start].lower()
    if "check" not in before:
        return False
    _, *after = compiled(r"(?:^|\n|\. )(?:[\d.]+ )?manipulation.checks?[.:\n]").split(before)
    return bool(after) and not has(_AFTER_CHECK, after[-1].lstrip())


def _by_study(candidates: Sequence[_Candidate]) -> list[list[_Candidate]]:
    studies: dict[str, list[_Candidate]] = {}
    for one in candidates:
        studies.setdefault(one.study, []).append(one)
    named = [study for name, study in studies.items() if name and name != "Pilot study"]
    return named if len(named) > 1 else [list(candidates)] * bool(candidates)


def _primary_of_paper(
    text: str, abstract: str, candidates: Sequence[_Candidate], barred: dict[int, str]
) -> list[_Candidate]:
    """From the abstract if it gives the result, else from the text, else from a table."""
    outcomes = _outcomes(abstract) or (_outcomes(_tidy(text)) if "rimary" in text else [])
    usable = [one for one in candidates if barred.get(one.row, NONINFERIORITY) == NONINFERIORITY]
    for parts in ([Part.ABSTRACT], [Part.RESULTS, Part.OTHER], [Part.DISPLAY]):
        if chosen := _primary([one for one in usable if one.part in parts], outcomes):
            return chosen
    return []


def _primary(usable: Sequence[_Candidate], outcomes: Sequence[set[str]]) -> list[_Candidate]:
    """The result that is called primary, or else the first that shares the outcome's words."""
    weights = _weights(one.sentence for one in usable)
    called = [one for one in usable if has(_PRIMARY, one.lead) and not has(_SECONDARY, one.lead)]
    chosen = [one for one in called if not has(_ASIDE, one.lead)][:1]
    for outcome in outcomes[len(chosen) :]:
        scores = [
            (_shared(outcome, one.lead, weights) + _shared(outcome, one.sentence, weights))
            * (0.4 if has(_ASIDE, one.sentence) else 1)
            * (1 if has(_CONTRAST, one.sentence) else 0.7)
            for one in usable
        ]
        # The primary result is told first, and later ones repeat its words.
        enough = max(_ENOUGH_SHARED * (3 if chosen else 1), _NEARLY_BEST * max(scores, default=0))
        chosen += [one for one, score in zip(usable, scores, strict=True) if score >= enough][:1]
    return list(dict.fromkeys(chosen))[:_MOST]


def _outcomes(text: str) -> list[set[str]]:
    """The words of each primary outcome, from the sentence that defines them."""
    lower = text.lower()
    if named := compiled(f"{_DEFINES_AFTER}|(?P<before>{_DEFINES_BEFORE})").search(lower):
        if named["before"]:
            return [_stems(lower[max(named.start() - 80, 0) : named.start()].rpartition(",")[2])]
        words = lower[named.end() : sentence_end(text, named.end())][:_REACH_OF_OUTCOME]
        words = compiled(rf"{_SECONDARY}|;|\banalys[ie]s w").split(words)[0]
        is_several = named["several"] or named["measures"]
        return [*filter(None, map(_stems, re.split(r",| and ", words) if is_several else [words]))]
    return []


def _after_outcome(usable: Sequence[_Candidate], abstract: str) -> _Candidate | None:
    """A result that is told before the primary outcome is named is not that outcome's."""
    rest = compiled(_PRIMARY).split(abstract.lower(), maxsplit=1)[-1]
    later = (one for one in usable if one.sentence[-40:] in rest and not has(_ASIDE, one.lead))
    return next(later, None)


def _weights(sentences: Iterable[str]) -> dict[str, float]:
    """A word that every result shares tells none of them apart."""
    counts = Counter(stem for sentence in set(sentences) for stem in _stems(sentence))
    return {stem: count**-0.5 for stem, count in counts.items()}


def _shared(wanted: set[str], words: str, weights: dict[str, float]) -> float:
    """How much of `wanted` is in `words`, from 0 to 1."""
    whole = sum(weights.get(stem, 0.3) for stem in wanted)
    return sum(weights.get(stem, 0) for stem in wanted & _stems(words)) / whole if whole else 0


def _of_abstract(
    candidates: Sequence[_Candidate], title: str, abstract: str, is_trial: bool
) -> dict[_Candidate, str]:
    """Abstracts lead with their main result. A trial has one; another study may assert more."""
    plain_results = [one for one in candidates if not has(_ASIDE, one.lead)] or candidates
    first = plain_results[0]
    last_sentences = abstract[sentence_start(abstract, max(len(abstract) - 200, 0)) :]
    asserted, weights = (
        _stems(f"{title} {last_sentences}"),
        _weights(o.sentence for o in candidates),
    )
    others = {
        one.sentence: one
        for one in reversed(plain_results)
        if one.is_significant and one.sentence != first.sentence and not is_trial
        if _shared(asserted, one.sentence, weights) >= _ENOUGH_SHARED
    }
    return {first: FIRST} | dict.fromkeys(sorted(others.values())[: _MOST - 1], ASSERTED)


def _hypotheses(text: str) -> list[str]:
    places = [found.start() for found in compiled(_HYPOTHESISES).finditer(text)][:12]
    return [text[place : sentence_end(text, place)] for place in places]


def _best(candidates: Sequence[_Candidate], stated: set[str], most: int) -> list[_Candidate]:
    """The best finding, and then others that are tied to a hypothesis, one from each sentence."""
    weights = _weights(one.sentence for one in candidates)
    in_results = [one.row for one in candidates if one.part not in (Part.METHODS, Part.DISPLAY)]
    places = {row: place for place, row in enumerate(in_results)}

    def score(one: _Candidate) -> float:
        words = _stems(one.sentence)
        shared = sum(weights[stem] for stem in words & stated) / math.sqrt(len(words) + 4)
        return (
            min(shared, 1.5)
            + (has(_CUE, one.sentence) + has(_CUE, one.lead)) * 0.6
            + 0.8 * 0.8 ** places.get(one.row, 99)
            + 0.5 * one.is_significant
            + 0.3 * ("interaction" in one.lead and one.is_significant)
            - 1.0 * (one.is_significant and has(_AGAINST, one.sentence))
            - 0.8 * has(_IN_PASSING, one.lead)
            - 1.5 * has(_ASIDE, one.sentence)
            - 1.5 * (one.part is Part.METHODS)
            - 0.5 * (one.part is Part.DISPLAY)
        )

    best, *others = sorted(candidates, key=score, reverse=True)
    chosen = {best.sentence: best}
    for one in others:
        is_asserted = one.is_significant and has(_CUE, one.lead)
        if len(chosen) < most and is_asserted and not has(_ASIDE, one.sentence):
            chosen.setdefault(one.sentence, one)
    return list(chosen.values())
