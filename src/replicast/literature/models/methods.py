"""Fitting each of the chosen methods, to a literature or to one group of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from replicast.core.findings import Findings
from replicast.core.rounding import as_reported, is_significant
from replicast.errors import ReplicastError
from replicast.literature.models.papers import Papers
from replicast.literature.models.zcurve.classic import fit_classic
from replicast.literature.models.zcurve.curve import FEWEST_RESULTS, ZCurve
from replicast.literature.models.zcurve.default import fit_zcurve
from replicast.literature.models.zcurve.filters import NO_FILTERS, Filters, find_filters

if TYPE_CHECKING:
    from replicast.literature.models.p_mixtures.mixture import MixtureFit

Fit: TypeAlias = "ZCurve | MixtureFit"


class GroupAudit(NamedTuple):
    """Some findings, and each method's fit to them or its reason for having none."""

    group: str
    size: int
    methods: Mapping[str, Fit]
    skipped: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Fitter:
    methods: Sequence[str]
    alpha: float
    risk: float
    complete: bool
    level: float
    seed: int

    def fit(
        self, name: str, findings: Findings, known: Filters = NO_FILTERS
    ) -> tuple[GroupAudit, dict[str, ReplicastError]]:
        fits, errors = {}, {}
        for method in self.methods:
            try:
                fits[method] = self._fit(method, findings, known)
            except ReplicastError as error:
                errors[method] = error
        skipped = {method: str(error) for method, error in errors.items()}
        return GroupAudit(name, len(findings), fits, skipped), errors

    def _fit(self, method: str, findings: Findings, known: Filters) -> Fit:
        alpha, level, seed = self.alpha, self.level, self.seed
        if method == "zcurve":
            fit = fit_zcurve(
                findings, alpha=alpha, level=level, complete=self.complete, known=known
            )
        elif method == "zcurve-classic":
            fit = fit_classic(findings, alpha=alpha, level=level, seed=seed)
        else:
            from replicast.literature.models.p_mixtures.methods import METHODS

            return METHODS[method](as_reported(findings), alpha=alpha, level=level, seed=seed)
        return replace(fit, risk_target=self.risk)

    def filters(self, findings: Findings, fits: Mapping[str, Fit]) -> Filters:
        """Only the default allows for stricter filters. The others must say that they do not."""
        if isinstance(default := fits.get("zcurve"), ZCurve):
            return default.filters
        findings = as_reported(findings)
        significant = is_significant(findings, self.alpha)
        if significant.sum() < FEWEST_RESULTS:
            return NO_FILTERS
        return find_filters(findings, significant, Papers.of(findings, significant), self.alpha)[1]
