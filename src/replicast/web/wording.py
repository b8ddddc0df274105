"""The library's sentences name options as flags. On the page they name its inputs."""

import re
from collections.abc import Mapping
from dataclasses import replace

from replicast.errors import ReplicastError
from replicast.render.report.view import View
from replicast.web.columns import role_label

Labels = Mapping[str, str]
"""The label of the input that fills each keyword."""

_FLAG = re.compile(r"(?<![\w'\"-])--([a-z]+(?:-[a-z]+)*)\b(?: ROLE=NAME)?")
_COLUMN = re.compile(r"--column ('?)([a-z_]+)=")


def _keyword(flag: re.Match[str]) -> str:
    return flag[1].replace("-", "_")


def reworded(sentence: str, labels: Labels) -> str:
    sentence = _COLUMN.sub(lambda flag: f"“{role_label(flag[2])}” set to {flag[1]}", sentence)
    return _FLAG.sub(
        lambda flag: f"“{labels[_keyword(flag)]}”" if _keyword(flag) in labels else flag[0],
        sentence,
    )


def for_the_page(view: View, labels: Labels) -> View:
    return replace(
        view,
        notes=[reworded(note, labels) for note in view.notes],
        account=[reworded(line, labels) for line in view.account],
    )


def problem(error: ReplicastError, labels: Labels, otherwise: str) -> dict[str, object]:
    """The message, the inputs that it names, and the one to show it beside: that it opens with."""
    flag = _FLAG.match(str(error))
    place = _keyword(flag) if flag and _keyword(flag) in labels else otherwise
    named = [name for name in map(_keyword, _FLAG.finditer(str(error))) if name in labels]
    return {"error": reworded(str(error), labels), "input": place, "named": named}
