"""What does this paper claim, and would it hold up?"""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

import replicast
from replicast.core.account import Account
from replicast.core.atomic import PathLike
from replicast.core.estimates import Columns, Estimate
from replicast.core.findings import Findings, concatenate
from replicast.core.options import CommonWithFiles, Options, Source, refuse_given
from replicast.documents.document import doi_in
from replicast.documents.paper import Paper, read_papers
from replicast.documents.statistics.counts import FEWEST
from replicast.errors import InputError
from replicast.papers.main_claims import NONINFERIORITY, Choice, main_claims, shows_effect
from replicast.papers.replications import replications_of
from replicast.papers.reviewed import NO_FORECAST, Claim, ReviewedPaper, reviewed
from replicast.render.result import Figures, Result
from replicast.render.summary import Confidence, Summary
from replicast.spelling import spelled
from replicast.verbs.analysis import analysis

CHOSEN = "chosen by you"
_CHANCES = ("real", "replicates")
_Forecasts = list[dict[int, tuple[Estimate, Estimate]]]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Review(Result):
    """Reviews of papers. Its table has a row a result for one paper, and a row a paper for more.

    Attributes
    ----------
    papers
        A `ReviewedPaper` for each.
    calibration
        The name of the calibration behind the forecasts, or None if there was nothing to forecast.
    """

    papers: Sequence[ReviewedPaper]
    calibration: str | None
    _of_forecast: Confidence | None
    _has_library: bool
    _unknown: Sequence[str]
    """The options whose values the forecasts of the main claims had to do without."""
    _is_one: bool

    def _answer(self) -> Mapping[str, Any]:
        return {"papers": self.papers, "calibration": self.calibration}

    def _table(self) -> Columns:
        rows = [_row_of_paper(paper) for paper in self.papers]
        if self._is_one:
            (paper,) = self.papers
            computed = {one.number: one.p_computed for one in paper.mismatches}
            rows = [
                _flat(claim._asdict()) | {"mismatch_p_computed": computed.get(claim.number)}
                for claim in paper.claims
            ]
        names = rows[0] if rows else [*_flat(_NO_CLAIM), "mismatch_p_computed"]
        return {name: [row[name] for row in rows] for name in names}

    def _summary(self) -> Summary:
        from replicast.papers.words.review import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.papers.review_figure import figures

        return figures(self)


_NO_CLAIM = dict.fromkeys(Claim._fields) | dict.fromkeys(_CHANCES, NO_FORECAST)


def _flat(fields: Mapping[str, Any]) -> dict[str, Any]:
    flat = {name: value for name, value in fields.items() if name not in _CHANCES}
    for name in _CHANCES:
        flat |= zip((name, f"{name}_low", f"{name}_high"), fields[name], strict=True)
    return flat


def _row_of_paper(paper: ReviewedPaper) -> dict[str, Any]:
    claim = paper.main_claims[0]._asdict() if paper.main_claims else _NO_CLAIM
    outcomes = [one.outcome for one in paper.replications or ()]
    is_known = paper.replications is not None
    return {
        **{name: getattr(paper, name) for name in ("document", "title", "doi", "n")},
        "main_claim": claim["sentence"],
        **_flat({name: claim[name] for name in ("text", "page", "why", "significant", *_CHANCES)}),
        "results": len(paper.claims),
        "checked": paper.checked,
        "mismatches": len(paper.mismatches),
        "change_significance": sum(one.changes_significance for one in paper.mismatches),
        "excess_success_p": paper.successes.p if paper.successes else math.nan,
        "replications": len(outcomes) if is_known else None,
        **{
            f"replications_{o}": outcomes.count(o) if is_known else None
            for o in ("successful", "failed")
        },
        "unread": paper.unread,
    }


@analysis
def review(
    *papers: Source,
    text: str | None = None,
    claim: Sequence[int] = (),
    n: int | None = None,
    doi: str | None = None,
    field: str | None = None,
    calibration: PathLike = "default",
    **common: Unpack[CommonWithFiles],
) -> Review:
    """What does this paper claim, and would it hold up?

    Gives its main claims with their forecasts, the p-values that disagree with their statistics,
    and past replications. A folder gives a row a paper. Nothing is sent anywhere.

    Example: replicast review paper.pdf --field social --report review.html

    Parameters
    ----------
    papers
        Papers (PDF, DOCX, HTML, JATS, LaTeX, text), files of abstracts, or folders of these.
    text
        An abstract or a whole paper, which is never taken for the name of a file.
    claim
        Take this result as a main claim, by its number in the review.
    n
        Total sample size, for results whose paper states none.
    doi
        The paper's DOI, to look up past replications, if it is missing or misread.
    field
        Field of research, such as social, cognitive or economics.
    calibration
        default, rpp2015, or a file that `fit` saved.

    Returns
    -------
    Review

    Examples
    --------
    >>> abstract = (
    ...     "We randomly assigned 912 adults to a walking plan or to usual care. The primary "
    ...     "outcome was a fall. Sleep improved (P = 0.04). Falls were rarer with the plan "
    ...     "(hazard ratio, 0.74; 95% CI, 0.60 to 0.91)."
    ... )
    >>> claim = replicast.review(text=abstract).papers[0].claims[0]
    >>> claim.number, claim.n, claim.why
    (2, 912, 'the stated primary outcome')
    """
    options = Options(**common)
    read = read_papers(papers, options, text=text)
    usable = [_in_order(paper) for paper in read if not _left_out(paper)]
    if not usable:
        cause = next((f"{paper.name}: {_left_out(paper)}" for paper in read), "There is no text")
        raise InputError(f"{cause}. Give a paper or an abstract.")
    if len(usable) > 1:
        refuse_given("to several papers", claim=claim, n=n, doi=doi)
    else:
        usable = [_as_told(usable[0], n, doi)]
    choices = [_choose(paper, claim) for paper in usable]
    forecasts: _Forecasts = [{} for _ in usable]
    settings = {"field": field, "calibration": calibration, "level": options.level}
    # The main claims go alone, so that the grade is theirs.
    main, others = (
        _forecast(usable, choices, is_main, forecasts, settings) for is_main in (True, False)
    )
    library = replications_of({paper.doi for paper in usable} - {""})
    is_folder = any(isinstance(one, str | os.PathLike) and os.path.isdir(one) for one in papers)  # noqa: PTH112
    return Review(
        papers=[
            reviewed(paper, choice, own, (library or {}).get(paper.doi))
            for paper, choice, own in zip(usable, choices, forecasts, strict=True)
        ],
        calibration=next((one.calibration for one in (main, others) if one), None),
        account=_account(read),
        level=options.level,
        _of_forecast=main.confidence if main else None,
        _has_library=library is not None,
        _unknown=_unknown(main) if main else [],
        _is_one=len(usable) == 1 and not is_folder,
    )


def _left_out(paper: Paper) -> str:
    if paper.is_repeat:
        return "another copy of an article"
    labels = paper.findings.labels("paper")
    if len({*labels[labels != paper.findings.labels("study")]}) > 1:
        return "a list of tests from several papers, which audit reads"
    return paper.problem.rstrip(".") or ("" if paper.text.strip() else "no text")


def _in_order(paper: Paper) -> Paper:
    order = np.argsort(paper.findings.numbers("start"), kind="stable")
    return paper._replace(findings=paper.findings.take(order))


def _as_told(paper: Paper, n: int | None, doi: str | None) -> Paper:
    if doi is not None:
        if not doi_in(doi):
            raise InputError(f"is {doi!r}. Give one like 10.1037/a0021524.", option="doi")
        paper = paper._replace(doi=doi_in(doi))
    if n is None:
        return paper
    if not FEWEST <= n < math.inf:
        raise InputError(f"is {n}. Give a sample size of {FEWEST} or more.", option="n")
    stated = paper.findings.numbers("n")
    if len(stated) and not np.isnan(stated).any():
        refuse_given(f"where the paper states every sample size, such as {stated[0]:,.0f}", n=n)
    return paper._replace(findings=paper.findings.with_columns(n=np.nan_to_num(stated, nan=n)))


def _choose(paper: Paper, numbers: Sequence[int] | int) -> Choice:
    choice = main_claims(paper.text, paper.sections, paper.title, paper.findings)
    wanted, count = np.ravel(numbers).tolist(), len(paper.findings)
    for number in wanted:
        if number not in range(1, count + 1):
            remedy = f"Choose from 1 to {count}, which {spelled('details', True)} lists."
            raise InputError(
                f"is {number}. {remedy if count else 'No result was found.'}", option="claim"
            )
    return choice._replace(main={int(one) - 1: CHOSEN for one in wanted}) if wanted else choice


def _claims_an_effect(findings: Findings, choice: Choice) -> list[int]:
    df = np.where(findings.labels("test") == "F", findings.numbers("df2"), np.inf)
    df = np.where(np.isin(findings.labels("test"), ("t", "r", "rho")), findings.numbers("df1"), df)
    is_tiny = np.fmin(findings.numbers("n"), df + 2) < FEWEST
    rows = np.flatnonzero(shows_effect(findings) & ~is_tiny).tolist()
    return [row for row in rows if choice.barred.get(row) != NONINFERIORITY]


def _forecast(
    papers: Sequence[Paper],
    choices: Sequence[Choice],
    is_main: bool,
    forecasts: _Forecasts,
    settings: Mapping[str, Any],
) -> "replicast.Forecast | None":
    """Forecast the main claims of all papers, or all their other results, into `forecasts`."""
    parts = []
    for at, (paper, choice) in enumerate(zip(papers, choices, strict=True)):
        wanted = [
            r for r in _claims_an_effect(paper.findings, choice) if (r in choice.main) == is_main
        ]
        rows = np.array(wanted, dtype=np.intp)
        origin = {"of_paper": np.full(len(rows), float(at)), "of_row": rows.astype(float)}
        parts.append(paper.findings.take(rows).with_columns(**origin))
    findings = concatenate(parts)
    if not len(findings):
        return None
    forecast = replicast.forecast(replace(findings, account=Account("", len(findings))), **settings)
    places = zip(*(forecast.used.numbers(name).astype(int) for name in origin), strict=True)
    for (at, row), real, replicates in zip(places, forecast.real, forecast.replicates, strict=True):
        forecasts[at][int(row)] = real, replicates
    return forecast


def _unknown(forecast: "replicast.Forecast") -> list[str]:
    is_foreign = "field" in forecast.to_dict()["outside_the_data"]
    lacks = {
        "field": is_foreign or "no_field" in forecast.assumed,
        "n": "typical_n" in forecast.assumed,
    }
    return [option for option, is_lacking in lacks.items() if is_lacking]


def _account(read: Sequence[Paper]) -> Account:
    files = list(dict.fromkeys(paper.file for paper in read))
    source = files[0] if len(files) == 1 else f"{len(files):,} files"
    account = Account(source, len(read), "documents")
    reasons: dict[str, list[str]] = {}
    for paper in read:
        reasons.setdefault(_left_out(paper), []).append(paper.name)
    for reason in filter(None, reasons):
        account = account.exclude(reason, reasons[reason])
    return account
