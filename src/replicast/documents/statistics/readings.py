"""The |z| that a printed p, statistic or estimate stands for, allowing for its rounding.

Each function takes the fields of one kind of record as columns. `low` is NaN where there is no z.
"""

from collections.abc import Mapping

import numpy as np

from replicast.core.findings import Reading, reading_of_p
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Column, Floats

Fields = Mapping[str, Column]

CORRELATIONS = ("r", "rho")
_CHI_SQUARES = ("chi2", "Q", "H", "G")


def choose(rows: Bools, chosen: Reading, otherwise: Reading) -> Reading:
    return Reading(*(np.where(rows, a, b) for a, b in zip(chosen, otherwise, strict=True)))


def read_p(p: Fields, one_tailed: Bools) -> Reading:
    between = p["relation"] == "between"
    relation = np.where(between, "<", p["relation"])
    reading = reading_of_p(p["log_p"], relation, p["decimals"], one_tailed)
    reading.high[between] = tails.z_from_p((p["floor"] * (1 + one_tailed))[between])
    return reading


def read_statistic(statistic: Fields) -> Reading:
    size, half_unit = np.abs(statistic["value"]), _half_unit(statistic["decimals"])
    sizes = np.stack([size, np.maximum(size - half_unit, 0), size + half_unit])
    z, low, high = _z_of_test(statistic, sizes)
    below, above = (np.isin(statistic["relation"], (sign, sign + "=")) for sign in "<>")
    negative = statistic["value"] < 0
    smaller, larger = np.where(negative, above, below), np.where(negative, below, above)
    low = np.where(np.isnan(z), np.nan, np.where(smaller, 0, np.where(larger, z, low)))
    high = np.where(larger, np.inf, np.where(smaller, z, high))
    low[np.isinf(low)] = np.nan
    z[smaller | larger | np.isinf(z)] = np.nan
    return Reading(z, low, np.where(np.isnan(low), np.nan, high))


def read_t_as_z(statistic: Fields) -> Reading:
    """A t without degrees of freedom, taken as an estimate over its standard error is."""
    is_t = statistic["test"] == "t"
    return read_statistic({**statistic, "test": np.where(is_t, "z", "")})


def _z_of_test(statistic: Fields, sizes: Floats) -> Floats:
    test, df1, df2 = statistic["test"], statistic["df1"], statistic["df2"]
    log_p = np.full(sizes.shape, np.nan)
    if (rows := test == "t").any():
        log_p[:, rows] = tails.log_p_from_t(sizes[:, rows], df1[rows])
    if (rows := test == "F").any():
        log_p[:, rows] = tails.log_p_from_f(sizes[:, rows], df1[rows], df2[rows])
    if (rows := np.isin(test, _CHI_SQUARES)).any():
        log_p[:, rows] = tails.log_p_from_chi2(sizes[:, rows], df1[rows])
    if (rows := np.isin(test, CORRELATIONS)).any():
        df = np.where(np.isnan(df1), statistic["n"] - 2, df1)[rows]
        log_p[:, rows] = tails.log_p_from_t(tails.t_from_r(np.minimum(sizes[:, rows], 1), df), df)
    return np.where(test == "z", sizes, tails.z_from_log_p(log_p))


def effect(estimate: Fields, name: str = "value", shift: Floats | float = 0) -> Floats:
    """A printed number on the scale where no effect is 0 and intervals are symmetric."""
    scale, printed = estimate["scale"], estimate[name] + shift
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.select(
            [scale == name for name in ("difference", "correlation", "ratio", "reduction")],
            [
                printed,
                np.arctanh(printed),
                np.log(np.maximum(printed, 0)),
                -np.log(np.maximum(1 - printed / 100, 0)),
            ],
            np.nan,
        )


def read_estimate(estimate: Fields) -> Reading:
    """From the interval, else from the standard error, whichever is sharper."""
    with np.errstate(divide="ignore", invalid="ignore"):
        by_interval, by_error = _read_interval(estimate), _read_standard_error(estimate)
        return choose(width(by_error) < width(by_interval), by_error, by_interval)


def width(reading: Reading) -> Floats:
    """Large for a bound, and infinite where there is no reading at all."""
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(reading.high - reading.low, nan=np.inf, posinf=1e300)


def _rounded(estimate: Fields, name: str, decimals: str) -> Floats:
    """The effect as printed, and the least and the most that it can have been."""
    half_unit = _half_unit(estimate[decimals])
    return effect(estimate, name, np.outer([0, -1, 1], half_unit))


def _sizes(effects: Floats) -> Floats:
    printed, least, most = effects
    smallest = np.maximum(np.maximum(least, -most), 0)
    return np.stack([np.abs(printed), smallest, np.maximum(most, -least)])


def _read_interval(estimate: Fields) -> Reading:
    low = _rounded(estimate, "low", "low_decimals")
    high = _rounded(estimate, "high", "high_decimals")
    centre = _rounded(estimate, "value", "decimals")
    size = _sizes(np.where(np.isnan(centre), (low + high) / 2, centre))
    se = tails.se_from_interval(low, high[[0, 2, 1]], estimate["level"])
    z, least, most = size / np.maximum(se, 0)
    # Whether the interval holds the null is printed for all to see: z must agree with it. Where a
    # lopsided interval breaks that, its arm towards the null is the better yardstick.
    critical = tails.z_from_p(1 - estimate["level"])
    excludes, includes = (low[1] > 0) | (high[2] < 0), (low[2] < 0) & (high[1] > 0)
    by_arm = critical * size[0] / np.where(centre[0] > 0, centre[0] - low[0], high[0] - centre[0])
    z = np.where((excludes & (z < critical)) | (includes & (z > critical)), by_arm, z)
    by_arm[np.isinf(by_arm)] = np.nan
    least, most = np.fmin(least, by_arm), np.fmax(most, by_arm)
    least = np.minimum(np.where(excludes, np.maximum(least, critical), least), z)
    most = np.maximum(np.where(includes, np.minimum(most, critical), most), z)
    usable = np.isfinite(z) & np.isfinite(se[0])
    return Reading(*(np.where(usable, part, np.nan) for part in (z, least, most)))


def _read_standard_error(estimate: Fields) -> Reading:
    """Nothing for a ratio: papers print its error on either scale."""
    se = estimate["se"] + np.outer([0, 1, -1], _half_unit(estimate["se_decimals"]))
    se = np.where(estimate["scale"] == "difference", np.maximum(se, 0), np.nan)
    z, low, high = _sizes(_rounded(estimate, "value", "decimals")) / se
    return Reading(np.where(np.isfinite(z), z, np.nan), low, high)


def _half_unit(decimals: Floats) -> Floats:
    return 0.5 * 10.0**-decimals
