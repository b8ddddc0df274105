"""Forecasts of repeats that the model has not seen.

A fold hides its repeats, not its originals. But a model that knows of projects sees nothing at all
of one that is held out.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import numpy as np

from replicast.errors import InputError
from replicast.numerics import psis
from replicast.numerics.arrays import CACHE_CELLS, Floats, Ints, blocks, group
from replicast.numerics.posterior import Draws, Posterior
from replicast.numerics.scoring import brier_scores
from replicast.replication.models.choice import with_lone_fields
from replicast.replication.models.likelihood import Likelihood, paper_codes
from replicast.replication.models.model import PairModel
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.pairs import Pairs
from replicast.replication.models.record import Record, Rules
from replicast.spelling import spelled

Grouping = Literal["project", "field", "paper"]
REFIT_DRAWS = 4096
_FOLDS_WITHOUT_PROJECT = 4
_DRAWS_A_FORECAST = 1024
_MOST_CROSS_CHECKED = 2500


class Folds(NamedTuple):
    scheme: str
    codes: Ints

    @classmethod
    def of(cls, pairs: Pairs, count: int | None, by: Grouping | None, seed: int) -> Self:
        """By a column, by the table's own `fold`, or at random with each paper kept together."""
        source = pairs.account.source
        if by is not None:
            codes = paper_codes(pairs) if by == "paper" else group(getattr(pairs, by))[0]
            if by == "project" and any(pairs.project):
                # Pairs from no project are unrelated, so their papers are held out a few at a time.
                own = codes.max() + 1 + _at_random(pairs, _FOLDS_WITHOUT_PROJECT, seed)
                codes = np.where(pairs.project == "", own, codes)
        elif any(pairs.fold) and count in (None, len(set(pairs.fold))):
            if not all(pairs.fold):
                row = pairs.row[(pairs.fold == "").argmax()]
                raise InputError(f"{source}, row {row}: the fold is empty. Fill it in.")
            codes = group(pairs.fold)[0]
        elif count is not None and count < 2:
            raise InputError(f"is {count}. Give 2 or more.", option="folds")
        else:
            codes = _at_random(pairs, count or 10, seed)
        if len(np.unique(codes[pairs.has_repeat])) < 2:
            raise InputError(
                f"{source} needs repeats in two or more groups of {by or 'paper'} to hold any out. "
                f"Add them, or score a saved fit with {spelled('calibration')}."
            )
        return cls(by or "folds", codes)


def _at_random(pairs: Pairs, count: int, seed: int) -> Ints:
    papers = paper_codes(pairs)
    order: Ints = np.random.default_rng(seed).permutation(papers.max() + 1)
    return order[papers] % count


class HeldOut(NamedTuple):
    """Arrays over pairs, NaN where there is no repeat."""

    probability: Floats
    """(outcomes, pairs)."""
    misses: Floats
    refits: int


class CrossCheck(NamedTuple):
    """Leave-one-out by Pareto-smoothed importance sampling."""

    brier: float
    largest_k: float


def hold_out(
    fit: Likelihood, whole: Posterior, folds: Folds, outcomes: Sequence[Outcome], seed: int
) -> HeldOut:
    """Each fold reweights the draws of `whole`, and refits only where those no longer serve."""
    model, pairs = fit.model, fit.pairs
    probability, misses = np.full((len(outcomes), len(pairs)), np.nan), np.full(len(pairs), np.nan)
    is_unseen, refits = bool(model.projects) and folds.scheme == "project", 0
    held = np.unique(folds.codes[pairs.has_repeat])
    hidden = fit.of_repeats(whole.draws, (folds.codes == held[:, None]).astype(float))
    for fold, log_ratio in zip(held, -hidden, strict=True):
        rows = np.flatnonzero((folds.codes == fold) & pairs.has_repeat)
        seen = pairs.take(folds.codes != fold) if is_unseen else pairs.without_repeats(rows)
        posterior = None if is_unseen else whole.reweighted(log_ratio)
        if posterior is None:
            training = Likelihood(with_lone_fields(model, seen), seen)
            posterior = training.posterior(seed, REFIT_DRAWS, whole.proposal(log_ratio))
            refits += 1
        draws = model.prepare(posterior.equal_draws(_DRAWS_A_FORECAST))
        learned = [outcome.learned_from(seen) for outcome in outcomes]
        for block in blocks(len(rows), _DRAWS_A_FORECAST):
            studies, repeat = fit.newcomers.take(rows[block]), pairs.repeats(rows[block])
            belief = model.belief(draws, studies)
            chances = [outcome.chance(belief, studies, repeat.se) for outcome in learned]
            probability[:, rows[block]] = np.mean(chances, axis=2)
            misses[rows[block]] = belief.standardised_miss(repeat)
    return HeldOut(probability.clip(0, 1), misses, refits)


def leave_one_out(fit: Likelihood, whole: Posterior, outcome: Outcome) -> CrossCheck:
    model, pairs, outcome = fit.model, fit.pairs, outcome.learned_from(fit.pairs)
    success, draws = outcome.happened(pairs), model.prepare(whole.draws)
    scored = np.flatnonzero(pairs.has_repeat & ~np.isnan(success))
    # A cross-check needs no more than a sample of a large table.
    scored = scored[:: 1 + len(scored) // _MOST_CROSS_CHECKED]
    probability, k = np.empty((2, len(scored)))
    for block in blocks(len(scored), len(whole.weights), 8 * CACHE_CELLS):
        rows = scored[block]
        studies, repeat = fit.studies.take(rows), pairs.repeats(rows)
        belief = model.belief(draws, studies)
        log_repeat = belief.log_density_of_repeat(repeat) * fit.weights[rows, None]
        weights, k[block] = psis.smooth(whole.log_weights - log_repeat)
        probability[block] = np.vecdot(weights, outcome.chance(belief, studies, repeat.se))
    return CrossCheck(float(brier_scores(probability, success[scored]).mean()), float(k.max()))


def standardised_misses(model: PairModel, draws: Draws, pairs: Pairs) -> Floats:
    studies, misses = model.newcomers(pairs), np.empty(len(pairs))
    for rows in blocks(len(pairs), draws["band_weights"].shape[1]):
        misses[rows] = model.belief(draws, studies.take(rows)).standardised_miss(
            pairs.repeats(rows)
        )
    return misses


def record_of(pairs: Pairs, folds: Folds, outcome: Outcome, probability: Floats) -> Record:
    """Score held-out forecasts beside the rules, which are trained on the same folds."""
    success = outcome.happened(pairs)
    scored = ~np.isnan(success + probability)
    require_some(pairs, outcome, int(scored.sum()))
    forecasts = defaultdict(lambda: np.full(len(pairs), np.nan), model=probability)
    for fold in np.unique(folds.codes):
        inside = folds.codes == fold
        rules = Rules.learn(pairs, np.where(inside, np.nan, success))
        for name, values in rules.forecasts(pairs.take(inside)).items():
            forecasts[name][inside] = values
    made = {name: values[scored] for name, values in forecasts.items()}
    return Record.of(folds.scheme, outcome.name, pairs.take(scored), made, success[scored])


def require_some(pairs: Pairs, outcome: Outcome, count: int) -> None:
    if count == 0:
        raise InputError(
            f"{pairs.account.source} has no pair whose outcome ({outcome.name}) is known. "
            "Fill in the repeats."
        )
