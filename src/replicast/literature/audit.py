"""How far can this literature be trusted?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, Unpack, get_args

import numpy as np

import replicast
from replicast.core.estimates import Columns, Estimate, Estimates, Records
from replicast.core.findings import Findings
from replicast.core.options import (
    CommonWithFiles,
    Options,
    Settings,
    Source,
    check_share,
    parse_settings,
    refuse_given,
)
from replicast.core.rounding import is_significant
from replicast.documents.inputs import read_findings
from replicast.errors import InputError, ReplicastError
from replicast.literature.models import screening
from replicast.literature.models.zcurve.cells import degrees_of_freedom
from replicast.literature.models.zcurve.classic import fit_classic
from replicast.literature.models.zcurve.curve import ZCurve
from replicast.literature.models.zcurve.default import fit_zcurve
from replicast.numerics.arrays import Column
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.verbs.analysis import analysis

if TYPE_CHECKING:
    from replicast.literature.models.p_mixtures.mixture import MixtureFit

Fit: TypeAlias = "ZCurve | MixtureFit"
Method = Literal["zcurve", "zcurve-classic", "jager-leek", "bmm", "alt-bmm", "bum", "filter", "all"]
METHODS = get_args(Method)[:-1]

_ALPHAS = (1e-12, 0.2)
_MOST_FORECASTS = 300
_FEWEST_N = 4
_MOST_GROUPS_IN_PAIRS = 6
_COMPARED = ("err", "edr", "odr", "false_discovery_risk", "false_discovery_rate", "null_share")
_CONTEXT = ("row", "document", "paper", "journal", "year", "text", "sentence", "p", "p_relation")


class GroupAudit(NamedTuple):
    """Some findings, and each method's fit to them or its reason for having none."""

    group: str
    size: int
    methods: Mapping[str, Fit]
    skipped: Mapping[str, str]


class Difference(NamedTuple):
    """The `first` group's estimate minus the `second`'s."""

    first: str
    second: str
    method: str
    quantity: str
    difference: Estimate


class RealRepeats(NamedTuple):
    """The mean calibrated forecast over the significant findings whose n is known."""

    replicates: Estimate
    findings: int
    calibration: str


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
        Why a method has no fit.
    forecast
        `replicates`: the share of real repeats that would succeed. None without sample sizes.
    groups
        With `by`, each `group` with its `size`, `methods` and `skipped`.
    differences
        Between the groups' estimates.
    """

    alpha: float
    methods: Mapping[str, Fit]
    skipped: Mapping[str, str]
    forecast: RealRepeats | None
    by: str | None
    groups: Sequence[GroupAudit]
    _findings: Findings
    _each_finding: bool

    @property
    def zcurve(self) -> ZCurve | None:
        return next((fit for fit in self.methods.values() if isinstance(fit, ZCurve)), None)

    @cached_property
    def differences(self) -> list[Difference]:
        """Between every two groups, or from the first one if there are many."""
        fitted = [group for group in self.groups if group.methods]
        pairs = list(combinations(fitted, 2))
        if len(fitted) > _MOST_GROUPS_IN_PAIRS:
            pairs = [(group, fitted[0]) for group in fitted[1:]]
        return [
            Difference(one.group, other.group, method, key, _minus(estimate, theirs))
            for one, other in pairs
            for method in one.methods
            if method in other.methods
            for key, estimate in one.methods[method].estimates.items()
            if key in _COMPARED and (theirs := other.methods[method].estimates[key])
        ]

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

        answer = {"alpha": self.alpha, **fits(self), "forecast": self.forecast}
        if self.by:
            groups = [{"group": g.group, "count": g.size, **fits(g)} for g in self.groups]
            answer |= {"by": self.by, "groups": groups, "differences": self.differences}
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
    papers: Literal["weight", "one", "ignore"] = "weight",
    risk: float = 0.05,
    each_finding: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    **common: Unpack[CommonWithFiles],
) -> Audit:
    """How far can this literature be trusted?

    Estimates how many of its results would replicate, and how many may be false.

    Example: replicast audit simulated-literature --by journal

    Parameters
    ----------
    sources
        Tables of results, papers, PubMed records, folders of these, or a named data set.
    method
        One or more ways to estimate. zcurve assumes least; zcurve-classic matches R's package; the
        others assume a shape for the real effects.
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
    fitter = _Fitter(METHODS if "all" in names else [*dict.fromkeys(names)], alpha, risk, options)
    if not any(name.startswith("zcurve") for name in fitter.methods):
        refuse_given("without a z-curve", risk=risk != 0.05)
    filters = _filters(only)
    named = [*filters, by, "publication_type" if trials_only else None]
    keep = [name for name in dict.fromkeys(named) if name]
    findings = read_findings(sources, options, keep=keep, workers=workers, scheduler=scheduler)
    screening.refuse_p_as_z(findings)
    for column, wanted in filters.items():
        findings = screening.only(findings, column, wanted)
    if trials_only:
        findings = screening.only_trials(findings)
    if not all_tests:
        findings = screening.only_discovery_claims(findings)
    findings = screening.without_vague_bounds(findings, alpha)
    findings = screening.treat_papers(findings, papers, options.seed)
    parts = screening.split(findings, by) if by else []

    whole, errors = fitter.fit("all", findings)
    if errors and not (whole.methods and "all" in names):
        name = f"{next(iter(whole.skipped))}: " if len(fitter.methods) > 1 else ""
        raise type(errors[0])(_with_account(f"{name}{errors[0]}", findings))
    groups = []
    for name, part in parts:
        own_account = replace(part.account, read=len(part), excluded={}, places={})
        groups.append(fitter.fit(name, replace(part, account=own_account))[0])
        if options.progress:
            options.progress(len(groups), len(parts))
    first, *others = whole.methods.values()
    return Audit(
        alpha=alpha,
        methods=whole.methods,
        skipped=whole.skipped,
        by=by,
        groups=groups,
        forecast=_real_repeats(findings, alpha, options),
        _findings=findings,
        _each_finding=each_finding,
        account=findings.account if others or isinstance(first, ZCurve) else first.account,
        level=options.level,
    )


@dataclass(frozen=True)
class _Fitter:
    methods: Sequence[str]
    alpha: float
    risk: float
    options: Options

    def fit(self, name: str, findings: Findings) -> tuple[GroupAudit, list[ReplicastError]]:
        fits, errors = {}, {}
        for method in self.methods:
            try:
                fits[method] = self._fit(method, findings)
            except ReplicastError as error:
                errors[method] = error
        skipped = {method: str(error) for method, error in errors.items()}
        return GroupAudit(name, len(findings), fits, skipped), list(errors.values())

    def _fit(self, method: str, findings: Findings) -> Fit:
        alpha, level, seed = self.alpha, self.options.level, self.options.seed
        if method == "zcurve":
            return replace(fit_zcurve(findings, alpha=alpha, level=level), risk_target=self.risk)
        if method == "zcurve-classic":
            classic = fit_classic(findings, alpha=alpha, level=level, seed=seed)
            return replace(classic, risk_target=self.risk)
        from replicast.literature.models.p_mixtures.methods import METHODS as MIXTURES

        return MIXTURES[method](findings, alpha=alpha, level=level, seed=seed)


def _filters(only: Settings) -> dict[str, list[str]]:
    """A column that is named twice takes either value."""
    filters: dict[str, list[str]] = {}
    for setting in [only] if isinstance(only, Mapping | str) else only:
        for column, value in parse_settings("only", setting).items():
            filters.setdefault(column, []).append(str(value))
    return filters


def _with_account(message: str, findings: Findings) -> str:
    account = findings.account
    excluded = "; ".join(f"{count:,}: {reason}" for reason, count in account.excluded.items())
    named = message if account.source in message else f"{account.source}: {message}"
    return (
        f"{named} Of {account.read:,} read, these were excluded: {excluded}." if excluded else named
    )


def _real_repeats(findings: Findings, alpha: float, options: Options) -> RealRepeats | None:
    """The calibration knows results that were significant at .05, and forecasts that level."""
    if alpha != 0.05 or not findings.columns.keys() & {"n", "df1"}:
        return None
    n = findings.numbers("n")
    n = np.where(np.isnan(n), degrees_of_freedom(findings) + 2, n)
    rows = np.flatnonzero(is_significant(findings, alpha) & np.isfinite(n) & (n >= _FEWEST_N))
    if not len(rows):
        return None
    # Evenly spaced in z, a few hundred give the mean of any number.
    ranks = (np.arange(min(len(rows), _MOST_FORECASTS)) + 0.5) / min(len(rows), _MOST_FORECASTS)
    chosen = findings.take(rows[np.argsort(findings.z_low[rows])[(ranks * len(rows)).astype(int)]])
    forecast = replicast.forecast(chosen, level=options.level)
    return RealRepeats(forecast.replicates.mean(), len(rows), forecast.calibration)


def _minus(one: Estimate, other: Estimate) -> Estimate:
    """Limits recovered from those of two independent estimates (Zou and Donner 2008)."""
    value = one.value - other.value
    down = float(np.hypot(one.value - one.low, other.high - other.value))
    up = float(np.hypot(one.high - one.value, other.value - other.low))
    return Estimate(value, value - down, value + up)
