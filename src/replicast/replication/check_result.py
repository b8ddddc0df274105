"""Can this model be trusted on these pairs?"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from replicast.core.estimates import Columns
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.replication.checks.held_out import Folds
from replicast.replication.checks.prior_predictive import Comparison, prior_predictive
from replicast.replication.checks.recovery import Recovery, recovery
from replicast.replication.checks.sensitivity import BASELINE, Variant, sensitivity, variants
from replicast.replication.models.likelihood import Likelihood
from replicast.replication.models.model import PairModel
from replicast.replication.models.pairs import Pairs

_LARGE_SHIFT_OF_SHARE = 0.05
_LARGE_SHIFT_OF_BRIER = 0.01


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Check(Result):
    model: PairModel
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
            "model": self.model.name,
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


def check_model(
    model: PairModel,
    pairs: Pairs,
    worlds: int,
    level: float,
    seed: int,
    progress: Callable[[int, int], None] | None,
) -> Check:
    folds, rng = Folds.of(pairs, None, None, seed), np.random.default_rng(seed)
    done, total = count(1), 2 * worlds + len(list(variants(model, pairs)))

    def tick() -> None:
        if progress:
            progress(next(done), total)

    likelihood = Likelihood(model, pairs)
    return Check(
        model=model,
        prior_predictive=prior_predictive(model, pairs, level, rng),
        recovery=recovery(likelihood, likelihood.posterior(seed), worlds, level, rng, tick),
        sensitivity=sensitivity(model, pairs, folds, level, seed, tick),
        account=pairs.account,
        level=level,
    )
