"""The size of a sample as a text states it: `80 people`, `N = 1,204`, `40 per group`.

A passage counts many things: those screened, each arm, those who died. Every count of people is
ranked by the words around it, and the largest of the highest rank is the sample.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby
from math import nan
from typing import NamedTuple

from replicast.documents.statistics.search import compiled, has, sentence_end, sentence_start

PEOPLE = frozenset(
    """participants patients people persons subjects individuals adults men women children infants
    adolescents students undergraduates volunteers respondents cases controls neonates newborns
    babies girls boys males females mothers fathers parents couples families households pairs
    dyads twins smokers workers employees residents nurses physicians doctors outpatients
    inpatients survivors recipients donors veterans members observers users customers consumers
    teachers pupils schoolchildren teenagers youths youth toddlers preschoolers seniors caregivers
    carriers beneficiaries enrollees athletes players drivers managers voters soldiers personnel
    professionals clinicians surgeons practitioners providers listeners speakers readers raters
    clients drinkers nonsmokers offspring siblings probands relatives singletons births
    pregnancies deliveries admissions americans inhabitants citizens staff recruits trainees
    interns attendees travellers travelers contacts candidates entrepreneurs farmers shoppers
    mice rats animals monkeys macaques dogs pigs rabbits birds firms""".split()  # noqa: SIM905
)
# A number before one of these counts something else.
_NO_MODIFIER = frozenset(
    """of in to for with and or on at by from the a an per vs versus than as among between that who
    which were was had have is are has when while but after before if all each these those other
    more fewer additional further years year months month weeks week days day hours hour h min
    minutes s ms mg g kg ml cm mm percent times points items trials studies groups sites centers
    centres hospitals countries states clinics practices schools""".split()  # noqa: SIM905
)
_SMALL = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_WORTH = {word: at + 1 for at, word in enumerate(_SMALL)}
_WORTH |= {word: 20 + 10 * at for at, word in enumerate(_TENS)}

_MODIFIER = (
    r"(?:U\.S\.|\d\d?(?:-| to |- to |-to-)(?:\d\d?[ -])?(?:year|month)[ -]old|type \d|[A-Za-z]"
    r"|\([A-Za-z][\w+-]{1,9}\))[\w/'+-]{0,30}+"
)
_TAIL = rf"(?=(?P<share> [(\[]\d[\d.]{{0,4}} ?%[)\]])?(?P<words>(?: {_MODIFIER},?){{0,8}}))"
_IN_DIGITS = (
    r"(?P<count>[1-9](?<![\w/$£€±<>≤≥-].)(?:(?<![\d =<(]\..)|(?<=\d{4}\..))(?<!\d[,:].)"
    r"(?:\d{0,2}(?:(?:,\d{3}){1,2}|(?: \d{3}){1,2})(?!\d)|\d{0,7}+))(?![.,]\d)"
    r"(?:(?:(?<==.)|(?<==..)|(?<==...)|(?<==....)|(?<==.....)|(?<==......)|(?<==.......)"
    r"|(?<== .......))(?P<symbol>)"
    r"|(?= [A-Za-z(\[\d])(?! (?:years?|months?|weeks?|days?|mg|to|and|or|hours?|through)\b))"
    + _TAIL
)
_WORD = "|".join(sorted(_WORTH, key=len, reverse=True))
_IN_WORDS = (
    rf"(?P<count>(?i:(?:{_WORD}|a(?= hundred))"
    rf"(?:(?:[ -]|(?<=ty)|(?<=[en]d),? (?:and )?)(?:{_WORD}|hundred|thousand)){{0,6}}))"
    rf"(?P<symbol>(?!))?(?= ){_TAIL}"
)
_OPENS_WITH_NUMBER = r"[OTFSENA](?:ne |wo |hr|our|i[vfx]|e[vn]|igh|in|le|we|hir|ort| hun)(?<!-....)"
_ANY_NUMBER_WORD = r"\b(?:five|six|seven|eight|nine|ten|eleven|twe|thirt|fourt|fort|fift)"
_SYMBOL = r"(?<![A-Za-z])([nN])s? ?= ?$"
_GROUP = r"(?:group|arm|condition|cell)"
PER_GROUP = (
    rf"(?:(?: [a-z]+){{0,2}} (?:per|(?:in|to|for) each(?: of(?: the)?(?: \w+)?)?)"
    rf"(?: \w+)? {_GROUP}|/{_GROUP}|(?: [a-z]+)? each(?=[),;.]))"
)
_WHOLE = r"[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{1,8}"
_FOLLOWING = re.compile(rf"(?:[,;]? (?P<symbol>[nN]) ?= ?|[,;] )(?P<n>{_WHOLE})(?![\d/]|\.\d)")
_GROUPS = (
    rf"\b(?i:(two|three|four|five|six|eight|[2-8]))[ -](?:(?!per |in |each )[a-z-]+ ){{0,2}}"
    rf"{_GROUP}s?\b|\b([2-4]) ?[×x] ?([2-4])\b"
)
_RANDOMISED = r"randomi[sz]ed|randomly (?:assigned|allocated|divided)"
_TAKEN = (
    r"enrol+ed|recruited|included|studied|analy[sz]ed|followed|tested|examined|surveyed"
    r"|evaluated|interviewed|investigated|entered|genotyped|assigned|allocated"
)
_ABOUT = r"(?: a total of| a sample of| data (?:from|on|for))?,? \(?(?:[nN] ?= ?)?$"
_FINAL_BEFORE = (
    r"(?:(?:final|analytic\w*|remaining|resulting|effective) (?:\w+ )?(?:sample|data ?set|N)"
    r"(?: [a-z]+){0,5}|leaving(?: [a-z]+){0,6}|left(?: us with| a [a-z ]{6,24})?"
    rf"|(?:result\w+ in|yield\w+) a (?:\w+ )?(?:sample|total)(?: size)? of"
    rf"|from the remaining){_ABOUT}"
)
_HINTS_OF_FINAL = ("sample", "leaving", "left ", "final", "remaining", "total")
_LEAD = (
    rf"\b(?:(?P<randomised>{_RANDOMISED})|{_TAKEN}|total(?: of)?"
    r"|(?:sample|cohort|study|trial|survey|series|population) (?:of|in|among|size (?:of|was))"
    r"|involv\w+|compris\w+|consist\w+ of|including"
    rf"|(?:participants|subjects|patients)(?: were|:)|data (?:from|on|for)){_ABOUT}"
)
_FATE = (
    rf"\b(?:(?P<randomised>(?:{_RANDOMISED})(?! (?:\w+ )?(?:trial|stud|control|clinical))"
    r"|underwent randomi)"
    rf"|(?P<taken>{_TAKEN}|participated|took part|completed the (?:study|exp|survey))"
    r"|(?P<pool>screened|for eligibility|approached|invited|contacted)"
    r"|(?P<lost>excluded|dropped|removed|withdr[ae]w|lost to|died|developed|discontinued"
    r"|failed|declined|refused|would|needed|required))"
)
_NOT_AFTER = frozenset(
    """per every least excluded excluding removed screened invited additional another further age
    aged study experiment table figure phase type grade stage day week wave estimated
    """.split()  # noqa: SIM905
)
_ROUGHLY = ("than", "approximately", "about", "over", "nearly", "almost")
_HINTS_OF_PLAN = (
    "power",
    "aim",
    "plan",
    "target",
    "calc",
    "pilot",
    "pretest",
    "et al",
    "priori",
    "inten",
    "goal",
)
_PLANNED = (
    r"% power|\bpower(?:ed| (?:anal|calc|of \W?\d|to ))|statistical power"
    r"|\binten[td]\w* (?:was )?to|goal was"
    r"|\baim(?:ed)? (?:to (?:rec|col|enr|test)|for)|\bplann?(?:ed)? to|\btarget(?:ed)? "
    r"(?:a |sample|of)|sample size calc|\bpilot|pretest(?:ed)? (?:with|of)|et al|\ba priori"
)
_OPENS_WITHOUT_NOUN = ("were", "per", "in", "and")
_WITHOUT_NOUN = (
    rf"(?: \([\d.]+%\))? were (?:{_RANDOMISED}|{_TAKEN})|{PER_GROUP}"
    r"|(?: [\w-]+){1,3} and \d[\d,]*(?: [\w-]+){1,3} (?:women|men|cases|controls|patients)"
)
_SEXES = ("men", "women", "males", "females", "boys", "girls")
_THINGS = "things"
_THINGS_BEFORE = rf"(?:(?:total|sample|study|cohort) of|{_TAKEN}) $"
_DENOMINATOR = r"(?:\d|\d%[)\]]|percent\))(?: of (?:the )?|/)([1-9][\d,]*\d)(?![\d.]*%| ?\d| per)"
_ARM = (
    r"\)|(?P<assigned>(?:(?: who)?(?: were| had been)?(?: randomly)?"
    r" (?:assigned|allocated|randomi[sz]ed))? to (?!\d))"
    r"|(?: were \w+)? in the (?:[\w-]+ ){1,4}(?:group|arm|condition)"
)
_CHOICE = r"\b(?:or|either|one of|groups|conditions|arms|versus|vs)\b"
_NEXT_ARM = (
    r"(?:\band(?: in)?|,|\bor[^()]{3,60}\() ?([1-9][\d,]*\d)"
    r"(?=\)| (?:to|on|were|who|received?|assigned|allocated)\b(?! \d))"
)
_JOINS = r"(?:\band|\bor|compared with)(?: in| from| of)? $"
_REACH = 200
FEWEST = 4


class Rank(IntEnum):
    PART = 0
    """An arm, or those with an outcome."""
    THINGS = 1
    """A sample of something other than people or animals."""
    PLAIN = 2
    TAKEN = 3
    RANDOMISED = 4
    FINAL = 5


class SampleSize(NamedTuple):
    """Ordered so that the best statement is the greatest."""

    rank: Rank
    n: int
    words: str
    end: int


class _Count(NamedTuple):
    start: int
    end: int
    n: int
    noun: str
    """Or the symbol, n or N."""
    has_share: bool


def size_beside(text: str, start: int, end: int) -> float:
    """The n that is printed with the finding at a span, as in `(N = 80, p = .03)`."""
    if beside := _FOLLOWING.match(text, end):
        if each := compiled(PER_GROUP).match(text, beside.end("n")):
            return value_of(beside["n"]) * groups_in(text, max(start - _REACH, 0), each.end() + 30)
        if beside["symbol"] or compiled(r" (?:people|participants|subjects)\)").match(
            text, beside.end()
        ):
            return value_of(beside["n"])
    ahead = text[max(start - 18, 0) : start]
    leading = "N" in ahead and compiled(rf"(?<!\w)N ?= ?({_WHOLE})[,;] $").search(ahead)
    return value_of(leading[1]) if leading else nan


def sample_size(text: str) -> SampleSize | None:
    """The best statement in a passage of plain, unwrapped text."""
    matches = [*compiled(_IN_DIGITS).finditer(text), *_spelled(text, _OPENS_WITH_NUMBER)]
    return _best(text, matches) or _best(text, list(_spelled(text, _ANY_NUMBER_WORD)))


def _spelled(text: str, anchor: str) -> Iterator[re.Match[str]]:
    done = 0
    for place in compiled(anchor).finditer(text):
        if place.start() >= done and (match := compiled(_IN_WORDS).match(text, place.start())):
            done = match.end("count")
            yield match


def _best(text: str, matches: list[re.Match[str]]) -> SampleSize | None:
    counts = sorted(filter(None, [_count(text, match) for match in matches]))
    sizes: list[SampleSize] = []
    for first, together in groupby(counts, lambda count: sentence_start(text, count.start)):
        sizes += _in_sentence(text, first, list(together))
    return max((size for size in sizes if size.n >= FEWEST and size.rank), default=None)


def _count(text: str, match: re.Match[str]) -> _Count | None:
    start, end = match.span("count")
    noun = ""
    if match["symbol"] is not None:
        symbol = compiled(_SYMBOL).search(text, max(start - 5, 0), start)
        if not symbol or text[end : end + 1] in ("/", "%"):
            return None
        noun = symbol[1]
    else:
        noun, end = _noun(text, match)
    return (
        _Count(start, end, value_of(match["count"]), noun, bool(match["share"])) if noun else None
    )


def _noun(text: str, match: re.Match[str]) -> tuple[str, int]:
    """What a number counts, and where that word ends."""
    (start, end), place = match.span("count"), match.start("words")
    words = match["words"].lower().split(" ")
    things = "", end
    for at, word in enumerate(words[1:], start=1):
        place += len(word) + 1
        if word == "control" and words[at + 1 : at + 2] and words[at + 1] in PEOPLE:
            return "controls", place + len(words[at + 1]) + 1
        if (bare := word.rstrip(",")) in PEOPLE or bare.endswith("olds"):
            return bare, place - len(word) + len(bare)
        if word in _NO_MODIFIER and not words[at - 1][-1:].isdigit():
            if word in _OPENS_WITHOUT_NOUN and compiled(_WITHOUT_NOUN).match(text, end):
                return "participants", end
            break
        if bare.endswith("s") and not bare.endswith(("ss", "us", "is")) and not things[0]:
            things = _THINGS, place - len(word) + len(bare)
    is_sample = things[0] and compiled(_THINGS_BEFORE).search(text, max(start - 14, 0), start)
    return things if is_sample else ("", end)


def value_of(printed: str) -> int:
    if printed[0].isdigit():
        return int(printed.replace(",", "").replace(" ", ""))
    total = 0
    for word in re.split(r"\W+|(?<=ty)", printed.lower()):
        if word == "hundred":
            total += (total % 100 or 1) * 100 - total % 100
        else:
            total = total * 1000 if word == "thousand" else total + _WORTH.get(word, 0)
    return total


def _in_sentence(text: str, first: int, counts: list[_Count]) -> list[SampleSize]:
    last = sentence_end(text, counts[-1].end)
    sentence = text[first:last].lower()
    is_planned = any(hint in sentence for hint in _HINTS_OF_PLAN) and has(_PLANNED, sentence)
    sizes: list[SampleSize] = []
    arms: list[SampleSize] = []
    previous = None
    counts = _without_parts(text, counts)
    for count, following in zip(counts, [*counts[1:], None], strict=True):
        after = text[count.end : min(following.start if following else last, count.end + _REACH)]
        rank = _rank(count, text[max(first, count.start - 70) : count.start].lower(), after)
        if rank is None or (is_planned and rank < Rank.FINAL):
            previous = None
            continue
        symbol = f"{count.noun} = " * (count.noun in ("n", "N"))
        size = SampleSize(rank, count.n, symbol + text[count.start : count.end], count.end)
        if each := compiled(PER_GROUP).match(text, count.end):
            n = count.n * groups_in(text, max(first - _REACH, 0), last + _REACH)
            is_first = not sizes and " trials" not in sentence
            sizes += is_first * [
                SampleSize(Rank.PLAIN, n, text[count.start : each.end()], each.end())
            ]
        elif previous and sizes and _adds_to(text[previous.end : count.start], previous, count):
            other = sizes.pop()
            words = f"{other.words} + {size.words}"
            sizes.append(SampleSize(max(rank, other.rank), other.n + count.n, words, size.end))
        elif count.noun == "n" or _is_arm(text[count.end : last]):
            arms.append(size._replace(rank=min(rank, Rank.PLAIN)))
        else:
            sizes.append(size)
        previous = count
    return sizes + arms + _totals(text, first, last, arms, is_alone=not sizes)


def _without_parts(text: str, counts: list[_Count]) -> list[_Count]:
    """Leave out the 50 of `80 people (50 men)`."""
    kept = counts[:1]
    for count in counts[1:]:
        gap = text[kept[-1].end : count.start]
        if count.n >= kept[-1].n or gap.count("(") <= gap.count(")"):
            kept.append(count)
    return kept


def _is_arm(rest: str) -> bool:
    """`94 patients were assigned to surgery`, where no other treatment is offered to them."""
    arm = compiled(_ARM).match(rest)
    return arm is not None and not (arm["assigned"] and has(_CHOICE, rest))


def _totals(
    text: str, first: int, last: int, arms: list[SampleSize], is_alone: bool
) -> list[SampleSize]:
    """The sum of a sentence's arms. Only the first of them need say what it counts."""
    parts = [arm.n for arm in arms]
    if len(arms) == 1:
        others = compiled(_NEXT_ARM).finditer(text, arms[0].end, last)
        parts += [value_of(other[1]) for other in others]
    # In "21 of 134 given it and 30 of 133 not", the denominators are the arms.
    if len(parts) < 2:
        wholes = compiled(_DENOMINATOR).finditer(text, first, last)
        parts = [value_of(whole[1]) for whole in wholes][:2]
        is_alone = False
        if len(set(parts)) < 2:
            return []
    is_assigned = is_alone and has("random|assigned|allocated", text[first:last])
    rank = Rank.RANDOMISED if is_assigned else Rank.PLAIN
    return [SampleSize(rank, sum(parts), " + ".join(map(str, parts)), last)]


def _rank(count: _Count, before: str, after: str) -> Rank | None:
    """None for a count of something other than those who took part."""
    *_, word = "", *before[-14:].split()
    if word in _NOT_AFTER or before.endswith(("exclusion of ", "occurred in ", "developed in ")):
        return None
    if count.noun == _THINGS or word in _ROUGHLY:
        return Rank.THINGS
    if any(hint in before for hint in _HINTS_OF_FINAL) and has(_FINAL_BEFORE, before):
        return Rank.FINAL
    lead = compiled(_LEAD).search(before[-40:])
    if lead and lead["randomised"]:
        return Rank.RANDOMISED
    fate = compiled(_FATE).search(after)
    kind = fate.lastgroup if fate else ""
    if count.noun == "n":
        return None if fate and kind == "lost" and fate.start() < 12 else Rank.PLAIN
    if kind == "randomised":
        return Rank.RANDOMISED
    if kind == "pool":
        return None
    if count.has_share:
        return Rank.PLAIN if kind == "taken" else Rank.PART
    if lead or count.noun == "N" or kind == "taken":
        return Rank.TAKEN
    return Rank.PART if kind == "lost" and word not in ("of", "the", "among") else Rank.PLAIN


def _adds_to(gap: str, one: _Count, other: _Count) -> bool:
    """`300 cases and 500 controls`, but not the parts of `80 people (50 men and 30 women)`."""
    if {one.noun, other.noun} & {"n", "N", _THINGS} or gap.count("(") != gap.count(")"):
        return False
    if gap == ", " and one.noun in _SEXES:
        return other.noun in _SEXES
    if has(r"(?:Study|Experiment) \d", gap):
        return False
    if other.noun == "controls" != one.noun:
        return not has(r"includ|compris|consist|:", gap)
    return len(gap) < _REACH and has(_JOINS, gap[-24:])


def groups_in(text: str, start: int, end: int) -> int:
    """How many groups a design has: two, unless it says otherwise."""
    if not (design := compiled(_GROUPS).search(text, start, end)):
        return 2
    return value_of(design[1]) if design[1] else int(design[2]) * int(design[3])
