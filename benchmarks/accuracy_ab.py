"""How well `ab` recovers known lifts, from complete archives and from their winners alone.

`python -m benchmarks.accuracy_ab [RUNS]` prints the table of docs/methods/ab.md.
"""

import sys

import numpy as np

import replicast


def heavy(rng, n, scale):
    return scale * rng.standard_t(3, n)


def counts(rng, lift, rate, control_n, treatment_n):
    table = {}
    for prefix in ("", "holdout_"):
        for arm, n, p in (
            ("control", control_n, rate),
            ("treatment", treatment_n, rate * np.exp(lift)),
        ):
            table[f"{prefix}{arm}_n"] = np.broadcast_to(n, len(lift))
            table[f"{prefix}{arm}_successes"] = rng.binomial(n, np.minimum(p, 1), len(lift))
    return table


def means(rng, lift, n):
    table = {}
    for prefix in ("", "holdout_"):
        for arm, mean in (("control", 20), ("treatment", 20 * np.exp(lift))):
            table[f"{prefix}{arm}_n"] = n
            table[f"{prefix}{arm}_mean"] = rng.normal(mean, 60 / np.sqrt(n))
            table[f"{prefix}{arm}_sd"] = 60 * np.sqrt(rng.chisquare(n - 1) / (n - 1))
    return table


def estimates(rng, lift, se):
    draw = {"estimate": rng.normal(lift, se), "holdout_estimate": rng.normal(lift, se)}
    return {**draw, "se": se, "holdout_se": se}


def sizes(rng, n, typical):
    return np.ceil(typical * rng.lognormal(0, 0.7, n)).astype(int)


def world(name, rng, n):
    """The true lifts, and the table that they give."""
    arm, spread = sizes(rng, n, 2000), rng.lognormal(0, 0.5, n)
    match name:
        case "rare successes":
            lift = np.clip(heavy(rng, n, 0.25), -3, 3)
            return lift, counts(rng, lift, 0.006 * spread, arm, arm)
        case "large counts":
            lift = heavy(rng, n, 0.01)
            return lift, counts(rng, lift, 0.05 * spread, 200 * arm, 200 * arm)
        case "high rates":
            lift = np.minimum(heavy(rng, n, 0.012), 0.15)
            return lift, counts(rng, lift, 0.85, arm, arm)
        case "arms of 9 to 1":
            lift = np.clip(heavy(rng, n, 0.2), -3, 3)
            return lift, counts(rng, lift, 0.01 * spread, 9 * arm, arm)
        case "all nulls":
            return np.zeros(n), counts(rng, np.zeros(n), 0.03 * spread, arm, arm)
        case "means, most ideas fail":
            lift = rng.exponential(0.05, n) * rng.choice([-1, 0, 1], n, p=[0.4, 0.45, 0.15])
            return lift, means(rng, lift, 10 * arm)
        case "estimates, Laplace":
            lift = rng.laplace(-0.2, 0.8, n)
            return lift, estimates(rng, lift, 45 / np.sqrt(arm))
        case "estimates, all gains":
            lift = rng.normal(2, 0.5, n)
            return lift, estimates(rng, lift, 80 / np.sqrt(arm))


WORLDS = (
    "rare successes",
    "large counts",
    "high rates",
    "arms of 9 to 1",
    "all nulls",
    "means, most ideas fail",
    "estimates, Laplace",
    "estimates, all gains",
)


def one_run(name, n, winners_only, seed):
    lift, table = world(name, np.random.default_rng([seed, n]), n)
    result = replicast.ab(table, winners_only=winners_only, seed=seed)
    won, forecast = result.winner, result.forecast
    if not won.any():
        return None
    truth = lift[won].mean()
    return (
        result.winners.claimed,
        truth,
        forecast.value,
        forecast.low <= truth <= forecast.high,
        np.mean(((result.lift.low <= lift) & (lift <= result.lift.high))[won]),
        result.holdout_score.expected_confirmed / won.sum(),
        result.holdout_score.confirmed / won.sum(),
        result.to_dict()["prior"]["basis"] == "detected-winners",
    )


def main(runs=100):
    print("| World | Tests | Learned from | Claimed | True | Forecast | Mean covered |", end="")
    print(" Each covered | Confirmed: forecast | Confirmed |\n" + "|---" * 10 + "|")
    false_alarms = 0
    for name in WORLDS:
        for n, winners_only in ((100, False), (2000, False), (2000, True)):
            done = [run for seed in range(runs) if (run := one_run(name, n, winners_only, seed))]
            mean = np.mean(done, axis=0)
            false_alarms += round(mean[7] * len(done))
            cells = [f"{x:.3f}" for x in mean[:3]] + [f"{x:.0%}" for x in mean[3:7]]
            basis = "winners" if winners_only else "all"
            print(f"| {name} | {n:,} | {basis} | {' | '.join(cells)} |", flush=True)
    print(f"\nComplete archives mistaken for winners alone: {false_alarms}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
