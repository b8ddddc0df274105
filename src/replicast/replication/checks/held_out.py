"""Forecasts of repeats that the model has not seen. A fold hides its repeats, not its originals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np

from replicast.errors import InputError
from replicast.numerics import psis
from replicast.numerics.arrays import Column, Floats, Ints, blocks, group
from replicast.numerics.posterior import Draws, Posterior
from replicast.numerics.weighted import resample
from replicast.replication.models.likelihood import Likelihood, paper_codes
from replicast.replication.models.model import PairModel
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.pairs import Pairs
from replicast.replication.models.record import Record, Rules
from replicast.spelling import spelled

Grouping = Literal["project", "field", "paper"]
REFIT_DRAWS = 4096
_DRAWS_FOR_LOO = 4096
_DRAWS_FOR_MISSES = 256
_CELLS_A_SMOOTHING = 500_000


class Folds(NamedTuple):
    scheme: str
    codes: Ints

    @classmethod
    def of(cls, pairs: Pairs, count: int | None, by: Grouping | None, seed: int) -> Self:
        """By a column, by the table's own `fold`, or at random with each paper kept together."""
        source = pairs.account.source
        if by is not None:
            codes = paper_codes(pairs) if by == "paper" else group(getattr(pairs, by))[0]
        elif any(pairs.fold) and count in (None, len(set(pairs.fold))):
            if not all(pairs.fold):
                row = pairs.row[(pairs.fold == "").argmax()]
                raise InputError(f"{source}, row {row}: the fold is empty. Fill it in.")
            codes = group(pairs.fold)[0]
        elif count is not None and count < 2:
            raise InputError(f"is {count}. Give 2 or more.", option="folds")
        else:
            papers = paper_codes(pairs)
            codes = np.random.default_rng(seed).permutation(papers.max() + 1)[papers] % (
                count or 10
            )
        if len(np.unique(codes[pairs.has_repeat])) < 2:
            raise InputError(
                f"{source} needs repeats in two or more groups of {by or 'paper'} to hold any out. "
                f"Add them, or score a saved fit with {spelled('calibration')}."
            )
        return cls(by or "folds", codes)


@dataclass(frozen=True)
class HeldOut:
    """Arrays over pairs, NaN where there is no repeat."""

    probability: Floats
    """(outcomes, pairs)."""
    misses: Floats
    """The repeat's estimate minus its forecast, in the forecast's standard deviations."""
    loo_probability: Floats
    """Of the first outcome, leaving out one repeat at a time by importance sampling."""
    loo_k: Floats
    refits: int


def hold_out(
    model: PairModel,
    pairs: Pairs,
    folds: Folds,
    outcomes: Sequence[Outcome],
    seed: int,
    whole: Posterior | None = None,
) -> HeldOut:
    """Each fold reweights the draws of one fit, and refits only where those no longer serve.

    `whole` is that fit, where the caller has made it already.
    """
    likelihood = Likelihood(model, pairs)
    whole = whole or likelihood.posterior(seed)
    draws = model.prepare(whole.draws)
    probability = np.full((len(outcomes), len(pairs)), np.nan)
    misses, loo_probability, loo_k = np.full((3, len(pairs)), np.nan)
    refits, few = 0, slice(_DRAWS_FOR_LOO)
    for fold in np.unique(folds.codes[pairs.has_repeat]):
        rows = np.flatnonzero((folds.codes == fold) & pairs.has_repeat)
        learned = [outcome.learned_from(pairs.without_repeats(rows)) for outcome in outcomes]
        chances = np.empty((len(outcomes), len(rows), len(whole.weights)), dtype=np.float32)
        hidden = np.zeros(len(whole.weights))
        for part in blocks(len(rows), len(hidden), _CELLS_A_SMOOTHING):
            log_repeat = _pointwise(likelihood, draws, rows[part], learned, chances[:, part])
            hidden += log_repeat.sum(axis=0)
            weights, loo_k[rows[part]] = psis.smooth(whole.log_weights[few] - log_repeat[:, few])
            loo_probability[rows[part]] = np.vecdot(weights, chances[0, part, few])
        posterior, used = whole.reweighted(-hidden), draws
        if posterior is None:
            training = Likelihood(model, pairs.without_repeats(rows))
            posterior = training.posterior(seed, REFIT_DRAWS, whole.proposal(-hidden))
            chances = np.empty((len(outcomes), len(rows), len(posterior.weights)), dtype=np.float32)
            used = model.prepare(posterior.draws)
            _pointwise(likelihood, used, rows, learned, chances)
            refits += 1
        probability[:, rows] = chances @ posterior.weights.astype(np.float32)
        some = resample(posterior.weights, _DRAWS_FOR_MISSES)
        typical = {name: values[..., some] for name, values in used.items()}
        misses[rows] = standardised_misses(model, typical, pairs.take(rows))
    return HeldOut(probability.clip(0, 1), misses, loo_probability, loo_k, refits)


def _pointwise(
    likelihood: Likelihood, draws: Draws, rows: Ints, outcomes: Sequence[Outcome], chances: Column
) -> Floats:
    """Fill in `chances`, and return what each repeat adds to the fit."""
    model, pairs = likelihood.model, likelihood.pairs
    log_repeat = np.empty(chances.shape[1:])
    for part in blocks(len(rows), chances.shape[2]):
        studies = likelihood.studies.take(rows[part])
        estimate_r, se_r = pairs.estimate_r[rows[part], None], pairs.se_r[rows[part], None]
        belief = model.belief(draws, studies)
        log_repeat[part] = belief.log_density_of_repeat(estimate_r, se_r)
        chances[:, part] = [outcome.chance(belief, studies, se_r) for outcome in outcomes]
    log_repeat *= likelihood.weights[rows, None]
    return log_repeat


def standardised_misses(model: PairModel, draws: Draws, pairs: Pairs) -> Floats:
    studies = model.originals(pairs)
    mean, square = np.empty((2, len(pairs)))
    for rows in blocks(len(pairs), draws["band_weights"].shape[1]):
        moments = model.belief(draws, studies.take(rows)).repeat_moments()
        mean[rows], square[rows] = (moment.mean(axis=1) for moment in moments)
    misses: Floats = (pairs.estimate_r - mean) / np.sqrt(square - mean**2 + pairs.se_r**2)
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
