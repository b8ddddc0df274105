"""Turning a fit into a calibration that carries its own held-out scores."""

import numpy as np

from replicast.errors import InputError
from replicast.numerics.posterior import Posterior
from replicast.numerics.weighted import representative
from replicast.replication.checks.held_out import Folds, hold_out, record_of
from replicast.replication.models.calibration import BOUND_RATIOS, Calibration, Training
from replicast.replication.models.choice import set_up
from replicast.replication.models.likelihood import Likelihood, papers_with_repeats
from replicast.replication.models.model import FIELDS_APART
from replicast.replication.models.outcomes import BUILT_IN, Outcome
from replicast.replication.models.pairs import Pairs
from replicast.replication.models.record import Record, Rules
from replicast.spelling import spelled

_DRAWS = 1024
_FEWEST_PROJECTS = 3
_FEWEST_PAPERS = 10


def calibrate(
    fit: Likelihood, posterior: Posterior, name: str, about: str, own: str | None, seed: int
) -> Calibration:
    pairs = fit.pairs
    outcomes = [Outcome(outcome) for outcome in (*BUILT_IN, *filter(None, [own]))]
    learned = outcomes[-1].learned_from(pairs) if own else None
    if learned and not any(learned.counts):
        raise InputError(
            f"{pairs.account.source} has no pair with both a repeat and a value of {own}, so that "
            f"outcome cannot be learned. Fill in the repeats, or leave out {spelled('outcome')}."
        )
    kept = representative(np.array(list(posterior.draws.values())), posterior.weights, _DRAWS, seed)
    records = _records(fit, posterior, outcomes, seed)
    return Calibration(
        name=name,
        model=fit.model,
        draws={parameter: draws[kept] for parameter, draws in posterior.draws.items()},
        diagnostics=posterior.diagnostics,
        training=Training.of(pairs, about),
        own_outcome=learned,
        rules={outcome.name: Rules.learn(pairs, outcome.happened(pairs)) for outcome in outcomes},
        records=records.pop("", {}),
        field_records=records,
        bound_ratios=BOUND_RATIOS,
    )


def _records(
    fit: Likelihood, posterior: Posterior, outcomes: list[Outcome], seed: int
) -> dict[str, dict[str, Record]]:
    """By outcome: for each field apart, and under "" for all others."""
    pairs = fit.pairs
    has_projects = len(set(pairs.project[pairs.has_repeat])) >= _FEWEST_PROJECTS
    if not _is_enough(pairs):
        return {}
    folds = Folds.of(pairs, None, "project" if has_projects else None, seed)
    held = hold_out(fit, posterior, folds, outcomes, seed)
    unfiltered = Likelihood(*set_up("naive", pairs, fit.model.steps))
    naive = hold_out(unfiltered, unfiltered.posterior(seed), folds, outcomes, seed)
    parts = {name: pairs.field == name for name in fit.model.fields if name.lower() in FIELDS_APART}
    parts = {name: rows for name, rows in parts.items() if _is_enough(pairs.take(rows))}
    others = ~np.isin(pairs.field, list(parts))
    parts[""] = others if _is_enough(pairs.take(others)) else np.ones_like(others)
    records: dict[str, dict[str, Record]] = {name: {} for name in parts}
    for name, rows in parts.items():
        part = pairs.take(rows), folds._replace(codes=folds.codes[rows])
        for index, outcome in enumerate(outcomes):
            if np.isnan(outcome.happened(part[0])).all():
                continue
            record = record_of(*part, outcome, held.probability[index, rows])
            ghost = record_of(*part, outcome, naive.probability[index, rows]).bins["model"]
            records[name][outcome.name] = record._replace(bins={**record.bins, "no_filter": ghost})
    return records


def _is_enough(pairs: Pairs) -> bool:
    return papers_with_repeats(pairs) >= _FEWEST_PAPERS
