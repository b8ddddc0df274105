import numpy as np
import pytest
from scipy import special

from replicast.core.options import Options
from replicast.documents.inputs import read_findings


@pytest.fixture(scope="session")
def significant_z():
    """The significant |z| of tests run one by one, in a world with ERR .6617 and EDR .3396."""

    def draw(count, seed=0):
        rng = np.random.default_rng(seed)
        size = 4 * count + 100
        z = np.abs(rng.normal(np.where(rng.random(size) < 0.3, 0, rng.gamma(2, 1, size)), 1))
        return z[z > -special.ndtri(0.025)][:count]

    return draw


@pytest.fixture(scope="session")
def table():
    return lambda **columns: read_findings([columns], Options())
