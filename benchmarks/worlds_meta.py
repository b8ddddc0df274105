"""How often `meta`'s default 95% intervals hold the truth, in worlds that break its assumptions."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

import replicast

Z = 1.959964
SIZES = (5, 20, 100)
REPEATS = 200


class World(NamedTuple):
    mean: float
    tau: float
    publish: Callable
    """From a generator, true effects and standard errors to a table of what is published."""
    is_skewed: bool = False

    def effects(self, rng, count):
        standard = rng.exponential(size=count) - 1 if self.is_skewed else rng.normal(size=count)
        return self.mean + self.tau * standard


def honest(rng, effect, se):
    return {"estimate": rng.normal(effect, se), "se": se}


def filtered(rng, effect, se, *, others):
    """Significant positive results are published, and a share of the others."""
    estimate = rng.normal(effect, se)
    kept = (estimate > Z * se) | (rng.random(len(se)) < others)
    return {"estimate": estimate[kept], "se": se[kept]}


def graded(rng, effect, se):
    """The chance of publication rises smoothly with z, as no model of the average has it."""
    estimate = rng.normal(effect, se)
    kept = rng.random(len(se)) < 0.05 + 0.95 / (1 + np.exp(-2 * (estimate / se - 1.5)))
    return {"estimate": estimate[kept], "se": se[kept]}


def hacked(rng, effect, se, *, looks, outcomes):
    """Authors try correlated outcomes, then add data. Failing that, they report the first."""
    sizes = 1 + 0.25 * np.arange(looks)
    steps = rng.normal(size=(len(se), looks, outcomes + 1))
    steps = (steps[..., :1] + steps[..., 1:]) * np.sqrt(np.diff(sizes, prepend=0) / 2)[:, None]
    errors = (se[:, None] / np.sqrt(sizes)).repeat(outcomes, axis=1)
    noise = (steps.cumsum(axis=1) / sizes[:, None]).reshape(len(se), -1)
    tried = effect[:, None] + se[:, None] * noise
    chosen = np.arange(len(se)), (tried > Z * errors).argmax(axis=1)
    return {"estimate": tried[chosen], "se": errors[chosen]}


def dependent(rng, effect, se, *, others=1.0):
    """One to six effects a paper, on one sample. A filter looks at the paper's first."""
    paper = np.repeat(np.arange(len(se)), rng.integers(1, 7, len(se)))
    noise = (rng.normal(size=len(se))[paper] + rng.normal(size=len(paper))) / np.sqrt(2)
    estimate = effect[paper] + se[paper] * noise
    first = estimate[np.searchsorted(paper, np.arange(len(se)))]
    kept = ((first > Z * se) | (rng.random(len(se)) < others))[paper]
    return {"paper": paper[kept], "estimate": estimate[kept], "se": se[paper][kept]}


def with_outlier(rng, effect, se):
    table = honest(rng, effect, se)
    table["estimate"][0] += 2
    return table


WORLDS = {
    "no filter, no effect": World(0, 0.1, honest),
    "no filter, small effect": World(0.15, 0.1, honest),
    "no filter, equal effects": World(0.35, 0, honest),
    "no filter, varied effects": World(0.4, 0.25, honest),
    "no filter, skewed effects": World(0.3, 0.25, honest, is_skewed=True),
    "no filter, large effect": World(0.9, 0.15, honest),
    "only significant, no effect": World(0, 0, partial(filtered, others=0)),
    "filter, no effect": World(0, 0.15, partial(filtered, others=0.05)),
    "only significant, real effect": World(0.3, 0.1, partial(filtered, others=0)),
    "filter, real effect": World(0.3, 0.15, partial(filtered, others=0.2)),
    "mild filter, real effect": World(0.2, 0.15, partial(filtered, others=0.6)),
    "graded filter, real effect": World(0.2, 0.15, graded),
    "graded filter, large effect": World(0.7, 0.25, graded),
    "p-hacking, no effect": World(0, 0, partial(hacked, looks=4, outcomes=3)),
    "p-hacking, real effect": World(0.25, 0.1, partial(hacked, looks=4, outcomes=3)),
    "optional stopping, real effect": World(0.3, 0.1, partial(hacked, looks=6, outcomes=1)),
    "dependent effects": World(0.3, 0.2, dependent),
    "dependent effects, filter": World(0.2, 0.15, partial(dependent, others=0.2)),
    "an outlier": World(0.3, 0.1, with_outlier),
}


def literature(world: World, studies: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The first `studies` studies to be published, with 20 to 200 people an arm."""
    se = np.sqrt(2 / np.exp(rng.uniform(np.log(20), np.log(200), 100 * studies + 1000)))
    table = world.publish(rng, world.effects(rng, len(se)), se)
    table.setdefault("paper", np.arange(len(table["se"])))
    kept = np.unique(table["paper"], return_inverse=True)[1] < studies
    return {name: column[kept] for name, column in table.items()}


def trial(world: World, studies: int, rng: np.random.Generator) -> list[float]:
    result = replicast.meta(literature(world, studies, rng), scale="difference")
    pool, new = result.pools[0], world.effects(rng, 200)
    mean, face, span = pool.adjusted.mean, pool.face_value, pool.adjusted.prediction
    holds = [estimate.low <= world.mean <= estimate.high for estimate in (mean, face)]
    inside = ((span.low <= new) & (new <= span.high)).mean()
    return [*holds, inside, mean.high - mean.low, mean.value, result.confidence.grade == "high"]


def main(repeats: int = REPEATS, seed: int = 2) -> None:
    rng = np.random.default_rng(seed)
    names = ("studies", "adjusted", "face", "new", "width", "bias", "high", "of those")
    print(f"{'world':32}" + "".join(f"{name:>9}" for name in names))
    for name, world in WORLDS.items():
        for studies in SIZES:
            found = np.array([trial(world, studies, rng) for _ in range(repeats)])
            figures = found[:, :5].mean(axis=0) - [0, 0, 0, 0, world.mean]
            high = found[found[:, 5] > 0, 0]
            among = f"{len(high):9}" + (f"{high.mean():9.3f}" if len(high) else "")
            print(
                f"{name:32}{studies:9}" + "".join(f"{x:9.3f}" for x in figures) + among, flush=True
            )
