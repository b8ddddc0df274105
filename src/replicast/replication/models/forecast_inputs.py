"""Findings as a calibration takes them: what is assumed, and what lies outside its data."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from replicast.core.findings import NOT_A_DISCOVERY_CLAIM, Findings
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Floats, Ints, Labels
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.model import UNKNOWN
from replicast.replication.models.pairs import SIGNIFICANT_Z
from replicast.replication.models.predict import Predictors

STANDARD_SCALES = ("fisher-z", "r", "d")
"""An estimate on one of these says how precise its study is."""
_LARGEST_Z = 1000
_SEVERAL_DF_TESTS = ("F", "chi2", "Q", "H", "G")
_CIRCUMSTANCES = {
    "secondary_data": "existing data from new data",
    "original_authors": "a repeat by the original authors from an independent one",
}


@dataclass(frozen=True, eq=False)
class ForecastInputs:
    findings: Findings
    predictors: Predictors
    n: Floats
    replication_n: Floats
    assumed: dict[str, Bools]
    """`n_from_statistic`, `typical_n`, `no_field` and `bound`, where any finding needed them."""
    outside: dict[str, Bools]
    """`field`, `n`, `z`, `not_significant`, `not_a_discovery` and `no_direction`, likewise."""

    @classmethod
    def of(cls, findings: Findings, calibration: Calibration, scale: str | None = None) -> Self:
        training, model = calibration.training, calibration.model
        n, implied = findings.numbers("n"), implied_n(findings)
        n_on_scale = _n_on_scale(findings, np.array(scale))
        n = np.where(np.isnan(n), n_on_scale, n)
        assumed = {
            "n_from_statistic": np.isnan(n) & ~np.isnan(implied),
            "typical_n": np.isnan(n) & np.isnan(implied),
            "no_field": (findings.labels("field") == "") & bool(model.fields),
            "bound": findings.is_bound,
        }
        n = np.where(np.isnan(n), np.nan_to_num(implied, nan=training.median_n), n)
        wanted_n = findings.numbers("replication_n")
        replication_n = np.where(np.isnan(wanted_n), n, wanted_n)
        low = np.minimum(np.where(findings.is_bound, findings.z_low, findings.z), _LARGEST_Z)
        high = np.where(findings.is_bound, np.maximum(findings.z_high, low), low)
        # A design such as repeated measures is more precise than its head count suggests.
        effective_n = np.where(np.isnan(n_on_scale), n, n_on_scale)
        se, field = tails.fisher_se(effective_n), model.field_codes(findings.labels("field"))
        for name, cases in _CIRCUMSTANCES.items():
            if findings.flags(name).any() and not model.tells(name):
                findings = findings.note(f"The calibration {calibration.name} cannot tell {cases}.")
        outside = {
            "field": (field == UNKNOWN) & (findings.labels("field") != "") & bool(model.fields),
            "n": (effective_n < training.smallest_n) | (effective_n > training.largest_n),
            "z": low > training.largest_z,
            "not_significant": low < SIGNIFICANT_Z - 1e-9,
            "not_a_discovery": np.any([findings.flags(f) for f in NOT_A_DISCOVERY_CLAIM], axis=0),
            "no_direction": _has_no_direction(findings),
        }
        se_r = tails.fisher_se(replication_n) * (se / tails.fisher_se(n))
        predictors = Predictors(low, high, se, se_r, field, *map(findings.flags, _CIRCUMSTANCES))
        return cls(findings, predictors, n, replication_n, _any(assumed), _any(outside))

    @property
    def design(self) -> Floats:
        """Each standard error over that of a correlation in a sample of the same size."""
        return self.predictors.se / tails.fisher_se(self.n)

    def repeated(self, rows: Ints, sizes: Floats) -> Predictors:
        """These findings, each repeated with the original's design at its own size."""
        same = Predictors._make(column[rows] for column in self.predictors)
        return same._replace(se_r=tails.fisher_se(sizes) * self.design[rows])


def _has_no_direction(findings: Findings) -> Bools:
    """Such tests are left out of every calibration."""
    return np.isin(findings.labels("test"), _SEVERAL_DF_TESTS) & (findings.numbers("df1") > 1)


def _any(flags: dict[str, Bools]) -> dict[str, Bools]:
    return {name: rows for name, rows in flags.items() if rows.any()}


def implied_n(findings: Findings) -> Floats:
    """From the degrees of freedom, or else from a standardised estimate and its z."""
    test, df1, df2 = findings.labels("test"), findings.numbers("df1"), findings.numbers("df2")
    is_pairwise = (test == "t") | (test == "r") | (test == "rho")
    n = np.select([is_pairwise, test == "F"], [df1 + 2, df1 + df2 + 1], np.nan)
    if "estimate_scale" not in findings.columns or not np.isnan(n).any():
        return n
    on_scale = _n_on_scale(findings, findings.labels("estimate_scale"))
    return np.where(np.isnan(n), np.round(on_scale), n)


def _n_on_scale(findings: Findings, scale: Labels) -> Floats:
    """The n at which an effect of this size has this z."""
    size = np.abs(findings.numbers("estimate"))
    with np.errstate(invalid="ignore", divide="ignore"):
        fisher_z = np.select(
            [(scale == "r") | (scale == "correlation"), scale == "d", scale == "fisher-z"],
            [np.arctanh(size), np.arctanh(tails.r_from_d(size)), size],
            np.nan,
        )
        n = tails.n_from_fisher_se(fisher_z / findings.z)
    return np.where(np.isfinite(n) & (n > 3), n, np.nan)
