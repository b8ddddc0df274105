"""The size of a sample as a text states it: `80 people`, `N = 1,204`, `40 per group`.

A passage counts many things: those screened, each arm, those who died. Every count of people is
ranked by the words around it, and the largest of the highest rank is the sample.
"""

import re
from enum import IntEnum
from math import nan
from typing import NamedTuple

from replicast.documents.statistics.search import (
    compiled,
    has,
    matches_at,
    places,
    sentence_end,
    sentence_start,
)

FEWEST = 4
_REACH = 200


class Rank(IntEnum):
    PART = 0
    """Those with an outcome."""
    ROUGH = 1
    """A round number, or a sample of something other than people or animals."""
    PLAIN = 2
    TAKEN = 3
    RANDOMISED = 4
    FINAL = 5


class SampleSize(NamedTuple):
    """Ordered so that the best statement is the greatest."""

    rank: Rank
    n: int
    words: str


def _either(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_PEOPLE = _either(
    """patients participants women men children subjects adults people persons individuals infants
    adolescents students undergraduates volunteers respondents cases controls neonates newborns
    babies girls boys males females mothers fathers parents couples families households pairs
    dyads twins smokers workers employees residents nurses physicians doctors outpatients
    inpatients survivors recipients donors veterans members observers users customers consumers
    teachers pupils schoolchildren teenagers youths? toddlers preschoolers seniors caregivers
    carriers beneficiaries enrollees athletes players drivers managers voters soldiers personnel
    professionals clinicians surgeons practitioners providers listeners speakers readers raters
    clients drinkers nonsmokers offspring siblings probands relatives singletons births
    pregnancies deliveries admissions inhabitants citizens staff recruits trainees
    interns attendees travell?ers contacts candidates entrepreneurs farmers shoppers
    faculty [bB]lacks [wW]hites [A-Z][a-z]{2,12}(?:ans|inos)
    mice rats animals monkeys macaques dogs pigs rabbits birds firms"""
)
# A number before one of these counts something else.
_NO_MODIFIER = _either(
    """of in to for with and or on at by from the an? per vs versus than as among between that who
    which were was had have is are has when while but after before if all each these those other
    more fewer additional further years? months? weeks? days? hours? h min minutes s ms mg g kg
    m[lLm] cm percent times points items trials studies groups sites centers centres hospitals
    countries states clinics practices schools through"""
)
_AGE = r"\d\d?(?:-| to |- to |-to-)(?:\d\d?[ -])?(?:year|month)[ -]old"
_MODIFIER = (
    rf"(?!{_NO_MODIFIER}[ ,]|potential)(?:U\.S\.|type \d|[A-Za-z]|{_AGE}|\([A-Za-z][\w+-]{{1,9}}\))"
    r"[\w/'+-]{0,30}+(?:,(?: and| or)?)?"
)
_GROUP = r"(?:group|arm|condition|cell)"
_PER_GROUP = (
    rf"(?:(?: [a-z]+){{0,2}} (?:per|(?:in|to|for) each(?: of(?: the)?(?: \w+)?)?)"
    rf"(?: \w+)? {_GROUP}|/{_GROUP}|(?: [a-z]+)? each(?=[),;.]))"
)
_NOUN = (
    r"(?P<share> [(\[]\d[\d.]{0,4}(?: ?%| percent)[)\]])?+"
    rf"(?:(?: {_MODIFIER}){{0,7}}? (?P<noun>(?:control )?{_PEOPLE}|{_AGE}s)(?![\w-])"
    r"|(?<!(?:and|ugh) (?:19|20)\d\d)"
    r"(?= were (?:random|assigned|allocated|enrol|recruit|includ|analy|studied|follow"
    r"|eligible)| (?:completed (?!week|year)|participated|responded|agreed|consented"
    r"|underwent random|enrolled|took part)"
    rf"| (?:per|in each) {_GROUP}"
    rf"|(?: {_MODIFIER}){{1,3}} and \d[\d,]{{0,9}}(?: [\w-]+){{1,3}} {_PEOPLE}))"
)
# Abstracts lose the space after a full stop, as in "in 2005.912 patients".
_DIGITS = (
    r"[1-9](?<![\w/$£€±<>≤≥-].)(?:(?<![\d =<(]\..)|(?<=\d{4}\..))(?<!\d[,:].)"
    r"(?P<symbol>(?<=\b[nN]=.)|(?<=\b[nN] = .)|(?<=\b[nN] =.)|(?<=\b[nN]= .))?+"
    r"(?:\d{0,2}(?:(?:,\d{3}){1,2}|(?: \d{3}){1,2})(?!\d)|\d{0,7})"
)
_IN_DIGITS = rf"(?>{_DIGITS})(?P<end>)(?(symbol)(?![.,]?\d|[/%])|(?= ){_NOUN})"
_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORTH = {word: at + 1 for at, word in enumerate(f"{_UNITS} {_TEENS}".split())}
_WORTH |= {word: 20 + 10 * at for at, word in enumerate(_TENS.split())}
_WORD = _either(f"{_TENS} {_TEENS} {_UNITS} hundred thousand")
_IN_WORDS = (
    rf"(?i:(?:{_WORD}|a(?= hundred))(?:(?:[ -]|(?<=ty)|(?<=[en]d),? (?:and )?){_WORD}){{0,6}})"
    rf"(?P<end>){_NOUN}"
)
# With one sign for all digits, and one for the initials of numbers, `re` skips to them quickly.
_SHAPES = bytes.maketrans(b"123456789OFSENA", b"000000000TTTTTT")
_DIGITS_BEGIN = re.compile(
    rb"0(?<![\w/<>-].)(?<![ =(]0[.,].)(?<![ =]\..)"
    rb"(?:(?<=[nT]=.)|(?<=[nT] = .)|(?<=[nT] =.)|(?<=[nT]= .)"
    rb"|[0,]*+ (?!to |and |year|month|mg|week|day))"
)
_WORDS_BEGIN = re.compile(rb"T(?:ne |wo |hre|our|i[vfx]|ev|igh|ine|en |le|we|hir|ort| hun)")
# After these, a number needs no noun.
_ANNOUNCED = re.compile(rb"m(?:ple (?:size )?(?:was|of)|i[sz]ed|ly assigned) (?=0)")
_ALONE = r"[\d,]{1,9}\d(?P<end>)(?=[.,;)](?!\d)| to [a-z]| after )"
_SMALL_NUMBER = r" (?=five|six|seven|eight|nine|ten|eleven|twe|thirt|fourt|fort|fift)"
_WHOLE = r"[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{1,8}"
_OF_THINGS = (
    r" (?:(?:total|sample|study|cohort) of|included|studied|analy[sz]ed|examined|evaluated"
    r"|assigned|randomi[sz]ed|allocated|characteri[sz]ed|assessed|reviewed)"
    rf" ((?:{_WHOLE})(?: {_MODIFIER}){{0,4}}? "
    r"(?!abstracts|articles|citations|reports|trials|studies|year|month|week|day|hour|person|group)"
    r"[a-z]+[^\Wsui]s\b)"
)
_FOLLOWING = re.compile(
    rf"[,;]? (?P<symbol>[nN] ?= ?)?(?P<n>{_WHOLE})(?![\d/]|\.\d)"
    r"(?(symbol)|(?<=\d)(?= (?:people|participants|subjects)\)| (?:\w+ )?per ))"
)
_GROUPS = (
    rf"\b(?i:(two|three|four|five|six|eight|[2-8]))[ -](?:(?!per |in |each )[a-z-]+ ){{0,2}}"
    rf"{_GROUP}s?\b|\b([2-4]) ?[×x] ?([2-4])\b"
)

# The words that lead up to a count, and those that tell what became of it.
_TAKEN = """enrolled recruited recruiting included studied analyzed analysed followed tested
    examined surveyed evaluated interviewed investigated entered genotyped assigned allocated"""
_LEADS: dict[str, Rank | None] = {
    word: rank
    for rank, words in {
        Rank.PLAIN: "of in among on for a the n = n= was were size us with",
        Rank.TAKEN: f"""{_TAKEN} total sample cohort study trial survey series population data set
            participants participants: involved involving comprised comprising
            consisted consisting contained including""",
        Rank.RANDOMISED: "randomized randomised randomly",
        Rank.FINAL: "final analytic analytical effective leaving left resulting yielding",
    }.items()
    for word in words.split()
}
_NOT_AFTER = _either(
    """per every least excluded excluding removed screened invited additional another further aged?
    study experiment table figure phase type grade stage day week wave estimated"""
)
_NOT_AFTER = rf"{_NOT_AFTER} $|(?:one in|exclusion of|occurred in|developed in) $"
_ROUGHLY = ("than ", "approximately ", "about ", "over ", "nearly ", "almost ")
_RANDOM, _TOOK_PART, _POOL, _LOST, _NEW_CLAUSE = "randomised", "took part", "pool", "lost", "we"
_FATES = {
    word: fate
    for fate, words in {
        _RANDOM: "randomized randomised randomly randomization randomisation",
        _TOOK_PART: f"{_TAKEN} participated took",
        _NEW_CLAUSE: "we",
        _POOL: "screened eligibility approached invited contacted",
        _LOST: """excluded dropped removed withdrew lost died developed discontinued failed declined
            refused would needed required""",
    }.items()
    for word in words.split()
}
_OF_A_DESIGN = r"randomi[sz]ed,? (?:[\w-]+,? )?(?:trial|stud|control|clinical)|randomly (?:sel|cho)"
_PLANNED = (
    r" (?:power(?:(?<=% power)|(?<=ical power)|ed| anal| calc| of \W?\d| to )|a priori|et al|pilot"
    r"|inten[td]\w* (?:was )?to|goal was|aim(?:ed)? (?:to (?:rec|col|enr|test)|for)"
    r"|plann?(?:ed)? to"
    r"|target(?:ed)? (?:a |sample|of)|size calc|pretest(?:ed)? (?:with|of))"
)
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
    r"(?: of(?<=[\d)\]] of) (?:the )?|/(?<=\d/))([1-9][\d,]{0,9}\d)(?![\d.]*%| ?\d| per| mm)"
)
_ONE_MORE = (
    r"(?:[A-Za-z ']|-\w|\([^()]{0,60}\)){0,120}? and(?: in)? (?!(?:19|20)\d\d in)"
    r"([1-9][\d,]{0,9}\d)"
    r" (?:in|with|without|who|from|to|undergoing|receiving|given)\b(?! \d)"
)

_JOINS = (" and ", " or ", " compared with ", " and in ", " and from ", " and of ")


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
        if each := compiled(_PER_GROUP).match(text, beside.end()):
            return value_of(beside["n"]) * _groups(text, max(start - _REACH, 0), each.end() + 30)
        if beside["symbol"] or " per " not in text[beside.end() : beside.end() + 20]:
            return value_of(beside["n"])
    if text.find("N", max(start - 18, 0), start) < 0:
        return nan
    leading = compiled(rf"(?<!\w)N ?= ?({_WHOLE})[,;] $").search(text, max(start - 18, 0), start)
    return value_of(leading[1]) if leading else nan


def sample_size(text: str) -> SampleSize | None:
    """The best statement in a passage of plain, unwrapped text."""
    shape = text.encode("ascii", "replace").translate(_SHAPES)
    matches = [*matches_at(_IN_DIGITS, text, places(shape, _DIGITS_BEGIN))]
    matches += matches_at(_IN_WORDS, text, places(shape, _WORDS_BEGIN))
    matches += matches_at(_ALONE, text, [words.end() for words in _ANNOUNCED.finditer(shape)])
    if best := _best(text, matches):
        return best
    small = [word.end() for word in compiled(_SMALL_NUMBER).finditer(text)]
    if best := _best(text, [*matches_at(_IN_WORDS, text, small)]):
        return best
    if things := compiled(_OF_THINGS).search(text):
        best = SampleSize(Rank.ROUGH, value_of(things[1].partition(" ")[0]), things[1])
    elif has("randomi[sz]ed (?:con|tri)|randomly a", text):
        best = _sum(Rank.ROUGH, _denominators(text))
    return best if best and best.n >= FEWEST else None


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


def _best(text: str, matches: list[re.Match[str]]) -> SampleSize | None:
    sentences: list[tuple[int, int, list[_Count]]] = []
    last = 0
    for match in sorted(matches, key=re.Match.start):
        start, end = match.span()
        parts = match.groupdict()
        noun = parts.get("noun") or ""
        if parts.get("symbol") is not None:
            noun = "N" if "N" in text[max(start - 4, 0) : start] else "n"
        count = _Count(
            start, end, value_of(text[start : match.end("end")]), noun, bool(parts.get("share"))
        )
        if start >= last:
            first, last = sentence_start(text, start, last), sentence_end(text, end)
            sentences.append((first, last, [count]))
        elif not _is_part(text, sentences[-1][2][-1], count):
            sentences[-1][2].append(count)
    sizes = [size for sentence in sentences for size in _in_sentence(text, *sentence)]
    return max([size for size in sizes if size.n >= FEWEST and size.rank], default=None)


def _is_part(text: str, whole: _Count, count: _Count) -> bool:
    """The 50 of `80 people (50 men)`, or of `80 people from 50 families`."""
    gap = text[whole.end : count.start]
    is_within = gap.count("(") > gap.count(")") or gap.endswith((" from ", " including "))
    return count.n < whole.n and is_within


def _in_sentence(text: str, first: int, last: int, counts: list[_Count]) -> list[SampleSize]:
    is_planned = compiled(_PLANNED).search(text, first, last) is not None
    sizes: list[SampleSize] = []
    arms: list[SampleSize] = []
    previous, is_arm = None, False
    for count, until in zip(counts, [*[one.start for one in counts[1:]], last], strict=True):
        start, end, n, noun, _ = count
        rank = _rank(count, text[max(first, start - 60) : start].lower(), text[end:until][:_REACH])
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
            and not is_arm
            and _adds_to(gap, previous.noun, noun, text[end:until])
        ):
            other = sizes.pop()
            words = f"{other.words} + {size.words}"
            sizes.append(SampleSize(max(rank, other.rank), other.n + n, words))
        elif is_arm := noun == "n" or (is_arm and gap.endswith(_JOINS)) or _is_arm(text, end, last):
            arms.append(size._replace(rank=min(rank, Rank.PLAIN)))
            after_arm = end
        elif rank and noun and (more := compiled(_ONE_MORE).match(text, end, until)):
            sizes.append(SampleSize(rank, n + value_of(more[1]), f"{size.words} + {more[1]}"))
        else:
            sizes.append(size)
        previous = count
    # Only the first of the arms need say what it counts.
    parts = [arm.n for arm in arms]
    if len(arms) == 1:
        parts += map(value_of, compiled(_NEXT_ARM).findall(text, after_arm, last))
    total = _total(text[first:last], counts[0].end - first, parts, is_alone=not sizes)
    return [*sizes, *arms, total] if total else sizes + arms


def _total(sentence: str, first_end: int, arms: list[int], is_alone: bool) -> SampleSize | None:
    if len(arms) < 2:
        has_shares = " of " in sentence and "/" not in sentence
        return _sum(Rank.PLAIN, _denominators(sentence)) if has_shares else None
    # In "men (n = 300) were randomised to A (n = 160) or B (n = 140)", the first is the whole.
    if len(arms) > 2 and arms[0] == sum(arms[1:]) and "random" not in sentence[:first_end]:
        arms = arms[1:]
    is_assigned = is_alone and has("random|assigned|allocated", sentence)
    return _sum(Rank.RANDOMISED if is_assigned else Rank.PLAIN, arms)


def _denominators(text: str) -> list[int]:
    """The arms in "21 of 134 given it and 30 of 133 not"."""
    return [*dict.fromkeys(map(value_of, compiled(_DENOMINATOR).findall(text)[:2]))]


def _sum(rank: Rank, parts: list[int]) -> SampleSize | None:
    return SampleSize(rank, sum(parts), " + ".join(map(str, parts))) if len(parts) > 1 else None


def _rank(count: _Count, before: str, after: str) -> Rank | None:
    """None for a count of something other than those who took part."""
    lead = Rank.PLAIN
    for word in reversed(before.replace("data from", "data").replace("(", " ").split()):
        if not (rank := _LEADS.get(word)):
            break
        lead = max(lead, rank)
    if lead >= Rank.RANDOMISED and not has(_OF_A_DESIGN, before):
        return lead
    if compiled(_NOT_AFTER).search(before, len(before) - 14):
        return None
    if before.endswith(_ROUGHLY):
        return Rank.ROUGH
    words = after.replace(",", " ").replace(".", " ").replace(";", " ").split()
    fate = next(filter(None, map(_FATES.get, words)), None)
    if fate == _NEW_CLAUSE or " after randomi" in after:
        fate = _TOOK_PART if " completed " in after else None
    if count.noun == "n":
        return None if fate == _LOST and _LOST in map(_FATES.get, words[:3]) else Rank.PLAIN
    is_outcome = count.has_share and count.noun and not after.startswith(" were")
    if fate == _RANDOM and not is_outcome and not has(_OF_A_DESIGN, after):
        return Rank.RANDOMISED
    if fate == _TOOK_PART and " the final " in after[:50]:
        return Rank.FINAL
    if fate == _POOL:
        return None
    if count.has_share:
        return Rank.PLAIN if fate == _TOOK_PART else Rank.PART
    if lead > Rank.PLAIN or count.noun == "N" or fate == _TOOK_PART:
        return Rank.TAKEN
    if not (count.noun or fate) and not after.startswith(" per "):
        return Rank.ROUGH
    is_whole = before.endswith(("of ", "the ", "among "))
    return Rank.PART if fate == _LOST and not is_whole else Rank.PLAIN


def _adds_to(gap: str, one: str, other: str, after: str) -> bool:
    """`300 cases and 500 controls`, by their nouns and the words between."""
    if "n" in (one.lower(), other.lower()) or gap.count("(") != gap.count(")"):
        return False
    if not other and not after.startswith((" were assigned", " were allocated", " were randomly")):
        return False
    if gap == ", " and one in _SEXES:
        return other in _SEXES
    if gap.endswith(", ") and after.endswith(", and ") and len(gap) < _REACH // 2:
        return True
    if other.startswith("control") and not one.startswith("control"):
        return not has(r"includ|compris|consist|:", gap)
    return len(gap) < _REACH and gap.endswith(_JOINS) and not has(r"(?:Study|Experiment) \d", gap)


def _is_arm(text: str, end: int, last: int) -> bool:
    """`94 patients were assigned to surgery`, where no other treatment is offered to them."""
    arm = compiled(_ARM).match(text, end)
    return arm is not None and not (arm["assigned"] and compiled(_CHOICE).search(text, end, last))


def _groups(text: str, start: int, end: int) -> int:
    """How many groups a design has: two, unless it says otherwise."""
    if not (design := compiled(_GROUPS).search(text, start, end)):
        return 2
    return value_of(design[1]) if design[1] else int(design[2]) * int(design[3])
