"""Learning the prior from an archive, with what the archive shows of its own making.

Besides the weights it is unknown which losers were left out, and how lifts go with a test's
precision. Each unknown gets a posterior from its profile likelihood. Every replicate draws them
from there, and fits the weights to a Bayesian bootstrap of the tests.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate
from replicast.experiments.models.cells import Bar, Cells, Filters
from replicast.experiments.models.mixture import Mixture
from replicast.experiments.models.prior import LiftPrior, Scale, Trend
from replicast.experiments.models.trials import CountTrials, Trials
from replicast.numerics.arrays import Floats, Ints
from replicast.numerics.tails import critical_z
from replicast.numerics.weighted import normalise, resample

_REPLICATES, _TRENDS = 128, 8
_LOG_KEPT = np.array([-7, -4, -2.6, -1.7, -1.0, -0.45, 0])
_POWERS = np.linspace(-0.25, 1.25, 7)
_TILTS = np.array([0, 0.03, 0.1, 0.25, 0.5, 0.75, 0.999])
# In units of log-likelihood: how far a fit may fall short of the best one and still be plausible.
_MORE_ZEROS, _ONLY_ZEROS, _BARELY = 1.0, 3.5, 7.0


class Losers(NamedTuple):
    """What an archive shows of the tests that are not in it."""

    prob_missing: float
    bar: Bar
    kept: Estimate
    """The share of the tests that failed the bar and are still in the archive."""


def learn_prior(
    trials: Trials,
    tests: Ints,
    families: Ints,
    scale: Scale,
    *,
    critical: float,
    threshold: float | None,
    complete: bool,
    variants: int,
    level: float,
    seed: int,
) -> tuple[LiftPrior, Losers | None]:
    """With a `threshold` of z, the trials are all winners. The rest is as an `Archive` has it."""
    rng, is_whole = np.random.default_rng(seed), threshold is None
    bars = _usual_bars(critical) if threshold is None else {Bar(threshold): 1.0}
    filters = Filters(np.zeros(_REPLICATES, np.intp), np.full(_REPLICATES, float(is_whole)))
    fit = Mixture.start(trials, Cells(trials, list(bars)), filters.typical, variants).settled(3)
    losers, worth = None, np.ones(len(trials))
    if is_whole and not complete:
        fit, (filters, missing, null_odds), worth = _find_filter(fit, bars, trials.z, tests)
        bar = fit.cells.bars[fit.filter.bars[0]]
        losers = Losers(missing, bar, Estimate.from_draws(filters.kept, level))
        fit, filters = fit.settled(2), filters.take(rng.permutation(_REPLICATES))
    trends = _draw_trends(fit, _POWERS)
    fit = replace(fit, trend=Trend(*trends.mean(axis=0))).settled().sharpened()
    if losers is None:
        null_odds = fit.height_of_null(fit.filter)[0] - fit.height

    trends = np.tile(trends, (_REPLICATES // _TRENDS, 1))
    counts = _bootstrap(fit.cells, families, worth, rng)
    imagined = rng.gamma(fit.imagined, size=(_REPLICATES, len(fit.imagined)))
    weights = np.empty(imagined.shape)
    for trend in np.unique(trends, axis=0):
        rows = (trends == trend).all(axis=1)
        weights[rows], _ = replace(fit, trend=Trend(*trend)).solve(
            filters.take(rows), counts[rows], imagined[rows]
        )
    # Free weights find some small lifts even in pure noise, so fits with exact zeros stand in for
    # some replicates: the more of them, the better "no lift at all" fits.
    cautious, null = _with_more_zeros(fit, filters)
    cautious = null if null_odds > -_ONLY_ZEROS else cautious
    weights[: max(_TRENDS, round(0.8 * _REPLICATES * special.expit(2 + null_odds)))] = cautious
    if null_odds > -_BARELY:
        weights[:_TRENDS] = null
    prior = LiftPrior(
        means=fit.means,
        sds=fit.sds,
        replicates=fit.of_variants(weights),
        scale=scale,
        tests=len(np.unique(tests)),
        threshold=threshold,
        se_range=fit.se_range,
        trends=trends,
        lacks_losers=losers is not None and losers.prob_missing > 0.8,
        cautious=fit.of_variants(cautious),
    )
    return prior, losers


def _usual_bars(critical: float) -> dict[Bar, float]:
    """Where teams draw the line, with each one's share of the archives that lack losers."""
    others = (0.0, critical_z(0.2), critical_z(0.1), critical_z(0.05), critical_z(0.01))
    bars = {Bar(critical): 0.65, Bar(critical, two_sided=True): 0.15}
    return bars | {Bar(z): 0.05 for z in others if abs(z - critical) > 0.1}


def _find_filter(
    fit: Mixture, bars: dict[Bar, float], z: Floats, tests: Ints
) -> tuple[Mixture, tuple[Filters, float, float], Floats]:
    """The fit through the typical filter, `_draw_filters`, and what each variant counts for."""
    worth = np.ones(len(z))
    fit = replace(fit, trend=Trend(*_draw_trends(fit, _POWERS[1::2]).mean(axis=0))).settled()
    for again in (True, False, False):
        drawn = filters, missing, _ = _draw_filters(fit, np.array(list(bars.values())))
        fit = replace(fit, filter=filters.typical)
        thinned = _thinned(z, tests, fit.cells.bars[fit.filter.bars[0]], fit.filter.kept[0], worth)
        # Thinning makes a step of its own, so it waits until a real one is beyond doubt.
        is_stale = missing > 0.95 and np.abs(thinned - worth).max() > 0.02
        if is_stale:
            worth = thinned
            fit = replace(fit, counts=np.bincount(fit.cells.of_test, worth).astype(float))
        if again and missing > 0.5:
            # The first trend took the archive for complete, and has hidden part of the step.
            fit = replace(fit, trend=Trend(*_draw_trends(fit, _POWERS).mean(axis=0))).settled()
        elif not is_stale:
            break
    return fit, drawn, worth


def _draw_filters(fit: Mixture, shares: Floats) -> tuple[Filters, float, float]:
    """A filter for each replicate, the chance of any at all, and the log odds of no lift at all.

    Before the data, two archives in three are complete. The others keep any share of their losers.
    """

    def each_bar(kept: Floats) -> Filters:
        bars = np.arange(len(shares)).repeat(len(kept))
        return Filters(np.append(bars, 0), np.append(np.tile(kept, len(shares)), 1))

    _, heights = fit.solve(each_bar(np.exp(_LOG_KEPT[:-1])))
    whole, points = heights[-1], np.square(np.arange(3, 100) / 100)
    profiles = [
        _between(_LOG_KEPT, np.append(row, whole), np.log(points))
        for row in heights[:-1].reshape(len(shares), -1)
    ]
    log_prior = np.log(np.append(shares.repeat(len(points)) / shares.sum() / len(points), 2))
    odds, every = log_prior + np.append(profiles, whole), each_bar(points)
    null = special.logsumexp(log_prior + fit.height_of_null(every)) - special.logsumexp(odds)
    posterior = normalise(odds)
    return every.take(resample(posterior, _REPLICATES)), float(1 - posterior[-1]), float(null)


def _draw_trends(fit: Mixture, powers: Floats) -> Floats:
    """As (draws, 2). Before the data, each part of a trend is 0 in half of all archives."""
    least, typical, most = fit.se_range
    trends = np.zeros((_TRENDS, 2))
    if most < 1.2 * least:
        return trends
    # Lifts change a total of successes enough to matter only where successes are few.
    if isinstance(fit.cells.trials, CountTrials) and typical > 0.1:
        heights: list[float] = []
        while len(heights) < 3 or (len(heights) < len(_TILTS) and heights[-1] > max(heights) - 2):
            trend = Trend(fit.trend.power, _TILTS[len(heights)])
            heights.append(replace(fit, trend=trend).height)
        trends[:, 1] = _draw(_TILTS[: len(heights)], heights)[[3, 5, 0, 7, 6, 1, 2, 4]]
    # With a strong tilt, the tests are of one size, and their standard errors differ by luck.
    if (tilt := trends[:, 1].mean()) < 0.4:
        heights = [replace(fit, trend=Trend(power, tilt)).height for power in powers]
        trends[:, 0] = _draw(powers, heights)
    return trends


def _draw(grid: Floats, heights: list[float]) -> Floats:
    points = np.append(0, np.linspace(grid[0], grid[-1], 300))
    odds = _between(grid, np.array(heights), points)
    odds[1:] -= np.log(300)
    return points[resample(normalise(odds), _TRENDS)]


def _between(grid: Floats, heights: Floats, points: Floats) -> Floats:
    """A profile log-likelihood at `points`, from the parabola through the nearest three values."""
    middle = np.abs(points[:, None] - grid).argmin(axis=1).clip(1, len(grid) - 2)
    three = middle + np.array([[-1], [0], [1]])
    (a, b, c), (left, centre, right) = grid[three], heights[three]
    slope = (centre - left) / (b - a)
    bend = ((right - centre) / (c - b) - slope) / (c - a)
    found: Floats = left + (points - a) * (slope + bend * (points - b))
    return found


def _thinned(z: Floats, tests: Ints, bar: Bar, kept: float, worth: Floats) -> Floats:
    """What each variant counts for, so that all losers look to have passed one filter.

    A loser is sure of its place if another variant of its test won. Such losers, at their present
    `worth`, are part of the share `kept`.
    """
    fails = bar.fails(z)
    sheltered = fails & (np.bincount(tests, ~fails)[tests] > 0)
    near = fails & (z > bar.z - 0.5)
    if not (sheltered & near).any():
        return np.where(sheltered, kept, 1)
    part, was = kept * np.average(sheltered[near], weights=worth[near]), worth[sheltered][0]
    return np.where(sheltered, np.clip((kept - part) / max(1 - part / was, 0.1), 1e-3, 1), 1)


def _bootstrap(cells: Cells, families: Ints, worth: Floats, rng: np.random.Generator) -> Floats:
    """The cells' counts when each test, with its variants and reruns, has a random weight."""
    is_alone = np.bincount(families)[families] == 1
    size = len(cells.counts)
    counts = rng.gamma(np.bincount(cells.of_test, is_alone), size=(_REPLICATES, size))
    names, family = np.unique(families[~is_alone], return_inverse=True)
    places, worth = cells.of_test[~is_alone], worth[~is_alone]
    for row in counts if len(names) else ():
        row += np.bincount(places, rng.exponential(size=len(names))[family] * worth, size)
    return counts


def _with_more_zeros(fit: Mixture, filters: Filters) -> tuple[Floats, Floats]:
    """The plausible weights with the most lifts of exactly zero, and those with little else."""
    size = fit.counts.sum()
    imagined = np.zeros((14, len(fit.imagined)))
    imagined[1:-1, 0] = np.sqrt(size) * np.geomspace(0.03, 3, 12)
    imagined[-1], imagined[-1, 0] = fit.imagined, 10 * size
    strict = np.argsort(filters.kept, kind="stable")[_REPLICATES // 4]
    weights, heights = fit.solve(filters.take(np.full(len(imagined), strict)), imagined=imagined)
    return weights[np.flatnonzero(heights > heights.max() - _MORE_ZEROS)[-1]], weights[-1]
