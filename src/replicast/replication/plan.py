"""How large must the repeat be, and which findings are worth one?"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np
from scipy.special import ndtr

from replicast.core.atomic import PathLike
from replicast.core.estimates import Columns, Estimate, Estimates, Records
from replicast.core.findings import FEWEST_N
from replicast.core.options import CommonWithEstimates, Numbers, Options, Source, check_share
from replicast.errors import InputError
from replicast.numerics.arrays import Bools, Column, Floats, Ints
from replicast.numerics.tails import fisher_se
from replicast.render.result import Figures
from replicast.render.summary import Summary
from replicast.replication.calibrated import FAR_LARGER, CalibratedResult
from replicast.replication.calibrations import load_calibration
from replicast.replication.given import PValues, forecastable, in_context, read_given
from replicast.replication.models.forecast_inputs import ForecastInputs
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.pairs import SIGNIFICANT_Z
from replicast.replication.models.sample_size import Sizes, naive_size, within_budget
from replicast.verbs.analysis import analysis


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Plan(CalibratedResult):
    """The size that one finding's repeat needs.

    Attributes
    ----------
    replication_n
        The smallest size at which the chance of success reaches `power`, or None if none does.
    suggested_n
        The smallest at which it reaches `power` if the effect is real. There always is one.
    ceiling
        The chance of success of an endlessly large repeat.
    naive_replication_n, replicates_at_naive_n
        What a power calculation at the reported effect asks for, and the chance that it gives.
    sizes, curve
        A range of sizes, and the chance of success at each.
    """

    power: float
    _sizes: Sizes

    @property
    def replication_n(self) -> int | None:
        return _whole(self._sizes.needed)[0]  # type: ignore[no-any-return]

    @property
    def suggested_n(self) -> int:
        return int(self._sizes.suggested[0])

    @property
    def ceiling(self) -> Estimate:
        return self._sizes.ceiling[0]

    @cached_property
    def naive_replication_n(self) -> int | None:
        return _whole(naive_size(self._inputs, self.power))[0]  # type: ignore[no-any-return]

    @cached_property
    def replicates_at_naive_n(self) -> Estimate | None:
        naive = self.naive_replication_n
        return self._chances(np.array([naive], dtype=float))[0] if naive else None

    @cached_property
    def sizes(self) -> Floats:
        marked = [self.suggested_n, self.replication_n or self.suggested_n]
        smallest, largest = (
            min(self.n[0] / 4, min(marked) / 2),
            max(50 * self.n[0], 2 * max(marked)),
        )
        return np.unique(np.geomspace(max(smallest, FEWEST_N), largest, 40).round())

    @cached_property
    def curve(self) -> Estimates:
        return self._chances(self.sizes)

    @property
    def _repeat_n(self) -> Floats:
        return np.fmax(self._sizes.needed, self._sizes.suggested)

    def _chances(self, sizes: Floats) -> Estimates:
        return self._sizes.forecast(np.zeros(len(sizes), dtype=np.intp), sizes).replicates

    def _naive_power(self, sizes: Floats) -> Floats:
        z = self._inputs.predictors.z_low * fisher_se(self.n) / fisher_se(sizes)
        power: Floats = ndtr(z - SIGNIFICANT_Z)
        return power

    def _answer(self) -> Mapping[str, Any]:
        return {
            "power": self.power,
            "replication_n": self.replication_n,
            "suggested_n": self.suggested_n,
            "ceiling": self.ceiling.value,
            "ceiling_interval": self.ceiling[1:],
            "naive_replication_n": self.naive_replication_n,
            "replicates_at_naive_n": self.replicates_at_naive_n,
            "curve": Records(self._table()),
            "plans": Records(_plans(self, self._sizes, np.array([1]))),
            **self._grounds(),
        }

    def _table(self) -> Columns:
        return {
            "replication_n": self.sizes.astype(np.int64),
            **self.curve.columns("replicates"),
            "naive_power": self._naive_power(self.sizes),
        }

    def _summary(self) -> Summary:
        from replicast.replication.words.plan import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.replication.figures.plan import sample_size

        return {"sample-size": lambda: sample_size(self)}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Ranking(CalibratedResult):
    """Findings by how much their repeats would teach. Each attribute is in the input's order.

    Attributes
    ----------
    rank
        1 for the repeat that teaches most for each participant.
    suggested_n
        The size at which a repeat has the chance `power` to find the effect, if that is real.
    information
        The bits that such a repeat is expected to give on whether the effect is real.
    real, replicates
        The chance that the effect is real, and that a repeat of the suggested size succeeds.
    chosen
        Whether `budget` pays for it, or None without a budget.
    """

    power: float
    budget: float | None
    _sizes: Sizes

    @property
    def suggested_n(self) -> Floats:
        return self._sizes.suggested

    @property
    def information(self) -> Floats:
        return self._sizes.information

    @property
    def real(self) -> Estimates:
        return self._sizes.at_suggested.real

    @property
    def replicates(self) -> Estimates:
        return self._sizes.at_suggested.replicates

    @cached_property
    def rank(self) -> Ints:
        return np.argsort(self._order) + 1

    @cached_property
    def chosen(self) -> Bools | None:
        if self.budget is None:
            return None
        return within_budget(self.suggested_n, self._order, self.budget)

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(-self.information / self.suggested_n, kind="stable")

    @property
    def _repeat_n(self) -> Floats:
        return self.suggested_n

    def _columns(self) -> dict[str, Column | Estimates]:
        columns = _plans(self, self._sizes, self.rank)
        return columns if self.chosen is None else columns | {"chosen": self.chosen}

    def _answer(self) -> Mapping[str, Any]:
        spent = None if self.chosen is None else int(self.suggested_n[self.chosen].sum())
        totals = {"power": self.power, "budget": self.budget, "spent": spent}
        return {**totals, "plans": Records(self._columns()), **self._grounds()}

    def _table(self) -> Columns:
        import pandas as pd

        needed: Any = pd.Series(self._sizes.needed).astype("Int64").array
        return {**self._flat(self._columns()), "replication_n": needed}

    def _summary(self) -> Summary:
        from replicast.replication.words.plan import describe_ranking

        return describe_ranking(self)

    def _figures(self) -> Figures:
        from replicast.replication.figures.plan import ranking

        return {"ranking": lambda: ranking(self)}


def _whole(sizes: Floats) -> Column:
    """Whole numbers, and None for NaN."""
    return np.where(np.isnan(sizes), np.array(None), np.nan_to_num(sizes).astype(np.int64))


def _plans(result: CalibratedResult, sizes: Sizes, rank: Ints) -> dict[str, Column | Estimates]:
    return {
        **result._as_read(),
        "n": result.n,
        "rank": rank,
        "suggested_n": sizes.suggested.astype(np.int64),
        "over_ten_times": sizes.suggested > FAR_LARGER * result.n,
        "information_bits": sizes.information,
        "real": sizes.at_suggested.real,
        "replicates": sizes.at_suggested.replicates,
        "replication_n": _whole(sizes.needed),
        "ceiling": sizes.ceiling.value,
        "outside": result._outside(),
    }


@analysis
def plan(
    finding: Source | None = None,
    *,
    power: float = 0.8,
    budget: int | None = None,
    sentence: str | None = None,
    which: int | None = None,
    p: PValues | None = None,
    n: Numbers | None = None,
    z: Numbers | None = None,
    t: Numbers | None = None,
    df: Numbers | None = None,
    r: Numbers | None = None,
    d: Numbers | None = None,
    estimate: Numbers | None = None,
    se: Numbers | None = None,
    ci_low: Numbers | None = None,
    ci_high: Numbers | None = None,
    field: str | None = None,
    secondary_data: bool = False,
    original_authors: bool = False,
    calibration: PathLike = "default",
    **common: Unpack[CommonWithEstimates],
) -> Plan | Ranking:
    """How large must the repeat be?

    Allows for an effect that the publication filter has inflated, or that is not there. Several
    findings are ranked by what their repeats would teach for each participant.

    Example: replicast plan --p 0.001 --n 80 --field cognitive

    Parameters
    ----------
    finding
        A sentence such as "t(98) = 2.10, p = .038", or a table of candidates.
    power
        The wanted chance of a significant repeat.
    budget
        Participants in all. Chooses the candidates to spend them on.
    sentence
        Text that holds the result, and is never taken for a file name.
    which
        Take only one of several results, by its number in the answer.
    p
        Two-sided p-value, or a bound such as <.001.
    n
        Total sample size.
    z
        z-statistic.
    t
        t-statistic, with its df.
    df
        Degrees of freedom.
    r
        Correlation, with its n.
    d
        Cohen's d of two equal groups, with their total n.
    estimate
        Estimate in any units, with its se or its interval.
    se
        Standard error.
    ci_low, ci_high
        A limit of the estimate's 95% interval.
    field
        Field of research, such as social, cognitive, economics, medicine or biology.
    secondary_data
        The repeat uses existing data, as in most observational research.
    original_authors
        An author of the original takes part in the repeat. By default it is independent.
    calibration
        default, rpp2015, or a file that `fit` saved.

    Returns
    -------
    Plan for one finding; Ranking for several, or with a budget.

    Examples
    --------
    >>> replicast.plan(p=0.04, n=60, field="social").replication_n is None
    True
    >>> replicast.plan(p=[0.01, 0.01], n=[4000, 40], budget=1000).chosen.tolist()
    [False, True]
    """
    options = Options(**common)
    check_share("power", power, example=0.8)
    if budget is not None and not FEWEST_N <= budget < np.inf:
        raise InputError(f"is {budget}. Give a number of participants, like 2000.", option="budget")
    numbers = {"p": p, "z": z, "t": t, "df": df, "r": r, "d": d, "estimate": estimate, "se": se}
    numbers |= {"ci_low": ci_low, "ci_high": ci_high}
    findings = read_given(finding, sentence, numbers, options, n=n)
    findings = in_context(
        findings, field, secondary_data=secondary_data, original_authors=original_authors
    )
    fitted = load_calibration(calibration)
    inputs = ForecastInputs.of(forecastable(findings, options.scale, which), fitted, options.scale)
    shared: dict[str, Any] = {
        "_inputs": inputs,
        "_calibration": fitted,
        "_outcome": Outcome(),
        "_sizes": Sizes(inputs, fitted, power, options.level),
        "power": power,
        "account": inputs.findings.account,
        "level": options.level,
    }
    is_one = len(inputs.n) == 1 and budget is None
    return Plan(**shared) if is_one else Ranking(budget=budget, **shared)
