"""Do groups differ? Their estimates are independent, and their intervals may be lopsided."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate
from replicast.numerics.arrays import Floats
from replicast.numerics.tails import critical_z, p_from_z

REST = "the rest"
_MOST_IN_PAIRS = 6
_NARROWEST = 1e-3


class GroupTest(NamedTuple):
    """Whether one method's main quantity is the same in all groups."""

    method: str
    quantity: str
    p: float
    above_the_rest: Sequence[str]
    below_the_rest: Sequence[str]
    """Clearly so, after Holm's allowance for the number of groups."""


def differences(
    estimates: Mapping[str, Estimate], sizes: Floats
) -> dict[tuple[str, str], Estimate]:
    """Between every two groups if they are few, and from three on, each against the rest."""
    pairs = combinations(estimates, 2) if len(estimates) <= _MOST_IN_PAIRS else ()
    found = {(one, other): _minus(estimates[one], estimates[other]) for one, other in pairs}
    if len(estimates) > 2:
        found |= {(name, REST): gap for name, gap in _against_the_rest(estimates, sizes).items()}
    return found


def compare_groups(
    method: str, quantity: str, estimates: Mapping[str, Estimate], sizes: Floats, level: float
) -> GroupTest:
    """Cochran's Q, with each estimate's standard error taken on the side of the common value."""
    scores = _scores(list(estimates.values()), np.linspace(0, 1, 1001)[:, None], level)
    p = float(special.chdtrc(len(estimates) - 1, np.square(scores).sum(axis=1).min()))
    gaps = _scores(list(_against_the_rest(estimates, sizes).values()), np.zeros(1), level)
    order, names = np.argsort(-np.abs(gaps)), list(estimates)
    adjusted = np.maximum.accumulate(p_from_z(gaps[order]) * np.arange(len(order), 0, -1))
    clear = order[(adjusted < 0.05) & (p < 0.05)]
    above, below = ([names[i] for i in clear if way * gaps[i] > 0] for way in (1, -1))
    return GroupTest(method, quantity, p, above, below)


def _scores(estimates: Sequence[Estimate], centres: Floats, level: float) -> Floats:
    value, low, high = np.transpose(estimates)
    reach = np.maximum(np.where(value > centres, value - low, high - value), _NARROWEST)
    return np.asarray((value - centres) / reach * critical_z(1 - level))


def _against_the_rest(estimates: Mapping[str, Estimate], sizes: Floats) -> dict[str, Estimate]:
    """The rest is the mean of the other groups, weighted by their sizes."""
    value, low, high = np.transpose(list(estimates.values()))
    weights = (1 - np.eye(len(sizes))) * sizes / (sizes.sum() - sizes)[:, None]
    down, up = (np.linalg.norm(weights * reach, axis=1) for reach in (value - low, high - value))
    rests = np.transpose(weights @ value + np.array([0 * up, -down, up])).tolist()
    return {
        name: _minus(estimate, Estimate(*rest))
        for (name, estimate), rest in zip(estimates.items(), rests, strict=True)
    }


def _minus(one: Estimate, other: Estimate) -> Estimate:
    """Limits recovered from those of two independent estimates (Zou and Donner 2008)."""
    value = one.value - other.value
    down = float(np.hypot(one.value - one.low, other.high - other.value))
    up = float(np.hypot(one.high - one.value, other.value - other.low))
    return Estimate(value, value - down, value + up)
