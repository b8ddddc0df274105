from contextlib import suppress

import pytest
from hypothesis import given, strategies as st

from replicast.errors import InputError
from replicast.pooling.formula import parse_formula


def spelled(terms):
    return " + ".join(":".join(map(str, term)) or "1" for term in terms)


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        ("y ~ a*b", "1 + a + b + a:b"),
        ("y~a:b+c+b:a", "1 + c + a:b"),
        ("y ~ (a + b)*c - 1", "a + b + c + a:c + b:c"),
        ("y ~ 0 + a/b", "a + a:b"),
        ("y ~ -1 + a*b - b:a", "a + b"),
        ("y ~ scale(log(a)) + as.factor(`b c`)", "1 + scale(log(a)) + factor(b c)"),
        ("y ~ (1|g)", "1"),
    ],
)
def test_fixed_terms_expand_as_in_r(text, fixed):
    assert spelled(parse_formula(text).fixed) == fixed


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("(x|g)", ["1 + x | g"]),
        ("(scale(x)||g)", ["1 | g", "scale(x) | g"]),
        ("(0 + x|g) + (1|h)", ["x | g", "1 | h"]),
        ("(1|g/h)", ["1 | g", "1 | g:h"]),
        ("((x + z):w|g:h)", ["1 + x:w + z:w | g:h"]),
    ],
)
def test_random_parts_expand_as_in_lme4(text, parts):
    found = parse_formula(f"y ~ x + {text}").random
    assert [f"{spelled(part.terms)} | {spelled([part.grouping])}" for part in found] == parts


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y + x", "'\\+' at character 3 where it needs ~"),
        ("y ~ x +", "ends where it needs a column's name"),
        ("y ~ x + (1|g", "needs \\)"),
        ("y ~ x + 1|g", "at character 10"),
        ("y ~ x^2", "at character 6"),
        ("y ~ poly(x, 2)", "poly\\(\\), which is not known"),
        ("y ~ 0", "no fixed term"),
        ("y ~ " + "*".join("abcdefgh"), "over 128 terms"),
        ("y ~ " + "(" * 12 + "x" + ")" * 12, "over 10 deep"),
    ],
)
def test_mistakes_are_located(text, message):
    with pytest.raises(InputError, match=message):
        parse_formula(text)


@given(st.lists(st.sampled_from([*"xz01+-*:/()|`~ ", "||", "scale("]), max_size=12))
def test_any_text_is_parsed_or_explained(pieces):
    with suppress(InputError):
        assert parse_formula("y ~ " + "".join(pieces)).columns[0] == "y"
