"""Can this model be trusted on these pairs?"""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

import numpy as np

from replicast.core.estimates import Columns
from replicast.core.options import CommonWithEstimates, Options, Settings, Source
from replicast.core.parallel import all_cores, run_tasks
from replicast.errors import InputError
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.replication.checks.held_out import Folds
from replicast.replication.checks.sensitivity import BASELINE, Variant, try_variant, variants
from replicast.replication.checks.worlds import (
    Comparison,
    Recovery,
    prior_predictive,
    recovery,
    refit_world,
    truths,
)
from replicast.replication.models.choice import ModelName
from replicast.replication.models.likelihood import Likelihood
from replicast.replication.models.model import STEPS, PairModel
from replicast.replication.pair_model import model_and_pairs
from replicast.verbs.analysis import analysis

_LARGE_SHIFT_OF_SHARE = 0.05
_LARGE_SHIFT_OF_BRIER = 0.01
# Worlds times pairs times parameters: about two seconds, which repays starting workers.
_WORK_FOR_ALL_CORES = 100_000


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
    **common: Unpack[CommonWithEstimates],
) -> Check:
    """Can a pair model be trusted on these pairs?

    It runs a prior predictive check, refits simulated worlds, and varies the assumptions.

    Example: replicast check simulated-pairs --model mixture

    Parameters
    ----------
    pairs
        A table of pairs, or the data set rpp or simulated-pairs.
    model
        default: null, real and biased results, by field and project. mixture: null or real, by
        field. filter: null or real, in exact repeats. naive: the same, with no publication filter.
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
    seed, level, rng = options.seed, options.level, np.random.default_rng(options.seed)
    folds, likelihood = Folds.of(table, None, None, seed), Likelihood(chosen, table)
    posterior, others = likelihood.posterior(seed), list(variants(chosen, table))
    tasks: list[Callable[[], Any]] = [
        *(partial(try_variant, *variant[1:], folds, level, seed) for variant in others),
        partial(prior_predictive, chosen, table, level, rng),
        *(
            partial(refit_world, likelihood, truth, posterior.proposal(), level, own)
            for truth in truths(likelihood, posterior)
            for own in rng.spawn(worlds)
        ),
    ]
    is_long = worlds * len(table) * len(chosen.priors) > _WORK_FOR_ALL_CORES
    done = []
    for answer in run_tasks(operator.call, tasks, workers=all_cores() if is_long else 1):
        done.append(answer)
        if options.progress:
            options.progress(len(done), len(tasks))
    return Check(
        _model=chosen,
        prior_predictive=done[len(others)],
        recovery=recovery(chosen, done[-2 * worlds : -worlds], done[-worlds:], level),
        sensitivity={name: found for (name, *_), found in zip(others, done, strict=False)},
        account=table.account,
        level=level,
    )
