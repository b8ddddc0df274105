import pytest


def test_one_design_in_words(cli):
    words = cli("design", "--effect", "-0.11", "--se", 0.072).words
    assert "significance about 33 times in 100" in words
    assert "1.7 times too large" in words
    assert "3.4 times the sample" in words


# R: ceiling(power.t.test(delta = d, power = .8, strict = TRUE)$n) is 394, 64 and 26 a group.
def test_samples_for_cohens_d_match_r(cli):
    found = cli("design", "--effect", 0.2, 0.5, 0.8, "--scale", "d", "--json").json
    assert found["required_n"] == found["n"] == [788, 128, 52]


def test_a_known_sample_grows_with_its_degrees_of_freedom(cli):
    found = cli("design", "--effect", 0.5, "--se", 0.5, "--n", 16, "--df", 14, "--json").json
    assert found["required_n"] == 128


def test_no_effect_is_strict_json(cli):
    found = cli("design", "--effect", 0, "--se", 1, "--n", 50, "--json").json
    assert (found["type_s"], found["type_m"], found["required_n"]) == (0.5, None, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--effect 1", "Give --se"),
        ("--effect 1 --se 0", "--se is 0"),
        ("--effect nan --se 1", "--effect is nan"),
        ("--effect 1 --se 1 --df 0", "--df is 0"),
        ("--effect 1 2 3 --se 1 2", "one length"),
        ("--effect 1.2 --scale r", "between -1 and 1"),
        ("--effect 0.2 --scale r --n 3", "at least 4"),
        ("--effect 0 --scale d", "some sample could detect"),
        ("--effect 0.2 --scale d --se 1", "not both"),
        ("--effect 1 --se 1 --power 80", "--power is 80"),
    ],
)
def test_bad_options_are_explained(cli, options, message):
    ran = cli("design", *options.split())
    assert ran.status == 2
    assert message in ran.err
