"""How surely a count is a study's sample, by the words before and after it."""

from enum import IntEnum

from replicast.documents.statistics.counts import Count
from replicast.documents.statistics.search import compiled, has

_REACH_OF_LOSS = 8


class Rank(IntEnum):
    PART = 0
    """Those with an outcome."""
    ROUGH = 1
    """A round number, or a sample of something other than people or animals."""
    PLAIN = 2
    TAKEN = 3
    RANDOMISED = 4
    FINAL = 5


# The words that lead up to a count, and those that tell what became of it.
_TAKEN = """enrolled enrolling recruited recruiting included studied analyzed analysed followed
    tested examined surveyed evaluated interviewed investigated entered genotyped assigned
    allocated"""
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
# The last word before a count, or the last two.
_NOT_AFTER = frozenset(
    """per every least excluded excluding removed invited additional another further age aged study
    experiment table figure phase type grade stage day week wave estimated treating one_in
    recruited_by exclusion_of occurred_in developed_in""".split()  # noqa: SIM905
)
_ANSWERED = (" responded.", " responded,", " returned", " completed", " participated")
_ROUGHLY = ("than ", "approximately ", "about ", "over ", "nearly ", "almost ")
_RANDOM, _TOOK_PART, _POOL, _LOST, _NEW_CLAUSE = "randomised", "took part", "pool", "lost", "we"
_FATES = {
    word: fate
    for fate, words in {
        _RANDOM: "randomized randomised randomly randomization randomisation",
        _TOOK_PART: f"{_TAKEN} participated part",
        _NEW_CLAUSE: "we",
        _POOL: "screened eligibility approached invited contacted",
        _LOST: """excluded dropped removed withdrew lost died developed discontinued failed declined
            refused would needed required""",
    }.items()
    for word in words.split()
}
_OF_A_DESIGN = r"randomi[sz]ed,? (?:[\w-]+,? )?(?:trial|stud|control|clinical)|randomly (?:sel|cho)"
CARERS = ("surgeons", "physicians", "doctors", "clinicians", "practitioners", "providers")
_OF_A_LARGER_STUDY = r"(?:part|subset|subgroup) of (?:an?|the) (?:[\w-]+ ){1,4}$"
_SHARE = r" \(\d[\d.]{0,4}(?: ?%| percent)\)(?! were (?:ran|enr|inc|ana))"


def rank_of(count: Count, before: str, after: str) -> Rank | None:
    """None for a count of something other than those who took part."""
    lead = Rank.PLAIN
    leading = before.replace("data from", "data").replace("(", " ").split()
    is_other = before[-1:] == " " and not _NOT_AFTER.isdisjoint(
        (*leading[-1:], "_".join(leading[-2:]))
    )
    for word in reversed(leading):
        if not (rank := _LEADS.get(word)):
            break
        lead = max(lead, rank)
    if lead >= Rank.RANDOMISED and not has(_OF_A_DESIGN, before):
        return lead
    if leading == ["after"] or (is_other and not before.endswith("that occurred in ")):
        return None
    if before.endswith(_ROUGHLY) or ("t of " in before and has(_OF_A_LARGER_STUDY, before)):
        return Rank.ROUGH
    words = after.replace(",", " ").replace(".", " ").replace(";", " ").split()
    fate = next(filter(None, map(_FATES.get, words)), None)
    if fate == _NEW_CLAUSE or " after randomi" in after:
        fate = _TOOK_PART if " completed " in after else None
    if fate == _LOST and _LOST not in map(_FATES.get, words[:_REACH_OF_LOSS]):
        fate = None
    if count.noun == "n":
        if before.endswith(("% (n=", "% (n = ")):
            return None
        return None if fate == _LOST and _LOST in map(_FATES.get, words[:3]) else Rank.PLAIN
    is_outcome = count.has_share and count.noun and not after.startswith(" were")
    if fate == _RANDOM and not is_outcome and not has(_OF_A_DESIGN, after):
        return Rank.RANDOMISED
    if fate == _TOOK_PART and " the final " in after[:50]:
        return Rank.FINAL
    if before.endswith(("screened ", "screening ")):
        return Rank.PLAIN if " for " in after and "eligib" not in after else Rank.ROUGH
    if fate == _POOL and " met " not in after:
        return Rank.ROUGH
    # Those who treat are seldom the sample where their patients are counted too.
    has_something = after.startswith(" had ") and lead == Rank.PLAIN and not count.has_share
    if count.noun in CARERS or has_something:
        return Rank.PLAIN
    if count.has_share:
        if not count.noun and after.startswith(_ANSWERED):
            return Rank.TAKEN
        return Rank.PLAIN if fate == _TOOK_PART or before.endswith(" by ") else Rank.PART
    if after.startswith(" died"):
        return Rank.PART
    if after.startswith(" (") and compiled(_SHARE).match(after):
        return Rank.PLAIN
    if lead > Rank.PLAIN or count.noun == "N" or fate == _TOOK_PART:
        return Rank.TAKEN
    if not (count.noun or fate) and not after.startswith(" per "):
        return Rank.ROUGH
    is_whole = before.endswith(("of ", "the ", "among "))
    return Rank.PART if fate == _LOST and not is_whole else Rank.PLAIN
