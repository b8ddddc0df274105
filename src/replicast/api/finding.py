"""The finding that `forecast` and `plan` are asked about, however it was given."""

import re
from pathlib import Path

import numpy as np

from replicast.api.options import Options
from replicast.errors import InputError
from replicast.findings import Findings
from replicast.read.flags import Statistics, read_flags
from replicast.read.layout import Source

_LIKE_A_SENTENCE = re.compile(r"[=<>≤≥%]|\s.*\d(?!.*\.[A-Za-z]\w{1,6}$)")


def given_findings(
    source: Source | None,
    statistics: Statistics,
    options: Options,
    *,
    field: str | None,
    replication_n: float | None,
    secondary_data: bool,
) -> Findings:
    """Options fill in what a sentence or a table leaves open. They never overrule it."""
    findings = read_flags(statistics) if source is None else _read(source, statistics, options)
    if field:
        own = findings.labels("field")
        findings = findings.with_columns(field=np.where(own == "", field, own))
    if secondary_data and "secondary_data" not in findings.columns:
        findings = findings.with_columns(secondary_data=np.ones(len(findings), dtype=bool))
    for name, value in (("n", statistics["n"]), ("replication_n", replication_n)):
        if value is None:
            continue
        flag, stated = "--" + name.replace("_", "-"), findings.numbers(name)
        if not 4 <= value < np.inf:
            raise InputError(f"{flag} is {value:g}. Give a sample size of 4 or more.")
        if (~np.isnan(stated) & (stated != value)).any():
            findings = findings.note(f"{flag} was used only where the input gives no {name}.")
        findings = findings.with_columns(**{name: np.nan_to_num(stated, nan=value)})
    return findings


def _read(source: Source, statistics: Statistics, options: Options) -> Findings:
    from replicast.api.inputs import read_findings, read_sentence

    if clash := [name for name, value in statistics.items() if value is not None and name != "n"]:
        raise InputError(f"Give either a sentence or file, or --{clash[0]}, not both.")
    if isinstance(source, str) and _LIKE_A_SENTENCE.search(source[:10_000]) and not _exists(source):
        return read_sentence(source)
    return read_findings([source], options)


def _exists(name: str) -> bool:
    try:
        return Path(name).exists()
    except (OSError, ValueError):
        return False
