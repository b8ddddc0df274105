import json

import numpy as np
import pandas as pd
import pytest

import replicast
from replicast import InputError
from replicast.core.datasets import locate

EXAMPLE = "simulated-literature"
KEYS = {
    "zcurve": {"err", "edr", "odr", "false_discovery_risk", "file_drawer_ratio"},
    "zcurve-classic": {"err", "edr", "odr", "false_discovery_risk", "file_drawer_ratio"},
    "jager-leek": {"false_discovery_rate"},
    "bmm": {"false_discovery_rate", "mean", "sd"},
    "alt-bmm": {"false_discovery_rate", "mean", "sd"},
    "bum": {"null_share"},
    "filter": {"null_share", "effect_sd", "publication_weight"},
}


@pytest.fixture(scope="module")
def frame():
    return pd.read_csv(locate(EXAMPLE), dtype={"p": str})


def test_all_methods_side_by_side():
    result = replicast.audit(EXAMPLE, method="all")
    methods = json.loads(json.dumps(result.to_dict(), allow_nan=False))["methods"]
    for method, keys in KEYS.items():
        assert all(methods[method][key].keys() == {"value", "low", "high"} for key in keys)
        assert all(
            getattr(result.methods[method], key).low == methods[method][key]["low"] for key in keys
        )
    summary = result._summary()
    assert all(
        any(note.startswith(f"{method}: ") for note in summary.background) for method in KEYS
    )
    assert set(result.to_frame()["method"]) == set(KEYS)


def test_a_method_that_cannot_apply_is_skipped_among_all_and_an_error_alone():
    significant = {"z": np.random.default_rng(0).uniform(2, 5, 100)}
    result = replicast.audit(significant, method="all")
    assert "zcurve" in result.methods
    assert "do not allow bum and filter" in " ".join(result._summary().notes)
    with pytest.raises(InputError):
        replicast.audit(significant, method=["zcurve", "filter"])


def test_groups_equal_their_own_audits_and_differ_as_they_were_made_to(cli):
    answer = cli("audit", EXAMPLE, "--by", "journal", "--json").json
    bold = answer["groups"][0]
    alone = cli("audit", EXAMPLE, "--only", "journal=bold claims", "--json").json
    assert (bold["group"], bold["methods"]) == ("Bold Claims", alone["methods"])
    assert alone["counts"]["excluded"] == {"journal is not bold claims": 959 - bold["count"]}
    first = answer["differences"][0]
    assert (first["second"], first["quantity"]) == ("Careful Letters", "err")
    assert first["difference"]["high"] < 0


def test_a_group_that_is_too_small_is_named(frame):
    result = replicast.audit(frame.assign(part=["few"] * 5 + ["rest"] * 954), by="part")
    assert "No estimate for few: too few" in " ".join(repr(result).split())


def test_filters_combine(frame):
    only = ["year=..2019", "year=2022", "journal=General Reports"]
    wanted = frame["year"].isin([2018, 2019, 2022]) & (frame["journal"] == "General Reports")
    assert replicast.audit(frame, only=only).account.used == wanted.sum()


def test_trials_only(frame):
    types = np.resize(["Randomized Controlled Trial", "Non-randomised trial", "Review"], len(frame))
    account = replicast.audit(frame.assign(publication_type=types), trials_only=True).account
    assert account.excluded == {"not a randomised trial": 639}


def test_one_result_a_paper_follows_the_seed(frame):
    first, again, other = (replicast.audit(frame, papers="one", seed=seed) for seed in (1, 1, 2))
    assert first.account.used == frame["paper"].nunique()
    assert first.zcurve.err == again.zcurve.err != other.zcurve.err


def test_exclusions_are_counted_and_can_be_kept(frame):
    extra = frame.assign(adjusted=np.arange(len(frame)) < 7)
    extra.loc[[10, 11], "p"] = "<.10", ">.01"
    assert replicast.audit(extra).account.excluded == {
        "p adjusted for multiple tests": 7,
        "a bound that leaves significance open": 2,
    }
    assert replicast.audit(extra, all_tests=True).account.used == len(frame) - 2


def test_each_finding_has_a_chance_whose_mean_is_the_err(frame):
    result = replicast.audit(frame, each_finding=True, papers="ignore")
    table = result.to_frame()
    assert (table["replicates_exact"].notna() == table["significant"]).all()
    assert table["replicates_exact"].mean() == pytest.approx(result.zcurve.err.value, abs=0.02)
    assert len(result.to_dict()["findings"]) == len(frame)


def test_the_calibrated_forecast_is_the_mean_of_the_findings_forecasts(frame):
    result = replicast.audit(frame, each_finding=True)
    each = replicast.forecast(frame[result.to_frame()["significant"]]).replicates
    assert result.forecast.replicates.value == pytest.approx(each.value.mean(), abs=0.01)
    assert replicast.audit(frame.drop(columns="n")).forecast is None


def test_the_text_says_what_err_is_for(cli):
    words = cli("audit", EXAMPLE).words
    assert "in an exact repeat" in words
    assert "Real repeats are never exact: going by past replication projects" in words


def test_raw_records_with_every_exclusion_counted(cli, shared):
    answer = cli("audit", shared / "data" / "text" / "medline_1000.nbib", "--json").json
    counts, fit = answer["counts"], answer["methods"]["zcurve"]
    assert counts["read"] == counts["used"] + sum(counts["excluded"].values())
    assert fit["counts"]["significant"] > 700
    assert 0.05 < fit["edr"]["value"] < fit["err"]["value"] < fit["odr"]["value"]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"z": np.linspace(0.001, 0.9, 50)}, {}, "look like p-values"),
        ({"z": [2.5, 3.1, 0.4]}, {"method": "bmm"}, "has 2 usable results"),
        (EXAMPLE, {"tables": False}, "tables= cannot apply"),
        (EXAMPLE, {"method": "bum", "complete": True}, "complete= cannot apply"),
        (EXAMPLE, {"method": "pcurve"}, "Choose 'zcurve'"),
        (EXAMPLE, {"alpha": 5}, "alpha= is 5"),
        (EXAMPLE, {"method": "bum", "risk": 0.1}, "risk= cannot apply"),
        (EXAMPLE, {"only": "journal=Nature"}, "There are 'Careful Letters'"),
        (EXAMPLE, {"by": "paper"}, "limit is 200"),
        (EXAMPLE, {"by": "decade"}, "decade"),
        (EXAMPLE, {"trials_only": True}, "publication_type"),
        ({"z": [3.0] * 20}, {"papers": "one"}, "needs a paper column"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(InputError, match=message):
        replicast.audit(data, **options)


def test_every_method_takes_papers_beside_a_table(tmp_path):
    t = np.abs(np.random.default_rng(0).normal(2, 1.5, 120))
    paper = tmp_path / "paper.txt"
    paper.write_text(" ".join(f"Recall rose, t(58) = {value:.2f}." for value in t[:80]))
    audit = replicast.audit(paper, {"z": t[80:]}, method="all")
    assert len(audit.methods) == 7
    assert audit.methods["jager-leek"].account.places["not significant"][0] == str(paper)


def test_mismatches_are_counted_and_marked():
    result = replicast.audit(
        "t(78) = 5.21, p = .03. t(98) = 2.10, p = .38. t(40) = 2.50, p = .017."
    )
    assert result.mismatches == (3, 2, 1)
    assert "in 2 results, of 3 that could be checked" in " ".join(repr(result).split())
    assert result.to_frame()["consistent"].tolist() == [0, 0, 1]
    rows = list(result._summary().tables[-1].rows)
    assert ["does not match" in row[1] for row in rows] == [True, True, False]


@pytest.mark.parametrize("text", ["Recall rose, t(58) = 2.41, p = .019.", "Nothing was tested."])
def test_a_bad_file_is_named_without_an_estimate_too(tmp_path, cli, text):
    (tmp_path / "paper.txt").write_text(text)
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 cut short")
    ran = cli("audit", tmp_path / "paper.txt", tmp_path / "broken.pdf")
    assert ran.status == (0 if "Recall" in text else 2)
    assert "broken.pdf" in "".join((ran.out + ran.err).split())


def test_tables_in_papers_are_used_or_left_out_as_asked(shared, cli):
    paper = shared / "data" / "text" / "jats"
    used, without = (
        cli("audit", paper, flag, "--json").json for flag in ("--tables", "--no-tables")
    )
    assert without["from_tables"] == 0 < used["from_tables"]
    assert used["counts"]["used"] >= without["counts"]["used"] + used["from_tables"] / 2
    assert "No result from a paper's tables was used" in cli("audit", paper, "--no-tables").words
