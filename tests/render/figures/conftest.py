from functools import cache

import numpy as np
import pytest

import replicast

ODD_LABELS = [
    "$x^2$ and $5",
    "<script>alert(1)</script>",
    "A very long name that goes on and on, well past the width of any figure, part 1",
    "W" * 300,
    "a\\frac{ & b",
    "_hidden",
    "Économie\x07",
    "two\nlines",
    *"abcd",
]


def labels(count, kinds):
    return [ODD_LABELS[row % kinds] for row in range(count)]


def pairs(count, fields):
    rng = np.random.default_rng(1)
    se = 1 / np.sqrt(rng.integers(20, 200, 40 * count))
    true = (rng.random(len(se)) < 0.15) * rng.normal(0.3, 0.15, len(se))
    found = true + se * rng.normal(size=len(se))
    kept = np.flatnonzero(found / se > 1.96)[:count]
    return {
        "estimate_o": found[kept],
        "se_o": se[kept],
        "estimate_r": 0.8 * true[kept] + se[kept] * rng.normal(size=count),
        "se_r": se[kept],
        "field": labels(count, fields),
    }


def sites(count, unit=1.0, groups=1):
    rng = np.random.default_rng(2)
    se = rng.uniform(0.05, 0.4, count)
    return {
        "site": [f"{name} {row}" for row, name in enumerate(labels(count, 12))],
        "estimate": unit * (0.2 + 0.1 * rng.normal(size=count) + se * rng.normal(size=count)),
        "se": unit * se,
        "outcome": [f"{ODD_LABELS[row % groups % 12]} {row % groups}" for row in range(count)],
    }


def results_of_tests(count, groups):
    rng = np.random.default_rng(3)
    z = np.abs(rng.gamma(2, 1.2, count) + rng.normal(size=count))
    return {"z": z, "n": np.full(count, 60), "field": labels(count, groups)}


def archive(count, spread):
    rng = np.random.default_rng(4)
    noise = np.clip(rng.normal(size=count), -3, 3 if spread else 1.5)
    lifts = spread * rng.normal(size=count) + noise
    return {"test": sites(count)["site"], "estimate": lifts, "se": np.ones(count)}


def with_twelve_fields(folder):
    replicast.fit(pairs(60, 12), model="mixture", save=folder / "twelve.json")
    return replicast.forecast(p=0.02, n=50, field=ODD_LABELS[2], calibration=folder / "twelve.json")


def cases(data, folder):
    """Each takes `data`, which gives the path of a public data set."""
    r = replicast
    return {
        "forecast": lambda: r.forecast(p=0.03, n=80, field="social"),
        "forecast, certain": lambda: r.forecast(z=30, n=10**7, calibration="rpp2015"),
        "forecast, twelve fields": lambda: with_twelve_fields(folder),
        "forecast, 5,000": lambda: r.forecast(results_of_tests(5000, 12), calibration="rpp2015"),
        "plan": lambda: r.plan(p=0.001, n=80, power=0.6),
        "plan, out of reach": lambda: r.plan(p=0.04, n=20, field=ODD_LABELS[3]),
        "plan, tiny": lambda: r.plan(z=12, n=30),
        "plan, huge": lambda: r.plan(p="<.001", n=10**8, power=0.5),
        "plan, 300": lambda: r.plan(results_of_tests(300, 12), budget=5000),
        "compare": lambda: r.compare("t(38) = 2.50, p = .017", "t(198) = 0.80, p = .42"),
        "compare, 60": lambda: r.compare(pairs(60, 12)),
        "review, real": lambda: r.review(data("text/pdf/stated_n.pdf")),
        "meta, counts": lambda: r.meta(data("meta/bcg.csv")),
        "ab, four metrics": lambda: r.ab(data("ab/asos.csv.gz")),
        "audit, 10": lambda: r.audit(data("literature/bem2011.txt")),
        "fit, real": lambda: r.fit(data("pairs/rpp_pairs.csv"), model="mixture"),
        "fit, 5": lambda: r.fit(pairs(5, 1), model="filter"),
        "fit, twelve fields": lambda: r.fit(pairs(60, 12), model="mixture"),
        "record, real": lambda: r.track_record(data("pairs/rpp_pairs.csv"), model="mixture"),
        "record, 5": lambda: r.track_record(pairs(5, 1), calibration="rpp2015"),
        "record, 5,000": lambda: r.track_record(pairs(5000, 12), calibration="rpp2015"),
        "check": lambda: r.check(pairs(40, 1), model="filter", worlds=5),
        "meta, real": lambda: r.meta(data("labs/meta_bcg.csv"), original=(-1, 0.3), selection=True),
        "meta, 5 in millions": lambda: r.meta(sites(5, unit=1e7)),
        "meta, 5 in millionths": lambda: r.meta(sites(5, unit=1e-7)),
        "meta, 5,000": lambda: r.meta(sites(5000)),
        "meta, 45 groups": lambda: r.meta(sites(180, groups=45), by="outcome"),
        "design": lambda: r.design(0.1, se=0.2),
        "design, no effect": lambda: r.design(0, se=1),
        "design, certain": lambda: r.design(-2, n=5000, scale="d"),
        "design, 60": lambda: r.design(np.linspace(0, 1, 60), se=0.2),
        "ab, real": lambda: r.ab(data("ab/upworthy_split.csv")),
        "ab, odd names": lambda: r.ab(archive(200, 2)),
        "ab, no winner": lambda: r.ab(archive(200, 0)),
        "extract": lambda: r.extract("t(28) = 2.20, p = .036; t(28) = 1.20, p = .01; p < .001."),
        "extract, nothing": lambda: r.extract("We found no numbers at all in this sentence."),
        "audit, real": lambda: r.audit(data("literature/wetzels2011.csv"), method="all"),
        "audit, 25": lambda: r.audit(results_of_tests(25, 1)),
        "audit, 5,000": lambda: r.audit(results_of_tests(5000, 12), by="field"),
        "filter": lambda: r.simulate("filter"),
        "filter, 1": lambda: r.simulate("filter", n=1),
        "filter, 5,000": lambda: r.simulate("filter", n=5000, publication=0.2),
        "scenarios": lambda: r.simulate("scenarios", n=200, runs=3),
        "literature": lambda: r.simulate(n=100),
    }


@pytest.fixture(scope="session")
def example(request, tmp_path_factory):
    """The result of one of `cases`, by name."""
    makers = cases(
        lambda name: request.getfixturevalue("shared") / "data" / name,
        tmp_path_factory.mktemp("figures"),
    )
    return cache(lambda name: makers[name]())


@pytest.fixture(params=cases(None, None))
def any_result(request, example):
    return example(request.param)
