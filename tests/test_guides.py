"""Every `sh` and `python` block of every guide runs, in order, in an empty folder.

A `text` block after one holds part of what it prints. White space aside, it must match; `…` skips.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

GUIDES = sorted((Path(__file__).parents[1] / "docs" / "guides").glob("*.md"))
_END = "@@end-of-block@@"
_RUNNERS = {
    "sh": (["bash", "-euc"], f"echo {_END}\n"),
    "python": ([sys.executable, "-c"], f"print('{_END}')\n"),
}


def link_public_files(text, folder, request):
    """A guide works on real cases: the public data sets, and files that it names."""
    data = request.getfixturevalue("shared") / "data"
    files = [path for path in data.rglob("*") if path.is_file()]
    copies = Counter(path.name for path in files)
    for path in files:
        if copies[path.name] == 1 and re.search(rf"(?<![\w-]){re.escape(path.name)}", text):
            (folder / path.name).symlink_to(path)
    return data


@pytest.mark.parametrize("guide", GUIDES, ids=lambda path: path.stem)
def test_examples_run_and_print_what_is_shown(guide, tmp_path, request):
    text = guide.read_text("utf-8")
    blocks = re.findall(r"^```(sh|python|text)\n(.*?)^```", text, re.M | re.S)
    assert "text" in dict(blocks)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "REPLICAST_DATA": str(link_public_files(text, tmp_path, request)),
    }
    printed = {}
    for language, (runner, end) in _RUNNERS.items():
        script = "".join(code + end for kind, code in blocks if kind == language)
        done = subprocess.run(
            [*runner, script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        printed[language] = iter(done.stdout.split(_END))
    last = ""
    for kind, code in blocks:
        if kind != "text":
            last = " ".join(next(printed[kind]).split())
            continue
        parts = (re.escape(" ".join(part.split())) for part in code.split("…"))
        assert re.search(".*?".join(parts), last), f"{code}\nis not in\n{last}"
