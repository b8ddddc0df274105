"""One archive, in the layouts of experiment platforms, gives one answer."""

import numpy as np
import pandas as pd
import pytest

import replicast
from replicast import InputError
from replicast.core.datasets import locate
from replicast.numerics.tails import p_from_z


@pytest.fixture(scope="module")
def wide():
    return pd.read_csv(locate("simulated-ab")).filter(regex="^(?!holdout)")[100:180]


@pytest.fixture(scope="module")
def clean(wide):
    return replicast.ab(wide)


@pytest.fixture
def long(wide):
    arms = [
        wide.filter(regex=f"^(test|{arm})")
        .set_axis(["test", "n", "successes"], axis=1)
        .assign(variant=arm)
        for arm in ("control", "treatment")
    ]
    return pd.concat(arms).sort_index(kind="stable").reset_index(drop=True)


def assert_same(result, clean):
    assert np.sort(result.lift.value) == pytest.approx(np.sort(clean.lift.value), abs=1e-9)


def snapshots(table, times, column="date"):
    counts = table.select_dtypes("number")
    parts = [
        table.assign(**{column: time}, **dict((counts * (at + 1) // len(times)).items()))
        for at, time in enumerate(times)
    ]
    return pd.concat(parts).sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("headers", "control", "treatment"),
    [
        ("Experiment Name,Denominator Value,Numerator Value,Variation Name", "Original", "Blue"),
        ("Campaign,Visitors,Conversions,Variation", "Control (old page)", "Variation 1"),
        ("experiment_id,users,converted,variant_id", 0, 1),
        ("name,units,conversions,experiment_group", "A", "B"),
        ("flag_key,exposures,events,variation_key", "off", "on"),
        ("Activity,Delivered,Clicks,Experience", "Experience A", "Experience B"),
        ("test,n,successes,arm", "C", "T"),
    ],
)
def test_a_row_a_variant(long, clean, headers, control, treatment):
    long["variant"] = long.variant.map({"control": control, "treatment": treatment})
    result = replicast.ab(long.set_axis(headers.split(","), axis=1)[::-1])
    assert_same(result, clean)
    assert result.account.used == len(long)


def test_a_control_is_named_flagged_or_asked_about(long, clean):
    odd = long.replace({"control": "red", "treatment": "blue"})
    with pytest.raises(InputError, match=r"red and blue\. Name it with control='red'"):
        replicast.ab(odd)
    with pytest.raises(InputError, match="Choose red or blue"):
        replicast.ab(odd, control="green")
    assert_same(replicast.ab(odd, control="Red"), clean)
    assert_same(replicast.ab(odd.assign(**{"Is Baseline": odd.variant == "red"})), clean)


def test_merged_cells_copies_and_lone_arms(long, clean):
    merged = long.assign(test=long.test.where(long.variant == "control", ""))
    assert_same(replicast.ab(merged), clean)
    extra = [long[:2], long[:1].assign(test="lone"), long[1:2].assign(test="orphan")]
    result = replicast.ab(pd.concat([long, *extra]))
    assert_same(result, clean)
    assert result.account.excluded == {
        "a copy of another row": 2,
        "a control without a variant": 1,
        "its test has no control": 1,
    }


@pytest.mark.parametrize(
    "times",
    [
        [2, 9.5, 10],
        ["Day 2", "Day 9", "Day 10"],
        ["2024-01-30", "2024-02-01", "2024-10-01"],
        ["11/01/2024", "01/02/2024", "02/02/2024"],
        ["01/11/2024", "02/01/2024", "02/02/2024"],
        ["30 Apr 2024", "1 May 2024", "2 Aug 2024"],
    ],
)
def test_the_last_snapshot_counts(wide, long, clean, times):
    for table in (wide, long):
        result = replicast.ab(snapshots(table, times), prior=clean.prior)
        assert_same(result, clean)
        assert result.account.excluded == {"an earlier snapshot": 2 * len(table)}


def test_a_repeated_test_is_never_taken_for_independent_tests(wide, long, clean):
    for table in (wide, long):
        unknown = snapshots(table, [1, 2, 3], "pulled")
        with pytest.raises(InputError, match=r"are both .* column=\{'time'"):
            replicast.ab(unknown)
        assert_same(replicast.ab(unknown, column={"time": "pulled"}, prior=clean.prior), clean)
    with pytest.raises(InputError, match="do not grow"):
        replicast.ab(snapshots(long, [3, 1, 2]))
    second = wide.assign(treatment_successes=wide.treatment_successes + 1)
    assert replicast.ab(pd.concat([wide, second])).best.count == len(wide)


def test_metrics_are_corrected_apart(long, clean, tmp_path):
    rng = np.random.default_rng(0)
    latency = long.drop(columns="successes").assign(
        metric="latency", sd=50, mean=rng.normal(200 - (long.variant != "control"), 0.6)
    )
    rare = long[:6].assign(metric="rare")
    export = pd.concat([long.assign(metric="sales"), latency, rare], ignore_index=True)
    result = replicast.ab(export, lower_is_better_for=["Latency"])
    assert_same(result.groups["sales"], clean)
    assert result.groups["latency"].forecast.high < 0
    assert result.account.excluded == {"its group has fewer than 10 tests": 6}
    assert list(result.to_dict()["groups"]) == ["sales", "latency"]
    frame = result.to_frame()
    assert frame.index.equals(export.index)
    assert frame.excluded.notna().sum() == 6
    sales = frame[(frame.metric == "sales") & ~frame.control]
    assert sales.lift_percent.to_numpy() == pytest.approx(100 * np.expm1(clean.lift.value))
    renamed = export.rename(columns={"metric": "what"})
    assert_same(replicast.ab(renamed, by="what").groups["sales"], clean)
    with pytest.raises(InputError, match="Choose one with metric='sales'"):
        replicast.ab(export, save=tmp_path / "prior.json")
    assert_same(replicast.ab(export, metric="sales", save=tmp_path / "prior.json"), clean)


@pytest.mark.parametrize(
    ("spread", "header"),
    [("variance", "variance_{}"), ("se", "{} std err"), ("se", "{}_std"), ("sd", "{}_std")],
)
def test_means_with_any_spread(spread, header):
    rng, table, other = np.random.default_rng(1), {}, {}
    for arm, short in (("control", "control"), ("treatment", "test")):
        n, mean = rng.integers(4000, 9000, 60), rng.normal(20, 0.6, 60)
        table |= {f"{arm}_n": n, f"{arm}_mean": mean, f"{arm}_sd": 30 + 0 * n}
        value = {"sd": 30 + 0 * n, "variance": 900 + 0 * n, "se": 30 / np.sqrt(n)}[spread]
        other |= {f"{short}_units": n, f"{short}_mean": mean, header.format(short): value}
    assert replicast.ab(other).se == pytest.approx(replicast.ab(table).se)


def test_lifts_in_percent_beside_empty_controls(long, clean):
    def column(values):
        return [cell for value in values for cell in ("", f"{value:.4%}")]

    reach = 1.959964 * clean.se
    export = long[["test", "variant"]].assign(
        Lift=column(clean.claimed),
        **{"CI Lower": column(clean.claimed - reach), "CI Upper": column(clean.claimed + reach)},
    )
    result = replicast.ab(export)
    assert result.account.excluded == {"a control": len(clean.se)}
    assert result.se == pytest.approx(clean.se, abs=1e-5)
    assert f"lift of +{clean.winners.claimed:.0%}" in repr(result)


def test_lifts_in_points_or_with_only_a_p_value(clean):
    points = replicast.ab({"Lift (%)": 100 * clean.claimed, "se": 100 * clean.se})
    assert f"lift of +{clean.winners.claimed:.0%}" in repr(points)
    tested = replicast.ab({"lift": clean.claimed, "p": p_from_z(clean.claimed / clean.se)})
    assert tested.se == pytest.approx(clean.se, rel=1e-4)
    with pytest.raises(InputError, match=r"'<\.001' gives no se"):
        replicast.ab({"lift": [0.1, 0.3, 0.02], "p": [".12", "<.001", ".71"]}, prior=clean.prior)


@pytest.mark.parametrize(
    ("name", "won", "tests"),
    [
        ("row_a_variant", 21, 150),
        ("a_and_b", 21, 150),
        ("rates", 21, 150),
        ("currency", 20, 120),
        ("lift_as_ratio", 15, 300),
        ("lift_with_interval", 15, 300),
    ],
)
def test_files_that_were_once_refused_or_misread(shared, name, won, tests):
    result = replicast.ab(shared / "cases" / "files" / f"ab_{name}.csv")
    assert (result.winners.count, len(result.lift)) == (won, tests)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": {"control_n": "control_n", "treatment_n": "control_n"}}, "a column of its own"),
        ({"complete": True, "winners_only": True}, "complete= cannot apply"),
        ({"variants": 0}, "whole number"),
        ({"control": "A"}, "no rows of their own"),
        ({"metric": "sales"}, "without a column of metrics"),
        ({"scale": "ratio"}, "counts or means"),
        ({"lower_is_better_for": ["sales"]}, "Use lower_is_better=True"),
    ],
)
def test_options_that_cannot_apply(wide, options, message):
    with pytest.raises(InputError, match=message):
        replicast.ab(wide, **options)


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("Conversions / Visitors", "{successes:,} / {n:,}"),
        ("Unique Conversions/Visitors", "{successes}/{n}"),
        ("Users / Orders", "{n} / {successes}"),
    ],
)
def test_both_counts_in_one_cell(long, clean, tmp_path, header, cell):
    long[header] = [cell.format(**row) for row in long.to_dict("records")]
    table, path = long.drop(columns=["n", "successes"]), tmp_path / "export.csv"
    table.to_csv(path, index=False)
    for source in (table, path):
        result = replicast.ab(source)
        assert_same(result, clean)
        assert set(result.to_frame().test) == set(long.test)
    table.loc[3, header] = "3/4/2025"
    with pytest.raises(InputError, match="row 4"):
        replicast.ab(table)


def test_a_rate_under_such_a_header_is_left_alone(long, clean):
    long["Conversions / Visitors"] = long.successes / long.n
    assert_same(replicast.ab(long), clean)
    with pytest.raises(InputError, match="Conversions / Visitors"):
        replicast.ab(long.drop(columns=["n", "successes"]))
