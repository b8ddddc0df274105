import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from replicast.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def unavailable():
    """Skip for want of something; in CI, where nothing may be missing, fail."""
    return pytest.fail if os.environ.get("CI") == "true" else pytest.skip


@pytest.fixture(scope="session")
def shared(unavailable):
    """The folder of public data and reference output that lies beside the checkout."""
    if not SHARED.is_dir():
        unavailable("needs the public data in ../shared")
    return SHARED


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def words(self):
        """Standard output without its line wrapping."""
        assert self.status == 0, self.err
        return " ".join(self.out.split())


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: `cli("fit", path, "--json").json`."""

    def run(*arguments):
        status = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Ran(status, *capsys.readouterr())

    return run
