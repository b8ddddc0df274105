"""How far can this literature be trusted?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from replicast.core.estimates import Columns, Estimate, Estimates, Records
from replicast.core.findings import Findings
from replicast.core.rounding import is_significant
from replicast.literature.models.zcurve.curve import ZCurve
from replicast.literature.models.zcurve.histogram import Histogram, histogram
from replicast.numerics.arrays import Column
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary

if TYPE_CHECKING:
    from replicast.literature.models.p_mixtures import MixtureFit

Fit: TypeAlias = "ZCurve | MixtureFit"

_MOST_GROUPS_IN_PAIRS = 6
_COMPARED = ("err", "edr", "odr", "false_discovery_risk", "false_discovery_rate", "null_share")
_CONTEXT = ("row", "document", "paper", "journal", "year", "text", "sentence", "p", "p_relation")


@dataclass(frozen=True, eq=False)
class Group:
    """Some findings, and each method's fit to them or its reason for having none."""

    name: str
    count: int
    fits: Mapping[str, Fit]
    skipped: Mapping[str, str]

    def answer(self) -> dict[str, Any]:
        methods = {name: fit.answer() for name, fit in self.fits.items()}
        return {"methods": methods, "skipped": self.skipped}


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
    findings: Findings
    alpha: float
    whole: Group
    by: str | None = None
    groups: Sequence[Group] = ()
    forecast: RealRepeats | None = None
    each_finding: bool = False
    """Whether the table and the JSON list the findings."""

    @property
    def fits(self) -> Mapping[str, Fit]:
        """By method, in the order asked for. The first gives the answer."""
        return self.whole.fits

    @property
    def zcurve(self) -> ZCurve | None:
        return next((fit for fit in self.fits.values() if isinstance(fit, ZCurve)), None)

    def histogram(self, fit: ZCurve) -> Histogram:
        """The bars to draw under `fit.density(edges)`."""
        return histogram(self.findings, fit)

    @cached_property
    def differences(self) -> list[Difference]:
        """Between every two groups, or from the first one if there are many."""
        fitted = [group for group in self.groups if group.fits]
        pairs = list(combinations(fitted, 2))
        if len(fitted) > _MOST_GROUPS_IN_PAIRS:
            pairs = [(group, fitted[0]) for group in fitted[1:]]
        return [
            Difference(one.name, other.name, method, key, _minus(estimate, theirs))
            for one, other in pairs
            for method in one.fits
            if method in other.fits
            for key, estimate in one.fits[method].estimates.items()
            if key in _COMPARED and (theirs := other.fits[method].estimates[key])
        ]

    def finding_columns(self, rows: slice = slice(None)) -> dict[str, Column | Estimates]:
        """Each finding. `replicates_exact` is NaN where it is not significant."""
        findings = self.findings.take(np.arange(len(self.findings))[rows])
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
        answer = {"alpha": self.alpha, **self.whole.answer(), "forecast": self.forecast}
        if self.by:
            groups = [{"group": g.name, "count": g.count, **g.answer()} for g in self.groups]
            answer |= {"by": self.by, "groups": groups, "differences": self.differences}
        if self.each_finding:
            answer["findings"] = Records(self.finding_columns())
        return answer

    def _table(self) -> Columns:
        if self.each_finding:
            columns: dict[str, Column] = {}
            for name, column in self.finding_columns().items():
                columns |= column.columns(name) if isinstance(column, Estimates) else {name: column}
            return columns
        rows = [
            (group.name, method, key, *estimate)
            for group in (self.whole, *self.groups)
            for method, fit in group.fits.items()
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


def _minus(one: Estimate, other: Estimate) -> Estimate:
    """Limits recovered from those of two independent estimates (Zou and Donner 2008)."""
    value = one.value - other.value
    down = float(np.hypot(one.value - one.low, other.high - other.value))
    up = float(np.hypot(one.high - one.value, other.value - other.low))
    return Estimate(value, value - down, value + up)
