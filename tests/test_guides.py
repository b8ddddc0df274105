"""Every `sh` and `python` block of every guide runs, in order, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

GUIDES = sorted((Path(__file__).parents[1] / "docs" / "guides").glob("*.md"))


@pytest.mark.parametrize("guide", GUIDES, ids=lambda path: path.stem)
def test_examples_run(guide, tmp_path):
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", guide.read_text("utf-8"), re.M | re.S)
    assert blocks
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, runner in (("sh", ["bash", "-euc"]), ("python", [sys.executable, "-c"])):
        script = "\n".join(code for kind, code in blocks if kind == language)
        done = subprocess.run(
            [*runner, script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
