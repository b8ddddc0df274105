"""Power, and the errors of sign and size, for a planned study."""

from typing import Literal, Unpack

import numpy as np

from replicast.core.account import Account
from replicast.core.options import Common, Numbers, Options, check_share
from replicast.errors import InputError
from replicast.numerics.arrays import Floats
from replicast.pooling.design_result import (
    SAMPLINGS,
    DesignResult,
    Sampling,
    analyse,
    check_power,
    signal_for_power,
)
from replicast.verbs.analysis import analysis

_LARGEST = 1e100


@analysis
def design(
    effect: Numbers,
    *,
    se: Numbers | None = None,
    df: Numbers | None = None,
    n: Numbers | None = None,
    scale: Literal["d", "r", "fisher-z"] | None = None,
    alpha: float = 0.05,
    power: float = 0.8,
    **common: Unpack[Common],
) -> DesignResult:
    """Power, Type S and Type M of a two-sided test, and the se or n that reaches `power`.

    Example: replicast design --effect 0.11 --se 0.072

    `effect`, `se`, `df` and `n` are numbers, or arrays of one length.

    Parameters
    ----------
    effect
        The true effect to assume.
    se
        The standard error of its estimate, in the same units.
    df
        Degrees of freedom, for a t-test.
    n
        The total sample. With `se`, it turns the required precision into a required sample.
    scale
        In place of `se`: the effect is Cohen's d between two equal groups, a correlation, or its
        Fisher z. Without `n`, the design is the smallest that reaches `power`.
    alpha
        The level of the test.
    power
        The target.
    """
    options = Options(**common)
    check_share("alpha", alpha, example=0.05)
    check_share("power", power, example=0.8)
    check_power(power, alpha)
    given = _checked(effect=effect, se=se, df=df, n=n)
    sizes = given["effect"]
    if scale is None:
        errors, dfs, counts, sampling = _from_se(given)
    else:
        if scale == "r":
            _refuse("effect", sizes, np.abs(sizes) >= 1, "a correlation between -1 and 1")
            sizes = np.arctanh(sizes)
        sampling = _sampling_of(scale, given)
    needed = sampling.n_for_power(sizes, power, alpha) if sampling else np.full(sizes.shape, np.nan)
    if scale is not None and sampling:
        counts = given.get("n", needed)
        _refuse("effect", sizes, np.isinf(counts), "an effect that some sample could detect")
        errors, dfs = sampling.se(counts), sampling.df(counts)
    distinct, which = np.unique(dfs, return_inverse=True)
    found = analyse(sizes / errors, dfs, alpha)
    return DesignResult(
        account=Account("", sizes.size, unit="designs"),
        level=options.level,
        effect=sizes,
        se=errors,
        df=dfs,
        n=counts,
        scale=scale,
        alpha=alpha,
        target_power=power,
        power=found.power,
        type_s=found.type_s,
        type_m=found.type_m,
        required_se=np.abs(sizes) / signal_for_power(power, distinct, alpha)[which],
        required_n=needed,
    )


def _refuse(name: str, values: Floats, bad: Numbers, wanted: str) -> None:
    if np.any(bad):
        raise InputError(f"--{name} is {values.flat[np.argmax(bad)]:g}. Give {wanted}.")


def _checked(**given: Numbers | None) -> dict[str, Floats]:
    try:
        arrays = {
            k: np.squeeze(np.asarray(v, np.float64)) for k, v in given.items() if v is not None
        }
        arrays = dict(zip(arrays, np.broadcast_arrays(*arrays.values()), strict=True))
    except (TypeError, ValueError):
        arrays = {}
    if "effect" not in arrays or arrays["effect"].ndim > 1 or not arrays["effect"].size:
        raise InputError(
            "--effect, --se, --df and --n each take one number, or lists of one length."
        )
    for name, values in arrays.items():
        if name == "df":
            _refuse(name, values, ~(values >= 1), "1 or more")
        elif name == "effect":
            _refuse(name, values, ~(np.abs(values) < _LARGEST), "a finite number")
        else:
            is_usable = (values > 1 / _LARGEST) & (values < _LARGEST)
            _refuse(name, values, ~is_usable, "a finite number above zero")
    return arrays


def _from_se(given: dict[str, Floats]) -> tuple[Floats, Floats, Floats, Sampling | None]:
    """The se, df and n, and how they would change together where n is known."""
    if "se" not in given:
        raise InputError("Give --se, the standard error; or --scale d or --scale r, with --n.")
    se = given["se"]
    df, n = given.get("df", np.full(se.shape, np.inf)), given.get("n", np.full(se.shape, np.nan))
    if "n" not in given:
        return se, df, n, None
    _refuse("df", df, np.isfinite(df) & (df > n), "no more than --n")
    return se, df, n, Sampling(sd=se * np.sqrt(n), lost=n - df)


def _sampling_of(scale: str, given: dict[str, Floats]) -> Sampling:
    if scale not in SAMPLINGS:
        raise InputError(f"--scale is {scale!r}. Give {', '.join(SAMPLINGS)}.")
    if given.keys() & {"se", "df"}:
        raise InputError("--scale finds the se and df from --n. Give it or them, not both.")
    sampling = SAMPLINGS[scale]
    if "n" in given:
        _refuse("n", given["n"], given["n"] < sampling.least, f"at least {sampling.least:g}")
    return sampling
