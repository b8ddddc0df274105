"""What can this study detect?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Unpack

import numpy as np

from replicast.core.account import Account
from replicast.core.estimates import Columns
from replicast.core.options import Common, Numbers, Options, check_share, refuse_given
from replicast.errors import InputError
from replicast.numerics.arrays import Floats
from replicast.pooling.models.power import SAMPLINGS, Sampling, analyse, signal_for_power
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.spelling import spelled
from replicast.verbs.analysis import analysis

_LARGEST = 1e100
_COLUMNS = ("effect", "se", "df", "n", "power", "type_s", "type_m", "required_se", "required_n")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class DesignResult(Result):
    """Power and the errors of sign and size. Each array has the shape () or (designs,).

    Attributes
    ----------
    power, type_s, type_m
        The chance of significance; then, of the significant results, the share with the wrong
        sign and their mean size over the true size.
    required_se, required_n
        What reaches `target_power`: the se at this design's df, and the sample (NaN if unknown).
    effect, se, df, n, scale, alpha, target_power
        The design. A correlation is held as Fisher z, and a z-test has infinite df.
    """

    effect: Floats
    se: Floats
    df: Floats
    n: Floats
    power: Floats
    type_s: Floats
    type_m: Floats
    required_se: Floats
    required_n: Floats
    scale: str | None
    alpha: float
    target_power: float

    def _answer(self) -> Mapping[str, Any]:
        settings = {"scale": self.scale, "alpha": self.alpha, "target_power": self.target_power}
        return {name: getattr(self, name).tolist() for name in _COLUMNS} | settings

    def _columns(self) -> dict[str, Floats]:
        return {name: np.atleast_1d(getattr(self, name)) for name in _COLUMNS}

    def _table(self) -> Columns:
        scaled = ("effect", "se", "required_se") if self.scale in ("r", "fisher-z") else ()
        return {name + "_fisher_z" * (name in scaled): x for name, x in self._columns().items()}

    def _summary(self) -> Summary:
        from replicast.pooling.words.design import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.pooling.figures.design import figures

        return figures(self)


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
    """What can this study detect?

    Its power, how far its significant results mislead, and the se or sample that suffices.

    Example: replicast design --effect 0.11 --se 0.072

    Parameters
    ----------
    effect
        The true effect to assume. Several values, here or below, give a table.
    se
        The standard error of its estimate, in the same units.
    df
        Degrees of freedom, for a t-test.
    n
        The total sample. With a standard error, it gives the required sample.
    scale
        In place of a standard error: the effect is Cohen's d between two equal groups, a
        correlation, or its Fisher z. Without a sample, the smallest that suffices is taken.
    alpha
        Level of the two-sided test.
    power
        The power to reach.

    Returns
    -------
    DesignResult

    Examples
    --------
    >>> replicast.design([0.2, 0.5], scale="d").required_n
    array([788., 128.])
    """
    options = Options(**common)
    check_power(power, alpha)
    given = _checked(effect=effect, se=se, df=df, n=n)
    sizes = given["effect"]
    if scale is None:
        errors, dfs, counts, sampling = _from_se(given)
    else:
        if scale == "r":
            _refuse("effect", sizes, np.abs(sizes) >= 1, "a correlation between -1 and 1")
            sizes = np.arctanh(sizes)
        refuse_given(f"with {spelled('scale')}, which finds it from the sample", se=se, df=df)
        sampling = SAMPLINGS[scale]
        if "n" in given:
            _refuse("n", given["n"], given["n"] < sampling.least, f"at least {sampling.least:g}")
    needed = sampling.n_for_power(sizes, power, alpha) if sampling else np.full(sizes.shape, np.nan)
    if scale is not None and sampling:
        counts = given.get("n", needed)
        _refuse("effect", sizes, np.isinf(counts), "an effect that some sample could detect")
        errors, dfs = sampling.se(counts), sampling.df(counts)
    distinct, which = np.unique(dfs, return_inverse=True)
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
        **analyse(sizes / errors, dfs, alpha)._asdict(),
        required_se=np.abs(sizes) / signal_for_power(power, distinct, alpha)[which],
        required_n=needed,
    )


def check_power(power: float, alpha: float) -> None:
    check_share("alpha", alpha, example=0.05)
    check_share("power", power, example=0.8)
    if power <= alpha:
        remedy = f"Give more than {spelled('alpha')}."
        raise InputError(f"is {power:g}, which any study has. {remedy}", option="power")


def _refuse(name: str, values: Floats, bad: Numbers, wanted: str) -> None:
    if np.any(bad):
        raise InputError(f"is {values.flat[np.argmax(bad)]:g}. Give {wanted}.", option=name)


def _checked(**given: Numbers | None) -> dict[str, Floats]:
    try:
        arrays = {
            k: np.squeeze(np.asarray(v, np.float64)) for k, v in given.items() if v is not None
        }
        arrays = dict(zip(arrays, np.broadcast_arrays(*arrays.values()), strict=True))
    except (TypeError, ValueError):
        arrays = {}
    if "effect" not in arrays or arrays["effect"].ndim > 1 or not arrays["effect"].size:
        names = ", ".join(map(spelled, given))
        raise InputError(f"{names}: give each one number, or lists of one length.")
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
        scales = f"{spelled('scale', 'd')} or {spelled('scale', 'r')}"
        raise InputError(f"Give {spelled('se')}, the standard error; or else {scales}.")
    se = given["se"]
    df, n = given.get("df", np.full(se.shape, np.inf)), given.get("n", np.full(se.shape, np.nan))
    if "n" not in given:
        return se, df, n, None
    _refuse("df", df, np.isfinite(df) & (df > n), f"no more than {spelled('n')}")
    return se, df, n, Sampling(sd=se * np.sqrt(n), lost=n - df)
