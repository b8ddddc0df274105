"""Audit a literature."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from replicast.core.findings import Findings
from replicast.core.options import CommonWithFiles, Options, Source, check_share, parse_settings
from replicast.core.rounding import is_significant
from replicast.documents.inputs import read_findings
from replicast.errors import InputError, ReplicastError
from replicast.literature.audit_result import Audit, Fit, Group, RealRepeats
from replicast.literature.models import selection as selection
from replicast.literature.models.zcurve.cells import degrees_of_freedom
from replicast.literature.models.zcurve.classic import fit_classic
from replicast.literature.models.zcurve.default import fit_zcurve
from replicast.verbs.analysis import analysis

METHODS = ("zcurve", "zcurve-classic", "jager-leek", "bmm", "alt-bmm", "bum", "filter")
_ALPHAS = (1e-12, 0.2)
_MOST_FORECASTS = 300


@analysis
def audit(
    *sources: Source,
    method: str | Sequence[str] = ("zcurve",),
    alpha: float = 0.05,
    by: str | None = None,
    only: Mapping[str, str] | Sequence[str] = (),
    trials_only: bool = False,
    all_tests: bool = False,
    papers: str = "weight",
    risk: float = 0.05,
    each_finding: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    **common: Unpack[CommonWithFiles],
) -> Audit:
    """Estimate the replication rate, discovery rate and false discovery risk of a literature.

    Parameters
    ----------
    sources
        Tables or frames of results, papers, PubMed records, or folders of these.
    method
        One or more of `METHODS`, or "all".
    alpha
        The two-sided level at which results were selected for significance.
    by
        A column, such as journal or year, whose groups are audited and compared.
    only
        Column to value, or to a range like "2000..2005". Other results are excluded.
    trials_only
        Exclude all but randomised trials.
    all_tests
        Keep adjusted p-values, and tests of trend, interaction and non-inferiority.
    papers
        "weight" gives every paper the same weight, "one" draws one result from each, and
        "ignore" takes all results as independent.
    risk
        The false discovery risk to find an α for.
    each_finding
        List every finding, with its chance of replicating, in the table and in `to_dict()`.
    """
    options = Options(**common)
    if not _ALPHAS[0] <= alpha <= _ALPHAS[1]:
        raise InputError(
            "--alpha is {:g}. Give a number from {:g} to {:g}.".format(alpha, *_ALPHAS)
        )
    check_share("risk", risk, example=0.05)
    fitter = _Fitter(_method_names(method), alpha, risk, options)
    filters = _filters(only)
    named = [*filters, by, "publication_type" if trials_only else None]
    keep = [name for name in dict.fromkeys(named) if name]
    findings = read_findings(sources, options, keep=keep, workers=workers, scheduler=scheduler)
    selection.refuse_p_as_z(findings)
    for column, wanted in filters.items():
        findings = selection.only(findings, column, wanted)
    if trials_only:
        findings = selection.only_trials(findings)
    if not all_tests:
        findings = selection.only_discovery_claims(findings)
    findings = selection.without_vague_bounds(findings, alpha)
    findings = selection.treat_papers(findings, papers, options.seed)
    parts = selection.split(findings, by) if by else []

    whole, errors = fitter.fit("all", findings)
    if errors and not (whole.fits and "all" in method):
        name = f"{next(iter(whole.skipped))}: " if len(fitter.methods) > 1 else ""
        raise type(errors[0])(_with_account(f"{name}{errors[0]}", findings))
    groups = []
    for name, part in parts:
        own_account = replace(part.account, read=len(part), excluded={}, places={})
        groups.append(fitter.fit(name, replace(part, account=own_account))[0])
        if options.progress:
            options.progress(len(groups), len(parts))
    first = next(iter(whole.fits.values()))
    return Audit(
        findings=findings,
        alpha=alpha,
        whole=whole,
        by=by,
        groups=groups,
        forecast=_real_repeats(findings, alpha, options),
        each_finding=each_finding,
        account=getattr(first, "account", findings.account)
        if len(whole.fits) == 1
        else findings.account,
        level=options.level,
    )


@dataclass(frozen=True)
class _Fitter:
    methods: Sequence[str]
    alpha: float
    risk: float
    options: Options

    def fit(self, name: str, findings: Findings) -> tuple[Group, list[ReplicastError]]:
        fits, errors = {}, {}
        for method in self.methods:
            try:
                fits[method] = self._fit(method, findings)
            except ReplicastError as error:
                errors[method] = error
        skipped = {method: str(error) for method, error in errors.items()}
        return Group(name, len(findings), fits, skipped), list(errors.values())

    def _fit(self, method: str, findings: Findings) -> Fit:
        alpha, level, seed = self.alpha, self.options.level, self.options.seed
        if method == "zcurve":
            return replace(fit_zcurve(findings, alpha=alpha, level=level), risk_target=self.risk)
        if method == "zcurve-classic":
            classic = fit_classic(findings, alpha=alpha, level=level, seed=seed)
            return replace(classic, risk_target=self.risk)
        from replicast.literature.models import p_mixtures

        return p_mixtures.METHODS[method](findings, alpha=alpha, level=level, seed=seed)


def _method_names(method: str | Sequence[str]) -> tuple[str, ...]:
    names = [method] if isinstance(method, str) else list(method) or [""]
    for name in names:
        if name not in (*METHODS, "all"):
            raise InputError(f"--method is {name!r}. Choose from {', '.join(METHODS)} and all.")
    return METHODS if "all" in names else tuple(dict.fromkeys(names))


def _filters(only: Mapping[str, str] | Sequence[str]) -> dict[str, list[str]]:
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
    from replicast.replication.calibrations import load_calibration
    from replicast.replication.forecast_result import chance_of_replicating
    from replicast.replication.models.forecast_inputs import FEWEST_N

    n = findings.numbers("n")
    n = np.where(np.isnan(n), degrees_of_freedom(findings) + 2, n)
    rows = np.flatnonzero(is_significant(findings, alpha) & np.isfinite(n) & (n >= FEWEST_N))
    if not len(rows):
        return None
    # Evenly spaced in z, a few hundred give the mean of any number.
    ranks = (np.arange(min(len(rows), _MOST_FORECASTS)) + 0.5) / min(len(rows), _MOST_FORECASTS)
    chosen = findings.take(rows[np.argsort(findings.z_low[rows])[(ranks * len(rows)).astype(int)]])
    calibration = load_calibration("default")
    chance = chance_of_replicating(chosen, calibration, options.level)
    return RealRepeats(chance, len(rows), calibration.name)
