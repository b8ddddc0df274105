"""Findings as a calibration takes them: what is assumed, and what lies outside its data."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from replicast.core.findings import NOT_A_DISCOVERY_CLAIM, Findings
from replicast.errors import InputError
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Floats
from replicast.replication.models.calibration import Calibration
from replicast.replication.models.model import UNKNOWN
from replicast.replication.models.pairs import SIGNIFICANT_Z
from replicast.replication.models.predict import Predictors
from replicast.spelling import spelled

Scale = Literal["fisher-z", "r", "d"]
FEWEST_N = 4
_LARGEST_Z = 1000
_SEVERAL_DF_TESTS = ("F", "chi2", "Q", "H", "G")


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
    def of(cls, findings: Findings, calibration: Calibration, scale: Scale | None = None) -> Self:
        findings = _with_enough_n(findings)
        training, model = calibration.training, calibration.model
        n, implied = findings.numbers("n"), _implied_n(findings)
        n_on_scale = _n_from_scale(findings, scale) if scale else np.full(len(n), np.nan)
        if scale and np.isnan(n_on_scale).all():
            raise InputError("cannot apply without an estimate. Leave it out.", option="scale")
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
        se, secondary = tails.fisher_se(effective_n), findings.flags("secondary_data")
        if secondary.any() and not model.tells("secondary_data"):
            findings = findings.note(
                f"The calibration {calibration.name} does not tell existing data from new data."
            )
        field = model.field_codes(findings.labels("field"))
        outside = {
            "field": (field == UNKNOWN) & (findings.labels("field") != "") & bool(model.fields),
            "n": (effective_n < training.smallest_n) | (effective_n > training.largest_n),
            "z": low > training.largest_z,
            "not_significant": low < SIGNIFICANT_Z - 1e-9,
            "not_a_discovery": np.any([findings.flags(f) for f in NOT_A_DISCOVERY_CLAIM], axis=0),
            "no_direction": _has_no_direction(findings),
        }
        predictors = Predictors(
            low,
            high,
            se,
            _se_at(replication_n, se, n),
            field,
            secondary,
            findings.flags("original_authors"),
        )
        return cls(findings, predictors, n, replication_n, _any(assumed), _any(outside))

    def se_at(self, sizes: Floats) -> Floats:
        """The standard error of a repeat with the original's design and these sample sizes."""
        return _se_at(sizes, self.predictors.se, self.n)

    def n_at(self, se: float) -> Floats:
        """The inverse of `se_at`."""
        return tails.n_from_fisher_se(se * (tails.fisher_se(self.n) / self.predictors.se))


def _se_at(sizes: Floats, se: Floats, n: Floats) -> Floats:
    return tails.fisher_se(sizes) * (se / tails.fisher_se(n))


def _has_no_direction(findings: Findings) -> Bools:
    """Such tests are left out of every calibration."""
    return np.isin(findings.labels("test"), _SEVERAL_DF_TESTS) & (findings.numbers("df1") > 1)


def _any(flags: dict[str, Bools]) -> dict[str, Bools]:
    return {name: rows for name, rows in flags.items() if rows.any()}


def _implied_n(findings: Findings) -> Floats:
    test, df1, df2 = findings.labels("test"), findings.numbers("df1"), findings.numbers("df2")
    is_pairwise = (test == "t") | (test == "r") | (test == "rho")
    n = np.select([is_pairwise, test == "F"], [df1 + 2, df1 + df2 + 1], np.nan)
    if (is_r := np.isnan(n) & (findings.labels("estimate_scale") == "correlation")).any():
        size = np.abs(findings.numbers("estimate"))[is_r]
        n[is_r] = np.round(_n_of_correlation(np.where(size < 1, size, np.nan), findings.z[is_r]))
    return n


def _n_from_scale(findings: Findings, scale: Scale) -> Floats:
    """The n at which an effect of this size has this z."""
    size = np.abs(findings.numbers("estimate"))
    if scale == "r":
        _refuse(findings, size >= 1, "the estimate is no r, which lies between -1 and 1")
    r = {"r": size, "d": tails.r_from_d(size), "fisher-z": np.tanh(size)}[scale]
    return _n_of_correlation(r, findings.z)


def _n_of_correlation(r: Floats, z: Floats) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):
        n = tails.n_from_fisher_se(np.arctanh(r) / z)
    return np.where(np.isfinite(n) & (n > 3), n, np.nan)


def _with_enough_n(findings: Findings) -> Findings:
    for name in ("n", "replication_n"):
        if "document" not in findings.columns or name == "replication_n":
            _refuse(
                findings, findings.numbers(name) < FEWEST_N, f"{name} must be {FEWEST_N} or more"
            )
    n = findings.numbers("n")
    too_few = np.where(np.isnan(n), _implied_n(findings), n) < FEWEST_N
    findings = findings.exclude(too_few, f"n is below {FEWEST_N}")
    if len(findings) == 0:
        account = findings.account
        reasons = "".join(f" ({why}: {count:,})" for why, count in account.excluded.items())
        raise InputError(
            f"{account.source or 'The finding'} has no result that can be forecast{reasons}. "
            f'Give one like "t(98) = 2.10, p = .038", or use {spelled("p")} and {spelled("n")}.'
        )
    return findings


def _refuse(findings: Findings, bad: Bools, problem: str) -> None:
    if bad.any():
        row = findings.numbers("row")[bad.argmax()]
        place = "" if np.isnan(row) else f"{findings.account.source}, row {row:.0f}: "
        raise InputError(f"{place}{problem}. Correct it.")
