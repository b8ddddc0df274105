"""A review in words that an editor could pass on: what was found, and no judgement of authors."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import PurePath
from textwrap import shorten

from replicast.papers.main_claims import NONINFERIORITY
from replicast.papers.replications import LIBRARY, Replication
from replicast.papers.review import CHOSEN, Review
from replicast.papers.reviewed import Claim, Mismatch, ReviewedPaper, Successes
from replicast.render.phrases import (
    MISSING,
    counted,
    in_100,
    listed,
    p_number,
    percent,
    with_interval,
)
from replicast.render.summary import Confidence, Summary, TextTable
from replicast.spelling import spelled

_LONGEST_QUOTE = 200
# Francis (2012) calls a set of studies too successful below this chance.
_UNLIKELY = 0.1
_MANY = 3
_BACKGROUND = (
    "A forecast is the share of similar published findings that a repeat of the same size "
    "confirmed. It rests on the result's strength, its sample size and its field, and knows "
    "nothing of the study's design.",
    "A p-value agrees when some unrounded value of its statistic gives it. A difference can be a "
    "slip in typing or typesetting, or come from a method that the text does not name.",
)
_METHODS = (
    "Results were read automatically with replicast, and each p-value was recomputed from its "
    "statistic or interval, allowing for rounding and for declared methods (after Nuijten et al., "
    "2016). The number of significant studies was compared with their observed power (Ioannidis "
    "and Trikalinos, 2007). Past replications are those in FORRT's Library of Replication Attempts."
)


def describe(result: Review) -> Summary:
    return _of_one(result) if result._is_one else _of_many(result)


def _of_one(result: Review) -> Summary:
    (paper,) = result.papers
    main, others = paper.main_claims, [claim for claim in paper.claims if not claim.main]
    wrong = {one.number: one for one in paper.mismatches}
    answer = [
        *(_contradiction(wrong[claim.number]) for claim in main if claim.number in wrong),
        _history(paper.replications or ()),
        _claims(paper),
        _checks(paper.checked, paper.mismatches) if paper.claims else "",
    ]
    serious = [one for one in paper.mismatches if one.changes_significance]
    serious = [one for one in serious if all(claim.number != one.number for claim in main)]
    notes = [
        *map(_contradiction, serious[:2]),
        _pattern(paper),
        _successes(paper.successes) if paper.successes else "",
        _assumed(result),
        _unread(result.papers),
        _lookup(result),
    ]
    tables = [
        _claim_table("Main claims", main),
        _mismatch_table("P-values that differ from their statistics", paper.mismatches),
        _replication_table(paper.replications or ()),
        _mismatch_table("Differences that a declared method explains", paper.explained),
        _claim_table("All other results", others),
    ]
    is_forecast = len(main) == 1 and has_forecast(main[0]) and not paper.replications
    return Summary(
        title=f"Review of {shorten(paper.title, 120, placeholder='…') or name_of(paper)}",
        answer=[*filter(None, answer)],
        chances=[
            ("A repeat of the main claim succeeds", c.replicates) for c in main if is_forecast
        ],
        notes=[*filter(None, notes)],
        tables=[table for table in tables if table.total],
        background=[*_sizes(main), *_BACKGROUND],
        confidence=_confidence(result),
        methods=_METHODS,
    )


def name_of(paper: ReviewedPaper) -> str:
    """A file without its folder. A DOI has a slash too."""
    return paper.document if paper.document.startswith("10.") else PurePath(paper.document).name


def has_forecast(claim: Claim) -> bool:
    return not math.isnan(claim.replicates.value)


def _claims(paper: ReviewedPaper) -> str:
    main = paper.main_claims
    if not paper.claims:
        return "No statistical result was found in the text."
    if not main:
        reason = "No result could be taken for a main claim"
        if any(claim.why == NONINFERIORITY for claim in paper.claims):
            reason = "The paper tests for non-inferiority or equivalence, which claims no effect"
        return f"{reason}; {spelled('claim')} chooses among its results."
    chances = sorted(claim.replicates.value for claim in main if has_forecast(claim))
    if len(main) == 1:
        subject = f"The main claim ({_named(main[0])})"
        if not chances:
            null = "is not significant, so there is no effect to forecast"
            return f"{subject} {'cannot be forecast' if main[0].significant else null}."
        return f"{subject} is significant. Of 100 like it, {in_100(chances[0])} would replicate."
    if not chances:
        return f"None of the {len(main)} main claims shows an effect, so there is none to forecast."
    if len(chances) == 1:
        odds = f"Of 100 like it, {in_100(chances[0])} would replicate."
        return f"One of the {len(main)} main claims is significant. {odds}"
    how_many = f"{len(chances)} of the {len(main)}"
    if len(chances) == len(main):
        how_many = "Both" if len(main) == 2 else f"All {len(main)}"
    return f"{how_many} main claims are significant. {_range(chances)}"


def _range(chances: Sequence[float]) -> str:
    low, high = percent(min(chances)), percent(max(chances))
    odds = f"is about {low}" if low == high else f"ranges from {low} to {high}"
    return f"The chance of replicating {odds}."


def _named(result: Claim | Mismatch) -> str:
    return ", ".join(filter(None, [shorten(result.text, 70, placeholder="…"), _place(result)]))


def _place(result: Claim | Mismatch) -> str:
    return f"page {result.page}" if result.page else result.table


def _contradiction(one: Mismatch) -> str:
    place = f" ({_place(one)})" * bool(_place(one))
    side = ", on the other side of .05" * one.changes_significance
    return f"In “{one.text}”{place}, the other numbers give p = {p_number(one.p_computed)}{side}."


def _checks(checked: int, mismatches: Sequence[Mismatch]) -> str:
    if not checked:
        return "No p-value could be checked against a statistic."
    whole = f"{counted(checked, 'p-value')} that could be checked"
    if checked == 1 and not mismatches:
        return "The one p-value that could be checked agrees with its statistic."
    if not mismatches:
        return f"No mismatch was found in the {whole}."
    serious = sum(one.changes_significance for one in mismatches)
    verb = "differs from its statistic" if len(mismatches) == 1 else "differ from their statistics"
    how = f"{serious:,} changing" if serious else "none changing"
    if len(mismatches) == 1:
        how = "which changes" if serious else "without changing"
    return f"Of {whole}, {len(mismatches):,} {verb}, {how} significance."


def _pattern(paper: ReviewedPaper) -> str:
    """Many mismatches in one paper mostly have one harmless cause."""
    habits = Counter(one.discrepancy for one in paper.mismatches if one.discrepancy)
    for habit, count in habits.most_common(1):
        if count > 1:
            return f"In {count} of the mismatches, the result {habit}."
    if len(paper.mismatches) > max(_MANY, paper.checked / 4):
        return "So many mismatches may come from a method that was not recognised in the text."
    return ""


def _outcomes(replications: Sequence[Replication]) -> str:
    counts = Counter(one.outcome or "without a verdict" for one in replications)
    return listed([f"{count} {outcome}" for outcome, count in counts.most_common()])


def _history(replications: Sequence[Replication]) -> str:
    if not replications:
        return ""
    attempts = counted(len(replications), "replication")
    outcomes = _outcomes(replications)
    return f"This paper has {attempts} on record: {outcomes}. That outranks any forecast."


def _successes(test: Successes) -> str:
    opening = f"The main claim is significant in {test.significant} of {test.studies} studies"
    if test.p >= _UNLIKELY:
        return f"{opening}, which is plausible at their strength."
    return (
        f"{opening}. At their strength, so many successes have a chance of {percent(test.p)}; "
        "it is worth asking whether other studies or analyses were run."
    )


def _assumed(result: Review) -> str:
    names = {"field": "a field that the model knows", "n": "the sample size"}
    unknown = [
        names[option] + f" ({spelled(option)})" * (result._is_one or option != "n")
        for option in result._unknown
    ]
    return f"The forecasts were made without {' or '.join(unknown)}." if unknown else ""


def _unread(papers: Sequence[ReviewedPaper]) -> str:
    unread, lost = sum(p.unread for p in papers), sum(p.characters_lost for p in papers)
    parts = [f"{counted(unread, 'passage')} with statistics could not be read"] * bool(unread)
    parts += [f"{counted(lost, 'character')} of the text had no code"] * bool(lost)
    return f"{listed(parts)}, so results may be missing." if parts else ""


def _lookup(result: Review) -> str:
    if not any(paper.doi for paper in result.papers):
        advice = f" {spelled('doi')} gives it." * result._is_one
        return f"No DOI was found, so past replications were not looked up.{advice}"
    if not result._has_library:
        return f"To look up past replications, first download them: `replicast datasets {LIBRARY}`."
    if not any(paper.replications for paper in result.papers):
        return "FORRT's library lists no past replication, though it is far from complete."
    return ""


def _sizes(main: Sequence[Claim]) -> Iterator[str]:
    for study, n, source in dict.fromkeys((c.study, c.n, c.n_source) for c in main if c.n_source):
        yield f"The n of {study or 'the study'}, {n:,}, was read from “{source}”."


def _confidence(result: Review) -> Confidence:
    main = [claim for paper in result.papers for claim in paper.main_claims]
    if result._of_forecast and result._of_forecast.grade == "low":
        return result._of_forecast
    if not main:
        return Confidence("low", "No main claim of an effect was recognised.")
    if main[0].why == CHOSEN:
        return result._of_forecast or Confidence("medium", "The results were read automatically.")
    remedy = f" {spelled('claim')} chooses others." * result._is_one
    return Confidence("medium", f"The main claims were chosen from the wording alone.{remedy}")


def quotation(claim: Claim, most: int = _LONGEST_QUOTE) -> str:
    """Its sentence, ending with the result itself, since a sentence may hold several."""
    before, text, after = " ".join(claim.sentence.split()).partition(claim.text or "\n")
    if not text:
        before, text, after = before + ": ", claim.text, ""
    # A cell's phrase opens with the name of its column.
    if before.endswith(column := f", {text.partition(' =')[0]}: "):
        before = before.removesuffix(column) + ": "
    if len(before) > most:
        opening = shorten(before, most * 2 // 3, placeholder=" … ")
        before = opening + before[-most // 3 :].partition(" ")[2]
    return before + text + (after if len(after) < 30 else ")" * after.startswith(")") + " …")


def _chance(claim: Claim) -> str:
    if not has_forecast(claim):
        return MISSING if claim.significant else "not significant"
    return with_interval(claim.replicates, percent).replace(" ", "\xa0")


def _where(claim: Claim) -> str:
    return ", ".join(
        filter(None, [claim.study, _place(claim), f"n = {claim.n or 0:,}" * bool(claim.n)])
    )


def _entry(claim: Claim) -> str:
    about = "; ".join(filter(None, [_where(claim), claim.why]))
    return quotation(claim) + f" [{about}]" * bool(about)


def _claim_table(title: str, claims: Sequence[Claim]) -> TextTable:
    rows = ([str(claim.number), _entry(claim), _chance(claim)] for claim in claims)
    is_folded = not (claims and claims[0].main)
    return TextTable(title, ["No.", "Result", "Replicates"], rows, len(claims), folded=is_folded)


def _mismatch_table(title: str, mismatches: Sequence[Mismatch]) -> TextTable:
    rows = [
        [
            str(one.number),
            one.text,
            _place(one),
            p_number(one.p_computed),
            one.explained_by
            or "; ".join(
                filter(None, ["changes significance" * one.changes_significance, one.discrepancy])
            ),
        ]
        for one in mismatches
    ]
    is_explained = any(one.explained_by for one in mismatches)
    header = ["No.", "As printed", "Where", "Recomputed p", "Note"]
    filled = [any(column) for column in zip(*rows, strict=True)]
    header, *rows = ([*compress(row, filled)] for row in (header, *rows))
    return TextTable(title, header, rows, detail=is_explained, folded=is_explained)


def _replication_table(replications: Sequence[Replication]) -> TextTable:
    rows = [
        [f"{one.authors} {one.year}".strip(), one.title, one.outcome, one.url]
        for one in replications
    ]
    return TextTable("Past replications", ["By", "Title", "Outcome", "Link"], rows)


def _of_many(result: Review) -> Summary:
    papers = result.papers
    first = [paper.main_claims[0] for paper in papers if paper.main_claims]
    chances = sorted(claim.replicates.value for claim in first if has_forecast(claim))
    repeated = sum(bool(paper.replications) for paper in papers)
    mismatches = [one for paper in papers for one in paper.mismatches]
    answer = [
        f"A main claim was found in {len(first):,} of {counted(len(papers), 'paper')}, and is "
        f"significant in {len(chances):,}."
    ]
    answer += [_range(chances)] if chances else []
    answer.append(_checks(sum(paper.checked for paper in papers), mismatches))
    history = f"Past replications are known for {counted(repeated, 'paper')}." * bool(repeated)
    header = ["Paper", "Main claim", "n", "Replicates", "Mismatches", "Replications"]
    rows = (_paper_row(paper)[: None if repeated else -1] for paper in papers)
    return Summary(
        title=f"Review of {counted(len(papers), 'paper')}",
        answer=answer,
        notes=[*filter(None, [history, _assumed(result), _unread(papers), _lookup(result)])],
        tables=[TextTable("", header[: None if repeated else -1], rows, len(papers))],
        background=_BACKGROUND,
        confidence=_confidence(result),
        methods=_METHODS,
    )


def _paper_row(paper: ReviewedPaper) -> list[str]:
    main = paper.main_claims
    return [
        name_of(paper),
        shorten(main[0].text, 50, placeholder="…") if main else MISSING,
        f"{paper.n:,}" if paper.n else MISSING,
        _chance(main[0]) if main else MISSING,
        f"{len(paper.mismatches)} of {paper.checked}" if paper.checked else MISSING,
        _outcomes(paper.replications or ()),
    ]
