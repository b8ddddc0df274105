"""The size of a sample as a text states it: `80 people`, `N = 1,204`, `40 per group`.

A passage counts many things: those screened, each arm, those who died. Every count of people is
ranked by the words around it, and the largest of the highest rank is the sample.
"""

import re
from math import nan
from typing import NamedTuple

from replicast.documents.statistics.counts import (
    GROUP,
    Count,
    counts_in_small_words,
    counts_of_people,
    counts_of_things,
    value_of,
)
from replicast.documents.statistics.ranks import CARERS, Rank, rank_of
from replicast.documents.statistics.search import compiled, has, sentence_end, sentence_start

FEWEST = 4
_FEWEST_THINGS = 20
_REACH = 200


class SampleSize(NamedTuple):
    """Ordered so that the best statement is the greatest."""

    rank: Rank
    n: int
    words: str


_PER_GROUP = (
    rf"(?:(?: [a-z]+){{0,2}} (?:per|(?:in|to|for) each(?: of(?: the)?(?: \w+)?)?)"
    rf"(?: \w+)? {GROUP}|/{GROUP}|(?: [a-z]+)? each(?=[),;.]))"
)
_WHOLE = r"[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{1,8}"
_FOLLOWING = re.compile(
    rf"[,;]? (?P<symbol>[nN] ?= ?)?(?P<n>{_WHOLE})(?![\d/]|\.\d)"
    r"(?(symbol)|(?<=\d)(?= (?:people|participants|subjects)\)| (?:\w+ )?per ))"
)
_GROUPS = (
    rf"\b(?i:(two|three|four|five|six|eight|[2-8]))[ -](?:(?!per |in |each )[a-z-]+ ){{0,2}}"
    rf"{GROUP}s?\b|\b([2-4]) ?[×x] ?([2-4])\b"
)

_PLANNED = (
    r" (?:power(?:(?<=% power)|(?<=ical power)|ed| anal| calc| of \W?\d| to )|a priori|et al|pilot"
    r"|inten[td]\w* (?:was )?to(?! treat)|goal was|aim(?:ed)? (?:to (?:rec|col|enr|test)|for)"
    r"|planned to|(?<=[wW]e )plan to"
    r"|target(?:ed)? (?:a |sample|of)|size calc|pretest(?:ed)? (?:with|of))"
)
_COMPLETE = (Rank.ROUGH, Rank.FINAL)
_SEXES = ("men", "women", "males", "females", "boys", "girls")
_ARM = (
    r"\)|(?P<assigned>(?:(?: who)?(?: were| had been)?(?: randomly)?"
    r" (?:assigned|allocated|randomi[sz]ed))? to (?!\d))"
    r"|(?: were \w+)? in the (?:[\w-]+ ){1,4}(?:group|arm|condition)"
)
_CHOICE = r" (?:or|either|one of|groups|conditions|arms|versus|vs)\b"
_NEXT_ARM = (
    r"(?:\band(?: in)? |, (?![\d,]+\))|\bor [^()=]{3,60} \()([1-9][\d,]{0,9}\d)"
    r"(?=\)| (?:to|on|were|who|received?|assigned|allocated)\b(?! \d))"
)
_DENOMINATOR = (
    r"(?: of(?:(?<=\d of)|(?<=[%t][)\]] of)) (?:the )?|/(?<=\d/))([1-9][\d,]{0,9}\d)"
    r"(?![\d.]*%| ?\d|[.,]\d| per| mm| \w*-?(?:year|month|day|trial|stud))"
)
# The second of two groups, which need not say again what it counts.
_ONE_MORE = (
    r"(?:(?:[A-Za-z ']|-\w|(?<=[A-Za-z])\d|\. (?=[a-z])|\([^()]*+\)|\d[\d.]*+ (?:mg|g|days|weeks) )"
    r"{0,200}?,? and(?: in)? (?!(?:19|20)\d\d(?:,| in| to| from| were))"
    r"(?=[\d,]++(?: \([\d.]+%\))? (?:in|with|without|who(?:se)?|from|to|undergoing|receiv(?:ing|ed)"
    r"|given|were|control)\b(?! \d))"
    r"| and (?=[\d,]++ [a-z]+(?:ers|ents|ants|ees)\b(?<!centers)(?<!events)))([1-9][\d,]{0,9}\d)"
)
_ONE_ARM = (
    r"(?:^|Of the )(?:[\d,]+ )?[a-zP]+ (?:assigned|allocated|randomi[sz]ed) to (?!.* or )"
    r"|\d [a-z]+ in the [\w-]+ (?:group|arm)\."
)
_OF_CONTROLS = r"(?<!-)\b[cC]ontrols\b|\b[cC]ontrol (?:subj|pat|wom|men|chi|par|pers|preg|inf)"
_OF_A_REVIEW = r"meta-analys[ie]s of|MEDLINE|Medline|ystematic review|Cochrane"
_OF_CASES = r"\b[cC]ase(?:s\b| (?!cont))"
_ANOTHER_GROUP = r" (?:and|with) an? (?:[\w-]+ ){0,3}(?:group|sample|cohort) of $"
_JOINS = (
    *(" and ", " or ", " and in ", " and from ", " and of ", " and their ", " and among "),
    *(" compared with ", " with those of ", " with that of ", " with those in "),
    *(" versus ", " vs "),
)


def size_beside(text: str, start: int, end: int) -> float:
    """The n that is printed with the finding at a span, as in `(N = 80, p = .03)`."""
    if text[end : end + 1] != ")" and (beside := _FOLLOWING.match(text, end)):
        if each := compiled(_PER_GROUP).match(text, beside.end()):
            return value_of(beside["n"]) * _groups(text, max(start - _REACH, 0), each.end() + 30)
        if beside["symbol"] or " per " not in text[beside.end() : beside.end() + 20]:
            return value_of(beside["n"])
    if not text.endswith((", ", "; "), 0, start) or "N" not in text[max(start - 18, 0) : start]:
        return nan
    leading = compiled(rf"(?<!\w)N ?= ?({_WHOLE})[,;] $").search(text, max(start - 18, 0), start)
    return value_of(leading[1]) if leading else nan


def sample_size(text: str) -> SampleSize | None:
    """The best count of people or animals in a passage of plain, unwrapped text."""
    counts = counts_of_people(text)
    best = _best(text, counts)
    is_partial = not best or (best.words.endswith("controls") and "+" not in best.words)
    if is_partial and (small := counts_in_small_words(text)):
        return _best(text, sorted(counts + small))
    return best


def is_weak(size: SampleSize) -> bool:
    """Whether a count may be of anything, or of those who merely treated the sample."""
    is_bare = size.words.startswith("n = ") and "+" not in size.words
    return size.rank <= Rank.PLAIN and (is_bare or size.words.endswith(CARERS))


def size_without_people(text: str) -> SampleSize | None:
    """For an abstract, which counts few things beside its sample."""
    sizes = [SampleSize(Rank.ROUGH, *count) for count in counts_of_things(text)]
    wholes = _denominators(text)
    if wholes and has("andomi[sz]ed|andomly a", text) and (arms := _sum(Rank.ROUGH, wholes)):
        sizes.append(arms)
    sizes += [SampleSize(Rank.ROUGH, n, f"of {n}") for n in wholes]
    largest = max([size for size in sizes if size.n >= _FEWEST_THINGS], default=None)
    return largest if largest and not has(_OF_A_REVIEW, text) else None


def _best(text: str, counts: list[Count]) -> SampleSize | None:
    sentences: list[tuple[int, int, list[Count]]] = []
    last = 0
    for count in counts:
        if count.start >= last:
            opens = text.endswith((".", ". "), 0, count.start) and text[count.start].isdigit()
            first = count.start if opens else sentence_start(text, count.start, last)
            last = sentence_end(text, count.end)
            sentences.append((first, last, [count]))
        elif not _is_part(text, sentences[-1][2][-1], count):
            sentences[-1][2].append(count)
    sizes: list[SampleSize] = []
    before, was_arm = "", False
    for first, last, own in sentences:
        stated = [s for s in _in_sentence(text, first, last, own) if s.n >= FEWEST and s.rank]
        # Cases and controls, or two arms, may each have a sentence.
        is_alone = len(stated) == 1 == len(own) < len(sentences)
        opening = text[first : own[0].end] if is_alone else ""
        is_arm = is_alone and has(_ONE_ARM, text[first : own[0].end + 50])
        if before and is_alone:
            are_controls = _are_controls(text, first, own[0], sizes[-1].n, before)
            if are_controls or (was_arm and is_arm):
                stated = [_added(sizes[-1], stated[0])]
        sizes += stated
        before, was_arm = "" if "ontrols" in opening else opening, is_arm
    best = max(sizes, default=None)
    # "We measured it in 519 patients" says more than the "total of 43" that follows.
    if best and best.rank == Rank.TAKEN and sizes[0].rank == Rank.PLAIN and sizes[0].n > best.n:
        first, _, (count, *_) = sentences[0]
        lead = text[first : count.start].lower()
        if not lead.strip() or f" {lead}".endswith((" in ", " on ", " from ")):
            return sizes[0]._replace(rank=Rank.TAKEN)
    return best


def _are_controls(text: str, first: int, count: Count, others: int, of_others: str) -> bool:
    """Whether these are controls, and no part of the `others` whom the last count gave."""
    if " as controls" in text[count.end : count.end + 60]:
        return True
    opening = text[first : count.end]
    is_apart = "ontrol" in opening and (count.n > others or has(_OF_CASES, of_others))
    return is_apart and has(_OF_CONTROLS, opening)


def _added(one: SampleSize, other: SampleSize) -> SampleSize:
    return SampleSize(max(one.rank, other.rank), one.n + other.n, f"{one.words} + {other.words}")


def _is_part(text: str, whole: Count, count: Count) -> bool:
    """The 50 of `80 people (50 men)`, or of `80 people from 50 families`."""
    gap = text[whole.end : count.start]
    is_within = gap.count("(") > gap.count(")") or gap.endswith((" from ", " including "))
    return count.n < whole.n and (is_within or gap.startswith(": "))


def _in_sentence(text: str, first: int, last: int, counts: list[Count]) -> list[SampleSize]:
    plan = compiled(_PLANNED).search(text, first, last)
    sizes: list[SampleSize] = []
    arms: list[SampleSize] = []
    previous, is_arm = None, False
    for at, count in enumerate(counts, 1):
        start, end, n, noun, _ = count
        until = counts[at].start if at < len(counts) else last
        rank = rank_of(
            count, text[max(first, start - 60) : start].lower(), text[end:until][:_REACH]
        )
        is_planned = plan and ";" not in text[plan.end() : start]
        if rank is None or (is_planned and rank < Rank.FINAL):
            previous = None
            continue
        size = SampleSize(rank, n, f"{noun} = " * (noun in ("n", "N")) + text[start:end])
        gap = text[previous.end : start] if previous else ""
        if each := compiled(_PER_GROUP).match(text, end):
            if not sizes and " trials" not in text[first:last]:
                n *= _groups(text, max(first - _REACH, 0), last + _REACH)
                sizes.append(SampleSize(Rank.PLAIN, n, size.words + each[0]))
        elif (
            rank
            and previous
            and sizes
            and (sizes[-1].rank not in _COMPLETE or not previous.noun or gap == " and ")
            and not is_arm
            and _adds_to(gap, previous.noun, noun, text[end:until])
        ):
            sizes.append(_added(sizes.pop(), size))
        elif is_arm := noun == "n" or (is_arm and gap.endswith(_JOINS)) or _is_arm(text, end, last):
            arms.append(size._replace(rank=min(rank, Rank.PLAIN)))
            after_arm = end
        elif rank and noun and (more := _one_more(text[end:until])):
            sizes.append(SampleSize(rank, n + value_of(more), f"{size.words} + {more}"))
        else:
            sizes.append(size)
        previous = count
    if not arms and text.count(" of ", first, last) < 2:
        return sizes
    # Only the first of the arms need say what it counts.
    parts = [arm.n for arm in arms]
    if len(arms) == 1:
        parts += map(value_of, compiled(_NEXT_ARM).findall(text, after_arm, last))
    total = _total(text[first:last], counts[0].end - first, parts, is_alone=not sizes)
    return [*sizes, *arms, total] if total else sizes + arms


def _one_more(after: str) -> str:
    more = has(r" and (?:in )?[1-9]", after) and compiled(_ONE_MORE).match(after)
    return more[1] if more else ""


def _total(sentence: str, first_end: int, arms: list[int], is_alone: bool) -> SampleSize | None:
    if len(arms) < 2:
        return None if "/" in sentence else _sum(Rank.PLAIN, _denominators(sentence))
    # In "men (n = 300) were randomised to A (n = 160) or B (n = 140)", the first is the whole.
    if len(arms) > 2 and arms[0] == sum(arms[1:]) and "random" not in sentence[:first_end]:
        arms = arms[1:]
    is_assigned = is_alone and has("random|assigned|allocated", sentence)
    return _sum(Rank.RANDOMISED if is_assigned else Rank.PLAIN, arms)


def _denominators(text: str) -> list[int]:
    """The arms in "21 of 134 given it and 30 of 133 not"."""
    return [*dict.fromkeys(map(value_of, compiled(_DENOMINATOR).findall(text)[:2]))]


def _sum(rank: Rank, parts: list[int]) -> SampleSize | None:
    if len(parts) < 2 or max(parts) < FEWEST:
        return None
    return SampleSize(rank, sum(parts), " + ".join(map(str, parts)))


def _adds_to(gap: str, one: str, other: str, after: str) -> bool:
    """`300 cases and 500 controls`, by their nouns and the words between."""
    if (
        "n" in (one.lower(), other.lower())
        or "; we " in gap
        or "of these" in gap
        or gap.count("(") != gap.count(")")
    ):
        return False
    if not other and not after.startswith((" were assigned", " were allocated", " were randomly")):
        return False
    if gap == ", " and one in _SEXES:
        return other in _SEXES
    if gap.endswith(", ") and after.endswith(", and ") and len(gap) < _REACH // 2:
        return True
    if other.startswith("control") and not one.startswith("control"):
        return not has(r"includ|compris|consist|:", gap)
    is_joined = gap.endswith(_JOINS) or (gap.endswith(" of ") and has(_ANOTHER_GROUP, gap))
    return len(gap) < 2 * _REACH and is_joined and not has(r"(?:Study|Experiment) \d", gap)


def _is_arm(text: str, end: int, last: int) -> bool:
    """`94 patients were assigned to surgery`, where no other treatment is offered to them."""
    arm = compiled(_ARM).match(text, end)
    return arm is not None and not (arm["assigned"] and compiled(_CHOICE).search(text, end, last))


def _groups(text: str, start: int, end: int) -> int:
    """How many groups a design has: two, unless it says otherwise."""
    if not (design := compiled(_GROUPS).search(text, start, end)):
        return 2
    return value_of(design[1]) if design[1] else int(design[2]) * int(design[3])
