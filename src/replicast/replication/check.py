"""Can this model be trusted on these pairs?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Unpack

import numpy as np

from replicast.core.estimates import Columns
from replicast.core.options import CommonWithFiles, Options, Settings, Source
from replicast.errors import InputError
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.replication.checks.held_out import Folds
from replicast.replication.checks.sensitivity import BASELINE, Variant, sensitivity, variants
from replicast.replication.checks.worlds import Comparison, Recovery, prior_predictive, recovery
from replicast.replication.models.choice import ModelName
from replicast.replication.models.likelihood import Likelihood
from replicast.replication.models.model import STEPS, PairModel
from replicast.replication.pair_model import model_and_pairs
from replicast.verbs.analysis import analysis

_LARGE_SHIFT_OF_SHARE = 0.05
_LARGE_SHIFT_OF_BRIER = 0.01


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Check(Result):
    """Three checks of a pair model.

    Attributes
    ----------
    prior_predictive, implausible
        Statistics of the data beside worlds drawn from the priors, and those that conflict.
    recovery
        How often intervals held the truth in simulated worlds.
    sensitivity, influential
        The answer under other assumptions, and those that change it.
    """

    _model: PairModel
    prior_predictive: Mapping[str, Comparison]
    recovery: Recovery
    sensitivity: Mapping[str, Variant]

    @property
    def implausible(self) -> list[str]:
        return [name for name, seen in self.prior_predictive.items() if not seen.is_plausible]

    @property
    def influential(self) -> list[str]:
        """The variants that change the answer."""
        base = self.sensitivity[BASELINE]
        return [
            name
            for name, (share, _, brier) in self.sensitivity.items()
            if abs(share.value - base.real_among_published.value) > _LARGE_SHIFT_OF_SHARE
            or abs(brier - base.brier) > _LARGE_SHIFT_OF_BRIER
        ]

    def _answer(self) -> Mapping[str, Any]:
        lean = self.recovery.sceptical.lean
        return {
            "model": self._model.name,
            "prior_predictive": self.prior_predictive,
            "recovery": self.recovery,
            "sensitivity": self.sensitivity,
            "verdicts": {
                "prior_predictive": "conflict" if self.implausible else "plausible",
                "recovery": "poor" if self.recovery.poorly_covered else "good",
                "sceptical_worlds": "hopeful" if lean > 0 else "doubtful" if lean else "unbiased",
                "sensitivity": "sensitive" if self.influential else "robust",
            },
        }

    def _table(self) -> Columns:
        groups: dict[str, Mapping[str, Any]] = {
            "prior_predictive": self.prior_predictive,
            "recovery": {**self.recovery.parameters, "sceptical worlds": self.recovery.sceptical},
            "sensitivity": self.sensitivity,
        }
        rows = [
            (check, item, quantity, getattr(value, "value", value))
            for check, items in groups.items()
            for item, found in items.items()
            for quantity, value in found._asdict().items()
        ]
        return dict(
            zip(("check", "item", "quantity", "value"), zip(*rows, strict=True), strict=True)
        )

    def _summary(self) -> Summary:
        from replicast.replication.words.check import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.replication.figures.check import figures

        return figures(self)


@analysis
def check(
    pairs: Source,
    *,
    model: ModelName = "default",
    worlds: int = 30,
    prior: Settings = (),
    steps: Sequence[float] = STEPS,
    **common: Unpack[CommonWithFiles],
) -> Check:
    """Can a pair model be trusted on these pairs?

    It runs a prior predictive check, refits simulated worlds, and varies the assumptions.

    Example: replicast check simulated-pairs --model mixture

    Parameters
    ----------
    pairs
        A table of pairs, or the data set rpp or simulated-pairs.
    model
        The model: default allows for bias, fields and projects; the others are simpler.
    worlds
        Simulated worlds to refit: this many like the fitted one, and as many mostly not real.
    prior
        NAME=PRIOR, such as effect_sd=half-normal(0.2).
    steps
        Two-sided p-values at which the chance of publication drops; after the last it is zero.

    Returns
    -------
    Check

    Examples
    --------
    >>> replicast.check("simulated-pairs", model="filter", worlds=2).recovery.worlds
    2
    """
    options = Options(**common)
    if not 2 <= worlds <= 10_000:
        raise InputError(f"is {worlds}. Give a number from 2 to 10,000.", option="worlds")
    chosen, table = model_and_pairs(pairs, options, model, steps, prior)
    seed = options.seed
    folds, rng = Folds.of(table, None, None, seed), np.random.default_rng(seed)
    done, total = count(1), 2 * worlds + len(list(variants(chosen, table)))

    def tick() -> None:
        if options.progress:
            options.progress(next(done), total)

    likelihood = Likelihood(chosen, table)
    return Check(
        _model=chosen,
        prior_predictive=prior_predictive(chosen, table, options.level, rng),
        recovery=recovery(likelihood, likelihood.posterior(seed), worlds, options.level, rng, tick),
        sensitivity=sensitivity(chosen, table, folds, options.level, seed, tick),
        account=table.account,
        level=options.level,
    )
