"""How far can this literature be trusted?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Unpack, get_args

import numpy as np

from replicast.core.estimates import Columns, Estimate, Estimates, Records
from replicast.core.findings import Findings
from replicast.core.options import (
    CommonWithEstimates,
    Options,
    Settings,
    Source,
    check_share,
    parse_settings,
    refuse_given,
)
from replicast.core.rounding import is_significant
from replicast.documents.inputs import read_findings
from replicast.errors import InputError
from replicast.literature.models import screening
from replicast.literature.models.groups import GroupTest, compare_groups, differences
from replicast.literature.models.methods import Fit, Fitter, GroupAudit
from replicast.literature.models.shape_tests import ShapeTests, shape_tests
from replicast.literature.models.zcurve.curve import TooFewError, ZCurve
from replicast.literature.models.zcurve.filters import Filters
from replicast.literature.real_repeats import RealRepeats, real_repeats
from replicast.numerics.arrays import Column, Floats
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary, account_in_words
from replicast.spelling import spelled
from replicast.verbs.analysis import analysis

Method = Literal["zcurve", "zcurve-classic", "jager-leek", "bmm", "alt-bmm", "bum", "filter", "all"]
METHODS = get_args(Method)[:-1]

_ALPHAS = (1e-12, 0.2)
_COMPARED = ("err", "edr", "odr", "false_discovery_risk", "false_discovery_rate", "null_share")
_CONTEXT = (
    *("row", "file", "document", "page", "table", "paper", "study", "journal", "year"),
    *("text", "sentence", "p", "p_relation", "consistent"),
)


class Difference(NamedTuple):
    """The `first` group's estimate minus the `second`'s."""

    first: str
    second: str
    method: str
    quantity: str
    difference: Estimate


class Mismatches(NamedTuple):
    """Of the results whose p could be checked against their statistic, those that disagree."""

    checked: int
    found: int
    change_significance: int


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Audit(Result):
    """How far a literature can be trusted.

    Attributes
    ----------
    methods
        Each method's fit, by name, with its estimates as attributes. The first gives the answer.
    zcurve
        The first z-curve among them, with `err`, `edr`, `odr` and `false_discovery_risk`.
    skipped
        Why a method has no fit. With few results none has, and `zcurve` is None.
    selection_alpha
        The level that the results, or a share of them, had to pass. Without a sign of one, `alpha`.
    tests
        `p_curve`, `tiva`, `excess_significance` and `caliper`, each with its `p`.
    mismatches
        How many p-values were `checked` against their statistic, and `found` to disagree.
    from_tables
        How many of the results are from tables in papers. None without papers.
    forecast
        `replicates`: the share of real repeats that would succeed. None without sample sizes.
    groups
        With `by`, each `group` with its `size`, `methods` and `skipped`.
    group_test
        Its `p` tests whether all groups are alike. It names those above and below the rest.
    differences
        Of each group from the rest, and between every two if there are up to six.
    """

    alpha: float
    methods: Mapping[str, Fit]
    skipped: Mapping[str, str]
    tests: ShapeTests
    forecast: RealRepeats | None
    by: str | None
    groups: Sequence[GroupAudit]
    _filters: Filters
    _is_said_complete: bool
    _findings: Findings
    _each_finding: bool

    @property
    def zcurve(self) -> ZCurve | None:
        return next((fit for fit in self.methods.values() if isinstance(fit, ZCurve)), None)

    @property
    def selection_alpha(self) -> float:
        return next(iter(self._filters.clear), self.alpha)

    @cached_property
    def differences(self) -> list[Difference]:
        return [
            Difference(*pair, method, key, gap)
            for method, fit in self.methods.items()
            for key in fit.estimates
            if key in _COMPARED
            for pair, gap in differences(*self._by_group(method, key)).items()
        ]

    @cached_property
    def group_test(self) -> GroupTest | None:
        for method, fit in list(self.methods.items())[:1]:
            key = next(iter(fit.estimates))
            estimates, sizes = self._by_group(method, key)
            if len(estimates) > 1:
                return compare_groups(method, key, estimates, sizes, self.level)
        return None

    def _by_group(self, method: str, key: str) -> tuple[dict[str, Estimate], Floats]:
        fits = {g.group: g.methods[method] for g in self.groups if method in g.methods}
        sizes = [f.significant if isinstance(f, ZCurve) else f.account.used for f in fits.values()]
        return {name: fit.estimates[key] for name, fit in fits.items()}, np.array(sizes, float)

    @cached_property
    def from_tables(self) -> int | None:
        tables = self._findings.labels("section") == "Table"
        return int(np.count_nonzero(tables)) if "document" in self._findings.columns else None

    @cached_property
    def mismatches(self) -> Mismatches:
        consistent = self._findings.numbers("consistent")
        counted = (
            ~np.isnan(consistent),
            consistent == 0,
            self._findings.numbers("decision_error") == 1,
        )
        return Mismatches(*(int(np.count_nonzero(rows)) for rows in counted))

    def _finding_columns(self, rows: slice = slice(None)) -> dict[str, Column | Estimates]:
        """Each finding. `replicates_exact` is NaN where it is not significant."""
        findings = self._findings.take(np.arange(len(self._findings))[rows])
        significant = is_significant(findings, self.alpha)
        names = dict.fromkeys((*_CONTEXT, self.by))
        columns: dict[str, Column | Estimates] = {
            name: findings.columns[name] for name in names if name and name in findings.columns
        }
        columns |= {"z": findings.z, "significant": significant}
        if self.zcurve:
            chances = np.full((3, len(findings)), np.nan)
            found = self.zcurve.chance_of_repeat(findings.take(significant))
            chances[:, significant] = found.value, found.low, found.high
            columns["replicates_exact"] = Estimates(*chances)
        return columns

    def _answer(self) -> Mapping[str, Any]:
        def fits(of: "Audit | GroupAudit") -> dict[str, Any]:
            methods = {name: fit.answer() for name, fit in of.methods.items()}
            return {"methods": methods, "skipped": of.skipped}

        answer = {
            "alpha": self.alpha,
            "selection_alpha": self.selection_alpha,
            "stricter_filters": self._filters,
            **fits(self),
            "tests": self.tests,
            "mismatches": self.mismatches,
            "from_tables": self.from_tables,
            "forecast": self.forecast,
        }
        if self.by:
            groups = [{"group": g.group, "count": g.size, **fits(g)} for g in self.groups]
            compared = {"group_test": self.group_test, "differences": self.differences}
            answer |= {"by": self.by, "groups": groups, **compared}
        if self._each_finding:
            answer["findings"] = Records(self._finding_columns())
        return answer

    def _table(self) -> Columns:
        if self._each_finding:
            columns: dict[str, Column] = {}
            for name, column in self._finding_columns().items():
                columns |= column.columns(name) if isinstance(column, Estimates) else {name: column}
            return columns
        rows = [
            (name, method, key, *estimate)
            for name, fits in (("all", self.methods), *((g.group, g.methods) for g in self.groups))
            for method, fit in fits.items()
            for key, estimate in fit.estimates.items()
        ]
        rows += [(f"{d.first} minus {d.second}", *d[2:4], *d.difference) for d in self.differences]
        header = ("group", "method", "quantity", "value", "low", "high")
        return dict(zip(header, zip(*rows, strict=True), strict=True))

    def _summary(self) -> Summary:
        from replicast.literature.words.audit import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.literature.figures.audit import figures

        return figures(self)


@analysis
def audit(
    *sources: Source,
    method: Method | Sequence[Method] = ("zcurve",),
    alpha: float = 0.05,
    by: str | None = None,
    only: Settings = (),
    trials_only: bool = False,
    all_tests: bool = False,
    tables: bool = True,
    complete: bool = False,
    papers: Literal["weight", "one", "ignore"] = "weight",
    risk: float = 0.05,
    each_finding: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    **common: Unpack[CommonWithEstimates],
) -> Audit:
    """How far can this literature be trusted?

    Estimates how many of its results would replicate, and how many may be false.

    Example: replicast audit simulated-literature --by journal

    Parameters
    ----------
    sources
        Tables of results, papers, PubMed records, folders of these, or a named data set.
    method
        One or more ways to estimate. zcurve: assumes least. zcurve-classic: as in R's package.
        jager-leek: false positives, with a beta curve for real effects. bmm: the same with a narrow
        normal curve, which inflates the rate. alt-bmm: with a free normal curve. bum: the share of
        nulls, if nothing was selected. filter: that share, and the strength of selection.
        all: each of these, side by side.
    alpha
        The two-sided level at which results count as significant.
    by
        A column, such as journal or year, whose groups are audited and compared.
    only
        COLUMN=VALUE, or a range like year=2000..2005: exclude the other results.
    trials_only
        Exclude all but randomised trials.
    all_tests
        Keep adjusted p-values, and tests of trend, interaction and non-inferiority.
    tables
        Use the results in papers' tables, besides those in their text.
    complete
        Every test that was run is here, significant or not, and was analysed as planned.
    papers
        weight: every paper counts equally. one: draw one result from each. ignore: take all
        results as independent.
    risk
        The false discovery risk to find an α for.
    each_finding
        List every finding, with its chance of replicating, in the table and the JSON.
    workers
        Processes that read papers. By default all cores on a large job.
    scheduler
        Address of a dask scheduler that reads the papers.

    Returns
    -------
    Audit

    Examples
    --------
    >>> f"{replicast.audit('simulated-literature').zcurve.err:.1f}"
    '0.6'
    """
    options = Options(**common)
    if not _ALPHAS[0] <= alpha <= _ALPHAS[1]:
        remedy = "Give a number from {:g} to {:g}.".format(*_ALPHAS)
        raise InputError(f"is {alpha:g}. {remedy}", option="alpha")
    check_share("risk", risk, example=0.05)
    names = [method] if isinstance(method, str) else method
    fitter = Fitter(
        methods=METHODS if "all" in names else [*dict.fromkeys(names)],
        alpha=alpha,
        risk=risk,
        complete=complete,
        level=options.level,
        seed=options.seed,
    )
    if not any(name.startswith("zcurve") for name in fitter.methods):
        refuse_given("without a z-curve", risk=risk != 0.05)
    if "zcurve" not in fitter.methods:
        refuse_given(f"without {spelled('method', 'zcurve')}", complete=complete)
    wanted = _wanted(only)
    named = [*wanted, by, "publication_type" if trials_only else None]
    keep = [name for name in dict.fromkeys(named) if name]
    findings = read_findings(
        sources, options, keep=keep, workers=workers, scheduler=scheduler, tables=tables
    )
    if "document" not in findings.columns and len(findings):
        refuse_given("without papers", tables=not tables)
    screening.refuse_p_as_z(findings)
    for column, values in wanted.items():
        findings = screening.only(findings, column, values)
    if trials_only:
        findings = screening.only_trials(findings)
    if not all_tests:
        findings = screening.only_discovery_claims(findings)
    findings = screening.without_vague_bounds(findings, alpha)
    findings = screening.treat_papers(findings, papers, options.seed)
    parts = screening.split(findings, by) if by else []

    if not len(findings):
        raise InputError(_with_account("There is no result to audit.", findings))
    whole, errors = fitter.fit("all", findings)
    for name, error in errors.items():
        # Too few results for a curve still get the tests.
        is_spare = name not in names and bool(whole.methods or isinstance(error, InputError))
        if not (is_spare or isinstance(error, TooFewError)):
            prefix = f"{name}: " if len(fitter.methods) > 1 else ""
            raise type(error)(_with_account(f"{prefix}{error}", findings))
    curve = next((fit for fit in whole.methods.values() if isinstance(fit, ZCurve)), None)
    found = fitter.filters(findings, whole.methods)
    groups = []
    for name, part in parts:
        own_account = replace(part.account, read=len(part), excluded={}, places={})
        groups.append(fitter.fit(name, replace(part, account=own_account), found)[0])
        if options.progress:
            options.progress(len(groups), len(parts))
    # A mixture leaves out more, and alone it says so in the one account.
    accounts = [fit.account for fit in whole.methods.values() if not isinstance(fit, ZCurve)]
    return Audit(
        alpha=alpha,
        methods=whole.methods,
        skipped=whole.skipped,
        tests=shape_tests(findings, alpha, min([alpha, *found.clear]), options.seed),
        by=by,
        groups=groups,
        forecast=real_repeats(findings, curve, options) if curve else None,
        _filters=found,
        _findings=findings,
        _each_finding=each_finding or not whole.methods,
        _is_said_complete=complete,
        account=accounts[0] if len(accounts) == len(whole.methods) == 1 else findings.account,
        level=options.level,
    )


def _wanted(only: Settings) -> dict[str, list[str]]:
    """A column that is named twice takes either value."""
    wanted: dict[str, list[str]] = {}
    for setting in [only] if isinstance(only, Mapping | str) else only:
        for column, value in parse_settings("only", setting).items():
            wanted.setdefault(column, []).append(str(value))
    return wanted


def _with_account(message: str, findings: Findings) -> str:
    return " ".join([message, *account_in_words(findings.account)])
