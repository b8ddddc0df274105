"""Whether the intervals of `ab` hold in simulated archives, those that break its assumptions too.

`python -m benchmarks.worlds_ab [RUNS [SEED]]` prints the table of docs/methods/ab.md. There are
RUNS archives of 10,000 tests in each world, twice as many of 1,000, and four times as many of 100.
"""

import sys
from dataclasses import dataclass

import numpy as np

import replicast

LIFTS = {
    "normal": lambda rng, n: rng.normal(0, 1, n),
    "weak": lambda rng, n: rng.normal(0, 0.5, n),
    "heavy": lambda rng, n: 0.7 * rng.standard_t(2.5, n),
    "zeros": lambda rng, n: rng.normal(0, 1.2, n) * (rng.random(n) < 0.4),
    "failing": lambda rng, n: (
        rng.exponential(1.5, n) * rng.choice([-1, 0, 1], n, p=[0.4, 0.45, 0.15])
    ),
    "one size": lambda rng, n: rng.normal(1.2, 0.1, n),
    "none": lambda rng, n: np.zeros(n),
    "rare hits": lambda rng, n: 2.5 * (rng.random(n) < 0.2),
    "skewed": lambda rng, n: rng.gamma(2, 0.7, n) - 1.6,
    "uniform": lambda rng, n: rng.uniform(-1, 2.5, n),
}
"""In units of a typical test's standard error."""


@dataclass(frozen=True)
class World:
    lifts: str = "normal"
    successes: float | None = None
    """Expected in a typical arm. Without them, the table holds estimates."""
    rate: float = 0.02
    rates: float = 0.0
    """The sd of the log of the control's rate."""
    spread: float = 0.5
    """The sd of the log of the standard errors."""
    sized: float = 0.0
    """Lifts grow as this power of the standard error."""
    kept: float = 1.0
    bar: float = 1.96
    """A test whose z is below `bar` is in the archive with chance `kept`."""
    variants: int = 1
    alike: float = 0.0
    """The share of the lifts' variance that a test's variants have in common."""
    best_only: bool = False
    told: bool = True
    lasting: float = 1.0
    """The share of a lift that does not fade."""
    looks: int = 1
    """A test stops at the first of these at which it wins."""
    gradual: bool = False
    """The bar is blurred, so that there is no step to see."""

    @property
    def options(self):
        return {"variants": self.variants} if self.best_only and self.told else {}

    def draw(self, rng, tests):
        """The true lifts, and a table of that many tests with their holdouts."""
        n, k = int(tests * (1 if self.kept == 1 else 1.5 / max(self.kept, 0.025))), self.variants
        size = rng.lognormal(0, self.spread, (n, 1))
        own, shared = LIFTS[self.lifts](rng, n * k).reshape(n, k), LIFTS[self.lifts](rng, n)
        lift = np.sqrt(1 - self.alike) * own + np.sqrt(self.alike) * shared[:, None]
        lift *= size**self.sized
        if self.successes:
            typical = np.sqrt(2 * (1 - self.rate) / self.successes)
            lift = np.clip(lift * typical, -3, min(3, -0.9 * np.log(self.rate)))
        rate = np.minimum(self.rate * rng.lognormal(0, self.rates, (n, 1)), max(self.rate, 0.04))
        z, table = self._measure(rng, lift, size, rate, self.looks)
        lift *= self.lasting
        table |= {f"holdout_{c}": v for c, v in self._measure(rng, lift, size, rate, 1)[1].items()}
        table |= {"test": np.arange(n)[:, None], "variant": np.arange(k) + 1} if k > 1 else {}
        passes = z.max(axis=1) + self.gradual * rng.normal(0, 0.7, n) > self.bar
        logged = passes | (rng.random(n) < self.kept)
        logged &= logged.cumsum() <= tests
        rows = logged[:, None] & ((z == z.max(axis=1, keepdims=True)) | (not self.best_only))
        if self.best_only:
            rows &= rows.cumsum(axis=1) == 1
        return lift[rows], {c: np.broadcast_to(v, (n, k))[rows] for c, v in table.items()}

    def _measure(self, rng, lift, size, rate, looks):
        if self.successes:
            n = np.ceil(self.successes / self.rate / size**2).astype(int)
            b, a = rng.binomial(n, rate), rng.binomial(n, rate * np.exp(lift))
            variance = 1 / (a + 0.5) + 1 / (b + 0.5) - 2 / (n + 1)
            names = ("control_n", "control_successes", "treatment_n", "treatment_successes")
            z = np.log((a + 0.5) / (b + 0.5)) / np.sqrt(variance)
            return z, dict(zip(names, (n, b, n, a), strict=True))
        noise = rng.normal(size=(looks, *lift.shape)) - rng.normal(size=(looks, *size.shape))
        done = np.arange(1, looks + 1)[:, None, None] / looks
        estimates = lift + size * noise.cumsum(axis=0) / np.sqrt(2 * looks) / done
        ses = np.broadcast_to(size / np.sqrt(done), estimates.shape)
        stop = ((estimates > 1.96 * ses) | (done == 1)).argmax(axis=0)[None]
        estimate, se = (np.take_along_axis(each, stop, 0)[0] for each in (estimates, ses))
        return estimate / se, {"estimate": estimate, "se": se}


WORLDS = {
    "Complete": World(),
    "Heavy tails": World("heavy"),
    "60% exactly zero": World("zeros"),
    "No lift at all": World("none"),
    "Nearly one size": World("one size"),
    "Tiny counts, heavy tails": World("heavy", successes=10, rate=0.005, rates=0.4),
    "Half of the losers kept": World(kept=0.5),
    "A quarter kept": World(kept=0.25),
    "Sized for the hoped-for lift": World(sized=1, spread=0.7),
    "Four variants": World("zeros", variants=4),
    "Best of four, declared": World(variants=4, best_only=True),
    # Worlds with a star played no part in choosing the method.
    "Most ideas fail, high rates*": World("failing", successes=3000, rate=0.7),
    "Skewed, sized, a third kept*": World("skewed", sized=0.8, kept=0.33),
    "Tiny counts, a quarter kept": World("skewed", successes=8, rate=0.01, rates=0.3, kept=0.25),
    "Small counts, winners alone": World("heavy", successes=20, rate=0.013, rates=0.5, kept=0),
    "Three alike variants, sized, half kept": World(
        "uniform", variants=3, alike=0.4, sized=0.6, kept=0.5
    ),
    "Best of three, counts, half kept*": World(
        "failing", successes=200, variants=3, best_only=True, kept=0.5
    ),
    # No archive can show these faults; only holdouts can.
    "Losers dropped gradually*": World(kept=0.2, gradual=True),
    "Best of four, undeclared*": World(variants=4, best_only=True, told=False),
    "Five looks*": World(looks=5),
    "Lifts fade by a fifth": World(lasting=0.8),
}


def one_run(world, tests, seed):
    """Whether the mean is covered, the grade is high, and so on; None without a winner."""
    lift, table = world.draw(np.random.default_rng([seed, tests]), tests)
    result = replicast.ab(table, seed=seed, **world.options)
    if not (won := result.winner).any():
        return None
    return (
        result.forecast.low <= lift[won].mean() <= result.forecast.high,
        result.confidence.grade == "high",
        np.mean(((result.lift.low <= lift) & (lift <= result.lift.high))[won]),
        np.mean(result.prob_positive[won] - (lift[won] > 0)),
    )


def main(runs=3, seed=1000):
    print("| World | 100 tests | 1,000 | 10,000 | Each lift | Chance of a gain | Graded high |")
    print("|---" * 7 + "|")
    for name, world in WORLDS.items():
        sizes = [
            np.array([run for at in range(count) if (run := one_run(world, tests, seed + at))])
            for tests, count in ((100, 4 * runs), (1000, 2 * runs), (10_000, runs))
        ]
        covered, high, each, _ = np.vstack(sizes).T
        cells = [f"{size[:, 0].mean():.0%}" for size in sizes]
        cells += [f"{each.mean():.0%}", f"{max(size[:, 3].mean() for size in sizes):+.2f}"]
        cells.append(f"{covered @ high:.0f} of {high.sum():.0f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
