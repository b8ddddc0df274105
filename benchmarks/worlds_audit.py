"""How often an audit holds the truth, in worlds that keep and that break its assumptions.

`python -m benchmarks.worlds_audit [honest|broken|alarms [RUNS]]` prints Markdown. Each part takes
a few minutes of one core.
"""

import sys
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

import replicast
from replicast.literature.models.recovery import Score
from replicast.literature.models.shape_tests import shape_tests
from replicast.literature.models.worlds import World
from replicast.literature.models.zcurve.classic import fit_classic
from replicast.literature.models.zcurve.default import fit_zcurve
from replicast.numerics.tails import critical_z, p_from_z

SEED = 2028
CRITICAL = critical_z(0.05)


@dataclass(frozen=True)
class Lab:
    """Runs tests one by one, with none of the audit's own mathematics."""

    nulls: float = 0.3
    mean: float = 2.0
    sd: float = 1.41
    levels: tuple[float, ...] = (0.05,)
    """Each test must pass one of these, drawn evenly. A level of 1 passes everything."""
    looks: int = 1
    """The test stops at the first significant one of so many evenly spaced looks."""
    outcomes: int = 1
    """The best of so many outcomes, correlated at .3, is reported."""
    flexible: float = 1.0
    """The share of tests that use their looks or outcomes."""
    df: float | None = None
    df_given: bool = True
    tails: int = 2

    def run(self, count, rng):
        """Each test's statistic, its own p, its chance to repeat, its power, and if it appears."""
        effect = np.full(count, self.mean)
        if self.sd:
            effect = rng.gamma((self.mean / self.sd) ** 2, self.sd**2 / self.mean, count)
        effect[rng.random(count) < self.nulls] = 0
        rows, flexible = np.arange(count), rng.random(count) < self.flexible
        steps = np.arange(1, self.looks + 1)
        means = effect[:, None] * np.sqrt(steps / self.looks)
        tries = means + rng.normal(size=means.shape).cumsum(axis=1) / np.sqrt(steps)
        stops = ((np.abs(tries) > CRITICAL) & flexible[:, None]) | (steps == self.looks)
        statistic, effect = (part[rows, stops.argmax(axis=1)] for part in (tries, means))
        if self.outcomes > 1:
            own = rng.normal(0, 0.7**0.5, (count, self.outcomes))
            tries = (effect + rng.normal(0, 0.3**0.5, count))[:, None] + own
            statistic = tries[rows, np.abs(tries).argmax(axis=1) * flexible]
        needed, p = critical_z(0.1 / self.tails), p_from_z(statistic)
        if self.tails == 1:
            p = special.ndtr(-statistic)
        if self.df:
            scale, again = np.sqrt(rng.chisquare(self.df, (2, count)) / self.df)
            statistic = statistic / scale
            p, needed = (
                2 * special.stdtr(self.df, -np.abs(statistic)),
                special.stdtrit(self.df, 0.975) * again,
            )
        repeats = special.ndtr(effect - needed)
        power = repeats + special.ndtr(-effect - needed) * (self.tails == 2)
        return statistic, p, repeats, power, p <= rng.choice(self.levels, count)

    @cached_property
    def truth(self):
        _, p, repeats, power, shown = self.run(500_000, np.random.default_rng(0))
        return repeats[shown & (p < 0.05)].mean(), power.mean()

    def table(self, n, rng):
        """What appears, up to the nth significant result."""
        statistic, p, count = np.empty(0), np.empty(0), 2 * n
        while (p < 0.05).sum() < n:
            more, more_p, _, _, shown = self.run(count := 2 * count, rng)
            statistic, p = np.append(statistic, more[shown]), np.append(p, more_p[shown])
        rows = slice(np.flatnonzero(p < 0.05)[n - 1] + 1)
        if self.df:
            columns = {"estimate": statistic[rows] / 4, "se": np.full(rows.stop, 0.25)}
            return columns | ({"df": np.full(rows.stop, self.df)} if self.df_given else {})
        return {"p": p[rows]} | (
            {"one_tailed": np.full(rows.stop, True)} if self.tails == 1 else {}
        )


HONEST = {
    "one power, z = 1.3": World(null_share=0, mean=1.3, sd=0),
    "one power, z = 2.5": World(null_share=0, mean=2.5, sd=0),
    "one power, z = 4.1": World(null_share=0, mean=4.1, sd=0),
    "heterogeneous": World(),
    "90% nulls": World(null_share=0.9, mean=2.8, sd=0.8),
    "z = 4.1, 20% nulls": World(null_share=0.2, mean=4.1, sd=0),
    "one power, df 10": World(null_share=0, mean=2.17, sd=0, df=10),
    "heterogeneous, df 20": World(df=20),
    "half at two decimals": World(rounded=0.5, publication=0.5),
    "20% ceilings": World(ceilings=0.2),
    "rounded and ceilings": World(decimals=3, rounded=0.2, ceilings=0.2),
    "five results a paper": World(per_paper=5),
}
# A world marked True is truthfully declared complete.
BROKEN = {
    "all at .01": (Lab(levels=(0.01,)), False),
    "nulls, all at .005": (Lab(nulls=1, levels=(0.005,)), False),
    "all genome-wide": (Lab(mean=3, sd=1.5, levels=(5e-8,)), False),
    "half at .01": (Lab(levels=(0.05, 0.01)), False),
    "weak effects, half at .001": (Lab(nulls=0.5, mean=1.5, sd=0.8, levels=(0.05, 0.001)), False),
    "thirds at .05, .01, .001": (Lab(levels=(0.05, 0.01, 0.001)), False),
    "half genome-wide": (Lab(mean=3, sd=1.5, levels=(0.05, 5e-8)), False),
    "one-tailed": (Lab(nulls=0.2, mean=1.8, sd=0.8, tails=1), False),
    "estimates, df 8": (Lab(df=8), False),
    "estimates, df 8 not given": (Lab(df=8, df_given=False, levels=(1,)), True),
    "five looks": (Lab(mean=3, looks=5), False),
    "best of three outcomes": (Lab(outcomes=3), False),
    "some pick outcomes, all reported": (Lab(outcomes=3, flexible=0.3, levels=(1,)), False),
    "graded filter": (Lab(levels=(1, 0.3, 0.1, 0.05)), False),
    "all reported": (Lab(levels=(1,)), False),
    "all reported, declared": (Lab(levels=(1,)), True),
    "one power, declared": (Lab(nulls=0, mean=2.4, sd=0, levels=(1,)), True),
    "90% nulls, df 15, declared": (Lab(nulls=0.9, mean=3, sd=1, df=15, levels=(1,)), True),
}


def honest(runs=250):
    sizes = (50, 300, 3000)
    print_header("World", "ERR coverage", "ERR width", "EDR coverage", "EDR width")
    scores, classic = [], []
    for place, (name, world) in enumerate(HONEST.items()):
        for n in sizes:
            rng = np.random.default_rng([SEED, place, n])
            samples = [world.publish(n, rng) for _ in range(runs)]
            scores.append(score([fit_zcurve(each) for each in samples], world.truth))
            fits = [fit_classic(each, replicates=250) for each in samples[: runs // 4]]
            classic.append(score(fits, world.truth))
        print_row(
            name, *(joined(*cell) for cell in zip(np.transpose(scores[-3:]), FORMS, strict=False))
        )
    for name, table in (("mean", scores), ("mean of the classic fit", classic)):
        print_row(name, *(f"{x:.3f}" for x in np.mean(table, axis=0)[:4]))
    errors = (np.mean(table, axis=0)[4:].round(3) for table in (scores, classic))
    print("\nCells are for n =", sizes, "RMSE of ERR and EDR: {}; classic {}".format(*errors))


def broken(runs=60):
    sizes = (300, 3000)
    print_header(
        "World", "ERR coverage", "EDR coverage", "Filter found", "Graded high", "Coverage if high"
    )
    for place, (name, (lab, complete)) in enumerate(BROKEN.items()):
        cells = []
        for n in sizes:
            rng = np.random.default_rng([SEED, place, n])
            audits = [replicast.audit(lab.table(n, rng), complete=complete) for _ in range(runs)]
            held = np.array(
                [
                    [holds(a.zcurve.err, lab.truth[0]), holds(a.zcurve.edr, lab.truth[1])]
                    for a in audits
                ]
            )
            high = np.array([a.confidence.grade == "high" for a in audits])
            found = np.mean([a.selection_alpha < 0.05 for a in audits])
            cells.append(
                [
                    *held.mean(axis=0),
                    found,
                    high.mean(),
                    held[high].mean(axis=0).min() if high.any() else np.nan,
                ]
            )
        print_row(name, *(joined(cell, ".0%") for cell in np.transpose(cells)))
    print("\nCells are for n =", sizes)


def alarms(runs=400):
    """Each test's false alarms at .05, in the worst of its null worlds."""
    styles = {
        "exact": {},
        "df 15": {"df": 15},
        "rounded, ceilings": {"decimals": 3, "rounded": 0.4, "ceilings": 0.2},
    }
    sizes, rng = (10, 40, 400), np.random.default_rng(SEED)
    print_header("Reports", "p-curve", "Half", "Flatness", "TIVA", "Excess", "Caliper")

    def tested(world, n, everything=False):
        for _ in range(runs):
            findings = world.publish(2 * n if everything else n, rng)
            rows = rng.permutation(len(findings))[:n]
            yield shape_tests(findings.take(rows), 0.05, 0.05, 0)

    for name, style in styles.items():
        world, cells = World(null_share=0, sd=0, **style), []
        weak = replace(world, mean=1.634 if "df" in style else 1.529)
        for n in sizes:
            null = [(t.p_curve.p, t.p_curve.half_p) for t in tested(replace(world, mean=0), n)]
            flat = [t.p_curve.flat_p for t in tested(weak, n)]
            whole = [
                [
                    [test.p for test in t[1:]]
                    for t in tested(replace(world, mean=mean, publication=1), n, True)
                ]
                for mean in (1, 2.2, 3.2)
            ]
            skew, selection = (np.less(p, 0.05).mean(axis=-2) for p in (null, whole))
            cells.append([*skew, np.less(flat, 0.05).mean(), *selection.max(axis=0)])
        print_row(name, *(joined(cell, ".0%") for cell in np.transpose(cells)))
    print("\nCells are for n =", sizes)


FORMS = (".0%", ".2f", ".0%", ".2f")


def score(fits, truth):
    err, edr = (
        Score.of(np.array([getattr(fit, rate) for fit in fits]), true)
        for rate, true in zip(("err", "edr"), truth, strict=False)
    )
    return err.coverage, err.width, edr.coverage, edr.width, err.rmse, edr.rmse


def holds(estimate, truth):
    """A lab's truth is itself simulated, and good to a thousandth."""
    return estimate.low - 1e-3 <= truth <= estimate.high + 1e-3


def joined(values, form):
    return " / ".join(
        "–" if np.isnan(x) else format(x, form).strip("%").removeprefix("0") or "0" for x in values
    )


def print_header(*names):
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parts = {"honest": honest, "broken": broken, "alarms": alarms}
    for part in sys.argv[1:2] or parts:
        parts[part](*map(int, sys.argv[2:]))
