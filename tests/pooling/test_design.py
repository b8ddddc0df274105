import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import integrate, special, stats

import replicast
from replicast.pooling.models.power import SAMPLINGS, analyse, signal_for_power


@pytest.mark.parametrize("df", [1, 2.5, 10, 361, 1e5])
@pytest.mark.parametrize("signal", [0.01, 1, 4, 60])
@pytest.mark.parametrize("alpha", [0.05, 1e-4])
def test_the_closed_form_matches_an_integral_over_the_estimate(df, signal, alpha):
    estimates = np.linspace(signal - 10, signal + 10, 20_001)
    passes = special.chdtr(df, df * (estimates / stats.t.isf(alpha / 2, df)) ** 2)
    density = stats.norm.pdf(estimates, signal) * passes
    power, wrong, size = (
        integrate.simpson(density * part, x=estimates)
        for part in (1, estimates < 0, abs(estimates))
    )
    expected = power, wrong / power, size / power / signal
    assert analyse(signal, df, alpha) == pytest.approx(expected, rel=1e-6, abs=1e-9)


def test_arrays_may_mix_t_and_z_tests():
    together = analyse([[0.5], [2.0]], [7, np.inf])
    assert together.type_m.shape == (2, 2)
    assert together.type_m[0, 0] == pytest.approx(analyse(0.5, 7).type_m)
    assert together.power[1, 1] == pytest.approx(analyse(2.0).power)


def test_without_an_effect_power_is_alpha_and_the_sign_a_coin():
    assert analyse(0.0, 12) == pytest.approx((0.05, 0.5, np.inf))


@given(st.floats(0.06, 0.999), st.sampled_from([1, 5, 80, np.inf]))
def test_the_required_signal_has_the_wanted_power(power, df):
    assert analyse(signal_for_power(power, df), df).power == pytest.approx(power, abs=1e-9)


@given(st.floats(0.005, 3), st.floats(0.06, 0.999), st.sampled_from(["d", "r"]))
def test_the_required_sample_is_the_smallest_that_suffices(effect, power, scale):
    sampling = SAMPLINGS[scale]
    n = sampling.n_for_power(np.array(effect), power, 0.05)

    def power_at(n):
        return analyse(effect / sampling.se(n), sampling.df(n)).power

    assert power_at(n) >= power - 1e-8
    assert n - sampling.step < sampling.least or power_at(n - sampling.step) < power


def test_several_designs_open_with_what_was_asked():
    # power.t.test(delta = c(.2, .5), power = .8) asks for 394 and 64 in each group.
    assert "need samples of 128 to 788" in repr(replicast.design([0.2, 0.5], scale="d"))
    assert "reach 80%: 1." in repr(replicast.design([0.2, 0.5], scale="d", n=128))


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
        ("--effect 0.2 --scale d --se 1", "--se cannot apply with --scale"),
        ("--effect 1 --se 1 --power 80", "--power is 80"),
    ],
)
def test_bad_options_are_explained(cli, options, message):
    ran = cli("design", *options.split())
    assert ran.status == 2
    assert message in ran.err
