"""Counts of people, and of other things, in digits or in words: `80 people`, `N = 1,204`."""

import re
from itertools import groupby
from typing import NamedTuple

from replicast.documents.statistics.search import compiled, matches_at, places


class Count(NamedTuple):
    start: int
    end: int
    n: int
    noun: str
    """Or the symbol, n or N."""
    has_share: bool


def _either(words: str) -> str:
    """Grouped by their first letter, since `re` tries each branch in turn."""
    groups = groupby(sorted(words.split()), lambda word: word[0] * word[0].isalpha())
    branches = (f"{first}(?:{'|'.join(w[len(first) :] for w in same)})" for first, same in groups)
    return f"(?:{'|'.join(branches)})"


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
    faculty blacks whites Blacks Whites [A-Z][a-z]{2,12}(?:ans|inos|ese) servants nonusers callers
    carers responders attenders consulters graduates officers prisoners inmates migrants immigrants
    refugees spouses partners fetuses decedents victims runners dentists pediatricians midwives
    [a-z]{2,14}+(?<=ists)(?<!lists)(?<!onists)(?<!exists)(?<!consists)(?<!persists) specialists
    mice rats animals monkeys macaques dogs pigs rabbits birds firms"""
)
# A number before one of these counts something else.
_NO_MODIFIER = _either(
    """of in to for with and or on at by from the an? per vs versus than as among between that who
    which were was had have is are has when while but after before if all each these those other
    more fewer additional further years? months? weeks? days? hours? h min minutes s ms mg g kg
    m[lLm]? km cm percent times points items trials studies groups sites centers centres hospitals
    countries states clinics practices schools through million billion"""
)
_AGE = r"\d\d?(?:-| to |- to |-to-)(?:\d\d?[ -])?(?:year|month|week|day)[ -]old"
_MODIFIER = (
    rf"(?!{_NO_MODIFIER}[ ,]|potential)(?:U\.S\.|type \d|[A-Za-z]|{_AGE}|\([A-Za-z][\w+-]{{1,9}}\))"
    r"[\w/'+-]{0,30}+"
    # As in "obese (BMI 30 or more) or overweight adults". A plural ends its phrase.
    r"(?:(?<![^su]s)(?: \([^()]{10,90}+\))?+(?: and(?:/or)?| or)?|,(?: and| or)?)?"
)
GROUP = r"(?:group|arm|condition|cell)"
_NOUN = (
    r"(?P<share> [(\[]\d[\d.]{0,4}(?: ?%| percent)[)\]])?+"
    rf"(?:(?: {_MODIFIER}){{0,7}}? (?P<noun>(?:control )?{_PEOPLE}|{_AGE}s)(?!-?\w)(?! per \d)"
    r"|(?<!(?:and|ugh| in) (?:19|20)\d\d)"
    r"(?= were (?:random|assigned|allocated|enrol|recruit|includ|analy|studied|follow"
    r"|eligible)| (?:completed (?!week|year)|participated|responded|agreed|consented|returned"
    r"|underwent random|enrolled|took part)"
    rf"| (?:per|in each) {GROUP}"
    rf"|(?: (?!{_NO_MODIFIER} )[A-Za-z][\w-]++){{1,4}}+(?<![^su]s)(?: \([^()]{{1,40}}\))?"
    rf" and \d[\d,]{{0,9}}(?: [\w-]+){{1,3}} {_PEOPLE}))"
)
# Abstracts lose the space after a full stop, as in "in 2005.912 patients".
_DIGITS = (
    r"[1-9](?<![\w/$£€±<>≤≥-].)(?:(?<![\d =<(]\..)|(?<=\d{4}\..))(?<!\d[,:].)"
    r"(?P<symbol>(?<=\b[nN]=.)|(?<=\b[nN] = .)|(?<=\b[nN] =.)|(?<=\b[nN]= .))?+"
    r"(?:\d{0,2}(?:(?:,\d{3}){1,2}|(?: \d{3}){1,2})(?!\d)|\d{0,7})"
)
_IN_DIGITS = rf"(?>{_DIGITS})(?P<end>)(?(symbol)(?![.,]?\d|[/%]| studies| trials)|(?= ){_NOUN})"
_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORTH = {word: at + 1 for at, word in enumerate(f"{_UNITS} {_TEENS}".split())}
_WORTH |= {word: 20 + 10 * at for at, word in enumerate(_TENS.split())}
_WORD = f"(?:{'|'.join([*reversed(_WORTH), 'hundred', 'thousand'])})"
_WORDS = rf"(?i:(?:{_WORD}|a(?= hundred))(?:(?:[ -]|(?<=ty)|(?<=[en]d),? (?:and )?){_WORD}){{0,6}})"
_IN_WORDS = rf"(?P<symbol>(?!))?(?>{_WORDS})(?P<end>){_NOUN}"
# With one sign for all digits, and one for the initials of numbers, `re` skips to them quickly.
_SHAPES = bytes.maketrans(b"123456789OFSENA", b"000000000TTTTTT")
_DIGITS_BEGIN = re.compile(
    rb"0(?<![\w/<>-].)(?<![ =(]0[.,].)(?<![ =]\..)"
    rb"(?:[0,]*+ (?!to |and |or |year|month|mg|week|day|hour|per(?:cent| 0)|of |\((?!0[0.]* ?[%p]))"
    rb"|(?<=[nT]=.)|(?<=[nT] = .)|(?<=[nT] =.)|(?<=[nT]= .))"
)
_WORDS_BEGIN = re.compile(rb"T(?:ne |wo |hre|our|i[vfx]|ev|igh|ine|en |le|we|hir|ort| hun)")
# After these, a number needs no noun.
_ANNOUNCED = re.compile(rb"m(?:ple (?:size )?(?:was|of)|i[sz]ed|ly assigned) (?=0)")
_ALONE = (
    r"(?P<symbol>(?!))?[\d,]{1,9}\d(?P<end>)(?P<share>)(?P<noun>)(?=[.,;)](?!\d)| to [a-z]| after )"
)
_SMALL_NUMBER = r" (?=[efnst])(?=five|six|seven|eight|nine|ten|eleven|twe|thirt|fourt|fort|fift)"
_NO_SAMPLE = _either(
    """abstracts articles citations reports trials studies RCTs years months weeks days hours
    minutes groups cent(?:er|re)s sites countries states points events deaths times units dollars
    genes items questions doses sessions calories ages regions cities counties references
    publications papers reviews mil\\w+ [\\w-]+-(?:year|day|month)s"""
)
_THINGS = (
    rf"(?<!per )(?<!than )(?<!least )(?!(?:19|20)\d\d )(?>{_DIGITS}|{_WORDS})(?P<end>)"
    rf"(?: (?!{_NO_SAMPLE} |person|patient|woman){_MODIFIER}){{0,5}}? (?!{_NO_SAMPLE}\b)"
    r"(?:[a-z]+[^\Wsuia]|[a-z]{3,}ma|[A-Z]{2,5})s\b(?! per |-|/)"
)
_MILLIONS = (
    rf" (?:of|among|included) (\d\d?(?:\.\d\d?)?) million(?: {_MODIFIER}){{0,4}}? {_PEOPLE}\b"
)


def value_of(printed: str) -> int:
    if printed[0].isdigit():
        return int(printed.replace(",", "").replace(" ", ""))
    total = 0
    for word in compiled(r"\W+|(?<=ty)").split(printed.lower()):
        if word == "hundred":
            total += (total % 100 or 1) * 100 - total % 100
        else:
            total = total * 1000 if word == "thousand" else total + _WORTH.get(word, 0)
    return total


def counts_of_people(text: str) -> list[Count]:
    """In order, and in words only where they open a sentence."""
    shape = text.encode("ascii", "replace").translate(_SHAPES)
    matches = matches_at(_IN_DIGITS, text, places(shape, _DIGITS_BEGIN))
    matches += matches_at(_IN_WORDS, text, places(shape, _WORDS_BEGIN))
    matches += matches_at(_ALONE, text, [*map(re.Match.end, _ANNOUNCED.finditer(shape))])
    return _counts(text, matches)


def counts_in_small_words(text: str) -> list[Count]:
    """Within a sentence, a number in words is rarely a sample."""
    starts = [*map(re.Match.end, compiled(_SMALL_NUMBER).finditer(text))]
    return _counts(text, matches_at(_IN_WORDS, text, starts))


def _counts(text: str, matches: list[re.Match[str]]) -> list[Count]:
    counts = []
    for match in matches:
        start, end = match.span()
        symbol, share, noun = match.group("symbol", "share", "noun")
        if symbol is not None:
            noun = "N" if "N" in text[max(start - 4, 0) : start] else "n"
        n = value_of(text[start : match.end("end")])
        counts.append(Count(start, end, n, noun or "", bool(share)))
    return sorted(counts)


def counts_of_things(text: str) -> list[tuple[int, str]]:
    """Such as eyes, operations or samples, and people by the million, each with its words."""
    shape = text.encode("ascii", "replace").translate(_SHAPES)
    starts = places(shape, _DIGITS_BEGIN, _WORDS_BEGIN)
    things = matches_at(_THINGS, text, starts)
    counts = [(value_of(text[one.start() : one.end("end")]), one[0]) for one in things]
    if "million" in text and (many := compiled(_MILLIONS).search(text)):
        counts.append((round(float(many[1]) * 1e6), text[many.start(1) : many.end()]))
    return counts
