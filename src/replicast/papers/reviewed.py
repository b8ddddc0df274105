"""What `review` says of one paper."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from replicast.core.estimates import Estimate
from replicast.core.findings import Findings
from replicast.documents.paper import Paper
from replicast.documents.sections import abstract_span
from replicast.documents.statistics.consistency import ALPHA
from replicast.documents.statistics.studies import stated_in
from replicast.numerics.excess import excess_significance
from replicast.numerics.tails import critical_z
from replicast.papers.main_claims import Choice, shows_effect
from replicast.papers.replications import Replication

NO_FORECAST = Estimate(math.nan, math.nan, math.nan)


class Claim(NamedTuple):
    """One result of a paper.

    Attributes
    ----------
    number
        Its place among the paper's results, from 1. `claim=` takes this.
    main, why
        Whether it is a main claim and why, or why it cannot be one.
    text, sentence
        The result as printed, and the sentence that holds it.
    start, end, page, table, study
        Where it stands.
    n, n_source
        The stated sample size, and the words that state it.
    significant
        At the 5% level, by its statistic where it has one.
    real, replicates
        The chances of `forecast`. NaN for a result that claims no effect.
    """

    number: int
    main: bool
    why: str
    text: str
    sentence: str
    start: int
    end: int
    page: int | None
    table: str
    study: str
    n: int | None
    n_source: str
    significant: bool
    real: Estimate
    replicates: Estimate


class Mismatch(NamedTuple):
    """A printed p that its statistic or interval does not give.

    Attributes
    ----------
    number, text, sentence, page, table
        As in its `Claim`.
    p_computed
        The p of the statistic or interval.
    changes_significance
        Whether the two lie on opposite sides of .05.
    discrepancy
        A harmless habit under which they would agree.
    explained_by
        The declared method that accounts for it, if there is one.
    """

    number: int
    text: str
    sentence: str
    page: int | None
    table: str
    p_computed: float
    changes_significance: bool
    discrepancy: str
    explained_by: str


class Successes(NamedTuple):
    """The test of excess significance, on the first main claim of each study."""

    studies: int
    significant: int
    expected: float
    p: float


class ReviewedPaper(NamedTuple):
    """One paper's review.

    Attributes
    ----------
    document, title, doi
        Which paper it is.
    n
        Its participants, over all its studies.
    claims
        Every result, the main claims first.
    checked
        How many p-values could be compared with a statistic or an interval.
    mismatches
        Those that disagree, and first those that change significance.
    explained
        Those that disagree for a reason that the paper declares.
    successes
        With several studies: how many there are, how many are `significant`, how many would be
        `expected` to be, and the chance `p` of so many. Otherwise None.
    replications
        Past attempts to repeat it. None if it has no DOI, or the library is not downloaded.
    unread, characters_lost
        Passages that look like results but could not be read, and characters without a code.
    """

    document: str
    title: str
    doi: str
    n: int | None
    claims: Sequence[Claim]
    checked: int
    mismatches: Sequence[Mismatch]
    explained: Sequence[Mismatch]
    successes: Successes | None
    replications: Sequence[Replication] | None
    unread: int
    characters_lost: int

    @property
    def main_claims(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.main]


def reviewed(
    paper: Paper,
    choice: Choice,
    forecasts: Mapping[int, tuple[Estimate, Estimate]],
    replications: Sequence[Replication] | None,
) -> ReviewedPaper:
    """`choice` and `forecasts` go by the rows of the paper's findings."""
    findings = paper.findings
    claims = _claims(findings, choice, forecasts)
    consistent, explained_by = findings.numbers("consistent"), findings.labels("explained_by")
    # A result that the paper prints twice is one mismatch.
    numbers = np.column_stack([findings.numbers(name) for name in ("p", "p_computed")])
    rows = np.flatnonzero(consistent == 0)
    rows = np.sort(rows[np.unique(numbers[rows], axis=0, return_index=True)[1]])
    mismatches = [_mismatch(findings, claims[row]) for row in rows.tolist()]
    return ReviewedPaper(
        paper.name,
        paper.title,
        paper.doi,
        _participants(paper, claims),
        [claims[row] for row in choice.main] + [claim for claim in claims if not claim.main],
        int((~np.isnan(consistent) | (explained_by != "")).sum()),
        sorted(mismatches, key=lambda one: (not one.changes_significance, bool(one.discrepancy))),
        [_mismatch(findings, claims[row]) for row in np.flatnonzero(explained_by != "").tolist()],
        _successes(findings, list(choice.main)),
        replications,
        len(paper.unread),
        paper.lost,
    )


def _whole(value: float) -> int | None:
    return None if math.isnan(value) else int(value)


def _claims(
    findings: Findings, choice: Choice, forecasts: Mapping[int, tuple[Estimate, Estimate]]
) -> list[Claim]:
    label, number = findings.labels, findings.numbers
    significant = shows_effect(findings).tolist()
    return [
        Claim(
            row + 1,
            row in choice.main,
            choice.main.get(row) or choice.barred.get(row, ""),
            " ".join(label("text")[row].split()),
            label("sentence")[row],
            int(number("start")[row]),
            int(number("end")[row]),
            _whole(number("page")[row]),
            label("table")[row],
            label("study")[row],
            _whole(number("n")[row]),
            label("n_source")[row],
            significant[row],
            *forecasts.get(row, (NO_FORECAST, NO_FORECAST)),
        )
        for row in range(len(findings))
    ]


def _mismatch(findings: Findings, claim: Claim) -> Mismatch:
    row = claim.number - 1
    return Mismatch(
        claim.number,
        claim.text,
        claim.sentence,
        claim.page,
        claim.table,
        float(findings.numbers("p_computed")[row]),
        bool(findings.numbers("decision_error")[row] == 1),
        findings.labels("discrepancy")[row],
        findings.labels("explained_by")[row],
    )


def _participants(paper: Paper, claims: Sequence[Claim]) -> int | None:
    """The sum over its studies, unless the abstract states more."""
    studies = {(claim.study, claim.n) for claim in claims if claim.n and claim.n_source}
    total = sum(n for _, n in studies)
    if len(studies) != 1 or any(name for name, _ in studies):
        (stated,) = stated_in([paper.text[slice(*abstract_span(paper.text, paper.sections))]])
        total = max(total, stated.n if stated else 0)
    return total or max((claim.n for claim in claims if claim.n), default=None)


def _successes(findings: Findings, main: Sequence[int]) -> Successes | None:
    studies = findings.labels("study")
    first = {studies[row]: row for row in reversed(main) if studies[row]}
    key = findings.take(np.array([*first.values()], dtype=np.intp))
    key = key.take(~np.isnan(key.z_low))
    if len(key) < 2:
        return None
    significant = shows_effect(key)
    critical = np.where(key.flags("one_tailed"), critical_z(2 * ALPHA), critical_z(ALPHA))
    # A mere bound gets the benefit of the doubt: the most power that it allows.
    margins = np.where(key.is_bound, key.z_high, key.z) - critical
    margins = np.where(significant, np.maximum(margins, 0), np.minimum(margins, -1e-9))
    observed, expected, p = excess_significance(margins)
    return Successes(len(key), round(observed), expected, p)
