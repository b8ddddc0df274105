"""What would an audit find, in a world whose truth is known?"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Unpack

import numpy as np

from replicast.core.account import Account
from replicast.core.estimates import Columns, Records
from replicast.core.findings import Findings
from replicast.core.options import Common, Options, refuse_given
from replicast.core.parallel import all_cores, run_tasks
from replicast.errors import InputError
from replicast.literature.models.recovery import (
    METHODS,
    RATES,
    SCENARIO_METHODS,
    SCENARIOS,
    Score,
    audit_run,
    audit_scenarios,
)
from replicast.literature.models.worlds import ALPHA, World, as_printed
from replicast.numerics.arrays import Bools, Floats
from replicast.numerics.tails import critical_z
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.spelling import spelled
from replicast.verbs.analysis import analysis

if TYPE_CHECKING:
    from replicast.render.figures.canvas import Canvas

PARTICIPANTS = 100
_SE: float = 2 / PARTICIPANTS**0.5
"""Of Cohen's d, for two groups of equal size."""
# For each kind of world, the options that it takes and their defaults where World has none.
_KINDS: dict[str, dict[str, Any]] = {
    "literature": {"n": 1000, "runs": 1} | dict.fromkeys(asdict(World())),
    "scenarios": {"n": 10_000, "runs": 101, "mean": None, "sd": None},
    "filter": {"n": 400, "null_share": 0.4, "mean": 1.25, "sd": 0.5, "publication": None},
}
_SIZES = {"literature": (20, 10**7), "scenarios": (100, 10**6), "filter": (1, 10**6)}
_MOST_RUNS = 100_000
_RUNS_WORTH_WORKERS = 100


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class SimulatedLiterature(Result):
    """Simulated literatures, and what audits of them found. Its table is the first literature.

    Attributes
    ----------
    world
        The settings, and their `truth`: `err`, `edr` and `false_discovery_rate`.
    scores
        By method and then rate: `mean`, `rmse`, `coverage` and `width`.
    """

    world: World
    n: int
    _findings: Findings
    _estimates: Floats
    """(runs, METHODS, RATES, 3): value, low and high."""

    @property
    def scores(self) -> dict[str, dict[str, Score]]:
        return {
            method: {
                rate: Score.of(self._estimates[:, row, column], self.world.truth[column])
                for column, rate in enumerate(RATES)
            }
            for row, method in enumerate(METHODS)
            if len(self._estimates)
        }

    def _answer(self) -> Mapping[str, Any]:
        return {
            "world": asdict(self.world),
            "truth": self.world.truth,
            "significant": self.n,
            "published": len(self._findings),
            "runs": len(self._estimates),
            "scores": self.scores,
        }

    def _table(self) -> Columns:
        return as_printed(self._findings)

    def _summary(self) -> Summary:
        from replicast.literature.words.simulate import describe_literature

        return describe_literature(self)

    def _figures(self) -> Figures:
        from replicast.literature.figures.simulate import recovery

        return {"recovery": partial(recovery, self)} if len(self._estimates) else {}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Scenarios(Result):
    """Estimates of the false discovery rate, under four ways of printing p-values.

    Attributes
    ----------
    true_rates
        From 0 to 1.
    estimates
        By true rate, scenario (A to D) and method (zcurve, zcurve-classic, jager-leek).
    bias, rmse
        By scenario and method.
    """

    world: World
    n: int
    true_rates: Floats
    estimates: Floats

    @property
    def bias(self) -> Floats:
        return np.asarray(self.estimates.mean(axis=0) - self.true_rates.mean())

    @property
    def rmse(self) -> Floats:
        errors = self.estimates - self.true_rates[:, None, None]
        return np.asarray(np.sqrt(np.square(errors).mean(axis=0)))

    def _answer(self) -> Mapping[str, Any]:
        scores = {
            scenario: {
                method: {"rmse": self.rmse[row, column], "bias": self.bias[row, column]}
                for column, method in enumerate(SCENARIO_METHODS)
            }
            for row, scenario in enumerate(SCENARIOS)
        }
        return {"significant": self.n, "scores": scores, "estimates": Records(self._table())}

    def _table(self) -> Columns:
        rates, scenarios = zip(*product(self.true_rates.tolist(), SCENARIOS), strict=True)
        by_method = zip(SCENARIO_METHODS, self.estimates.reshape(len(rates), -1).T, strict=True)
        return {"scenario": scenarios, "true_rate": rates, **dict(by_method)}

    def _summary(self) -> Summary:
        from replicast.literature.words.simulate import describe_scenarios

        return describe_scenarios(self)

    def _figures(self) -> Figures:
        from replicast.literature.figures.simulate import scenarios

        return {"scenarios": partial(scenarios, self)}


class Averages(NamedTuple):
    """NaN without a study."""

    studies: int
    found: float
    true: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ToyWorld(Result):
    """Honest studies, and the publication filter that inflates their effect.

    Attributes
    ----------
    true, found
        Each study's effect, as Cohen's d.
    published
        Whether it appeared.
    """

    world: World
    true: Floats
    found: Floats
    published: Bools
    threshold: float = critical_z(ALPHA) * _SE

    def averages(self, *, published: bool, first: int | None = None) -> Averages:
        """Over all, or only the published, of the `first` studies."""
        rows = np.flatnonzero((self.published | (not published))[:first])
        if not len(rows):
            return Averages(0, np.nan, np.nan)
        return Averages(len(rows), float(self.found[rows].mean()), float(self.true[rows].mean()))

    def _answer(self) -> Mapping[str, Any]:
        return {
            "all": self.averages(published=False),
            "published": self.averages(published=True),
            "studies": Records(self._table()),
        }

    def _table(self) -> Columns:
        return {
            "study": np.arange(1, len(self.found) + 1),
            "true_effect": self.true,
            "estimate": self.found,
            "se": np.full(len(self.found), _SE),
            "published": self.published,
        }

    def _summary(self) -> Summary:
        from replicast.literature.words.simulate import describe_toy_world

        return describe_toy_world(self)

    def _figures(self) -> Figures:
        from replicast.literature.figures.simulate import piles, stills

        return {"filter": partial(piles, self), "contact-sheet": partial(stills, self)}

    def _animation(self) -> Iterable["Canvas"]:
        from replicast.literature.figures.simulate import frames

        return frames(self)


@analysis
def simulate(
    kind: Literal["literature", "scenarios", "filter"] = "literature",
    /,
    *,
    n: int | None = None,
    runs: int | None = None,
    null_share: float | None = None,
    mean: float | None = None,
    sd: float | None = None,
    df: float | None = None,
    publication: float | None = None,
    per_paper: int | None = None,
    correlation: float | None = None,
    decimals: int | None = None,
    rounded: float | None = None,
    ceilings: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **common: Unpack[Common],
) -> SimulatedLiterature | Scenarios | ToyWorld:
    """What would an audit find, in a world whose truth is known?

    Example: replicast simulate --n 300 --rounded 0.5 --runs 20

    Parameters
    ----------
    kind
        literature: p-values as journals print them, and how well an audit recovers the truth.
        scenarios: the four of Schimmack and Bartoš (2023). filter: a toy world in which
        publishing only significant results inflates the effect.
    n
        Significant results in a literature (1,000; for scenarios, 10,000), or studies behind the
        filter (400).
    runs
        Literatures to audit (1), or true rates in the scenarios (101).
    null_share
        Share of the tests run that have no effect (0.3; for filter, 0.4).
    mean
        Mean of the real effects, in standard errors (2; for filter, 1.25).
    sd
        Their spread, as a gamma distribution (1.41; for filter, 0.5).
    df
        Make the tests t-tests with these degrees of freedom.
    publication
        Chance that a non-significant result is published (0).
    per_paper
        Mean number of significant results in a paper, all tests of one effect (1).
    correlation
        Correlation of the errors within a paper (0.5).
    decimals
        Print p to this many decimals, and smaller values as a bound like <.001.
    rounded
        Share of p printed to two decimals (0).
    ceilings
        Share of p printed as the nearest of <.05, <.01 and <.001 (0).
    workers
        Processes to use. By default all cores from 100 runs.
    scheduler
        Address of a dask scheduler.

    Returns
    -------
    SimulatedLiterature, Scenarios or ToyWorld

    Examples
    --------
    >>> round(replicast.simulate(n=100, null_share=0.3).world.truth.err, 2)
    0.66
    """
    given = {k: v for k, v in locals().items() if k in _KINDS["literature"] and v is not None}
    options = Options(**common)
    refuse_given(f"to {kind}", **{name: True for name in given if name not in _KINDS[kind]})
    if (per_paper or 1) == 1:
        refuse_given(f"without {spelled('per_paper')}", correlation=correlation)
    settings = {name: value for name, value in (_KINDS[kind] | given).items() if value is not None}
    size, count = settings.pop("n"), settings.pop("runs", 0)
    _check_count("n", size, *_SIZES[kind])
    _check_count("runs", count, 2 if kind == "scenarios" else 0, _MOST_RUNS)
    world, level, seed = World(**settings), options.level, options.seed
    if kind == "filter":
        refuse_given("to filter", workers=workers, scheduler=scheduler)
        return _run_studies(world, size, options)
    if workers is None:
        workers = all_cores() if count >= _RUNS_WORTH_WORKERS else 1

    def each_run(work: Callable[[int], Floats]) -> Floats:
        found = []
        for done in run_tasks(work, range(count), workers=workers, scheduler=scheduler):
            found.append(done)
            if options.progress:
                options.progress(len(found), count)
        return np.array(found)

    shared: dict[str, Any] = {"world": world, "n": size, "level": level}
    if kind == "scenarios":
        rates = np.round(np.linspace(0, 1, count), 10)
        found = each_run(partial(audit_scenarios, world, size, rates, seed))
        return Scenarios(
            true_rates=rates, estimates=found, account=Account("", size * count), **shared
        )
    first = world.publish(size, np.random.default_rng([seed, 0]))
    found = each_run(partial(audit_run, world, size, level, seed))
    return SimulatedLiterature(_findings=first, _estimates=found, account=first.account, **shared)


def _check_count(option: str, count: int, least: int, most: int) -> None:
    if not least <= count <= most:
        remedy = f"Give a whole number from {least} to {most:,}."
        raise InputError(f"is {count:,}. {remedy}", option=option)


def _run_studies(world: World, n: int, options: Options) -> ToyWorld:
    """A study appears if it is significant in the hoped-for direction, or else by luck."""
    rng = np.random.default_rng(options.seed)
    effects, shares = world.kinds
    true = rng.choice(effects, n, p=shares)
    z = true + rng.normal(size=n)
    return ToyWorld(
        world=world,
        true=true * _SE,
        found=z * _SE,
        published=(z > critical_z(ALPHA)) | (rng.random(n) < world.publication),
        account=Account("", n),
        level=options.level,
    )
