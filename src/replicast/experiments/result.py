"""A/B tests with their lifts corrected, for one metric or for several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from replicast.core.account import Account
from replicast.core.atomic import PathLike
from replicast.core.estimates import Columns, Estimate, Estimates, Records
from replicast.experiments.models.archive import Archive, Average, CorrectedTests, Learned
from replicast.experiments.models.prior import LiftPrior
from replicast.experiments.prior_file import write_prior
from replicast.experiments.table import AbTable
from replicast.numerics.arrays import Column
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary

_LIFTS = ("claimed", "se", "lift", "lift_low", "lift_high", "holdout")
_UNITS = {"log-ratio": "_log", "difference": "_difference", "estimate": ""}


class Setting(NamedTuple):
    """What one metric's answer rests on."""

    table: AbTable
    archive: Archive
    learned: Learned
    holdout_n: int | None
    holdout_ratio: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class AbResult(Result, CorrectedTests):
    """A/B tests with their lifts corrected. Arrays have an entry for each variant that was used.

    Lifts are on `prior.scale`, and are changes in the metric: where lower is better, a gain is
    negative.

    Attributes
    ----------
    forecast
        The winners' mean true lift.
    winners, best
        The `count` of the winners, and their mean lift as `claimed`, as `forecast` and in the
        `holdout`. The same for each test's best variant, where tests have several.
    winner, is_best, too_small
        Whether each variant won, is its test's best, and is too small to be judged.
    claimed, se
        The lift that it showed, and that lift's standard error.
    lift
        Its true lift.
    prob_positive, prob_confirmed
        A cautious chance that it is truly a gain, and the chance that a holdout wins.
    holdout, holdout_score
        The lift that each holdout showed, and the errors of claim and forecast against them.
    prior
        What true lifts are like. Give it as `prior=` to judge new tests.
    groups
        With several metrics or groups, each one's own result. Only they have a mean and a prior.
    """

    groups: Mapping[str, "AbResult"] = field(default_factory=dict)
    _by: str | None = None
    _own: Setting | None = None

    @classmethod
    def _of_groups(cls, groups: Mapping[str, Self], by: str | None, account: Account) -> Self:
        parts = list(groups.values())
        order = np.argsort(np.concatenate([part._setting.table.rows for part in parts]))

        def merged(columns: Sequence[Any]) -> Any:
            if isinstance(columns[0], Estimates):
                return Estimates(
                    *map(merged, zip(*(vars(c).values() for c in columns), strict=True))
                )
            return None if columns[0] is None else np.concatenate(columns)[order]

        arrays = CorrectedTests.__annotations__.keys() - {"winners", "best", "holdout_score"}
        won, none = [part.winners for part in parts], Estimate(np.nan, np.nan, np.nan)
        gains, confirmed = np.sum([[w.expected_positive, w.expected_confirmed] for w in won], 0)
        count = sum(winners.count for winners in won)
        return cls(
            **{name: merged([getattr(part, name) for part in parts]) for name in arrays},
            winners=Average(count, np.nan, none, None, np.nan, none, gains, confirmed),
            best=None,
            holdout_score=None,
            groups=groups,
            _by=by,
            account=account,
            level=parts[0].level,
        )

    @property
    def forecast(self) -> Estimate:
        return self.winners.forecast

    @property
    def prior(self) -> LiftPrior:
        return self._setting.learned.prior

    def save_prior(self, path: PathLike) -> None:
        """Write `prior` to a .json file, as `save=` does."""
        write_prior(self.prior, path)

    @property
    def _setting(self) -> Setting:
        if self._own is None:
            raise AttributeError("Each group has its own prior: use .groups[name].prior.")
        return self._own

    def _answer(self) -> Mapping[str, Any]:
        columns: dict[str, Any] = self._columns(in_table=False)
        for name in ("lift", "lift_percent"):
            if name in columns:
                limits = (columns.pop(f"{name}_{end}") for end in ("low", "high"))
                columns[name] = Estimates(columns[name], *limits)
        if not self.groups:
            return {**self._overview(), "tests": Records(columns)}
        groups = {n: {**g._overview(), "confidence": g.confidence} for n, g in self.groups.items()}
        whole = {"winners": vars(self.winners), "by": self._by, "groups": groups}
        return {**whole, "tests": Records(columns)}

    def _overview(self) -> dict[str, Any]:
        _, archive, (prior, basis, losers), *_ = self._setting
        shown = ("tests", "threshold", "means", "sds", "weights", "trend", "correlation")
        return {
            "winners": vars(self.winners),
            "best": self.best and vars(self.best),
            "holdout_score": self.holdout_score,
            "scale": prior.scale,
            "alpha": archive.alpha,
            "lower_is_better": archive.lower_is_better,
            "variants": archive.variants,
            "losers": losers,
            "prior": {"basis": basis, **{key: getattr(prior, key) for key in shown}},
        }

    def _table(self) -> Columns:
        columns = self._columns(in_table=True)
        parts = self.groups.values() or [self]
        controls = np.concatenate([part._setting.table.control_rows for part in parts])
        if not len(controls):
            return columns
        is_control = {"control": np.arange(len(self.lift) + len(controls)) >= len(self.lift)}
        rows = {"row": np.append(columns.pop("row"), controls)}
        return (
            rows
            | is_control
            | {n: np.append(c, _blank(c, len(controls))) for n, c in columns.items()}
        )

    def _columns(self, *, in_table: bool) -> dict[str, Column]:
        """In a table, headers name their scale, and the labels are the input's own columns."""
        if self.groups:
            parts = [
                ({} if in_table else {"group": np.full(len(g.lift), name, object)})
                | g._columns(in_table=in_table)
                for name, g in self.groups.items()
            ]
            order = np.argsort(np.concatenate([part["row"] for part in parts]))
            examples = {"row": order} | {n: c for part in parts for n, c in part.items()}
            return {
                name: np.concatenate([p.get(name, _blank(like, len(p["row"]))) for p in parts])[
                    order
                ]
                for name, like in examples.items()
            }
        table, scale = self._setting.table, self.prior.scale
        values = (self.claimed, self.se, *vars(self.lift).values(), self.holdout)
        lifts = {n: column for n, column in zip(_LIFTS, values, strict=True) if column is not None}
        columns = {"row": table.rows, **({} if in_table else table.labels), "winner": self.winner}
        columns |= {"is_best": self.is_best} if self.best else {}
        columns |= {"too_small": self.too_small} if self.too_small.any() else {}
        if scale == "log-ratio":
            gains = {n: 100 * np.expm1(np.minimum(c, 700)) for n, c in lifts.items() if n != "se"}
            columns |= {_in_units(name, "_percent"): gain for name, gain in gains.items()}
        columns |= {_in_units(n, _UNITS[scale] * in_table): c for n, c in lifts.items()}
        return columns | {
            "prob_positive": self.prob_positive,
            "prob_confirmed": self.prob_confirmed,
        }

    def _summary(self) -> Summary:
        from replicast.experiments.words import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.experiments.figures import figures

        return figures(self)


def _in_units(name: str, unit: str) -> str:
    """`lift_log_low` for `lift_low`."""
    stem, *end = name.partition("_")
    return "".join([stem, unit, *end])


def _blank(like: Column, count: int) -> Column:
    return np.full(count, {"b": False, "O": None, "i": 0}.get(like.dtype.kind, np.nan), like.dtype)
